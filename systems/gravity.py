"""Gravity."""

from ecs_dino.checks import Point, point
from ecs_dino.components.motion import Acceleration, GravityScale, Position, Static
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.dynamics.integrate import pull_bodies
from ecs_dino.world.system import System

DEFAULT_GRAVITY = (0.0, -1800.0)


class GravitySystem(System):
    """Accelerates every dynamic body by a constant vector, in px/s²."""

    precompiles = (pull_bodies,)

    def __init__(self, gravity: Point = DEFAULT_GRAVITY) -> None:
        self.gravity = gravity

    @property
    def gravity(self) -> Point:
        return self._gravity

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._gravity = point("gravity", gravity)

    def process(self, dt: float) -> None:
        gx, gy = self._gravity
        if gx or gy:
            resources = self.world.resources
            if (tables := resources[Tables]).changed:
                tables.sync_from_esper()
            store = resources[BodyStore]
            pull_bodies(store.with_position.movers, gx, gy)
            if store.without_position.moving:
                self._pull_without_position()

    def _pull_without_position(self) -> None:
        """An Acceleration on an entity that has no Position."""
        world = self.world
        for entity, acceleration in world.query(Acceleration, without=(Position, Static)):
            scale = world.get(entity, GravityScale).value if world.has(entity, GravityScale) else 1
            acceleration.x += self._gravity[0] * scale
            acceleration.y += self._gravity[1] * scale
