"""From bodies to the sorted list of pairs that may meet in this step."""

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Array, Record, Rows, UInt32
from ecs_dino._tolerances import CONTACT_MARGIN, MAX_PAIRS
from ecs_dino.geometry.pieces import Piece
from ecs_dino.physics.integrate import ALL_FINITE, is_finite
from ecs_dino.physics.space import (
    NOBODY,
    STATICS,
    Space,
    is_platform,
    layers_agree,
    start_of,
    swept_box,
)
from ecs_dino.spatial.box_tree import begin_walk, next_in_box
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
    movers: Rows[Body], pieces: Rows[Piece], boxes: Array, row_of: Array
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
        row_of[count] = row
        count += 1
        platforms += is_platform(body)
    return count, platforms, ALL_FINITE


@inlined
def _add(bodies: Rows[Body], a: int, b: int, found: Rows[Pair], count: int) -> int:
    first, second = bodies[a], bodies[b]
    swap = (second.kind > first.kind) | (second.kind == first.kind) & (second.entity < first.entity)
    a, b = (b, a) if swap else (a, b)
    pair = found[min(count, len(found) - 1)]
    pair.key, pair.a, pair.b = bodies[a].entity << _ENTITY_BITS | bodies[b].entity, a, b
    return count + layers_agree(first, second)


@helper
def _sort_run(pairs: Rows[Pair], first: int, end: int) -> None:
    """Shell sort: insertion sort for the usual few, and not quadratic for a crowd."""
    gap = 1
    while gap * 9 < end - first:
        gap = gap * 3 + 1
    while gap:
        for n in range(first + gap, end):
            key, b, at = pairs[n].key, pairs[n].b, n
            while at >= first + gap and pairs[at - gap].key > key:
                pairs[at].key, pairs[at].b = pairs[at - gap].key, pairs[at - gap].b
                at -= gap
            pairs[at].key, pairs[at].b = key, b
        gap //= 3


@kernel
def list_pairs(
    space: Space, boxes: Array, row_of: Array, box_pairs: Array, by_entity: Array,
    found: Rows[Pair], ends: Array, pairs: Rows[Pair],
) -> int:  # fmt: skip
    """Filter the index's pairs, add those with statics, and sort them into `pairs`.

    Returns their number. If `found` has no row to spare after them, `pairs` is not written.
    """
    bodies, nodes, stack, count = space.bodies, space.nodes, space.stack, 0
    for n in range(len(box_pairs)):
        count = _add(bodies, row_of[box_pairs[n, 0]], row_of[box_pairs[n, 1]], found, count)
    reach = CONTACT_MARGIN / 2
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0, 0], boxes[n, 0, 1], boxes[n, 1, 0], boxes[n, 1, 1]
        depth = begin_walk(nodes, stack, STATICS)
        while depth and count <= MAX_PAIRS:
            row, depth = next_in_box(
                nodes, stack, depth, x0 - reach, y0 - reach, x1 + reach, y1 + reach
            )
            if row != NOBODY:
                count = _add(bodies, row_of[n], row, found, count)
    if count >= len(found):
        return count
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
    first = 0
    while first < count:
        end = ends[pairs[first].a]
        if end - first > 1:
            _sort_run(pairs, first, end)
        first = end
    return count
