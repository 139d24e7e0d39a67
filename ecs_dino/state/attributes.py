"""Reads and writes an object's attributes by name, without making it or calling its setters."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import MISSING
from typing import Any

from ecs_dino.ecs.stored import Stored, set_slot

ENGINE_ATTRIBUTES = {"priority", "_home"}  # Set on a system by esper and by World.
Default = Callable[[], Any] | None


@functools.lru_cache(maxsize=1024)
def declared(kind: Any) -> dict[str, Default]:
    """The fields of a dataclass or a named tuple, each with what makes its default."""
    if issubclass(kind, tuple):
        given = getattr(kind, "_field_defaults", {})
        return {name: _giving(given.get(name, MISSING)) for name in getattr(kind, "_fields", ())}
    return {
        each.name: _giving(each.default)
        if each.default_factory is MISSING
        else each.default_factory
        for each in (dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ())
    }


def _giving(value: Any) -> Default:
    return None if value is MISSING else lambda: value


@functools.lru_cache(maxsize=1024)
def set_up(kind: type) -> frozenset[str]:
    """The names that its initialisers use. A save that lacks one is older than that attribute."""
    methods = (vars(base).get(n) for base in kind.__mro__ for n in ("__init__", "__post_init__"))
    codes = (method.__code__ for method in methods if hasattr(method, "__code__"))  # type: ignore[union-attr]
    return frozenset(name for code in codes for name in code.co_names)


def blank(kind: Any) -> Any:
    """An instance with no attributes, made without running any of its class's code."""
    made = object.__new__(kind)
    if isinstance(made, Stored):
        set_slot(made, None)
    return made


def own_method(kind: type, name: str) -> Any:
    """Not the one that dataclasses write for frozen slots, which goes by position."""
    method = getattr(kind, name, None)
    is_usual = (
        method is getattr(object, name, None) or getattr(method, "__module__", "") == "dataclasses"
    )
    return None if is_usual else method


def has_own_state(kind: Any) -> bool:
    """Whether the game's `__getstate__` decides what is saved, which need not be the fields."""
    method = own_method(kind, "__getstate__")
    return method is not None and not getattr(method, "__module__", "").startswith("ecs_dino.")


def attributes_of(value: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(value)
    held, slots = state if isinstance(state, tuple) else (state, None)
    return {**(held or {}), **(slots or {})}


def state_of(value: Any) -> Any:
    own = own_method(type(value), "__getstate__")
    return own(value) if own else attributes_of(value)


def write_state(target: Any, state: Any) -> None:
    kind = type(target)
    if hasattr(target, "__dict__") and not has_own_state(kind):
        for name in vars(target).keys() - (ENGINE_ATTRIBUTES if hasattr(kind, "process") else ()):
            del vars(target)[name]
    if own := own_method(kind, "__setstate__"):
        if state is not None:
            own(target, state)
    elif isinstance(target, Stored):
        vars(target).update(state)
    else:
        held, slots = state if type(state) is tuple else (state, None)
        for name, value in {**(held or {}), **(slots or {})}.items():
            if type(getattr(kind, name, None)).__name__ == "member_descriptor":  # A slot.
                object.__setattr__(target, name, value)
            else:
                vars(target)[name] = value
