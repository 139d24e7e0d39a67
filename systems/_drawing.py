"""Public names for drawing."""

from ecs_dino.systems.control import ControlSystem
from ecs_dino.systems.lifetime import LifetimeSystem
from ecs_dino.systems.render import RenderSystem
from ecs_dino.systems.timer import TimerSystem

__all__ = ["ControlSystem", "LifetimeSystem", "RenderSystem", "TimerSystem"]
