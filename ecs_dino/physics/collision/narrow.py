"""From pairs of bodies to contacts between their pieces.

A contact is a plane, measured at the start of the step, that `a` may reach and must not cross.
Because it is made before the bodies meet, nothing tunnels however fast it moves.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import (
    CONTACT_MARGIN,
    ENTER_DISTANCE,
    GRAZE,
    MAX_CONTACTS,
    RIDING_NORMAL,
    ROUNDING,
)
from ecs_dino.geometry.convex import MISS, Convex, Path, gap_along, separation, sweep
from ecs_dino.geometry.pieces import CIRCLE, GROUP
from ecs_dino.geometry.unions import lands_on_top, next_pair
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD, ahead, prefetch
from ecs_dino.jit.records import NO_ROW, Record, Rows, UInt8, UInt32
from ecs_dino.physics.bodies.body import CHARACTER, DYNAMIC, Body
from ecs_dino.physics.collision.broad import Pair
from ecs_dino.physics.collision.space import Space, motion_of, shape_of, start_of

# Values of `ContactPlane.role`.
DISCARDED, EVENT_ONLY, DISABLED, SOLID = range(4)

_ROOTS = 0, 0  # The pieces of a contact between two whole shapes.
_SEAM_SEARCH = 64  # Contacts to either side. Two tangled masks can have many thousands.


class Plane(NamedTuple):
    """The part of a ContactPlane that comes from measuring two pieces."""

    role: int
    gap: float
    nx: float
    ny: float


class ContactPlane(Record):
    key: int
    a: UInt32
    b: UInt32
    piece_a: UInt32  # Counted from each shape's root.
    piece_b: UInt32
    role: UInt8  # EVENT_ONLY stands for a whole pair that only makes events. DISABLED cannot push.
    pushed: bool
    at_wall: bool  # Whether `b` is beyond pushing.
    is_supplied: bool  # By a game's own narrow phase. Then `piece_b` only counts the pair's planes.
    x: float  # Of `a` from `b`, at the start of the step.
    y: float
    nx: float
    ny: float
    gap: float
    impulse: float  # For a whole step. The next step starts from these.
    friction_impulse: float
    end_gap: float  # To the plane, after the solver's move; nan if there was none.


@inlined
def prefetch_contact(contacts: Rows[ContactPlane], row: int) -> None:
    prefetch(contacts, row, 0)
    prefetch(contacts, row, 1)


@helper
def _aim(first: Body, second: Body, a: Convex, b: Convex, path: Path, nearest: Plane) -> Plane:
    """The nearest plane cuts across the path: use the plane where the path really hits, if any."""
    (x, y, mx, my), role, hit = path, nearest.role, sweep(a, b, path, GRAZE)
    if hit.time == MISS:
        return Plane(DISABLED, nearest.gap, nearest.nx, nearest.ny)
    # Dynamic bodies that would pass right through each other in a step meet only if one asks to.
    is_far = nearest.gap > CONTACT_MARGIN
    may_skip = is_far and second.kind == DYNAMIC and not (first.continuous or second.continuous)
    if may_skip and gap_along(a, b, x + mx, y + my, -hit.nx, -hit.ny) > 0:
        role = DISCARDED
    return Plane(role, gap_along(a, b, x, y, hit.nx, hit.ny), hit.nx, hit.ny)


@inlined
def _measure(first: Body, second: Body, a: Convex, b: Convex, path: Path) -> Plane:
    x, y, mx, my = path
    ax, ay = first.x - first.prev_x, first.y - first.prev_y
    reach = CONTACT_MARGIN + abs(ax) + abs(ay) + abs(ax - mx) + abs(ay - my)
    gap, nx, ny = separation(a, b, x, y, reach)
    radii = a.piece.radius + b.piece.radius if a.piece.kind == b.piece.kind else 0.0
    if gap == -radii and gap < 0:
        # Circles with one centre may part in any direction; a crowd must not all take the same.
        nx, ny = cos_sin(math.degrees(first.entity + 7.0 * second.entity))
    # Either may yet be stopped by something else, as the bottom of a falling stack is.
    closing, own = -(nx * mx + ny * my), -(nx * ax + ny * ay)
    nearest = gap - max(own, 0.0) - max(closing - own, 0.0)
    role = SOLID if nearest <= CONTACT_MARGIN else DISCARDED
    # Between two circles, the plane is out by the square of the sideways move over 2 * radii.
    sideways = mx * ny - my * nx
    is_close_enough = (sideways * sideways < 2 * radii * ENTER_DISTANCE) & (closing < radii)
    if not is_close_enough and (gap > -GRAZE) & (gap - closing < -GRAZE):
        role, gap, nx, ny = _aim(first, second, a, b, path, Plane(role, gap, nx, ny))
    if second.kind == CHARACTER and role == SOLID and -ny > RIDING_NORMAL:
        role = DISABLED  # It could never lift its rider, so the rider gives way.
    if first.one_way | second.one_way and not lands_on_top(gap, ny if second.one_way else -ny):
        role = DISCARDED
    return Plane(role, gap, nx, ny)


@helper
def _hide_seams(space: Space, contacts: Rows[ContactPlane], row: int, end: int) -> None:
    """Disarm each of a body's contacts, the last so far, whose piece lies behind another's plane.

    That is the side of the next floor tile: the tile underfoot already keeps the body above it.
    """
    bodies, pieces, vertices = space.bodies, space.pieces, space.vertices
    first = end
    while first and contacts[first - 1].a == row:
        first -= 1
    for n in range(first, end):
        seam = contacts[n]
        other = bodies[seam.b]
        if seam.role != SOLID:
            continue
        for m in range(max(first, n - _SEAM_SEARCH), min(end, n + _SEAM_SEARCH)):
            wall = contacts[m]
            if wall.role != SOLID or wall.nx * seam.nx + wall.ny * seam.ny > 1 - ROUNDING:
                continue
            if wall.b != seam.b and not _move_as_one(other, bodies[wall.b]):
                continue
            a = Convex(pieces[bodies[seam.a].shape + seam.piece_a], vertices)
            b = Convex(pieces[other.shape + seam.piece_b], vertices)
            if gap_along(a, b, seam.x, seam.y, wall.nx, wall.ny) >= wall.gap - GRAZE:
                seam.role = DISABLED
                break


@inlined
def _move_as_one(a: Body, b: Body) -> bool:
    drift = abs(a.x - a.prev_x - b.x + b.prev_x) + abs(a.y - a.prev_y - b.y + b.prev_y)
    return a.kind != DYNAMIC and b.kind != DYNAMIC and drift < GRAZE


@inlined
def _precedes(a: ContactPlane, b: ContactPlane) -> bool:
    if a.key != b.key:
        return a.key < b.key
    return a.piece_a < b.piece_a or (a.piece_a == b.piece_a and a.piece_b < b.piece_b)


@inlined
def warm_start(contacts: Rows[ContactPlane], count: int, previous: Rows[ContactPlane]) -> None:
    """Start from the last step's impulses. Both lists are sorted by key and then by pieces."""
    n = m = 0
    while n < count and m < len(previous):
        prefetch_contact(contacts, n + AHEAD)
        prefetch_contact(previous, m + AHEAD)
        new, old = contacts[np.uint64(n)], previous[np.uint64(m)]
        if new.key == old.key and new.piece_a == old.piece_a and new.piece_b == old.piece_b:
            if new.role == SOLID:
                new.impulse, new.friction_impulse = old.impulse, old.friction_impulse
            n, m = n + 1, m + 1
        else:
            is_gone = _precedes(old, new)
            n, m = n + (not is_gone), m + is_gone


