"""Keeps the broad phase's answer from step to step.

The index is asked about fat boxes, which have room around each body. While every body stays inside
its fat box, the same candidates hold, and a step only has to pick those whose own boxes meet. The
pairs are exactly those of a fresh search.
"""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, MAX_CONTACTS
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD, ahead, meet, prefetch
from ecs_dino.jit.records import (
    NO_ROW,
    Array,
    Rows,
    aligned_zeros,
    with_room,
)
from ecs_dino.physics.bodies.body import COLLIDER, UNSIMULATED, Body, is_finite
from ecs_dino.physics.collision.broad import (
    STATIC_LEAF,
    STATIC_REACH,
    Pair,
    PairScratch,
    Proxy,
    list_pairs,
    static_reach,
)
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.pairs import Pairs
from ecs_dino.physics.collision.space import (
    STATICS,
    Bounds,
    Space,
    layers_agree,
    start_of,
    swept_box,
    swing_of,
)
from ecs_dino.spatial import BSPTree, Grid, Quadtree
from ecs_dino.spatial.box_tree import meets
from ecs_dino.spatial.index import Index, TooManyPairs, refuse_too_many_pairs

IndexFactory = Callable[[Array], Index]
_BUILT_IN = (Grid, Quadtree, BSPTree)
_NO_PAIRS = np.empty((0, 2), np.uint32)
_FAT_STEPS = 8  # A fat box is larger by the fastest body's move in this many steps,
_THINNEST, _THICKEST = 0.15, 0.6  # within these shares of a typical body's side.
_WORTHWHILE = 3  # Steps that candidates must last, to repay their longer search.
_PAUSE = 32  # Steps without fat boxes, after some that did not repay it.


@inlined
def _note(proxy: Proxy, body: Body, row: int) -> bool:
    """Returns whether the proxy was this already."""
    same = (proxy.row == row) & (proxy.kind == body.kind) & (proxy.layer == body.layer)
    same &= proxy.island == min(body.rest, 0)
    if same & (proxy.collides_with == body.collides_with) & (proxy.entity == body.entity):
        return True
    proxy.entity, proxy.row, proxy.kind = body.entity, row, body.kind
    proxy.layer, proxy.collides_with = body.layer, body.collides_with
    proxy.island = min(body.rest, 0)
    return False


@kernel
def sweep_boxes(
    space: Space, movers: Rows[Body], boxes: Rows[Bounds], proxies: Rows[Proxy],
    fat_boxes: Rows[Bounds],
) -> tuple[int, int, float, bool]:  # fmt: skip
    """Box each moving collider's path, by row, and list their proxies.

    Returns the row of a broken body or NO_ROW, the number of proxies, the longest move, and
    whether each is the same as before and still in its fat box.
    """
    count, longest, holds = 0, 0.0, True
    for row in range(len(movers)):
        prefetch(movers, row + 2 * AHEAD, 0)
        body, box, fat_box = movers[row], boxes[row], fat_boxes[np.uint64(count)]
        if not body.has & COLLIDER or body.collides_with == 0:
            continue
        if body.kind == UNSIMULATED:
            body.prev_x, body.prev_y = body.x, body.y
        if not is_finite(body):
            return row, count, longest, False
        x, y = start_of(body)
        margin = CONTACT_MARGIN / 2 + swing_of(space, body)
        x0, y0, x1, y1 = swept_box(space.pieces[body.shape], x, y, body.x, body.y, margin)
        longest = max(longest, max(abs(body.x - x), abs(body.y - y)))
        if not (fat_box.x0 <= x0 and fat_box.y0 <= y0 and x1 <= fat_box.x1 and y1 <= fat_box.y1):
            holds = False
        box.x0, box.y0, box.x1, box.y1 = x0, y0, x1, y1
        holds &= _note(proxies[np.uint64(count)], body, row)
        count += 1
    return NO_ROW, count, longest, holds


