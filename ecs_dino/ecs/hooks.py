"""Decorators that make hooks of a component's methods. A hook may have any name."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ecs_dino.jit.deferred import signature

_F = TypeVar("_F", bound=Callable[..., Any])


def on_add(method: _F) -> _F:
    """Call `method(self, world, entity)` once the component, and all with it, is on its entity.

    If it raises, the spawn or the add is undone. A restore and a load call no hooks.
    """
    return _marked(method, on_add, ("self", "world", "entity"))


def on_remove(method: _F) -> _F:
    """Call `method(self, world, entity)` just before it is removed, replaced or despawned.

    A plain esper call is seen only afterwards, when the entity may be gone.
    """
    return _marked(method, on_remove, ("self", "world", "entity"))


def on_change(*fields: str, bulk: bool = True) -> Callable[[_F], _F]:
    """Call `method(self)` after one of these fields is assigned. If it raises, that is undone.

    Args:
        fields: Their names.
        bulk: Whether `select` and compiled systems call it too, for each value that they change.
            They then write that field at Python's speed.
    """
    if not fields or not all(isinstance(name, str) for name in fields):
        raise TypeError(f'on_change takes names of fields, as in @on_change("x"), got {fields!r}.')
    return lambda method: _marked(method, on_change, ("self",), (fields, bulk))


def _marked(method: _F, hook: Any, parameters: tuple[str, ...], details: Any = None) -> _F:
    try:
        signature(method).bind(*parameters)
    except TypeError:
        name, listed = getattr(method, "__name__", method), ", ".join(parameters)
        raise TypeError(f"@{hook.__name__} {name} must be a method of ({listed}).") from None
    vars(method).setdefault("_hooks", {}).setdefault(hook, []).append(details)
    return method


def _marks(kind: type, hook: Any) -> dict[str, Any]:
    """By the name of the method, with those of base classes first."""
    return {
        name: vars(member)["_hooks"][hook]
        for base in reversed(kind.__mro__)
        for name, member in vars(base).items()
        if inspect.isfunction(member) and hook in vars(member).get("_hooks", ())
    }


def names_of_hooks(kind: type, hook: Any) -> tuple[str, ...]:
    return tuple(_marks(kind, hook))


def change_hooks(kind: type) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    """Each method's name, and the arguments of its `on_change`."""
    marks = _marks(kind, on_change).items()
    return ((name, fields, bulk) for name, uses in marks for fields, bulk in uses)
