"""What each parameter of a `@system` function stands for."""

import enum
import inspect
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ecs_dino.ecs.annotations import resolved
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.deferred import signature


class Role(enum.Enum):
    COMPONENT = enum.auto()
    RESOURCE = enum.auto()
    OTHER_CLASS = enum.auto()  # One of those two, by what the world has.
    DT = enum.auto()
    ENTITY = enum.auto()
    WORLD = enum.auto()
    RANDOM = enum.auto()
    SELF = enum.auto()


_BY_NAME = {"dt": Role.DT, "entity": Role.ENTITY, "self": Role.SELF}


class Parameter(NamedTuple):
    name: str
    role: Role
    kind: Any = None


def parameters_of(function: Callable[..., Any], local_names: Mapping[str, Any]) -> list[Parameter]:
    found = []
    for name, each in signature(function).parameters.items():
        kind = resolved(each.annotation, inspect.unwrap(function).__globals__, local_names)
        if each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            raise TypeError(f"{function.__name__}: {each} must be an ordinary parameter.")
        if isinstance(kind, str) and name not in _BY_NAME and name != "world":
            raise NameError(f"{function.__name__}: the {kind} of {name} is not defined.")
        role = _role(name, kind)
        if role is None:
            raise TypeError(
                f"{function.__name__}: the parameter `{each}` matches nothing. Annotate it with "
                "the class of a component or a resource, or call it dt, entity or world."
            )
        found.append(Parameter(name, role, kind))
    return found


def _role(name: str, kind: Any) -> Role | None:
    is_class = isinstance(kind, type) and kind is not inspect.Parameter.empty
    if is_class and issubclass(kind, Stored | DerivedComponent):
        return Role.COMPONENT
    if name in _BY_NAME:
        return _BY_NAME[name]
    if not is_class or kind.__module__ in ("builtins", "typing"):
        return Role.WORLD if name == "world" else None
    if issubclass(kind, Core):
        return Role.WORLD
    return Role.RANDOM if kind is random.Random else Role.OTHER_CLASS


def settled(system: str, parameter: Parameter, world: Core) -> Parameter:
    if parameter.role is not Role.OTHER_CLASS:
        return parameter
    if issubclass(parameter.kind, Resource) and parameter.kind not in world.resources:
        world.resources[parameter.kind] = parameter.kind()  # For a method, which has no `needs`.
    if parameter.kind in world.resources:
        return parameter._replace(role=Role.RESOURCE)
    if world._database.members(parameter.kind):
        return parameter._replace(role=Role.COMPONENT)
    name = parameter.kind.__name__
    raise LookupError(
        f"{system}: the parameter `{parameter.name}: {name}` matches nothing. If it is a resource, "
        f"set world.resources[{name}]; if it is a component, put @component on its class."
    )
