"""Copies of the rows that each sleeping island depends on, compared with them bit for bit.

Every field counts unless it is listed here, so a new field wakes sleepers without an edit.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import ComponentTable, Table, places_in
from ecs_dino.ecs.words import mask_of, words_of
from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.records import NO_ROW, Array, Array1, Array2
from ecs_dino.physics.bodies.body import COLLIDER, DRIVEN, DYNAMIC, IN_FAMILY, JOINTED
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.colliders import Colliders

# What the engine itself rewrites in the row of a body at rest, or numbers afresh in a restore.
_BOOKKEEPING = (
    *("applied_ax", "applied_ay", "last_x", "last_y", "last_rotation"),
    *("shape", "ducking_shape", "leaf", "spin"),
)
_BOOKKEEPING_FLAGS = JOINTED | IN_FAMILY | DRIVEN
_ONLY_IF_DYNAMIC = "prev_x", "prev_y", "ax", "ay"
_NONE = np.empty(0, np.int64)


@kernel
def list_changed(
    live: Array2[np.uint64],
    copies: Array2[np.uint64],
    mask: Array1[np.uint64],
    rows: Array1[np.int64],
    changed: Array1[np.int64],
) -> int:
    """List the copies that differ from their `rows` of `live`, and return how many."""
    count = 0
    for n in range(len(copies)):
        row = np.uint64(rows[n])
        difference = np.uint64(row >= np.uint64(len(live)))
        for word in range(0 if difference else len(mask)):
            difference |= (live[row, word] ^ copies[n, word]) & mask[word]
        if difference:
            changed[count], count = n, count + 1
    return count


class RowCopies:
    """Some rows of one table, each as it was when an island fell asleep.

    Attributes:
        islands: The number of the island that each copy is kept for.
    """

    def __init__(self, table: Table, ignored: Iterable[str]) -> None:
        self._table, self._mask = (
            table,
            mask_of(table.data.dtype, table.columns.keys() - set(ignored)),
        )
        self._set(table.data[:0].copy(), _NONE, _NONE)

    def _set(self, copies: Array, islands: Array, rows: Array) -> None:
        self._copies, self.islands, self._rows = copies, islands, rows
        self._changed = np.empty_like(rows)

    def _rows_of(self, entities: Array) -> Array:
        known, rows = self._table.in_entity_order()
        places, is_known = places_in(known, entities)
        return np.append(rows, NO_ROW)[np.where(is_known, places, -1)]

    def add(self, entities: Array, islands: Array) -> Array:
        """Copy the rows of those entities that have one. Returns the new copies."""
        if not self._table.slots:
            return self._copies[:0]
        islands, entities = np.divmod(np.unique(islands.astype(np.int64) << 32 | entities), 1 << 32)
        found, first = self._rows_of(entities), len(self._copies)
        rows, islands = found[found != NO_ROW], islands[found != NO_ROW]
        words = np.concatenate([words_of(self._copies), words_of(self._table.rows)[rows]])
        copies: Array = words.reshape(-1).view(self._copies.dtype)
        self._set(copies, np.append(self.islands, islands), np.append(self._rows, rows))
        return copies[first:]

    def drop(self, islands: Array) -> None:
        if len(self.islands):
            kept = ~np.isin(self.islands, islands)
            self._set(self._copies.compress(kept), self.islands[kept], self._rows[kept])

    def changed_islands(self) -> Array:
        """Those for which a row has been written, or is gone."""
        if not len(self.islands) or not len(changed := self._compare()):
            return _NONE
        self._rows[changed] = self._rows_of(self._copies["entity"][changed])  # They may have moved.
        return self.islands[self._compare()]

    def _compare(self) -> Array:
        live, copies = words_of(self._table.rows), words_of(self._copies)
        return self._changed[: list_changed(live, copies, self._mask, self._rows, self._changed)]

    def save(self) -> dict[str, Any]:
        return {"copies": self._copies, "islands": self.islands}

    def restore(self, saved: dict[str, Any]) -> None:
        islands = saved["islands"].astype(np.int64)
        if (copies := saved["copies"]).dtype != self._copies.dtype:
            copies = np.zeros(len(islands), self._copies.dtype)
            for name in self._table.columns.keys() & saved["copies"].dtype.names:
                copies[name] = saved["copies"][name]
        self._set(copies, islands, np.full_like(islands, NO_ROW))


class BodyCopies(RowCopies):
    """A row names its shape by a root in the pool, which a collection or a restore changes."""

    _table: BodyTable

    def __init__(self, table: BodyTable, ignored: Iterable[str] = ()) -> None:
        super().__init__(table, (*_BOOKKEEPING, *ignored))
        self._mask ^= mask_of(table.data.dtype, (), has=_BOOKKEEPING_FLAGS)
        self._shape_keys: dict[int, object] = {}  # By the roots in the copies.
        self._era: object = table.shapes.era

    def _rows_of(self, entities: Array) -> Array:
        return self._table.rows_of(entities)

    def _roots_in(self, copies: Array) -> list[int]:
        return [*np.unique(copies["standing_shape"][copies["has"] & COLLIDER != 0]).tolist()]

    def _follow_pool(self) -> None:
        pool, copies = self._table.shapes, self._copies
        if self._era is not pool.era:
            self._era, old = pool.era, self._roots_in(copies)
            keys = [self._shape_keys[root] for root in old]
            new, used = np.array([*map(pool.find, keys)], np.uint32), copies["has"] & COLLIDER != 0
            roots = copies["standing_shape"]
            roots[used] = new[np.searchsorted(old, roots[used])]
            self._shape_keys = dict(zip(new.tolist(), keys, strict=True))

    def add(self, entities: Array, islands: Array) -> Array:
        self._follow_pool()
        copies, pool = super().add(entities, islands), self._table.shapes
        self._shape_keys |= {root: pool.key_at(root) for root in self._roots_in(copies)}
        return copies

    def changed_islands(self) -> Array:
        self._follow_pool()
        return super().changed_islands()

    def save(self) -> dict[str, Any]:
        keys = {root: self._shape_keys[root] for root in self._roots_in(self._copies)}
        return super().save() | {"shapes": keys}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self._shape_keys, self._era = saved["shapes"], None


def _component_copies(table: ComponentTable) -> RowCopies:
    """The second field is the row of the entity's body, which may move."""
    return RowCopies(table, [*table.columns][1:2])


