"""The window, the fixed-step loop and scenes."""

from ecs_dino.app.app import App, run
from ecs_dino.app.taping import fresh_seed
from ecs_dino.graphics.context import has_display

__all__ = ["App", "fresh_seed", "has_display", "run"]
