"""A hashed grid with one level for each class of sizes.

A box is filed once, under the cell of its minimum corner, on a level whose cells are at least
as large as it is. It then searches its own level and the coarser ones, so no pair is seen twice.
The cells of a row hash to consecutive buckets: a search reads one run of items for each row.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_PAIRS
from ecs_dino.checks import positive
from ecs_dino.jit.compiler import calls, helper, inlined, kernel
from ecs_dino.jit.float4 import ahead, meet, prefetch
from ecs_dino.jit.records import Array, Array1, Array2, Array3, Record, Rows, UInt32, with_room
from ecs_dino.spatial.index import BuiltInIndex, offer_pair

_LEVELS = 32
_LEVEL_RATIO = 4.0
_SMALLEST_CELL = 1e-3
# Cells are a little larger than their boxes, by more than rounding can be at the furthest cell.
# Boxes that meet are therefore always in neighbouring cells.
_SPARE = 1 + 1 / 64
_FURTHEST_CELL = 2.0**44
_MIN_BUCKETS = 8
_SCATTER = 0.6180339887  # The golden ratio spaces rows evenly around a table, however many.


class Item(Record):
    x0: float
    y0: float
    x1: float
    y1: float
    row: int
    index: UInt32
    bucket: UInt32  # Within its level.


class Level(Record):
    count: int
    first_item: int
    first_bucket: int
    buckets: int
    stride: int  # Buckets from one row to the next.
    w: float  # Of its largest boxes.
    h: float
    per_w: float
    per_h: float
    x0: float  # Bounds of the minimum corners.
    y0: float
    x1: float
    y1: float


class _Search(NamedTuple):
    """One box's search of the grid."""

    box: Item
    items: Rows[Item]
    starts: Array  # Each bucket's first item.
    pairs: Array  # To append to.


@inlined
def _cell(coordinate: float, per_size: float) -> int:
    scaled = coordinate * per_size
    scaled = scaled if scaled > -_FURTHEST_CELL else -_FURTHEST_CELL
    return math.floor(scaled if scaled < _FURTHEST_CELL else _FURTHEST_CELL)


@inlined
def _bucket(level: Level, column: int, row: int) -> int:
    return (row * level.stride + column) & (level.buckets - 1)


@helper
def _measure(boxes: Array, level_of: Array, n: int, level: Level, least: float) -> float:
    """Describe the boxes on level `n`. Returns the size of the smallest."""
    count, w, h, smallest = 0, least, least, math.inf
    x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
    for i in range(len(boxes)):
        if level_of[i] == n:
            x, y = boxes[i, 0, 0], boxes[i, 0, 1]
            across, up = boxes[i, 1, 0] - x, boxes[i, 1, 1] - y
            count, w, h = count + 1, max(w, across), max(h, up)
            smallest = min(smallest, max(across, up))
            x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x), max(y1, y)
    level.count, level.w, level.h = count, w, h
    level.x0, level.y0, level.x1, level.y1 = x0, y0, x1, y1
    return smallest


@helper
def _assign_levels(boxes: Array, cell_size: float, levels: Rows[Level], level_of: Array) -> int:
    """Start with all on level 0, and pass those that are too large for a level up to the next."""
    for i in range(len(boxes)):
        level_of[i] = 0
    least, holds = max(cell_size, _SMALLEST_CELL), cell_size
    for n in range(_LEVELS):
        smallest = _measure(boxes, level_of, n, levels[n], least)
        if n or cell_size == 0:
            holds = max(smallest, least) * _LEVEL_RATIO
        if max(levels[n].w, levels[n].h) <= max(holds, least) or n == _LEVELS - 1:
            break
        for i in range(len(boxes)):
            size = max(boxes[i, 1, 0] - boxes[i, 0, 0], boxes[i, 1, 1] - boxes[i, 0, 1])
            level_of[i] += (level_of[i] == n) & (size > holds)
        _measure(boxes, level_of, n, levels[n], least)
    return n + 1


