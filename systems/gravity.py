"""Gravity."""

from ecs_dino.checks import Point, point
from ecs_dino.components._weight import Weight, pull
from ecs_dino.components.motion import Acceleration, GravityScale, Position, Static
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.world.function_system import system
from ecs_dino.world.system import System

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
            if self.world.resources[BodyStore].without_position.moving:
                self._pull_without_position()

    @system(compiled=True)
    def _pull_bodies(self, weight: Weight) -> None:
        pull(weight, self._gravity[0], self._gravity[1])

    def _pull_without_position(self) -> None:
        """An Acceleration on an entity that has no Position."""
        world = self.world
        for entity, acceleration in world.query(Acceleration, without=(Position, Static)):
            scale = world.get(entity, GravityScale).value if world.has(entity, GravityScale) else 1
            acceleration.x += self._gravity[0] * scale
            acceleration.y += self._gravity[1] * scale
