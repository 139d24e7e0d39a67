"""A blast that pushes what is in reach."""

import math
from typing import TYPE_CHECKING

from ecs_dino.checks import ALL_LAYERS, Point, finite, fraction, non_negative, point, positive
from ecs_dino.components import Character, Thrown

from .knock_back import USUAL_STUN, end_dash, is_dynamic, stun_for

if TYPE_CHECKING:
    from ecs_dino import Hit, World

_NUDGES = (0, 0), (-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)  # px.
_CLEARANCE = 0.1  # px.


def blast(
    world: "World", at: Point, radius: float, strength: float, *, falloff: float = 1.0,
    layers: int = ALL_LAYERS, ignore: int | None = None, through_walls: bool = True,
    stun: float = USUAL_STUN,
) -> dict[int, float]:  # fmt: skip
    """Push each dynamic body away from a point, by a blow on the nearest part of its collider.

    A Character is `Thrown`, and if it stands on something, at 45 degrees upward or more.

    Args:
        world: Where.
        at: The point.
        radius: How far it reaches, in px.
        strength: The impulse at the centre, in mass * px/s. A negative one pulls.
        falloff: The share of that which is lost by the edge, evenly on the way. 0 loses none.
        layers: It reaches only colliders on these.
        ignore: An entity that it neither reaches nor is stopped by, such as the bomb.
        through_walls: If false, it misses a collider whose nearest part and middle are both behind
            solids that are not dynamic, on any layer.
        stun: Seconds for which a Character, a TopDown or a FollowRoute cannot steer or brake.

    Returns:
        The share of its strength that each entity got, in id order. Statics and sensors are listed
        too. It hurts none of them: that is for `world.hurt`.
    """
    at, radius, strength = point("at", at), positive("radius", radius), finite("strength", strength)
    falloff, stun = fraction("falloff", falloff), non_negative("stun", stun)
    hits = world.nearest_all(at, radius, layers=layers, ignore=ignore)
    if not through_walls:
        eye = _clear_of_walls(world, at, ignore)
        hits = [hit for hit in hits if _is_exposed(world, eye, hit, ignore)]
    reached = {}
    for hit in sorted(hits):
        if (share := 1 - falloff * hit.distance / radius) > 0:
            reached[hit.entity] = share
            stun_for(world, hit.entity, stun)
            if strength and is_dynamic(world, hit.entity):
                _push(world, hit, strength * share)
    return reached


def _clear_of_walls(world: "World", at: Point, ignore: int | None) -> Point:
    """A rocket goes off on a wall's very surface, from where every ray would hit that wall."""
    for dx, dy in _NUDGES:
        eye = at[0] + dx, at[1] + dy
        if not world.nearest(eye, _CLEARANCE, sensors=False, ignore=ignore, dynamic=False):
            return eye
    return at


def _is_exposed(world: "World", eye: Point, hit: "Hit", ignore: int | None) -> bool:
    ends = hit.point, world.center(hit.entity)
    walls = (world.raycast(eye, end, ignore=ignore, dynamic=False) for end in ends)
    return any(wall is None or wall.entity == hit.entity for wall in walls)


def _push(world: "World", hit: "Hit", impulse: float) -> None:
    x, y = -hit.normal[0] * impulse, -hit.normal[1] * impulse
    if world.has(hit.entity, Character):
        world.add(hit.entity, Thrown())
        if world.get(hit.entity, Character).grounded and y < abs(x):  # Or its feet would brake it.
            x = math.copysign(min(abs(x), abs(impulse) * math.sqrt(0.5)), x)
            y = abs(x)
    end_dash(world, hit.entity)
    world.apply_impulse(hit.entity, (x, y), at=hit.point)
