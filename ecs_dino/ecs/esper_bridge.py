"""The only use of esper's private state.

esper keeps its current world in module variables, and the others in a table by name. A `Database`
owns one such set of variables, and lends it to esper only inside `with database:`. So a world is
freed like any other object, and its own methods need no switching. The containers are subclasses
that note which entities plain esper calls have changed.
"""

import itertools
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import esper
import numpy as np

from ecs_dino.jit.records import Array

Components = dict[type, Any]

_names = (f"ecs_dino-{number}" for number in itertools.count(1))
_turn = threading.RLock()  # There is one current world for all threads.
_turns_taken = 0
_add_quietly, _discard_quietly = set[int].add, set[int].discard  # Past those of `_Members`.
PATIENCE = 120.0  # Seconds. Longer than any compile, which also runs inside a world.


class _Ids:
    """Stands in for esper's `itertools.count`, which can be neither read nor set."""

    upcoming = 1

    def __next__(self) -> int:
        self.upcoming += 1
        return self.upcoming - 1


class _Members(set[int]):
    """The entities that have one type of component."""

    changed: set[int]
    dependents: dict[tuple[int, Any], dict[Any, Any]]  # Caches that rely on it, by id and key.

    def add(self, entity: int) -> None:
        self.changed.add(entity)
        self.forget()
        super().add(entity)

    def discard(self, entity: Any) -> None:
        self.changed.add(entity)
        self.forget()
        super().discard(entity)

    def forget(self) -> None:
        for (_, key), cache in self.dependents.items():
            cache.pop(key, None)
        self.dependents.clear()

    def __iter__(self) -> Iterator[int]:
        # A set's own order follows its history, which a restore loses.
        return iter(sorted(super().__iter__()))


class _Index(dict[type, _Members]):
    def __init__(self, changed: set[int], ids: _Ids) -> None:
        self._changed, self._ids = changed, ids

    def __setitem__(self, kind: type, entities: set[int]) -> None:
        members = _Members(entities)
        members.changed, members.dependents = self._changed, {}
        super().__setitem__(kind, members)

    def __missing__(self, kind: type) -> _Members:
        self[kind] = set()
        return self[kind]

    def clear(self) -> None:
        """Only `esper.clear_database` calls this, just after it has replaced the counter."""
        self._changed.update(*self.values())
        for members in self.values():
            members.forget()
        super().clear()
        self._ids.upcoming = 1
        vars(esper)["_entity_count"] = self._ids


class Cache(dict[Any, Any]):
    """Results that are dropped as soon as a type that they rely on is added or removed anywhere."""

    def __init__(self, index: _Index) -> None:
        self._index = index

    def __setitem__(self, key: Any, value: Any) -> None:
        """As esper does it, by a type or a tuple of them."""
        self.keep(key, value, key if isinstance(key, tuple) else [key])

    def keep(self, key: Any, value: Any, kinds: Iterable[type]) -> Any:
        for kind in kinds:
            self._index[kind].dependents[id(self), key] = self
        super().__setitem__(key, value)
        return value


class _Answers(Cache):
    """One of esper's own. It knows no views such as `Velocity`, so their answers are filled in."""

    query: Callable[[], Any]  # A weak reference to the world's.

    def __setitem__(self, key: Any, value: Any) -> None:
        kinds = key if isinstance(key, tuple) else (key,)
        relied_on = [each for kind in kinds for each in getattr(kind, "_depends_on", ())]
        if relied_on:  # esper goes on to return this very list.
            rows = self.query()(*kinds)
            value[:] = [(row[0], row[1:]) for row in rows] if kinds is key else rows
        self.keep(key, value, [*kinds, *relied_on])


