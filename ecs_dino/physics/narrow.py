"""From pairs of bodies to contacts between their pieces.

A contact is a plane, measured at the start of the step, that `a` may reach and must not cross.
Because it is made before the bodies meet, nothing tunnels however fast it moves.
"""

import math

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Record, Rows, UInt8, UInt32
from ecs_dino._tolerances import CONTACT_MARGIN, GRAZE, MAX_CONTACTS, RIDING_NORMAL, ROUNDING
from ecs_dino.geometry.convex import MISS, gap_along, separation, sweep
from ecs_dino.geometry.pieces import GROUP, Piece, Vertex
from ecs_dino.geometry.unions import NONE, lands_on_top, next_pair
from ecs_dino.physics.broad import Pair
from ecs_dino.physics.space import Space, start_of
from ecs_dino.storage.body import CHARACTER, DYNAMIC, Body

# Values of `Contact.role`.
DISCARDED, WATCHED, GLANCING, BLOCKING = range(4)

_SEAM_SEARCH = 64  # Contacts to either side. Two tangled masks can have many thousands.


class Contact(Record):
    key: int
    a: UInt32
    b: UInt32
    piece_a: UInt32  # Counted from each shape's root.
    piece_b: UInt32
    role: UInt8  # WATCHED stands for a whole pair that only makes events. GLANCING cannot push.
    pushed: bool
    wave: UInt32  # This and `bounce` are the solver's notes.
    x: float  # Of `a` from `b`, at the start of the step.
    y: float
    nx: float
    ny: float
    gap: float
    impulse: float  # For a whole step. The next step starts from these.
    friction_impulse: float
    bounce: float


@helper
def _aim(
    contact: Contact, a: Piece, b: Piece, vertices: Rows[Vertex], mx: float, my: float
) -> None:
    """The nearest plane cuts across the path: use the plane where the path really hits, if any."""
    time, nx, ny = sweep(a, vertices, b, vertices, contact.x, contact.y, mx, my, GRAZE)
    if time == MISS:
        contact.role = GLANCING
    else:
        contact.nx, contact.ny = nx, ny
        contact.gap = gap_along(a, vertices, b, vertices, contact.x, contact.y, nx, ny)


@inlined
def _measure(
    contact: Contact, first: Body, second: Body, a: Piece, b: Piece, vertices: Rows[Vertex],
    mx: float, my: float,
) -> None:  # fmt: skip
    ax, ay = first.x - first.prev_x, first.y - first.prev_y
    reach = CONTACT_MARGIN + abs(ax) + abs(ay) + abs(ax - mx) + abs(ay - my)
    gap, nx, ny = separation(a, vertices, b, vertices, contact.x, contact.y, reach)
    if gap == -(a.radius + b.radius) and gap < 0 and a.kind == b.kind:
        # Circles with one centre may part in any direction; a crowd must not all take the same.
        turn = float(first.entity + 7 * second.entity)
        nx, ny = math.cos(turn), math.sin(turn)
    contact.gap, contact.nx, contact.ny = gap, nx, ny
    # Either may yet be stopped by something else, as the bottom of a falling stack is.
    closing, own = -(nx * mx + ny * my), -(nx * ax + ny * ay)
    nearest = gap - max(own, 0.0) - max(closing - own, 0.0)
    contact.role = BLOCKING if nearest <= CONTACT_MARGIN else DISCARDED
    if (gap > -GRAZE) & (gap - closing < -GRAZE):
        _aim(contact, a, b, vertices, mx, my)
        if gap > CONTACT_MARGIN and second.kind == DYNAMIC:
            _drop_if_skipped(contact, first, second, a, b, vertices, mx, my)
    if second.kind == CHARACTER and contact.role == BLOCKING and -contact.ny > RIDING_NORMAL:
        contact.role = GLANCING  # It could never lift its rider, so the rider gives way.
    if first.one_way | second.one_way:
        up = contact.ny if second.one_way else -contact.ny
        if not lands_on_top(contact.gap, up):
            contact.role = DISCARDED


@helper
def _drop_if_skipped(
    contact: Contact, first: Body, second: Body, a: Piece, b: Piece, vertices: Rows[Vertex],
    mx: float, my: float,
) -> None:  # fmt: skip
    """Dynamic bodies that are apart at both ends of a step meet only if one asks to."""
    if not (first.continuous or second.continuous):
        beyond = gap_along(
            a, vertices, b, vertices, contact.x + mx, contact.y + my, -contact.nx, -contact.ny
        )
        if beyond > 0:
            contact.role = DISCARDED


