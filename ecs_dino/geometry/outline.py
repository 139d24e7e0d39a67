"""Turns the points that a user lists into convex, anticlockwise polygons."""

import numpy as np

from ecs_dino.jit.records import Array

# The sine of a turn below which three points count as being on one line.
_STRAIGHT = 1e-12


def _cross(a: Array, b: Array) -> Array:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def _turn(a: list[float], b: list[float], c: list[float]) -> int:
    """1 for a left turn at `b`, -1 for a right turn, 0 for none."""
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    cross = ux * vy - uy * vx
    if abs(cross) <= _STRAIGHT * (abs(ux) + abs(uy)) * (abs(vx) + abs(vy)):
        return 0
    return 1 if cross > 0 else -1


def convex_parts(points: Array) -> list[Array]:
    """Split a simple polygon, of either winding, into convex ones."""
    corners = _corners(points.tolist())
    if len(corners) < 3:
        raise ValueError("Polygon: the points enclose zero area; give three not on one line.")
    ring = points[corners]
    _refuse_crossing(ring, corners)
    listed = ring.tolist()
    lowest = listed.index(min(listed))
    if _turn(listed[lowest - 1], listed[lowest], listed[(lowest + 1) % len(listed)]) < 0:
        ring, listed = ring[::-1], listed[::-1]
    if all(_turn(listed[i - 2], listed[i - 1], listed[i]) > 0 for i in range(len(listed))):
        return [ring]
    return [ring[part] for part in _merge(listed, _triangulate(ring))]


def _corners(points: list[list[float]]) -> list[int]:
    """The indices left after dropping repeated and collinear points."""
    kept: list[int] = []
    for index, point in enumerate(points):
        while len(kept) > 1 and _turn(points[kept[-2]], points[kept[-1]], point) == 0:
            kept.pop()
        if not kept or points[kept[-1]] != point:
            kept.append(index)
    while len(kept) > 2:
        if _turn(points[kept[-2]], points[kept[-1]], points[kept[0]]) == 0:
            kept.pop()
        elif _turn(points[kept[-1]], points[kept[0]], points[kept[1]]) == 0:
            kept.pop(0)
        else:
            break
    return kept


def _refuse_crossing(ring: Array, numbers: list[int]) -> None:
    ends = np.concatenate([ring[1:], ring[:1]])
    edges = (ends - ring)[:, None]
    straddles = _cross(edges, ring - ring[:, None]) * _cross(edges, ends - ring[:, None]) <= 0
    reaches = (np.minimum(ring, ends)[:, None] <= np.maximum(ring, ends)).all(axis=2)
    for i, j in np.argwhere(straddles & straddles.T & reaches & reaches.T).tolist():
        if 1 < j - i < len(ring) - 1:
            raise ValueError(
                f"Polygon: the edges at points {numbers[i]} and {numbers[j]} cross; "
                "list the points in order around the outline."
            )


def _triangulate(ring: Array) -> list[list[int]]:
    """Clip ears: corners whose triangle holds no other point."""
    points = ring.tolist()
    left = list(range(len(ring)))
    present = np.ones(len(ring), bool)
    triangles, at, misses = [], 0, 0
    while len(left) > 2:
        at %= len(left)
        a, b, c = left[at - 1], left[at], left[(at + 1) % len(left)]
        turn = _turn(points[a], points[b], points[c])
        if turn == 0 or (turn > 0 and not _holds_another(ring, present, [a, b, c])):
            if turn:
                triangles.append([a, b, c])
            present[left.pop(at)], misses = False, 0
        elif (misses := misses + 1) > len(left):
            raise ValueError(f"Polygon: the outline touches itself near {tuple(points[b])}.")
        at += 1
    return triangles


def _holds_another(ring: Array, present: Array, triangle: list[int]) -> bool:
    inside = present.copy()
    inside[triangle] = False
    for i in range(3):
        start, edge = ring[triangle[i - 1]], ring[triangle[i]] - ring[triangle[i - 1]]
        inside &= _cross(edge, ring - start) >= -_STRAIGHT * (edge * edge).sum()
    return bool(inside.any())


def _merge(points: list[list[float]], parts: list[list[int]]) -> list[list[int]]:
    """Remove each diagonal whose two sides stay convex without it."""
    part_of = {(part[i - 1], part[i]): n for n, part in enumerate(parts) for i in range(3)}
    for a, b in list(part_of):
        if a > b or (b, a) not in part_of:
            continue
        kept, gone = part_of[a, b], part_of[b, a]
        from_b, from_a = _starting_at(parts[kept], b), _starting_at(parts[gone], a)
        at_a = _turn(points[from_b[-2]], points[a], points[from_a[1]])
        at_b = _turn(points[from_a[-2]], points[b], points[from_b[1]])
        if at_a > 0 and at_b > 0:
            parts[kept], parts[gone] = from_b + from_a[1:-1], []
            part_of.update({(from_a[i], from_a[i + 1]): kept for i in range(len(from_a) - 1)})
    return [part for part in parts if part]


def _starting_at(ring: list[int], first: int) -> list[int]:
    at = ring.index(first)
    return ring[at:] + ring[:at]


def convex_hull(points: Array) -> Array:
    """The anticlockwise hull of `points`."""
    ordered = sorted(points.tolist())
    hull: list[list[float]] = []
    for sweep in (ordered, ordered[::-1]):
        chain: list[list[float]] = []
        for point in sweep:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        hull += chain[:-1]
    return np.array(hull)
