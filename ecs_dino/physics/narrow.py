"""From pairs of bodies to contacts between their pieces.

A contact is a plane, measured at the start of the step, that `a` may reach and must not cross.
Because it is made before the bodies meet, nothing tunnels however fast it moves.
"""

import math

import numpy as np

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Record, Rows, UInt8, UInt32
from ecs_dino._tolerances import (
    CONTACT_MARGIN,
    ENTER_DISTANCE,
    GRAZE,
    MAX_CONTACTS,
    RIDING_NORMAL,
    ROUNDING,
)
from ecs_dino.geometry.convex import MISS, gap_along, separation, sweep
from ecs_dino.geometry.pieces import GROUP, Piece, Vertex
from ecs_dino.geometry.unions import NONE, lands_on_top, next_pair
from ecs_dino.physics.broad import Pair
from ecs_dino.physics.space import Space, motion_of, start_of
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
    end_gap: float  # To the plane, after the solver's move; nan if there was none.


@helper
def _aim(
    contact: Contact, first: Body, second: Body, a: Piece, b: Piece, vertices: Rows[Vertex],
    mx: float, my: float,
) -> None:  # fmt: skip
    """The nearest plane cuts across the path: use the plane where the path really hits, if any."""
    x, y, is_far = contact.x, contact.y, contact.gap > CONTACT_MARGIN
    time, nx, ny = sweep(a, vertices, b, vertices, x, y, mx, my, GRAZE)
    if time == MISS:
        contact.role = GLANCING
        return
    contact.gap, contact.nx, contact.ny = gap_along(a, vertices, b, vertices, x, y, nx, ny), nx, ny
    # Dynamic bodies that would pass right through each other in a step meet only if one asks to.
    may_skip = is_far and second.kind == DYNAMIC and not (first.continuous or second.continuous)
    if may_skip and gap_along(a, vertices, b, vertices, x + mx, y + my, -nx, -ny) > 0:
        contact.role = DISCARDED


@inlined
def _measure(
    contact: Contact, first: Body, second: Body, a: Piece, b: Piece, vertices: Rows[Vertex],
    mx: float, my: float,
) -> None:  # fmt: skip
    ax, ay = first.x - first.prev_x, first.y - first.prev_y
    reach = CONTACT_MARGIN + abs(ax) + abs(ay) + abs(ax - mx) + abs(ay - my)
    gap, nx, ny = separation(a, vertices, b, vertices, contact.x, contact.y, reach)
    radii = a.radius + b.radius if a.kind == b.kind else 0.0
    if gap == -radii and gap < 0:
        # Circles with one centre may part in any direction; a crowd must not all take the same.
        turn = float(first.entity + 7 * second.entity)
        nx, ny = math.cos(turn), math.sin(turn)
    contact.gap, contact.nx, contact.ny = gap, nx, ny
    # Either may yet be stopped by something else, as the bottom of a falling stack is.
    closing, own = -(nx * mx + ny * my), -(nx * ax + ny * ay)
    nearest = gap - max(own, 0.0) - max(closing - own, 0.0)
    contact.role = BLOCKING if nearest <= CONTACT_MARGIN else DISCARDED
    # Between two circles, the plane is out by the square of the sideways move over 2 * radii.
    is_close_enough = ((mx * ny - my * nx) ** 2 < 2 * radii * ENTER_DISTANCE) & (closing < radii)
    if (gap > -GRAZE) & (gap - closing < -GRAZE) & (not is_close_enough):
        _aim(contact, first, second, a, b, vertices, mx, my)
    if second.kind == CHARACTER and contact.role == BLOCKING and -contact.ny > RIDING_NORMAL:
        contact.role = GLANCING  # It could never lift its rider, so the rider gives way.
    if first.one_way | second.one_way:
        up = contact.ny if second.one_way else -contact.ny
        if not lands_on_top(contact.gap, up):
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
        while m < len(previous) and _precedes(previous[np.uint64(m)], new):
            m += 1
        if m < len(previous):
            old = previous[np.uint64(m)]
            same = not _precedes(new, old)
            kept = same & (new.role == BLOCKING)
            new.impulse, new.friction_impulse = old.impulse * kept, old.friction_impulse * kept
            m += same


@inlined
def _begin(contacts: Rows[Contact], count: int, pair: Pair, x: float, y: float) -> Contact:
    contact = contacts[np.uint64(min(count, len(contacts) - 1))]
    contact.key, contact.a, contact.b, contact.x, contact.y = pair.key, pair.a, pair.b, x, y
    contact.piece_a = contact.piece_b = contact.wave = 0
    contact.role, contact.pushed, contact.end_gap = WATCHED, False, math.nan
    contact.impulse = contact.friction_impulse = 0.0
    return contact


@helper
def _add_pieces(
    space: Space, pair: Pair, x: float, y: float, mx: float, my: float,
    contacts: Rows[Contact], count: int,
) -> int:  # fmt: skip
    pieces, a, b = space.pieces, space.bodies[pair.a], space.bodies[pair.b]
    i, j = a.shape, b.shape - 1
    while count <= MAX_CONTACTS:
        i, j = next_pair(pieces, a.shape, pieces, b.shape, i, j + 1, x, y, mx, my, CONTACT_MARGIN)
        if i == NONE:
            break
        contact = _begin(contacts, count, pair, x, y)
        contact.piece_a, contact.piece_b = i - a.shape, j - b.shape
        _measure(contact, a, b, pieces[i], pieces[j], space.vertices, mx, my)
        count += contact.role != DISCARDED
    return count


@kernel
def find_contacts(
    space: Space, pairs: Rows[Pair], previous: Rows[Contact], contacts: Rows[Contact]
) -> int:
    """Returns the number of contacts. They are valid only if `contacts` has a row to spare."""
    bodies, pieces, vertices = space.bodies, space.pieces, space.vertices
    count = run = seams = 0  # `run` is a body's first contact, and `seams` how many might be one.
    for n in range(len(pairs)):
        pair, before = pairs[n], count
        a, b = bodies[pair.a], bodies[pair.b]
        (bx, by), first, second = start_of(b), pieces[a.shape], pieces[b.shape]
        if a.sensor | b.sensor | (a.kind != DYNAMIC):
            ax, ay = start_of(a)
            _begin(contacts, count, pair, ax - bx, ay - by)
            count += 1
        else:
            bmx, bmy = motion_of(b)
            if b.kind == CHARACTER:
                bx, by = b.x - bmx, b.y - bmy
            x, y, mx, my = a.prev_x - bx, a.prev_y - by, a.x - a.prev_x - bmx, a.y - a.prev_y - bmy
            if (first.kind == GROUP) | (second.kind == GROUP):
                count = _add_pieces(space, pair, x, y, mx, my, contacts, count)
                seams += count - before
            else:
                contact = _begin(contacts, count, pair, x, y)
                _measure(contact, a, b, first, second, vertices, mx, my)
                count += contact.role != DISCARDED
                seams += (count - before) * (b.kind != DYNAMIC)
        is_last = (n + 1 == len(pairs)) | (pairs[min(n + 1, len(pairs) - 1)].a != pair.a)
        if is_last & (seams > 1) & (count < len(contacts)):
            _hide_seams(space, contacts, run, count)
        run, seams = run + is_last * (count - run), seams * (not is_last)
    if count < len(contacts):
        _inherit(contacts, count, previous)
    return count