class SleepCopies(EngineResource):
    """The copies for all of one world's sleeping islands.

    Attributes:
        sleepers: Of their bodies.
        spins: Of the Spins of those bodies and of their supports.
        supports: Of the bodies that hold them up or that they are jointed to.
        joints: Of their joints, for each type by name.
    """

    def __init__(self, colliders: Colliders) -> None:
        self._bodies = bodies = colliders.bodies
        self.sleepers, self.supports = BodyCopies(bodies), BodyCopies(bodies, _ONLY_IF_DYNAMIC)
        self.spins = _component_copies(colliders.poses.spins)
        tables = colliders.joints.tables.items()
        self.joints = {kind.__name__: _component_copies(table) for kind, table in tables}
        self._all = {"sleepers": self.sleepers, "supports": self.supports, "spins": self.spins}
        self._all |= self.joints

    def add(self, numbers: Array, contacts: Array, links: Array) -> None:
        """Take the copies for some islands that have just fallen asleep."""
        bodies = self._bodies.columns

        def among(rows: Array, values: Array) -> tuple[Array, Array]:
            """The values for the rows that are in those islands, and the island of each."""
            islands = -bodies["rest"][rows].astype(np.int64)
            is_new = np.isin(islands, numbers)
            return values[is_new], islands[is_new]

        movers = np.arange(self._bodies.moving)
        sleepers = among(movers, bodies["entity"][movers])
        bears = contacts["impulse"] + contacts["second_impulse"] > 0
        ends = np.concatenate([links["a"], links["b"], contacts["a"][bears]])
        others = np.concatenate([links["b"], links["a"], contacts["b"][bears]])
        is_fixed = bodies["kind"][others] != DYNAMIC
        supports = among(ends[is_fixed], bodies["entity"][others[is_fixed]])
        joints = among(ends[: 2 * len(links)], np.tile(links["joint"], 2))
        # They are compared before Verlet, which has by now cleared the forces.
        copies = self.sleepers.add(*sleepers)
        copies["ax"], copies["ay"] = copies["applied_ax"], copies["applied_ay"]
        self.spins.add(*np.concatenate([sleepers, supports], axis=1))["torque"] = 0
        self.supports.add(*supports)
        for each in self.joints.values():
            each.add(*joints)

    def drop(self, numbers: Array) -> None:
        for each in self._all.values():
            each.drop(numbers)

    def save(self) -> dict[str, Any]:
        return {name: each.save() for name, each in self._all.items() if len(each.islands)}

    def restore(self, saved: dict[str, Any]) -> None:
        for name, each in self._all.items():
            if name in saved:
                each.restore(saved[name])
            else:
                each.drop(each.islands)
