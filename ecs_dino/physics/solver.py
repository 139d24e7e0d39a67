"""Moves the bodies in contact again, in substeps, so that none crosses a contact's plane.

Verlet turns any push into speed, so impulses here only ever stop bodies from closing. What
overlap remains is then removed by moving them, which leaves their velocity alone. Mixing the two,
as a bias in the impulses, makes a tall stack ring and throws overlapping bodies apart.
"""

import math

import numpy as np

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Array, Record, Rows, UInt32
from ecs_dino._tolerances import (
    BOUNCE_PASSES,
    BOUNCE_STEPS,
    PUSH_OUT_PASSES,
    PUSH_OUT_SHARE,
    PUSH_OUT_SPEED,
    RESTING_OVERLAP,
    SUBSTEPS,
    WALL_PUSH_OUT_SPEED,
)
from ecs_dino.physics.narrow import BLOCKING, Contact
from ecs_dino.physics.space import motion_of
from ecs_dino.storage.body import DYNAMIC, Body

# The first movers stand for every static body. Taking turns keeps their writes independent.
GROUNDS = 16
_ABSENT = 0
_NO_BOUNCE = -math.inf


class Mover(Record):
    """The solver's compact copy of a body."""

    vx: float
    vy: float
    dx: float  # Moved since the start of the step.
    dy: float
    inverse_mass: float
    last_vx: float  # At the end of the substep before.
    last_vy: float
    row: UInt32
    wave: UInt32  # The first in which no earlier constraint uses it.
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
    contact: UInt32
    pushed: bool
    at_wall: bool


@inlined
def _enlist(body: Body, row: int, dt: float, mover: Mover) -> bool:
    """Undo the Verlet step, and start the first substep. True if it is accelerated or driven."""
    mx, my = motion_of(body)
    ax, ay, inverse_mass = body.applied_ax * dt, body.applied_ay * dt, 1 / body.mass
    if body.kind != DYNAMIC:
        ax = ay = inverse_mass = 0.0
    vx, vy = mx * (1 / dt) - ax, my * (1 / dt) - ay
    mover.last_vx, mover.last_vy, mover.inverse_mass = vx, vy, inverse_mass
    mover.vx, mover.vy, mover.dx, mover.dy = vx + ax / SUBSTEPS, vy + ay / SUBSTEPS, 0.0, 0.0
    mover.row, mover.wave, mover.pushed, mover.at_wall = row, 0, False, False
    return (ax != 0) | (ay != 0) | (inverse_mass == 0)


@inlined
def _enlist_all(
    bodies: Rows[Body], contacts: Rows[Contact], dt: float,
    mover_of: Array, movers: Rows[Mover], rows: Array,
) -> tuple[int, int]:  # fmt: skip
    """Returns the numbers of movers and substeps.

    `mover_of` has an entry for each body that can move, and one more for all the statics.
    """
    statics = len(mover_of) - 1
    for row in range(len(mover_of)):
        mover_of[row] = _ABSENT
    for n in range(len(contacts)):
        contact = contacts[n]
        blocks = contact.role == BLOCKING
        mover_of[contact.a] |= blocks
        mover_of[np.uint64(min(contact.b, statics))] |= blocks
    count, loaded = 0, False
    for row in range(statics):
        rows[np.uint64(count)] = row
        count += mover_of[row]
    for n in range(count):
        mover_of[rows[n]] = GROUNDS + n
        loaded |= _enlist(bodies[rows[n]], rows[n], dt, movers[GROUNDS + n])
    # With no load there is no stack to hold up, and one substep does.
    return GROUNDS + count, SUBSTEPS if loaded else 1


@inlined
def _movers_of(contact: Contact, n: int, mover_of: Array) -> tuple[int, int]:
    is_static = contact.b >= len(mover_of) - 1
    return mover_of[contact.a], n & GROUNDS - 1 if is_static else mover_of[contact.b]


@inlined
def _schedule(contacts: Rows[Contact], mover_of: Array, movers: Rows[Mover], starts: Array) -> None:
    """Group the contacts into waves, within which none shares a dynamic body with another.

    Solving wave by wave gives the very same result as solving in contact order, but the processor
    can overlap the work.
    """
    waves = 0
    for n in range(len(contacts)):
        contact = contacts[n]
        if contact.role == BLOCKING:
            first, second = _movers_of(contact, n, mover_of)
            a, b = movers[first], movers[second]
            contact.wave = max(a.wave, b.wave)
            a.wave = contact.wave + 1
            b.wave = a.wave if b.inverse_mass > 0 else 0
            if contact.wave == waves:
                starts[waves], waves = 0, waves + 1
            starts[contact.wave] += 1
    count = 0
    for wave in range(waves):
        starts[wave], count = count, count + starts[wave]


