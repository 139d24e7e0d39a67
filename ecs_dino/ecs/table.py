"""A dense structured array whose rows belong to entities."""

import functools
import struct
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.native import cells as native
from ecs_dino.ecs.words import copy_changed, mask_of, sum_rows, words_of
from ecs_dino.jit.records import NO_ROW as NO_ROW
from ecs_dino.jit.records import Array, with_room

_CODES = {"f8": "d", "f4": "f", "i8": "q", "i4": "i", "u4": "I", "u2": "H", "u1": "B", "b1": "?"}
_KEYS = np.dtype(np.complex128)  # The first two fields, as one number that numpy copies quickly.
_FEW = 200


def codec(dtype: np.dtype[Any], *names: str) -> tuple[struct.Struct, int]:
    """A Struct for neighbouring fields of a row, and the offset of the first.

    Python copies a component to and from its row through one: numpy takes several times as long.
    """
    fields: Any = dtype.fields
    order = list(fields)
    if names and order[order.index(names[0]) :][: len(names)] != list(names):
        raise TypeError(f"The fields {names} must be neighbours in their row, in this order.")
    start = end = fields[names[0]][1] if names else 0
    layout = "="
    for name in names:
        scalar, offset = fields[name]
        layout += "x" * (offset - end) + _CODES[scalar.str[1:]]
        end = offset + scalar.itemsize
    return struct.Struct(layout), start


def sorted_with_places(entities: Array) -> tuple[Array, Array]:
    """The entities in order, and where each was."""
    entities, spare_bits = np.ascontiguousarray(entities), len(entities).bit_length()
    if len(entities) < _FEW or int(entities.max()).bit_length() + spare_bits > 63:
        order = entities.argsort().astype(np.int64, copy=False)
        return entities[order], order
    # Sorting plain numbers is several times as fast as argsort. The low bits are the place.
    keys = entities << spare_bits
    keys |= np.arange(len(keys))
    keys.sort()
    return keys >> spare_bits, keys & (1 << spare_bits) - 1


