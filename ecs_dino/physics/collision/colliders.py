"""Keeps the box trees up to date with the bodies."""

import math
from collections.abc import Callable

import numpy as np

from ecs_dino._tolerances import TREE_MARGIN
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import (
    NO_ROW,
    Array,
    Array1,
    Rows,
    aligned_zeros,
    with_room,
)
from ecs_dino.physics.bodies.body import COLLIDER, PREV_POSITION, STATIC, Body, is_platform
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.families import Families
from ecs_dino.physics.collision.space import (
    CHARACTER_TREE,
    OTHER_TREE,
    PLATFORM_TREE,
    STATIC_TREE,
    STATICS,
    Bounds,
    Space,
    StaticCache,
    start_of,
    swept_box,
)
from ecs_dino.physics.joints.registry import Joints
from ecs_dino.spatial.box_tree import TREES, Node, grown, insert, remove, rows_needed

_EMPTY = np.empty(0, np.int64)
_CHANGES_KEPT_APART = 8  # Any more changes to the statics are merged into the last one's box.


@inlined
def _tree_of(body: Body) -> int:
    if body.kind == STATIC:
        return STATIC_TREE
    if is_platform(body):
        return PLATFORM_TREE
    return CHARACTER_TREE if body.is_character else OTHER_TREE


@helper
def _note_change(leaf: Node, changes: Rows[Bounds], count: int) -> int:
    if leaf.tree != STATIC_TREE:
        return count
    box = changes[min(count, len(changes) - 1)]
    if count < len(changes):
        box.x0, box.y0, box.x1, box.y1 = leaf.x0, leaf.y0, leaf.x1, leaf.y1
        return count + 1
    box.x0, box.y0 = min(box.x0, leaf.x0), min(box.y0, leaf.y0)
    box.x1, box.y1 = max(box.x1, leaf.x1), max(box.y1, leaf.y1)
    return count


@inlined
def _forget_statics_in(caches: Rows[StaticCache], box: Bounds) -> None:
    for n in range(len(caches)):
        cache = caches[n]
        if cache.x0 <= box.x1 and box.x0 <= cache.x1 and cache.y0 <= box.y1 and box.y0 <= cache.y1:
            cache.x1 = -math.inf


@kernel
def update_proxies(
    space: Space, dead_leaves: Array1[np.int64], rows: Array1[np.int64], trees: int,
    changes: Rows[Bounds],
) -> tuple[int, int]:  # fmt: skip
    """Bring the listed bodies that belong to `trees` up to date in them.

    Returns how many boxes it wrote to `changes`, which cover the statics that came or went, and
    the row of a body that is not finite, or NO_ROW.
    """
    nodes, changed, broken = space.nodes, 0, NO_ROW
    for n in range(len(dead_leaves)):
        changed = _note_change(nodes[dead_leaves[n]], changes, changed)
        remove(nodes, dead_leaves[n])
    for n in range(len(rows)):
        body = space.bodies[rows[n]]
        tree = _tree_of(body)
        if not trees >> tree & 1:
            continue
        if not math.isfinite(body.x + body.y):
            broken = rows[n]
            continue
        if body.kind == STATIC:
            body.last_x, body.last_y = body.x, body.y
            if not body.has & PREV_POSITION:
                body.prev_x, body.prev_y = body.x, body.y
        if not body.has & COLLIDER:
            continue
        x, y = start_of(body)
        if body.kind == STATIC or not math.isfinite(x + y):
            x, y = body.x, body.y
        box = swept_box(space.pieces[body.shape], x, y, body.x, body.y, 0.0)
        margin = 0.0 if tree == STATIC_TREE else TREE_MARGIN
        if body.leaf != NO_ROW:
            leaf = nodes[body.leaf]
            left, below = box.x0 - leaf.x0, box.y0 - leaf.y0
            right, above = leaf.x1 - box.x1, leaf.y1 - box.y1
            is_inside = min(left, below, right, above) >= 0
            if is_inside and left + below + right + above <= 16 * margin and leaf.tree == tree:
                continue
            changed = _note_change(leaf, changes, changed)
            remove(nodes, body.leaf)
        body.leaf = insert(nodes, tree, rows[n], grown(box, margin))
        changed = _note_change(nodes[body.leaf], changes, changed)
    for n in range(changed):
        _forget_statics_in(space.static_caches, changes[n])
    return changed, broken


