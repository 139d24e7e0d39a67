"""Which pairs touch at the end of a step, and how that differs from the step before."""

import math

import numpy as np

from ecs_dino._tolerances import ENTER_DISTANCE, EXIT_DISTANCE, GRAZE, ROUNDING
from ecs_dino.geometry.convex import MISS, Convex, Path, is_overlap, separation
from ecs_dino.geometry.manifold import manifold, meeting_point
from ecs_dino.geometry.turning import turn_tree
from ecs_dino.geometry.unions import FirstHit, PieceTree, lands_on_top
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Record, Rows
from ecs_dino.physics.bodies.body import CHARACTER, DYNAMIC, SPINS, STATIC, Body
from ecs_dino.physics.bodies.poses import between_steps, turn_shape
from ecs_dino.physics.collision.planes import (
    EVENT_ONLY,
    SOLID,
    ContactPlane,
    deeper_closing,
    gap_at,
    names_pieces,
    prefetch_contact,
)
from ecs_dino.physics.collision.space import (
    Space,
    center_of,
    gap_between,
    hit_between,
    swing_of,
    turn_of,
)

_MOST_ANGLES = 64  # At which a turning shape is tested in one step,
_ANGLE_SPACING = 2.0  # and the px that a corner moves from one to the next.


class Touch(Record):
    key: int
    nx: float
    ny: float


class Impact(Record):
    """A Touch that has just begun."""

    key: int
    nx: float
    ny: float
    x: float
    y: float
    speed: float
    impulse: float


@inlined
def _pose_between(space: Space, body: Body, share: float) -> tuple[float, float]:
    """Turn its shape as it was on the way, and return its Position then."""
    if not body.has & SPINS:
        return body.x + (body.last_x - body.x) * (1 - share), body.y + (body.last_y - body.y) * (
            1 - share
        )
    x, y, cos, sin = between_steps(body, space.poses[body.spin], share)
    unturned = PieceTree(space.pieces, space.vertices, int(np.int64(body.standing_shape)))
    turn_tree(unturned, cos, sin, int(np.int64(body.shape)))
    return x, y


@helper
def _meet_while_turning(space: Space, a: Body, b: Body, swing: float) -> FirstHit:
    """Sweep them straight from each of several angles to the next."""
    hit, count = (
        FirstHit(MISS, 0.0, 0.0, NO_ROW, NO_ROW),
        int(min(swing / _ANGLE_SPACING, _MOST_ANGLES)),
    )
    x = y = 0.0
    for n in range(count + 1):
        (ax, ay), (bx, by) = _pose_between(space, a, n / count), _pose_between(space, b, n / count)
        path, x, y = Path(x, y, ax - bx - x, ay - by - y), ax - bx, ay - by
        if n == 0:
            continue
        nearest = gap_between(space, a, b, x, y, 0.0)
        if nearest.gap < -GRAZE:
            hit = FirstHit(n / count, nearest.nx, nearest.ny, nearest.piece_a, nearest.piece_b)
        else:
            hit = hit_between(space, a, b, path, GRAZE, False)
        if hit.time != MISS:
            break
    for body in (a, b):
        if body.has & SPINS:
            turn_shape(body, space.poses[body.spin], space.pieces, space.vertices)
    return hit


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
    swing = swing_of(space, a) + swing_of(space, b)
    if swing > _ANGLE_SPACING:
        hit = _meet_while_turning(space, a, b, swing)
        contact.nx, contact.ny = hit.nx, hit.ny
        return math.inf if hit.time == MISS else 0.0
    mx, my = x - contact.x, y - contact.y
    hit = hit_between(space, a, b, Path(contact.x, contact.y, mx, my), GRAZE, False)
    contact.nx, contact.ny = hit.nx, hit.ny
    return math.inf if hit.time == MISS else (mx * hit.nx + my * hit.ny) * (1 - hit.time)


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


@inlined
def _lever(space: Space, body: Body, impact: Impact, nx: float, ny: float) -> float:
    x, y = center_of(space, body)
    return (impact.x - x) * ny - (impact.y - y) * nx


@inlined
def _inverse_mass(space: Space, body: Body, lever: float) -> float:
    turning = lever * lever / space.poses[body.spin].gyration if body.has & SPINS else 0.0
    return (1 + turning) / body.mass if body.kind == DYNAMIC else 0.0


@inlined
def _attempted_move(body: Body) -> tuple[float, float]:
    if body.kind == CHARACTER:
        return body.applied_ax, body.applied_ay
    return (0.0, 0.0) if body.kind == STATIC else (body.x - body.last_x, body.y - body.last_y)


@helper
def _describe_impact(space: Space, contact: ContactPlane, impact: Impact, dt: float) -> None:
    a, b, nx, ny = space.bodies[contact.a], space.bodies[contact.b], contact.nx, contact.ny
    x, y, pieces = a.x - b.x, a.y - b.y, space.pieces
    i, j = int(np.int64(a.shape + contact.piece_a)), int(np.int64(b.shape + contact.piece_b))
    if contact.is_supplied or not names_pieces(space, contact):
        within = abs(x - contact.x) + abs(y - contact.y) + swing_of(space, a) + swing_of(space, b)
        _, _, _, i, j = gap_between(space, a, b, x, y, within + EXIT_DISTANCE)
    if i != NO_ROW:
        first, second = Convex(pieces[i], space.vertices), Convex(pieces[j], space.vertices)
        found = manifold(first, second, x, y, nx, ny)
        x, y = meeting_point(found, nx, ny, ENTER_DISTANCE)
    impact.x, impact.y = b.x + x, b.y + y
    lever_a, lever_b = _lever(space, a, impact, nx, ny), _lever(space, b, impact, nx, ny)
    closing = deeper_closing(contact)
    inverse = _inverse_mass(space, a, lever_a) + _inverse_mass(space, b, lever_b)
    if contact.role == EVENT_ONLY or b.kind == CHARACTER:
        (ax, ay), (bx, by) = _attempted_move(a), _attempted_move(b)
        moves = (bx - ax) * nx + (by - ay) * ny + turn_of(b) * lever_b - turn_of(a) * lever_a
        closing = moves if contact.role < SOLID else closing
    impact.speed, impact.impulse = max(closing, 0.0) / dt, 0.0
    if contact.role >= SOLID:
        impact.impulse = impact.speed * (1 + max(a.restitution, b.restitution)) / inverse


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
                _describe_impact(space, contact, entered[enters], dt)
                enters = _append(entered, enters, contact)
    for n in range(old, len(before)):
        exits = _append(exited, exits, before[n])
    return touching, enters, exits
