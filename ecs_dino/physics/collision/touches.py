"""Which pairs touch at the end of a step, and how that differs from the step before."""

import math

import numpy as np

from ecs_dino._tolerances import ENTER_DISTANCE, EXIT_DISTANCE, ROUNDING
from ecs_dino.geometry.convex import Convex, separation
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import Record, Rows
from ecs_dino.physics.bodies.body import SPINS
from ecs_dino.physics.collision.event_pairs import measure_event_pair
from ecs_dino.physics.collision.impacts import Impact, describe_impact
from ecs_dino.physics.collision.planes import (
    EVENT_ONLY,
    ContactPlane,
    gap_at,
    names_pieces,
    prefetch_contact,
)
from ecs_dino.physics.collision.space import Space


class Touch(Record):
    key: int
    nx: float
    ny: float


@helper
def _ends_touching(space: Space, contact: ContactPlane, tolerance: float) -> bool:
    a, b, vertices = space.bodies[contact.a], space.bodies[contact.b], space.vertices
    x, y = a.x - b.x, a.y - b.y
    if contact.is_supplied and not (a.has | b.has) & SPINS:
        return gap_at(contact, x, y) <= (ROUNDING if a.sensor or b.sensor else tolerance)
    if contact.role == EVENT_ONLY or contact.is_supplied or not names_pieces(space, contact):
        return measure_event_pair(space, contact, x, y, tolerance) < math.inf
    first = Convex(space.pieces[a.shape + contact.piece_a], vertices)
    second = Convex(space.pieces[b.shape + contact.piece_b], vertices)
    return separation(first, second, x, y, tolerance).gap <= tolerance


@inlined
def _touches(space: Space, contact: ContactPlane, known: bool) -> bool:
    """The solver's plane settles most pairs. One that slides off an edge exits a step later."""
    tolerance = EXIT_DISTANCE if known else ENTER_DISTANCE
    stays = contact.pushed | known & (contact.gap <= tolerance) & (contact.end_gap <= tolerance)
    if stays | (contact.end_gap > tolerance):
        return stays
    return _ends_touching(space, contact, tolerance)


@inlined
def _append(touches: Rows[Touch] | Rows[Impact], count: int, source: Touch | ContactPlane) -> int:
    touch = touches[np.uint64(count)]
    touch.key, touch.nx, touch.ny = source.key, source.nx, source.ny
    return count + 1


@kernel
def compare_touches(
    space: Space, contacts: Rows[ContactPlane], before: Rows[Touch], now: Rows[Touch],
    entered: Rows[Impact], exited: Rows[Touch], dt: float,
) -> tuple[int, int, int]:  # fmt: skip
    """Fill `now`, `entered` and `exited`, each sorted by key, and return their lengths."""
    touching = enters = exits = old = latest = 0
    for n in range(len(contacts)):
        prefetch_contact(contacts, n + AHEAD)
        contact, key = contacts[n], contacts[n].key
        if key == latest:  # Another piece of this pair touches.
            continue
        while old < len(before) and before[np.uint64(old)].key < key:
            exits, old = _append(exited, exits, before[np.uint64(old)]), old + 1
        known = old < len(before) and before[np.uint64(old)].key == key
        if _touches(space, contact, known):
            touching, latest, old = _append(now, touching, contact), key, old + known
            if not known:
                describe_impact(space, contact, entered[enters], dt)
                enters = _append(entered, enters, contact)
    for n in range(old, len(before)):
        exits = _append(exited, exits, before[n])
    return touching, enters, exits
