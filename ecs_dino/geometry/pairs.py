"""Overlap tests and contacts, for one pair of shapes or for arrays of pairs."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import Point, point, point_array
from ecs_dino.geometry.bulk import Entry, PackedShapes, find_contacts, find_overlaps
from ecs_dino.geometry.mask import Mask
from ecs_dino.geometry.pieces import box_piece, concatenate
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array

_ONE_PAIR = np.array([[0, 1]], np.int64)
_BOTH = np.arange(2, dtype=np.int64)
_UNUSED = box_piece(0, 0, 0, 0)


class Contact(NamedTuple):
    """How two shapes overlap.

    Attributes:
        normal: A unit vector. Moving the first shape `depth` px along it leaves them touching.
        depth: The least such distance for convex shapes; for others, the least of 17 directions.
        point: Where the overlap is deepest.
    """

    normal: Point
    depth: float
    point: Point


@calls(find_overlaps)
def overlaps(a: Shape, a_xy: Point, b: Shape, b_xy: Point) -> bool:
    """Whether shape `a` at `a_xy` overlaps shape `b` at `b_xy`.

    Boxes, polygons and masks that only touch do not; a circle that touches anything does.
    """
    packed = _pack_pair(checked_shape("a", a), checked_shape("b", b), True)
    result = np.empty(1, bool)
    find_overlaps(packed, _BOTH, _two(a_xy, b_xy), _ONE_PAIR, result)
    return bool(result[0])


@calls(find_contacts)
def contact(a: Shape, a_xy: Point, b: Shape, b_xy: Point) -> Contact | None:
    """How to move `a` out of `b`, or None if they do not overlap."""
    packed = _pack_pair(checked_shape("a", a), checked_shape("b", b), False)
    normals, depths, points = _contacts(packed, _BOTH, _two(a_xy, b_xy), _ONE_PAIR)
    if math.isnan(depths[0]):
        return None
    return Contact(tuple(normals[0].tolist()), float(depths[0]), tuple(points[0].tolist()))


@calls(find_overlaps)
def overlaps_many(shapes: Shape | Sequence[Shape], positions: ArrayLike, pairs: ArrayLike) -> Array:
    """`overlaps` for many pairs at once, as a bool array.

    Args:
        shapes: A shape for each position, or one shape for all.
        positions: An (n, 2) array.
        pairs: An (m, 2) array of indices into both, as an index's `pairs()` returns.
    """
    distinct, entry_of, xy, listed = _checked(shapes, positions, pairs)
    packed = _pack(distinct, True)
    results = np.empty(len(listed), bool)
    find_overlaps(packed, entry_of, xy, listed, results)
    return results


@calls(find_contacts)
def contact_many(
    shapes: Shape | Sequence[Shape], positions: ArrayLike, pairs: ArrayLike
) -> tuple[Array, Array, Array]:
    """`contact` for many pairs: arrays of normals, depths and points, NaN where there is none.

    It takes the arguments of `overlaps_many`.
    """
    distinct, entry_of, xy, listed = _checked(shapes, positions, pairs)
    packed = _pack(distinct, False)
    return _contacts(packed, entry_of, xy, listed)


def _two(a_xy: Point, b_xy: Point) -> Array:
    return np.array([point("a_xy", a_xy), point("b_xy", b_xy)])


def _contacts(
    packed: PackedShapes, entry_of: Array, positions: Array, pairs: Array
) -> tuple[Array, Array, Array]:
    normals, points = np.full((2, len(pairs), 2), np.nan)
    depths = np.full(len(pairs), np.nan)
    find_contacts(packed, entry_of, positions, pairs, normals, depths, points)
    return normals, depths, points


def _checked(
    shapes: Shape | Sequence[Shape], positions: ArrayLike, pairs: ArrayLike
) -> tuple[list[Shape], Array, Array, Array]:
    xy = point_array("positions", positions)
    listed = np.asarray(pairs)
    if listed.size == 0:
        listed = np.empty((0, 2), np.int64)
    elif listed.ndim != 2 or listed.shape[1] != 2 or listed.dtype.kind not in "iu":
        raise ValueError(f"pairs must be (m, 2) indices, got {listed.dtype} of {listed.shape}.")
    elif listed.min() < 0 or listed.max() >= len(xy):
        wrong = listed.min() if listed.min() < 0 else listed.max()
        raise ValueError(f"pairs holds the index {wrong}, but there are {len(xy)} positions.")
    listed = np.require(listed, np.int64, ["C", "W"])
    if isinstance(shapes, Shape):
        return [shapes], np.zeros(len(xy), np.int64), xy, listed
    if len(shapes) != len(xy):
        raise ValueError(f"There are {len(shapes)} shapes but {len(xy)} positions.")
    identities = np.fromiter(map(id, shapes), np.int64, len(shapes))
    _, firsts, entry_of = np.unique(identities, return_index=True, return_inverse=True)
    return [checked_shape("shapes", shapes[i]) for i in firsts.tolist()], entry_of, xy, listed


@functools.lru_cache(maxsize=64)
def _pack_pair(a: Shape, b: Shape, as_bits: bool) -> PackedShapes:
    return _pack([a, b], as_bits)


def _pack(shapes: list[Shape], as_bits: bool) -> PackedShapes:
    """Masks among masks alone need no pieces."""
    only_bits = as_bits and all(isinstance(shape, Mask) for shape in shapes)
    parts = [] if only_bits else [shape._baked for shape in shapes]
    entries, bits = [], bytearray()
    root = 0
    for n, shape in enumerate(shapes):
        if as_bits and isinstance(shape, Mask):
            entries.append((root, len(bits) // 8, -(-shape.w // 64), shape.h, *shape.offset))
            bits += shape._bits
        else:
            entries.append((root, 0, 0, 0, 0.0, 0.0))
        root += 0 if only_bits else len(parts[n].pieces)
    baked = concatenate(parts) if parts else _UNUSED
    return PackedShapes(*baked, np.frombuffer(bits, "<u8"), np.array(entries, Entry.dtype))
