"""Gravity."""

from ecs_dino._checks import Point, point
from ecs_dino.ecs.system import System
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.dynamics.integrate import add_gravity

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
        store = self.world.resources[BodyStore]
        for table in (store.placed, store.unplaced) if any(self._gravity) else ():
            if table.moving:
                add_gravity(table.movers, *self._gravity)
