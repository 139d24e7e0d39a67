"""Moves the bodies in contact again, in substeps, so that none crosses a contact's plane.

This is the fast twin of `rigid`, for bodies that do not turn and bear no heavy load.

Verlet turns any push into speed, so impulses here only ever stop bodies from closing. What
overlap remains is then removed by moving them, which leaves their velocity alone. Mixing the two,
as a bias in the impulses, makes a tall stack ring and throws overlapping bodies apart.
"""

import numpy as np

from ecs_dino._tolerances import (
    BOUNCE_PASSES,
    HEAVY_LOAD,
    PUSH_OUT_PASSES,
    PUSH_OUT_SHARE,
    PUSH_OUT_SPEED,
    RESTING_OVERLAP,
    USUAL_PULL,
    WALL_PUSH_OUT_SPEED,
)
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import (
    WIDTH,
    Float4,
    Vector,
    any_positive,
    gather,
    load,
    maximum,
    minimum,
    repeated,
    scatter,
    sqrt,
    store,
    where_positive,
)
from ecs_dino.jit.records import Array, Rows, aligned_zeros, with_room
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.planes import LARGEST_IN_ORDER, ContactPlane
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.dynamics.coloring import color_contacts
from ecs_dino.physics.dynamics.walls import move_bodies
from ecs_dino.physics.dynamics.wide_contacts import (
    Bounce,
    Material,
    Prepared,
    SolverBodies,
    SolverBody,
    SolverContacts,
    WideContact,
    list_bounces,
    prepare_bodies,
    prepare_contacts,
    store_impulses,
)

# px. A large crowd sways by more than RESTING_OVERLAP, and to lift it each time keeps it going.
_CROWDED_OVERLAP = 0.05


@inlined
def _relative(vectors: Rows[Vector], c: WideContact) -> tuple[Float4, Float4]:
    (ax, ay), (bx, by) = gather(vectors, c.a), gather(vectors, c.b)
    return ax - bx, ay - by


@inlined
def _apply(vectors: Rows[Vector], c: WideContact, x: Float4, y: Float4) -> None:
    """Share out an impulse, or a move, between the two bodies of each contact."""
    (ax, ay), (bx, by) = gather(vectors, c.a), gather(vectors, c.b)
    inverse_a, inverse_b = load(c.inverse_a), load(c.inverse_b)
    scatter(vectors, c.a, ax + x * inverse_a, ay + y * inverse_a)
    scatter(vectors, c.b, bx - x * inverse_b, by - y * inverse_b)


@inlined
def _gap(c: WideContact, moves: Rows[Vector]) -> Float4:
    dx, dy = _relative(moves, c)
    return load(c.gap) + dx * load(c.nx) + dy * load(c.ny)


@inlined
def _start(
    c: WideContact, materials: Rows[Material], velocities: Rows[Vector], share: float
) -> bool:
    """Apply a share of the impulses that the last step ended with. True if any has friction."""
    (inverse_a, rough_a), (inverse_b, rough_b) = gather(materials, c.a), gather(materials, c.b)
    friction, zero = sqrt(rough_a * rough_b), repeated(0.0)
    store(c.inverse_a, inverse_a)
    store(c.inverse_b, inverse_b)
    store(c.mass, repeated(1.0) / (inverse_a + inverse_b))
    store(c.friction, friction)
    store(c.total_impulse, zero)
    nx, ny, push = load(c.nx), load(c.ny), load(c.impulse) * share
    drag = where_positive(friction, load(c.friction_impulse) * share, zero)
    store(c.impulse, push)
    store(c.friction_impulse, drag)
    _apply(velocities, c, push * nx - drag * ny, push * ny + drag * nx)
    return any_positive(friction)


