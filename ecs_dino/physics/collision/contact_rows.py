"""Converts between a game's view of contacts and the solver's planes."""

import math

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, EXIT_DISTANCE
from ecs_dino.geometry.convex import Convex, contact_point, separation
from ecs_dino.geometry.manifold import Manifold
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array1, Array2, Array3, Record, Rows
from ecs_dino.physics.bodies.body import DYNAMIC, SPINS
from ecs_dino.physics.collision.broad import comes_first, key_of
from ecs_dino.physics.collision.event_pairs import measure_event_pair
from ecs_dino.physics.collision.levers import set_closing, set_levers
from ecs_dino.physics.collision.pairs import can_pair
from ecs_dino.physics.collision.planes import (
    DISABLED,
    DISCARDED,
    EVENT_ONLY,
    FAR,
    SOLID,
    ContactPlane,
    gap_at,
    gaps_of,
    names_pieces,
    relative_path,
    warm_start,
)
from ecs_dino.physics.collision.space import Space, are_exempt, center_of, gap_between, turn_of


class Overlap(Record):
    """A contact where the bodies are, not where they began the step."""

    nx: float
    ny: float
    depth: float  # nan if there is none.
    x: float
    y: float


@inlined
def _pack_levers(space: Space, contact: ContactPlane, x: float, y: float) -> None:
    """With no point given, it is where the shapes are nearest."""
    a, b, nx, ny = space.bodies[contact.a], space.bodies[contact.b], contact.nx, contact.ny
    (ax, ay), (bx, by), gap = center_of(space, a), center_of(space, b), contact.gap
    if not math.isfinite(x + y):
        nearest, (x, y) = gap_between(space, a, b, a.x - b.x, a.y - b.y, abs(gap) + 1), (ax, ay)
        if nearest.piece_a != NO_ROW:
            first = Convex(space.pieces[nearest.piece_a], space.vertices)
            second = Convex(space.pieces[nearest.piece_b], space.vertices)
            x, y = contact_point(first, second, a.x - b.x, a.y - b.y, nx, ny)
            x, y = x + b.x, y + b.y
    here = Manifold(0.0, 0.0, gap, gap, 0.0, 0.0)
    set_levers(contact, here, (ax - x, ay - y, bx - x, by - y), gap)
    contact.gap += turn_of(a) * contact.along_a - turn_of(b) * contact.along_b
    set_closing(contact, a, b)


@kernel
def pack_contacts(
    space: Space, rows: Array2[np.int64], normals: Array2[np.float64], depths: Array1[np.float64],
    points: Array2[np.float64], contacts: Rows[ContactPlane],
) -> None:  # fmt: skip
    """Turn each supplied contact into a plane, or leave it DISCARDED."""
    for n in range(len(rows)):
        first, second, nx, ny = rows[n, 0], rows[n, 1], normals[n, 0], normals[n, 1]
        if comes_first(space.bodies[second], space.bodies[first]):
            first, second, nx, ny = second, first, -nx, -ny
        a, b, contact = space.bodies[first], space.bodies[second], contacts[n]
        if not can_pair(a, b) or are_exempt(space, a, b):
            contact.role = DISCARDED
            continue
        x, y, mx, my = relative_path(a, b)
        contact.key, contact.a, contact.b = key_of(a, b), first, second
        contact.x, contact.y, contact.nx, contact.ny = x, y, nx, ny
        contact.gap, contact.end_gap = -depths[n] - mx * nx - my * ny, math.nan
        contact.closing = -(mx * nx + my * ny)
        contact.role = SOLID if a.kind == DYNAMIC and not (a.sensor or b.sensor) else EVENT_ONLY
        contact.at_wall, contact.is_supplied = b.kind != DYNAMIC, True
        if (a.has | b.has) & SPINS:
            _pack_levers(space, contact, points[n, 0], points[n, 1])


@kernel
def number_and_warm_start(contacts: Rows[ContactPlane], previous: Rows[ContactPlane]) -> None:
    """Finish supplied contacts, which are now sorted by key."""
    for n in range(1, len(contacts)):
        if contacts[n].key == contacts[n - 1].key:
            contacts[n].piece_b = contacts[n - 1].piece_b + 1
    warm_start(contacts, len(contacts), previous)


@inlined
def _describe(space: Space, contact: ContactPlane, x: float, y: float, found: Overlap) -> None:
    a, b = space.bodies[contact.a], space.bodies[contact.b]
    pieces, vertices = space.pieces, space.vertices
    i, j = int(np.int64(a.shape + contact.piece_a)), int(np.int64(b.shape + contact.piece_b))
    if contact.role == EVENT_ONLY or not names_pieces(space, contact):
        gap = measure_event_pair(space, contact, x, y, EXIT_DISTANCE)
        i = j = NO_ROW
        if gap < math.inf:
            within = abs(x - contact.x) + abs(y - contact.y) + 1
            nearest = gap_between(space, a, b, x, y, within)
            i, j = nearest.piece_a, nearest.piece_b
    elif contact.role == DISABLED:  # It may touch, and must not push.
        first, second = Convex(pieces[i], vertices), Convex(pieces[j], vertices)
        gap, contact.nx, contact.ny = separation(first, second, x, y, CONTACT_MARGIN)
        gap = max(gap, 0.0) if gap <= CONTACT_MARGIN else math.inf
    else:
        gap = gap_at(contact, x, y)
    found.depth = 0 - gap if gap < math.inf else math.nan
    found.nx, found.ny, found.x, found.y = contact.nx, contact.ny, x, y
    if i != NO_ROW:
        first, second = Convex(pieces[i], vertices), Convex(pieces[j], vertices)
        found.x, found.y = contact_point(first, second, x, y, contact.nx, contact.ny)


@inlined
def _describe_point(space: Space, contact: ContactPlane, is_second: bool, found: Overlap) -> None:
    """One of the two of a body that spins. Its place is from `a`."""
    a, nx, ny, on = space.bodies[contact.a], contact.nx, contact.ny, contact.span * is_second
    gap, (x, y) = gaps_of(contact)[1 if is_second else 0], center_of(space, a)
    is_there = gap < FAR / 2 and (on > 0 or not is_second)
    found.depth = contact.closing + contact.turn * on - gap if is_there else math.nan
    along, out = contact.along_a + on, contact.out_a
    found.nx, found.ny = nx, ny
    found.x, found.y = x - a.x + out * nx - along * ny, y - a.y + out * ny + along * nx


@kernel
def describe_contacts(
    space: Space, contacts: Rows[ContactPlane], positions: Array3[np.float64],
    overlaps: Rows[Overlap],
) -> None:  # fmt: skip
    """`positions` is (m, 2, 2): where both bodies were. There are two overlaps for each contact.

    It overwrites the contacts' normals.
    """
    for n in range(len(contacts)):
        contact, bx, by = contacts[n], positions[n, 1, 0], positions[n, 1, 1]
        first, second = overlaps[2 * n], overlaps[2 * n + 1]
        spins = (space.bodies[contact.a].has | space.bodies[contact.b].has) & SPINS
        if spins and contact.role >= SOLID:
            _describe_point(space, contact, False, first)
            _describe_point(space, contact, True, second)
            bx, by = positions[n, 0, 0], positions[n, 0, 1]
        else:
            _describe(space, contact, positions[n, 0, 0] - bx, positions[n, 0, 1] - by, first)
            second.depth = math.nan
        first.x, first.y = first.x + bx, first.y + by
        second.x, second.y = second.x + bx, second.y + by