@helper
def _bounce_speed(contact: Contact, a: Body, b: Body, dt: float) -> float:
    """The speed to part at, from that at impact, so that a perfect bounce keeps its height."""
    (amx, amy), (bmx, bmy) = motion_of(a), motion_of(b)
    bax, bay = (b.applied_ax, b.applied_ay) if b.kind == DYNAMIC else (0.0, 0.0)
    pull = (bax - a.applied_ax) * contact.nx + (bay - a.applied_ay) * contact.ny
    # A Verlet velocity is that of the middle of its step.
    closing = ((bmx - amx) * contact.nx + (bmy - amy) * contact.ny) / dt - pull * dt / 2
    impact = math.sqrt(max(closing * closing + 2 * pull * max(contact.gap, 0.0), 0.0))
    falling = math.sqrt(max(a.applied_ax**2 + a.applied_ay**2, bax * bax + bay * bay))
    if falling == 0:
        return max(a.restitution, b.restitution) * closing
    if closing <= 0 or impact <= falling * dt * BOUNCE_STEPS or contact.impulse > 0:
        return _NO_BOUNCE
    return max(a.restitution, b.restitution) * impact + pull * dt / 2


@inlined
def _apply(a: Mover, b: Mover, x: float, y: float) -> None:
    avx, avy = a.vx + x * a.inverse_mass, a.vy + y * a.inverse_mass
    bvx, bvy = b.vx - x * b.inverse_mass, b.vy - y * b.inverse_mass
    a.vx, a.vy, b.vx, b.vy = avx, avy, bvx, bvy


@inlined
def _start(
    c: Constraint, contact: Contact, first: Body, second: Body, a: Mover, b: Mover, share: float
) -> None:
    """Fill in a constraint, and apply the impulse that it ended the last step with."""
    nx, ny, friction = contact.nx, contact.ny, first.friction * second.friction
    c.nx, c.ny, c.gap, c.mass = nx, ny, contact.gap, 1 / (a.inverse_mass + b.inverse_mass)
    c.friction = math.sqrt(friction) if friction > 0 else 0.0
    push, drag = contact.impulse * share, contact.friction_impulse * share if friction > 0 else 0.0
    c.impulse, c.friction_impulse, c.pushed, c.at_wall = push, drag, False, second.kind != DYNAMIC
    a.at_wall |= c.at_wall
    _apply(a, b, push * nx - drag * ny, push * ny + drag * nx)


@inlined
def _gap(c: Constraint, a: Mover, b: Mover) -> float:
    return c.gap + (a.dx - b.dx) * c.nx + (a.dy - b.dy) * c.ny


@helper
def _solve(movers: Rows[Mover], constraints: Rows[Constraint], count: int, rate: float) -> None:
    """Let each pair close its gap in a substep, and no more. `rate` is substeps a second."""
    for n in range(count):
        c = constraints[n]
        a, b, nx, ny = movers[c.a], movers[c.b], c.nx, c.ny
        vx, vy = a.vx - b.vx, a.vy - b.vy
        total = max(c.impulse - c.mass * (vx * nx + vy * ny + max(_gap(c, a, b), 0.0) * rate), 0.0)
        push, c.impulse = total - c.impulse, total
        c.pushed |= total > 0
        if c.friction == 0:
            _apply(a, b, push * nx, push * ny)
            continue
        grip = c.friction * total
        total = min(max(c.friction_impulse - c.mass * (vy * nx - vx * ny), -grip), grip)
        drag, c.friction_impulse = total - c.friction_impulse, total
        _apply(a, b, push * nx - drag * ny, push * ny + drag * nx)


@inlined
def _advance(mover: Mover, h: float, warm: bool) -> None:
    """Move. Repeating the change in velocity then repeats the acceleration and every impulse."""
    vx, vy = mover.vx, mover.vy
    mover.dx, mover.dy = mover.dx + vx * h, mover.dy + vy * h
    if warm:
        mover.vx, mover.vy = vx + (vx - mover.last_vx), vy + (vy - mover.last_vy)
        mover.last_vx, mover.last_vy = vx, vy


