"""The quadtree and the BSP tree: two rules for splitting space over one node layout.

A box goes to the side that holds its centre, so it is filed once, and each node's bounds are
then fitted to its contents. Nodes lie parent first: `skip` leads past a subtree.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_PAIRS
from ecs_dino.checks import finite_array, non_negative
from ecs_dino.jit.compiler import calls, helper, inlined, kernel
from ecs_dino.jit.records import Array, Array1, Array2, Array3, Int32, Record, Rows, with_room
from ecs_dino.spatial.index import BuiltInIndex, offer_pair

_LEAF_SIZE = 8
_LOW, _HIGH = 0, 1


class Node(Record):
    first: Int32  # Its run of `order`.
    end: Int32
    skip: Int32


class _Spread(NamedTuple):
    """Of the centres of some boxes, along one axis."""

    low: float
    high: float
    mean: float


@inlined
def _centre(boxes: Array, i: int, axis: int) -> float:
    return float(boxes[i, _LOW, axis] / 2 + boxes[i, _HIGH, axis] / 2)


@helper
def _spread(boxes: Array, first: int, end: int, axis: int) -> _Spread:
    low, high, mean = math.inf, -math.inf, 0.0
    for i in range(first, end):
        centre = _centre(boxes, i, axis)
        low, high = centre if centre < low else low, centre if centre > high else high
        mean += centre
    return _Spread(low, high, mean / (end - first))


@helper
def _partition(boxes: Array, order: Array, first: int, end: int, axis: int, plane: float) -> int:
    """Move the boxes centred at or below the plane to the front, and return where they end."""
    for i in range(first, end):
        below = _centre(boxes, i, axis) <= plane
        order[i], order[first] = order[first], order[i]
        for k in range(boxes.shape[2]):
            boxes[i, _LOW, k], boxes[first, _LOW, k] = boxes[first, _LOW, k], boxes[i, _LOW, k]
            boxes[i, _HIGH, k], boxes[first, _HIGH, k] = boxes[first, _HIGH, k], boxes[i, _HIGH, k]
        first += below
    return first


@inlined
def _push(stack: Array, depth: int, first: int, end: int) -> int:
    stack[depth, 0], stack[depth, 1] = first, end
    return depth + (first < end)


@helper
def _split_in_four(boxes: Array, order: Array, first: int, end: int, stack: Array, top: int) -> int:
    across, up = _spread(boxes, first, end, 0), _spread(boxes, first, end, 1)
    x, y = across.low / 2 + across.high / 2, up.low / 2 + up.high / 2
    middle = _partition(boxes, order, first, end, 0, x)
    west = _partition(boxes, order, first, middle, 1, y)
    east = _partition(boxes, order, middle, end, 1, y)
    top = _push(stack, _push(stack, top, east, end), middle, east)
    return _push(stack, _push(stack, top, west, middle), first, west)


@helper
def _split_in_two(boxes: Array, order: Array, first: int, end: int, stack: Array, top: int) -> int:
    widest, across, plane = -1.0, 0, 0.0
    for axis in range(boxes.shape[2]):
        low, high, mean = _spread(boxes, first, end, axis)
        if high - low > widest:
            widest, across, plane = high - low, axis, mean if low <= mean < high else low
    middle = _partition(boxes, order, first, end, across, plane)
    return _push(stack, _push(stack, top, middle, end), first, middle)


@inlined
def _enclose(bounds: Array, n: int, boxes: Array, i: int) -> None:
    for axis in range(boxes.shape[2]):
        bounds[n, _LOW, axis] = min(bounds[n, _LOW, axis], boxes[i, _LOW, axis])
        bounds[n, _HIGH, axis] = max(bounds[n, _HIGH, axis], boxes[i, _HIGH, axis])


@kernel
def _build(
    boxes: Array3[np.float64], order: Array1[np.int32], in_four: bool, nodes: Rows[Node],
    bounds: Array3[np.float64], stack: Array2[np.int32],
) -> int:  # fmt: skip
    """Sort `boxes` in place into a tree. Returns the number of nodes."""
    for i in range(len(boxes)):
        order[i] = i
    count, top = 0, _push(stack, 0, 0, len(boxes))
    while top:
        top -= 1
        first, end = stack[top, 0], stack[top, 1]
        nodes[count].first, nodes[count].end = first, end
        count += 1
        if end - first > _LEAF_SIZE:
            if in_four:
                grown = _split_in_four(boxes, order, first, end, stack, top)
            else:
                grown = _split_in_two(boxes, order, first, end, stack, top)
            top = grown if grown > top + 1 else top  # Equal centres cannot be split.
    for n in range(count - 1, -1, -1):
        node = nodes[n]
        for axis in range(boxes.shape[2]):
            bounds[n, _LOW, axis], bounds[n, _HIGH, axis] = math.inf, -math.inf
        node.skip = n + 1
        while node.skip < count and nodes[node.skip].first < node.end:
            _enclose(bounds, n, bounds, node.skip)
            node.skip = nodes[node.skip].skip
        if node.skip == n + 1:
            for i in range(node.first, node.end):
                _enclose(bounds, n, boxes, i)
    return count


@inlined
def _meet(a: Array, i: int, b: Array, j: int) -> bool:
    meet = (a[i, _LOW, 0] <= b[j, _HIGH, 0]) & (b[j, _LOW, 0] <= a[i, _HIGH, 0])
    meet &= (a[i, _LOW, 1] <= b[j, _HIGH, 1]) & (b[j, _LOW, 1] <= a[i, _HIGH, 1])
    if a.shape[2] == 3:
        meet &= (a[i, _LOW, 2] <= b[j, _HIGH, 2]) & (b[j, _LOW, 2] <= a[i, _HIGH, 2])
    return bool(meet)


@kernel
def _find_pairs(
    boxes: Array3[np.float64], order: Array1[np.int32], nodes: Rows[Node],
    bounds: Array3[np.float64], pairs: Array2[np.uint32],
) -> int:  # fmt: skip
    """Test each leaf against itself and the nodes after it."""
    count = 0
    for leaf in range(len(nodes)):
        n = leaf if nodes[leaf].skip == leaf + 1 else len(nodes)
        while n < len(nodes):
            node = nodes[n]
            if not _meet(bounds, leaf, bounds, n):
                n = node.skip
                continue
            if node.skip == n + 1:
                for i in range(nodes[leaf].first, nodes[leaf].end):
                    if _meet(boxes, i, bounds, n):
                        for j in range(max(node.first, i + 1), node.end):
                            meet = _meet(boxes, i, boxes, j)
                            count = offer_pair(pairs, count, order[i], order[j], meet)
                    if count > MAX_PAIRS:
                        return count
            n += 1
    return count


@helper
def _entry(box: Array, direction: Array, length: float, boxes: Array, i: int) -> float:
    """How far `box` travels before it touches box `i`; infinite if further than `length`."""
    enter, leave = 0.0, length
    for axis in range(len(direction)):
        near = boxes[i, _LOW, axis] - box[_HIGH, axis]
        far = boxes[i, _HIGH, axis] - box[_LOW, axis]
        if direction[axis] != 0:
            near, far = near / direction[axis], far / direction[axis]
            enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
        elif near > 0 or far < 0:
            return math.inf
    return enter if enter <= leave else math.inf


@kernel
def _cast(
    box: Array2[np.float64], direction: Array1[np.float64], length: float,
    tree: tuple[Array3[np.float64], Rows[Node], Array3[np.float64]], found: Array1[np.int64],
    distances: Array1[np.float64],
) -> int:  # fmt: skip
    boxes, nodes, bounds = tree
    count = n = 0
    while n < len(nodes):
        node = nodes[n]
        if _entry(box, direction, length, bounds, n) == math.inf:
            n = node.skip
            continue
        if node.skip == n + 1:
            for i in range(node.first, node.end):
                found[count], distances[count] = i, _entry(box, direction, length, boxes, i)
                count += distances[count] < math.inf
        n += 1
    return count


@calls(_build, _find_pairs)
class _Tree(BuiltInIndex):
    _in_four: bool

    def __init__(self, boxes: ArrayLike) -> None:
        self._order = np.empty(0, np.int32)
        super().__init__(boxes)

    def cells(self) -> Array:
        return self._bounds[: len(self._nodes)].copy()

    def _build(self, boxes: Array) -> None:
        if len(boxes) >= len(self._order):
            self._order = with_room(self._order, len(boxes) + 1)
            self._all_nodes = Node.zeros(2 * len(self._order))
            self._bounds: Array = np.empty((len(self._all_nodes), *boxes.shape[1:]))
            self._stack = np.empty((len(self._order), 2), np.int32)
        self._boxes, nodes = boxes.copy(), self._all_nodes
        count = _build(self._boxes, self._order, self._in_four, nodes, self._bounds, self._stack)
        self._nodes = nodes[:count]

    def _write_pairs(self, pairs: Array) -> int:
        return _find_pairs(self._boxes, self._order, self._nodes, self._bounds, pairs)

    def _query(self, box: Array) -> Array:
        found, _ = self._cast(box, np.zeros(self._dimension), 0.0)
        return np.asarray(self._order[found])

    def _cast(self, box: Array, direction: Array, length: float) -> tuple[Array, Array]:
        found, distances = np.empty(len(self._boxes), np.int64), np.empty(len(self._boxes))
        tree = self._boxes, self._nodes, self._bounds
        count = _cast(box, direction, length, tree, found, distances)
        return found[:count], distances[:count]


class Quadtree(_Tree):
    """Splits each crowded region into four quarters.

    Args:
        boxes: An (n, 2, 2) array, each box as its minimum then its maximum corner.
    """

    _in_four = True


class BSPTree(_Tree):
    """Splits each crowded region with one plane, across its longest axis. It works in 3D too.

    Args:
        boxes: An (n, 2, 2) or (n, 2, 3) array, each box as its minimum then its maximum corner.
    """

    _in_four = False
    _dimensions = (2, 3)

    def query_sphere(self, centre: ArrayLike, radius: float) -> Array:
        """The sorted indices of the boxes within `radius` of `centre`."""
        at, radius = self._vector("centre", centre), non_negative("radius", radius)
        found, _ = self._cast(np.stack([at - radius, at + radius]), np.zeros_like(at), 0.0)
        nearest = np.clip(at, self._boxes[found, _LOW], self._boxes[found, _HIGH])
        inside = np.square(nearest - at).sum(axis=1) <= radius * radius
        return np.sort(self._order[found[inside]]).astype(np.int64)

    def raycast(self, start: ArrayLike, end: ArrayLike) -> tuple[Array, Array]:
        """The indices of the boxes that a segment touches, nearest first, and their distances."""
        origin = self._vector("start", start)
        path = self._vector("end", end) - origin
        found, shares = self._cast(np.stack([origin, origin]), path, 1.0)
        indices = self._order[found].astype(np.int64)
        by_distance = np.lexsort((indices, shares))
        return indices[by_distance], shares[by_distance] * math.hypot(*path)

    def _vector(self, name: str, value: ArrayLike) -> Array:
        vector = finite_array(name, value)
        if vector.shape != (self._dimension,):
            raise ValueError(f"{name} must have {self._dimension} coordinates, got {value!r}.")
        return vector
