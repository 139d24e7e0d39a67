"""Bulk access to the bodies."""

from collections.abc import Callable

import numpy as np

from ecs_dino.ecs.table import codec
from ecs_dino.ecs.tables import Store
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import Body


class Bodies:
    """The hot components of every entity as numpy columns: `world.bodies`.

    Each is a writable view with a row for each body. Adding or removing entities or components
    reorders the rows and may move the arrays, so read a column again afterwards.
    """

    def __init__(self, store: Store, sync: Callable[[], object]) -> None:
        self._store, self._table, self._sync = store, store.bodies, sync

    def __len__(self) -> int:
        self._sync()
        return len(self._table.slots)

    def row(self, entity: int) -> int:
        """The row of an entity in every column."""
        self._sync()
        if entity not in self._store.slots:
            raise KeyError(f"Entity {entity} has no body: it is gone, or has no Position.")
        return self._store.slots[entity].row

    @property
    def entity(self) -> Array:
        """The entity of each row. Read-only."""
        self._sync()
        entities = self._table.rows["entity"]
        entities.flags.writeable = False
        return entities

    @property
    def position(self) -> Array:
        """An (n, 2) array."""
        self._table.exposed = True
        return self._pairs("x")

    @property
    def prev_position(self) -> Array:
        """An (n, 2) array. It means something only in the rows of dynamic bodies."""
        return self._pairs("prev_x")

    @property
    def acceleration(self) -> Array:
        """An (n, 2) array, cleared by each Verlet step."""
        return self._pairs("ax")

    @property
    def gravity_scale(self) -> Array:
        """An (n,) array. Only a `GravityScale` component carries it into snapshots."""
        self._sync()
        return self._table.rows["gravity_scale"]

    def _pairs(self, first: str) -> Array:
        shape, strides = (len(self), 2), (Body.dtype.itemsize, 8)
        return np.ndarray(shape, np.float64, self._table.data, codec(Body.dtype, first)[1], strides)
