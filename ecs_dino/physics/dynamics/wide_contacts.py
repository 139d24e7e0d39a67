"""The solver's compact copies of the bodies and the contacts, and the way there and back."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import BOUNCE_STEPS, SUBSTEPS
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import (
    WIDTH,
    Floats,
    Indices,
    Vector,
    ahead,
    greatest,
    load,
    maximum,
    repeated,
)
from ecs_dino.jit.records import Array, Array1, Record, Rows, UInt32
from ecs_dino.physics.bodies.body import DYNAMIC, Body, prefetch_body
from ecs_dino.physics.collision.planes import ContactPlane, prefetch_contact
from ecs_dino.physics.collision.space import motion_of
from ecs_dino.physics.dynamics.coloring import PADDING

_PADDING_BODY = 0  # The solver body of the lanes that hold no contact.
_NO_BOUNCE = -math.inf


class SolverBody(Record):
    """A body in contact. Its numbers are in the same row of arrays that lanes can gather from."""

    row: UInt32
    pushed: bool
    at_wall: bool


class Material(Record):
    inverse_mass: float
    friction: float


class WideContact(Record):
    """Four contacts of one colour."""

    a: Indices  # Solver bodies.
    b: Indices
    nx: Floats
    ny: Floats
    gap: Floats
    mass: Floats
    inverse_a: Floats  # Of their masses. A wall's is 0.
    inverse_b: Floats
    impulse: Floats
    total_impulse: Floats  # Above 0 once the contact has pushed.
    friction: Floats
    friction_impulse: Floats


class Bounce(Record):
    wide_contact: UInt32
    lane: UInt32
    speed: float  # To part at.
    impulse: float  # So far in this step.


class SolverBodies(NamedTuple):
    """Columns with a row for each body in contact, and after those for each static that is met."""

    of_row: Array1[np.uint32]  # The solver body of each body that can move.
    sources: Rows[SolverBody]  # Which body each one is.
    materials: Rows[Material]
    velocities: Rows[Vector]
    earlier: Rows[Vector]  # The velocities of a substep ago.
    moves: Rows[Vector]


class SolverContacts(NamedTuple):
    planes: Rows[ContactPlane]
    order: Array1[np.uint32]  # The plane in each lane of `wide`, or PADDING.
    wide: Rows[WideContact]
    bounces: Rows[Bounce]


class Prepared(NamedTuple):
    body_count: int  # Without the statics.
    substeps: int
    is_bouncy: bool
    pull: float  # The greatest acceleration.


@inlined
def pull_on(body: Body) -> float:
    return abs(body.applied_ax) + abs(body.applied_ay) if body.kind == DYNAMIC else 0.0


@inlined
def _prepare_body(
    body: Body, dt: float, material: Material, velocity: Vector, before: Vector
) -> bool:
    """Undo the Verlet step, and start the first substep. True if it is accelerated or driven."""
    mx, my = motion_of(body)
    ax, ay, inverse_mass = body.applied_ax * dt, body.applied_ay * dt, 1 / body.mass
    if body.kind != DYNAMIC:
        ax = ay = inverse_mass = 0.0
    before.x, before.y = vx, vy = mx * (1 / dt) - ax, my * (1 / dt) - ay
    velocity.x, velocity.y = vx + ax / SUBSTEPS, vy + ay / SUBSTEPS
    material.inverse_mass, material.friction = inverse_mass, body.friction
    return (ax != 0) | (ay != 0) | (inverse_mass == 0)


@inlined
def prepare_bodies(bodies: Rows[Body], solver: SolverBodies, dt: float) -> Prepared:
    """Make a solver body of each body that is above 0 in `of_row`, and note its number there."""
    of_row, sources, materials = solver.of_row, solver.sources, solver.materials
    count, loaded, bouncy, pull = _PADDING_BODY + 1, False, False, 0.0
    for row in range(len(of_row) - 1):
        sources[np.uint64(count)].row = row
        of_row[row], count = count, count + (of_row[row] > 0)
    materials[_PADDING_BODY].inverse_mass = 1.0  # So that the padding has a finite mass.
    for m in range(_PADDING_BODY + 1, count):
        prefetch_body(bodies, sources[ahead(m, count)].row, 2)
        body, sources[m].pushed, sources[m].at_wall = bodies[sources[m].row], False, False
        loaded |= _prepare_body(body, dt, materials[m], solver.velocities[m], solver.earlier[m])
        bouncy, own = bouncy | (body.restitution > 0), pull_on(body)
        pull = own if own > pull else pull
    # With no load there is no stack to hold up, and one substep does.
    return Prepared(count, SUBSTEPS if loaded else 1, bouncy, pull)


@inlined
def pulls_on(contact: ContactPlane, a: Body, b: Body) -> tuple[float, float]:
    """Their acceleration towards each other, and the greater of their own."""
    bax, bay = (b.applied_ax, b.applied_ay) if b.kind == DYNAMIC else (0.0, 0.0)
    pull = (bax - a.applied_ax) * contact.nx + (bay - a.applied_ay) * contact.ny
    return pull, math.sqrt(max(a.applied_ax**2 + a.applied_ay**2, bax * bax + bay * bay))


@helper
def _bounce_speed(contact: ContactPlane, a: Body, b: Body, closing: float, dt: float) -> float:
    """The speed to part at, from that at impact, so that a perfect bounce keeps its height.

    `closing` is their speed towards each other, from the Verlet step.
    """
    pull, falling = pulls_on(contact, a, b)
    # A Verlet velocity is that of the middle of its step.
    closing -= pull * dt / 2
    impact = math.sqrt(max(closing * closing + 2 * pull * max(contact.gap, 0.0), 0.0))
    if falling == 0:
        return max(a.restitution, b.restitution) * closing
    was_pushing = contact.impulse + contact.second_impulse > 0
    if closing <= 0 or impact <= falling * dt * BOUNCE_STEPS or was_pushing:
        return _NO_BOUNCE
    return max(a.restitution, b.restitution) * impact + pull * dt / 2


@inlined
def _contact_at(contacts: Rows[ContactPlane], order: Array, n: int) -> int:
    prefetch_contact(contacts, order[ahead(n, len(order))])
    return int(order[np.uint64(n)])


@inlined
def prepare_contacts(
    bodies: Rows[Body], solver: SolverBodies, contacts: SolverContacts, count: int
) -> bool:
    """Each contact with a static adds a solver body after the first `count`, to stand for it.

    Returns whether any of those statics is bouncy.
    """
    planes, order, of_row = contacts.planes, contacts.order, solver.of_row
    end, bouncy = count, False
    for n in range(len(order)):
        c, lane, at = contacts.wide[n // WIDTH], n % WIDTH, _contact_at(planes, order, n)
        if at == PADDING:
            c.a[lane] = c.b[lane] = _PADDING_BODY
            c.nx[lane] = c.ny[lane] = c.gap[lane] = c.impulse[lane] = c.friction_impulse[lane] = 0.0
            continue
        contact = planes[np.uint64(at)]
        c.nx[lane], c.ny[lane], c.gap[lane] = contact.nx, contact.ny, contact.gap
        c.impulse[lane], c.friction_impulse[lane] = contact.impulse, contact.friction_impulse
        c.a[lane] = of_row[contact.a]
        if contact.at_wall:
            solver.sources[c.a[lane]].at_wall = True
        if contact.b < len(of_row) - 1:
            c.b[lane] = of_row[contact.b]
        else:
            wall, material, c.b[lane] = bodies[contact.b], solver.materials[end], end
            material.inverse_mass, material.friction = 0.0, wall.friction
            end, bouncy = end + 1, bouncy | (wall.restitution > 0)
    for m in range(end):
        solver.moves[m].x = solver.moves[m].y = 0.0
    for m in range(count, end):
        solver.velocities[m].x = solver.velocities[m].y = 0.0
    return bouncy


@helper
def list_bounces(bodies: Rows[Body], contacts: SolverContacts, dt: float) -> int:
    planes, order, count = contacts.planes, contacts.order, 0
    for n in range(len(order)):
        at = _contact_at(planes, order, n)
        if at != PADDING:
            contact = planes[np.uint64(at)]
            a, b, bounce = bodies[contact.a], bodies[contact.b], contacts.bounces[count]
            if a.restitution + b.restitution > 0:
                bounce.wide_contact, bounce.lane, bounce.impulse = n // WIDTH, n % WIDTH, 0.0
                (amx, amy), (bmx, bmy) = motion_of(a), motion_of(b)
                closing = ((bmx - amx) * contact.nx + (bmy - amy) * contact.ny) / dt
                bounce.speed = _bounce_speed(contact, a, b, closing, dt)
                count += bounce.speed != _NO_BOUNCE
    return count


@inlined
def store_impulses(contacts: SolverContacts, sources: Rows[SolverBody], substeps: int) -> float:
    """Tell each contact its result. The wide contacts' gaps are those at the end of the step.

    Returns the most that one changes a body's speed in a step.
    """
    planes, order, most = contacts.planes, contacts.order, repeated(0.0)
    for n in range(len(contacts.wide)):
        c = contacts.wide[n]
        most = maximum(most, load(c.impulse) * maximum(load(c.inverse_a), load(c.inverse_b)))
    for n in range(len(order)):
        c, lane, at = contacts.wide[n // WIDTH], n % WIDTH, _contact_at(planes, order, n)
        if at != PADDING:
            contact, pushed = planes[np.uint64(at)], c.total_impulse[lane] > 0
            contact.impulse = c.impulse[lane] * substeps
            contact.friction_impulse = c.friction_impulse[lane] * substeps
            contact.pushed, contact.end_gap = pushed, c.gap[lane]
            sources[c.a[lane]].pushed |= pushed
            sources[c.b[lane]].pushed |= pushed
    return greatest(most) * substeps
