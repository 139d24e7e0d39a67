"""How compiled code finds another entity's components.

At first it asks Python about each entity. Once that has cost as much as listing them all would,
Python lists them, and it searches that list for as long as the list holds.
"""

from bisect import bisect_left
from typing import Any

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.matching import Match, Matcher
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.records import Array, Record
from ecs_dino.jit.user_code.access import Reference, array_at, call_python, number_of, view_at

_UNLISTED = -1
_NO_COLUMNS = 1  # In place of an address. An entity that lacks the component has 0.
_FREE_QUESTIONS, _LISTED_PER_QUESTION = 16, 32
_EXISTENCE = 0  # The number of the reference that stands for no class.


class Lookup(Record):
    """What is known about one class."""

    count: int  # Or _UNLISTED.
    entities: int  # The addresses of two arrays: the sorted entities, and the addresses of rows.
    rows: int
    last_entity: int
    last_row: int
    last_place: int


_lookups_at, _ints_at = array_at(Lookup.dtype), array_at(np.int64)


def first_at_least(ascending: Array, wanted: int) -> int:
    """A binary search with arithmetic in place of branches, which could not be predicted."""
    low, left = 0, len(ascending)
    while left > 1:
        half = left >> 1
        low += half * (ascending[low + half - 1] < wanted)
        left -= half
    return low + (left == 1 and ascending[low] < wanted)


def _row_address(run: Any, number: int, entity: int) -> int:
    lookup = _lookups_at(run.lookups, number + 1)[number]
    if entity != lookup.last_entity:
        count, row = lookup.count, 0
        if count == _UNLISTED:
            row = call_python(run, run.host, "find", (number, entity))
        elif count:
            entities = _ints_at(lookup.entities, count)
            # The first guess is right if they were spawned together; the second, if asked in order.
            place = lookup.last_place + entity - entities[lookup.last_place]
            if not (0 <= place < count and entities[place] == entity):
                place = min(lookup.last_place + 1, count - 1)
            if entities[place] != entity:
                place = min(first_at_least(entities, entity), count - 1)
            lookup.last_place = place
            row = _ints_at(lookup.rows, count)[place] if entities[place] == entity else 0
        lookup.last_entity, lookup.last_row = entity, row
    return lookup.last_row  # type: ignore[no-any-return]


def exists(world: Any, entity: int) -> bool:
    return _row_address(world.run_, _EXISTENCE, entity) != 0


def _has(world: Any, entity: int, kind: Any) -> bool:
    return True if kind is None else _row_address(world.run_, number_of(kind), entity) != 0


def has(world: Any, entity: int, a: Any, b: Any = None, c: Any = None, d: Any = None) -> bool:
    has_first = _has(world, entity, a) and _has(world, entity, b)
    return has_first and _has(world, entity, c) and _has(world, entity, d)


def get(world: Any, entity: int, component_type: Any) -> Any:
    run, number = world.run_, number_of(component_type)
    row = _row_address(run, number, entity) or call_python(run, run.host, "get", (number, entity))
    return view_at(component_type, row, run)


class _Listing:
    def __init__(self, match: Match | None, entities: Array, rows: Array) -> None:
        self.match = match
        # Compiled code gets only their addresses, and so cannot check their types.
        self.entities, self.rows = (np.ascontiguousarray(a, np.int64) for a in (entities, rows))
        self.cells = self.entities.data
        self._table: Any = match and match.parts[0].table
        self._address = self._table and self._table.address

    def holds(self, matcher: Matcher) -> bool:
        has_moved = self._table is not None and self._table.address != self._address
        return self.match is not None and not has_moved and matcher.holds(self.match)


class Lookups:
    """The rows of `Lookup` for one compiled system in one world, by the number of each class."""

    def __init__(self, world: Core, references: list[Reference]) -> None:
        self._world, self._kinds = world, [each.value for each in references]
        self.rows = Lookup.zeros(len(references))
        self.rows["count"] = _UNLISTED
        self._counts, self._last_entities, self._last_rows = (
            self.rows[name].data for name in ("count", "last_entity", "last_row")
        )
        self._listings: dict[int, _Listing] = {}
        self._questions: dict[int, int] = {}  # For each class that has been looked up.

    def forget_what_changed(self) -> None:
        is_pending = self._world._database.pending_delete
        for number in self._questions:
            listing = self._listings.get(number)
            if listing is None or is_pending or not listing.holds(self._world._matcher):
                self._listings.pop(number, None)
                self._counts[number], self._questions[number] = _UNLISTED, 0
                self._last_entities[number] = self._last_rows[number] = 0

    def hide(self, entity: int) -> None:
        """It has been despawned, but its rows stay until the loop ends."""
        for number in self._questions:
            self._last_entities[number] = self._last_rows[number] = 0
        for listing in self._listings.values():
            place = bisect_left(entities := listing.cells, entity)
            if place < len(entities) and entities[place] == entity:
                listing.rows[place] = 0

    def find(self, number: int, entity: int, hidden: dict[int, None]) -> int:
        """The address of an entity's row, or 0."""
        database, kind = self._world._database, self._kinds[number]
        asked = self._questions[number] = self._questions.get(number, 0) + 1
        if asked >= _FREE_QUESTIONS and not asked % _FREE_QUESTIONS:
            base = kind._depends_on[0] if kind and issubclass(kind, DerivedComponent) else kind
            count = len(database.members(base) if kind else database.entities)
            if asked * _LISTED_PER_QUESTION > count and not database.pending_delete:
                self._list(number, hidden)
        if entity in hidden or not database.exists(entity):
            return 0
        return self.address_in(database.entities[entity], kind) if kind else _NO_COLUMNS

    def address_in(self, held: dict[type, Any], kind: Any) -> int:
        component = held.get(kind)
        if component is None and issubclass(kind, DerivedComponent):
            component = kind._of(held, self._world.dt) and held[kind._depends_on[0]]
        if not isinstance(component, Stored) or (slot := component._slot) is None:
            return 0 if component is None else _NO_COLUMNS
        return int(slot.table.address + slot.start)

    def _list(self, number: int, hidden: dict[int, None]) -> None:
        database, kind = self._world._database, self._kinds[number]
        if kind is None:
            entities = np.sort(np.fromiter(database.entities, np.int64))
            listing = _Listing(None, entities, np.full(len(entities), _NO_COLUMNS))
        else:
            match = self._world._matcher.match((kind,))
            [part], count = match.parts, len(match.entities)
            # Unlike `world.get`, a match takes in subclasses.
            if issubclass(kind, Stored) and (
                not match.is_in_rows or count != len(database.members(kind))
            ):
                return
            table, rows = part.table, np.full(count, _NO_COLUMNS)
            if table is not None:
                rows = table.address + np.multiply(part.rows, table.data.itemsize, dtype=np.int64)
            listing = _Listing(match, match.entities, rows)
        if hidden:
            listing.rows[np.isin(listing.entities, list(hidden))] = 0
        self._listings[number] = listing
        addresses = listing.entities.ctypes.data, listing.rows.ctypes.data
        self.rows[number] = len(listing.entities), *addresses, 0, 0, 0
