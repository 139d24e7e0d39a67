"""The table of bodies. Those that can move come first, so a step never visits the statics."""

from typing import Any

import numpy as np

from ecs_dino.ecs.stored import Layout, Stored
from ecs_dino.ecs.table import Slot, Table, codec
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import (
    ALL_FINITE,
    COLLIDER,
    DYNAMIC,
    IS_KINEMATIC,
    IS_STATIC,
    KINEMATIC,
    POSITION,
    PREV_POSITION,
    STATIC,
    UNSIMULATED,
    Body,
)
from ecs_dino.physics.bodies.shape_pool import ShapePool
from ecs_dino.spatial.box_tree import NO_NODE, empty_trees

_XY, _XY_AT = codec(Body.dtype, "x", "y")
_PREV_AT = codec(Body.dtype, "prev_x")[1]
_LAST_AT = codec(Body.dtype, "last_x")[1]
_CLASS, _CLASS_AT = codec(Body.dtype, "has", "kind")
_INT32, _LEAF_AT = codec(Body.dtype, "leaf")
_SHAPE_FIELDS = ("shape", "standing_shape", "ducking_shape")
_SHAPE_AT, _STANDING_AT, _DUCKING_AT = (codec(Body.dtype, name)[1] for name in _SHAPE_FIELDS)
# Every linked table starts with `entity` and `body`.
LINK, LINK_AT = codec(np.dtype([("entity", np.int64), ("body", np.int64)]), "body")


def _kind(has: int) -> int:
    if has & IS_STATIC:
        return STATIC
    if not has & POSITION:
        return UNSIMULATED
    return KINEMATIC if has & IS_KINEMATIC else DYNAMIC if has & PREV_POSITION else UNSIMULATED


KINDS = [_kind(has) for has in range(256)]


class BodySlot(Slot):
    __slots__ = ("components", "has", "links")

    def __init__(self) -> None:
        self.components: dict[Layout, Stored] = {}
        self.has = 0
        self.links: tuple[Slot, ...] = ()  # The entity's rows in other tables.


class LinkedSlot(Slot):
    __slots__ = ("body",)

    body: BodySlot


