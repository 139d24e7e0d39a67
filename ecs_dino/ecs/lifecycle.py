"""Components coming and going, with their hooks, and entities that go with others."""

import weakref
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ecs_dino.ecs.esper_bridge import Components, Database
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.tables import Held, Tables


class Lifecycle:
    """A hook may do anything to the world, so each step here looks again at what there is.

    Attributes:
        is_muted: `spawned` does nothing, until the entities are whole.
    """

    def __init__(self, world: Any, database: Database, tables: Tables) -> None:
        self._world, self._database, self._tables = weakref.ref(world), database, tables
        self._told: dict[int, Stored] = {}  # Their on_remove has begun, and they are still on.
        self.is_muted = False
        tables.after_esper = self._follow_esper

    def spawned(self, entities: Sequence[int]) -> None:
        """Call their on_add hooks. If one raises, none of the entities is left."""
        if self.is_muted:
            return
        waiting = deque((entity, part) for entity in entities for part in self._hooked(entity))
        try:
            while waiting:
                self._added(*waiting[0])
                waiting.popleft()
        except Exception:
            for entity, part in waiting:
                self._take_off(entity, [type(part)])
            self.despawn(entities)
            raise

    def add(self, entity: int, new: Components) -> None:
        """If an on_add hook raises, the entity gets back what it had."""
        present = self._database.entities
        before = dict(present[entity])
        for kind in new if self._tables.watched else ():
            if _has_hooks(before.get(kind)):
                self.remove(entity, kind)
        if entity not in present:
            return
        self._database.create(entity, present[entity] | new)
        self._tables.reconcile(entity)
        waiting = list(filter(_has_hooks, new.values()))
        try:
            while waiting:
                self._added(entity, waiting[0])
                del waiting[0]
        except Exception:
            self._take_off(entity, map(type, waiting))
            for kind in new:
                self.remove(entity, kind)
            if entity in present:
                self.add(entity, {kind: before[kind] for kind in new if kind in before})
            raise

    def remove(self, entity: int, kind: type) -> None:
        """It comes off even if its hook raises."""
        try:
            self._call_on_remove(entity, self._database.entities.get(entity, {}).get(kind))
        finally:
            self._take_off(entity, [kind])

    def despawn(self, entities: Sequence[int]) -> None:
        """They all go even if a hook raises. The first error is raised afterwards."""
        errors = []
        while entities:
            for entity in entities:
                for part in self._hooked(entity) if self._database.exists(entity) else ():
                    try:
                        self._call_on_remove(entity, part)
                    except Exception as error:
                        errors.append(error)
                self.discard([entity])
                self._forget_departed()
            entities = self.dependents(entities)
        if errors:
            raise errors[0]

    def discard(self, entities: Iterable[int]) -> None:
        """Remove these alone, and call no hooks."""
        database, tables = self._database, self._tables
        for entity in entities:
            if entity in database.entities and entity not in database.pending_delete:
                database.delete(entity)
                tables.remove(entity)

    def dependents(self, entities: Sequence[int]) -> list[int]:
        """Those whose `despawn_with` field holds one of these."""
        found: set[int] = set()
        for layout in self._tables.watched:
            if (name := layout.options.despawn_with) and len(
                rows := self._tables.rows(layout.owner)
            ):
                owners = rows[layout.owner._fields[name].column]
                goes = owners == entities[0] if len(entities) == 1 else np.isin(owners, entities)
                found.update(rows["entity"][goes].tolist())
        return sorted(filter(self._database.exists, found))

    def _follow_esper(self, before: dict[int, Held]) -> None:
        errors = []
        for entity, then in before.items():
            now = dict(self._tables.held.get(entity, ()))
            for layout in [each for each in then | now if each.has_hooks]:
                try:
                    self._follow_change(entity, then.get(layout), now.get(layout))
                except Exception as error:
                    errors.append(error)
        if self._tables.watched and (gone := before.keys() - self._database.entities.keys()):
            self.despawn(self.dependents(list(gone)))
        if errors:
            raise errors[0]

    def _follow_change(self, entity: int, old: Stored | None, new: Stored | None) -> None:
        if old is not new and old is not None:
            self._call(entity, old, "on_remove")
        if old is not new and new is not None:
            try:
                self._added(entity, new)
            except Exception:
                self._take_off(entity, [type(new)])
                raise

    def _hooked(self, entity: int) -> list[Stored]:
        return [each for key, each in self._tables.held.get(entity, {}).items() if key.has_hooks]

    def _added(self, entity: int, part: Stored) -> None:
        if part._slot is not None:  # Or an earlier hook has taken it off.
            self._call(entity, part, "on_add")

    def _call_on_remove(self, entity: int, part: Any) -> None:
        """Once, though the hook may itself remove the component or despawn its entity."""
        if _has_hooks(part) and part._slot is not None and id(part) not in self._told:
            self._told[id(part)] = part
            self._call(entity, part, "on_remove")

    def _forget_departed(self) -> None:
        if self._told:
            self._told = {key: part for key, part in self._told.items() if part._slot is not None}

    def _call(self, entity: int, part: Stored, hook: str) -> None:
        for name in getattr(part._layout.options, hook):
            try:
                getattr(part, name)(self._world(), entity)
            except Exception as error:
                error.add_note(f"In {type(part).__name__}.{name}, an {hook} of entity {entity}.")
                raise

    def _take_off(self, entity: int, kinds: Iterable[type]) -> None:
        if (held := self._database.entities.get(entity)) is not None:
            self._database.remove(entity, held.keys() & set(kinds))
            self._tables.reconcile(entity)
        self._forget_departed()


def _has_hooks(part: Any) -> bool:
    return isinstance(part, Stored) and part._layout.has_hooks
