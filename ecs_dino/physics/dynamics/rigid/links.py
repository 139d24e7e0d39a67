"""Four links at a time. Unlike contacts, they are measured again in every substep.

In place of a normal and two arms, a POINT keeps where its two anchors are from the centres.
"""

import math
from typing import Annotated

import numpy as np

from ecs_dino.jit.arithmetic import turned
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import (
    Float4,
    Floats,
    Four,
    Indices,
    any_positive,
    gather,
    load,
    maximum,
    minimum,
    prefetch,
    repeated,
    sqrt,
    store,
    where_positive,
)
from ecs_dino.jit.records import Array, Record, Rows
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.collision.space import Space, turn_of
from ecs_dino.physics.dynamics.rigid.bodies import (
    NO_BODY,
    TURN,
    Load,
    RigidBodies,
    RigidBody,
    Triple,
    X,
    Y,
    both,
    copy_inverses,
    pushed,
    put_both,
)
from ecs_dino.physics.dynamics.rigid.contacts import ENDLESS, Softness, inverse
from ecs_dino.physics.joints.links import ANGLE, LINE, POINT, ROD, Link

# A WideLink's impulses, from its place in the state. A POINT's are x and y.
LIMIT, DRIVE, ACROSS, TWIST = range(4)
LINK_IMPULSES = 4
_POINT_LINES = 10  # The cache lines of a WideLink that a POINT uses.
_MOST_PULL = 50_000.0  # px/s² that a spring or a motor can give its whole island.
_SHORTEST_LEVER = 16.0  # px, for a motor's torque at that limit.


class WideLink(Record):
    a: Indices  # Solver bodies.
    b: Indices
    kind: int
    creep: float  # It is part of each solve, or a straight chain would pull without limit.
    is_driven: bool  # Whether any lane has a spring or a motor.
    has_arms: bool  # Whether any lane's anchors or axis can turn.
    is_taut: bool  # Whether any lane has had either drag in this step.
    padding: Annotated[Array, (np.uint8, 13)]  # Puts the rest on the boundaries of cache lines.
    inverse_mass_a: Floats
    inverse_mass_b: Floats
    inverse_inertia_a: Floats
    inverse_inertia_b: Floats
    nx: Floats
    ny: Floats
    arm_a: Floats
    arm_b: Floats
    target: Floats  # The least speed that the limits allow,
    high_target: Floats  # and the most. For a POINT, the velocity in x and y.
    total_x: Floats  # Of the impulses in the substeps so far.
    total_y: Floats
    dx: Floats  # From the centre of `b` to that of `a`, or their angle, as the step began.
    dy: Floats
    ax: Floats  # The anchors, from the centres, as the step began.
    ay: Floats
    bx: Floats
    by: Floats
    low: Floats
    high: Floats
    ux: Floats
    uy: Floats
    drag: Floats  # The mass with which a ROD resists a move across it,
    twist_drag: Floats  # and the inertia with which any link resists a turn.
    rest: Floats
    stiffness: Floats
    damping: Floats
    speed: Floats  # A motor's, in a lane with no stiffness.
    least: Floats  # The range of the drive's impulse in a substep.
    most: Floats
    push: Floats  # A sweep changes that impulse by push - gain * speed - keep * impulse.
    gain: Floats
    keep: Floats


@inlined
def prefetch_link(links: Rows[WideLink], n: int) -> None:
    """The part of one to come that a POINT uses. A large net does not fit in the cache."""
    for line in range(_POINT_LINES):
        prefetch(links, n + 3, line)


@inlined
def _anchor(body: RigidBody, x: float, y: float) -> tuple[float, float]:
    x, y = turned(x, y, body.cos, body.sin)
    return x - body.arm_x, y - body.arm_y


@inlined
def empty_link(c: WideLink, lane: int, nobody: RigidBody) -> None:
    c.a[lane] = c.b[lane] = NO_BODY
    copy_inverses(c, lane, nobody, nobody)
    c.dx[lane] = c.dy[lane] = c.ax[lane] = c.ay[lane] = c.bx[lane] = c.by[lane] = 0.0
    c.low[lane] = c.high[lane] = c.ux[lane] = c.uy[lane] = 0.0


