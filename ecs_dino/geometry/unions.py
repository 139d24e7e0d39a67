"""Tests between whole shapes, each a union of convex pieces.

Shape `a` is at (x, y) relative to shape `b`, as in `convex`.
"""

import math
from typing import NamedTuple

from ecs_dino._tolerances import ONE_WAY_DEPTH, ONE_WAY_NORMAL, ROUNDING
from ecs_dino.geometry.convex import (
    MISS,
    Convex,
    Path,
    Separation,
    gap_along,
    is_overlap,
    separation,
    sweep,
)
from ecs_dino.geometry.pieces import BOX, GROUP, Piece, Vertex
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Rows

# Ways out of a concave overlap that are tried besides the deepest piece's own normal.
_DIRECTIONS = 16


class PieceTree(NamedTuple):
    """One shape, in arrays that may hold many."""

    pieces: Rows[Piece]
    vertices: Rows[Vertex]
    root: int


class Nearest(NamedTuple):
    gap: float
    nx: float
    ny: float
    piece_a: int  # Rows, or NO_ROW.
    piece_b: int


class FirstHit(NamedTuple):
    time: float
    nx: float
    ny: float
    piece_a: int  # Rows, or NO_ROW.
    piece_b: int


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
def is_below_top(a: Convex, b: Convex, y: float) -> bool:
    """Whether `a` reaches below the top of a one-way box, and so could meet only its corner.

    The next tile's corner must not stop a round shape that is passing through a row of them.
    """
    return b.piece.kind == BOX and y + a.piece.y0 - b.piece.y1 <= -ONE_WAY_DEPTH


@inlined
def may_meet(a: Piece, b: Piece, path: Path, margin: float) -> bool:
    x, y, mx, my = path
    x0, y0, x1, y1 = b.x0 - a.x1 - x, b.y0 - a.y1 - y, b.x1 - a.x0 - x, b.y1 - a.y0 - y
    return path_meets_box(x0, y0, x1, y1, mx, my, margin)


@helper
def next_pair(
    a: PieceTree, b: PieceTree, i: int, j: int, path: Path, margin: float
) -> tuple[int, int]:
    """The next two pieces that may meet, from (i, j) on, or NO_ROW. Start at the two roots."""
    pa, pb, root = a.pieces, b.pieces, b.root
    while i < a.root + pa[a.root].size:
        if j == root and not may_meet(pa[i], pb[root], path, margin):
            i += pa[i].size
            continue
        while pa[i].kind != GROUP and j < root + pb[root].size:
            if not may_meet(pa[i], pb[j], path, margin):
                j += pb[j].size
            elif pb[j].kind == GROUP:
                j += 1
            else:
                return i, j
        i, j = i + 1, root
    return NO_ROW, NO_ROW


@helper
def closest(a: PieceTree, b: PieceTree, x: float, y: float, within: float) -> Nearest:
    """The pair of pieces with the least gap, if that is at most `within`; else an infinite gap."""
    nearest, i, j = Nearest(math.inf, 0.0, 0.0, NO_ROW, NO_ROW), a.root, b.root - 1
    while True:
        i, j = next_pair(a, b, i, j + 1, Path(x, y, 0.0, 0.0), within)
        if i == NO_ROW:
            return nearest
        first, second = Convex(a.pieces[i], a.vertices), Convex(b.pieces[j], b.vertices)
        gap, nx, ny = separation(first, second, x, y, within)
        if gap <= within and gap < nearest.gap:
            nearest = Nearest(gap, nx, ny, i, j)


@helper
def overlap(a: PieceTree, b: PieceTree, x: float, y: float) -> bool:
    i, j = a.root, b.root - 1
    while True:
        i, j = next_pair(a, b, i, j + 1, Path(x, y, 0.0, 0.0), ROUNDING)
        if i == NO_ROW:
            return False
        first, second = Convex(a.pieces[i], a.vertices), Convex(b.pieces[j], b.vertices)
        if is_overlap(first.piece, second.piece, separation(first, second, x, y, ROUNDING).gap):
            return True


@helper
def first_hit(a: PieceTree, b: PieceTree, path: Path, slack: float, one_way: bool) -> FirstHit:
    """The earliest `sweep` between any two pieces. With `one_way`, only a landing on `b` counts."""
    hit, i, j = FirstHit(MISS, 0.0, 0.0, NO_ROW, NO_ROW), a.root, b.root - 1
    while True:
        i, j = next_pair(a, b, i, j + 1, path, 2 * ROUNDING)
        if i == NO_ROW:
            return hit
        first, second = Convex(a.pieces[i], a.vertices), Convex(b.pieces[j], b.vertices)
        time, nx, ny = sweep(first, second, path, slack)
        if one_way and is_below_top(first, second, path.y):
            continue
        if time < hit.time and (
            not one_way or lands_on_top(gap_along(first, second, path.x, path.y, nx, ny), ny)
        ):
            hit = FirstHit(time, nx, ny, i, j)


@inlined
def _way_out(a: PieceTree, b: PieceTree, path: Path, give_up: float) -> float:
    """How far `a` must go along a unit path to be clear of `b`. Any past `give_up` may do.

    It leaves each pair of pieces in turn, and goes round them until a whole round finds none.
    """
    x, y, nx, ny = path
    distance, has_moved, i, j = 0.0, False, a.root, b.root - 1
    while distance < give_up:
        px, py = x + nx * distance, y + ny * distance
        i, j = next_pair(a, b, i, j + 1, Path(px, py, 0.0, 0.0), 0.0)
        if i == NO_ROW:
            if not has_moved:
                break
            has_moved, i, j = False, a.root, b.root - 1
            continue
        first, second = Convex(a.pieces[i], a.vertices), Convex(b.pieces[j], b.vertices)
        gap = separation(first, second, px, py, 0.0).gap
        if gap < -ROUNDING:
            # Come back from a place that is surely clear of this pair, to find where it ends.
            clear = 1 - gap_along(first, second, px, py, nx, ny)
            mx, my = nx * clear, ny * clear
            back = sweep(first, second, Path(px + mx, py + my, -mx, -my), 0.0)
            distance += max(clear * (1 - back.time), -gap, distance * 1e-15)
            has_moved = True
    return distance


@helper
def shortest_way_out(
    a: PieceTree, b: PieceTree, x: float, y: float, nx: float, ny: float
) -> Separation:
    """Tries the normal n, and then directions all round."""
    depth, ux, uy = math.inf, nx, ny
    for turn in range(_DIRECTIONS + 1):
        way = _way_out(a, b, Path(x, y, ux, uy), depth)
        if way < depth - ROUNDING:
            depth, nx, ny = way, ux, uy
        uy, ux = cos_sin(360 * turn / _DIRECTIONS)
    return Separation(-depth, nx, ny)
