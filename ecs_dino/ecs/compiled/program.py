"""One compiled form of a `@system` function, which any number of worlds can share."""

import itertools
import linecache
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ecs_dino.ecs.compiled.views import (
    ResourceView,
    add_behaviour,
    component_spec,
    random_spec,
    shape_of,
    world_spec,
)
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import Column, Field
from ecs_dino.ecs.matching import NO_ENTITIES, is_in_shared_row
from ecs_dino.ecs.parameters import Parameter, Role
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.user_code.access import (
    Access,
    CannotCompile,
    OutOfRange,
    Raised,
    Refused,
    Run,
    ViewSpec,
)
from ecs_dino.jit.user_code.as_python import RANDOM_METHODS
from ecs_dino.jit.user_code.loops import Argument, Loop, refusal, translated
from ecs_dino.jit.user_code.translation import Translation


class Program:
    """It is compiled for the types that its resources hold.

    Args:
        resources: Those that the parameters stand for, by the place of each.

    Attributes:
        loop: It may not be compiled yet.
        table_parts: For each table that the loop takes, the first component that is in it.
        written: The fields that it may set.
        world_methods: The names of those that it may call.
    """

    def __init__(
        self, function: Callable[..., None], parameters: Sequence[Parameter], world: Core,
        resources: dict[int, Any],
    ) -> None:  # fmt: skip
        self._function, self._parameters, self._world_class = function, parameters, type(world)
        self._shared_dtype = world._tables.shared.with_position.data.dtype  # type: ignore[union-attr]
        self.translation = Translation()
        try:
            self.loop = self._translate(resources)
        except CannotCompile as error:
            raise refusal(error, function.__code__) from None

    def resource_inputs(self, resources: dict[int, Any]) -> list[Any] | None:
        """The loop's last arguments, or None if it was not compiled for what these hold."""
        inputs: list[Any] = []
        for place, resource in resources.items():
            if (view := self.views.get(place)) is None:
                inputs.append(array := np.asarray(resource))
                if shape_of(array) != self._array_shapes[place]:
                    return None
            elif (values := view.inputs(resource)) is None:
                return None
            else:
                inputs += values
        return inputs

    def getters(self, resources: dict[int, Any]) -> list[Callable[[], Any]] | None:
        """While these return the same objects, it and its inputs hold. None if that is unsure."""
        if self.translation.arrays or any(view.settable for view in self.views.values()):
            return None
        own = (view.getters(resources[place]) for place, view in self.views.items())
        return [*self.translation.getters, *itertools.chain.from_iterable(own)]

    def _translate(self, resources: dict[int, Any]) -> Loop:
        translation, used = self.translation, None
        translation.function(self._function)
        for parameter in self._parameters:
            if parameter.role is Role.COMPONENT:
                translation.reference(parameter.kind)
        arrays = {n: each for n, each in resources.items() if isinstance(each, np.ndarray)}
        self._array_shapes = {place: shape_of(array) for place, array in arrays.items()}
        # The methods that it calls may name more attributes and classes.
        while used != (used := (translation.read | translation.written, len(self._components()))):
            for kind in self._components():
                add_behaviour(ViewSpec(kind.__name__), kind, translation)
            self._world_spec = world_spec(used[0], self._world_class)
            self.views = {
                place: ResourceView(resource, place, self._world_spec, translation)
                for place, resource in resources.items()
                if place not in arrays
            }
        self._note_uses(used[0])
        inputs, arguments, tables = self._plan(used[0])
        if (values := self.resource_inputs(resources)) is None:
            raise CannotCompile("a resource has an attribute whose type changes as it is read")
        first = Run.zeros(1), NO_ENTITIES, np.zeros(0, bool), 0.0
        return Loop(self._function, translation, inputs, arguments, [*first, *tables, *values])

    def _components(self) -> list[Any]:
        values = (each.value for each in self.translation.references)
        return [
            each
            for each in values
            if isinstance(each, type) and issubclass(each, Stored | DerivedComponent)
        ]

    def _note_uses(self, used: set[str]) -> None:
        roles = {each.role for each in self._parameters}
        has_world = Role.WORLD in roles or (Role.SELF in roles and "world" in used)
        has_random = Role.RANDOM in roles or (has_world and "random" in used)
        self.world_methods = set(self._world_spec.methods) if has_world else set()
        self.reads_clock = has_world and not used.isdisjoint(("time", "steps"))
        self.draws = has_random and not used.isdisjoint(RANDOM_METHODS)
        self.written: list[Field] = [
            kind._fields[name]
            for kind in self._components()
            for name in sorted(self.translation.written & kind._fields.keys())
        ]

    def _plan(self, used: set[str]) -> tuple[list[str], list[Argument], list[Any]]:
        """The names of the loop's inputs, how it makes each argument, and samples of its tables."""
        translation = self.translation
        world = Argument(("run", "()"), translated(self._world_spec, translation))
        views = {n: translated(view.spec, translation) for n, view in self.views.items()}
        for kind in self._components():
            reference = translation.reference(kind)
            spec = component_spec(kind, translation)
            spec.source = "component", reference.number
            reference.spec = translated(spec, translation)
            reference.dtype = self._shared_dtype if is_in_shared_row(kind) else kind._layout.dtype
            translation.note_layout(reference.dtype)
        tables: dict[Any, tuple[int, Any]] = {}
        arguments, inputs, parts = [], list[str](), iter(range(len(self._parameters)))
        for n, (_, role, kind) in enumerate(self._parameters):
            if role is Role.COMPONENT:
                arguments.append(self._component(kind, next(parts), tables, used))
            elif role in (Role.DT, Role.ENTITY):
                arguments.append(Argument(("dt" if role is Role.DT else "entities[n]",)))
            elif role is Role.WORLD:
                arguments.append(world)
            elif role is Role.RANDOM:
                arguments.append(
                    Argument(("run", "()"), translated(random_spec(used), translation))
                )
            elif n in views:
                inputs += f"row{n}", f"extras{n}"
                arguments.append(Argument((f"row{n}[0]", f"extras{n}"), views[n]))
            else:
                inputs.append(f"array{n}")
                arguments.append(Argument((f"array{n}",)))
        self.table_parts = [part for part, _ in tables.values()]
        names = [f"{name}{part}" for part in self.table_parts for name in ("data", "rows")]
        samples = [np.zeros(0, kind) for _, dtype in tables.values() for kind in (dtype, np.int64)]
        return names + inputs, arguments, samples

    def _component(self, kind: Any, part: int, tables: dict[Any, Any], used: set[str]) -> Argument:
        reference = self.translation.reference(kind)
        if reference.spec is None:
            refused = Access(refusal=f"{kind.__name__} has no columns; put @component on its class")
            return Argument(("run", "()"), ViewSpec(kind.__name__, dict.fromkeys(used, refused)))
        table = None if is_in_shared_row(kind) else kind._layout
        first, _ = tables.setdefault(table, (part, reference.dtype))
        return Argument((f"data{first}[np.uint64(rows{first}[n])]", "()"), reference.spec)

    def as_python_would(self, error: Exception, refused: float) -> Exception:
        """The error that plain Python raises in place of one from the loop."""
        if isinstance(error, Refused):
            label = str(error)
            field = next((each for each in self.written if each.label == label), None)
            if isinstance(field, Column):
                try:
                    field.check(label, field.kind(refused))
                except ValueError as exact:
                    return exact
            return ValueError(f"{label} cannot be {refused!r}.")
        if isinstance(error, OutOfRange):
            file, line = self.translation.place_of(*error.args)
            source = linecache.getline(file, line).strip()
            return IndexError(f"{file}, line {line}: an index is out of range.\n    {source}")
        if isinstance(error, Raised):
            error = self.translation.exceptions[error.args[0]](*error.args[1:])
        elif isinstance(error, TypeError) and str(error).startswith("expected Hit("):
            error = AttributeError("'NoneType' object has no attribute of a Hit")
        code = self._function.__code__
        place = f"{code.co_filename}, line {code.co_firstlineno}"
        error.add_note(f"In the compiled function at {place}; uncompiled, it shows the line.")
        return error
