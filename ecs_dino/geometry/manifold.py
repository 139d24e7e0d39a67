"""Where two convex pieces press on each other: the one or two points that a turning body needs.

A place is given *along* the tangent (-ny, nx) and *out* along the normal, from `b`'s origin.

        \\  a      /
         \\_______/         The two sides that face each other are cut to the stretch that they
      ____1______2______    share. Its ends are the points.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import CIRCLE
from ecs_dino.jit.compiler import inlined


class Manifold(NamedTuple):
    along: float  # Of the first point.
    span: float  # On to the second. Below 0, the sides pass each other and share no stretch.
    gap: float
    second_gap: float
    out_a: float  # Of each piece's surface, where the gap is least.
    out_b: float


class _Side(NamedTuple):
    """An edge, or the one point of a circle."""

    low: float  # Its range along the tangent.
    high: float
    out: float  # At `low`.
    slope: float


@inlined
def _side(convex: Convex, x: float, y: float, nx: float, ny: float, facing: float) -> _Side:
    """That of a piece at (x, y) which faces most along n, or with a `facing` of -1, against it."""
    piece, vertices = convex
    best, most, stop = piece.first, -math.inf, piece.first + piece.corners
    for i in range(piece.first, stop):
        towards = (vertices[np.uint64(i)].nx * nx + vertices[np.uint64(i)].ny * ny) * facing
        best, most = (i, towards) if towards > most else (best, most)
    after = best + 1 if best + 1 < stop else piece.first
    start, end = vertices[best if facing > 0 else after], vertices[after if facing > 0 else best]
    low = (start.y + y) * nx - (start.x + x) * ny
    out = (start.x + x) * nx + (start.y + y) * ny
    if piece.kind == CIRCLE:
        return _Side(low, low, out + piece.radius * facing, 0.0)
    dx, dy = end.x - start.x, end.y - start.y
    length = dy * nx - dx * ny
    return _Side(low, low + length, out, (dx * nx + dy * ny) / length if length > 0 else 0.0)


@inlined
def _out_at(side: _Side, along: float) -> float:
    return side.out + (min(max(along, side.low), side.high) - side.low) * side.slope


@inlined
def manifold(a: Convex, b: Convex, x: float, y: float, nx: float, ny: float) -> Manifold:
    """With `a` at (x, y), and a normal from `b` to `a`."""
    side_a, side_b = _side(a, x, y, nx, ny, -1.0), _side(b, 0.0, 0.0, nx, ny, 1.0)
    low, high = max(side_a.low, side_b.low), min(side_a.high, side_b.high)
    span = high - low
    if a.piece.kind == CIRCLE or b.piece.kind == CIRCLE:
        low = high = side_a.low if a.piece.kind == CIRCLE else side_b.low
        span = 0.0
    elif span < 0:
        low = high = (low + high) / 2
    first_a, first_b = _out_at(side_a, low), _out_at(side_b, low)
    second_a, second_b = _out_at(side_a, high), _out_at(side_b, high)
    gap, second_gap = first_a - first_b, second_a - second_b
    if second_gap < gap:
        return Manifold(low, span, gap, second_gap, second_a, second_b)
    return Manifold(low, span, gap, second_gap, first_a, first_b)


@inlined
def meeting_point(found: Manifold, nx: float, ny: float, flat: float) -> tuple[float, float]:
    """On `b`: the deeper point, or the middle if their gaps are within `flat` px of each other."""
    tilt = found.gap - found.second_gap
    along = found.along + max(found.span, 0.0) * (0.5 if abs(tilt) <= flat else 1.0 * (tilt > 0))
    return found.out_b * nx - along * ny, found.out_b * ny + along * nx