@inlined
def fill_link(space: Space, c: WideLink, lane: int, link: Link, bodies: Rows[RigidBody]) -> None:
    """The lane has its bodies already."""
    a, b = bodies[c.a[lane]], bodies[c.b[lane]]
    copy_inverses(c, lane, a, b)
    c.dx[lane], c.dy[lane] = a.x - b.x, a.y - b.y
    c.ax[lane], c.ay[lane] = _anchor(a, link.ax, link.ay)
    c.bx[lane], c.by[lane] = _anchor(b, link.bx, link.by)
    c.has_arms |= (a.inverse_inertia + b.inverse_inertia > 0) | (a.speed != 0) | (b.speed != 0)
    if link.kind == POINT:
        return
    c.low[lane], c.high[lane] = max(link.low, -ENDLESS), min(max(link.high, link.low), ENDLESS)
    c.is_driven |= link.frequency > 0 or not math.isnan(link.speed)
    if link.kind == LINE:
        c.ux[lane], c.uy[lane] = turned(link.ux, link.uy, b.cos, b.sin)
    elif link.kind == ANGLE:
        one, other = space.bodies[link.a], space.bodies[link.b]
        angle = (one.rotation - other.rotation) * RADIANS - turn_of(one) + turn_of(other)
        c.dx[lane] = angle - link.rest


@inlined
def empty_drive(c: WideLink, lane: int) -> None:
    c.rest[lane] = c.stiffness[lane] = c.damping[lane] = c.speed[lane] = 0.0
    c.least[lane] = c.most[lane] = 0.0


@helper
def fill_drive(
    c: WideLink, lane: int, link: Link, bodies: Rows[RigidBody], load: Load, h: float
) -> None:
    a, b = bodies[c.a[lane]], bodies[c.b[lane]]
    lever = max(a.reach, b.reach, _SHORTEST_LEVER) if link.kind == ANGLE else 1.0
    most = min(link.strength, _MOST_PULL * load.mass * lever) * h
    if link.frequency > 0:
        light, rate = a.inverse_mass + b.inverse_mass, 2 * math.pi * link.frequency
        if link.bears_b and b.inverse_mass:
            light = b.inverse_mass
        c.rest[lane], c.stiffness[lane] = link.rest, rate * rate / light
        c.damping[lane] = 2 * link.damping_ratio * rate / light
        c.least[lane], c.most[lane] = -most, 0.0 if link.only_pulls else most
    elif not math.isnan(link.speed):
        c.speed[lane], c.least[lane], c.most[lane] = link.speed, -most, most


@inlined
def _apply(
    c: WideLink, a: Triple, b: Triple, first: Float4, second: Float4
) -> tuple[Triple, Triple]:
    nx, ny, arm_a, arm_b = load(c.nx), load(c.ny), load(c.arm_a), load(c.arm_b)
    if c.kind == POINT:
        impulse = first, second, nx * second - ny * first
        return pushed(c, a, b, impulse, arm_a * second - arm_b * first)
    sum_ = first + second
    return pushed(c, a, b, (sum_ * nx, sum_ * ny, sum_ * arm_a), sum_ * arm_b)


@inlined
def _give(c: WideLink) -> Float4:
    """The speed that a unit of impulse gives its number."""
    arm_a, arm_b = load(c.arm_a), load(c.arm_b)
    turning = load(c.inverse_inertia_a) * arm_a * arm_a + load(c.inverse_inertia_b) * arm_b * arm_b
    return turning if c.kind == ANGLE else turning + load(c.inverse_mass_a) + load(c.inverse_mass_b)


@inlined
def _point_gives(c: WideLink) -> tuple[Float4, Float4, Float4]:
    """Likewise for a POINT: along x, along y, and from each to the other."""
    ax, ay, bx, by = load(c.nx), load(c.ny), load(c.arm_a), load(c.arm_b)
    a, b = load(c.inverse_inertia_a), load(c.inverse_inertia_b)
    linear = load(c.inverse_mass_a) + load(c.inverse_mass_b)
    return (
        linear + a * ay * ay + b * by * by,
        linear + a * ax * ax + b * bx * bx,
        -(a * ax * ay + b * bx * by),
    )


