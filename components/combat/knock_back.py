"""Throwing and stunning what has been hit."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_dino.components import (
    Character,
    Collider,
    Dash,
    FollowRoute,
    GravityScale,
    Kinematic,
    Position,
    TopDown,
    Velocity,
    facing_of,
)

if TYPE_CHECKING:
    from ecs_dino import World

USUAL_STUN = 0.25  # Seconds.


def stagger(world: "World", victim: int, source: int | None, speed: float, stun: float) -> None:
    """Stun it, and knock it away from `source` if that is still somewhere."""
    if speed and is_dynamic(world, victim) and source is not None and world.has(source, Position):
        (x, y), (from_x, from_y) = _middle(world, victim), _middle(world, source)
        dx, dy = x - from_x, y - from_y
        if _falls(world, victim):
            speed *= math.sqrt(0.5)
            throw(world, victim, math.copysign(speed, dx), speed)
        else:
            if dx == dy == 0:
                dx, dy = (-part for part in facing_of(world, victim))
            scale = speed / (math.sqrt(dx * dx + dy * dy) or 1.0)
            throw(world, victim, dx * scale, dy * scale)
    stun_for(world, victim, stun)


def is_dynamic(world: "World", entity: int) -> bool:
    return world.has(entity, Velocity) and not world.has(entity, Kinematic)


def stun_for(world: "World", victim: int, seconds: float) -> None:
    for kind in (Character, TopDown, FollowRoute):
        if world.has(victim, kind):
            stunnable: Any = world.get(victim, kind)
            stunnable.stunned = max(stunnable.stunned, seconds)


def end_dash(world: "World", entity: int) -> None:
    if world.has(entity, Dash):
        world.remove(entity, Dash)


def throw(world: "World", entity: int, vx: float, vy: float) -> None:
    end_dash(world, entity)
    world.set_velocity(entity, vx, vy)


def _falls(world: "World", entity: int) -> bool:
    """If no system tells of its `gravity`, the game is taken to have one of its own."""
    floats = world.has(entity, GravityScale) and world.get(entity, GravityScale).value == 0
    pulls = [np.any(each.gravity) for each in world.systems if hasattr(each, "gravity")]
    return not (floats or world.has(entity, TopDown)) and (any(pulls) or not pulls)


def _middle(world: "World", entity: int) -> tuple[float, float]:
    """Not `world.center`: a Sprite is only for show, and must change no result."""
    x, y = world.get(entity, Position)
    return world.center(entity) if world.has(entity, Collider) else (x, y)
