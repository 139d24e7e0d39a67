"""Balanced trees of boxes that take one insertion or removal in logarithmic time.

Several trees share one array. Row `t` is the anchor of tree `t` and holds its root as `left`.
The row after the anchors heads the free list, and counts the rows ever used in `item`.
"""

from typing import NamedTuple

from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import prefetch
from ecs_dino.jit.records import NO_ROW, Array, Int32, Record, Rows

TREES = 4
_SLACK = 8  # Siblings may differ this much in height; strict balance would loosen the boxes.
_FREE = TREES


class Aabb(NamedTuple):
    """An axis-aligned bounding box, as a value that kernels pass around."""

    x0: float
    y0: float
    x1: float
    y1: float


class Node(Record):
    x0: float
    y0: float
    x1: float
    y1: float
    left: Int32  # NO_ROW in a leaf.
    right: Int32
    parent: Int32
    height: Int32
    item: Int32
    tree: Int32


def empty_trees() -> Array:
    nodes = Node.zeros(_FREE + 1)
    nodes["left"], nodes["item"][_FREE] = NO_ROW, len(nodes)
    return nodes


def rows_needed(leaves: int) -> int:
    return _FREE + 1 + 2 * leaves


@inlined
def _allocate(nodes: Rows[Node]) -> int:
    free = nodes[_FREE]
    if free.left == NO_ROW:
        free.item += 1
        return free.item - 1
    taken, free.left = free.left, nodes[free.left].left
    return taken


@inlined
def _release(nodes: Rows[Node], n: int) -> None:
    nodes[n].left, nodes[_FREE].left = nodes[_FREE].left, n


@inlined
def _joint_size(a: Node, b: Node) -> float:
    return max(a.x1, b.x1) - min(a.x0, b.x0) + max(a.y1, b.y1) - min(a.y0, b.y0)


@inlined
def _replace(nodes: Rows[Node], parent: int, old: int, new: int) -> None:
    if nodes[parent].left == old:
        nodes[parent].left = new
    else:
        nodes[parent].right = new
    nodes[new].parent = parent


@helper
def _fit(nodes: Rows[Node], n: int) -> None:
    node = nodes[n]
    a, b = nodes[node.left], nodes[node.right]
    node.x0, node.y0 = min(a.x0, b.x0), min(a.y0, b.y0)
    node.x1, node.y1 = max(a.x1, b.x1), max(a.y1, b.y1)
    node.height = max(a.height, b.height) + 1


@helper
def _repair(nodes: Rows[Node], n: int) -> None:
    """Refit from `n` up, swapping a child with a grandchild where that is tighter or flatter."""
    while n > _FREE:
        tall, short = nodes[n].left, nodes[n].right
        if nodes[tall].height < nodes[short].height:
            tall, short = short, tall
        if nodes[tall].left != NO_ROW:
            lifted, kept = nodes[tall].left, nodes[tall].right
            lopsided = nodes[tall].height > nodes[short].height + _SLACK
            if lopsided and nodes[lifted].height != nodes[kept].height:
                other = nodes[lifted].height < nodes[kept].height
            else:
                sibling = nodes[short]
                other = _joint_size(nodes[lifted], sibling) < _joint_size(nodes[kept], sibling)
            if other:
                lifted, kept = kept, lifted
            tighter = _joint_size(nodes[kept], nodes[short]) < _joint_size(nodes[tall], nodes[tall])
            if lopsided or (tighter and nodes[lifted].height + _SLACK > nodes[tall].height - 1):
                _replace(nodes, n, short, lifted)
                _replace(nodes, tall, lifted, short)
                _fit(nodes, tall)
        _fit(nodes, n)
        n = nodes[n].parent


@helper
def insert(nodes: Rows[Node], tree: int, item: int, box: Aabb) -> int:
    """Add a box and return its leaf."""
    new = _allocate(nodes)
    leaf = nodes[new]
    leaf.x0, leaf.y0, leaf.x1, leaf.y1 = box
    leaf.left, leaf.height, leaf.item, leaf.tree = NO_ROW, 0, item, tree
    sibling = nodes[tree].left
    if sibling == NO_ROW:
        _replace(nodes, tree, NO_ROW, new)
        return new
    while nodes[sibling].left != NO_ROW:
        node = nodes[sibling]
        left, right = _cost_below(nodes[node.left], leaf), _cost_below(nodes[node.right], leaf)
        if _joint_size(node, node) < min(left, right):
            break  # Pairing with the whole subtree is cheaper than stretching any part of it.
        sibling = node.left if left <= right else node.right
    joint = _allocate(nodes)
    _replace(nodes, nodes[sibling].parent, sibling, joint)
    nodes[joint].left, nodes[joint].right = sibling, new
    nodes[sibling].parent = leaf.parent = joint
    _repair(nodes, joint)
    return new


@inlined
def _cost_below(node: Node, leaf: Node) -> float:
    """The least that the boxes from `node` down grow by, with distance to decide between equals."""
    across = abs(node.x0 + node.x1 - leaf.x0 - leaf.x1)
    up = abs(node.y0 + node.y1 - leaf.y0 - leaf.y1)
    growth = 0.0 if node.left == NO_ROW else _joint_size(leaf, leaf) - _joint_size(node, node)
    return _joint_size(node, leaf) + growth + (across + up) / 1024


@helper
def remove(nodes: Rows[Node], leaf: int) -> None:
    joint = nodes[leaf].parent
    if joint < _FREE:
        nodes[joint].left = NO_ROW
    else:
        above = nodes[joint].parent
        _replace(nodes, above, joint, nodes[joint].left + nodes[joint].right - leaf)
        _release(nodes, joint)
        _repair(nodes, above)
    _release(nodes, leaf)


@helper
def stretch(nodes: Rows[Node], leaf: int, box: Aabb) -> None:
    """Make a leaf hold this box too, and leave it where it is in its tree."""
    while leaf > _FREE:
        node = nodes[leaf]
        node.x0, node.y0 = min(node.x0, box.x0), min(node.y0, box.y0)
        node.x1, node.y1 = max(node.x1, box.x1), max(node.y1, box.y1)
        leaf = node.parent


@inlined
def begin_walk(nodes: Rows[Node], stack: Array, trees: int) -> int:
    """Stack the roots of the trees whose bits are set, and return the depth."""
    depth = 0
    for tree in range(TREES):
        if trees >> tree & 1 and nodes[tree].left != NO_ROW:
            stack[depth] = nodes[tree].left
            depth += 1
    return depth


@inlined
def meets(node: Node | Aabb, box: Aabb) -> bool:
    return (node.x0 <= box.x1) & (box.x0 <= node.x1) & (node.y0 <= box.y1) & (box.y0 <= node.y1)


@inlined
def grown(box: Aabb, margin: float) -> Aabb:
    return Aabb(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


@inlined
def next_in_box(nodes: Rows[Node], stack: Array, depth: int, box: Aabb) -> tuple[int, int]:
    """The next item whose box meets this one, or NO_ROW, and the depth to resume from."""
    while depth:
        depth -= 1
        node = nodes[stack[depth]]
        if meets(node, box):
            if node.left == NO_ROW:
                return node.item, depth
            prefetch(nodes, node.left, 0)
            stack[depth], stack[depth + 1] = node.left, node.right
            depth += 2
    return NO_ROW, 0
