"""The window, the fixed-step loop and scenes."""

from ecs_dino.app.app import App, run
from ecs_dino.graphics.context import has_display

__all__ = ["App", "has_display", "run"]
