"""Sounds and music. They are heard while an App's window is open, and are silent otherwise."""

from ecs_dino.audio.mixing import Mixer, Voice, mixer
from ecs_dino.audio.sounds import RATE as RATE
from ecs_dino.audio.sounds import Music, Sound

__all__ = ["Mixer", "Music", "Sound", "Voice", "mixer"]
