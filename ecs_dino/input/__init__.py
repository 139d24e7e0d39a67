"""Keys, mouse and gamepads as named actions. Nothing here needs a window."""

from ecs_dino.input.actions import Input
from ecs_dino.input.names import CONTROLS

__all__ = ["CONTROLS", "Input"]
