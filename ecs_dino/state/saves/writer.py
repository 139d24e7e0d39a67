"""Turns values into JSON data.

None, a bool, a finite number or a string is itself, and a tuple is a list. Anything else is
`{"@": n}`, the number of an entry `[tag, ...]` in one list, so what is shared stays shared.
"""

import base64
import enum
import functools
import inspect
import random
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.state.saves.arrays import packed
from ecs_dino.state.saves.attributes import declared, state_of
from ecs_dino.state.saves.classes import BASES, Classes, base_of, is_engine, is_left_out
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

    def __init__(self, classes: Classes) -> None:
        self.entries: list[Any] = []
        self.path: list[str] = []
        self.is_lenient = False
        self._classes, self._depth = classes, 0
        self._references: dict[int, dict[str, int]] = {}
        self._alive: list[Any] = []  # Or their ids would be used again.
        self._constant_arrays: dict[Any, Any] = {}
        self._may_be_kept = functools.cache(_may_be_kept)

    def reserve(self, value: Any, entry: Any = None) -> dict[str, int]:
        """Number a value now, so that what refers to it need not go into it."""
        if id(value) not in self._references:
            self._references[id(value)] = {"@": len(self.entries)}
            self.entries.append(entry)
            self._alive.append(value)
        return self._references[id(value)]

    def reserved(self, value: Any) -> Any:
        """Write one that may have been reserved."""
        reference = self._references.get(id(value))
        if reference is not None and self.entries[reference["@"]] is None:
            self.entries[reference["@"]] = self._entry(value)
        return self.value(value)

    def value(self, value: Any) -> Any:
        kind = type(value)
        if kind in _ITSELF or (kind is float and value - value == 0):
            return value
        if id(value) in self._references:
            return self._references[id(value)]
        if self._depth == MAX_DEPTH:
            raise TypeError(f"it is nested more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            return [*map(self.value, value)] if kind is tuple else self._refer(value)
        finally:
            self._depth -= 1

    def _refer(self, value: Any) -> Any:
        if type(value) is np.ndarray and not value.flags.writeable:  # Equal images are one.
            key = value.dtype, value.shape, value.tobytes()
            value = self._constant_arrays.setdefault(key, value)
        reference = self.reserve(value)
        if self.entries[number := reference["@"]] is None:
            try:
                self.entries[number] = self._entry(value)
            except TypeError:
                if not self.is_lenient:
                    raise
                self.entries[number] = ["lost"]
        return reference

    def _entry(self, value: Any) -> list[Any]:
        kind, name = type(value), self._classes.name
        if isinstance(value, enum.Enum):
            return ["enum", name(kind), value.value if isinstance(value, enum.Flag) else value.name]
        if self._classes.can_make(kind):
            return self._object(value)
        if isinstance(value, type):
            return ["class", name(value)]
        if kind in (list, set, frozenset):
            return [kind.__name__, [*map(self.value, value)]]
        if kind is deque:
            return ["deque", [*map(self.value, value)], value.maxlen]
        if kind in (dict, Counter, OrderedDict) or (is_engine(kind) and isinstance(value, dict)):
            return ["dict" if is_engine(kind) else kind.__name__, self._pairs(value)]
        if kind is defaultdict:
            return ["defaultdict", self._pairs(value), self.value(value.default_factory)]
        if kind in (float, complex):
            return [kind.__name__, repr(value)]
        if kind in (bytes, bytearray):
            return [kind.__name__, base64.b64encode(value).decode()]
        if kind is range:
            return ["range", value.start, value.stop, value.step]
        if kind is np.ndarray or isinstance(value, np.generic):
            return ["array" if kind is np.ndarray else "scalar", packed(np.asarray(value))]
        if kind is random.Random:
            return ["random", self.value(value.getstate())]
        if kind is np.random.Generator:
            seeds = getattr(value.bit_generator.seed_seq, "state", None)  # For `spawn`.
            return ["generator", self.value(value.bit_generator.state), self.value(seeds)]
        if is_left_out(kind):
            raise TypeError(f"a {kind.__name__} is not saved; give it an attribute of its own")
        if _is_function(value):
            raise TypeError(
                f"{getattr(value, '__name__', 'it')} is a function; hold a name or an enum in its "
                "place, or an instance of a dataclass with __call__"
            )
        raise TypeError(f"a {kind.__module__}.{kind.__qualname__} is not plain data")

    def _pairs(self, mapping: Any) -> list[Any]:
        return [
            [self.value(key), KEPT if self._is_kept(value) else self.value(value)]
            for key, value in mapping.items()
        ]

    def _object(self, value: Any) -> list[Any]:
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


def _may_be_kept(kind: type) -> bool:
    return is_left_out(kind) or issubclass(kind, Core | EngineResource)


def _is_wiring(value: Any, system: type) -> bool:
    """A callback comes with the system. One of its own methods is more likely to be its state."""
    if _is_function(value):
        return type(getattr(value, "__self__", None)) is not system
    return hasattr(type(value), "_stays_in_systems")


def _is_function(value: Any) -> bool:
    return inspect.isroutine(value) or isinstance(value, functools.partial)
