"""Which entities have some types of component and lack others, and where their rows are."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.esper_bridge import Database
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.table import NO_ROW, ComponentTable, places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array

Types = tuple[type, ...]
_WITH_FIELDS = Stored, DerivedComponent
NO_ENTITIES = np.frombuffer(b"", np.int64)  # Read-only.


@functools.lru_cache(256)
def has_own_table(kind: type) -> bool:
    return issubclass(kind, Stored) and not kind._layout.is_shared


@functools.lru_cache(256)
def is_in_shared_row(kind: type) -> bool:
    return issubclass(kind, DerivedComponent) or (
        issubclass(kind, Stored) and kind._layout.is_shared
    )


class MatchedRows:
    """One type's components on some entities.

    Attributes:
        table: The one that holds all their `rows`, or None if they must be reached as objects.
    """

    def __init__(self, matcher: "Matcher", kind: Any, entities: Array, table: Any, rows: Array):
        self.matcher, self.kind, self.entities = matcher, kind, entities
        self.table, self.rows, self.dt = table, rows, matcher.dt
        self.is_plain = not issubclass(kind, _WITH_FIELDS)

    @functools.cached_property
    def index(self) -> Array | slice:
        """The rows, as a slice if they are side by side, which numpy copies faster."""
        rows = self.rows
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all():
            return slice(int(rows[0]), int(rows[-1]) + 1)
        return rows

    def read(self, column: str, dtype: Any = np.float64) -> Array:
        found: Array = self.table.columns[column][self.index]
        return found.astype(dtype) if found.base is not None or found.dtype != dtype else found

    def components(self) -> list[Any]:
        matcher, kind, entities = self.matcher, self.kind, self.entities.tolist()
        if issubclass(kind, Stored):
            held, layout = matcher.tables.held, kind._layout
            return [held[entity][layout] for entity in entities]
        present = matcher.database.entities
        if issubclass(kind, DerivedComponent):
            return [kind._of(present[entity], matcher.dt) for entity in entities]
        return [present[entity][kind] for entity in entities]

    @functools.cached_property
    def kept_components(self) -> list[Any]:
        """For a loop in every step. They hold for as long as the match does."""
        return self.components()

    def subset(self, chosen: Array) -> Self:
        return type(self)(
            self.matcher, self.kind, self.entities[chosen], self.table, self.rows[chosen]
        )


class Match:
    """The matching entities in id order, and a `MatchedRows` for each type.

    Attributes:
        is_in_rows: All its stored components are in rows that one compiled loop can index.
    """

    def __init__(self, entities: Array, parts: list[MatchedRows]) -> None:
        self.entities, self.parts = entities, parts
        self.is_in_rows = all(p.table is not None or not issubclass(p.kind, Stored) for p in parts)
        self.held_at = -1  # The database's version when it was last checked.
        self.versions: list[tuple[Any, int]] = []  # Of the tables that it relies on.
        self.members: list[tuple[type, Array]] = []  # And the types that it looked up in esper.

    @functools.cached_property
    def entity_list(self) -> list[int]:
        return list(self.entities.tolist())


class Matcher:
    """Unlike esper's queries, a stored type also matches those subclasses that share its table."""

    def __init__(self, database: Database, tables: Tables, dt: float) -> None:
        self.database, self.tables, self.dt = database, tables, dt
        self._known: dict[tuple[Types, Types], Match] = {}

    def match(self, kinds: Types, without: Types = ()) -> Match:
        if self.tables.changed:
            self.tables.sync_from_esper()
        found = self._known.get((kinds, without))
        if found is None or (found.held_at != self.database.version and not self.holds(found)):
            self.database.require_open()
            found = self._known[kinds, without] = _Search(self, kinds, without).result()
        return found

    def holds(self, match: Match) -> bool:
        if match.held_at == self.database.version:
            return True
        for table, version in match.versions:
            if table.version != version:
                return False
        for kind, members in match.members:
            if self.database.cache.get(kind) is not members:
                return False
        match.held_at = self.database.version
        return True


