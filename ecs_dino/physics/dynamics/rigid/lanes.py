"""Takes a contact into its lane of a WideManifold, and keeps it true as bodies turn."""

import math
from typing import NamedTuple

from ecs_dino._tolerances import BOUNCE_STEPS, ENTER_DISTANCE, WALL_SINK
from ecs_dino.geometry.convex import Convex, separation
from ecs_dino.geometry.manifold import manifold
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.geometry.turning import turn_piece
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import Four
from ecs_dino.jit.records import Rows
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.collision.levers import set_closing, set_levers
from ecs_dino.physics.collision.planes import FAR, SEAM, ContactPlane, gaps_of, names_pieces
from ecs_dino.physics.collision.space import Space, start_shape_of
from ecs_dino.physics.dynamics.rigid.bodies import (
    NO_BODY,
    TURN,
    Clock,
    Load,
    RigidBodies,
    RigidBody,
    X,
    Y,
    copy_inverses,
    surface_speed,
)
from ecs_dino.physics.dynamics.rigid.contacts import ENDLESS, FIRST, FRICTION, SECOND, WideManifold
from ecs_dino.physics.dynamics.wide_contacts import pulls_on

# Two flat sides that slide slower than this many px/s have this much friction. With none at all,
# a tilt as small as a rounding error would grow until it squirted a box out of its stack.
_STILL, _LEAST_FRICTION = 0.1, 0.003


class Scratch(NamedTuple):
    """Room for two pieces at the angles of a substep."""

    pieces: Rows[Piece]
    vertices: Rows[Vertex]


@inlined
def _set_geometry(c: WideManifold, lane: int, contact: ContactPlane) -> None:
    c.nx[lane], c.ny[lane], c.span[lane] = contact.nx, contact.ny, contact.span
    c.arm_a[lane], c.arm_b[lane] = -contact.along_a, -contact.along_b
    c.out_a[lane], c.out_b[lane] = contact.out_a, contact.out_b
    c.gap[lane], second_gap = gaps_of(contact)
    c.second_gap[lane] = second_gap if contact.span > 0 else FAR


@inlined
def empty_lane(c: WideManifold, lane: int, nobody: RigidBody) -> None:
    c.a[lane] = c.b[lane] = NO_BODY
    c.nx[lane] = c.ny[lane] = c.span[lane] = c.arm_a[lane] = c.arm_b[lane] = 0.0
    c.out_a[lane] = c.out_b[lane] = c.friction[lane] = c.most[lane] = c.restitution[lane] = 0.0
    c.gap[lane] = c.second_gap[lane] = FAR
    c.lag[lane] = 0.0
    copy_inverses(c, lane, nobody, nobody)


@inlined
def _limit_strength(
    c: WideManifold, lane: int, contact: ContactPlane, speed: float, load: Load, clock: Clock
) -> None:
    """Nothing stops a platform, so what it presses against a wall would store any force.

    It gets enough to stop or to start the whole island at once; and once it has sunk in, in a step.
    """
    most, weight = load.mass * speed + load.momentum, load.weight * clock.dt
    c.most[lane] = (most if contact.gap > -WALL_SINK else most / clock.substeps) + weight / 2
    c.jam[lane] = most + 2 * weight


@inlined
def fill_lane(
    c: WideManifold, lane: int, contact: ContactPlane, bodies: Rows[RigidBody], load: Load,
    clock: Clock,
) -> None:  # fmt: skip
    """The lane has its bodies already."""
    a, b = bodies[c.a[lane]], bodies[c.b[lane]]
    _set_geometry(c, lane, contact)
    copy_inverses(c, lane, a, b)
    c.friction[lane] = math.sqrt(a.friction * b.friction)
    sliding = (a.vy - b.vy) * contact.nx - (a.vx - b.vx) * contact.ny
    if contact.span > 0 and abs(sliding) < _STILL:
        c.friction[lane] = max(c.friction[lane], _LEAST_FRICTION)
    c.most[lane] = c.jam[lane] = ENDLESS
    if contact.at_wall and surface_speed(b) > 0:
        _limit_strength(c, lane, contact, surface_speed(b), load, clock)
    a.at_wall |= contact.at_wall


@inlined
def add_rider(
    body: Body, contact: ContactPlane, mass: float, rigid: RigidBody, velocity: Four, h: float
) -> None:
    """Put a character's weight on what it stands on. The weight pulls as that body's does."""
    x, y = body.applied_ax * mass * h, body.applied_ay * mass * h
    share = 0.5 if abs(contact.tilt) < ENTER_DISTANCE else 1.0 * (contact.tilt < 0)
    along, out = contact.along_a + contact.span * share, contact.out_a
    nx, ny = contact.nx, contact.ny
    torque = (out * nx - along * ny) * y - (out * ny + along * nx) * x
    velocity.lanes[X] += x * rigid.inverse_mass
    velocity.lanes[Y] += y * rigid.inverse_mass
    velocity.lanes[TURN] += torque * rigid.inverse_inertia
    rigid.pushed = True