@inlined
def _add(
    contacts: Rows[ContactPlane], count: int, pair: Pair, pieces: tuple[int, int],
    path: Path, plane: Plane, at_wall: bool,
) -> int:  # fmt: skip
    contact = contacts[np.uint64(min(count, len(contacts) - 1))]
    contact.key, contact.a, contact.b = pair.key, pair.a, pair.b
    contact.piece_a, contact.piece_b = pieces
    contact.x, contact.y = path.x, path.y
    contact.role, contact.gap, contact.nx, contact.ny = plane
    contact.pushed, contact.at_wall, contact.is_supplied = False, at_wall, False
    contact.end_gap = math.nan
    contact.impulse = contact.friction_impulse = 0.0
    return count + (plane.role != DISCARDED)


@helper
def _add_pieces(
    space: Space, pair: Pair, path: Path, contacts: Rows[ContactPlane], count: int
) -> int:
    pieces, vertices = space.pieces, space.vertices
    a, b = space.bodies[pair.a], space.bodies[pair.b]
    shape_a, shape_b = shape_of(space, a), shape_of(space, b)
    i, j = shape_a.root, shape_b.root - 1
    while count <= MAX_CONTACTS:
        i, j = next_pair(shape_a, shape_b, i, j + 1, path, CONTACT_MARGIN)
        if i == NO_ROW:
            break
        plane = _measure(a, b, Convex(pieces[i], vertices), Convex(pieces[j], vertices), path)
        from_roots = i - shape_a.root, j - shape_b.root
        count = _add(contacts, count, pair, from_roots, path, plane, b.kind != DYNAMIC)
    return count


