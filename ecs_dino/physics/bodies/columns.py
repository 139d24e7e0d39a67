"""Bulk access to the bodies."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.ecs.table import codec
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.bodies.table import BodyTable

_OFFSETS = {name: codec(Body.dtype, name)[1] for name in ("x", "prev_x", "ax")}
_STRIDES = Body.dtype.itemsize, 8


class Bodies:
    """The hot components of every entity that has a Position, as numpy columns: `world.bodies`.

    Each is a writable view with a row for each body. Adding or removing entities or components
    reorders the rows and may move the arrays, so read a column again afterwards. Assigning a whole
    column, as in `bodies.position = places`, is the quickest way to fill it.
    """

    def __init__(self, tables: Tables, table: BodyTable) -> None:
        self._tables, self._table = tables, table

    def __len__(self) -> int:
        self._tables.sync_from_esper()
        return len(self._table.slots)

    def row(self, entity: int) -> int:
        """The row of an entity in every column."""
        self._tables.sync_from_esper()
        if entity not in self._table.slot_of:
            raise KeyError(f"Entity {entity} has no body: it is gone, or has no Position.")
        return self._table.slot_of[entity].row

    @property
    def entity(self) -> Array:
        """The entity of each row. Read-only."""
        count = len(self)
        return np.frombuffer(self._table.buffer.toreadonly(), Body.dtype, count)["entity"]

    @property
    def position(self) -> Array:
        """An (n, 2) array. While you hold it, each step and query must check every static."""
        return self._watched("x")

    @position.setter
    def position(self, pairs: ArrayLike) -> None:
        _copy_pairs(self.position, pairs)

    @property
    def prev_position(self) -> Array:
        """An (n, 2) array. It means something only in the rows of dynamic bodies."""
        return self._watched("prev_x")

    @prev_position.setter
    def prev_position(self, pairs: ArrayLike) -> None:
        _copy_pairs(self.prev_position, pairs)

    @property
    def acceleration(self) -> Array:
        """An (n, 2) array, cleared by each Verlet step."""
        return _pairs(len(self), self._table.data, "ax")

    @acceleration.setter
    def acceleration(self, pairs: ArrayLike) -> None:
        _copy_pairs(self.acceleration, pairs)

    @property
    def gravity_scale(self) -> Array:
        """An (n,) array. Only a `GravityScale` component carries it into `state_hash`."""
        self._tables.sync_from_esper()
        return self._table.rows["gravity_scale"]

    @gravity_scale.setter
    def gravity_scale(self, scales: ArrayLike) -> None:
        self.gravity_scale[...] = scales

    def _watched(self, first: str) -> Array:
        count, table = len(self), self._table
        return _pairs(count, table.borrow.lend(table.buffer, Body.dtype), first)


def _pairs(count: int, memory: Any, first: str) -> Array:
    return np.ndarray((count, 2), np.float64, memory, _OFFSETS[first], _STRIDES)


def _copy_pairs(column: Array, pairs: ArrayLike) -> None:
    """numpy would start a loop for each row of two. As complex numbers, they take one loop."""
    source = np.asarray(pairs, np.float64)
    if source.shape == column.shape and source.flags.c_contiguous:
        column, source = column.view(np.complex128), source.view(np.complex128)
    column[...] = source
