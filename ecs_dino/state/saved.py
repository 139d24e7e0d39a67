"""Copies of components and resources, for a snapshot."""

import copy
import functools
import operator
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.stored import Stored
from ecs_dino.state.columns import SavedColumns, SavedRows
from ecs_dino.state.scope import is_presentation, is_simulated, uncopyable

# How an object comes back: its state is written into an object, a value such as an int or a list
# is copied whole, and presentation is left as it is.
BY_STATE, BY_VALUE, AS_IT_IS = range(3)
RESOURCES = 0  # A game's own are saved as the components of this entity, which never exists.
_SLOT = operator.attrgetter("_slot")
Memo = dict[Any, Any]
Objects = dict[int, dict[type, Any]]


class Saved:
    """An object's state, and the stand-in for that object inside other saved state."""

    def __init__(self, kind: Any, how: int = BY_STATE, state: Any = None) -> None:
        self.kind, self.how, self.state = kind, how, state


class SavedObjects:
    """Every component and resource. Those saved a class at a time get a `Saved` only if needed."""

    def __init__(self, world: Core, memo: Memo) -> None:
        database = world._database
        database.require_open()
        world._tables.sync_from_esper()
        present = database.entities
        self._kinds = {RESOURCES: tuple(world.resources)}
        listed = list(map(tuple, present.values()))
        shared: dict[Any, Any] = {}  # Most entities have the same types as many others.
        self._kinds.update(zip(present, map(shared.setdefault, listed, listed), strict=True))
        self._saved: dict[tuple[int, type], Saved] = {}
        self._columns: dict[type, SavedColumns] = {}
        self._shown: dict[type, dict[int, Any]] = {}  # Presentation, by entity.
        singles = [(RESOURCES, kind, part) for kind, part in world.resources.items()]
        copies: dict[Any, SavedRows] = {}
        for kind, entities in database.by_type():
            parts = list(map(operator.itemgetter(kind), map(present.__getitem__, entities)))
            if not self._save_class(kind, entities, parts, copies):
                singles += zip(entities, [kind] * len(parts), parts, strict=True)
        memo[Stored] = functools.partial(self._stand_in, present)
        self._save_each(sorted(singles, key=operator.itemgetter(0)), memo)

    def _save_class(self, kind: Any, entities: list[int], parts: list[Any], copies: Any) -> bool:
        is_stored = issubclass(kind, Stored) and kind.__deepcopy__ is Stored.__deepcopy__
        if not is_stored or set(map(type, parts)) != {kind}:
            return False
        how = _how(RESOURCES, parts[0])
        if how == AS_IT_IS and all(map(_SLOT, parts)):
            self._shown[kind] = dict(zip(entities, parts, strict=True))
        elif how == BY_STATE and (columns := SavedColumns.of(kind, entities, parts, copies)):
            self._columns[kind] = columns
        return kind in self._shown or kind in self._columns

    def _save_each(self, singles: list[tuple[int, type, Any]], memo: Memo) -> None:
        for entity, kind, part in singles:
            saved = Saved(type(part), _how(entity, part))
            is_value = saved.how == BY_VALUE or isinstance(part, int | float | str | tuple)
            self._saved[entity, kind] = saved if is_value else memo.setdefault(id(part), saved)
        for entity, kind, part in singles:
            saved = self._saved[entity, kind]
            state = part.__getstate__() if saved.how == BY_STATE else part
            owner = f"{saved.kind.__name__} {place_of(entity)}"
            saved.state = state if saved.how == AS_IT_IS else copied(owner, state, memo)

    def _stand_in(self, present: Objects, part: Stored) -> Saved | None:
        entity, kind = part._slot.entity if part._slot else RESOURCES, type(part)
        if present.get(entity, {}).get(kind) is not part:  # It is free, or in another world.
            return None
        how = _how(entity, part)
        state = part if how == AS_IT_IS else None
        return self._saved.setdefault((entity, kind), Saved(kind, how, state))

    def by_entity(self) -> dict[int, dict[type, Saved]]:
        """Most snapshots are never restored, so the work for each object waits until now."""
        for kind, columns in self._columns.items():
            for entity, state in columns.states():
                if is_simulated(entity):
                    self._saved.setdefault((entity, kind), Saved(kind)).state = state
        for kind, parts in self._shown.items():
            for entity, part in parts.items():
                self._saved.setdefault((entity, kind), Saved(kind, AS_IT_IS, part))
        self._columns, self._shown, saved = {}, {}, self._saved
        return {
            entity: {kind: saved[entity, kind] for kind in kinds if (entity, kind) in saved}
            for entity, kinds in sorted(self._kinds.items())
        }


def place_of(entity: int) -> str:
    return "in world.resources" if entity == RESOURCES else f"of entity {entity}"


def _how(entity: int, part: Any) -> int:
    kind: Any = type(part)
    if is_presentation(part) or not is_simulated(entity):
        return AS_IT_IS
    has_usual_new = kind.__new__ in (object.__new__, Stored.__new__)
    is_plain = has_usual_new and kind.__reduce__ is object.__reduce__
    copies_itself = getattr(kind, "__deepcopy__", Stored.__deepcopy__) is not Stored.__deepcopy__
    return BY_STATE if is_plain and not copies_itself else BY_VALUE


def copied(owner: str, state: Any, memo: Memo) -> Any:
    try:
        return copy.deepcopy(state, memo)
    except TypeError as error:
        raise uncopyable(owner, error) from None
    except RecursionError:
        raise ValueError(
            f"{owner} holds objects nested too deeply to copy; keep them in a list, or make each "
            "a component."
        ) from None
