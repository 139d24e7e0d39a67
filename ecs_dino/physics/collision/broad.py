"""From bodies to the sorted list of pairs that may meet in this step."""

from typing import Any, NamedTuple

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, MAX_CONTACTS
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import ahead, prefetch
from ecs_dino.jit.records import Array, Array1, Array2, Int32, Record, Rows, UInt8, UInt32
from ecs_dino.physics.collision.space import (
    Bounds,
    Space,
    layers_agree,
    prefetch_statics,
    statics_in,
)
from ecs_dino.spatial.box_tree import Aabb, grown

STATIC_REACH = CONTACT_MARGIN / 2  # A moving box has its half of the margin already.
_ENTITY_BITS = 32
# A kept pair names a static by this plus its leaf, since any spawn may move a static's row.
STATIC_LEAF = 1 << 31


class Pair(Record):
    key: int  # The two entities. Sorting by it makes results independent of index and rows.
    a: UInt32  # Rows. `a` has the higher kind, or else the lower entity.
    b: UInt32


class Proxy(Record):
    """What pairing needs of a box's body. The index visits these at random, so they are small."""

    entity: UInt32
    row: UInt32
    layer: UInt32
    collides_with: UInt32
    island: Int32  # `Body.rest` if it sleeps, and else 0.
    kind: UInt8


class PairScratch(NamedTuple):
    near: Array1[np.int64]  # Room for a list of rows.
    by_entity: Array1[np.uint32]  # The rows of the bodies that can move, in entity order.
    ends: Array1[np.uint32]  # Room for the counting sort.
    spare: Rows[Pair]


def entities_of(keys: Array) -> tuple[Array, Array]:
    return keys >> _ENTITY_BITS, keys & (1 << _ENTITY_BITS) - 1


@inlined
def key_of(a: Any, b: Any) -> int:
    return int(a.entity << _ENTITY_BITS | b.entity)


@inlined
def comes_first(a: Any, b: Any) -> bool:
    """The order of two bodies in their pair."""
    return bool((a.kind > b.kind) | (a.kind == b.kind) & (a.entity < b.entity))


def sorted_pairs(keys: Array) -> list[tuple[int, int]]:
    """The pairs of entities, each with the lower first."""
    a, b = entities_of(keys)
    return sorted(zip(np.minimum(a, b).tolist(), np.maximum(a, b).tolist(), strict=True))


@inlined
def static_reach(box: Bounds) -> Aabb:
    """Where a static may meet a body whose path has this box."""
    return grown(Aabb(box.x0, box.y0, box.x1, box.y1), STATIC_REACH)


@inlined
def _write(first: Proxy, second: Any, b: int, found: Rows[Pair], count: int) -> None:
    """`second` is a Proxy or a Body, in row `b`."""
    a, high, low = np.int64(first.row), np.int64(first.entity), np.int64(second.entity)
    swap = comes_first(second, first)
    # Arithmetic, not a branch: half of all pairs swap.
    step, apart = (b - a) * swap, (low - high) * swap
    pair = found[np.uint64(min(count, len(found) - 1))]
    pair.key = int((high + apart) << _ENTITY_BITS | (low - apart))
    pair.a, pair.b = int(a + step), int(b - step)


@inlined
def _sort_run(pairs: Rows[Pair], first: int, end: int, gap: int) -> None:
    """One pass of a Shell sort; with a gap of 1, an insertion sort."""
    for n in range(first + gap, end):
        key, b, at = pairs[np.uint64(n)].key, pairs[np.uint64(n)].b, n
        while at >= first + gap and pairs[np.uint64(at - gap)].key > key:
            later, earlier = pairs[np.uint64(at)], pairs[np.uint64(at - gap)]
            later.key, later.b, at = earlier.key, earlier.b, at - gap
        pairs[np.uint64(at)].key, pairs[np.uint64(at)].b = key, b


@inlined
def _row_of(pair: Pair, second: bool, statics: int) -> int:
    return int(np.uint32(min(pair.b, statics))) if second else pair.a


@inlined
def _sort_by_body(
    pairs: Rows[Pair], count: int, second: bool, by_entity: Array, ends: Array, into: Rows[Pair]
) -> None:
    """A stable counting sort by one of the two entities. Statics come last, as they were."""
    statics = len(by_entity)
    for row in range(statics + 1):
        ends[row] = 0
    for n in range(count):
        ends[_row_of(pairs[n], second, statics)] += 1
    total = 0
    for n in range(statics):
        ends[by_entity[n]], total = total, total + ends[by_entity[n]]
    ends[statics] = total
    for n in range(count):
        upcoming = pairs[ahead(n, count)]
        prefetch(into, ends[_row_of(upcoming, second, statics)], 0)
        source, row = pairs[n], _row_of(pairs[n], second, statics)
        pair, ends[row] = into[ends[row]], ends[row] + 1
        pair.key, pair.a, pair.b = source.key, source.a, source.b


@inlined
def _sort(pairs: Rows[Pair], count: int, by_entity: Array, ends: Array, spare: Rows[Pair]) -> None:
    """Two counting sorts leave only each body's statics out of place."""
    _sort_by_body(pairs, count, True, by_entity, ends, spare)
    _sort_by_body(spare, count, False, by_entity, ends, pairs)
    for n in range(1, count):
        if pairs[n].key < pairs[n - 1].key:
            first, end = n - 1, ends[pairs[n].a]
            while first and pairs[first - 1].a == pairs[n].a:
                first -= 1
            gap = (end - first) >> 3
            while gap > 1:
                _sort_run(pairs, first, end, gap | 1)
                gap >>= 1
            _sort_run(pairs, first, end, 1)


@kernel
def list_pairs(
    space: Space, boxes: Rows[Bounds], proxies: Rows[Proxy], box_pairs: Array2[np.uint32],
    to_keep: bool, scratch: PairScratch, found: Rows[Pair],
) -> int:  # fmt: skip
    """Filter the index's pairs, add those with statics, and sort them, in `found`.

    Returns their number. They are valid only if `found` has a row to spare.
    With `to_keep`, statics go by STATIC_LEAF, and their layers are left for the caller to check.
    """
    near, by_entity, ends, spare = scratch
    count = 0
    for n in range(len(box_pairs)):
        upcoming = ahead(n, len(box_pairs))
        prefetch(proxies, box_pairs[upcoming, 1], 0)
        first, second = proxies[box_pairs[n, 0]], proxies[box_pairs[n, 1]]
        _write(first, second, second.row, found, count)
        count += layers_agree(first, second) & (
            (first.island == 0) | (first.island != second.island)
        )
    for n in range(len(boxes)):
        prefetch_statics(space, proxies[ahead(n, len(boxes))].entity)
        proxy = proxies[n]
        for m in range(statics_in(space, proxy.entity, static_reach(boxes[n]), near)):
            static = space.bodies[near[m]]
            _write(proxy, static, STATIC_LEAF + static.leaf if to_keep else near[m], found, count)
            count += to_keep | layers_agree(proxy, static)
        if count > MAX_CONTACTS:
            break
    if count < len(found):
        _sort(found, count, by_entity, ends, spare)
    return count
