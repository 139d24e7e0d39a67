"""Sounds at a place, as the cameras hear them."""

import math
from typing import TYPE_CHECKING

from ecs_dino import System, World
from ecs_dino.audio import Sound, Voice
from ecs_dino.checks import Point, fraction, optional, point, positive
from ecs_dino.systems import RenderSystem

from ..components.speaker import Speaker

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_WIDEST_PAN = 0.8  # Sound in one ear alone is tiring on headphones.
_MOST_VOICES = 16  # Half of the mixer's.
_FADE, _LINGER = 0.1, 0.5  # Seconds. A scene that has been left cannot stop its own voices.
_Ear = tuple[float, float, float]  # The middle of a view, and its width.


def play_at(
    world: World, sound: Sound, place: Point, *, volume: float = 1.0, pitch: float = 1.0,
    reach: float | None = None,
) -> Voice | None:  # fmt: skip
    """Play a sound once, as from a point of the world. Out of reach, it gives None.

    Args:
        world: Its nearest camera hears it.
        sound: What to play.
        place: Where, as from `world.center(entity)`.
        volume: As for `Speaker`.
        pitch: As for `Sound.play`.
        reach: As for `Speaker`.
    """
    share, pan = _heard(_ears(world), point("place", place), optional(positive)("reach", reach))
    return sound.play(fraction("volume", volume) * share, pitch, pan=pan) if share else None


class SpeakerSystem(System):
    """Plays the loudest 16 of the world's `Speaker`s, for as long as it steps or is on show."""

    runs = (Speaker,)
    presentation = True

    def __init__(self) -> None:
        self._voices: dict[tuple[int, Sound], Voice] = {}

    def process(self, dt: float) -> None:
        speakers = self.world.query(Speaker)
        if self.world.is_resimulating or not (speakers or self._voices):
            return
        ears, heard = _ears(self.world), {}
        for entity, speaker in speakers:
            share, pan = _heard(ears, self.world.center(entity), speaker.reach)
            if volume := speaker.volume * share:
                heard[entity, speaker.sound] = volume, pan
        loudest = sorted(heard, key=heard.__getitem__, reverse=True)[:_MOST_VOICES]
        for key in self._voices.keys() - loudest:
            self._voices.pop(key).stop(_FADE)
        for key in loudest:
            if key not in self._voices or not self._voices[key].playing:
                self._voices[key] = key[1].play(0, loop=True, pan=heard[key][1])
            voice = self._voices[key]
            voice.fade(heard[key][0], _FADE)
            voice.pan = heard[key][1]
            voice.keep_for(_LINGER)

    def draw(self, canvas: "Canvas") -> None:
        """Called once a frame, under a pause menu too."""
        for voice in self._voices.values():
            voice.keep_for(_LINGER)


def _ears(world: World) -> list[_Ear]:
    view, ears = RenderSystem.of(world), []
    for camera in view.cameras:
        left, bottom, width, height = camera.viewport or (0, 0, 1, 1)
        up = (bottom + height / 2) * view.size[1]
        (x0, y), (x1, _) = (
            view.to_world(x * view.size[0], up, camera) for x in (left, left + width)
        )
        ears.append(((x0 + x1) / 2, y, x1 - x0))
    narrowest = min(width for _, _, width in ears)
    return [ear for ear in ears if ear[2] <= 2 * narrowest]  # A minimap would hear everything.


def _heard(ears: list[_Ear], place: Point, reach: float | None) -> tuple[float, float]:
    """The share of its volume and its pan, where it is loudest."""
    return max(
        (
            max(1 - math.dist(place, (x, y)) / (reach or width), 0.0),
            _WIDEST_PAN * min(max(2 * (place[0] - x) / width, -1), 1),
        )
        for x, y, width in ears
    )
