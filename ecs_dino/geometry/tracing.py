"""The outlines of solid pixels, with their stairs made into slopes."""

import itertools
from collections.abc import Iterator

import numpy as np

from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.records import Array

_FLAT = 24  # px. A level or upright edge this long is no stair, and stays exactly where it is.


def smooth_outlines(pixels: Array, tolerance: float) -> list[Array]:
    """Rings that end where they start, to be filled by the even-odd rule. Row 0 is at y = 0."""
    return [_smoothed(corners, tolerance) for corners in _corner_rings(pixels)]


def _corner_rings(pixels: Array) -> Iterator[Array]:
    """Along each row and each column, an edge joins the first corner to the second, and so on."""
    ys, xs = np.nonzero(np.diff(np.diff(np.pad(pixels, 1), axis=0), axis=1))
    corners, by_column = np.stack([xs, ys], axis=1).astype(float), np.lexsort((ys, xs))
    above_or_below = by_column[by_column.argsort() ^ 1].tolist()
    seen: set[int] = set()
    for corner in range(len(corners)):
        ring: list[int] = []
        while corner not in seen:
            ring += corner, corner ^ 1
            seen.update(ring[-2:])
            corner = above_or_below[corner ^ 1]
        if ring:
            yield corners[ring]


def _smoothed(corners: Array, tolerance: float) -> Array:
    """A slope runs through the middle of each 1 px step. Other corners are real ones."""
    following = np.roll(corners, -1, axis=0)
    after = np.abs(following - corners).sum(axis=1)
    before = np.roll(after, 1)
    is_fixed = np.maximum(before, after) >= _FLAT
    is_real = is_fixed | (np.minimum(before, after) > 1)
    used = np.stack([is_real, after == 1], axis=1)
    points = np.stack([corners, (corners + following) / 2], axis=1)[used]
    fixed = np.stack([is_fixed, np.zeros_like(is_fixed)], axis=1)[used]
    start = -int(fixed.argmax())
    points, fixed = np.roll(points, start, axis=0), np.roll(fixed, start)
    fixed[0] = True
    return _simplified(np.concatenate([points, points[:1]]), np.append(fixed, True), tolerance)


def _simplified(points: Array, kept: Array, tolerance: float) -> Array:
    """Douglas and Peucker's method: between two kept points, keep the one that strays furthest."""
    spans = list(itertools.pairwise(np.flatnonzero(kept).tolist()))
    while spans:
        first, last = spans.pop()
        (x, y), (dx, dy) = (points[first:last] - points[first]).T, points[last] - points[first]
        along = ((x * dx + y * dy) / (dx * dx + dy * dy or 1.0)).clip(0, 1)
        strays = lengths(x - dx * along, y - dy * along)
        if strays.max() > tolerance:
            kept[middle := first + int(strays.argmax())] = True
            spans += (first, middle), (middle, last)
    return np.asarray(points[kept])
