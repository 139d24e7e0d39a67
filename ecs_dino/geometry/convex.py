"""Distance and time of impact between two convex pieces.

Throughout, piece `a` is at (x, y) relative to piece `b`, `va` and `vb` hold their vertices,
and a normal points from `b` to `a`: the way to push `a` out.
"""

import math

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.geometry.pieces import BOX, CIRCLE, Piece, Vertex
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import Rows

MISS = math.inf  # The time of an impact that never happens.
Along = tuple[float, float, float]  # A distance or a time, then a normal.


@inlined
def lowest(piece: Piece, vertices: Rows[Vertex], nx: float, ny: float) -> float:
    """The least value of n·p over the piece."""
    least = math.inf
    for i in range(piece.first, piece.first + piece.corners):
        value = vertices[i].x * nx + vertices[i].y * ny
        least = value if value < least else least
    return least - piece.radius


@helper
def gap_along(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex], x: float, y: float, nx: float, ny: float
) -> float:
    return lowest(a, va, nx, ny) + lowest(b, vb, -nx, -ny) + x * nx + y * ny


@inlined
def _face_gap(face: Vertex, other: Piece, vertices: Rows[Vertex], x: float, y: float) -> float:
    """How far `other`, at (x, y), is outside one face."""
    return (
        lowest(other, vertices, face.nx, face.ny) + (x - face.x) * face.nx + (y - face.y) * face.ny
    )


@inlined
def _from_point(x: float, y: float, radius: float) -> Along:
    distance = math.sqrt(x * x + y * y)
    if distance == 0:
        return -radius, 0.0, 1.0
    inverse = 1 / distance
    return distance - radius, x * inverse, y * inverse


@inlined
def _circle_gap(x: float, y: float, radius: float, b: Piece, vb: Rows[Vertex]) -> Along:
    """From a box or a polygon to a circle centred at (x, y)."""
    gap, best = -math.inf, 0
    for i in range(b.first, b.first + b.corners):
        outside = (x - vb[i].x) * vb[i].nx + (y - vb[i].y) * vb[i].ny
        if outside > gap:
            gap, best = outside, i
    face, end = vb[best], vb[best + 1 if best + 1 < b.first + b.corners else b.first]
    if gap > 0:
        if (y - face.y) * face.nx < (x - face.x) * face.ny:
            return _from_point(x - face.x, y - face.y, radius)
        if (y - end.y) * face.nx > (x - end.x) * face.ny:
            return _from_point(x - end.x, y - end.y, radius)
    return gap - radius, face.nx, face.ny


@helper
def _mixed_separation(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex], x: float, y: float, enough: float
) -> Along:
    if a.kind == CIRCLE:
        return _circle_gap(x + va[a.first].x, y + va[a.first].y, a.radius, b, vb)
    if b.kind == CIRCLE:
        gap, nx, ny = _circle_gap(vb[b.first].x - x, vb[b.first].y - y, b.radius, a, va)
        return gap, -nx, -ny
    gap, nx, ny = -math.inf, 0.0, 1.0
    for i in range(b.first, b.first + b.corners):
        outside = _face_gap(vb[i], a, va, x, y)
        if outside > gap:
            gap, nx, ny = outside, vb[i].nx, vb[i].ny
    if gap > enough:
        return gap, nx, ny
    for i in range(a.first, a.first + a.corners):
        outside = _face_gap(va[i], b, vb, -x, -y)
        if outside > gap:
            gap, nx, ny = outside, -va[i].nx, -va[i].ny
    return gap, nx, ny


@inlined
def separation(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex], x: float, y: float, enough: float
) -> Along:
    """The widest gap along any axis, negative in an overlap. Any gap past `enough` may do."""
    if a.kind == CIRCLE and b.kind == CIRCLE:
        ca, cb = va[np.uint32(a.first)], vb[np.uint32(b.first)]
        return _from_point(x + ca.x - cb.x, y + ca.y - cb.y, a.radius + b.radius)
    if a.kind == BOX and b.kind == BOX:
        right, left = x + a.x0 - b.x1, b.x0 - (x + a.x1)
        above, below = y + a.y0 - b.y1, b.y0 - (y + a.y1)
        if max(above, below) >= max(right, left):
            return max(above, below), 0.0, 1.0 if above >= below else -1.0
        return max(right, left), 1.0 if right >= left else -1.0, 0.0
    return _mixed_separation(a, va, b, vb, x, y, enough)


@inlined
def is_overlap(a: Piece, b: Piece, gap: float) -> bool:
    """The touching rule: a circle that touches overlaps, and flat sides that touch do not."""
    return gap <= ROUNDING if a.kind == CIRCLE or b.kind == CIRCLE else gap < -ROUNDING