@kernel
def _build(
    boxes: Array3[np.float64], cell_size: float, levels: Rows[Level], items: Rows[Item],
    starts: Array1[np.uint32], level_of: Array1[np.uint32], bucket_of: Array1[np.uint32],
) -> int:  # fmt: skip
    """Counting-sort the boxes by level and bucket. Returns the number of levels."""
    used = _assign_levels(boxes, cell_size, levels, level_of)
    total_items = total_buckets = 0
    for n in range(used):
        level = levels[n]
        level.per_w, level.per_h = 1 / (level.w * _SPARE), 1 / (level.h * _SPARE)
        level.buckets = _MIN_BUCKETS
        while level.buckets < 2 * level.count:
            level.buckets *= 2
        columns = (level.x1 - level.x0) * level.per_w + 2
        cells = columns * (level.y1 - level.y0) * level.per_h
        dense = level.count > 0 and cells < 4 * level.buckets
        level.stride = int(min(columns, level.buckets) if dense else level.buckets * _SCATTER) | 1
        level.first_item, level.first_bucket = total_items, total_buckets
        total_items, total_buckets = total_items + level.count, total_buckets + level.buckets
    for bucket in range(total_buckets + 1):
        starts[bucket] = 0
    for i in range(len(boxes)):
        level = levels[level_of[i]]
        column, row = _cell(boxes[i, 0, 0], level.per_w), _cell(boxes[i, 0, 1], level.per_h)
        bucket_of[i] = home = np.uint32(level.first_bucket + _bucket(level, column, row))
        starts[home] += 1
    filed = 0
    for bucket in range(total_buckets + 1):
        filed += starts[bucket]
        starts[bucket] = filed
    for i in range(len(boxes)):
        prefetch(items, starts[bucket_of[ahead(i, len(boxes))]] - 1, 0)
        bucket, level, y = bucket_of[i], levels[level_of[i]], boxes[i, 0, 1]
        at = starts[bucket] = np.uint32(starts[bucket] - 1)
        item = items[at]
        item.row, item.bucket, item.index = _cell(y, level.per_h), bucket - level.first_bucket, i
        item.x0, item.y0, item.x1, item.y1 = boxes[i, 0, 0], y, boxes[i, 1, 0], boxes[i, 1, 1]
    return used


@inlined
def _scan(search: _Search, start: int, end: int, low: int, high: int, n: int) -> int:
    """Pair the box with the items in a run that are on rows `low` to `high` and overlap it."""
    box, items, pairs = search.box, search.items, search.pairs
    for at in range(max(start, 0), end):
        item = items[at]
        wanted = meet(box, item) & (low <= item.row) & (item.row <= high)
        n = offer_pair(pairs, n, box.index, item.index, wanted)
    return n


@helper
def _scan_row(
    search: _Search, level: Level, row: int, first: int, buckets: int, skip_to: int, n: int
) -> int:
    """Scan consecutive buckets, which may wrap around the end of the level."""
    starts = search.starts
    start, end = max(starts[level.first_bucket + first], skip_to), first + buckets
    if end > level.buckets:
        n = _scan(search, start, level.first_item + level.count, row, row, n)
        start, end = level.first_item, end - level.buckets
    return _scan(search, start, starts[level.first_bucket + end], row, row, n)


@inlined
def _search_own_level(search: _Search, level: Level, at: int, n: int) -> int:
    """Pair item `at` with those after it in its cell, in the next cell, and in the three above."""
    (box, items, starts, pairs), base = search, np.uint64(level.first_bucket)
    here, above = box.bucket, (box.bucket + level.stride - 1) & (level.buckets - 1)
    if max(here + 2, above + 3) > level.buckets:
        n = _scan_row(search, level, box.row, here, 2, at + 1, n)
        return _scan_row(search, level, box.row + 1, above, 3, 0, n)
    # One loop over both runs, because leaving a short loop is a mispredicted branch.
    end, upper = starts[base + np.uint64(here + 2)], starts[base + np.uint64(above)]
    for place in range(at + 1, end + (starts[base + np.uint64(above + 3)] - np.int64(upper))):
        is_above = place >= end
        item = items[np.uint64(place + is_above * (np.int64(upper) - end))]
        wanted = meet(box, item) & (item.row - box.row == is_above)
        n = offer_pair(pairs, n, box.index, item.index, wanted)
    return n


