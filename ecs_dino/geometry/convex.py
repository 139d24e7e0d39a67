"""Distance and time of impact between two convex pieces.

Throughout, piece `a` is at (x, y) relative to piece `b`, and a normal points from `b` to `a`:
the way to push `a` out.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.geometry.pieces import BOX, CIRCLE, Piece, Vertex
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import Rows

MISS = math.inf  # The time of an impact that never happens.


class Convex(NamedTuple):
    """A piece that is no group, with the array that holds its vertices."""

    piece: Piece
    vertices: Rows[Vertex]


class Path(NamedTuple):
    """A straight move by (mx, my), from (x, y)."""

    x: float
    y: float
    mx: float
    my: float


class Separation(NamedTuple):
    gap: float  # Negative in an overlap.
    nx: float
    ny: float


class Impact(NamedTuple):
    time: float  # From 0 to 1 along the path, or MISS.
    nx: float
    ny: float


class _Side(NamedTuple):
    """The vertex or edge of a piece that has the least n·p."""

    along: float  # That least value.
    low: float  # Its range across n.
    high: float


@inlined
def _lesser(a: float, b: float) -> float:
    """One instruction, where `min` takes several to deal with NaN."""
    return b if b < a else a


@inlined
def lowest(convex: Convex, nx: float, ny: float) -> float:
    """The least value of n·p over the piece."""
    piece, vertices, least = convex.piece, convex.vertices, math.inf
    if piece.corners == 4:  # Most shapes, with no loop.
        a, b = vertices[np.uint64(piece.first)], vertices[np.uint64(piece.first + 1)]
        c, d = vertices[np.uint64(piece.first + 2)], vertices[np.uint64(piece.first + 3)]
        one = _lesser(a.x * nx + a.y * ny, b.x * nx + b.y * ny)
        return _lesser(one, _lesser(c.x * nx + c.y * ny, d.x * nx + d.y * ny))
    for i in range(piece.first, piece.first + piece.corners):
        least = _lesser(least, vertices[np.uint64(i)].x * nx + vertices[np.uint64(i)].y * ny)
    return least - piece.radius


@helper
def gap_along(a: Convex, b: Convex, x: float, y: float, nx: float, ny: float) -> float:
    return lowest(a, nx, ny) + lowest(b, -nx, -ny) + x * nx + y * ny


@inlined
def _face_gap(face: Vertex, other: Convex, x: float, y: float) -> float:
    """How far `other`, at (x, y), is outside one face."""
    return lowest(other, face.nx, face.ny) + (x - face.x) * face.nx + (y - face.y) * face.ny


@inlined
def _from_point(x: float, y: float, radius: float) -> Separation:
    distance = math.sqrt(x * x + y * y)
    if distance == 0:
        return Separation(-radius, 0.0, 1.0)
    inverse = 1 / distance
    return Separation(distance - radius, x * inverse, y * inverse)


@inlined
def _circle_gap(x: float, y: float, radius: float, other: Convex) -> Separation:
    """From a box or a polygon to a circle centred at (x, y)."""
    piece, vertices = other
    gap, best, stop = -math.inf, 0, piece.first + piece.corners
    for i in range(piece.first, stop):
        face = vertices[i]
        outside = (x - face.x) * face.nx + (y - face.y) * face.ny
        if outside > gap:
            gap, best = outside, i
    face, end = vertices[best], vertices[best + 1 if best + 1 < stop else piece.first]
    if gap > 0:
        if (y - face.y) * face.nx < (x - face.x) * face.ny:
            return _from_point(x - face.x, y - face.y, radius)
        if (y - end.y) * face.nx > (x - end.x) * face.ny:
            return _from_point(x - end.x, y - end.y, radius)
    return Separation(gap - radius, face.nx, face.ny)


@helper
def _mixed_separation(a: Convex, b: Convex, x: float, y: float, enough: float) -> Separation:
    pa, pb = a.piece, b.piece
    if pa.kind == CIRCLE:
        centre = a.vertices[pa.first]
        return _circle_gap(x + centre.x, y + centre.y, pa.radius, b)
    if pb.kind == CIRCLE:
        centre = b.vertices[pb.first]
        reverse = _circle_gap(centre.x - x, centre.y - y, pb.radius, a)
        return Separation(reverse.gap, -reverse.nx, -reverse.ny)
    gap, nx, ny = -math.inf, 0.0, 1.0
    for i in range(pb.first, pb.first + pb.corners):
        face = b.vertices[np.uint64(i)]
        outside = _face_gap(face, a, x, y)
        if outside > gap:
            gap, nx, ny = outside, face.nx, face.ny
    if gap > enough:
        return Separation(gap, nx, ny)
    for i in range(pa.first, pa.first + pa.corners):
        face = a.vertices[np.uint64(i)]
        outside = _face_gap(face, b, -x, -y)
        if outside > gap:
            gap, nx, ny = outside, -face.nx, -face.ny
    return Separation(gap, nx, ny)


@inlined
def separation(a: Convex, b: Convex, x: float, y: float, enough: float) -> Separation:
    """The widest gap along any axis. Any gap past `enough` may do."""
    pa, pb = a.piece, b.piece
    if pa.kind == CIRCLE and pb.kind == CIRCLE:
        ca, cb = a.vertices[np.uint32(pa.first)], b.vertices[np.uint32(pb.first)]
        return _from_point(x + ca.x - cb.x, y + ca.y - cb.y, pa.radius + pb.radius)
    if pa.kind == BOX and pb.kind == BOX:
        right, left = x + pa.x0 - pb.x1, pb.x0 - (x + pa.x1)
        above, below = y + pa.y0 - pb.y1, pb.y0 - (y + pa.y1)
        if max(above, below) >= max(right, left):
            return Separation(max(above, below), 0.0, 1.0 if above >= below else -1.0)
        return Separation(max(right, left), 1.0 if right >= left else -1.0, 0.0)
    return _mixed_separation(a, b, x, y, enough)


@inlined
def is_overlap(a: Piece, b: Piece, gap: float) -> bool:
    """The touching rule: a circle that touches overlaps, and flat sides that touch do not."""
    return gap <= ROUNDING if a.kind == CIRCLE or b.kind == CIRCLE else gap < -ROUNDING


@inlined
def _sweep_flat(a: Convex, b: Convex, path: Path, slack: float) -> Impact:
    """Clip the motion against the faces of both pieces; the last face crossed is the one hit."""
    pa, pb, (x, y, mx, my) = a.piece, b.piece, path
    enter, leave, hit_x, hit_y = -1.0, 1.0, 0.0, 0.0
    b_faces = 0 if pb.kind == CIRCLE else pb.corners
    a_faces = 0 if pa.kind == CIRCLE or (pa.kind == BOX and pb.kind == BOX) else pa.corners
    for i in range(b_faces + a_faces):
        if i < b_faces:
            face = b.vertices[pb.first + i]
            gap, nx, ny = _face_gap(face, a, x, y) + slack, face.nx, face.ny
        else:
            face = a.vertices[pa.first + i - b_faces]
            gap, nx, ny = _face_gap(face, b, -x, -y) + slack, -face.nx, -face.ny
        rate = nx * mx + ny * my
        if gap >= 0:
            if gap + rate >= 0:
                return Impact(MISS, 0.0, 0.0)
            if gap / -rate > enter:
                enter, hit_x, hit_y = gap / -rate, nx, ny
        elif gap + rate > 0:
            leave = min(leave, gap / -rate)
    return Impact(enter if 0 <= enter < leave else MISS, hit_x, hit_y)


@inlined
def _sweep_round(path: Path, radius: float, other: Convex) -> Impact:
    """A moving point, against `other` grown by `radius`."""
    (x, y, mx, my), (piece, vertices) = path, other
    time, nx, ny = MISS, 0.0, 0.0
    speed_squared, stop = mx * mx + my * my, piece.first + piece.corners
    for i in range(piece.first, stop):
        face, end = vertices[i], vertices[i + 1 if i + 1 < stop else piece.first]
        px, py = x - face.x, y - face.y
        gap, rate = px * face.nx + py * face.ny - radius, mx * face.nx + my * face.ny
        if piece.kind != CIRCLE and gap >= 0 and gap + rate < 0:
            t = gap / -rate
            along = (py + my * t) * face.nx - (px + mx * t) * face.ny
            if 0 <= along <= (end.y - face.y) * face.nx - (end.x - face.x) * face.ny:
                return Impact(t, face.nx, face.ny)
        nearest = -(px * mx + py * my) / speed_squared
        inside = radius * radius - (px + mx * nearest) ** 2 - (py + my * nearest) ** 2
        if nearest > 0 and inside > 0:
            t = max(nearest - math.sqrt(inside / speed_squared), 0.0)
            if t <= 1 and t < time:
                corner = _from_point(px + mx * t, py + my * t, 0.0)
                time, nx, ny = t, corner.nx, corner.ny
    return Impact(time, nx, ny)


@helper
def sweep(a: Convex, b: Convex, path: Path, slack: float) -> Impact:
    """When `a` has sunk `slack` px into `b` along its path.

    A piece that starts deeper is free to move out or along, and hits at once if it moves further
    in. Compare these times, not those of `back_off`: the side of a seam is always met later.
    """
    pa, pb, (x, y, mx, my) = a.piece, b.piece, path
    gap, nx, ny = separation(a, b, x, y, math.inf)
    rate = nx * mx + ny * my
    if rate >= -ROUNDING or gap + rate >= -slack:
        return Impact(MISS, nx, ny)
    if gap < -slack:
        return Impact(0.0, nx, ny)
    radius = pa.radius + pb.radius - slack
    if radius <= 0 or (pa.kind != CIRCLE and pb.kind != CIRCLE):
        time, nx, ny = _sweep_flat(a, b, path, slack)
    else:
        side, circle, other = (1.0, a, b) if pa.kind == CIRCLE else (-1.0, b, a)
        centre = circle.vertices[circle.piece.first]
        of_centre = Path(centre.x + side * x, centre.y + side * y, side * mx, side * my)
        hit = _sweep_round(of_centre, radius, other)
        time, nx, ny = hit.time, side * hit.nx, side * hit.ny
    return Impact(time if nx * mx + ny * my < 0 else MISS, nx, ny)


@inlined
def back_off(time: float, distance: float, mx: float, my: float, nx: float, ny: float) -> float:
    """The time at which a hit was still `distance` px further out."""
    return max(time + distance / (nx * mx + ny * my), 0.0)


@helper
def _lowest_side(convex: Convex, nx: float, ny: float) -> _Side:
    (piece, vertices), least = convex, lowest(convex, nx, ny)
    low, high = math.inf, -math.inf
    for i in range(piece.first, piece.first + piece.corners):
        if vertices[i].x * nx + vertices[i].y * ny - piece.radius <= least + 1e3 * ROUNDING:
            across = vertices[i].y * nx - vertices[i].x * ny
            low, high = min(low, across), max(high, across)
    return _Side(least, low, high)


@helper
def contact_point(
    a: Convex, b: Convex, x: float, y: float, nx: float, ny: float
) -> tuple[float, float]:
    """The point halfway between the sides that face each other along n, relative to `b`."""
    side_a, side_b = _lowest_side(a, nx, ny), _lowest_side(b, -nx, -ny)
    shift = y * nx - x * ny
    across = (max(side_a.low + shift, -side_b.high) + min(side_a.high + shift, -side_b.low)) / 2
    along = (side_a.along + x * nx + y * ny - side_b.along) / 2
    return along * nx - across * ny, along * ny + across * nx