@inlined
def _sweep_flat(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex],
    x: float, y: float, mx: float, my: float, slack: float,
) -> Along:  # fmt: skip
    """Clip the motion against the faces of both pieces; the last face crossed is the one hit."""
    enter, leave, hit_x, hit_y = -1.0, 1.0, 0.0, 0.0
    b_faces = 0 if b.kind == CIRCLE else b.corners
    a_faces = 0 if a.kind == CIRCLE or (a.kind == BOX and b.kind == BOX) else a.corners
    for i in range(b_faces + a_faces):
        if i < b_faces:
            face = vb[b.first + i]
            gap, nx, ny = _face_gap(face, a, va, x, y) + slack, face.nx, face.ny
        else:
            face = va[a.first + i - b_faces]
            gap, nx, ny = _face_gap(face, b, vb, -x, -y) + slack, -face.nx, -face.ny
        rate = nx * mx + ny * my
        if gap >= 0:
            if gap + rate >= 0:
                return MISS, 0.0, 0.0
            if gap / -rate > enter:
                enter, hit_x, hit_y = gap / -rate, nx, ny
        elif gap + rate > 0:
            leave = min(leave, gap / -rate)
    return enter if 0 <= enter < leave else MISS, hit_x, hit_y


@inlined
def _sweep_round(
    x: float, y: float, mx: float, my: float, radius: float, b: Piece, vb: Rows[Vertex]
) -> Along:
    """A point that moves from (x, y), against `b` grown by `radius`."""
    time, nx, ny = MISS, 0.0, 0.0
    speed_squared = mx * mx + my * my
    for i in range(b.first, b.first + b.corners):
        face, end = vb[i], vb[i + 1 if i + 1 < b.first + b.corners else b.first]
        px, py = x - face.x, y - face.y
        gap, rate = px * face.nx + py * face.ny - radius, mx * face.nx + my * face.ny
        if b.kind != CIRCLE and gap >= 0 and gap + rate < 0:
            t = gap / -rate
            along = (py + my * t) * face.nx - (px + mx * t) * face.ny
            if 0 <= along <= (end.y - face.y) * face.nx - (end.x - face.x) * face.ny:
                return t, face.nx, face.ny
        nearest = -(px * mx + py * my) / speed_squared
        inside = radius * radius - (px + mx * nearest) ** 2 - (py + my * nearest) ** 2
        if nearest > 0 and inside > 0:
            t = max(nearest - math.sqrt(inside / speed_squared), 0.0)
            if t <= 1 and t < time:
                _, nx, ny = _from_point(px + mx * t, py + my * t, 0.0)
                time = t
    return time, nx, ny


@helper
def sweep(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex],
    x: float, y: float, mx: float, my: float, slack: float,
) -> Along:  # fmt: skip
    """When, from 0 to 1, `a` has sunk `slack` px into `b` as it moves by (mx, my), or MISS.

    A piece that starts deeper is free to move out or along, and hits at once if it moves further
    in. Compare these times, not those of `back_off`: the side of a seam is always met later.
    """
    gap, nx, ny = separation(a, va, b, vb, x, y, math.inf)
    rate = nx * mx + ny * my
    if rate >= -ROUNDING or gap + rate >= -slack:
        return MISS, nx, ny
    if gap < -slack:
        return 0.0, nx, ny
    radius = a.radius + b.radius - slack
    if radius <= 0 or (a.kind != CIRCLE and b.kind != CIRCLE):
        time, nx, ny = _sweep_flat(a, va, b, vb, x, y, mx, my, slack)
    else:
        side, circle, other, vertices = (
            (1.0, va[a.first], b, vb) if a.kind == CIRCLE else (-1.0, vb[b.first], a, va)
        )
        time, nx, ny = _sweep_round(
            circle.x + side * x, circle.y + side * y, side * mx, side * my, radius, other, vertices
        )
        nx, ny = side * nx, side * ny
    return time if nx * mx + ny * my < 0 else MISS, nx, ny


@inlined
def back_off(time: float, distance: float, mx: float, my: float, nx: float, ny: float) -> float:
    """The time at which a hit was still `distance` px further out."""
    return max(time + distance / (nx * mx + ny * my), 0.0)


@helper
def _extreme_span(
    piece: Piece, vertices: Rows[Vertex], nx: float, ny: float
) -> tuple[float, float, float]:
    """The least n·p, and the range across n of the vertex or edge that has it."""
    least = lowest(piece, vertices, nx, ny)
    low, high = math.inf, -math.inf
    for i in range(piece.first, piece.first + piece.corners):
        if vertices[i].x * nx + vertices[i].y * ny - piece.radius <= least + 1e3 * ROUNDING:
            across = vertices[i].y * nx - vertices[i].x * ny
            low, high = min(low, across), max(high, across)
    return least, low, high


@helper
def contact_point(
    a: Piece, va: Rows[Vertex], b: Piece, vb: Rows[Vertex], x: float, y: float, nx: float, ny: float
) -> tuple[float, float]:
    """The point halfway between the sides that face each other along n, relative to `b`."""
    a_front, a_low, a_high = _extreme_span(a, va, nx, ny)
    b_front, b_low, b_high = _extreme_span(b, vb, -nx, -ny)
    shift = y * nx - x * ny
    across = (max(a_low + shift, -b_high) + min(a_high + shift, -b_low)) / 2
    along = (a_front + x * nx + y * ny - b_front) / 2
    return along * nx - across * ny, along * ny + across * nx