class _Search:
    def __init__(self, matcher: Matcher, kinds: Types, without: Types) -> None:
        self._matcher, self._kinds, self._without = matcher, kinds, without
        self._shared: Any = matcher.tables.shared
        self._tables: list[Any] = []
        self._members: list[tuple[type, Array]] = []
        self._rows: dict[Any, Array] = {}  # By type; those in the shared table are under None.

    def result(self) -> Match:
        for kind in filter(has_own_table, self._kinds):
            if not (table := self._matcher.tables.table(kind)).slots:
                return self._nobody(table)
            if self._without and self._are_all_excluded(table):
                return self._nobody(table, self._shared.with_position)
        needs_shared = any(map(is_in_shared_row, (*self._kinds, *self._without)))
        self._placed: Any = self._shared.with_position if needs_shared else None
        entities = self._candidates(needs_shared)
        if needs_shared:
            self._tables += self._placed, self._shared.without_position
        unchecked = [kind for kind in self._kinds if kind not in self._rows or _is_subclass(kind)]
        masks = [self._has(kind, entities) for kind in unchecked]
        masks += [~self._has(kind, entities) for kind in self._without]
        if masks and not _all(kept := functools.reduce(np.logical_and, masks)):
            entities, self._rows = entities[kept], {k: v[kept] for k, v in self._rows.items()}
        entities = entities.view()
        entities.setflags(write=False)
        match = Match(entities, [self._locate(kind, entities) for kind in self._kinds])
        match.versions = [(table, table.version) for table in self._tables]
        match.members = self._members
        return match

    def _are_all_excluded(self, table: ComponentTable) -> bool:
        """As is usual for the second of two systems, one with a component and one without."""
        kind: Any = self._without[0]
        if not is_in_shared_row(kind) or _is_subclass(kind):
            return False
        found = kind._is_in(self._shared.with_position, table.links[: len(table.slots)])
        return found is not None and np.count_nonzero(found) == len(found)

    def _nobody(self, *tables: Any) -> Match:
        """It holds until those change, so a system with no entities costs next to nothing."""
        self._rows = dict.fromkeys((None, *self._kinds), NO_ENTITIES)
        match = Match(NO_ENTITIES, [self._locate(kind, NO_ENTITIES) for kind in self._kinds])
        match.versions = [(table, table.version) for table in tables]
        return match

    def _candidates(self, needs_shared: bool) -> Array:
        """Start from the shortest list that is quick to get."""
        kinds, tables = self._kinds, self._matcher.tables
        if own := [kind for kind in kinds if has_own_table(kind)]:
            listed = list(map(tables.table, own))
            entities, rows = _intersect(listed)
            self._tables += listed
            self._rows = dict(zip(own, rows, strict=True))
            if needs_shared:
                self._rows[None] = listed[0].links[rows[0]]
                self._placed = self._shared.part_with(self._rows[None])
            return entities
        is_placed = needs_shared and (
            not self._shared.without_position.slots or _has_derived(kinds)
        )
        if is_placed and all(map(is_in_shared_row, kinds)):
            self._placed = self._shared.candidates(kinds, self._without)
            placed, self._rows[None] = self._placed.in_entity_order()
            return np.asarray(placed)
        real = [kind for kind in kinds if not issubclass(kind, DerivedComponent)]
        rarest = min(real, key=lambda kind: len(self._matcher.database.members(kind)))
        members = self._sorted_members(rarest)
        if needs_shared:
            self._rows[None] = self._shared.with_position.rows_of(members)
        return members

    def _has(self, kind: Any, entities: Array) -> Array:
        if has_own_table(kind) and not _is_subclass(kind):
            self._tables.append(table := self._matcher.tables.table(kind))
            return places_in(table.in_entity_order()[0], entities)[1]
        if is_in_shared_row(kind) and not _is_subclass(kind):
            found: Array | None = kind._is_in(self._shared.with_position, self._rows[None])
            if found is not None:
                if self._shared.without_position.slots and not issubclass(kind, DerivedComponent):
                    strays = self._rows[None] == NO_ROW
                    found[strays] = places_in(self._sorted_members(kind), entities[strays])[1]
                return found
        return places_in(self._sorted_members(kind), entities)[1]

    def _sorted_members(self, kind: type) -> Array:
        members = self._matcher.database.sorted_members(kind)
        self._members.append((kind, members))
        return members

    def _locate(self, kind: Any, entities: Array) -> MatchedRows:
        table, rows = None, entities
        if has_own_table(kind):
            table, rows = self._matcher.tables.table(kind), self._rows[kind]
        elif is_in_shared_row(kind):
            rows = self._rows[None]
            table = (
                None
                if self._shared.without_position.slots and NO_ROW in rows
                else self._shared.with_position
            )
        return MatchedRows(self._matcher, kind, entities, table, rows)


def _intersect(tables: Sequence[ComponentTable]) -> tuple[Array, list[Array]]:
    """The entities that are in all the tables, sorted, and their rows in each."""
    listed = [table.in_entity_order() for table in tables]
    entities = min((theirs for theirs, _ in listed), key=len)
    rows, has_all = [], None
    for theirs, order in listed:
        if theirs is entities or (len(theirs) == len(entities) and _all(theirs == entities)):
            rows.append(order)
        else:
            places, is_there = places_in(theirs, entities)
            rows.append(order[places])
            has_all = is_there if has_all is None else has_all & is_there
    if has_all is None or _all(has_all):
        return entities, rows
    return entities[has_all], [each[has_all] for each in rows]


def _all(truths: Array) -> bool:
    return b"\0" not in truths.tobytes()  # `all` takes ten times as long to begin.


@functools.lru_cache(256)
def _is_subclass(kind: type) -> bool:
    return issubclass(kind, Stored) and kind._layout.owner is not kind


def _has_derived(kinds: Sequence[type]) -> bool:
    return any(issubclass(kind, DerivedComponent) for kind in kinds)