class Colliders(EngineResource):
    """Hands kernels a world's `Space`. Each tree is brought up to date only when it is asked for.

    Attributes:
        near: Scratch space for a list of rows.
        watchers: Each is called with boxes that cover the statics that have come or gone.
    """

    _space: Space

    def __init__(self, bodies: BodyTable, poses: Poses, joints: Joints, families: Families) -> None:
        self.bodies, self.poses, self.joints, self._families = bodies, poses, joints, families
        self.near = self._rows = _EMPTY
        self.watchers: list[Callable[[Array], None]] = []
        self._stack, self._static_caches = np.empty(0, np.uint32), StaticCache.zeros(1)
        self._changes = Bounds.zeros(_CHANGES_KEPT_APART)
        self._any_static_may_have_moved = False
        self._make_room()

    def begin_step(self, world: object) -> None:
        self._follow_families()
        if self.bodies.borrow.is_out or self._any_static_may_have_moved:
            self.space(STATICS)

    def space(self, trees: int = 0) -> Space:
        """It has the given trees up to date."""
        table = self.bodies
        if self._version != table.version + table.shapes.version + table.joints_version:
            self._make_room()
        if table.borrow.is_out:
            table.note_any_write()
            self._any_static_may_have_moved = True
            table.borrow.check_in()
        if self._any_static_may_have_moved and trees & STATICS:
            self._update(self._rows[table.moving : len(table.slots)], STATICS)
            self._any_static_may_have_moved = False
        elif table.changed_statics or table.dead_leaves:
            self._update(np.array([slot.row for slot in table.changed_statics], np.int64), STATICS)
        if stale := trees & ~STATICS & table.stale_trees:
            self._update(self._rows[: table.moving], stale)
            table.stale_trees &= ~stale
        return self._space

    def note_move(self, row: int) -> None:
        """The fast twin of `BodyTable.note_moves`, when one body has moved and a query follows."""
        self.space()
        self._update(self._rows[row : row + 1], ~STATICS)

    def settled_space(self, trees: int = 0) -> Space:
        """`space` for a stage of collision, which takes a static's last move to be none."""
        space = self.space(trees)
        if self.bodies.unsettled:
            self.bodies.settle_statics()
        return space

    def foresee(self) -> None:
        """Before pairs or contacts are looked for."""
        if len(self.joints.links):
            self.joints.foresee()
        self._follow_families()

    def _follow_families(self) -> None:
        if self._families.watched and self._families.refresh():
            self._space = self._space._replace(families=self._families.keys)

    def _make_room(self) -> None:
        table, count = self.bodies, len(self.bodies.slots)
        if count >= len(self._rows):
            self._rows = np.arange(count + count // 2 + 1, dtype=np.int64)
            self.near = np.empty(len(self._rows), np.int64)
            self._stack = np.empty(len(self._rows) + TREES, np.uint32)
            table.set_nodes(with_room(table.nodes, rows_needed(len(self._rows))))
        if table.moving > len(self._static_caches):
            self._static_caches = aligned_zeros(1 << table.moving.bit_length(), StaticCache.dtype)
        self.joints.refresh()
        if self._families.watched:
            self._families.refresh()
        spins, poses, bodies, pieces, vertices = self.poses.spinners()
        stack, caches, joined = self._stack, self._static_caches, self.joints.joined
        self._space = Space(
            bodies,
            table.nodes,
            pieces,
            vertices,
            stack,
            caches,
            spins,
            poses,
            joined,
            self._families.keys,
        )
        self._version = table.version + table.shapes.version + table.joints_version

    def _update(self, rows: Array, trees: int) -> None:
        table = self.bodies
        dead = np.array(table.dead_leaves, np.int64) if table.dead_leaves else _EMPTY
        table.dead_leaves.clear()
        changed, broken = update_proxies(self._space, dead, rows, trees, self._changes)
        for watcher in self.watchers if changed else ():
            watcher(self._changes[:changed])
        table.check_finite(broken)
        if trees == STATICS:
            table.changed_statics.clear()
