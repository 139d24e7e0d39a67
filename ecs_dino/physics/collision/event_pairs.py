"""Whether a pair that only makes events, such as a sensor's, has met in this step."""

import math

import numpy as np

from ecs_dino._tolerances import GRAZE, ROUNDING
from ecs_dino.geometry.convex import MISS, Path, is_overlap
from ecs_dino.geometry.turning import turn_tree
from ecs_dino.geometry.unions import FirstHit, PieceTree, lands_on_top
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW
from ecs_dino.physics.bodies.body import SPINS, Body
from ecs_dino.physics.bodies.poses import between_steps, turn_shape
from ecs_dino.physics.collision.planes import ContactPlane
from ecs_dino.physics.collision.space import Space, gap_between, hit_between, swing_of

_MOST_ANGLES = 64  # At which a turning shape is tested in one step,
_ANGLE_SPACING = 2.0  # and the px that a corner moves from one to the next.


@inlined
def _pose_between(space: Space, body: Body, share: float) -> tuple[float, float]:
    """Turn its shape as it was on the way, and return its Position then."""
    if not body.has & SPINS:
        back = 1 - share
        return body.x + (body.last_x - body.x) * back, body.y + (body.last_y - body.y) * back
    x, y, cos, sin = between_steps(body, space.poses[body.spin], share)
    unturned = PieceTree(space.pieces, space.vertices, int(np.int64(body.standing_shape)))
    turn_tree(unturned, cos, sin, int(np.int64(body.shape)))
    return x, y


@helper
def _meet_while_turning(space: Space, a: Body, b: Body, swing: float) -> FirstHit:
    """Sweep them straight from each of several angles to the next."""
    hit = FirstHit(MISS, 0.0, 0.0, NO_ROW, NO_ROW)
    count = int(min(swing / _ANGLE_SPACING, _MOST_ANGLES))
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
