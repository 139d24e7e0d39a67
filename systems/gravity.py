"""Gravity."""

from ecs_dino._checks import Point, point
from ecs_dino.components import Acceleration, GravityScale, Position, Static
from ecs_dino.components._weight import Weight, pull
from ecs_dino.ecs.function_system import system
from ecs_dino.ecs.system import System

DEFAULT_GRAVITY = (0.0, -1800.0)


class GravitySystem(System):
    """Accelerates every dynamic body by a constant vector, in px/s²."""

    def __init__(self, gravity: Point = DEFAULT_GRAVITY) -> None:
        self.gravity = gravity

    @property
    def gravity(self) -> Point:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._gravity = point("gravity", gravity)

    def process(self, dt: float) -> None:
        if any(self._gravity):
            self._pull_bodies(dt)
            for entity, acceleration in self.world.query(Acceleration, without=(Position, Static)):
                self._pull_loose(entity, acceleration)

    @system(compiled=True)
    def _pull_bodies(self, weight: Weight) -> None:
        pull(weight, self._gravity[0], self._gravity[1])

    def _pull_loose(self, entity: int, acceleration: Acceleration) -> None:
        has_scale = self.world.has(entity, GravityScale)
        scale = self.world.get(entity, GravityScale).value if has_scale else 1
        acceleration.x += self._gravity[0] * scale
        acceleration.y += self._gravity[1] * scale
