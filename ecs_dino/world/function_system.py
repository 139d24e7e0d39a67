"""`@system`: a function over one entity's components, as a system."""

import functools
import inspect
import itertools
import os
import sys
import types
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, ParamSpec, Self, TypeVar, overload

from ecs_dino._running import RUNNING
from ecs_dino.checks import unknown
from ecs_dino.ecs.compiled.program import Program
from ecs_dino.ecs.compiled.runner import Programs, Runner
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.entities import Without, as_types
from ecs_dino.ecs.matching import Types
from ecs_dino.ecs.parameters import Parameter, Role, parameters_of, settled
from ecs_dino.ecs.resources import Resource, StageData
from ecs_dino.jit.user_code.translation import instructions
from ecs_dino.world.system import System

_P = ParamSpec("_P")
_F_co = TypeVar("_F_co", covariant=True)
_UNCOMPILED = "ECS_DINO_UNCOMPILED", "NUMBA_DISABLE_JIT"
# Python 3.11 is slow to find a member in its enum.
_COMPONENT, _ENTITY, _RESOURCE = Role.COMPONENT, Role.ENTITY, Role.RESOURCE
_DT, _WORLD, _SELF = Role.DT, Role.WORLD, Role.SELF
_EVERY: "weakref.WeakSet[FunctionSystem[Any]]" = weakref.WeakSet()


class _Binding:
    """A function's parameters, as one world settles them."""

    def __init__(self, parameters: list[Parameter]) -> None:
        self.parameters = parameters
        self.kinds = tuple(each.kind for each in parameters if each.role is Role.COMPONENT)
        self.runner: Runner | None = None


class FunctionSystem(System, Generic[_P]):
    """What `@system` makes. Each has a class of its own, which names it in timings and errors.

    Attributes:
        compiled: Set it to False to step through the function in a debugger. With
            ECS_DINO_UNCOMPILED=1 or NUMBA_DISABLE_JIT=1, every one runs as plain Python.
    """

    _function: ClassVar[Callable[..., None]]

    def __init__(self, compiled: bool, without: Types, local_names: Mapping[str, Any]) -> None:
        self.compiled, self._without = compiled, without
        self._is_method = type(self)._function.__code__.co_varnames[:1] == ("self",)
        self._programs: dict[tuple[Parameter, ...], Programs] = {}
        self._last_world: Callable[[], Any] = lambda: None
        try:
            self._parameters = self._checked_parameters(local_names)
        except NameError:  # It may be defined further down the file.
            self._parameters = []
            self._is_unresolved = True
        _EVERY.add(self)
        functools.update_wrapper(self, type(self)._function, updated=())

    _is_unresolved = False

    # Weak, since a system made at the top of a module outlives every world.
    @property
    def _home(self) -> Any:
        return self._last_world()

    @_home.setter
    def _home(self, world: Any) -> None:
        self._last_world = weakref.ref(world)

    def __call__(self, *arguments: _P.args, **keywords: _P.kwargs) -> None:
        """Run the plain function once, as a test may."""
        type(self)._function(*arguments, **keywords)

    @overload
    def __get__(self, owner: System, kind: type) -> Callable[[float], None]: ...
    @overload
    def __get__(self, owner: object, kind: type) -> Self: ...
    def __get__(self, owner: Any, kind: type) -> Any:
        """As a method of a System, it is called with `dt` alone."""
        return types.MethodType(self._run, owner) if self._is_method and owner is not None else self

    def process(self, dt: float) -> None:
        self._run(self, dt)

    def _program(self, owner: Any, world: Core) -> Program | None:
        """What it would run now, if it is compiled and the world has the resources it takes."""
        try:
            runner = self._binding(world).runner if self.compiled else None
        except LookupError:
            return None
        return None if runner is None else runner.program(owner)

    def _run(self, owner: Any, dt: float) -> None:
        world = self._last_world() if owner is self else owner._home
        if world is None or (RUNNING.world is not world and RUNNING.world is not None):
            world = owner.world
        binding = world._bound_systems.get(self) or self._binding(world)
        if not (self.compiled and binding.runner and binding.runner.run(owner, dt)):
            self._run_plainly(binding, world, owner, dt)

    def _declared(self) -> list[Parameter]:
        if self._is_unresolved:
            self._parameters, self._is_unresolved = self._checked_parameters({}), False
        return self._parameters

    def _binding(self, world: Core) -> _Binding:
        if self not in world._bound_systems:
            name = type(self).__name__
            binding = _Binding([settled(name, each, world) for each in self._declared()])
            is_per_entity = self._without or any(e.role is Role.ENTITY for e in self._parameters)
            if is_per_entity and not binding.kinds:
                raise TypeError(f"{name} must take a component, to say which entities it is for.")
            if all(os.environ.get(switch, "0") in ("", "0") for switch in _UNCOMPILED):
                programs = Programs(type(self)._function, binding.parameters)
                # Worlds share them, so that a new one starts at once.
                programs = self._programs.setdefault(tuple(binding.parameters), programs)
                binding.runner = Runner(programs, world, binding.kinds, self._without)
            world._bound_systems[self] = binding
        found: _Binding = world._bound_systems[self]
        return found

    def _checked_parameters(self, local_names: Mapping[str, Any]) -> list[Parameter]:
        function = type(self)._function
        parameters = parameters_of(function, local_names)
        _refuse_unknown_fields(function, parameters)
        kinds = [each.kind for each in parameters if each.role is Role.OTHER_CLASS]
        type(self).needs += tuple(kind for kind in kinds if issubclass(kind, StageData | Resource))
        return parameters

    def _run_plainly(self, binding: _Binding, world: Core, owner: System, dt: float) -> None:
        match = world._matcher.match(binding.kinds, self._without) if binding.kinds else None
        if match is not None and not len(match.entities):
            return
        entities, parts = (match.entity_list, iter(match.parts)) if match else ([0], iter(()))
        columns: list[Iterable[Any]] = []
        for _, role, kind in binding.parameters:
            if role is _COMPONENT:
                columns.append(next(parts).kept_components)
            elif role is _ENTITY:
                columns.append(entities)
            else:
                columns.append(itertools.repeat(_constant(role, kind, world, owner, dt)))
        function = type(self)._function
        if match is None:
            function(*map(next, map(iter, columns)))
        else:
            _caller(len(columns))(function, world._database.entities, entities, *columns)

    def __getstate__(self) -> None:
        """It keeps nothing from step to step."""

    def __reduce__(self) -> str:
        return type(self).__qualname__

    def __repr__(self) -> str:
        return f"<system {type(self).__name__}>"