@kernel
def fatten_boxes(
    movers: Rows[Body], boxes: Rows[Bounds], proxies: Rows[Proxy], longest: float,
    fat_boxes: Rows[Bounds],
) -> bool:  # fmt: skip
    """Returns whether the boxes have been fattened: not if the `longest` move is too long."""
    thickness = steps_ahead = 0.0
    if longest < np.inf:
        fineness = 0.0  # A harmonic mean, which a few huge bodies do not sway.
        for n in range(len(proxies)):
            box = boxes[proxies[n].row]
            fineness += 2 / (box.x1 - box.x0 + box.y1 - box.y0)
        side = len(proxies) / fineness
        wanted = min(max(_FAT_STEPS * longest, _THINNEST * side), _THICKEST * side)
        if _WORTHWHILE * longest <= wanted < np.inf:
            # Half lies all round, in case the body is hit, and half along its path.
            thickness, steps_ahead = wanted / 2, min(wanted / longest, _FAT_STEPS) / 2
    for n in range(len(proxies)):
        box, fat_box, dx, dy = boxes[proxies[n].row], fat_boxes[n], 0.0, 0.0
        if steps_ahead:
            prefetch(movers, proxies[n].row + 2 * AHEAD, 0)
            body = movers[proxies[n].row]
            x, y = start_of(body)
            dx, dy = (body.x - x) * steps_ahead, (body.y - y) * steps_ahead
        fat_box.x0 = box.x0 - thickness + min(dx, 0.0)
        fat_box.y0 = box.y0 - thickness + min(dy, 0.0)
        fat_box.x1 = box.x1 + thickness + max(dx, 0.0)
        fat_box.y1 = box.y1 + thickness + max(dy, 0.0)
    return thickness > 0


@kernel
def pick_pairs(space: Space, boxes: Rows[Bounds], candidates: Rows[Pair], pairs: Rows[Pair]) -> int:
    count = np.uint64(0)
    for n in range(len(candidates)):
        prefetch(boxes, candidates[ahead(n + AHEAD, len(candidates))].b, 0)
        candidate, pair = candidates[n], pairs[count]
        key, a, b = candidate.key, candidate.a, candidate.b
        if b < STATIC_LEAF:
            wanted = meet(boxes[a], boxes[b])
        else:
            reach, leaf = static_reach(boxes[a]), space.nodes[b - STATIC_LEAF]
            b = np.uint32(leaf.item)  # type: ignore[assignment]
            wanted = meets(leaf, reach) & layers_agree(space.bodies[a], space.bodies[b])
        pair.key, pair.a, pair.b = key, a, b
        count += np.uint64(wanted)
    return int(count)


@kernel
def any_in_reach(boxes: Rows[Bounds], statics: Rows[Bounds]) -> bool:
    found, reach = False, 2 * STATIC_REACH
    for m in range(len(statics)):
        static = statics[m]
        x0, y0, x1, y1 = static.x0 - reach, static.y0 - reach, static.x1 + reach, static.y1 + reach
        for n in range(len(boxes)):
            box = boxes[n]
            found |= (box.x0 <= x1) & (x0 <= box.x1) & (box.y0 <= y1) & (y0 <= box.y1)
    return found


