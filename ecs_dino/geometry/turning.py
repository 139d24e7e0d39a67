"""What a shape needs in order to spin: its centre of mass, and its pieces at an angle."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import CIRCLE, GROUP, POLYGON, Piece, Vertex
from ecs_dino.geometry.unions import PieceTree
from ecs_dino.jit.arithmetic import turned
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import Rows


class Balance(NamedTuple):
    """Of a uniform solid. Where the parts of a Compound overlap, both count."""

    x: float  # The centre of mass.
    y: float
    gyration: float  # The inertia about it, for a mass of 1.


@helper
def balance_of(shape: PieceTree, size: int) -> Balance:
    """`size` is that of its tree. Python and kernels both call this."""
    pieces, vertices, root = shape
    bounds = pieces[root]
    ox, oy = (bounds.x0 + bounds.x1) / 2, (bounds.y0 + bounds.y1) / 2  # Keeps the sums small.
    area = sum_x = sum_y = moment = 0.0
    for n in range(root, root + size):
        piece = pieces[n]
        for i in range(piece.corners):
            a, b = vertices[piece.first + i], vertices[piece.first + (i + 1) % piece.corners]
            ax, ay, bx, by = a.x - ox, a.y - oy, b.x - ox, b.y - oy
            if piece.kind == CIRCLE:
                squared = piece.radius * piece.radius
                part, x, y, spread = math.pi * squared, ax, ay, squared / 2 + ax * ax + ay * ay
            else:  # The triangle from this edge to (ox, oy).
                part, x, y = (ax * by - ay * bx) / 2, (ax + bx) / 3, (ay + by) / 3
                spread = (ax * ax + ax * bx + bx * bx + ay * ay + ay * by + by * by) / 6
            area, moment = area + part, moment + part * spread
            sum_x, sum_y = sum_x + part * x, sum_y + part * y
    x, y = sum_x / area, sum_y / area
    return Balance(ox + x, oy + y, moment / area - x * x - y * y)


@inlined
def reach_from(shape: PieceTree, x: float, y: float) -> float:
    """How far from a point its furthest corner is. A circle counts by its centre."""
    pieces, vertices, root = shape
    furthest = 0.0
    for n in range(root, root + pieces[root].size):
        for i in range(pieces[n].first, pieces[n].first + pieces[n].corners):
            furthest = max(furthest, (vertices[i].x - x) ** 2 + (vertices[i].y - y) ** 2)
    return math.sqrt(furthest)


@inlined
def turn_piece(source: Convex, cos: float, sin: float, copy: Piece, vertices: Rows[Vertex]) -> None:
    """Turn a piece about the origin. `copy.first` says where its vertices go."""
    piece, radius = source.piece, source.piece.radius
    x0 = y0 = math.inf
    x1 = y1 = -math.inf
    for i in range(piece.corners):
        old, new = source.vertices[np.uint64(piece.first + i)], vertices[np.uint64(copy.first + i)]
        x, y = turned(old.x, old.y, cos, sin)
        new.nx, new.ny = turned(old.nx, old.ny, cos, sin)
        new.x, new.y = x, y
        x0, y0 = x if x < x0 else x0, y if y < y0 else y0
        x1, y1 = x if x > x1 else x1, y if y > y1 else y1
    copy.x0, copy.y0, copy.x1, copy.y1 = x0 - radius, y0 - radius, x1 + radius, y1 + radius
    copy.kind = CIRCLE if piece.kind == CIRCLE else POLYGON
    copy.radius, copy.corners = radius, piece.corners


@helper
def turn_tree(shape: PieceTree, cos: float, sin: float, copy_root: int) -> None:
    """Overwrite a copy of a shape, in the same arrays, with the shape at an angle."""
    pieces, vertices, root = shape
    for n in range(pieces[root].size - 1, -1, -1):
        piece, copy = pieces[root + n], pieces[copy_root + n]
        if piece.kind != GROUP:
            turn_piece(Convex(piece, vertices), cos, sin, copy, vertices)
            continue
        copy.x0 = copy.y0 = math.inf
        copy.x1 = copy.y1 = -math.inf
        at = copy_root + n + 1
        while at < copy_root + n + piece.size:
            member = pieces[at]
            copy.x0, copy.y0 = min(copy.x0, member.x0), min(copy.y0, member.y0)
            copy.x1, copy.y1 = max(copy.x1, member.x1), max(copy.y1, member.y1)
            at += member.size
