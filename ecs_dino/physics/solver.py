"""Moves the bodies in contact again, in substeps, so that none crosses a contact's plane.

Verlet turns any push into speed, so the solver works on velocities and writes both Position and
PrevPosition back. Each substep pushes overlaps apart, moves, and then relaxes: it solves once more
without the push, which takes that speed away again. A body that nothing pushed is left alone.
"""

import math

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Array, Record, Rows, UInt32
from ecs_dino._tolerances import (
    BOUNCE_STEPS,
    PUSH_OUT_SHARE,
    PUSH_OUT_SPEED,
    SUBSTEPS,
    WALL_PUSH_OUT_SPEED,
)
from ecs_dino.physics.narrow import BLOCKING, Contact
from ecs_dino.physics.space import motion_of
from ecs_dino.storage.body import DYNAMIC, Body

_GROUND = 0  # The mover that stands for every static body.


class Mover(Record):
    """The solver's compact copy of a body."""

    vx: float
    vy: float
    dx: float  # Moved since the start of the step.
    dy: float
    inverse_mass: float
    ax: float
    ay: float
    row: UInt32
    pushed: bool
    at_wall: bool


class Constraint(Record):
    a: UInt32  # Movers.
    b: UInt32
    nx: float
    ny: float
    gap: float
    mass: float
    impulse: float
    friction: float
    friction_impulse: float
    peak: float  # The largest impulse so far.
    push_limit: float
    bounce: float  # The speed to part at, if it bounces.
    contact: UInt32
    bounces: bool


@inlined
def _enlist(body: Body, row: int, dt: float, mover: Mover) -> None:
    mx, my = motion_of(body)
    mover.ax, mover.ay = body.applied_ax, body.applied_ay
    mover.inverse_mass = 1 / body.mass
    if body.kind != DYNAMIC:
        mover.ax = mover.ay = mover.inverse_mass = 0.0
    mover.vx, mover.vy = mx / dt - mover.ax * dt, my / dt - mover.ay * dt
    mover.dx = mover.dy = 0.0
    mover.row, mover.pushed, mover.at_wall = row, False, False


@helper
def _plan_bounce(c: Constraint, a: Mover, b: Mover, restitution: float, dt: float) -> None:
    """Find the speed at the moment of impact, so that a perfect bounce keeps its height."""
    pull = (b.ax - a.ax) * c.nx + (b.ay - a.ay) * c.ny
    # A Verlet velocity is that of half a step earlier.
    closing = (b.vx - a.vx) * c.nx + (b.vy - a.vy) * c.ny + pull * dt / 2
    impact = math.sqrt(max(closing * closing + 2 * pull * max(c.gap, 0.0), 0.0))
    falling = math.sqrt(max(a.ax * a.ax + a.ay * a.ay, b.ax * b.ax + b.ay * b.ay))
    c.bounces = closing > 0 and impact > falling * dt * BOUNCE_STEPS
    c.bounce = restitution * impact + pull * dt / 2


@helper
def _prepare(
    bodies: Rows[Body], contacts: Rows[Contact], dt: float,
    mover_of: Array, movers: Rows[Mover], constraints: Rows[Constraint],
) -> tuple[int, int]:  # fmt: skip
    for row in range(len(mover_of)):
        mover_of[row] = _GROUND
    mover_count, count = _GROUND + 1, 0
    for n in range(len(contacts)):
        contact, c = contacts[n], constraints[count]
        if contact.role != BLOCKING:
            continue
        for row in (contact.a, contact.b):
            if row < len(mover_of) and mover_of[row] == _GROUND:
                _enlist(bodies[row], row, dt, movers[mover_count])
                mover_of[row] = mover_count
                mover_count += 1
        c.a, c.b = (
            mover_of[contact.a],
            mover_of[contact.b] if contact.b < len(mover_of) else _GROUND,
        )
        a, b, first, second = movers[c.a], movers[c.b], bodies[contact.a], bodies[contact.b]
        c.nx, c.ny, c.gap, c.contact = contact.nx, contact.ny, contact.gap, n
        c.impulse, c.friction_impulse, c.peak = contact.impulse, contact.friction_impulse, 0.0
        c.mass = 1 / (a.inverse_mass + b.inverse_mass)
        c.friction = math.sqrt(first.friction * second.friction)
        if c.friction == 0:
            c.friction_impulse = 0.0
        c.push_limit = PUSH_OUT_SPEED if second.kind == DYNAMIC else WALL_PUSH_OUT_SPEED
        a.at_wall |= second.kind != DYNAMIC
        c.bounces = False
        restitution = max(first.restitution, second.restitution)
        if restitution > 0 and contact.impulse == 0:
            _plan_bounce(c, a, b, restitution, dt)
        count += 1
    return mover_count, count