class Pairing(EngineResource):
    """One world's broad phase."""

    def __init__(self, colliders: Colliders) -> None:
        self.make_index: IndexFactory | None = None
        self._colliders, self._table = colliders, colliders.bodies
        colliders.watchers.append(self._statics_changed)
        self._issued: Callable[[], Pairs | None] = lambda: None
        self._searched: Index | None = None
        self._shown: Index | None = None
        self._boxes = self._fat_boxes = Bounds.zeros(0)
        self._proxies, self._count = Proxy.zeros(0), 0
        self._by_entity, self._ends = np.empty((2, 0), np.uint32)
        self._spare, self._listed, self._picked = (Pair.zeros(64) for _ in range(3))
        self._candidates: Array | None = None
        self._order: tuple[Array, Array] | None = None  # What `_by_entity` was made from.
        self._uses = self._pause = 0
        self._longest_then = 0.0

    @property
    def index(self) -> Index | None:
        """An index of the last step's boxes, not the fat ones."""
        if self._shown is None and self._searched is not None and self.make_index is not None:
            rows = self._proxies["row"][: self._count]
            self._shown = self.make_index(_corners(self._boxes[rows]))
        return self._shown

    def _statics_changed(self, boxes: Array) -> None:
        if self._candidates is not None and any_in_reach(self._fat_boxes[: self._count], boxes):
            self._forget()

    def _forget(self) -> None:
        if self._candidates is not None and self._uses < _WORTHWHILE:
            self._pause = _PAUSE
        self._candidates = None

    def find(self, make_index: IndexFactory) -> Pairs:
        """The pairs that may meet in this step."""
        if (earlier := self._issued()) is not None:
            earlier._leave_buffer()
        pairs = Pairs.__new__(Pairs)
        pairs._rows = self._find_rows(make_index)
        pairs._table, pairs._stamp = self._table, self._table.stamp
        self._issued = weakref.ref(pairs)
        return pairs

    def _find_rows(self, make_index: IndexFactory) -> Array:
        table, space = self._table, self._colliders.settled_space(STATICS)
        self._colliders.foresee()
        if table.moving >= len(self._boxes):
            self._reserve(table.moving + table.moving // 2 + 1)
        if make_index is not self.make_index:
            self.make_index, self._searched, self._candidates = make_index, None, None
        broken, count, longest, holds = sweep_boxes(
            space, table.movers, self._boxes, self._proxies, self._fat_boxes
        )
        has_calmed = self._uses > _PAUSE and longest < self._longest_then / 2  # Thinner would do.
        if has_calmed or not (holds and count == self._count):
            self._forget()
        self._count, self._shown = count, None
        self._pause -= self._pause > 0
        if broken != NO_ROW:
            table.check_finite(broken)
        if self._candidates is None:
            wants_fat = make_index in _BUILT_IN and not self._pause
            try:
                found = self._search(space, make_index, longest if wants_fat else np.inf)
            except TooManyPairs:
                if not wants_fat:
                    raise
                self._pause, found = _PAUSE, self._search(space, make_index, np.inf)
            if self._candidates is None:
                return found
            self._uses, self._longest_then = 0, longest
            self._picked = with_room(self._picked, len(self._candidates))
        self._uses += 1
        return self._picked[: pick_pairs(space, self._boxes, self._candidates, self._picked)]

    def _reserve(self, room: int) -> None:
        self._boxes, self._fat_boxes = (aligned_zeros(room, Bounds.dtype) for _ in range(2))
        self._fat_corners = _corners(self._fat_boxes)
        self._proxies, self._ends = Proxy.zeros(room), np.empty(room, np.uint32)
        self._candidates = None

    def _search(self, space: Space, make_index: IndexFactory, longest_move: float) -> Array:
        table, near = self._table, self._colliders.near
        proxies, fat_boxes = self._proxies[: self._count], self._fat_boxes[: self._count]
        if self._order is not (order := table.roster.in_entity_order()):
            self._order, self._by_entity = order, order[1].astype(np.uint32)
        is_fat = fatten_boxes(table.data, self._boxes, proxies, longest_move, fat_boxes)
        box_pairs = self._box_pairs(make_index, self._fat_corners[: self._count])
        while True:
            scratch = PairScratch(near, self._by_entity, self._ends, self._spare)
            count = list_pairs(space, fat_boxes, proxies, box_pairs, is_fat, scratch, self._listed)
            refuse_too_many_pairs(count, MAX_CONTACTS)
            if count < len(self._spare):
                break
            self._spare, self._listed = (with_room(Pair.zeros(0), count + 1) for _ in range(2))
        if is_fat:
            self._candidates = self._listed[:count]
        return self._listed[:count]

    def _box_pairs(self, make_index: IndexFactory, boxes: Array) -> Array:
        if make_index not in _BUILT_IN:
            self._searched = self._shown = make_index(boxes.copy())
            return _checked_pairs(self._searched, len(boxes))
        if self._searched is None:
            self._searched = make_index(boxes)
        if len(boxes) < 2:
            return _NO_PAIRS
        index: Any = self._searched
        index._build(boxes)
        return index._unsorted_pairs()  # type: ignore[no-any-return]


def _corners(boxes: Array) -> Array:
    return boxes.view(np.float64).reshape(-1, 2, 2)


def _checked_pairs(index: Index, box_count: int) -> Array:
    """A user's index may repeat pairs, but must not send a kernel out of bounds."""
    pairs = np.asarray(index.pairs())
    if pairs.size == 0:
        return _NO_PAIRS
    is_table = pairs.ndim == 2 and pairs.shape[1] == 2 and pairs.dtype.kind in "iu"
    if not is_table or pairs.min() < 0 or pairs.max() >= box_count:
        raise ValueError(
            f"{type(index).__name__}.pairs() must return (m, 2) indices below {box_count}, "
            f"got {pairs!r}."
        )
    refuse_too_many_pairs(len(pairs))
    low, high = pairs.min(axis=1).astype(np.int64), pairs.max(axis=1).astype(np.int64)
    keys = np.unique((low * box_count + high)[low != high])
    return np.stack(np.divmod(keys, box_count), axis=1).astype(np.uint32)