@inlined
def _push_out(c: Constraint, a: Mover, b: Mover, time: float) -> None:
    overlap = -_gap(c, a, b)
    distance = min((overlap - RESTING_OVERLAP) * PUSH_OUT_SHARE, PUSH_OUT_SPEED * time)
    if c.at_wall:
        distance = min(overlap, WALL_PUSH_OUT_SPEED * time)
    if distance > 0:
        x, y, c.pushed = distance * c.mass * c.nx, distance * c.mass * c.ny, True
        a.dx, a.dy = a.dx + x * a.inverse_mass, a.dy + y * a.inverse_mass
        b.dx, b.dy = b.dx - x * b.inverse_mass, b.dy - y * b.inverse_mass


@inlined
def _finish(c: Constraint, contact: Contact, a: Mover, b: Mover, substeps: int) -> None:
    lasting = substeps if contact.bounce == _NO_BOUNCE else 0
    contact.impulse, contact.friction_impulse = c.impulse * lasting, c.friction_impulse * lasting
    contact.pushed, contact.end_gap = c.pushed, _gap(c, a, b)
    a.pushed |= c.pushed
    b.pushed |= c.pushed


@inlined
def _bounce(c: Constraint, contact: Contact, a: Mover, b: Mover) -> None:
    """Taking back some of the step's impulse keeps the energy when several meet at once."""
    if c.pushed:
        parting = (a.vx - b.vx) * c.nx + (a.vy - b.vy) * c.ny
        push = max(c.mass * (contact.bounce - parting), -contact.impulse)
        contact.impulse += push
        _apply(a, b, push * c.nx, push * c.ny)


@inlined
def _prepare(
    bodies: Rows[Body], contacts: Rows[Contact], dt: float, substeps: int,
    mover_of: Array, movers: Rows[Mover], constraints: Rows[Constraint],
    starts: Array, bouncy: Array,
) -> tuple[int, int]:  # fmt: skip
    """Fill in the constraints and list those that may bounce. Returns both numbers."""
    count = bounces = 0
    for n in range(len(contacts)):
        contact = contacts[n]
        if contact.role != BLOCKING:
            continue
        at, first, second = starts[contact.wave], bodies[contact.a], bodies[contact.b]
        starts[contact.wave], c, count = at + 1, constraints[at], count + 1
        (c.a, c.b), c.contact, contact.bounce = _movers_of(contact, n, mover_of), n, _NO_BOUNCE
        _start(c, contact, first, second, movers[c.a], movers[c.b], 1 / substeps)
        if first.restitution + second.restitution > 0:
            contact.bounce = _bounce_speed(contact, first, second, dt)
            if contact.bounce != _NO_BOUNCE:
                bouncy[bounces], bounces, contact.impulse = at, bounces + 1, 0.0
    return count, bounces


@kernel
def resolve(
    bodies: Rows[Body], contacts: Rows[Contact], dt: float,
    mover_of: Array, movers: Rows[Mover], constraints: Rows[Constraint],
    starts: Array, bouncy: Array,
) -> int:  # fmt: skip
    """Returns the number of movers, which hold the result."""
    mover_count, substeps = _enlist_all(bodies, contacts, dt, mover_of, movers, starts)
    if substeps > 1:  # For one substep, sorting costs more than it saves.
        _schedule(contacts, mover_of, movers, starts)
    else:
        starts[0] = 0
    count, bounces = _prepare(
        bodies, contacts, dt, substeps, mover_of, movers, constraints, starts, bouncy
    )
    for left in range(substeps - 1, -1, -1):
        _solve(movers, constraints, count, substeps / dt)
        for m in range(GROUNDS, mover_count):
            _advance(movers[m], dt / substeps, left > 0)
        if left == 0:
            _solve(movers, constraints, count, substeps / dt)  # Stops what has only just arrived.
        for n in range(bounces):
            contacts[constraints[bouncy[n]].contact].impulse += constraints[bouncy[n]].impulse
    for _ in range(BOUNCE_PASSES):
        for n in range(bounces):
            c = constraints[bouncy[n]]
            _bounce(c, contacts[c.contact], movers[c.a], movers[c.b])
    for _ in range(PUSH_OUT_PASSES):
        for n in range(count):
            c = constraints[n]
            _push_out(c, movers[c.a], movers[c.b], dt / PUSH_OUT_PASSES)
    for n in range(count):
        c = constraints[n]
        _finish(c, contacts[c.contact], movers[c.a], movers[c.b], substeps)
    return mover_count