@helper
def _solve(
    wide: Rows[WideContact],
    velocities: Rows[Vector],
    moves: Rows[Vector],
    rate: float,
    has_friction: bool,
) -> None:
    """Let each pair close its gap in a substep, and no more. `rate` is substeps a second."""
    for n in range(len(wide)):
        c = wide[n]
        nx, ny, mass, before = load(c.nx), load(c.ny), load(c.mass), load(c.impulse)
        vx, vy = _relative(velocities, c)
        parting = vx * nx + vy * ny + maximum(_gap(c, moves), 0.0) * rate
        total = maximum(before - mass * parting, 0.0)
        x, y = (total - before) * nx, (total - before) * ny
        if has_friction:
            limit, before = load(c.friction) * total, load(c.friction_impulse)
            drag = minimum(maximum(before - mass * (vy * nx - vx * ny), -limit), limit)
            x, y = x - (drag - before) * ny, y + (drag - before) * nx
            _apply(velocities, c, x, y)
            store(c.friction_impulse, drag)
        else:
            _apply(velocities, c, x, y)
        store(c.impulse, total)
        store(c.total_impulse, load(c.total_impulse) + total)


@inlined
def _advance(velocity: Vector, before: Vector, move: Vector, h: float) -> None:
    """Move. Repeating the change in velocity then repeats the acceleration and every impulse."""
    vx, vy = velocity.x, velocity.y
    move.x, move.y = move.x + vx * h, move.y + vy * h
    velocity.x, velocity.y = vx + (vx - before.x), vy + (vy - before.y)
    before.x, before.y = vx, vy


@inlined
def _bounce(bounce: Bounce, c: WideContact, velocities: Rows[Vector]) -> None:
    """Taking back some of the step's impulse keeps the energy when several meet at once."""
    lane = bounce.lane
    if c.total_impulse[lane] > 0:
        a, b, nx, ny = velocities[c.a[lane]], velocities[c.b[lane]], c.nx[lane], c.ny[lane]
        parting = (a.x - b.x) * nx + (a.y - b.y) * ny
        push = max(c.mass[lane] * (bounce.speed - parting), -bounce.impulse)
        bounce.impulse += push
        a.x, a.y = a.x + push * nx * c.inverse_a[lane], a.y + push * ny * c.inverse_a[lane]
        b.x, b.y = b.x - push * nx * c.inverse_b[lane], b.y - push * ny * c.inverse_b[lane]
    c.impulse[lane] = c.friction_impulse[lane] = 0.0  # The next step must not start from them.


@inlined
def _push_out(c: WideContact, moves: Rows[Vector], time: float, resting: float) -> None:
    overlap = -_gap(c, moves)
    from_body = minimum((overlap - resting) * PUSH_OUT_SHARE, PUSH_OUT_SPEED * time)
    from_wall = minimum(overlap, WALL_PUSH_OUT_SPEED * time)
    distance = maximum(where_positive(load(c.inverse_b), from_body, from_wall), 0.0)
    _apply(moves, c, distance * load(c.mass) * load(c.nx), distance * load(c.mass) * load(c.ny))
    store(c.total_impulse, load(c.total_impulse) + distance)


@inlined
def _run_substeps(
    solver: SolverBodies, contacts: SolverContacts, prepared: Prepared, bouncing: int, dt: float
) -> None:
    """Start from the last step's impulses, then solve and move by turns."""
    wide, bounces = contacts.wide, contacts.bounces
    velocities, moves, substeps = solver.velocities, solver.moves, prepared.substeps
    h, rate, has_friction = dt / substeps, substeps / dt, False
    for n in range(len(wide)):
        has_friction |= _start(wide[n], solver.materials, velocities, 1 / substeps)
    for left in range(substeps - 1, -1, -1):
        _solve(wide, velocities, moves, rate, has_friction)
        if left:
            for m in range(prepared.body_count):
                _advance(velocities[m], solver.earlier[m], moves[m], h)
        else:
            for m in range(prepared.body_count):
                moves[m].x += velocities[m].x * h
                moves[m].y += velocities[m].y * h
            _solve(wide, velocities, moves, rate, has_friction)  # Stops what has just arrived.
        for n in range(bouncing):
            bounces[n].impulse += wide[bounces[n].wide_contact].impulse[bounces[n].lane]


