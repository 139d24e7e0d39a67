"""One island's bodies, as compact rows that four lanes can gather from."""

from typing import Any, NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import Float4, Four, Vector, gather_three, load, scatter_three, store
from ecs_dino.jit.records import Array, Array1, Int32, Record, Rows
from ecs_dino.physics.bodies.body import CHARACTER, DYNAMIC, SPINS, STATIC
from ecs_dino.physics.bodies.poses import RADIANS, keep_as_start, turn_to
from ecs_dino.physics.collision.planes import ContactPlane
from ecs_dino.physics.collision.space import Space, motion_of, start_shape_of, turn_of
from ecs_dino.physics.dynamics.walls import Result, move_body
from ecs_dino.physics.dynamics.wide_contacts import pull_on

X, Y, TURN = range(3)  # The lanes of a body's Four. Angles are in radians.
NO_BODY = 0  # For the lanes that hold no contact. It never moves.
_AT_REST = 1e-3  # px/s

Triple = tuple[Float4, Float4, Float4]


class RigidBody(Record):
    """What does not move has one of these for each of its contacts."""

    inverse_mass: float
    inverse_inertia: float
    x: float  # What it turns about, as the step began.
    y: float
    colors: int  # A bit for each that it is in.
    row: Int32
    pushed: bool
    at_wall: bool
    was_held: bool  # By a contact or a joint, as the last step ended.
    is_swinging: bool  # It has turned so far that its contacts must be measured again.
    reach: float
    cos: float  # Of its angle as the step began.
    sin: float
    arm_x: float  # From its Position to (x, y).
    arm_y: float
    vx: float  # From the Verlet step.
    vy: float
    speed: float
    friction: float
    restitution: float


class RigidBodies(NamedTuple):
    of_row: Array1[np.uint32]  # The solver body of each dynamic body, or NO_BODY.
    rows: Rows[RigidBody]
    state: Rows[Four]  # Each one's velocity, and after those the impulses.
    earlier: Rows[Four]  # The velocities of a substep ago.
    moves: Rows[Four]
    turns: Rows[Vector]  # The cosine and sine of each move's angle. Only joints need these.


class Clock(NamedTuple):
    dt: float
    substeps: int
    h: float  # The length of one.


class Load(NamedTuple):
    """Sums over an island's dynamic bodies."""

    mass: float
    momentum: float
    weight: float
    is_cold: bool  # They are at rest, and nothing holds them up yet.


@inlined
def set_lanes(four: Four, x: float, y: float, turn: float) -> None:
    four.lanes[X], four.lanes[Y], four.lanes[TURN], four.lanes[3] = x, y, turn, 0.0


@inlined
def clear_body(bodies: RigidBodies, m: int) -> None:
    set_lanes(bodies.state[m], 0.0, 0.0, 0.0)
    set_lanes(bodies.earlier[m], 0.0, 0.0, 0.0)
    set_lanes(bodies.moves[m], 0.0, 0.0, 0.0)
    bodies.turns[m].x, bodies.turns[m].y = 1.0, 0.0


@helper
def _add_body(space: Space, bodies: RigidBodies, row: int, m: int, clock: Clock) -> None:
    """Undo the Verlet step, and start the first substep."""
    body, rigid, rate = space.bodies[row], bodies.rows[m], 1 / clock.dt
    start = start_shape_of(space, body)
    mx, my = (0.0, 0.0) if body.kind == STATIC else motion_of(body)
    x, y = body.prev_x, body.prev_y
    if body.kind in (STATIC, CHARACTER):
        x, y = body.x - mx, body.y - my
    rigid.row, rigid.colors = row, 0
    rigid.friction, rigid.restitution = body.friction, body.restitution
    rigid.pushed = rigid.at_wall = rigid.was_held = rigid.is_swinging = False
    rigid.x, rigid.y = x + start.shift_x + start.arm_x, y + start.shift_y + start.arm_y
    rigid.arm_x, rigid.arm_y, rigid.cos, rigid.sin = start.arm_x, start.arm_y, start.cos, start.sin
    rigid.vx, rigid.vy, rigid.speed = mx * rate, my * rate, turn_of(body) * rate
    rigid.inverse_mass = rigid.inverse_inertia = rigid.reach = 0.0
    gain_x = gain_y = 0.0
    if body.kind == DYNAMIC:
        rigid.inverse_mass = 1 / body.mass
        gain_x, gain_y = body.applied_ax * clock.dt, body.applied_ay * clock.dt
    if body.has & SPINS:
        pose = space.poses[body.spin]
        rigid.reach, rigid.inverse_inertia = pose.reach, rigid.inverse_mass / pose.gyration
        if body.kind == DYNAMIC:
            rigid.speed = space.spins[body.spin].speed * RADIANS
    elif body.rotation != 0:
        rigid.cos, rigid.sin = cos_sin(body.rotation)
    clear_body(bodies, m)
    vx, vy, share = rigid.vx - gain_x, rigid.vy - gain_y, 1 / clock.substeps
    set_lanes(bodies.earlier[m], vx, vy, rigid.speed)
    set_lanes(bodies.state[m], vx + gain_x * share, vy + gain_y * share, rigid.speed)