@helper
def _hide_seams(space: Space, contacts: Rows[Contact], first: int, end: int) -> None:
    """Disarm each contact of one body whose piece lies wholly behind the plane of another.

    That is the side of the next floor tile: the tile underfoot already keeps the body above it.
    """
    bodies, pieces, vertices = space.bodies, space.pieces, space.vertices
    for n in range(first, end):
        seam = contacts[n]
        owner = bodies[seam.b]
        if seam.role != BLOCKING:
            continue
        for m in range(max(first, n - _SEAM_SEARCH), min(end, n + _SEAM_SEARCH)):
            wall = contacts[m]
            if wall.role != BLOCKING or wall.nx * seam.nx + wall.ny * seam.ny > 1 - ROUNDING:
                continue
            if wall.b != seam.b and not _move_as_one(owner, bodies[wall.b]):
                continue
            a, b = pieces[bodies[seam.a].shape + seam.piece_a], pieces[owner.shape + seam.piece_b]
            gap = gap_along(a, vertices, b, vertices, seam.x, seam.y, wall.nx, wall.ny)
            if gap >= wall.gap - GRAZE:
                seam.role = GLANCING
                break


@inlined
def _move_as_one(a: Body, b: Body) -> bool:
    drift = abs(a.x - a.prev_x - b.x + b.prev_x) + abs(a.y - a.prev_y - b.y + b.prev_y)
    return a.kind != DYNAMIC and b.kind != DYNAMIC and drift < GRAZE


@inlined
def _precedes(a: Contact, b: Contact) -> bool:
    by_piece = (a.piece_a < b.piece_a) | (a.piece_a == b.piece_a) & (a.piece_b < b.piece_b)
    return (a.key < b.key) | (a.key == b.key) & by_piece


@inlined
def _inherit(contacts: Rows[Contact], count: int, previous: Rows[Contact]) -> None:
    """Start from the last step's impulses. Both lists are sorted by key and then by pieces."""
    m = 0
    for n in range(count):
        new = contacts[n]
        while m < len(previous) and _precedes(previous[m], new):
            m += 1
        if m < len(previous):
            old = previous[m]
            same = not _precedes(new, old)
            if same & (new.role == BLOCKING):
                new.impulse, new.friction_impulse = old.impulse, old.friction_impulse
            m += same


@kernel
def find_contacts(
    space: Space, pairs: Rows[Pair], previous: Rows[Contact], contacts: Rows[Contact]
) -> int:
    """Returns the number of contacts. They are valid only if `contacts` has a row to spare."""
    bodies, pieces = space.bodies, space.pieces
    count = run = seams = 0
    for n in range(len(pairs)):
        pair = pairs[n]
        a, b = bodies[pair.a], bodies[pair.b]
        (ax, ay), (bx, by) = start_of(a), start_of(b)
        watched = a.sensor | b.sensor | (a.kind != DYNAMIC)
        if b.kind == CHARACTER and not watched:
            bx, by = b.x - b.carried_x, b.y - b.carried_y
        x, y = ax - bx, ay - by
        mx, my = (a.x - ax) - (b.x - bx), (a.y - ay) - (b.y - by)
        single = watched | (pieces[a.shape].kind != GROUP) & (pieces[b.shape].kind != GROUP)
        before, i, j = count, a.shape, b.shape
        while True:
            if not single:
                i, j = next_pair(
                    pieces, a.shape, pieces, b.shape, i, j, x, y, mx, my, CONTACT_MARGIN
                )
                if i == NONE or count > MAX_CONTACTS:
                    break
            contact = contacts[min(count, len(contacts) - 1)]
            contact.key, contact.a, contact.b = pair.key, pair.a, pair.b
            contact.piece_a, contact.piece_b, contact.x, contact.y = i - a.shape, j - b.shape, x, y
            contact.impulse, contact.friction_impulse, contact.pushed = 0.0, 0.0, False
            if watched:
                contact.role = WATCHED
            else:
                _measure(contact, a, b, pieces[i], pieces[j], space.vertices, mx, my)
            count += contact.role != DISCARDED
            if single:
                break
            j += 1
        if not watched and (b.kind != DYNAMIC or not single):
            seams += count - before
        if (
            seams > 1
            and count < len(contacts)
            and (n + 1 == len(pairs) or pairs[n + 1].a != pair.a)
        ):
            _hide_seams(space, contacts, run, count)
        if n + 1 < len(pairs) and pairs[n + 1].a != pair.a:
            run, seams = count, 0
    if count < len(contacts):
        _inherit(contacts, count, previous)
    return count
