"""`@system`: a function over one entity's components, as a system."""

import functools
import inspect
import itertools
import sys
import types
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, ParamSpec, Self, overload

from ecs_dino._checks import unknown
from ecs_dino.ecs.compiled_rule import CompiledRule
from ecs_dino.ecs.entities import Without, as_types
from ecs_dino.ecs.matching import Match, Types
from ecs_dino.ecs.parameters import Parameter, Role, parameters_of, settled
from ecs_dino.ecs.resources import StageData
from ecs_dino.ecs.system import System
from ecs_dino.ecs.world import Core
from ecs_dino.jit.rules.loops import Loop
from ecs_dino.jit.rules.translation import instructions

_P = ParamSpec("_P")
_EVERY: "weakref.WeakSet[FunctionSystem[Any]]" = weakref.WeakSet()


class _Binding:
    """A function's parameters, as one world settles them."""

    def __init__(self, parameters: list[Parameter]) -> None:
        self.parameters = parameters
        self.kinds = tuple(each.kind for each in parameters if each.role is Role.COMPONENT)
        self.compiled: CompiledRule | None = None


class FunctionSystem(System, Generic[_P]):
    """What `@system` makes. Each has a class of its own, which names it in timings and errors.

    Attributes:
        compiled: Set it to False to step through the function in a debugger.
    """

    _function: ClassVar[Callable[..., None]]

    def __init__(self, compiled: bool, without: Types, local_names: Mapping[str, Any]) -> None:
        self.compiled, self._without = compiled, without
        self._is_method = type(self)._function.__code__.co_varnames[:1] == ("self",)
        self._bindings: weakref.WeakKeyDictionary[Core, _Binding] = weakref.WeakKeyDictionary()
        self._rules: dict[tuple[Parameter, ...], CompiledRule] = {}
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

    def _loop(self, owner: Any, world: Core) -> Loop | None:
        """What it would run now, if it is compiled and the world has the resources it takes."""
        if not self.compiled:
            return None
        try:
            binding = self._binding(world)
        except LookupError:
            return None
        return self._compiled(binding).prepare(world, owner, self._match(binding, world))[0].loop

    def _run(self, owner: System, dt: float) -> None:
        world = owner.world
        binding = self._bindings.get(world) or self._binding(world)
        match = self._match(binding, world)
        # Those that have no Position keep an Acceleration, say, outside the table of bodies.
        rule = self.compiled and (binding.compiled or self._compiled(binding))
        is_in_rows = match is None or match.is_in_rows
        if not (rule and is_in_rows and rule.run(world, owner, match, float(dt))):
            self._run_plainly(binding, world, owner, match, dt)

    def _match(self, binding: _Binding, world: Core) -> Match | None:
        return world._matcher.match(binding.kinds, self._without) if binding.kinds else None

    def _declared(self) -> list[Parameter]:
        if self._is_unresolved:
            self._parameters, self._is_unresolved = self._checked_parameters({}), False
        return self._parameters

    def _binding(self, world: Core) -> _Binding:
        if world not in self._bindings:
            name = type(self).__name__
            binding = _Binding([settled(name, each, world) for each in self._declared()])
            is_per_entity = self._without or any(e.role is Role.ENTITY for e in self._parameters)
            if is_per_entity and not binding.kinds:
                raise TypeError(f"{name} must take a component, to say which entities it is for.")
            self._bindings[world] = binding
        return self._bindings[world]

    def _compiled(self, binding: _Binding) -> CompiledRule:
        if binding.compiled is None:
            key = tuple(binding.parameters)  # Worlds share it, so that a new one starts at once.
            if key not in self._rules:
                self._rules[key] = CompiledRule(type(self)._function, binding.parameters)
            binding.compiled = self._rules[key]
        return binding.compiled

    def _checked_parameters(self, local_names: Mapping[str, Any]) -> list[Parameter]:
        function = type(self)._function
        parameters = parameters_of(function, local_names)
        _refuse_unknown_fields(function, parameters)
        kinds = [each.kind for each in parameters if each.role is Role.OTHER_CLASS]
        type(self).needs += tuple(kind for kind in kinds if issubclass(kind, StageData))
        return parameters

    def _run_plainly(
        self, binding: _Binding, world: Core, owner: System, match: Match | None, dt: float
    ) -> None:
        entities, parts = (match.entities.tolist(), iter(match.parts)) if match else ([0], iter(()))
        constants = {Role.DT: dt, Role.WORLD: world, Role.RANDOM: world.random, Role.SELF: owner}
        columns: list[Iterable[Any]] = []
        for _, role, kind in binding.parameters:
            if role is Role.COMPONENT:
                columns.append(next(parts).kept_components)
            elif role is Role.ENTITY:
                columns.append(entities)
            else:
                value = world.resources[kind] if role is Role.RESOURCE else constants[role]
                columns.append(itertools.repeat(value))
        function, present = type(self)._function, world._database.entities
        for entity, arguments in zip(entities, zip(*columns) if columns else [()]):  # noqa: B905
            if match is None:
                function(*arguments)
            elif entity in present:  # An earlier call may have despawned it.
                try:
                    function(*arguments)
                except Exception as error:
                    error.add_note(f"For entity {entity}.")
                    raise

    def __getstate__(self) -> None:
        """It keeps nothing from step to step."""

    def __reduce__(self) -> str:
        return type(self).__qualname__

    def __repr__(self) -> str:
        return f"<system {type(self).__name__}>"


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
def system(function: Callable[_P, None], /) -> FunctionSystem[_P]: ...
@overload
def system(
    *, compiled: bool = False, without: Without = (),
    needs: Iterable[Any] = (), provides: Iterable[type] = (),
) -> Callable[[Callable[_P, None]], FunctionSystem[_P]]: ...  # fmt: skip
def system(
    function: Any = None, /, *, compiled: bool = False, without: Without = (),
    needs: Iterable[Any] = (), provides: Iterable[type] = (),
) -> Any:  # fmt: skip
    """Make a system of a function over one entity's components. It is called for each, by id.

    A parameter gets the component or the resource that it is annotated with. Those called `dt`,
    `entity` and `world` get what they say. With no component, it is called once a step. On the
    `process` method of a `System`, it also gets `self`.

    Args:
        compiled: Run it as machine code. It may then use numbers, tuples, enums, `math`, plain
            functions, the numbers and arrays of resources, `world.random` and
            `world.despawn(entity)`.
        without: A component type, or several, that the entities must not have.
        needs: As for a `System`. Another `@system` function may be among them.
        provides: As for a `System`.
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
        kind.provides = as_types(provides)
        made: FunctionSystem[Any] = kind(compiled, as_types(without), sys._getframe(depth).f_locals)
        return made

    return decorate if function is None else decorate(function, 2)


def loops_of(world: Core) -> Iterator[Loop]:
    """Those of the compiled functions among a world's systems, and among their methods."""
    for owner in world.systems:
        members = (each for base in type(owner).__mro__ for each in vars(base).values())
        for rule in (owner, *members):
            if isinstance(rule, FunctionSystem) and (loop := rule._loop(owner, world)):
                yield loop


def compiled_functions() -> list[FunctionSystem[Any]]:
    """Every one that exists, in a world or not, except methods."""
    return [each for each in _EVERY if each.compiled and not each._is_method]