@inlined
def _measure(c: WideLink, bodies: RigidBodies) -> tuple[Float4, Float4]:
    """Set the normal and the arms. Returns its number twice, or a POINT's error in x and y."""
    (a, b), zero, one = both(bodies.moves, c), repeated(0.0), repeated(1.0)
    ax, ay, bx, by, cos, sin = load(c.ax), load(c.ay), load(c.bx), load(c.by), one, zero
    if c.has_arms:
        cos, sin = gather(bodies.turns, c.a)
        ax, ay = turned(ax, ay, cos, sin)
        cos, sin = gather(bodies.turns, c.b)
        bx, by = turned(bx, by, cos, sin)
    x, y = load(c.dx) + a[X] - b[X] + ax - bx, load(c.dy) + a[Y] - b[Y] + ay - by
    if c.kind == POINT:
        nx, ny, arm_a, arm_b = ax, ay, bx, by
    elif c.kind == ROD:
        length = sqrt(x * x + y * y)
        scale = inverse(length)
        nx, ny = x * scale, where_positive(length, y * scale, one)
        arm_a, arm_b, x, y = ax * ny - ay * nx, bx * ny - by * nx, length, length
    elif c.kind == LINE:
        nx, ny = turned(load(c.ux), load(c.uy), cos, sin)
        arm_a, arm_b = ax * ny - ay * nx, (bx + x) * ny - (by + y) * nx
        x = y = x * nx + y * ny
    else:
        nx, ny, arm_a, arm_b = zero, zero, one, one
        x = y = load(c.dx) + a[TURN] - b[TURN]
    store(c.nx, nx)
    store(c.ny, ny)
    store(c.arm_a, arm_a)
    store(c.arm_b, arm_b)
    return x, y


@inlined
def _closing(error: Float4, rate: float, soft: Softness) -> Float4:
    return minimum(maximum(error * (soft.recovery * rate), -soft.fastest), soft.fastest)


@inlined
def _aim_drive(c: WideLink, number: Float4, give: Float4, h: float) -> None:
    """A spring pulls by where it is, or if it is too stiff for that, by where it will be."""
    stiffness, one, mass = load(c.stiffness), repeated(1.0), inverse(give)
    implicit = minimum(stiffness * give * (4 * h * h), 1.0)
    damping = (load(c.damping) + stiffness * implicit * h) * h
    keep = one / (one + damping * give)
    pull = stiffness * (load(c.rest) - number) * h
    speed = minimum(maximum(load(c.speed), load(c.target)), load(c.high_target))
    store(c.push, where_positive(stiffness, keep * pull, mass * speed))
    store(c.gain, where_positive(stiffness, keep * damping, mass))
    store(c.keep, where_positive(stiffness, keep, repeated(0.0)))


@inlined
def _steady(
    c: WideLink, a: Triple, b: Triple, across: Float4, twist: Float4
) -> tuple[Triple, Triple]:
    return pushed(c, a, b, (-across * load(c.ny), across * load(c.nx), twist), twist)


@inlined
def _excess(stiffness: Float4, inverse_mass: Float4) -> Float4:
    return maximum(stiffness * inverse_mass - 1.0, 0.0)


@inlined
def _aim_drags(c: WideLink, first: Float4, second: Float4, length: Float4, h: float) -> None:
    """A taut link is a spring to a move across it, and to a turn about its anchor.

    So much of that as is too stiff for its bodies to follow is damped. An implicit step does the
    same (Tournier and others, 2015), and unlike added mass, it can only take energy away.
    """
    across = on_a = on_b = repeated(0.0)
    light = load(c.inverse_mass_a) + load(c.inverse_mass_b)
    light_a, light_b = load(c.inverse_inertia_a), load(c.inverse_inertia_b)
    if c.kind == ROD:
        across = _excess(-(first + second) * h / maximum(length, 1.0), light)
    if c.has_arms and c.kind != ANGLE:
        pull = (_size(first) + _size(second)) * h
        on_a = _excess(pull * (_size(load(c.ax)) + _size(load(c.ay))), light_a)
        on_b = _excess(pull * (_size(load(c.bx)) + _size(load(c.by))), light_b)
    c.is_taut |= any_positive(across + on_a + on_b)
    if c.is_taut:
        store(c.drag, across * inverse(light))
        store(c.twist_drag, on_a * inverse(light_a) + on_b * inverse(light_b))


@inlined
def _size(value: Float4) -> Float4:
    return maximum(value, -value)


@inlined
def _solve_drags(
    c: WideLink, a: Triple, b: Triple, state: Rows[Four], at: int
) -> tuple[Triple, Triple, Float4]:
    """The last is the error."""
    light = load(c.inverse_mass_a) + load(c.inverse_mass_b)
    turning = load(c.inverse_inertia_a) + load(c.inverse_inertia_b)
    across, twist = state[at + ACROSS].lanes, state[at + TWIST].lanes
    sideways = (a[Y] - b[Y]) * load(c.nx) - (a[X] - b[X]) * load(c.ny)
    drag, twist_drag = load(c.drag), load(c.twist_drag)
    push = -(drag * sideways + load(across)) / (drag * light + 1.0)
    torque = -(twist_drag * (a[TURN] - b[TURN]) + load(twist)) / (twist_drag * turning + 1.0)
    store(across, load(across) + push)
    store(twist, load(twist) + torque)
    a, b = _steady(c, a, b, push, torque)
    return a, b, push * push * light + torque * torque * turning