@inlined
def solver_body(
    space: Space, bodies: RigidBodies, row: int, count: int, clock: Clock
) -> tuple[int, int]:
    """That of a row, which is added if it is new, and how many there now are."""
    if space.bodies[row].kind == DYNAMIC:
        if bodies.of_row[row] != NO_BODY:
            return int(np.int64(bodies.of_row[row])), count
        bodies.of_row[row] = count
    _add_body(space, bodies, int(np.int64(row)), count, clock)
    return count, count + 1


@inlined
def surface_speed(rigid: RigidBody) -> float:
    """No point of it moves faster than this."""
    return abs(rigid.vx) + abs(rigid.vy) + abs(rigid.speed) * rigid.reach


@inlined
def weigh_bodies(space: Space, bodies: RigidBodies, count: int) -> Load:
    mass = momentum = weight = 0.0
    is_cold = True
    for m in range(NO_BODY + 1, count):
        rigid = bodies.rows[m]
        if rigid.inverse_mass:
            body = space.bodies[rigid.row]
            mass, momentum = mass + body.mass, momentum + body.mass * surface_speed(rigid)
            weight += body.mass * pull_on(body)
            velocity = bodies.earlier[m].lanes
            is_cold &= not rigid.was_held and abs(velocity[X]) + abs(velocity[Y]) < _AT_REST
    return Load(mass, momentum, weight, is_cold)


@inlined
def copy_inverses(wide: Any, lane: int, a: RigidBody, b: RigidBody) -> None:
    wide.inverse_mass_a[lane], wide.inverse_inertia_a[lane] = a.inverse_mass, a.inverse_inertia
    wide.inverse_mass_b[lane], wide.inverse_inertia_b[lane] = b.inverse_mass, b.inverse_inertia


@inlined
def pushed(
    wide: Any, a: Triple, b: Triple, impulse: Triple, torque_b: Float4
) -> tuple[Triple, Triple]:
    """The velocities after an impulse on `a`, as x, y and a torque, and its opposite on `b`."""
    x, y, torque_a = impulse
    light_a, light_b = load(wide.inverse_mass_a), load(wide.inverse_mass_b)
    return (
        (a[X] + x * light_a, a[Y] + y * light_a, a[TURN] + torque_a * load(wide.inverse_inertia_a)),
        (b[X] - x * light_b, b[Y] - y * light_b, b[TURN] - torque_b * load(wide.inverse_inertia_b)),
    )


@inlined
def both(fours: Rows[Four], wide: Any) -> tuple[Triple, Triple]:
    return gather_three(fours, wide.a), gather_three(fours, wide.b)


@inlined
def put_both(fours: Rows[Four], wide: Any, a: Triple, b: Triple) -> None:
    scatter_three(fours, wide.a, a[X], a[Y], a[TURN])
    scatter_three(fours, wide.b, b[X], b[Y], b[TURN])


@inlined
def advance(bodies: RigidBodies, count: int, h: float, repeats: bool, has_links: bool) -> None:
    """Move. Repeating the change in velocity then repeats the acceleration and every impulse."""
    for m in range(NO_BODY + 1, count):
        now, earlier, move = bodies.state[m].lanes, bodies.earlier[m].lanes, bodies.moves[m].lanes
        velocity, angle = load(now), now[TURN] * h
        store(move, load(move) + velocity * h)
        if repeats:
            store(now, velocity + (velocity - load(earlier)))
        store(earlier, velocity)
        if has_links and angle != 0:
            half, turn = angle / 2 * (1 + angle * angle / 12), bodies.turns[m]  # Its tangent.
            scale = 1 / (1 + half * half)
            turn.x, turn.y = turned(turn.x, turn.y, (1 - half * half) * scale, 2 * half * scale)


@helper
def finish_bodies(
    space: Space, contacts: Rows[ContactPlane], bodies: RigidBodies, count: int, dt: float,
    near: Array,
) -> None:  # fmt: skip
    """`earlier` has their final velocities."""
    for m in range(NO_BODY + 1, count):
        rigid, velocity, move = bodies.rows[m], bodies.earlier[m].lanes, bodies.moves[m].lanes
        if not rigid.inverse_mass:
            continue
        body, bodies.of_row[rigid.row] = space.bodies[rigid.row], NO_BODY
        if rigid.pushed and body.has & SPINS:
            pose, rotation = space.poses[body.spin], body.last_rotation + move[TURN] / RADIANS
            is_turning = abs(velocity[TURN]) > ROUNDING  # Or it would dwindle into slow denormals.
            space.spins[body.spin].speed = velocity[TURN] / RADIANS if is_turning else 0.0
            if body.rotation == body.last_rotation:
                keep_as_start(body, pose)
            turn_to(body, pose, rotation, space.pieces, space.vertices)
        is_near_wall = rigid.at_wall or (rigid.pushed and rigid.is_swinging)
        result = Result(move[X], move[Y], velocity[X], velocity[Y], rigid.pushed, is_near_wall)
        move_body(space, contacts, body, result, dt, near)
