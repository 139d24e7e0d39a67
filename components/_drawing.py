"""Public names for drawing."""

from ecs_dino.components.camera import Camera
from ecs_dino.components.controls import Controls
from ecs_dino.components.fill import Fill
from ecs_dino.components.layers import Backdrop, ParallaxOrigin, TileLayer
from ecs_dino.components.particles import Particles
from ecs_dino.components.sprite import Animation, Sprite
from ecs_dino.components.text import Text
from ecs_dino.components.timers import Lifetime, Timer

__all__ = [
    "Animation",
    "Backdrop",
    "Camera",
    "Controls",
    "Fill",
    "Lifetime",
    "ParallaxOrigin",
    "Particles",
    "Sprite",
    "Text",
    "TileLayer",
    "Timer",
]
