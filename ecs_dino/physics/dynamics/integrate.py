"""Gravity and the Verlet step."""

import math

from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD, prefetch
from ecs_dino.jit.records import Rows
from ecs_dino.physics.bodies.body import (
    ACCELERATION,
    ALL_FINITE,
    CHARACTER,
    DYNAMIC,
    KINEMATIC,
    Body,
)


@inlined
def prefetch_body(bodies: Rows[Body], row: int, lines: int) -> None:
    prefetch(bodies, row, 0)
    if lines > 1:
        prefetch(bodies, row, 1)
    if lines > 2:
        prefetch(bodies, row, 2)


@inlined
def is_finite(body: Body) -> bool:
    return math.isfinite((body.x - body.prev_x) + (body.y - body.prev_y))


@inlined
def begin_body(body: Body) -> None:
    body.last_x, body.last_y = body.x, body.y
    body.applied_ax = body.applied_ay = 0.0
    if body.kind == CHARACTER:
        body.kind = DYNAMIC
    elif body.kind != DYNAMIC:
        body.prev_x, body.prev_y = body.x, body.y


@inlined
def pull_body(body: Body, gx: float, gy: float) -> None:
    if body.kind == DYNAMIC or body.has & ACCELERATION:
        body.ax += gx * body.gravity_scale
        body.ay += gy * body.gravity_scale


@inlined
def advance_body(body: Body, dt: float, retained: float) -> None:
    x, y = body.x, body.y
    if body.kind == DYNAMIC:
        body.x = x + (x - body.prev_x) * retained + body.ax * dt * dt
        body.y = y + (y - body.prev_y) * retained + body.ay * dt * dt
        body.applied_ax, body.applied_ay = body.ax, body.ay
    elif body.kind == KINEMATIC:
        body.x, body.y = x + body.vx * dt, y + body.vy * dt
    body.prev_x, body.prev_y = x, y
    body.ax = body.ay = 0.0


@kernel
def begin_step(movers: Rows[Body]) -> int:
    """Returns the row of a body whose columns are not finite, or ALL_FINITE."""
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 3)
        body = movers[row]
        begin_body(body)
        if not (is_finite(body) and math.isfinite(body.ax + body.ay + body.gravity_scale)):
            return row
    return ALL_FINITE


@kernel
def add_gravity(movers: Rows[Body], gx: float, gy: float) -> None:
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 2)
        pull_body(movers[row], gx, gy)


@kernel
def integrate(movers: Rows[Body], dt: float, retained: float) -> int:
    """Returns the row of a body that is no longer finite, or ALL_FINITE."""
    broken = ALL_FINITE
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 2)
        advance_body(movers[row], dt, retained)
        if not is_finite(movers[row]):
            broken = row
    return broken
