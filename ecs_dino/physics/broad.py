"""From bodies to the sorted list of pairs that may meet in this step."""

import numpy as np

from ecs_dino._jit import inlined, kernel
from ecs_dino._records import Array, Record, Rows, UInt32
from ecs_dino._tolerances import CONTACT_MARGIN, MAX_CONTACTS
from ecs_dino.geometry.pieces import Piece
from ecs_dino.physics.integrate import ALL_FINITE, is_finite
from ecs_dino.physics.space import (
    Space,
    is_platform,
    layers_agree,
    start_of,
    statics_in,
    swept_box,
)
from ecs_dino.storage.body import COLLIDES, LOOSE, Body

_ENTITY_BITS = 32


class Pair(Record):
    key: int  # The two entities. Sorting by it makes results independent of index and rows.
    a: UInt32  # Rows. `a` has the higher kind, or else the lower entity.
    b: UInt32


def entities_of(keys: Array) -> tuple[Array, Array]:
    return keys >> _ENTITY_BITS, keys & (1 << _ENTITY_BITS) - 1


@kernel
def sweep_boxes(
    movers: Rows[Body], pieces: Rows[Piece], boxes: Array, row_of: Array, entity_of: Array
) -> tuple[int, int, int]:
    """Box each moving collider's path. Returns the boxes, the platforms, and any broken row."""
    count = platforms = 0
    for row in range(len(movers)):
        body = movers[row]
        if body.has & COLLIDES != COLLIDES or body.collides_with == 0:
            continue
        if body.kind == LOOSE:
            body.prev_x, body.prev_y = body.x, body.y
        if not is_finite(body):
            return count, platforms, row
        x, y = start_of(body)
        x0, y0, x1, y1 = swept_box(pieces[body.shape], x, y, body.x, body.y, CONTACT_MARGIN / 2)
        boxes[count, 0, 0], boxes[count, 0, 1] = x0, y0
        boxes[count, 1, 0], boxes[count, 1, 1] = x1, y1
        row_of[count], entity_of[count] = row, body.entity
        count += 1
        platforms += is_platform(body)
    return count, platforms, ALL_FINITE


@inlined
def _add(bodies: Rows[Body], a: int, b: int, found: Rows[Pair], count: int) -> int:
    first, second = bodies[a], bodies[b]
    swap = (second.kind > first.kind) | (second.kind == first.kind) & (second.entity < first.entity)
    # Arithmetic, not a branch: half of all pairs swap.
    step, apart = (b - a) * swap, (second.entity - first.entity) * swap
    a, b, high, low = a + step, b - step, first.entity + apart, second.entity - apart
    pair = found[np.uint64(min(count, len(found) - 1))]
    pair.key, pair.a, pair.b = high << _ENTITY_BITS | low, a, b
    return count + layers_agree(first, second)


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
def _sort(found: Rows[Pair], count: int, by_entity: Array, ends: Array, pairs: Rows[Pair]) -> None:
    """A counting sort by the first body, then a sort of each short run by the second."""
    for row in range(len(by_entity)):
        ends[row] = 0
    for n in range(count):
        ends[found[n].a] += 1
    total = 0
    for n in range(len(by_entity)):
        ends[by_entity[n]], total = total, total + ends[by_entity[n]]
    for n in range(count):
        source = found[n]
        pair = pairs[ends[source.a]]
        pair.key, pair.a, pair.b = source.key, source.a, source.b
        ends[source.a] += 1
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
    space: Space, boxes: Array, row_of: Array, entity_of: Array, box_pairs: Array,
    by_entity: Array, near: Array, found: Rows[Pair], ends: Array, pairs: Rows[Pair],
) -> int:  # fmt: skip
    """Filter the index's pairs, add those with statics, and sort them into `pairs`.

    Returns their number. If `found` has no row to spare after them, `pairs` is not written.
    """
    count = 0
    for n in range(len(box_pairs)):
        count = _add(space.bodies, row_of[box_pairs[n, 0]], row_of[box_pairs[n, 1]], found, count)
    reach = CONTACT_MARGIN / 2
    for n in range(len(boxes)):
        x0, y0 = boxes[n, 0, 0] - reach, boxes[n, 0, 1] - reach
        x1, y1 = boxes[n, 1, 0] + reach, boxes[n, 1, 1] + reach
        for m in range(statics_in(space, entity_of[n], x0, y0, x1, y1, near)):
            count = _add(space.bodies, row_of[n], near[m], found, count)
        if count > MAX_CONTACTS:
            break
    if count < len(found):
        _sort(found, count, by_entity, ends, pairs)
    return count
