"""Many entities with the same plain components, stored as a list for each field.

It is the fast twin of storing each component as an entry of its own.
"""

import copy
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from ecs_dino.ecs.stored import Stored
from ecs_dino.state.attributes import (
    attributes_of,
    blank,
    declared,
    has_own_state,
    own_method,
    set_up,
    state_of,
    write_state,
)
from ecs_dino.state.forms import FORMS, is_constant
from ecs_dino.state.population import is_frozen
from ecs_dino.state.saves.classes import BASES, Classes, is_left_out
from ecs_dino.state.saves.reader import Reader, checked
from ecs_dino.state.saves.writer import Writer
from ecs_dino.state.scope import RESOURCES, Objects

_FEWEST = 16


def _is_plain(kind: Any, classes: Classes) -> bool:
    """Whether its fields are all there is to it, and none of the game's code need see them."""
    setter = own_method(kind, "__setstate__")
    if has_own_state(kind) or (setter and not issubclass(kind, Stored)) or issubclass(kind, BASES):
        return False
    return hasattr(kind, "__dataclass_fields__") and classes.can_make(kind)


def _are_constant(values: list[Any]) -> bool:
    kinds = set(map(type, values))
    if any(map(is_left_out, kinds)):
        return False
    if tuple in kinds:
        return _are_constant(
            [e for each in values for e in (each if type(each) is tuple else [each])]
        )
    return all(FORMS[kind].is_constant and not issubclass(kind, Stored) for kind in kinds)


def _columns(kind: Any, parts: list[Any]) -> dict[str, list[Any]] | None:
    if set(map(type, parts)) != {kind}:
        return None
    states = list(
        map(Stored.__getstate__ if kind.__getstate__ is Stored.__getstate__ else state_of, parts)
    )
    names = states[0].keys()
    if not (names <= declared(kind).keys() and all(names == each.keys() for each in states)):
        return None
    columns = {name: list(map(operator.itemgetter(name), states)) for name in names}
    return columns if all(map(_are_constant, columns.values())) else None


def write_crowds(owners: Objects, classes: Classes, writer: Writer) -> list[dict[str, Any]]:
    """The entities that it writes are taken out of `owners`."""
    alike = defaultdict[tuple[type, ...], list[int]](list)
    for entity, parts in owners.items():
        alike[tuple(parts)] += [entity] * (entity != RESOURCES)
    holders = Counter(map(id, itertools.chain.from_iterable(map(dict.values, owners.values()))))
    crowds = []
    for kinds, entities in alike.items():
        if len(entities) < _FEWEST or not all(_is_plain(kind, classes) for kind in kinds):
            continue
        parts = {kind: [owners[entity][kind] for entity in entities] for kind in kinds}
        ids = {kind: list(map(id, each)) for kind, each in parts.items()}
        if any(max(map(holders.__getitem__, each)) > 1 for each in ids.values()):
            continue
        columns = {kind: _columns(kind, each) for kind, each in parts.items()}
        try:
            components = {
                classes.name(kind): {name: writer.column(each) for name, each in fields.items()}
                for kind, fields in columns.items()
                if fields is not None
            }
        except TypeError:  # Entry by entry, the message can name the entity.
            continue
        if len(components) == len(kinds):
            crowds.append({"entities": entities, "components": components})
            for kind in kinds:
                places = zip(entities, itertools.repeat(classes.name(kind)))
                writer.list_apart(dict(zip(ids[kind], places, strict=True)))
            for entity in entities:
                del owners[entity]
    return crowds


class Crowd:
    """One that has been read. Its components are made and checked once, for any world."""

    def __init__(self, entities: list[int], parts: dict[str, list[Any]]) -> None:
        self.entities, self._parts = entities, parts

    @classmethod
    def read(cls, data: dict[str, Any], reader: Reader, classes: Classes) -> "Crowd | None":
        """None if the game's classes have changed so that each entity needs a look of its own."""
        count, parts = len(data["entities"]), {}
        for name, columns in data["components"].items():
            if {count} != {count, *map(len, columns.values())}:
                raise ValueError(f"a list of its {name} is not as long as its list of entities")
            if (kind := classes.find(name)) is None or not _is_plain(kind, classes):
                return None
            first = {field: values[0] for field, values in columns.items()}
            usual = reader.state(kind, {"fields": first}, None)
            if not (columns.keys() <= usual.keys() and all(map(is_constant, usual.values()))):
                return None
            lists = [checked(kind, field, reader.column(each)) for field, each in columns.items()]
            parts[name] = made = [blank(kind) for _ in range(count)]
            rows = zip(*lists, strict=True) if lists else itertools.repeat((), count)
            is_bare = issubclass(kind, Stored) and not own_method(kind, "__setstate__")
            for part, row in zip(made, rows, strict=True):
                state = part.__dict__ if is_bare else {}
                state.update(usual)
                state.update(zip(columns, row))  # noqa: B905  A keyword would add to the cost.
                if not is_bare:
                    write_state(part, state)
        return cls(data["entities"], parts)

    def objects(self, present: Objects, most: int | None) -> Iterator[tuple[int, dict[type, Any]]]:
        """Where an entity has the same class already, that object lives on."""
        kinds, entities = [type(each[0]) for each in self._parts.values()], self.entities[:most]
        columns = []
        for kind, made in zip(kinds, self._parts.values(), strict=True):
            columns.append(parts := made[:most] if most is None else [*map(copy.copy, made[:most])])
            taken = set[int]()
            for n, entity in enumerate(entities if present and not is_frozen(made[0]) else ()):
                live = present[entity].get(kind) if entity in present else None
                if type(live) is kind and id(live) not in taken:
                    taken.add(id(live))
                    _become(live, parts[n])
                    parts[n] = live
        rows = zip(*columns, strict=True) if columns else itertools.repeat((), len(entities))
        return zip(entities, (dict(zip(kinds, row)) for row in rows), strict=True)  # noqa: B905


def _become(live: Any, made: Any) -> None:
    kind: Any = type(live)
    if not isinstance(live, Stored):
        now = attributes_of(live)
        write_state(live, {n: now[n] for n in now.keys() & set_up(kind)} | attributes_of(made))
        return
    (held := live.__dict__).update(made.__dict__)
    if len(held) != len(made.__dict__):
        for name in held.keys() - made.__dict__.keys() - set_up(kind):
            del held[name]


def entries_of(data: dict[str, Any], values: list[Any]) -> dict[int, dict[str, Any]]:
    """A crowd as if it had been stored entry by entry. The entries are added to `values`."""
    owners: dict[int, dict[str, Any]] = {}
    for n, entity in enumerate(data["entities"]):
        owners[entity] = {}
        for name, columns in data["components"].items():
            owners[entity][name] = {"@": len(values)}
            values.append(["object", name, {"fields": {f: each[n] for f, each in columns.items()}}])
    return owners