@inlined
def add_to_force(c: WideLink, state: Rows[Four], at: int) -> None:
    x, y = load(state[at + LIMIT].lanes), load(state[at + DRIVE].lanes)
    if c.kind != POINT:
        x, y = (x + y) * load(c.nx), (x + y) * load(c.ny)
    store(c.total_x, load(c.total_x) + x)
    store(c.total_y, load(c.total_y) + y)


@inlined
def aim_links(
    c: WideLink, bodies: RigidBodies, at: int, is_first: bool, h: float, soft: Softness
) -> None:
    """Set the targets for a substep, and swing the impulses round to where the bodies now are."""
    state, rate = bodies.state, 1 / h
    first, second = load(state[at + LIMIT].lanes), load(state[at + DRIVE].lanes)
    a, b = both(state, c)
    if not is_first:
        add_to_force(c, state, at)
        a, b = _apply(c, a, b, -first, -second)
        if c.is_taut:
            a, b = _steady(c, a, b, -load(state[at + ACROSS].lanes), -load(state[at + TWIST].lanes))
    x, y = _measure(c, bodies)
    a, b = _apply(c, a, b, first, second)
    if c.is_taut:
        a, b = _steady(c, a, b, load(state[at + ACROSS].lanes), load(state[at + TWIST].lanes))
    _aim_drags(c, first, second, x, h)
    put_both(state, c, a, b)
    c.creep = soft.creep
    if c.kind == POINT:
        store(c.target, -_closing(x, rate, soft))
        store(c.high_target, -_closing(y, rate, soft))
    else:
        under, over = load(c.low) - x, x - load(c.high)
        store(c.target, where_positive(under, _closing(under, rate, soft), under * rate))
        store(c.high_target, -where_positive(over, _closing(over, rate, soft), over * rate))
        if c.is_driven:
            _aim_drive(c, x, _give(c), h)


@inlined
def hold_links(c: WideLink, h: float) -> None:
    """Make the targets distances, which keep each as it is while overlaps are removed."""
    scale, c.is_driven, c.is_taut = 0.0 if c.kind == POINT else h, False, False
    store(c.target, minimum(load(c.target) * scale, 0.0))
    store(c.high_target, maximum(load(c.high_target) * scale, 0.0))


@inlined
def solve_links(c: WideLink, state: Rows[Four], at: int) -> Float4:
    """Returns the error."""
    a, b = both(state, c)
    nx, ny, arm_a, arm_b = load(c.nx), load(c.ny), load(c.arm_a), load(c.arm_b)
    first, second = load(state[at + LIMIT].lanes), load(state[at + DRIVE].lanes)
    if c.kind == POINT:
        x = load(c.target) - (a[X] - b[X] - a[TURN] * ny + b[TURN] * arm_b)
        y = load(c.high_target) - (a[Y] - b[Y] + a[TURN] * nx - b[TURN] * arm_a)
        give_x, give_y, shared = _point_gives(c)
        x = x - (give_x * first + shared * second) * c.creep
        y = y - (shared * first + give_y * second) * c.creep
        scale = inverse((give_x * give_y - shared * shared) * (1 + c.creep))
        change, second_change = (give_y * x - shared * y) * scale, (give_x * y - shared * x) * scale
        error = change * x + second_change * y
    else:
        speed = (a[X] - b[X]) * nx + (a[Y] - b[Y]) * ny + a[TURN] * arm_a - b[TURN] * arm_b
        give, second_change = _give(c), repeated(0.0)
        if c.is_driven:
            drive = second + load(c.push) - load(c.gain) * speed - load(c.keep) * second
            second_change = minimum(maximum(drive, load(c.least)), load(c.most)) - second
            speed = speed + second_change * give
        mass, speed = inverse(give * (1 + c.creep)), speed + first * give * c.creep
        from_low = maximum(first + (load(c.target) - speed) * mass, 0.0)
        change = from_low + minimum(first + (load(c.high_target) - speed) * mass, 0.0) - first
        error = (change * change + second_change * second_change) * give
    a, b = _apply(c, a, b, change, second_change)
    if c.is_taut:
        a, b, more = _solve_drags(c, a, b, state, at)
        error = error + more
    put_both(state, c, a, b)
    store(state[at + LIMIT].lanes, first + change)
    store(state[at + DRIVE].lanes, second + second_change)
    return error