class Database:
    """One world's entities, in esper's own form.

    Attributes:
        entities: The components of each, by the type under which they were added.
        changed: The entities whose components plain esper calls have changed.
        pending_delete: Those that await `esper.delete_entity`'s deferred removal.
        processors: Those added with `esper.add_processor`.
        records: What snapshots have learnt of each entity. One is dropped as its entity changes.
    """

    def __init__(self) -> None:
        self.name, self.ids = next(_names), _Ids()
        self.entities: dict[int, Components] = {}
        self.changed: set[int] = set()
        self.pending_delete: set[int] = set()
        self.processors: list[esper.Processor] = []
        self.records: dict[int, Any] = {}
        self.is_closed = False
        self.version = 0  # Goes up with any change that has been made here or taken from `changed`.
        self._index = _Index(self.changed, self.ids)
        self.cache = Cache(self._index)
        self._by_type, self._by_types = _Answers(self._index), _Answers(self._index)
        self._variables: Any = (
            *(
                self.ids,
                self._index,
                self.entities,
                self.pending_delete,
                self._by_type,
                self._by_types,
            ),
            *(self.processors, {}, False, {}, {}),
        )
        self._outer: list[str] = []

    def answer_with(self, query: Callable[..., Any]) -> None:
        """Give esper's queries the world's method, for what they cannot find themselves."""
        self._by_type.query = self._by_types.query = weakref.WeakMethod(query)

    def __enter__(self) -> None:
        if not _turn.acquire(False):
            _wait_for_turn()
        try:
            self.make_current()
        except BaseException:
            _turn.release()
            raise

    def __exit__(self, *exception: object) -> None:
        try:
            self.step_aside()
        finally:
            _turn.release()

    def make_current(self) -> None:
        """Have plain esper calls address this world, without keeping other threads out."""
        global _turns_taken
        if self.is_closed:
            self.require_open()
        _turns_taken += 1
        if not self._outer:
            esper._context_map[self.name] = self._variables
        self._outer.append(outer := esper.current_world)
        if outer != self.name:
            esper.switch_world(self.name)

    def step_aside(self) -> None:
        """Undo one `make_current`."""
        outer = self._outer.pop()
        if outer != esper.current_world:
            esper.switch_world(outer)
        if not self._outer:
            self._variables = esper._context_map.pop(self.name)
            if self.is_closed:
                self.close()

    def close(self) -> None:
        """Let go of the components, as soon as esper is not using them."""
        self.is_closed, self.version = True, self.version + 1
        if not self._outer:
            for container in (
                self.entities,
                self.records,
                self.cache,
                self._by_type,
                self._by_types,
                self.processors,
            ):
                container.clear()
            dict.clear(self._index)

    def require_open(self) -> None:
        if self.is_closed:
            raise RuntimeError("This world is closed.")

    def exists(self, entity: int) -> bool:
        return entity in self.entities and entity not in self.pending_delete

    def members(self, kind: type) -> set[int]:
        """The entities that have a type of component."""
        return self._index.get(kind) or set()

    def kinds(self) -> list[type]:
        """Those that are in use."""
        return [kind for kind, members in self._index.items() if members]

    def sorted_members(self, kind: type) -> Array:
        """It is the same array for as long as they are the same components."""
        found: Array | None = self.cache.get(kind)
        if found is None:
            members = self.members(kind)
            found = self.cache[kind] = np.sort(np.fromiter(set.__iter__(members), np.int64))
        return found

    # What follows does as esper does, and leaves `changed` alone.

    def create(self, entity: int, components: Components) -> None:
        """Make an entity, or give one that exists all that it had and more."""
        index, before = self._index, self.entities.get(entity)
        for kind in components:
            if before is None or kind not in before or before[kind] is not components[kind]:
                _add_quietly(members := index[kind], entity)
                if members.dependents:
                    members.forget()
        if before is not None:
            self.records.pop(entity, None)
        self.entities[entity] = components
        self.version += 1

    def create_alike(self, entities: list[int], components: list[Components]) -> None:
        """The fast twin of `create`, for new entities that all have the same types."""
        for kind in components[0]:
            self._index[kind].update(entities)
            self._index[kind].forget()
        self.entities.update(zip(entities, components, strict=True))
        self.version += 1

    def delete(self, entity: int) -> None:
        index, self.version = self._index, self.version + 1
        if self.records:
            self.records.pop(entity, None)
        for kind in self.entities.pop(entity):
            _discard_quietly(members := index[kind], entity)
            if members.dependents:
                members.forget()

    def remove(self, entity: int, kinds: Iterable[type]) -> None:
        self.version += 1
        self.records.pop(entity, None)
        for kind in kinds:
            del self.entities[entity][kind]
            _discard_quietly(self._index[kind], entity)
            self._index[kind].forget()

    def take_changed(self) -> list[int]:
        changed = sorted(self.changed)
        self.changed.clear()
        self.version += 1
        for entity in changed if self.records else ():
            self.records.pop(entity, None)
        # `esper.add_component` lists a missing entity before it raises, which breaks every query.
        if gone := [entity for entity in changed if entity not in self.entities]:
            for members in self._index.values():
                members.difference_update(gone)
        return changed

    def delete_pending(self) -> None:
        """As `esper.clear_dead_entities`, but an entity that is already gone is no error."""
        for entity in self.pending_delete & self.entities.keys():
            self.delete(entity)
            self.changed.add(entity)
        self.pending_delete.clear()


def _wait_for_turn() -> None:
    seen = None
    while seen != _turns_taken:
        seen = _turns_taken
        if _turn.acquire(timeout=PATIENCE):
            return
    raise RuntimeError(
        f"Another thread has been inside one step or `with world:` block for {PATIENCE:g} s. "
        "Worlds take turns with esper, so do not wait there for a thread that uses a World."
    )


def check_assumptions() -> None:
    """Raise unless plain esper calls and a Database see each other's changes."""
    database = Database()
    try:
        with database:
            database.create(next(database.ids), {int: 7, str: ""})
            made = esper.create_entity(8, "")
            holds = (made, database.take_changed(), database.entities[2]) == (
                2,
                [2],
                {int: 8, str: ""},
            )
            holds &= esper.get_component(int) == [(1, 7), (2, 8)]
            holds &= len(esper.get_components(int, str)) == 2
            database.delete(1)
            holds &= len(esper.get_component(int)) == len(esper.get_components(int, str)) == 1
            esper.delete_entity(2)
            esper.add_processor(processor := esper.Processor())
            holds &= (database.pending_delete, database.processors) == ({2}, [processor])
            esper.clear_database()
            holds &= database.take_changed() == [2]
            holds &= (esper.create_entity(), database.ids.upcoming) == (1, 2)
    except (AttributeError, KeyError, TypeError, ValueError):
        holds = False
    if not holds:
        raise ImportError(
            f"esper {esper.__version__} does not keep its worlds as ecs_dino expects; "
            "pip install 'esper==3.9'."
        )


check_assumptions()
