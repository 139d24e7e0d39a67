"""A dense structured array whose rows belong to entities."""

import struct
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array, with_room

_CODES = {"f8": "d", "f4": "f", "i8": "q", "i4": "i", "u4": "I", "u1": "B", "b1": "?"}


def codec(dtype: np.dtype[Any], *names: str) -> tuple[struct.Struct, int]:
    """A Struct for neighbouring fields of a row, and the offset of the first.

    Python reads and writes single rows through these: numpy takes several times as long.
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


class Slot:
    """An entity's place in a table. Components hold this, since rows move and arrays grow."""

    __slots__ = ("entity", "row", "start", "table")

    entity: int
    row: int
    start: int  # Of the row, in bytes.
    table: Any


class Table:
    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.data = np.zeros(16, dtype)
        self.buffer = self.data.view(np.uint8).data
        self.blank = bytes(dtype.itemsize)
        self.slots: list[Any] = []
        self.version = 0  # Goes up whenever a row is added, moved or removed.
        self._size = dtype.itemsize
        self._entity, self._entity_at = codec(dtype, "entity")

    @property
    def rows(self) -> Array:
        return self.data[: len(self.slots)]

    def reserve(self, count: int) -> None:
        if count > len(self.data):
            self.data = with_room(self.data, count)
            self.buffer = self.data.view(np.uint8).data

    def insert(self, slot: Slot, entity: int, row: int) -> None:
        """Give a slot a blank row. Whatever was there moves to the end."""
        end = len(self.slots)
        if end == len(self.data):
            self.reserve(end + 1)
        self.slots.append(slot)
        if row != end:
            self._move(self.slots[row], end)
            self.slots[row] = slot
        start = row * self._size
        slot.table, slot.entity, slot.row, slot.start = self, entity, row, start
        self.buffer[start : start + self._size] = self.blank
        self._entity.pack_into(self.buffer, start + self._entity_at, entity)
        self.version += 1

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
