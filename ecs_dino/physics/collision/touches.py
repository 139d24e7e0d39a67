"""Which pairs touch at the end of a step, and how that differs from the step before."""

import math

import numpy as np

from ecs_dino._tolerances import ENTER_DISTANCE, EXIT_DISTANCE, GRAZE, ROUNDING
from ecs_dino.geometry.convex import MISS, Convex, Path, is_overlap, separation
from ecs_dino.geometry.unions import lands_on_top
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Record, Rows
from ecs_dino.physics.collision.narrow import (
    EVENT_ONLY,
    ContactPlane,
    gap_at,
    names_pieces,
    prefetch_contact,
)
from ecs_dino.physics.collision.space import Space, gap_between, hit_between


class Touch(Record):
    key: int
    nx: float
    ny: float


@helper
def measure_event_pair(
    space: Space, contact: ContactPlane, x: float, y: float, tolerance: float
) -> float:
    """Test a pair that the solver does not see, with `a` at (x, y) from `b` and along its path.

    Sets the contact's normal, and returns the gap along it, or inf if they do not touch.
    """
    a, b = space.bodies[contact.a], space.bodies[contact.b]
    sensing = a.sensor or b.sensor
    nearest = gap_between(space, a, b, x, y, ROUNDING if sensing else tolerance)
    gap, contact.nx, contact.ny = nearest.gap, nearest.nx, nearest.ny
    if b.one_way and not sensing:
        return gap if lands_on_top(gap, nearest.ny) else math.inf
    i, j = nearest.piece_a, nearest.piece_b
    if i != NO_ROW and (not sensing or is_overlap(space.pieces[i], space.pieces[j], gap)):
        return gap
    if a.is_character and not (sensing or b.is_character):
        return math.inf  # It went around the solid, not along a straight line.
    mx, my = x - contact.x, y - contact.y
    hit = hit_between(space, a, b, Path(contact.x, contact.y, mx, my), GRAZE, False)
    contact.nx, contact.ny = hit.nx, hit.ny
    return math.inf if hit.time == MISS else (mx * hit.nx + my * hit.ny) * (1 - hit.time)


@helper
def _ends_touching(space: Space, contact: ContactPlane, tolerance: float) -> bool:
    a, b, vertices = space.bodies[contact.a], space.bodies[contact.b], space.vertices
    x, y = a.x - b.x, a.y - b.y
    if contact.is_supplied:
        return gap_at(contact, x, y) <= (ROUNDING if a.sensor or b.sensor else tolerance)
    if contact.role == EVENT_ONLY or not names_pieces(space, contact):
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
def _append(touches: Rows[Touch], count: int, source: Touch | ContactPlane) -> int:
    touch = touches[np.uint64(count)]
    touch.key, touch.nx, touch.ny = source.key, source.nx, source.ny
    return count + 1


@kernel
def compare_touches(
    space: Space, contacts: Rows[ContactPlane], before: Rows[Touch], now: Rows[Touch],
    entered: Rows[Touch], exited: Rows[Touch],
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
                enters = _append(entered, enters, contact)
    for n in range(old, len(before)):
        exits = _append(exited, exits, before[n])
    return touching, enters, exits