class BodyTable(Table):
    def __init__(self) -> None:
        super().__init__(Body.dtype)
        blank = Body.zeros(1)
        blank["gravity_scale"], blank["mass"], blank["leaf"] = 1, 1, NO_NODE
        self.blank = blank.tobytes()
        self.moving = 0
        self.shapes = ShapePool()
        self.nodes = empty_trees()
        # What the box trees have yet to learn.
        self.dead_leaves: list[int] = []
        self.changed_statics: dict[BodySlot, None] = {}
        self.stale_trees = 0
        self.exposed = False  # Once users hold the columns, any row may change unannounced.

    @property
    def movers(self) -> Array:
        return self.data[: self.moving]

    def check_finite(self, row: int) -> None:
        """Raise if a kernel has reported a row, and not ALL_FINITE."""
        if row != ALL_FINITE:
            body = self.data[row]
            raise ValueError(
                f"Entity {body['entity']} is not finite: Position ({body['x']}, {body['y']}), "
                f"PrevPosition ({body['prev_x']}, {body['prev_y']}), Acceleration ({body['ax']}, "
                f"{body['ay']}), gravity scale {body['gravity_scale']}. Mend or despawn it."
            )

    def add(self, entity: int, *, is_static: bool) -> BodySlot:
        """A blank row in the right part of the table, for `classify` to complete."""
        slot, row = BodySlot(), len(self.slots) if is_static else self.moving
        self.insert(slot, entity, row)
        self.moving += not is_static
        return slot

    def classify(self, slot: BodySlot, has: int, *, is_new: bool = False) -> None:
        """Record which components a body has, and move it to the matching part of the table."""
        buffer = self.buffer
        if has & ~slot.has & POSITION:
            place = buffer[slot.start + _XY_AT : slot.start + _XY_AT + _XY.size]
            buffer[slot.start + _LAST_AT : slot.start + _LAST_AT + _XY.size] = place
        slot.has = has
        _CLASS.pack_into(buffer, slot.start + _CLASS_AT, has, KINDS[has])
        if not is_new:
            self._drop_leaf(slot)
        if has & IS_STATIC:
            if slot.row < self.moving:
                self.moving -= 1
                self._swap(slot, self.slots[self.moving])
        elif slot.row >= self.moving:
            self._swap(slot, self.slots[self.moving])
            self.moving += 1
        self.version += 1
        self.touch(slot)

    def replicate(self, original: BodySlot, count: int) -> list[BodySlot]:
        """Add copies of a row in one block: the fast twin of `add` and `classify`."""
        total, size = len(self.slots), self._size
        self.reserve(total + count)
        first = total if original.has & IS_STATIC else self.moving
        self.slots += [None] * count
        displaced = self.slots[first : min(first + count, total)]
        for row, static in enumerate(displaced, max(total, first + count)):
            self._move(static, row)
        row_bytes = bytes(self.buffer[original.start : original.start + size])
        self.buffer[first * size : (first + count) * size] = row_bytes * count
        copies = self.slots[first : first + count] = [BodySlot() for _ in range(count)]
        for row, slot in enumerate(copies, first):
            slot.table, slot.row, slot.start, slot.has = self, row, row * size, original.has
        if original.has & IS_STATIC:
            self.changed_statics.update(dict.fromkeys(copies))
        else:
            self.moving, self.stale_trees = self.moving + count, -1
        self.version += 1
        return copies

    def touch(self, slot: BodySlot) -> None:
        """Note that a body's place, shape or filter was written."""
        if slot.has & IS_STATIC:
            self.changed_statics[slot] = None
        else:
            self.stale_trees = -1

    def set_shapes(self, slot: BodySlot, standing: Any, ducking: Any, is_ducking: bool) -> None:
        if self.shapes.is_due(len(self.slots)):
            self._collect_shapes()
        root = low_root = self.shapes.root(standing)
        if ducking is not standing:
            low_root = self.shapes.root(ducking)
        _INT32.pack_into(self.buffer, slot.start + _SHAPE_AT, low_root if is_ducking else root)
        _INT32.pack_into(self.buffer, slot.start + _STANDING_AT, root)
        _INT32.pack_into(self.buffer, slot.start + _DUCKING_AT, low_root)

    def delete(self, slot: Any) -> None:
        self._drop_leaf(slot)
        self.changed_statics.pop(slot, None)
        if slot.row < self.moving:
            self.moving -= 1
            if slot.row != self.moving:
                self._move(self.slots[self.moving], slot.row)
                slot.row, self.slots[self.moving] = self.moving, slot
        super().delete(slot)

    def velocity(self, slot: BodySlot, dt: float) -> tuple[float, float]:
        x, y = _XY.unpack_from(self.buffer, slot.start + _XY_AT)
        prev_x, prev_y = _XY.unpack_from(self.buffer, slot.start + _PREV_AT)
        return (x - prev_x) / dt, (y - prev_y) / dt

    def set_velocity(self, slot: BodySlot, vx: float, vy: float, dt: float) -> None:
        x, y = _XY.unpack_from(self.buffer, slot.start + _XY_AT)
        _XY.pack_into(self.buffer, slot.start + _PREV_AT, x - vx * dt, y - vy * dt)

    def place(self, rows: list[int], places: Array, speeds: Array | None, dt: float) -> None:
        """Set the positions and velocities of new bodies of one kind."""
        data, at = self.data, np.array(rows)
        is_kinematic = data["kind"][rows[0]] == KINEMATIC
        for n, axis in enumerate("xy"):
            data[axis][at] = data["last_" + axis][at] = data["prev_" + axis][at] = places[:, n]
            if speeds is not None and is_kinematic:
                data["v" + axis][at] = speeds[:, n]
            elif speeds is not None:
                data["prev_" + axis][at] -= speeds[:, n] * dt

    def teleport(self, slot: BodySlot, x: float, y: float) -> None:
        dx, dy = self.velocity(slot, 1.0)
        if dx - dx != dy - dy:  # Not finite: teleporting is how a game recovers such a body.
            dx = dy = 0.0
        for offset in (_XY_AT, _LAST_AT):
            _XY.pack_into(self.buffer, slot.start + offset, x, y)
        self.set_velocity(slot, dx, dy, 1.0)
        self.touch(slot)

    def _collect_shapes(self) -> None:
        rows = self.rows
        used = np.flatnonzero(rows["has"] & COLLIDER)
        roots = self.shapes.keep_only(np.concatenate([rows[name][used] for name in _SHAPE_FIELDS]))
        for name, renumbered in zip(_SHAPE_FIELDS, roots.reshape(3, -1), strict=True):
            rows[name][used] = renumbered

    def _drop_leaf(self, slot: BodySlot) -> None:
        (leaf,) = _INT32.unpack_from(self.buffer, slot.start + _LEAF_AT)
        if leaf != NO_NODE:
            self.dead_leaves.append(leaf)
            _INT32.pack_into(self.buffer, slot.start + _LEAF_AT, NO_NODE)

    def _swap(self, a: BodySlot, b: BodySlot) -> None:
        if a is not b:
            saved, row = bytes(self.buffer[a.start : a.start + self._size]), b.row
            self._move(b, a.row)
            a.row, a.start = row, row * self._size
            self.buffer[a.start : a.start + self._size] = saved
            self.slots[row] = a
            self._relink(a)

    def _move(self, slot: BodySlot, row: int) -> None:
        Table._move(self, slot, row)
        self._relink(slot)

    def _relink(self, slot: BodySlot) -> None:
        (leaf,) = _INT32.unpack_from(self.buffer, slot.start + _LEAF_AT)
        if leaf != NO_NODE:
            self.nodes["item"][leaf] = slot.row
        for link in slot.links:
            LINK.pack_into(link.table.buffer, link.start + LINK_AT, slot.row)
