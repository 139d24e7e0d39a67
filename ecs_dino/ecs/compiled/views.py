"""What a compiled function sees of a component, a resource and the world."""

import enum
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ecs_dino.ecs.compiled import lookups
from ecs_dino.ecs.fields import EnumColumn
from ecs_dino.ecs.stored import has_own_setattr
from ecs_dino.ecs.system import BaseSystem
from ecs_dino.jit.deferred import annotations_of
from ecs_dino.jit.records import Array
from ecs_dino.jit.user_code.access import (
    IS_INT,
    Access,
    CannotCompile,
    Refused,
    ViewSpec,
    as_object,
    call_python,
    enum_codes,
    enum_kind,
)
from ecs_dino.jit.user_code.as_python import RANDOM_METHODS
from ecs_dino.jit.user_code.translation import Translation
from ecs_dino.jit.user_code.uncompiled import is_uncompiled

_MISSING = object()


def _despawn(world: Any, entity: int) -> None:
    call_python(world.run_, world.run_.host, "despawn", (entity,))


def _emit(world: Any, event: Any) -> None:
    call_python(world.run_, world.run_.host, "emit", (event,))


_WORLD_METHODS: dict[str, Any] = {
    "despawn": _despawn,
    "emit": _emit,
    "exists": lookups.exists,
    "get": lookups.get,
    "has": lookups.has,
}


def _clock(name: str, kind: type) -> Access:
    return Access(kind, lambda world: world.run_[name])


def random_spec(used: set[str]) -> ViewSpec:
    methods = {name: method for name, method in RANDOM_METHODS.items() if name in used}
    return ViewSpec("world.random", methods=methods, known=tuple(RANDOM_METHODS))


def world_spec(used: set[str], world_class: Any) -> ViewSpec:
    every = {
        "dt": _clock("dt", float),
        "time": _clock("time", float),
        "steps": _clock("steps", int),
    }
    every["random"] = Access(random_spec(used))
    attributes = {name: access for name, access in every.items() if name in used}
    known = _WORLD_METHODS | dict(world_class._compiled_methods) | _uncompiled_methods(world_class)
    methods = {name: method for name, method in known.items() if name in used}
    return ViewSpec("World", attributes, methods, (*every, *known), ("world", 0))


@functools.cache
def _uncompiled_methods(kind: type) -> dict[str, Any]:
    return dict(inspect.getmembers(kind, is_uncompiled))


def behaviour_of(kind: type, used: set[str]) -> Iterator[tuple[str, Any]]:
    """The methods and properties of a class that a function names, and `_unpacked`."""
    for name in sorted(used | {"_unpacked"}):
        member = inspect.getattr_static(kind, name, None)
        is_field = name in getattr(kind, "_fields", ()) or (
            name == "world" and issubclass(kind, BaseSystem)
        )
        if not is_field and (inspect.isfunction(member) or isinstance(member, property)):
            yield name, member


def add_behaviour(spec: ViewSpec, kind: type, translation: Translation) -> None:
    for name, member in behaviour_of(kind, translation.read):
        function: Any = member.fget if isinstance(member, property) else member
        try:
            Translation().function(function)
        except CannotCompile as error:  # The name may be that of something else.
            spec.attributes[name] = Access(refusal=f"in {spec.name}.{name}, {error.cause}")
            continue
        translation.function(function)
        if isinstance(member, property):
            spec.attributes[name] = Access(None, function)
        else:
            spec.methods[name] = function


def component_spec(kind: Any, translation: Translation) -> ViewSpec:
    spec = ViewSpec(kind.__name__, known=tuple(kind._fields))
    add_behaviour(spec, kind, translation)
    for name in sorted(translation.read | translation.written):
        if name in spec.known:
            spec.attributes[name] = access = kind._fields[name].access()
            if has_own_setattr(kind):
                reason = f"{spec.name} has a __setattr__ of its own"
                spec.attributes[name] = access._replace(
                    write=None, refusal=access.refusal or reason
                )
        elif isinstance(value := inspect.getattr_static(kind, name, None), int | float | tuple):
            spec.attributes[name] = _constant(value)
            translation.watch(f"{spec.name}.{name}", functools.partial(getattr, kind, name))
    return spec


def _constant(value: Any) -> Access:
    return Access(None, lambda view: value)


