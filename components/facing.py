"""Which way a thing faces."""

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING

from ecs_dino import checked, component
from ecs_dino.checks import Point, finite
from ecs_dino.components import Character, Parent, Sprite, TopDown

if TYPE_CHECKING:
    from ecs_dino import World

_MOST_ANCESTORS = 10_000  # ParentSystem reports a loop.


@component(sealed=True)
class Facing:
    """Has `FacingSystem` keep the way that any mover faces, and mirror its Sprite to match.

    A Character or a TopDown faces the way that it tries to go, and any other the way that it goes.

    Args:
        x: With `y`, a unit vector.
        y: Up is positive.
        locked: Only the game turns it, as for aiming one way while walking another.
        flips_sprite: Whether its Sprite, which is drawn facing right, is mirrored as it faces left.
    """

    x: float = checked(finite, default=1.0)
    y: float = checked(finite, default=0.0)
    _: KW_ONLY
    locked: bool = False
    flips_sprite: bool = True


def facing_of(world: "World", entity: int) -> Point:
    """The way that any entity faces, as a unit vector. A compiled system can call it too.

    The first that it has decides: a Parent that it flips with, a locked Facing, a Character, a
    TopDown, a Facing, or its Sprite's `flip_x`. With none, it faces right.
    """
    for _ in range(_MOST_ANCESTORS):
        if not (world.has(entity, Parent) and world.get(entity, Parent).flips):
            break
        entity = world.get(entity, Parent).entity
    if not (world.has(entity, Facing) and world.get(entity, Facing).locked):
        if world.has(entity, Character):
            return world.get(entity, Character).facing, 0.0
        if world.has(entity, TopDown):
            return world.get(entity, TopDown).facing_x, world.get(entity, TopDown).facing_y
    if world.has(entity, Facing):
        return world.get(entity, Facing).x, world.get(entity, Facing).y
    return -1.0 if world.has(entity, Sprite) and world.get(entity, Sprite).flip_x else 1.0, 0.0
