"""The solver's view of a joint: one to three links, each of which holds one thing."""

import math

import numpy as np

from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array3, Int32, Record, Rows, UInt8, UInt32
from ecs_dino.physics.bodies.body import DYNAMIC, JOINTED, SPINS, STATIC, Body
from ecs_dino.physics.bodies.poses import RADIANS, Pose, Spinners, between_steps

# Values of `Link.kind`. A POINT holds the anchors together. The others hold a number of `a` as `b`
# sees it: the distance between the anchors, their offset along an axis of `b`, or the angle.
POINT, ROD, LINE, ANGLE, UNUSED = range(5)
NOTHING = 0  # In place of an entity, for the end of a link that is fixed in the world.


class Link(Record):
    a: Int32  # Rows, or NO_ROW.
    b: Int32
    entity_a: UInt32
    entity_b: UInt32
    joint: UInt32  # Its entity.
    kind: UInt8
    only_pulls: bool
    bears_b: bool  # Its spring is tuned to the mass of `b`, and not to both.
    impulse: float  # For a whole step. The next starts from these.
    second_impulse: float  # A POINT's along y, or else that of the spring or the motor.
    force: float
    ax: float  # The anchors, from each Position at rotation 0.
    ay: float
    bx: float
    by: float
    low: float  # The range of its number, in px or radians.
    high: float
    frequency: float  # Of a spring; 0 for none.
    speed: float  # Of a motor; NaN for none.
    rest: float  # Where the spring is at ease. An ANGLE is measured from here.
    damping_ratio: float
    strength: float  # The most force or torque that the spring or the motor has.
    ux: float  # The axis of a LINE, at rotation 0.
    uy: float


@inlined
def is_live(link: Link, bodies: Rows[Body]) -> bool:
    """Whether there is anything for it to move."""
    has_ends = link.a != NO_ROW and (link.b != NO_ROW or link.entity_b == NOTHING)
    can_move = bodies[link.a].kind == DYNAMIC or bodies[link.b].kind == DYNAMIC
    return link.kind != UNUSED and has_ends and can_move and link.a != link.b


@inlined
def _is_at(bodies: Rows[Body], row: int, entity: int) -> bool:
    if row == NO_ROW or row >= len(bodies) or bodies[row].entity != entity:
        return entity == NOTHING
    if bodies[row].kind != STATIC:
        bodies[row].has |= JOINTED
    return True


@kernel
def mark_jointed(links: Rows[Link], bodies: Rows[Body]) -> int:
    """Flag the links' bodies. Rows that have moved become NO_ROW, and it returns how many."""
    lost = 0
    for n in range(len(links)):
        link = links[n]
        if not _is_at(bodies, link.a, link.entity_a):
            link.a, lost = NO_ROW, lost + 1
        if not _is_at(bodies, link.b, link.entity_b):
            link.b, lost = NO_ROW, lost + 1
    return lost


@inlined
def _turning(spinners: Spinners, body: Body) -> tuple[float, float]:
    """Its speed in radians a second, and its inverse inertia."""
    if not body.has & SPINS:
        return 0.0, 0.0
    inverse = (body.kind == DYNAMIC) / (body.mass * spinners.poses[body.spin].gyration)
    return spinners.spins[body.spin].speed * RADIANS, inverse


@inlined
def _lunge(pose: Pose, x: float, y: float, radians: float) -> None:
    arm = math.sqrt((x - pose.x) ** 2 + (y - pose.y) ** 2)
    pose.lunge = max(pose.lunge, (pose.reach + arm) * min(radians, 2.0))


@kernel
def foresee_motors(motors: Rows[Link], spinners: Spinners, dt: float) -> None:
    """Note how far each motor may throw its bodies, so that contacts are ready for it."""
    bodies, poses = spinners.bodies, spinners.poses
    for n in range(len(spinners.spins)):
        poses[n].lunge = 0.0
    for n in range(len(motors)):
        motor = motors[n]
        a, b = bodies[motor.a], bodies[motor.b]
        (speed_a, inverse_a), (speed_b, inverse_b) = _turning(spinners, a), _turning(spinners, b)
        if inverse_a + inverse_b > 0:
            change = abs(motor.speed - speed_a + speed_b)
            impulse = min(change / (inverse_a + inverse_b), motor.strength * dt)
            if inverse_a:
                _lunge(poses[a.spin], motor.ax, motor.ay, impulse * inverse_a * dt)
            if inverse_b:
                _lunge(poses[b.spin], motor.bx, motor.by, impulse * inverse_b * dt)


@inlined
def _anchor(spinners: Spinners, row: int, x: float, y: float, alpha: float) -> tuple[float, float]:
    body = spinners.bodies[row]
    back = 0.0 if body.kind == STATIC else 1 - alpha
    origin_x = body.x + (body.last_x - body.x) * back
    origin_y = body.y + (body.last_y - body.y) * back
    cos, sin = cos_sin(body.rotation)
    if body.has & SPINS and back:
        origin_x, origin_y, cos, sin = between_steps(body, spinners.poses[body.spin], alpha)
    x, y = turned(x, y, cos, sin)
    return origin_x + x, origin_y + y


@kernel
def list_anchors(
    links: Rows[Link], spinners: Spinners, alpha: float, ends: Array3[np.float64]
) -> None:
    """An end whose body is gone is NaN."""
    for n in range(len(links)):
        link = links[n]
        ends[n, 0, 0], ends[n, 0, 1] = _anchor(spinners, link.a, link.ax, link.ay, alpha)
        ends[n, 1, 0], ends[n, 1, 1] = _anchor(spinners, link.b, link.bx, link.by, alpha)
        if link.a == NO_ROW:
            ends[n, 0, 0] = ends[n, 0, 1] = math.nan
        if link.b == NO_ROW and link.entity_b != NOTHING:
            ends[n, 1, 0] = ends[n, 1, 1] = math.nan