@inlined
def relative_path(a: Body, b: Body) -> Path:
    """The path of the dynamic body `a`, as `b` sees it."""
    (bmx, bmy), (bx, by) = motion_of(b), (b.prev_x, b.prev_y)
    if b.kind == CHARACTER:
        bx, by = b.x - bmx, b.y - bmy
    return Path(a.prev_x - bx, a.prev_y - by, a.x - a.prev_x - bmx, a.y - a.prev_y - bmy)


@helper
def _add_pair(
    space: Space, pair: Pair, contacts: Rows[ContactPlane], count: int
) -> tuple[int, int]:
    """Returns the new count, and how many of the added contacts might be seams."""
    a, b = space.bodies[pair.a], space.bodies[pair.b]
    if a.sensor | b.sensor | (a.kind != DYNAMIC):
        (ax, ay), (bx, by) = start_of(a), start_of(b)
        path, plane = Path(ax - bx, ay - by, 0.0, 0.0), Plane(EVENT_ONLY, 0.0, 0.0, 0.0)
        return _add(contacts, count, pair, _ROOTS, path, plane, False), 0
    first, second, path = space.pieces[a.shape], space.pieces[b.shape], relative_path(a, b)
    if (first.kind == GROUP) | (second.kind == GROUP):
        after = _add_pieces(space, pair, path, contacts, count)
        return after, after - count
    plane = _measure(a, b, Convex(first, space.vertices), Convex(second, space.vertices), path)
    after = _add(contacts, count, pair, _ROOTS, path, plane, b.kind != DYNAMIC)
    return after, (after - count) * (b.kind != DYNAMIC)


@kernel
def find_contacts(
    space: Space,
    pairs: Rows[Pair],
    previous: Rows[ContactPlane],
    contacts: Rows[ContactPlane],
) -> int:
    """Returns the number of contacts. They are valid only if `contacts` has a row to spare."""
    bodies, pieces, vertices, count, seams = space.bodies, space.pieces, space.vertices, 0, 0
    for n in range(len(pairs)):
        pair, upcoming = pairs[n], pairs[ahead(n, len(pairs))]
        prefetch(bodies, upcoming.a, 0)
        prefetch(bodies, upcoming.b, 0)
        prefetch_contact(contacts, count + AHEAD)
        a, b = bodies[pair.a], bodies[pair.b]
        first, second = pieces[a.shape], pieces[b.shape]
        are_balls = (b.kind == DYNAMIC) & (first.kind == CIRCLE) & (second.kind == CIRCLE)
        if are_balls and not (a.sensor | b.sensor):
            # What `_add_pair` does. Here the compiler can leave out every other case.
            path = relative_path(a, b)
            plane = _measure(a, b, Convex(first, vertices), Convex(second, vertices), path)
            count = _add(contacts, count, pair, _ROOTS, path, plane, False)
        else:
            count, added = _add_pair(space, pair, contacts, count)
            seams += added
        if seams and (n + 1 == len(pairs) or pairs[n + 1].a != pair.a):
            if seams > 1 and count < len(contacts):
                _hide_seams(space, contacts, pair.a, count)
            seams = 0
    if count < len(contacts):
        warm_start(contacts, count, previous)
    return count


@helper
def has_contact(contacts: Rows[ContactPlane], key: int) -> bool:
    low, high = 0, len(contacts)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if contacts[middle].key < key else (low, middle)
    return low < len(contacts) and contacts[low].key == key


@inlined
def names_pieces(space: Space, contact: ContactPlane) -> bool:
    """Whether its pieces are convex ones of the two shapes, which a system may have swapped."""
    pieces, a, b = space.pieces, space.bodies[contact.a].shape, space.bodies[contact.b].shape
    if contact.piece_a >= pieces[a].size or contact.piece_b >= pieces[b].size:
        return False
    return pieces[a + contact.piece_a].kind != GROUP and pieces[b + contact.piece_b].kind != GROUP


@inlined
def gap_at(contact: ContactPlane, x: float, y: float) -> float:
    """The gap to the plane, with `a` at (x, y) from `b`."""
    return contact.gap + (x - contact.x) * contact.nx + (y - contact.y) * contact.ny
