"""The form in which kernels see any shape: a tree of convex pieces.

The tree lies in one array, each group before its members, so a walk needs no stack:
step by 1 to enter a group and by `size` to skip it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs_dino.checks import Point
from ecs_dino.jit.records import Array, Int32, Record, Rows

GROUP, BOX, CIRCLE, POLYGON = range(4)
_FAN_OUT = 6
_BOUNDS = ("x0", "y0", "x1", "y1")
_BOX_NORMALS = np.array([(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)])


class Piece(Record):
    x0: float
    y0: float
    x1: float
    y1: float
    radius: float
    kind: Int32
    size: Int32  # Rows in this subtree, itself included.
    first: Int32  # Its vertices. A circle has one: its centre.
    corners: Int32


class Vertex(Record):
    x: float
    y: float
    nx: float  # Outward normal of the edge that runs anticlockwise from here.
    ny: float


Pool = tuple[Rows[Piece], Rows[Vertex]]  # A `Baked`, as a kernel sees it.


class Baked(NamedTuple):
    pieces: Array
    vertices: Array


def _as_vertices(points_and_normals: Array) -> Array:
    return np.ascontiguousarray(points_and_normals, np.float64).reshape(-1).view(Vertex.dtype)


def circle_piece(centre: Point, radius: float) -> Baked:
    x, y = centre
    piece = (x - radius, y - radius, x + radius, y + radius, radius, CIRCLE, 1, 0, 1)
    return Baked(np.array([piece], Piece.dtype), np.array([(x, y, 0, 0)], Vertex.dtype))


def box_piece(x0: float, y0: float, x1: float, y1: float) -> Baked:
    """The fast twin of `box_pieces`, for one box."""
    corners = [(x0, y0, 0, -1), (x1, y0, 1, 0), (x1, y1, 0, 1), (x0, y1, -1, 0)]
    piece = (x0, y0, x1, y1, 0, BOX, 1, 0, 4)
    return Baked(np.array([piece], Piece.dtype), np.array(corners, Vertex.dtype))


def box_pieces(boxes: Array) -> Baked:
    """Ungrouped pieces from an (n, 4) array of x0, y0, x1, y1."""
    pieces = Piece.zeros(len(boxes))
    for name, values in zip(_BOUNDS, boxes.T, strict=True):
        pieces[name] = values
    pieces["kind"], pieces["size"], pieces["corners"] = BOX, 1, 4
    pieces["first"] = np.arange(len(boxes)) * 4
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    normals = np.broadcast_to(_BOX_NORMALS, corners.shape)
    return Baked(pieces, _as_vertices(np.concatenate([corners, normals], axis=2)))


def _edge_length(dx: float, dy: float) -> float:
    """One step of Newton's method from the plain root, with Borges's exact residual (2019).

    These are the bits that `hypot` gives on x86-64 Linux, and stored replays depend on them.
    """
    short, long = sorted((abs(dx), abs(dy)))
    root = math.sqrt(long * long + short * short)
    if root <= 2 * short:
        over = root - short
        residual = long * (2 * over - long) + (over - 2 * (long - short)) * over
    else:
        over = root - long
        residual = 2 * over * (long - 2 * short) + ((4 * over - short) * short + over * over)
    return root - residual / (2 * root) if 0 < root < math.inf else math.hypot(dx, dy)


def polygon_piece(points: Array) -> Baked:
    """A piece from the anticlockwise points of a convex polygon."""
    edges = np.concatenate([points[1:], points[:1]]) - points
    normals = edges[:, ::-1] * (1, -1) / [[_edge_length(*edge)] for edge in edges.tolist()]
    piece = (*points.min(axis=0), *points.max(axis=0), 0, POLYGON, 1, 0, len(points))
    return Baked(np.array([piece], Piece.dtype), _as_vertices(np.hstack([points, normals])))


def concatenate(parts: Sequence[Baked]) -> Baked:
    """Lay shapes end to end."""
    pieces = np.concatenate([part.pieces for part in parts], dtype=Piece.dtype)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]], dtype=np.int32)
    pieces["first"] += np.repeat(starts, [len(part.pieces) for part in parts])
    return Baked(pieces, np.concatenate([part.vertices for part in parts], dtype=Vertex.dtype))


def unite(parts: Sequence[Baked]) -> Baked:
    """One tree over the pieces of all `parts`."""
    pieces, vertices = concatenate(parts)
    leaves = pieces[pieces["kind"] != GROUP]
    if len(leaves) == 0:
        return Baked(np.array([(0, 0, 0, 0, 0, GROUP, 1, 0, 0)], Piece.dtype), vertices)
    if len(leaves) > _FAN_OUT:
        leaves = leaves[_z_order(leaves)]
    return Baked(_tree(leaves), vertices)


def _z_order(leaves: Array) -> Array:
    """An order that keeps neighbours together."""
    centres = np.stack([leaves["x0"] + leaves["x1"], leaves["y0"] + leaves["y1"]])
    centres -= centres.min(axis=1, keepdims=True)
    x, y = (centres * (4095 / (centres.max() or 1))).astype(np.int64)
    code = sum(((x >> bit & 1) + 2 * (y >> bit & 1)) << 2 * bit for bit in range(12))
    return np.argsort(code, kind="stable")


def _tree(leaves: Array) -> Array:
    levels, first_leaves = [leaves], [np.arange(len(leaves))]
    while len(below := levels[-1]) > 1:
        starts = np.arange(0, len(below), _FAN_OUT)
        groups = Piece.zeros(len(starts))
        for name in _BOUNDS:
            outermost = np.minimum if name.endswith("0") else np.maximum
            groups[name] = outermost.reduceat(below[name], starts)
        groups["size"] = np.add.reduceat(below["size"], starts) + 1
        levels.append(groups)
        first_leaves.append(first_leaves[-1][starts])
    order = np.argsort(np.concatenate(first_leaves[::-1]), kind="stable")
    return np.concatenate(levels[::-1], dtype=Piece.dtype)[order]
