"""What a hit does, whether it comes from a contact or from `world.hurt`."""

import math
from typing import TYPE_CHECKING, Any

from ecs_dino._checks import Point, integer, non_negative
from ecs_dino.character.events import CharacterEvent
from ecs_dino.components import (
    Character,
    Collider,
    Dash,
    Health,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    Team,
    TopDown,
)
from ecs_dino.components.combat import USUAL_STUN

if TYPE_CHECKING:
    from ecs_dino.world import World


def hurt(
    world: "World", victim: int, amount: float, by: int | None, knock_back: float,
    stun: float | None,
) -> bool:  # fmt: skip
    amount, knock_back = non_negative("amount", amount), non_negative("knock_back", knock_back)
    stun = USUAL_STUN * (knock_back > 0) if stun is None else non_negative("stun", stun)
    by = None if by is None else integer("by", by)
    if knock_back and by is None:
        raise ValueError(f"knock_back={knock_back} needs by=, the entity to be knocked away from.")
    if not (world.has(victim, Health) and is_active(world, victim)):
        return False
    if by is not None and are_allies(world, victim, by):
        return False
    wound(world, victim, amount, by)
    stagger(world, victim, by, knock_back, stun)
    return True


def is_active(world: "World", entity: int) -> bool:
    """Whether it can take and deal damage: it is neither dead nor recovering."""
    if not world.has(entity, Health):
        return True
    health = world.get(entity, Health)
    return health.points > 0 and health.invulnerable == 0


def are_allies(world: "World", a: int, b: int) -> bool:
    both = world.has(a, Team) and world.has(b, Team)
    return both and world.get(a, Team).name == world.get(b, Team).name


def wound(world: "World", victim: int, amount: float, by: int | None) -> None:
    health = world.get(victim, Health)
    health.points, health.invulnerable = max(health.points - amount, 0), health.recovery
    world.emit(CharacterEvent("hurt", victim, by))
    if health.points == 0:
        report_death(world, victim, by)


def report_death(world: "World", victim: int, by: int | None) -> None:
    world.get(victim, Health)._has_died = True
    world.emit(CharacterEvent("died", victim, by))


def stagger(world: "World", victim: int, source: int | None, speed: float, stun: float) -> None:
    """Stun it, and knock it away from `source` if that is still somewhere."""
    if speed and source is not None and world.has(source, Position) and _is_dynamic(world, victim):
        (x, y), (from_x, from_y) = _center(world, victim), _center(world, source)
        dx, dy = x - from_x, y - from_y
        if not world.has(victim, TopDown):
            speed *= math.sqrt(0.5)
            throw(world, victim, math.copysign(speed, dx), speed)
        else:
            if dx == dy == 0:
                mover = world.get(victim, TopDown)
                dx, dy = -mover.facing_x, -mover.facing_y
            scale = speed / (math.sqrt(dx * dx + dy * dy) or 1.0)
            throw(world, victim, dx * scale, dy * scale)
    for kind in (Character, TopDown):
        if world.has(victim, kind):
            stunnable: Any = world.get(victim, kind)
            stunnable.stunned = max(stunnable.stunned, stun)


def throw(world: "World", entity: int, vx: float, vy: float) -> None:
    if world.has(entity, Dash):
        world.remove(entity, Dash)
    world.set_velocity(entity, vx, vy)


def _is_dynamic(world: "World", entity: int) -> bool:
    is_fixed = world.has(entity, Static) or world.has(entity, Kinematic)
    return world.has(entity, Position, PrevPosition) and not is_fixed


def _center(world: "World", entity: int) -> Point:
    x, y = world.get(entity, Position)
    if not world.has(entity, Collider):
        return x, y
    left, bottom, right, top = world.get(entity, Collider).placed_shape.bounds
    return x + (left + right) / 2, y + (bottom + top) / 2
