"""Tests between whole shapes, each a union of convex pieces.

A shape is given as its pieces, its vertices and the row of its root. Shape `a` is at (x, y)
relative to shape `b`, as in `convex`.
"""

import math

from ecs_dino._tolerances import ONE_WAY_DEPTH, ONE_WAY_NORMAL, ROUNDING
from ecs_dino.geometry.convex import MISS, gap_along, is_overlap, separation, sweep
from ecs_dino.geometry.pieces import GROUP, Piece, Vertex
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Rows

PiecePair = tuple[float, float, float, int, int]  # A distance or a time, a normal and two pieces.


@inlined
def path_meets_box(
    x0: float, y0: float, x1: float, y1: float, mx: float, my: float, margin: float
) -> bool:
    """Whether the segment from the origin to (mx, my) comes within `margin` of the box."""
    cx, cy = x0 + x1, y0 + y1
    w, h = x1 - x0 + 2 * margin, y1 - y0 + 2 * margin
    return (
        (abs(cx - mx) <= w + abs(mx))
        & (abs(cy - my) <= h + abs(my))
        & (abs(cx * my - cy * mx) <= w * abs(my) + h * abs(mx))
    )


@inlined
def lands_on_top(gap: float, ny: float) -> bool:
    """The one-way rule, for a shape that starts `gap` px from a platform along this normal."""
    return ny > ONE_WAY_NORMAL and gap > -ONE_WAY_DEPTH


@inlined
def may_meet(a: Piece, b: Piece, x: float, y: float, mx: float, my: float, margin: float) -> bool:
    return path_meets_box(
        b.x0 - a.x1 - x, b.y0 - a.y1 - y, b.x1 - a.x0 - x, b.y1 - a.y0 - y, mx, my, margin
    )


@helper
def next_pair(
    pa: Rows[Piece], a: int, pb: Rows[Piece], b: int, i: int, j: int,
    x: float, y: float, mx: float, my: float, margin: float,
) -> tuple[int, int]:  # fmt: skip
    """The next two pieces that may meet, from (i, j) on, or NO_ROW. Start at (a, b)."""
    while i < a + pa[a].size:
        if j == b and not may_meet(pa[i], pb[b], x, y, mx, my, margin):
            i += pa[i].size
            continue
        while pa[i].kind != GROUP and j < b + pb[b].size:
            if not may_meet(pa[i], pb[j], x, y, mx, my, margin):
                j += pb[j].size
            elif pb[j].kind == GROUP:
                j += 1
            else:
                return i, j
        i, j = i + 1, b
    return NO_ROW, NO_ROW


@helper
def closest(
    pa: Rows[Piece], va: Rows[Vertex], a: int, pb: Rows[Piece], vb: Rows[Vertex], b: int,
    x: float, y: float, within: float,
) -> PiecePair:  # fmt: skip
    """The pair of pieces with the least gap, if that is at most `within`; else an infinite gap."""
    found = math.inf, 0.0, 0.0, NO_ROW, NO_ROW
    i, j = a, b - 1
    while True:
        i, j = next_pair(pa, a, pb, b, i, j + 1, x, y, 0.0, 0.0, within)
        if i == NO_ROW:
            return found
        gap, nx, ny = separation(pa[i], va, pb[j], vb, x, y, within)
        if gap <= within and gap < found[0]:
            found = gap, nx, ny, i, j


@helper
def overlap(
    pa: Rows[Piece], va: Rows[Vertex], a: int, pb: Rows[Piece], vb: Rows[Vertex], b: int,
    x: float, y: float,
) -> bool:  # fmt: skip
    i, j = a, b - 1
    while True:
        i, j = next_pair(pa, a, pb, b, i, j + 1, x, y, 0.0, 0.0, ROUNDING)
        if i == NO_ROW:
            return False
        if is_overlap(pa[i], pb[j], separation(pa[i], va, pb[j], vb, x, y, ROUNDING)[0]):
            return True


@helper
def first_hit(
    pa: Rows[Piece], va: Rows[Vertex], a: int, pb: Rows[Piece], vb: Rows[Vertex], b: int,
    x: float, y: float, mx: float, my: float, slack: float, one_way: bool,
) -> PiecePair:  # fmt: skip
    """The earliest `sweep` between any two pieces. With `one_way`, only a landing on `b` counts."""
    found = MISS, 0.0, 0.0, NO_ROW, NO_ROW
    i, j = a, b - 1
    while True:
        i, j = next_pair(pa, a, pb, b, i, j + 1, x, y, mx, my, 2 * ROUNDING)
        if i == NO_ROW:
            return found
        time, nx, ny = sweep(pa[i], va, pb[j], vb, x, y, mx, my, slack)
        if time < found[0] and (
            not one_way or lands_on_top(gap_along(pa[i], va, pb[j], vb, x, y, nx, ny), ny)
        ):
            found = time, nx, ny, i, j


@helper
def way_out(
    pa: Rows[Piece], va: Rows[Vertex], a: int, pb: Rows[Piece], vb: Rows[Vertex], b: int,
    x: float, y: float, nx: float, ny: float, give_up: float,
) -> float:  # fmt: skip
    """How far `a` must move along n to be clear of `b`. Any distance past `give_up` may do."""
    distance = 0.0
    while distance < give_up:
        px, py = x + nx * distance, y + ny * distance
        gap, _, _, i, j = closest(pa, va, a, pb, vb, b, px, py, 0.0)
        if gap >= -ROUNDING:
            break
        # Come back from a place that is surely clear of this pair, to find where it ends.
        clear = 1 - gap_along(pa[i], va, pb[j], vb, px, py, nx, ny)
        mx, my = nx * clear, ny * clear
        back = sweep(pa[i], va, pb[j], vb, px + mx, py + my, -mx, -my, 0.0)[0]
        distance += max(clear * (1 - back), -gap, distance * 1e-15)
    return distance
