"""Turns movers to face the way that they go."""

import math

from ecs_dino import System, World, system
from ecs_dino.checks import Point
from ecs_dino.components import FollowRoute, Motion, Position, PrevPosition, Sprite, TopDown

from ..components.facing import Facing, facing_of

_STILL = 1.0  # px/s
_SIDEWAYS = 0.1  # One that faces more nearly up or down than this stays as it was mirrored.


class FacingSystem(System):
    """Keeps each `Facing`, and turns a `TopDown` that is driven. It goes after resolution."""

    runs = (Facing,)

    def process(self, dt: float) -> None:
        self._turn_the_driven(dt)
        self._turn(dt)
        self._mirror(dt)

    @system(compiled=True)
    def _turn_the_driven(self, mover: TopDown, at: Position, motion: Motion, dt: float) -> None:
        if motion.is_driven:
            mover.facing_x, mover.facing_y = _way(at, motion, dt, (mover.facing_x, mover.facing_y))

    @system(compiled=True)
    def _turn(
        self, facing: Facing, at: Position, motion: Motion, entity: int, world: World
    ) -> None:
        is_thrown = world.has(entity, FollowRoute, PrevPosition) and not motion.is_driven
        if not (facing.locked or is_thrown):
            facing.x, facing.y = _way(at, motion, world.dt, (facing.x, facing.y))

    @system(compiled=True)
    def _mirror(self, facing: Facing, entity: int, world: World) -> None:
        facing.x, facing.y = facing_of(world, entity)
        if facing.flips_sprite and abs(facing.x) > _SIDEWAYS and world.has(entity, Sprite):
            sprite = world.get(entity, Sprite)
            if sprite.flip_x != (facing.x < 0):
                sprite.flip_x = facing.x < 0


def _way(at: Position, motion: Motion, dt: float, if_still: Point) -> Point:
    dx, dy = at.x - motion.start_x, at.y - motion.start_y
    length = math.sqrt(dx * dx + dy * dy)
    return (dx / length, dy / length) if length > _STILL * dt else if_still
