"""Kernels that test listed pairs of shapes, outside any world."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.geometry.convex import Convex, contact_point
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.geometry.unions import PieceTree, closest, overlap, shortest_way_out
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import Array, Array1, Array2, Record, Rows


class Entry(Record):
    """Where one shape lies in the shared arrays."""

    root: int
    first_word: int
    words: int  # In each row of a mask; 0 for other shapes.
    rows: int
    x: float  # A mask's offset.
    y: float


class PackedShapes(NamedTuple):
    pieces: Rows[Piece]
    vertices: Rows[Vertex]
    bits: Array1[np.uint64]  # Of the masks.
    entries: Rows[Entry]


@inlined
def _bits_meet(bits: Array, a: Entry, b: Entry, dx: int, dy: int) -> bool:
    """Whether two masks share a pixel, with `a` at (dx, dy) whole pixels from `b`."""
    shift, skip = np.uint64(dx & 63), dx >> 6
    low, high = max(0, -dy), min(a.rows, b.rows - dy)
    for word in range(max(0, -skip - 1), min(a.words, b.words - skip)):
        # A word of `a` straddles two of `b`. Two shifts, because one of 64 is undefined.
        for side in range(2):
            if not 0 <= word + skip + side < b.words:
                continue
            mine, theirs = a.first_word + word, b.first_word + dy * b.words + word + skip + side
            for row in range(low, high):
                value = bits[mine + row * a.words]
                value = value >> np.uint64(1) >> (np.uint64(63) - shift) if side else value << shift
                if value & bits[theirs + row * b.words]:
                    return True
    return False


@helper
def _masks_overlap(bits: Array, a: Entry, b: Entry, x: float, y: float) -> bool:
    """The fast twin of `overlap`. Off the pixel grid, a pixel covers two places on that axis."""
    x, y = x + a.x - b.x, y + a.y - b.y
    if not (-64 * a.words < x < 64 * b.words and -a.rows < y < b.rows):
        return False
    for dy in range(math.floor(y + ROUNDING), math.ceil(y - ROUNDING) + 1):
        for dx in range(math.floor(x + ROUNDING), math.ceil(x - ROUNDING) + 1):
            if _bits_meet(bits, a, b, dx, dy):
                return True
    return False


@kernel
def find_overlaps(
    packed: PackedShapes, entry_of: Array1[np.int64], positions: Array2[np.float64],
    pairs: Array2[np.int64], results: Array1[np.bool_],
) -> None:  # fmt: skip
    pieces, vertices, bits, entries = packed
    for n in range(len(pairs)):
        i, j = pairs[n, 0], pairs[n, 1]
        a, b = entries[entry_of[i]], entries[entry_of[j]]
        x, y = positions[i, 0] - positions[j, 0], positions[i, 1] - positions[j, 1]
        if a.words and b.words:
            results[n] = _masks_overlap(bits, a, b, x, y)
        else:
            first, second = PieceTree(pieces, vertices, a.root), PieceTree(pieces, vertices, b.root)
            results[n] = overlap(first, second, x, y)


@kernel
def find_contacts(
    packed: PackedShapes, entry_of: Array1[np.int64], positions: Array2[np.float64],
    pairs: Array2[np.int64], normals: Array2[np.float64], depths: Array1[np.float64],
    points: Array2[np.float64],
) -> None:  # fmt: skip
    """Fill in the rows of the pairs that overlap."""
    pieces, vertices = packed.pieces, packed.vertices
    for n in range(len(pairs)):
        i, j = pairs[n, 0], pairs[n, 1]
        a = PieceTree(pieces, vertices, packed.entries[entry_of[i]].root)
        b = PieceTree(pieces, vertices, packed.entries[entry_of[j]].root)
        bx, by = positions[j, 0], positions[j, 1]
        x, y = positions[i, 0] - bx, positions[i, 1] - by
        if not overlap(a, b, x, y):
            continue
        deepest = closest(a, b, x, y, ROUNDING)
        first = Convex(pieces[deepest.piece_a], vertices)
        second = Convex(pieces[deepest.piece_b], vertices)
        depth, nx, ny = max(-deepest.gap, 0.0), deepest.nx, deepest.ny
        px, py = contact_point(first, second, x, y, nx, ny)
        if pieces[a.root].size > 1 or pieces[b.root].size > 1:
            way = shortest_way_out(a, b, x, y, nx, ny)
            depth, nx, ny = -way.gap, way.nx, way.ny
        normals[n, 0], normals[n, 1], depths[n] = nx, ny, depth
        points[n, 0], points[n, 1] = bx + px, by + py
