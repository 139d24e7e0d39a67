"""Runs a `@system(compiled=True)` function over a world's tables."""

import linecache
import random
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ecs_dino.ecs.facets import Facet
from ecs_dino.ecs.fields import Column
from ecs_dino.ecs.matching import Match, is_in_shared_row
from ecs_dino.ecs.parameters import Parameter, Role
from ecs_dino.ecs.rule_views import ResourceView, component_spec, random_spec, shape_of, world_spec
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.world import Core
from ecs_dino.jit.records import with_room
from ecs_dino.jit.routine import has_compiler
from ecs_dino.jit.rules.access import (
    DESPAWN,
    NOTIFY,
    Access,
    CannotCompile,
    OutOfRange,
    Raised,
    Refused,
    Run,
    ViewSpec,
)
from ecs_dino.jit.rules.as_python import RANDOM_METHODS
from ecs_dino.jit.rules.loops import Argument, Loop, refusal
from ecs_dino.jit.rules.translation import Translation

_ONCE = np.zeros(1, np.int64)  # The entities of a function that takes no component.
_ONCE.flags.writeable = False
_MANY_REBUILDS = 3


class CompiledRule:
    def __init__(self, function: Callable[..., None], parameters: list[Parameter]) -> None:
        self._function, self._parameters = function, parameters
        self._runs, self._marked = Run.zeros(1), np.empty((16, 2), np.int64)
        self._progress = self._runs.view(np.int64)[:4].data  # Its first four fields.
        self.loop: Loop | None = None
        self._for_other_types: Self | None = None  # Two worlds' resources may differ in theirs.
        self._rebuilds = 0

    def prepare(self, world: Core, owner: Any, match: Match | None) -> tuple[Self, list[Any]]:
        """The rule that suits the resources, and its arguments. It may not be compiled yet."""
        if self.loop is not None and (changed := self._translation.what_changed()):
            self._note_rebuild(changed)
        if self.loop is None:
            try:
                return self, self._translate(world, owner, match)
            except CannotCompile as error:
                raise refusal(error, self._function.__code__) from None
        if (arguments := self._arguments(world, owner, match)) is not None:
            return self, arguments
        self._for_other_types = self._for_other_types or type(self)(
            self._function, self._parameters
        )
        return self._for_other_types.prepare(world, owner, match)

    def run(self, world: Core, owner: Any, match: Match | None, dt: float) -> bool:
        """False if it did not, because this is a built game that lacks its code."""
        rule, arguments = self.prepare(world, owner, match)
        if not (rule.loop.is_loaded or rule._load()):  # type: ignore[union-attr]
            return False
        if len(arguments[1]):
            rule._run(world, owner, match, dt, arguments)
        return True

    def _load(self) -> bool:
        assert self.loop is not None
        if has_compiler():
            self.loop.prepare()
        return self.loop.load()

    def _run(
        self, world: Core, owner: Any, match: Match | None, dt: float, arguments: list[Any]
    ) -> None:
        arguments[3], run = dt, self._runs
        if self._reads_clock:
            run["time"], run["steps"] = world.time, world.steps
        if self._draws:
            version, run["random"], gauss = _generator(world).getstate()
        try:
            self.loop(*arguments)  # type: ignore[misc]
        except Exception as error:
            at, _, marks, count = self._progress
            self._marked[count], self._progress[3] = (at, marks), count + 1
            raise self._as_python_would(error, int(arguments[1][at])) from None
        finally:
            if self._draws:
                world.random.setstate((version, tuple(run["random"][0].tolist()), gauss))
            for parameter, view in self._resources:
                if view is not None and view.settable:
                    view.write_back(_resource(world, owner, parameter))
            if match is not None:
                for part, field in self._written:
                    field.note_writes(match.parts[part].table)
                if self._progress[3]:
                    self._follow_marks(world, match)

    def _follow_marks(self, world: Core, match: Match) -> None:
        places, marks = self._marked[: self._progress[3]].T
        for part, field in self._written:
            if field.notifies:
                for each in match.parts[part].subset(places[marks & NOTIFY != 0]).components():
                    each._changed(field.name)
        world.despawn(*match.entities[places[marks & DESPAWN != 0]].tolist())

    def _arguments(self, world: Core, owner: Any, match: Match | None) -> list[Any] | None:
        """None if a resource no longer has the types that were compiled for."""
        entities = _ONCE if match is None else match.entities
        if len(entities) > len(self._marked):
            self._marked = with_room(self._marked, len(entities))
        arguments: list[Any] = [self._runs, entities, self._marked, 0.0]
        for part in self._tabled:
            located = match.parts[part]  # type: ignore[union-attr]
            arguments += (located.table or world._tables.shared.placed).data, located.rows  # type: ignore[union-attr]
        for parameter, view in self._resources:
            resource = _resource(world, owner, parameter)
            if view is None:
                arguments.append(array := np.asarray(resource))
                if self._array_shapes.setdefault(parameter, shape_of(array)) != shape_of(array):
                    return None
            elif (inputs := view.inputs(resource)) is None:
                return None
            else:
                arguments += inputs
        return arguments

    def _translate(self, world: Core, owner: Any, match: Match | None) -> list[Any]:
        self.loop, self._translation = None, Translation()
        translation = self._translation
        translation.function(self._function)
        used = None
        while used != (used := translation.read | translation.written):  # Methods add names.
            inputs, arguments = self._plan(world, owner, used)
        roles = {each.role for each in self._parameters}
        has_world = not roles.isdisjoint((Role.WORLD, Role.SELF))
        has_random = Role.RANDOM in roles or (has_world and "random" in used)
        self._reads_clock = has_world and not used.isdisjoint(("time", "steps"))
        self._draws = has_random and not used.isdisjoint(RANDOM_METHODS)
        if (values := self._arguments(world, owner, match)) is None:
            raise CannotCompile("a resource has an attribute whose type changes as it is read")
        self.loop = Loop(self._function, translation, inputs, arguments, values)
        return values

    def _plan(self, world: Core, owner: Any, used: set[str]) -> tuple[list[str], list[Argument]]:
        """The names of the loop's inputs, and how it makes each argument from them."""
        translation, arguments, resource_inputs = self._translation, [], []
        self._resources: list[tuple[Parameter, ResourceView | None]] = []
        self._array_shapes: dict[Parameter, Any] = {}
        self._written: list[tuple[int, Any]] = []
        tables: dict[Any, int] = {}  # For each, the first component that is in it.
        parts = iter(range(len(self._parameters)))
        for n, parameter in enumerate(self._parameters):
            _, role, kind = parameter
            if role is Role.COMPONENT:
                arguments.append(self._component(kind, next(parts), tables))
            elif role in (Role.DT, Role.ENTITY):
                arguments.append(Argument(("dt" if role is Role.DT else "entities[n]",)))
            elif role in (Role.WORLD, Role.RANDOM):
                spec = world_spec(used) if role is Role.WORLD else random_spec(used)
                arguments.append(Argument(("run", "()"), spec))
            elif isinstance(resource := _resource(world, owner, parameter), np.ndarray):
                self._resources.append((parameter, None))
                resource_inputs.append(f"array{n}")
                arguments.append(Argument((f"array{n}",)))
            else:
                self._resources.append((parameter, view := ResourceView(resource, translation)))
                resource_inputs += f"row{n}", f"extras{n}"
                arguments.append(Argument((f"row{n}[0]", f"extras{n}"), view.spec))
        self._tabled = list(tables.values())
        table_inputs = [f"{name}{part}" for part in self._tabled for name in ("data", "rows")]
        return table_inputs + resource_inputs, arguments

    def _component(self, kind: Any, part: int, tables: dict[Any, int]) -> Argument:
        spec = component_spec(kind, self._translation)
        if not issubclass(kind, Stored | Facet):
            reason = f"{kind.__name__} has no columns; put @component on its class"
            used = self._translation.read | self._translation.written
            return Argument(
                ("run", "()"), ViewSpec(spec.name, dict.fromkeys(used, Access(refusal=reason)))
            )
        written = sorted(self._translation.written & kind._fields.keys())
        self._written += [(part, kind._fields[name]) for name in written]
        first = tables.setdefault(None if is_in_shared_row(kind) else kind._layout, part)
        return Argument((f"data{first}[np.uint64(rows{first}[n])]", "()"), spec)

    def _note_rebuild(self, changed: str) -> None:
        self.loop, self._rebuilds = None, self._rebuilds + 1
        if self._rebuilds == _MANY_REBUILDS:
            warnings.warn(
                f"{self._function.__name__} is compiled again each time that {changed} changes. "
                "Keep that in a resource.",
                stacklevel=2,
            )

    def _as_python_would(self, error: Exception, entity: int) -> Exception:
        if isinstance(error, Refused):
            label, value = str(error), float(self._runs["refused"][0])
            field = next((each for _, each in self._written if each.label == label), None)
            error = ValueError(f"{label} cannot be {value!r}.")
            if isinstance(field, Column):
                try:
                    field.check(label, field.kind(value))
                except ValueError as exact:
                    error = exact
        elif isinstance(error, OutOfRange):
            file, line = self._translation.place_of(*error.args)
            source = linecache.getline(file, line).strip()
            error = IndexError(f"{file}, line {line}: an index is out of range.\n    {source}")
        else:
            if isinstance(error, Raised):
                error = self._translation.exceptions[error.args[0]](*error.args[1:])
            code = self._function.__code__
            place = f"{code.co_filename}, line {code.co_firstlineno}"
            error.add_note(f"In the compiled function at {place}; uncompiled, it shows the line.")
        if entity:
            error.add_note(f"For entity {entity}.")
        return error


def _resource(world: Core, owner: Any, parameter: Parameter) -> Any:
    return owner if parameter.role is Role.SELF else world.resources[parameter.kind]


def _generator(world: Core) -> random.Random:
    if type(world.random) is not random.Random:
        raise TypeError("Compiled code can draw only from a world.random that is a random.Random.")
    return world.random