@inlined
def _apply(a: Mover, b: Mover, x: float, y: float) -> None:
    avx, avy = a.vx + x * a.inverse_mass, a.vy + y * a.inverse_mass
    bvx, bvy = b.vx - x * b.inverse_mass, b.vy - y * b.inverse_mass
    a.vx, a.vy, b.vx, b.vy = avx, avy, bvx, bvy


@helper
def _solve(
    movers: Rows[Mover], constraints: Rows[Constraint], count: int, rate: float, push_share: float
) -> None:
    """One pass over the constraints. `rate` is substeps a second."""
    for n in range(count):
        c = constraints[n]
        a, b, nx, ny = movers[c.a], movers[c.b], c.nx, c.ny
        gap = c.gap + (a.dx - b.dx) * nx + (a.dy - b.dy) * ny
        # A separated pair may close its gap, and an overlapping one must part.
        allowed = max(gap * rate, gap * rate * push_share, -c.push_limit)
        vx, vy = a.vx - b.vx, a.vy - b.vy
        total = max(c.impulse - c.mass * (vx * nx + vy * ny + allowed), 0.0)
        push, c.impulse, c.peak = total - c.impulse, total, max(c.peak, total)
        if c.friction == 0:
            _apply(a, b, push * nx, push * ny)
            continue
        grip = c.friction * total
        total = min(max(c.friction_impulse - c.mass * (vy * nx - vx * ny), -grip), grip)
        drag, c.friction_impulse = total - c.friction_impulse, total
        _apply(a, b, push * nx - drag * ny, push * ny + drag * nx)


@helper
def _substep(
    movers: Rows[Mover], mover_count: int, constraints: Rows[Constraint], count: int, h: float
) -> None:
    for m in range(mover_count):
        movers[m].vx += movers[m].ax * h
        movers[m].vy += movers[m].ay * h
    for n in range(count):
        c = constraints[n]
        push, drag = c.impulse, c.friction_impulse
        _apply(movers[c.a], movers[c.b], push * c.nx - drag * c.ny, push * c.ny + drag * c.nx)
    _solve(movers, constraints, count, 1 / h, PUSH_OUT_SHARE)
    for m in range(mover_count):
        movers[m].dx += movers[m].vx * h
        movers[m].dy += movers[m].vy * h
    _solve(movers, constraints, count, 1 / h, 0.0)


@kernel
def resolve(
    bodies: Rows[Body], contacts: Rows[Contact], dt: float,
    mover_of: Array, movers: Rows[Mover], constraints: Rows[Constraint],
) -> int:  # fmt: skip
    """Returns the number of movers. `mover_of` has one entry for each body that can move."""
    mover_count, count = _prepare(bodies, contacts, dt, mover_of, movers, constraints)
    for _ in range(SUBSTEPS):
        _substep(movers, mover_count, constraints, count, dt / SUBSTEPS)
    for n in range(count):
        c = constraints[n]
        a, b, contact = movers[c.a], movers[c.b], contacts[c.contact]
        contact.pushed = c.peak > 0
        contact.impulse, contact.friction_impulse = c.impulse, c.friction_impulse
        a.pushed |= contact.pushed
        b.pushed |= contact.pushed
        if c.bounces and contact.pushed:
            push = c.mass * max(c.bounce - (a.vx - b.vx) * c.nx - (a.vy - b.vy) * c.ny, 0.0)
            _apply(a, b, push * c.nx, push * c.ny)
            contact.impulse = contact.friction_impulse = 0.0
    return mover_count