def _constant(role: Role, kind: Any, world: Core, owner: System, dt: float) -> Any:
    if role is _DT:
        return dt
    if role is _RESOURCE:
        return world.resources[kind]
    return world if role is _WORLD else owner if role is _SELF else world.random


_CALLER = """\
def call_for_each(function, present, *columns):
    try:
        for entity, {arguments} in zip(*columns):
            if entity in present:  # An earlier call may have despawned it.
                function({arguments})
    except Exception as error:
        error.add_note(f"For entity {{entity}}.")
        raise
"""


@functools.cache
def _caller(count: int) -> Any:
    """With its arguments written out, a call stays inside the interpreter's loop."""
    scope: dict[str, Any] = {}
    exec(_CALLER.format(arguments=", ".join(f"a{n}" for n in range(count))), scope)
    return scope["call_for_each"]


if TYPE_CHECKING:

    class SystemOf(FunctionSystem[...], Generic[_F_co]):
        """To mypy, a list of systems whose ParamSpecs differ would be a list of objects."""

        __call__: _F_co  # type: ignore[assignment]


def _refuse_unknown_fields(function: Callable[..., Any], parameters: list[Parameter]) -> None:
    """`enemy.hpp = 0` would otherwise do nothing, and say nothing."""
    kinds = {each.name: each.kind for each in parameters if each.role is Role.COMPONENT}
    listed = list(instructions(inspect.unwrap(function).__code__))
    rebound = {each.argval for each in listed if each.opname in ("STORE_FAST", "STORE_DEREF")}
    for load, store in itertools.pairwise(listed):
        name = load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval
        if (
            store.opname == "STORE_ATTR"
            and "FAST" in load.opname
            and name in kinds.keys() - rebound
        ):
            kind = kinds[name]
            if store.argval not in kind._fields and not hasattr(kind, store.argval):
                fields = (each for each in kind._fields if not each.startswith("_"))
                place = f"{function.__code__.co_filename}, line {store.positions.lineno}"  # type: ignore[union-attr]
                error = unknown(f"field of {kind.__name__}:", store.argval, fields)
                raise AttributeError(f"{place}: {error}")


@overload
def system(function: Callable[_P, None], /) -> "SystemOf[Callable[_P, None]]": ...
@overload
def system(
    *, compiled: bool = False, without: Without = (),
    needs: Any = (), provides: Without = (), runs: Without = (),
) -> Callable[[Callable[_P, None]], "SystemOf[Callable[_P, None]]"]: ...  # fmt: skip
def system(
    function: Any = None, /, *, compiled: bool = False, without: Without = (),
    needs: Any = (), provides: Without = (), runs: Without = (),
) -> Any:  # fmt: skip
    """Make a system of a function over one entity's components. It is called for each, by id.

    A parameter gets the component or the resource that it is annotated with. Those called `dt`,
    `entity` and `world` get what they say. With no component, it is called once a step. On the
    `process` method of a `System`, it also gets `self`.

    Args:
        compiled: Run it as machine code. It may then use numbers, tuples, enums, `math`, plain
            functions, the numbers and arrays of resources, and of the world `get`, `has`, the
            queries, `random`, `emit` and `despawn`.
        without: A component type, or several, that the entities must not have.
        needs: As for a `System`. Another `@system` function may be among them.
        provides: As for a `System`.
        runs: As for a `System`.
    """

    def decorate(function: Any, depth: int = 1) -> FunctionSystem[Any]:
        if not inspect.isfunction(function):
            raise TypeError(f"@system goes on a function, got {function!r}.")
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise TypeError(
                f"@system {function.__name__} cannot yield or be async: it would not run."
            )
        members = {"_function": staticmethod(function), "__doc__": function.__doc__}
        members |= {"__module__": function.__module__, "__qualname__": function.__qualname__}
        kind: Any = type(function.__name__, (FunctionSystem,), members)
        kind.needs = (*needs,) if isinstance(needs, Iterable) else (needs,)
        kind.provides, kind.runs = as_types(provides), as_types(runs)
        made: FunctionSystem[Any] = kind(compiled, as_types(without), sys._getframe(depth).f_locals)
        return made

    return decorate if function is None else decorate(function, 2)


def programs_of(world: Core) -> Iterator[Program]:
    """Those of the compiled functions among a world's systems, and among their methods."""
    for owner in world.systems:
        members = (each for base in type(owner).__mro__ for each in vars(base).values())
        for each in (owner, *members):
            if isinstance(each, FunctionSystem) and (program := each._program(owner, world)):
                yield program


def compiled_functions() -> list[FunctionSystem[Any]]:
    """Every one that exists, in a world or not, except methods."""
    return [each for each in _EVERY if each.compiled and not each._is_method]
