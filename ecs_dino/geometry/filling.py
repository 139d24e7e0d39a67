"""Shapes that fill outlines."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import Point
from ecs_dino.geometry.shapes import Box, Polygon, Shape
from ecs_dino.jit.records import Array

SLIVER = 1e-6  # px. Anything thinner has no area.


def filled(outline: ArrayLike) -> Shape:
    """A Box where that is what the outline is, since boxes merge and are the fastest to test."""
    points = np.asarray(outline).tolist()
    xs, ys = (sorted(set(values)) for values in zip(*points, strict=True))
    if len(xs) == len(ys) == 2 and len(set(map(tuple, points))) == 4:
        edges = itertools.pairwise([*points, points[0]])
        if all(a[0] == b[0] or a[1] == b[1] for a, b in edges):
            return Box(xs[1] - xs[0], ys[1] - ys[0], offset=(xs[0], ys[0]))
    return Polygon(points)


def trapezoids(
    rings: list[Array], check_crossings: Callable[[int], None] = lambda count: None
) -> list[Shape]:
    """Fill closed outlines, which may cross or touch, by the even-odd rule, as Tiled does.

    Between the x of one corner or crossing and the next, edges keep their order from bottom to top.
    """
    pairs = [sorted(pair) for ring in rings for pair in itertools.pairwise(ring.tolist())]
    edges = np.array(pairs).reshape(-1, 4)
    left, left_y, right, right_y = edges[edges[:, 2] - edges[:, 0] > SLIVER].T
    slope = (right_y - left_y) / (right - left)

    def height(edge: Array | int, x: Array | float) -> Array:
        return np.asarray(left_y[edge] + slope[edge] * (x - left[edge]))

    a, b = np.triu_indices(len(left), 1)
    start, end = np.maximum(left[a], left[b]), np.minimum(right[a], right[b])
    before, after = (height(a, x) - height(b, x) for x in (start, end))
    cross = (start < end) & (before * after < 0) & (np.minimum(abs(before), abs(after)) > SLIVER)
    check_crossings(int(np.count_nonzero(cross)))
    crossings = start[cross] + (end - start)[cross] * before[cross] / (before - after)[cross]
    cuts = np.unique(np.concatenate([left, right, crossings])).tolist()
    spans: dict[tuple[int, int], list[Point]] = {}
    for x0, x1 in itertools.pairwise(cuts):
        present = np.flatnonzero((left <= x0) & (right >= x1))
        order = present[np.argsort(height(present, (x0 + x1) / 2), kind="stable")].tolist()
        for pair in zip(order[::2], order[1::2], strict=False):
            runs = spans.setdefault(pair, [])
            runs.append((runs.pop()[0] if runs and runs[-1][1] == x0 else x0, x1))
    parts = []
    for (lower, upper), runs in spans.items():
        for x0, x1 in runs:
            low, high = (height(edge, np.array([x0, x1])) for edge in (lower, upper))
            high = np.where(high - low > SLIVER, high, low)
            if x1 - x0 > SLIVER and (high > low).any():
                parts.append(filled([(x0, low[0]), (x1, low[1]), (x1, high[1]), (x0, high[0])]))
    return parts
