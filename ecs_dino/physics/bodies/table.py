"""The table of bodies. Those that can move come first, so a step never visits the statics."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import NO_ROW, Slot, Table, codec, sorted_with_places
from ecs_dino.ecs.words import mask_of, sum_rows
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.begin import begin_bodies
from ecs_dino.physics.bodies.body import (
    ACCELERATION,
    COLLIDER,
    DYNAMIC,
    IN_FAMILY,
    IS_KINEMATIC,
    IS_STATIC,
    JOINTED,
    KINEMATIC,
    POSITION,
    PREV_POSITION,
    SPINS,
    STATIC,
    UNSIMULATED,
    Body,
)
from ecs_dino.physics.bodies.shape_pool import ShapePool
from ecs_dino.spatial.box_tree import empty_trees

EVERY_TREE = -1
_COLUMNS = Body.dtype.names or ()
_X, _Y, _PREV_X, _PREV_Y, _LEAF = map(_COLUMNS.index, ("x", "y", "prev_x", "prev_y", "leaf"))
_XY, _XY_AT = codec(Body.dtype, "x", "y")
_PREV_AT = codec(Body.dtype, "prev_x")[1]
_LAST_AT = codec(Body.dtype, "last_x")[1]
_ENTITY_AT = codec(Body.dtype, "entity")[1]
_CLASS, _CLASS_AT = codec(Body.dtype, "has", "kind", "is_character")
SHAPE_FIELDS = ("shape", "standing_shape", "ducking_shape")
_SHAPES = tuple(map(_COLUMNS.index, SHAPE_FIELDS))
# A body has these even without the components that would carry them into a save.
_ALWAYS_SAVED = ("prev_x", "prev_y", "ax", "ay", "gravity_scale", "rotation", "rest")
_LOCAL = {"leaf", "spin", "has"}  # Of `has`, only the flags that others keep for themselves.
_OWN_FLAGS = 0xFFFF ^ JOINTED ^ IN_FAMILY
_RESTORED = mask_of(Body.dtype, set(_COLUMNS) - _LOCAL, has=_OWN_FLAGS)
_RESTORED_BUT_SHAPES = _RESTORED & ~mask_of(Body.dtype, SHAPE_FIELDS)
_RESPONSE = "layer", "collides_with", "sensor", "one_way", "continuous", "friction", "restitution"
# What counts in the checksum, and the flags of the bodies in which it does.
_SUMMED = np.array([
    (mask_of(Body.dtype, names), mask_of(Body.dtype, (), has=flag))
    for flag, names in {
        0: ("gravity_scale",),
        POSITION: ("x", "y"),
        PREV_POSITION: ("prev_x", "prev_y"),
        ACCELERATION: ("ax", "ay"),
        COLLIDER: (*_RESPONSE, "mass", "rotation"),
        IS_KINEMATIC: ("vx", "vy"),
    }.items()
])  # fmt: skip


def _kind(has: int) -> int:
    if has & IS_STATIC:
        return STATIC
    if not has & POSITION:
        return UNSIMULATED
    return KINEMATIC if has & IS_KINEMATIC else DYNAMIC if has & PREV_POSITION else UNSIMULATED


KINDS = [_kind(has) for has in range(JOINTED)]


class BodySlot(Slot):
    __slots__ = ("has", "links")

    has: int
    links: list[Slot]  # The entity's rows in other tables.


class Roster:
    """The bodies that are not static. Its `version` stays the same as statics come and go."""

    def __init__(self, table: "BodyTable") -> None:
        self._table, self.version, self._sorted_at = table, 0, -1

    def in_entity_order(self) -> tuple[Array, Array]:
        if self._sorted_at != self.version:
            self._sorted = sorted_with_places(self._table.entities[: self._table.moving])
            self._sorted_at = self.version
        return self._sorted


class BodyTable(Table, EngineResource):
    """A row for each entity that has a Position.

    Attributes:
        slot_of: Each entity's slot.
        moving: How many rows, from the first, are not static.
        positions: Each row's x and y as one complex number, which numpy copies quickly.
        has_platforms: False only if no solid collider is moved by the game.
        has_mixed_masses: As the step began, one body was a heavy load for another.
        is_integrated: `applied_ax` and `applied_ay` hold this step's accelerations.
        are_turned: The bodies that spin have been turned in this step.
    """

    __slots__ = ("stale_trees",)  # Machine code writes it.
    is_in_snapshots = False

    def __init__(self, records: dict[int, Any], refresh_shapes: Callable[[Any], None]) -> None:
        super().__init__(Body.dtype)
        self.records, self._refresh_shapes = records, refresh_shapes
        blank = Body.zeros(1)
        blank["gravity_scale"], blank["mass"], blank["leaf"] = 1, 1, NO_ROW
        self.blank = blank.tobytes()
        self.slot_of: dict[int, BodySlot] = {}
        self.moving = 0
        self.shapes = ShapePool()
        self.roster = Roster(self)
        self.set_nodes(empty_trees())
        self.has_platforms, self.is_integrated, self.are_turned = False, True, True
        self.has_mixed_masses = False
        self.joints_version = 0  # Goes up whenever the joints change which bodies they name.
        self._kind_changes = 0
        # What the box trees have yet to learn.
        self.dead_leaves: list[int] = []
        self.changed_statics: dict[BodySlot, None] = {}
        self.stale_trees = 0
        self.unsettled: set[BodySlot] = set()

    def _view_data(self) -> None:
        super()._view_data()
        self._movers = self.data[:0]
        self.positions = np.ndarray(
            len(self.data), np.complex128, self.data, _XY_AT, self.data.strides
        )

    def set_nodes(self, nodes: Array) -> None:
        """Those of the box trees, whose leaves name rows."""
        self.nodes, self._items = nodes, nodes["item"].data

    @property
    def movers(self) -> Array:
        if len(self._movers) != self.moving:
            self._movers = self.data[: self.moving]
        return self._movers

    @property
    def stamp(self) -> int:
        """While this stays the same, so do the row and the kind of every body."""
        return self.version + self._kind_changes

    def rows_of(self, entities: Array) -> Array:
        """The row of each entity, or NO_ROW."""
        distinct, which = np.unique(entities, return_inverse=True)
        slots = map(self.slot_of.get, distinct.tolist())
        rows = np.array([NO_ROW if slot is None else slot.row for slot in slots], np.int64)
        return rows[which].reshape(entities.shape)

    def begin_step(self, world: object) -> None:
        self._kind_changes += 1
        self.is_integrated = self.are_turned = self.has_mixed_masses = False
        if self.moving:
            broken, self.has_platforms, self.has_mixed_masses = begin_bodies(self.movers)
            if broken != NO_ROW:
                self.check_finite(broken)

    def note_moves(self, kinds_changed: bool = False) -> None:
        """A kernel has moved some of the bodies that are not static."""
        self.stale_trees = EVERY_TREE
        self._kind_changes += kinds_changed

    def infer_accelerations(self, dt: float) -> None:
        """Work out what a game's own integrator applied, from how each body's velocity changed."""
        if self.is_integrated:
            return
        self.is_integrated, movers = True, self.movers
        has_moved = (movers["prev_x"] == movers["last_x"]) & (movers["prev_y"] == movers["last_y"])
        has_moved &= movers["kind"] == DYNAMIC
        for axis in "xy":
            change = movers[axis] - movers[f"prev_{axis}"] - movers[f"applied_a{axis}"]
            is_real = has_moved & (np.abs(change) > ROUNDING)
            movers[f"applied_a{axis}"] = np.where(is_real, change / (dt * dt), 0)

    def save(self) -> dict[str, Array]:
        rows = self.rows
        simulated = rows["entity"] < FIRST_DECORATION
        return {name: rows[name][simulated] for name in ("entity", *_ALWAYS_SAVED)}

    def restore(self, saved: dict[str, Array]) -> None:
        rows = self.rows_of(saved["entity"])
        for name in _ALWAYS_SAVED:
            self.data[name][rows] = saved[name]

    @property
    def era(self) -> Any:
        return self.shapes.era

    def put_rows(self, saved: Array, saved_rows: Array, rows: Array, era: Any) -> None:
        has_roots = era is self.era
        mask = _RESTORED if has_roots else _RESTORED_BUT_SHAPES
        if len(changed := self._put_changed(saved, saved_rows, rows, mask)):
            self.note_moves(kinds_changed=True)
            self.shapes.note_change()  # So that the Poses are made again.
            self.has_platforms = True
            for row in changed[changed >= self.moving].tolist():
                self.touch(self.slots[row])
        for row in () if has_roots else rows.tolist():
            self._refresh_shapes(self.slots[row].components)
            self.touch(self.slots[row])

    def sum_rows(self) -> int:
        return sum_rows(self.words, len(self.slots), _SUMMED, _ENTITY_AT // 8)

    def check_finite(self, row: int) -> None:
        """Raise if a kernel has reported a row, and not NO_ROW."""
        if row != NO_ROW:
            body = self.data[row]
            raise ValueError(
                f"Entity {body['entity']} is not finite: Position ({body['x']}, {body['y']}), "
                f"PrevPosition ({body['prev_x']}, {body['prev_y']}), Acceleration ({body['ax']}, "
                f"{body['ay']}), gravity scale {body['gravity_scale']}. Mend or despawn it."
            )

    def add(self, entity: int, components: dict[Any, Any], is_static: bool) -> BodySlot:
        """A row in the right part of the table, for the caller to fill."""
        slot = self.slot_of[entity] = BodySlot()
        slots, row = self.slots, len(self.slots)
        if row + 1 == len(self.data):
            self.reserve(row + 1)
        slots.append(slot)
        if not is_static:
            if row != self.moving:
                self._move(slots[self.moving], row)
                slots[row := self.moving] = slot
            self.moving += 1
            self.roster.version += 1
        slot.table, slot.entity, slot.components = self, entity, components
        slot.row, slot.start, slot.has, slot.links = row, row * self._size, 0, []
        self.version += 1
        return slot

    def add_blank(self, entity: int, components: dict[Any, Any], is_static: bool) -> BodySlot:
        """For `classify` to complete."""
        slot = self.add(entity, components, is_static)
        self.blank_out(slot, 0, self._size)
        self.columns["entity"][slot.row] = entity
        return slot

    def classify(self, slot: BodySlot, has: int, is_character: bool) -> None:
        """Record which components a body has, and move it to the matching part of the table."""
        had, slot.has, kind = slot.has, has, KINDS[has]
        self.roster.version += slot.row < self.moving or kind != STATIC
        if (had | has) & SPINS:
            self.shapes.note_change()
        _CLASS.pack_into(self.buffer, slot.start + _CLASS_AT, has, kind, is_character)
        if had:
            self._drop_leaf(slot)
        else:
            self._copy_position(slot, _LAST_AT)
        if has & SPINS:
            self.columns["last_rotation"][slot.row] = self.columns["rotation"][slot.row]
        if not has & PREV_POSITION and (not had or had & PREV_POSITION):
            self._copy_position(slot, _PREV_AT)
        if kind == STATIC:
            if slot.row < self.moving:
                self.moving -= 1
                self._swap(slot, self.slots[self.moving])
        elif slot.row >= self.moving:
            self._swap(slot, self.slots[self.moving])
            self.moving += 1
        self.version += 1
        self.touch_collider(slot)

    def replicate(self, original: BodySlot, entities: list[int]) -> list[BodySlot]:
        """Add copies of a row in one block: the fast twin of `add` and `classify`."""
        count, total, size = len(entities), len(self.slots), self._size
        self.reserve(total + count)
        first = total if original.has & IS_STATIC else self.moving
        self.slots += [None] * count
        displaced = self.slots[first : min(first + count, total)]
        for row, static in enumerate(displaced, max(total, first + count)):
            self._move(static, row)
        row_bytes = bytes(self.buffer[original.start : original.start + size])
        self.buffer[first * size : (first + count) * size] = row_bytes * count
        self.data["entity"][first : first + count] = entities
        copies = self.slots[first : first + count] = [BodySlot() for _ in range(count)]
        for row, (slot, entity) in enumerate(zip(copies, entities, strict=True), first):
            slot.table, slot.row, slot.start, slot.has = self, row, row * size, original.has
            slot.entity, slot.links, self.slot_of[entity] = entity, [], slot
        if original.has & IS_STATIC:
            self.changed_statics.update(dict.fromkeys(copies))
            self.unsettled.update(copies if original.has & PREV_POSITION else ())
        else:
            self.moving, self.stale_trees = self.moving + count, EVERY_TREE
            self.roster.version += 1
        self.version += 1
        return copies

    def touch(self, slot: BodySlot) -> None:
        """Note that a body's place was written."""
        if not slot.has & IS_STATIC:
            self.stale_trees = EVERY_TREE
        else:
            self.changed_statics[slot] = None
            if slot.has & PREV_POSITION:
                self.unsettled.add(slot)

    def note_any_write(self) -> None:
        """The game may have written any position, through `world.bodies`."""
        self.stale_trees = EVERY_TREE
        rows = np.flatnonzero(self.rows["has"][self.moving :] & PREV_POSITION) + self.moving
        self.unsettled.update(map(self.slots.__getitem__, rows.tolist()))

    def settle_statics(self) -> None:
        """Bring to rest the statics that have a PrevPosition. A mere query must not change that."""
        while self.unsettled:
            if (slot := self.unsettled.pop()).has & IS_STATIC:
                self._copy_position(slot, _PREV_AT)

    def touch_collider(self, slot: BodySlot) -> None:
        """Note that a body's shape or its part in collisions was written."""
        if slot.has & COLLIDER and STATIC < KINDS[slot.has] < DYNAMIC:
            self.has_platforms = True
        self.touch(slot)

    def set_shapes(self, slot: BodySlot, roots: tuple[int, int, int]) -> None:
        for column, root in zip(_SHAPES, roots, strict=True):
            self.cells[column][slot.row] = root

    def blank_out(self, slot: BodySlot, start: int, size: int) -> None:
        """Give some bytes of a row the values that they have in a new one."""
        at = slot.start + start
        self.buffer[at : at + size] = self.blank[start : start + size]

    def delete(self, slot: Any) -> None:
        self._drop_leaf(slot)
        if self.changed_statics or self.unsettled:
            self.changed_statics.pop(slot, None)
            self.unsettled.discard(slot)
        del self.slot_of[slot.entity]
        if slot.row < self.moving:
            self.moving -= 1
            self.roster.version += 1
            if slot.row != self.moving:
                self._move(self.slots[self.moving], slot.row)
                slot.row, self.slots[self.moving] = self.moving, slot
        Table.delete(self, slot)

    def velocity(self, slot: BodySlot, dt: float) -> tuple[float, float]:
        cells, row = self.cells, slot.row
        dx, dy = cells[_X][row] - cells[_PREV_X][row], cells[_Y][row] - cells[_PREV_Y][row]
        return dx / dt, dy / dt

    def set_velocity(self, slot: BodySlot, vx: float, vy: float, dt: float) -> None:
        cells, row, self.stale_trees = self.cells, slot.row, EVERY_TREE
        cells[_PREV_X][row] = cells[_X][row] - vx * dt
        cells[_PREV_Y][row] = cells[_Y][row] - vy * dt

    def place(self, entities: list[int], places: Array, speeds: Array | None, dt: float) -> None:
        """Set the positions and velocities of new bodies of one kind."""
        data, at = self.data, np.array([self.slot_of[entity].row for entity in entities])
        is_kinematic = data["kind"][at[0]] == KINEMATIC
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

    def _copy_position(self, slot: BodySlot, offset: int) -> None:
        buffer, start = self.buffer, slot.start
        _XY.pack_into(buffer, start + offset, *_XY.unpack_from(buffer, start + _XY_AT))

    def collect_shapes(self) -> None:
        """Drop from the pool those that no body has."""
        rows = self.rows
        np.copyto(rows["shape"], rows["standing_shape"], where=rows["has"] & SPINS != 0)
        used = np.flatnonzero(rows["has"] & COLLIDER)
        roots = self.shapes.keep_only(np.concatenate([rows[name][used] for name in SHAPE_FIELDS]))
        for name, renumbered in zip(SHAPE_FIELDS, roots.reshape(3, -1), strict=True):
            rows[name][used] = renumbered

    def _drop_leaf(self, slot: BodySlot) -> None:
        if (leaf := self.cells[_LEAF][slot.row]) != NO_ROW:
            self.dead_leaves.append(leaf)
            self.cells[_LEAF][slot.row] = NO_ROW

    def _swap(self, a: BodySlot, b: BodySlot) -> None:
        if a is not b:
            saved, row = bytes(self.buffer[a.start : a.start + self._size]), b.row
            self._move(b, a.row)
            a.start = row * self._size
            self.buffer[a.start : a.start + self._size] = saved
            self._move(a, row)

    def _move(self, slot: BodySlot, row: int) -> None:
        """Also tells the box trees and the entity's other rows."""
        Table._move(self, slot, row)
        if (leaf := self.cells[_LEAF][row]) != NO_ROW:
            self._items[leaf] = row
        for link in slot.links:
            link.table.link(link, row)
