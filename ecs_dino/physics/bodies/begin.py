"""What happens to each body before a step's first system."""

import math

from ecs_dino._tolerances import HEAVY_LOAD
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Rows
from ecs_dino.physics.bodies.body import (
    CHARACTER,
    COLLIDER,
    DRIVEN,
    DYNAMIC,
    Body,
    is_finite,
    is_platform,
    prefetch_body,
)


@inlined
def begin_body(body: Body) -> None:
    body.last_x, body.last_y, body.last_rotation = body.x, body.y, body.rotation
    body.has &= ~DRIVEN
    if body.kind == CHARACTER:
        body.kind = DYNAMIC
    elif body.kind != DYNAMIC:
        body.prev_x, body.prev_y = body.x, body.y
    body.applied_ax, body.applied_ay = body.x - body.prev_x, body.y - body.prev_y


@kernel
def begin_bodies(movers: Rows[Body]) -> tuple[int, bool, bool]:
    """Returns the row of a body that is not finite or NO_ROW, whether any is a platform, and
    whether any is a heavy load for another."""
    has_platforms, lightest, heaviest = False, math.inf, 0.0
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 3)
        body = movers[row]
        begin_body(body)
        if not (is_finite(body) and math.isfinite(body.ax + body.ay + body.gravity_scale)):
            return row, True, True
        has_platforms |= is_platform(body) and body.has & COLLIDER != 0
        if not body.has & COLLIDER:
            continue
        mass = body.mass
        lightest = mass if mass < lightest else lightest
        heaviest = mass if mass > heaviest else heaviest
    return NO_ROW, has_platforms, heaviest > HEAVY_LOAD * lightest