@helper
def _search_all(search: _Search, levels: Rows[Level], first: int, n: int) -> int:
    """Pair the box with the items of the levels from `first` on."""
    box = search.box
    for at in range(first, len(levels)):
        level = levels[at]
        if level.count == 0:
            continue
        left, right = _cell(box.x0 - level.w * _SPARE, level.per_w), _cell(box.x1, level.per_w)
        low, high = _cell(box.y0 - level.h * _SPARE, level.per_h), _cell(box.y1, level.per_h)
        if high - low >= level.count or right - left >= level.buckets:
            n = _scan(search, level.first_item, level.first_item + level.count, low, high, n)
            continue
        for row in range(low, high + 1):
            bucket = _bucket(level, left, row)
            n = _scan_row(search, level, row, bucket, right - left + 1, 0, n)
    return n


@kernel
def _find_pairs(
    levels: Rows[Level], items: Rows[Item], starts: Array1[np.uint32], pairs: Array2[np.uint32]
) -> int:
    n = 0
    for own in range(len(levels)):
        level = levels[own]
        for at in range(max(level.first_item, 0), level.first_item + level.count):
            search = _Search(items[at], items, starts, pairs)
            n = _search_own_level(search, level, at, n)
            if own + 1 < len(levels):
                n = _search_all(search, levels, own + 1, n)
            if n > MAX_PAIRS:
                return n
    return n


@kernel
def _query(
    box: Rows[Item], levels: Rows[Level], items: Rows[Item], starts: Array1[np.uint32],
    pairs: Array2[np.uint32],
) -> int:  # fmt: skip
    return _search_all(_Search(box[0], items, starts, pairs), levels, 0, 0)


@calls(_build, _find_pairs)
class Grid(BuiltInIndex):
    """A spatial hash: the fastest index when many boxes are of a similar size.

    Args:
        boxes: An (n, 2, 2) array, each box as its minimum then its maximum corner.
        cell_size: The side of the finest cells. By default it fits the smallest boxes.
    """

    def __init__(self, boxes: ArrayLike, cell_size: float | None = None) -> None:
        self._cell_size = 0.0 if cell_size is None else positive("cell_size", cell_size)
        self._all_levels = Level.zeros(_LEVELS)
        self._reserve(0)
        super().__init__(boxes)

    def cells(self) -> Array:
        cells = [np.empty((0, 2, 2))]
        for level in self._levels:
            items = self._items[level["first_item"] :][: level["count"]]
            size = np.array([level["w"], level["h"]]) * _SPARE
            spanned = [
                np.stack([items[x], items[y]], 1) for x in ("x0", "x1") for y in ("y0", "y1")
            ]
            corners = np.unique(np.concatenate(spanned) // size, axis=0) * size
            cells.append(np.stack([corners, corners + size], axis=1))
        return np.concatenate(cells)

    def _reserve(self, count: int) -> None:
        self._items = with_room(Item.zeros(0), count)
        self._level_of, self._bucket_of = np.empty((2, len(self._items)), np.uint32)
        self._starts = np.empty(4 * len(self._items) + _LEVELS * _MIN_BUCKETS + 1, np.uint32)

    def _build(self, boxes: Array) -> None:
        if len(boxes) > len(self._items):
            self._reserve(len(boxes))
        levels, scratch = self._all_levels, (self._level_of, self._bucket_of)
        used = _build(boxes, self._cell_size, levels, self._items, self._starts, *scratch)
        self._levels = levels[:used]

    def _write_pairs(self, pairs: Array) -> int:
        return _find_pairs(self._levels, self._items, self._starts, pairs)

    def _query(self, box: Array) -> Array:
        wanted = np.array([(*box.flat, 0, 0, 0)], Item.dtype)
        found = np.empty((len(self._items) + 1, 2), np.uint32)
        return found[: _query(wanted, self._levels, self._items, self._starts, found), 1]
