"""Turns values into JSON data.

None, a bool, a finite number or a string is itself, and a tuple is a list. Anything else is
`{"@": n}`, the number of an entry `[tag, ...]` in one list, so what is shared stays shared.
"""

import functools
import inspect
import marshal
from collections import deque
from dataclasses import astuple
from typing import Any

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.jit.records import Array
from ecs_dino.state.arrays import Place, packed, place_of
from ecs_dino.state.attributes import declared, state_of
from ecs_dino.state.forms import FORMS, Made, Member
from ecs_dino.state.saves.classes import BASES, Classes, base_of, can_wait, is_left_out
from ecs_dino.state.saves.file import MAX_DEPTH

KEPT = {"kept": True}  # In place of an attribute that a load leaves as it finds it.
_ITSELF = {type(None), bool, int, str}


class Writer:
    """Writes the values of one file.

    Attributes:
        entries: What the numbers refer to.
        path: The names of the fields that lead to the value in hand, for messages.
        is_lenient: What cannot be saved becomes None.
    """

    def __init__(self, classes: Classes, *, embed: bool = True) -> None:
        self.entries: list[Any] = []
        self.path: list[str] = []
        self.is_lenient, self._embeds = False, embed
        self._classes, self.name, self._depth = classes, classes.name, 0
        self._references: dict[int, dict[str, int]] = {}
        self._alive: list[Any] = []  # Or their ids would be used again.
        self._waiting = deque[tuple[int, Any, list[str]]]()
        self._constants: dict[Any, Any] = {}
        self._blocks: dict[int, list[tuple[dict[str, Any], Place]]] = {}
        self._listed: dict[int, list[Any]] = {}
        self._may_be_kept = functools.cache(_may_be_kept)

    def reserve(self, value: Any, entry: Any = None) -> dict[str, int]:
        """Number a value now, so that what refers to it need not go into it."""
        if id(value) not in self._references:
            self._references[id(value)] = {"@": len(self.entries)}
            self.entries.append(entry)
            self._alive.append(value)
        return self._references[id(value)]

    def list_apart(self, entries: dict[int, Any]) -> None:
        """By their ids, the entity and the class of components that are written elsewhere."""
        self._listed.update(entries)

    def reserved(self, value: Any) -> Any:
        """Write one that may have been reserved."""
        reference = self._references.get(id(value))
        if reference is not None and self.entries[reference["@"]] is None:
            self._waiting.append((reference["@"], value, []))
        return self.finished(self.value(value))

    def finished(self, data: Any) -> Any:
        """Write all that the data refers to. Going by turns, it follows a chain of any length."""
        while self._waiting:
            number, value, self.path = self._waiting.popleft()
            self._write(number, value)
        self.path = []
        return data

    def value(self, value: Any) -> Any:
        kind = type(value)
        if kind in _ITSELF or (kind is float and value - value == 0):
            return value
        if id(value) in self._references:
            return self._references[id(value)]
        if id(value) in self._listed:
            return self.reserve(value, ["component", *self._listed[id(value)]])
        if self._depth == MAX_DEPTH:
            raise TypeError(f"it is nested more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            return [*map(self.value, value)] if kind is tuple else self._refer(value)
        finally:
            self._depth -= 1

    def column(self, values: list[Any]) -> list[Any]:
        """The fast twin of `value`, for many."""
        kinds = set(map(type, values))
        if kinds <= _ITSELF or (kinds == {float} and (total := sum(values)) - total == 0):
            return values
        return [*map(self.value, values)]

    def _refer(self, value: Any) -> Any:
        if type(FORMS[type(value)]) is Made and hasattr(
            value, "__hashed__"
        ):  # Equal shapes are one.
            value = self._constants.setdefault(marshal.dumps(value.__hashed__(), 2), value)
        elif type(value) is np.ndarray and _is_frozen(value):  # So are equal images.
            value = self._constants.setdefault((value.dtype, value.shape, value.tobytes()), value)
        if id(value) not in self._references:
            number = self.reserve(value)["@"]
            if can_wait(type(value)):
                self._waiting.append((number, value, self.path[:6]))
            else:
                self._write(number, value)
        return self._references[id(value)]

    def _write(self, number: int, value: Any) -> None:
        kind, form = type(value), FORMS[type(value)]
        try:
            if type(form) is not Member and self._classes.can_make(kind):
                self.entries[number] = self._object(value)
            elif is_left_out(kind):
                raise TypeError(f"a {kind.__name__} is not saved; give it an attribute of its own")
            else:
                self.entries[number] = form.entry(value, self)
        except TypeError:
            if not self.is_lenient:
                raise
            self.entries[number] = ["lost"]

    def array(self, array: Array) -> dict[str, Any]:
        """Those that share memory also say where each lies in it."""
        entry = packed(array)
        if not _is_frozen(array) and (place := place_of(array)) is not None:
            sharers = self._blocks.setdefault(place.block, [])
            sharers.append((entry, place))
            if len(sharers) > 1 and array.dtype.isalignedstruct:
                raise TypeError("it shares its memory, and its rows have gaps; keep a copy")
            for each, where in sharers[-2:] if len(sharers) > 1 else ():
                each["place"] = [[*self._blocks].index(place.block), *astuple(where)[1:]]
        return entry

    def pairs(self, mapping: Any) -> list[Any]:
        return [
            [self.value(key), KEPT if self._is_kept(value) else self.value(value)]
            for key, value in mapping.items()
        ]

    def _object(self, value: Any) -> list[Any]:
        if not self._embeds and hasattr(value, "_to_save"):
            value = getattr(value, "_origin", None) or value
        kind: Any = type(value)
        name = self._classes.name(kind)
        if hasattr(kind, "_to_save"):
            return ["made", name, self._named(value._to_save())]
        if isinstance(value, tuple) and declared(kind):
            fields = dict(zip(declared(kind), value, strict=True))
            return ["namedtuple", name, self._named(fields)]
        state = self.state(kind, state_of(value))
        if isinstance(value, BASES):
            return ["extended", name, state, self.value(base_of(kind)(value))]
        return ["object", name, state]

    def state(self, kind: type, state: Any, is_system: bool = False) -> dict[str, Any]:
        """Declared fields go apart from other attributes: only those can be seen to be dropped."""
        if not isinstance(state, dict) or not {str}.issuperset(map(type, state)):
            return {"state": self.value(state)}
        named, fields = self._named(state, kind if is_system else None), declared(kind)
        if named.keys() <= fields.keys():
            return {"fields": named}
        others = {name: named.pop(name) for name in list(named) if name not in fields}
        return {"fields": named, "attributes": others}

    def _named(self, state: dict[str, Any], system: type | None = None) -> dict[str, Any]:
        named = {}
        for name, value in state.items():
            kind = type(value)
            if kind in _ITSELF or (kind is float and value - value == 0):  # The fast twin.
                named[name] = value
                continue
            self.path.append(name)
            named[name] = KEPT if self._is_kept(value, system) else self.value(value)
            self.path.pop()
        return named

    def _is_kept(self, value: Any, system: type | None = None) -> bool:
        """Whether it is a part of the program and not of its state, or a collection of such."""
        members = value.values() if type(value) is dict else value
        members = members if type(value) in (dict, list, tuple, set) and value else [value]
        for each in members:
            kind: Any = type(each)
            is_wiring = system is not None and _is_wiring(each, system)
            if not is_wiring and (not self._may_be_kept(kind) or id(each) in self._references):
                return False
        return True


def _is_frozen(array: Array) -> bool:
    base = array.base
    return not array.flags.writeable and (not isinstance(base, np.ndarray) or _is_frozen(base))


def _may_be_kept(kind: type) -> bool:
    return is_left_out(kind) or issubclass(kind, Core | EngineResource)


def _is_wiring(value: Any, system: type) -> bool:
    """A callback comes with the system. One of its own methods is more likely to be its state."""
    if _is_function(value):
        return type(getattr(value, "__self__", None)) is not system
    return hasattr(type(value), "_stays_in_systems")


def _is_function(value: Any) -> bool:
    return inspect.isroutine(value) or isinstance(value, functools.partial)
