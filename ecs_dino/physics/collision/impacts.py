"""Where two bodies that have begun to touch met, and how hard."""

import numpy as np

from ecs_dino._tolerances import ENTER_DISTANCE, EXIT_DISTANCE
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.manifold import manifold, meeting_point
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Record
from ecs_dino.physics.bodies.body import CHARACTER, DYNAMIC, SPINS, STATIC, Body
from ecs_dino.physics.collision.planes import (
    EVENT_ONLY,
    SOLID,
    ContactPlane,
    deeper_closing,
    names_pieces,
)
from ecs_dino.physics.collision.space import Space, center_of, gap_between, swing_of, turn_of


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
def describe_impact(space: Space, contact: ContactPlane, impact: Impact, dt: float) -> None:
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
