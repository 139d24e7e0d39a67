"""The Verlet step."""

from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Rows
from ecs_dino.physics.bodies.body import (
    DYNAMIC,
    KINEMATIC,
    Body,
    is_finite,
    prefetch_body,
)


@inlined
def advance_body(body: Body, dt: float, retained: float) -> None:
    x, y = body.x, body.y
    if body.kind == DYNAMIC:
        body.x = x + (x - body.prev_x) * retained + body.ax * dt * dt
        body.y = y + (y - body.prev_y) * retained + body.ay * dt * dt
        body.applied_ax, body.applied_ay = body.ax, body.ay
    else:
        body.applied_ax = body.applied_ay = 0.0
        if body.kind == KINEMATIC:
            body.x, body.y = x + body.vx * dt, y + body.vy * dt
    body.prev_x, body.prev_y = x, y
    body.ax = body.ay = 0.0


@kernel
def integrate(movers: Rows[Body], dt: float, retained: float) -> int:
    """Returns the row of a body that is no longer finite, or NO_ROW."""
    broken = NO_ROW
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 2)
        advance_body(movers[row], dt, retained)
        if not is_finite(movers[row]):
            broken = row
    return broken