class ResourceView:
    """Enums, and the numbers that compiled code sets, go through a row. The rest is passed.

    An attribute that is annotated as a float is compiled as one, whether or not it holds an int
    just now. A flag in the row says which of the two Python would have left there.
    """

    def __init__(self, resource: Any, place: int, world: ViewSpec, translation: Translation):
        kind = type(resource)
        self.spec = ViewSpec(kind.__name__, known=tuple(n for n in dir(resource) if n[0] != "_"))
        self.spec.source = "resource", place
        add_behaviour(self.spec, kind, translation)
        used = (translation.read | translation.written) - self.spec.attributes.keys()
        if isinstance(resource, BaseSystem) and "world" in used:
            self.spec.attributes["world"] = Access(world)
            used.discard("world")
        # It is checked on every step, and most names are of something else.
        self._names = sorted(used.intersection(dir(resource)) - self.spec.methods.keys())
        if hasattr(kind, "__getattr__"):
            self._names = sorted(used - self.spec.methods.keys())
        self._floats = {
            name
            for base in kind.__mro__
            for name, hint in annotations_of(base).items()
            if hint in (float, "float")
        }
        values = self._values(resource)
        self._shape = [kind, *map(shape_of, values)]
        self.settable: list[tuple[int, str, EnumColumn | None]] = []
        self._passed: list[int] = []
        self._flagged: list[str] = []
        for place, (name, value) in enumerate(zip(self._names, values, strict=True)):
            if value is not _MISSING:
                self.spec.attributes[name] = self._access(place, name, value, translation)
        kinds = [
            (name, np.int64 if codes or type(values[place]) is int else type(values[place]))
            for place, name, codes in self.settable
        ]
        kinds += [(IS_INT.format(name), bool) for name in self._flagged]
        self.row = np.zeros(1, np.dtype(kinds or [("none", bool)], align=True))

    def inputs(self, resource: Any) -> tuple[Array, tuple[Any, ...]] | None:
        """The row and the extras, or None if the resource now holds other types."""
        values = self._values(resource)
        if [type(resource), *map(shape_of, values)] != self._shape:
            return None
        inputs = self.row, tuple(map(values.__getitem__, self._passed))
        if self.settable:
            before = [
                codes.encode(values[place]) if codes else values[place]
                for place, _, codes in self.settable
            ]
            for name in self._flagged:
                before.append(type(getattr(resource, name)) is int)
            self._before = self.row[0] = tuple(before)
        return inputs

    def getters(self, resource: Any) -> list[Callable[[], Any]]:
        return [functools.partial(getattr, resource, name, _MISSING) for name in self._names]

    def write_back(self, resource: Any) -> None:
        if (row := self.row.item(0)) == self._before:
            return
        flag = len(self.settable)
        for (_, name, codes), before, now in zip(self.settable, self._before, row):  # noqa: B905
            has_changed = now != before
            if name in self._flagged:
                has_changed |= row[flag] != self._before[flag]
                now, flag = int(now) if row[flag] and now % 1 == 0 else now, flag + 1
            if has_changed:
                setattr(resource, name, codes.decode(now) if codes else now)

    def _values(self, resource: Any) -> list[Any]:
        values = []
        for name in self._names:
            value = getattr(resource, name, _MISSING)
            value = value.item() if isinstance(value, np.generic) else value
            values.append(float(value) if type(value) is int and name in self._floats else value)
        return values

    def _access(self, place: int, name: str, value: Any, translation: Translation) -> Access:
        label = f"{self.spec.name}.{name}"
        codes = (
            EnumColumn(self.spec.name, name, type(value)) if isinstance(value, enum.Enum) else None
        )
        if codes or (type(value) in (float, int, bool) and name in translation.written):
            self.settable.append((place, name, codes))

            def write(view: Any, value: Any) -> None:
                if value != value:
                    view.run_.refused = value
                    raise Refused(label)
                view.row_[name] = value

            if type(value) is float and name in self._floats:
                self._flagged.append(name)
                self.spec.attributes[IS_INT.format(name)] = _flag(IS_INT.format(name))
            return Access(enum_kind(type(value)), lambda view: view.row_[name], write)
        if hasattr(value, "_never_changes"):
            return as_object(name)
        if not _can_pass(value):
            return Access(
                refusal=f"{label} is {value!r:.40}, and not a number, a tuple or an array"
            )
        index = len(self._passed)
        self._passed.append(place)
        return Access(
            None,
            lambda view: view.extras_[index],
            refusal=f"it cannot replace {label}"
            + "; set its items" * isinstance(value, np.ndarray),
        )


def _flag(column: str) -> Access:
    def write(view: Any, value: bool) -> None:
        view.row_[column] = value

    return Access(bool, lambda view: view.row_[column], write)


def _can_pass(value: Any) -> bool:
    if isinstance(value, enum.Enum):
        return all(member.value is code for member, code in enum_codes(type(value)).items())
    if isinstance(value, tuple):
        return all(map(_can_pass, value))
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biufc"
    return value is None or isinstance(value, int | float | np.integer | np.floating | np.bool_)


def shape_of(value: Any) -> Any:
    """All that decides its compiled type."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return tuple(map(shape_of, value)) if isinstance(value, tuple) else type(value)
