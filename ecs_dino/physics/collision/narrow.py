"""From pairs of bodies to contacts between their pieces.

A contact is a plane, measured at the start of the step, that `a` may reach and must not cross.
Because it is made before the bodies meet, nothing tunnels however fast it moves.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import (
    BURIED,
    CONTACT_MARGIN,
    ENTER_DISTANCE,
    GRAZE,
    MAX_CONTACTS,
    RIDING_NORMAL,
    ROUNDING,
)
from ecs_dino.geometry.convex import MISS, Convex, Path, gap_along, separation, sweep
from ecs_dino.geometry.pieces import CIRCLE, GROUP
from ecs_dino.geometry.unions import (
    PieceTree,
    is_below_top,
    lands_on_top,
    next_pair,
    shortest_way_out,
)
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD, ahead, prefetch
from ecs_dino.jit.records import NO_ROW, Array2, Rows
from ecs_dino.physics.bodies.body import (
    CHARACTER,
    DYNAMIC,
    IN_FAMILY,
    JOINTED,
    SPINS,
    Body,
    is_asleep,
)
from ecs_dino.physics.collision.broad import Pair
from ecs_dino.physics.collision.planes import (
    DISABLED,
    DISCARDED,
    EVENT_ONLY,
    SEAM,
    SOLID,
    ContactPlane,
    clear_results,
    drift_between,
    is_wedge,
    prefetch_contact,
    relative_path,
    warm_start,
    would_pass_on_a_blow,
)
from ecs_dino.physics.collision.space import (
    Space,
    are_exempt,
    start_of,
    start_shape_of,
    swing_of,
    turn_of,
)

_SPECIAL = SPINS | JOINTED | IN_FAMILY
_ROOTS = 0, 0  # The pieces of a contact between two whole shapes.
_SHORT_MOVE = 2.0  # px
_SEAM_SEARCH = 64  # Contacts to either side. Two tangled masks can have many thousands.


class Plane(NamedTuple):
    """The part of a ContactPlane that comes from measuring two pieces."""

    role: int
    gap: float
    nx: float
    ny: float


@helper
def _aim(
    first: Body, second: Body, a: Convex, b: Convex, path: Path, swing: float, nearest: Plane
) -> Plane:
    """The nearest plane cuts across the path: use the plane where the path really hits, if any."""
    (x, y, mx, my), role, hit = path, nearest.role, sweep(a, b, path, GRAZE - swing)
    if hit.time == MISS:
        return Plane(
            DISABLED if nearest.gap > swing - GRAZE else role, nearest.gap, nearest.nx, nearest.ny
        )
    # Dynamic bodies that would pass right through each other in a step meet only if one asks to.
    is_far = nearest.gap > CONTACT_MARGIN >= swing
    may_skip = is_far and second.kind == DYNAMIC and not (first.continuous or second.continuous)
    if may_skip and gap_along(a, b, x + mx, y + my, -hit.nx, -hit.ny) > 0:
        role = DISCARDED
    return Plane(role, gap_along(a, b, x, y, hit.nx, hit.ny), hit.nx, hit.ny)


@inlined
def _measure(first: Body, second: Body, a: Convex, b: Convex, path: Path, swing: float) -> Plane:
    """`swing` is how far turning may bring them closer."""
    x, y, mx, my = path
    ax, ay = first.x - first.prev_x, first.y - first.prev_y
    reach = CONTACT_MARGIN + swing + abs(ax) + abs(ay) + abs(ax - mx) + abs(ay - my)
    gap, nx, ny = separation(a, b, x, y, reach)
    radii = a.piece.radius + b.piece.radius if a.piece.kind == b.piece.kind else 0.0
    if gap == -radii and gap < 0:
        # Circles with one centre may part in any direction; a crowd must not all take the same.
        nx, ny = cos_sin(math.degrees(first.entity + 7.0 * second.entity))
    # Either may yet be stopped by something else, as the bottom of a falling stack is.
    closing, own = -(nx * mx + ny * my), -(nx * ax + ny * ay)
    nearest = gap - max(own, 0.0) - max(closing - own, 0.0)
    role = SOLID if nearest <= CONTACT_MARGIN + swing else DISCARDED
    # Between two circles, the plane is out by the square of the sideways move over 2 * radii.
    sideways = mx * ny - my * nx
    is_close_enough = (sideways * sideways < 2 * radii * ENTER_DISTANCE) & (closing < radii)
    # Between two that spin, a slight nudge from a corner that would have missed does no harm.
    are_tumbling = (first.has & second.has & SPINS != 0) & (abs(mx) + abs(my) < _SHORT_MOVE)
    if not (is_close_enough | are_tumbling) and (gap > -GRAZE) & (gap - closing < -GRAZE):
        role, gap, nx, ny = _aim(first, second, a, b, path, swing, Plane(role, gap, nx, ny))
    if second.kind == CHARACTER and role == SOLID and -ny > RIDING_NORMAL:
        role = DISABLED  # It could never lift its rider, so the rider gives way.
    if first.one_way | second.one_way and not lands_on_top(gap, ny if second.one_way else -ny):
        role = DISCARDED
    may_tip = first.has & SPINS and a.piece.kind != CIRCLE  # Over the end of the platform.
    if second.one_way and not may_tip and is_below_top(a, b, y):
        role = DISCARDED
    return Plane(role, gap, nx, ny)


@helper
def _hide_seams(space: Space, contacts: Rows[ContactPlane], row: int, end: int) -> int:
    """Disarm each of a body's contacts, the last so far, whose piece lies behind another's plane.

    That is the side of the next floor tile: the tile underfoot already keeps the body above it.
    Returns the first of those contacts.
    """
    bodies, pieces, vertices = space.bodies, space.pieces, space.vertices
    first = end
    while first and contacts[first - 1].a == row:
        first -= 1
    for n in range(first, end):
        seam = contacts[n]
        other = bodies[seam.b]
        if seam.role != SOLID or swing_of(space, other) > CONTACT_MARGIN:
            continue
        for m in range(max(first, n - _SEAM_SEARCH), min(end, n + _SEAM_SEARCH)):
            wall = contacts[m]
            if wall.role != SOLID or wall.nx * seam.nx + wall.ny * seam.ny > 1 - ROUNDING:
                continue
            if wall.b != seam.b and not _move_as_one(other, bodies[wall.b]):
                continue
            a = Convex(pieces[start_shape_of(space, bodies[row]).root + seam.piece_a], vertices)
            b = Convex(pieces[start_shape_of(space, other).root + seam.piece_b], vertices)
            if gap_along(a, b, seam.x, seam.y, wall.nx, wall.ny) >= wall.gap - GRAZE:
                seam.role = DISABLED
                if (
                    bodies[row].has & SPINS and a.piece.kind != CIRCLE
                ):  # A corner may yet dip there.
                    seam.role, seam.nx, seam.ny = SEAM, wall.nx, wall.ny
                break
    return first


@inlined
def _move_as_one(a: Body, b: Body) -> bool:
    drift = drift_between(a, b)
    drift += abs(turn_of(a)) + abs(turn_of(b))
    return a.kind != DYNAMIC and b.kind != DYNAMIC and drift < GRAZE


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
    contact.at_wall, contact.is_supplied = at_wall, False
    contact.closing = -(path.mx * plane.nx + path.my * plane.ny)
    clear_results(contact)
    return count + (plane.role != DISCARDED)


@helper
def _add_pieces(
    space: Space, pair: Pair, path: Path, contacts: Rows[ContactPlane], count: int
) -> int:
    pieces, vertices = space.pieces, space.vertices
    a, b = space.bodies[pair.a], space.bodies[pair.b]
    start_a, start_b = start_shape_of(space, a), start_shape_of(space, b)
    shape_a = PieceTree(pieces, vertices, start_a.root)
    shape_b = PieceTree(pieces, vertices, start_b.root)
    x, y = path.x + start_a.shift_x - start_b.shift_x, path.y + start_a.shift_y - start_b.shift_y
    path, swing = Path(x, y, path.mx, path.my), swing_of(space, a) + swing_of(space, b)
    if pieces[shape_a.root].kind != GROUP and pieces[shape_b.root].kind != GROUP:
        one, other = Convex(pieces[shape_a.root], vertices), Convex(pieces[shape_b.root], vertices)
        plane = _measure(a, b, one, other, path, swing)
        return _add(contacts, count, pair, _ROOTS, path, plane, b.kind != DYNAMIC)
    i, j, first, deepest = shape_a.root, shape_b.root - 1, count, Plane(DISCARDED, 0.0, 0.0, 0.0)
    while count <= MAX_CONTACTS:
        i, j = next_pair(shape_a, shape_b, i, j + 1, path, CONTACT_MARGIN + swing)
        if i == NO_ROW:
            break
        one, other = Convex(pieces[i], vertices), Convex(pieces[j], vertices)
        plane = _measure(a, b, one, other, path, swing)
        if plane.role == SOLID and plane.gap < deepest.gap:
            deepest = plane
        from_roots = i - shape_a.root, j - shape_b.root
        count = _add(contacts, count, pair, from_roots, path, plane, b.kind != DYNAMIC)
    if deepest.gap < -BURIED:
        # The sides that its pieces turn to each other would lead it further in.
        gap, nx, ny = shortest_way_out(shape_a, shape_b, x, y, deepest.nx, deepest.ny)
        plane = Plane(SOLID, gap, nx, ny)
        count = _add(contacts, first, pair, _ROOTS, path, plane, b.kind != DYNAMIC)
        contacts[min(first, len(contacts) - 1)].is_supplied = True
    return count


@inlined
def _add_pair(
    space: Space, pair: Pair, contacts: Rows[ContactPlane], count: int
) -> tuple[int, int]:
    """Returns the new count, and how many of the added contacts might be seams."""
    a, b = space.bodies[pair.a], space.bodies[pair.b]
    if are_exempt(space, a, b):
        return count, 0
    if a.sensor | b.sensor | (a.kind != DYNAMIC):
        (ax, ay), (bx, by) = start_of(a), start_of(b)
        path, plane = Path(ax - bx, ay - by, 0.0, 0.0), Plane(EVENT_ONLY, 0.0, 0.0, 0.0)
        return _add(contacts, count, pair, _ROOTS, path, plane, False), 0
    first, second, path = space.pieces[a.shape], space.pieces[b.shape], relative_path(a, b)
    has_pieces = (first.kind == GROUP) | (second.kind == GROUP)
    if has_pieces | ((a.has | b.has) & SPINS != 0):
        after = _add_pieces(space, pair, path, contacts, count)
    else:  # The fast twin of that.
        one, other = Convex(first, space.vertices), Convex(second, space.vertices)
        plane = _measure(a, b, one, other, path, 0.0)
        after = _add(contacts, count, pair, _ROOTS, path, plane, b.kind != DYNAMIC)
    return after, (after - count) * (has_pieces | (b.kind != DYNAMIC))


@kernel
def find_contacts(
    space: Space, pairs: Rows[Pair], previous: Rows[ContactPlane], contacts: Rows[ContactPlane],
    places: Array2[np.float64],
) -> tuple[int, bool]:  # fmt: skip
    """Returns the number of contacts, and whether any may be too hard for the crowd solver.

    They are valid only if `contacts` has a row to spare. `places` has a row for each body that can
    move, to note where it is now, and a last one for the statics, which means nothing.
    """
    may_be_hard = False
    bodies, pieces, vertices, count, seams = space.bodies, space.pieces, space.vertices, 0, 0
    for n in range(len(pairs)):
        pair, upcoming = pairs[n], pairs[ahead(n, len(pairs))]
        prefetch(bodies, upcoming.a, 0)
        prefetch(bodies, upcoming.b, 0)
        prefetch_contact(contacts, count + AHEAD)
        a, b = bodies[pair.a], bodies[pair.b]
        places[pair.a, 0], places[pair.a, 1] = a.x, a.y
        row = np.uint64(min(pair.b, len(places) - 1))
        places[row, 0], places[row, 1] = b.x, b.y
        first, second = pieces[a.shape], pieces[b.shape]
        are_balls = (b.kind == DYNAMIC) & (first.kind == CIRCLE) & (second.kind == CIRCLE)
        is_special = a.sensor | b.sensor | ((a.has | b.has) & _SPECIAL != 0) | is_asleep(a)
        before = count
        if are_balls and not is_special:
            # What `_add_pair` does. Here the compiler can leave out every other case.
            path = relative_path(a, b)
            plane = _measure(a, b, Convex(first, vertices), Convex(second, vertices), path, 0.0)
            count = _add(contacts, count, pair, _ROOTS, path, plane, False)
        else:
            count, added = _add_pair(space, pair, contacts, count)
            seams += added
        may_be_hard |= would_pass_on_a_blow(a, b) and count > before
        if seams and (n + 1 == len(pairs) or pairs[n + 1].a != pair.a):
            if seams > 1 and count < len(contacts):
                for m in range(_hide_seams(space, contacts, pair.a, count), count):
                    may_be_hard |= is_wedge(contacts, m)
            seams = 0
    if count < len(contacts):
        warm_start(contacts, count, previous)
    return count, may_be_hard