def places_in(known: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each of `wanted` is in the sorted `known`, and whether it is there at all."""
    if not len(known):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), bool)
    places = known[:-1].searchsorted(wanted)
    return places, known[places] == wanted


class Slot:
    """An entity's place in a table. Components hold this, since rows move and arrays grow."""

    __slots__ = ("components", "entity", "row", "start", "table")

    entity: int
    row: int
    start: int  # Of the row, in bytes.
    table: Any
    components: dict[Any, Any]  # All of the entity's stored ones, by layout.


class BorrowTracker:
    """Tracks for how long a game may be writing, unannounced, to memory that it was lent.

    Attributes:
        is_out: It may have been written since `check_in` last found nobody holding it.
    """

    def __init__(self) -> None:
        self.is_out = False
        self._lent: weakref.ref[Array] | None = None

    def lend(self, memory: memoryview, dtype: np.dtype[Any]) -> Array:
        """Every view taken of the result keeps it alive, which is how it can tell."""
        array = None if self._lent is None else self._lent()
        if array is None:
            array = np.frombuffer(memory, dtype)
            self._lent = weakref.ref(array)
        self.is_out = True
        return array

    def check_in(self) -> None:
        self.is_out = self._lent is not None and self._lent() is not None

    def lapse(self) -> None:
        """The memory has moved, so what was lent no longer reaches it."""
        self._lent = None


class Table:
    """Attributes:
    records: The world's `Database.records`.
    era: While it stays equal, so does the meaning of any numbers in rows that are not values.
    """

    __slots__ = ("__dict__", "__weakref__", "memory")  # Machine code reads the last.
    era: Any = None

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.records: dict[int, Any] = {}
        self.data = np.zeros(16, dtype)
        self._view_data()
        self.slots: list[Any] = []
        self.version = 0  # Goes up whenever a row is added, moved or removed.
        self.borrow = BorrowTracker()
        self._sorted_at = self._cut_at = -1
        self._size = dtype.itemsize

    @property
    def rows(self) -> Array:
        return self.data[: len(self.slots)]

    @property
    def entities(self) -> Array:
        return self.columns["entity"][: len(self.slots)]

    def reserve(self, count: int) -> None:
        """Make room for `count` rows, and a last one that stays all zeros: row NO_ROW."""
        if count >= len(self.data):
            self.data = with_room(self.data, count + 1)
            self._view_data()
            self.borrow.lapse()

    def _view_data(self) -> None:
        self.buffer, self.address = self.data.view(np.uint8).data, self.data.ctypes.data
        self.words = words_of(self.data)
        self.memory = native and native.Memory(self.buffer)
        self.columns: dict[str, Array] = {
            name: self.data[name] for name in self.data.dtype.names or ()
        }
        # A memoryview reads or writes one number in a quarter of numpy's time.
        self.cells: list[Any] = [column.data for column in self.columns.values()]

    def in_entity_order(self) -> tuple[Array, Array]:
        """The entities, sorted, and their rows."""
        if self._sorted_at != self.version:
            self._sorted, self._sorted_at = sorted_with_places(self.entities), self.version
        return self._sorted

    def sides(self) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """`in_entity_order` for the simulation's entities, and for the Decorations."""
        if self._cut_at != self.version:
            entities, rows = self.in_entity_order()
            cut, self._cut_at = entities.searchsorted(FIRST_DECORATION), self.version
            self._sides = (entities[:cut], rows[:cut]), (entities[cut:], rows[cut:])
        return self._sides

    def put_rows(self, saved: Array, saved_rows: Array, rows: Array, era: Any) -> None:
        """Give some rows the values in a copy of `words`."""
        raise NotImplementedError

    def sum_rows(self) -> int:
        """A digest of the values in the simulation's rows."""
        raise NotImplementedError

    def _put_changed(self, saved: Array, saved_rows: Array, rows: Array, mask: Array) -> Array:
        """Returns the rows that were not as saved."""
        assert len(rows) == len(saved_rows)
        changed = np.empty(len(rows), np.int64)
        return changed[: copy_changed(saved, saved_rows, self.words, rows, mask, changed)]

    def delete(self, slot: Slot) -> None:
        last = self.slots[-1]
        if last is not slot:
            self._move(last, slot.row)
        self.slots.pop()
        self.version += 1

    def _move(self, slot: Any, row: int) -> None:
        """Copy a slot's row over another, and make that its row."""
        start, size = row * self._size, self._size
        self.buffer[start : start + size] = self.buffer[slot.start : slot.start + size]
        slot.row, slot.start = row, start
        self.slots[row] = slot


class ComponentTable(Table):
    """The rows of one type of component. Each starts with its entity and its shared row.

    Kernels index with those two, and `world.columns` lets a game overwrite them. So their true
    values are kept apart, and put back whenever the rows have been lent.
    """

    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__(dtype)
        self.on_change: Callable[[], None] | None = None  # As a row comes, goes or is put back.
        self._keys = np.zeros((len(self.data), 2), np.int64)
        self._view_keys()
        fields: Any = dtype.fields
        names = [name for name in fields if not name.startswith("_")]
        formats, offsets = zip(*(fields[name] for name in names), strict=True)
        layout = {"names": names, "formats": formats, "offsets": offsets, "itemsize": self._size}
        self._public = np.dtype(layout)  # type: ignore[call-overload]
        self._none = np.zeros(0, self._public)

    def _view_keys(self) -> None:
        self._key_cells, self._rows = self._keys.reshape(-1).data, self.data[:0]
        self._true_keys = self._keys.view(_KEYS)[:, 0]
        self._row_keys = np.ndarray(len(self.data), _KEYS, self.data, 0, self._size)

    @property
    def rows(self) -> Array:
        count = len(self.slots)
        if self.borrow.is_out:
            self._row_keys[:count] = self._true_keys[:count]
            self.borrow.check_in()
        if len(self._rows) != count:
            self._rows = self.data[:count]
        return self._rows

    @property
    def entities(self) -> Array:
        return self._keys[: len(self.slots), 0]

    @property
    def links(self) -> Array:
        return self._keys[:, 1]

    def lend(self) -> Array:
        """The rows, without the fields that are the engine's own."""
        if not (count := len(self.rows)):
            return self._none
        return self.borrow.lend(self.buffer, self._public)[:count]

    def reserve(self, count: int) -> None:
        super().reserve(count)
        self._keys = with_room(self._keys, len(self.data))
        self._view_keys()

    def add(self, entity: int, components: dict[Any, Any], shared_row: int = NO_ROW) -> Slot:
        """A row at the end, for the component to fill."""
        slot, row = Slot(), len(self.slots)
        if row + 1 == len(self.data):
            self.reserve(row + 1)
        slot.table, slot.entity, slot.components = self, entity, components
        slot.row, slot.start = row, row * self._size
        self.slots.append(slot)
        self._key_cells[2 * row] = self.cells[0][row] = entity
        self._key_cells[2 * row + 1] = self.cells[1][row] = shared_row
        self.version += 1
        if self.on_change is not None:
            self.on_change()
        return slot

    def delete(self, slot: Slot) -> None:
        Table.delete(self, slot)
        if self.on_change is not None:
            self.on_change()

    @functools.cached_property
    def _values(self) -> Array:
        return mask_of(self.data.dtype, [*self.columns][2:])

    def put_rows(self, saved: Array, saved_rows: Array, rows: Array, era: Any) -> None:
        if len(self._put_changed(saved, saved_rows, rows, self._values)) and self.on_change:
            self.on_change()

    def sum_rows(self) -> int:
        return sum_rows(self.words, len(self.rows), self._summed, 0)

    @functools.cached_property
    def _summed(self) -> Array:
        return np.array([[self._values, np.zeros_like(self._values)]])

    def link(self, slot: Slot, shared_row: int) -> None:
        self._key_cells[2 * slot.row + 1] = self.cells[1][slot.row] = shared_row

    def _move(self, slot: Any, row: int) -> None:
        cells = self._key_cells
        cells[2 * row], cells[2 * row + 1] = cells[2 * slot.row], cells[2 * slot.row + 1]
        Table._move(self, slot, row)