@helper
def _turn_now(
    space: Space, rigid: RigidBody, move: Four, piece: int, copy: Convex
) -> tuple[float, float]:
    """Copy a piece as the solver has turned it. Returns from its origin to what it turns about."""
    root, angle = start_shape_of(space, space.bodies[rigid.row]).root, move.lanes[TURN]
    cos, sin = cos_sin(angle / RADIANS) if angle else (1.0, 0.0)
    source = Convex(space.pieces[root + piece], space.vertices)
    turn_piece(source, cos, sin, copy.piece, copy.vertices)
    return turned(rigid.arm_x, rigid.arm_y, cos, sin)


@helper
def measure_again(
    space: Space, c: WideManifold, lane: int, contact: ContactPlane, bodies: RigidBodies,
    scratch: Scratch, has_hit: bool,
) -> bool:  # fmt: skip
    """Find the plane and the points where the bodies now are. True if it faces a new way."""
    if contact.is_supplied or not names_pieces(space, contact):
        return False
    a, b = bodies.rows[c.a[lane]], bodies.rows[c.b[lane]]
    move_a, move_b = bodies.moves[c.a[lane]], bodies.moves[c.b[lane]]
    first = Convex(scratch.pieces[0], scratch.vertices)
    second = Convex(scratch.pieces[1], scratch.vertices)
    ax, ay = _turn_now(space, a, move_a, contact.piece_a, first)
    bx, by = _turn_now(space, b, move_b, contact.piece_b, second)
    dx, dy = move_a.lanes[X] - move_b.lanes[X], move_a.lanes[Y] - move_b.lanes[Y]
    x, y = a.x - b.x + dx - ax + bx, a.y - b.y + dy - ay + by
    gap, nx, ny, old_x, old_y = FAR, contact.nx, contact.ny, contact.nx, contact.ny
    one, other = space.bodies[contact.a], space.bodies[contact.b]
    if contact.role != SEAM and not (one.one_way or other.one_way):
        gap, nx, ny = separation(first, second, x, y, math.inf)
    contact.nx, contact.ny = nx, ny
    set_levers(contact, manifold(first, second, x, y, nx, ny), (x + ax, y + ay, bx, by), gap)
    if not has_hit:  # Its event tells of the speed at which it did.
        set_closing(contact, one, other)
    _set_geometry(c, lane, contact)
    turn_a, turn_b = move_a.lanes[TURN], move_b.lanes[TURN]
    moved = dx * nx + dy * ny + turn_a * c.arm_a[lane] - turn_b * c.arm_b[lane]
    c.gap[lane] -= moved
    c.second_gap[lane] -= moved - (turn_a - turn_b) * c.span[lane]
    return nx * old_x + ny * old_y < 0.5


@inlined
def fill_bounce(
    space: Space, c: WideManifold, lane: int, contact: ContactPlane, bodies: Rows[RigidBody],
    clock: Clock,
) -> bool:  # fmt: skip
    """Returns whether it can bounce."""
    a, b = bodies[c.a[lane]], bodies[c.b[lane]]
    c.restitution[lane] = max(a.restitution, b.restitution)
    if c.restitution[lane] == 0:
        c.lag[lane] = 0.0
        return False
    pull, falling = pulls_on(contact, space.bodies[contact.a], space.bodies[contact.b])
    c.slowest_bounce[lane] = falling * clock.dt * BOUNCE_STEPS
    is_in_flight = not (a.was_held or b.was_held)
    c.lag[lane] = pull * (clock.dt - clock.h) / 2 * is_in_flight
    return True


@inlined
def load_impulses(
    state: Rows[Four], at: int, lane: int, contact: ContactPlane, share: float
) -> None:
    state[at + FIRST].lanes[lane] = contact.impulse * share
    state[at + SECOND].lanes[lane] = contact.second_impulse * share if contact.span > 0 else 0.0
    state[at + FRICTION].lanes[lane] = contact.friction_impulse * share


@inlined
def store_impulses(
    state: Rows[Four], at: int, lane: int, contact: ContactPlane, scale: float
) -> None:
    contact.impulse = state[at + FIRST].lanes[lane] * scale
    contact.second_impulse = state[at + SECOND].lanes[lane] * scale
    contact.friction_impulse = state[at + FRICTION].lanes[lane] * scale