@inlined
def _apply_bounces(contacts: SolverContacts, bouncing: int, velocities: Rows[Vector]) -> None:
    for _ in range(BOUNCE_PASSES):
        for n in range(bouncing):
            bounce = contacts.bounces[n]
            _bounce(bounce, contacts.wide[bounce.wide_contact], velocities)


@inlined
def _remove_overlaps(wide: Rows[WideContact], moves: Rows[Vector], dt: float) -> None:
    """Leaves in each contact the gap that it ends the step with."""
    resting = _CROWDED_OVERLAP if len(wide) * WIDTH > LARGEST_IN_ORDER else RESTING_OVERLAP
    for _ in range(PUSH_OUT_PASSES):
        for n in range(len(wide)):
            _push_out(wide[n], moves, dt / PUSH_OUT_PASSES, resting)
    for n in range(len(wide)):
        store(wide[n].gap, _gap(wide[n], moves))


@kernel
def resolve(
    bodies: Rows[Body], solver: SolverBodies, planes: Rows[ContactPlane], room: SolverContacts,
    count: int, dt: float,
) -> tuple[int, bool]:  # fmt: skip
    """Returns the number of solver bodies, and whether any bears a heavy load.

    Their velocities and moves are the result. The planes fill `count` WideContacts of `room`.
    """
    contacts = SolverContacts(planes, room.order[: count * WIDTH], room.wide[:count], room.bounces)
    prepared = prepare_bodies(bodies, solver, dt)
    has_bouncy_wall = prepare_contacts(bodies, solver, contacts, prepared.body_count)
    bouncing = list_bounces(bodies, contacts, dt) if prepared.is_bouncy | has_bouncy_wall else 0
    _run_substeps(solver, contacts, prepared, bouncing, dt)
    _apply_bounces(contacts, bouncing, solver.velocities)
    _remove_overlaps(contacts.wide, solver.moves, dt)
    most = store_impulses(contacts, solver.sources, prepared.substeps)
    is_loaded = prepared.substeps > 1
    return prepared.body_count, is_loaded and most > HEAVY_LOAD * (prepared.pull or USUAL_PULL) * dt


class CrowdSolver:
    """The buffers that it reuses from step to step."""

    def __init__(self, colliders: Colliders) -> None:
        self._colliders = colliders
        self._bodies: SolverBodies
        self._reserve_bodies(0)
        order, wide, bounces = np.empty(0, np.uint32), WideContact.zeros(0), Bounce.zeros(0)
        self._room = SolverContacts(ContactPlane.zeros(0), order, wide, bounces)

    def solve(self, space: Space, contacts: Array, taken: Array, dt: float) -> bool:
        """Returns whether any contact bears a heavy load."""
        table = self._colliders.bodies
        if (most := 2 + table.moving + len(contacts)) > len(self._of_row):
            self._reserve_bodies(most + most // 2)
        if len(self._bodies.of_row) != table.moving + 1:
            self._bodies = self._bodies._replace(of_row=self._of_row[: table.moving + 1])
        if len(contacts) > len(self._room.bounces):
            bounces = with_room(Bounce.zeros(0), len(contacts))
            order = np.empty(WIDTH * len(bounces), np.uint32)
            self._room = self._room._replace(order=order, bounces=bounces)
        bodies, room = self._bodies, self._room
        count = color_contacts(
            contacts, taken, bodies.of_row, self._color_of, self._starts, room.order
        )
        if not count:
            return False
        if count > len(room.wide):
            room = self._room = room._replace(wide=with_room(WideContact.zeros(0), count))
        count, is_strained = resolve(table.data, bodies, contacts, room, count, dt)
        move_bodies(space, contacts, bodies, count, dt, self._colliders.near)
        return is_strained

    def _reserve_bodies(self, count: int) -> None:
        self._of_row, self._color_of, self._starts = np.empty((3, count), np.uint32)
        kinds = SolverBody, Material, Vector, Vector, Vector
        columns = (aligned_zeros(count, kind.dtype) for kind in kinds)
        self._bodies = SolverBodies(self._of_row, *columns)
