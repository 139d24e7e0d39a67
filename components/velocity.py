"""A body's velocity, as a component."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ecs_dino.checks import finite
from ecs_dino.components.motion import Kinematic, Position, PrevPosition, Static
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import Column, Field, FieldRows
from ecs_dino.jit.records import Array
from ecs_dino.jit.user_code.access import Access, Refused
from ecs_dino.physics.bodies.body import KINEMATIC, Body
from ecs_dino.physics.bodies.table import BodyTable


class _Axis(Column):
    """Writing the speed that it already has changes nothing, not even by rounding."""

    is_watched = True

    def __init__(self, axis: str) -> None:
        super().__init__("Velocity", axis, finite)
        self.place(Body.dtype, f"v{axis}")
        self._before = f"prev_{axis}"

    def descriptor(self) -> property:
        axis, label, set_speed = self.name, self.label, self.column

        def read(view: Any) -> Any:
            if view._before is None:
                return getattr(view._driver, set_speed)
            return (getattr(view._driver, axis) - getattr(view._before, axis)) / view._dt

        def write(view: Any, value: Any) -> None:
            value, before = finite(label, value), view._before
            if before is None:
                setattr(view._driver, set_speed, value)
            elif value != ((now := getattr(view._driver, axis)) - getattr(before, axis)) / view._dt:
                setattr(before, axis, now - value * view._dt)

        return property(read, write)

    def gather(self, matched: FieldRows) -> Array:
        speeds = matched.read(self.name)
        speeds -= matched.table.columns[self._before][matched.index]
        speeds /= matched.dt
        if (driven := _driven(matched)) is not None:
            speeds[driven] = matched.read(self.column)[driven]
        return speeds

    def scatter(self, matched: FieldRows, array: Array) -> None:
        columns = matched.table.columns
        if (driven := _driven(matched)) is not None:
            columns[self.column][matched.rows[driven]] = array[driven]
            matched, array = matched.subset(~driven), array[~driven]
        index = matched.index
        columns[self._before][index] = columns[self.name][index] - array * matched.dt
        matched.table.note_moves()

    def access(self) -> Access:
        now, before, set_speed, label = self.name, self._before, self.column, self.label

        def read(view: Any) -> Any:
            body = view.row_
            if body.kind == KINEMATIC:
                return body[set_speed]
            return (body[now] - body[before]) / view.run_.dt

        def write(view: Any, value: float) -> None:
            body = view.row_
            if not math.isfinite(value):
                view.run_.refused = value
                raise Refused(label)
            if body.kind == KINEMATIC:
                body[set_speed] = value
            elif value != read(view):
                body[before] = body[now] - value * view.run_.dt

        return Access(float, read, write)


def _driven(matched: FieldRows) -> Array | None:
    """Which of the bodies are kinematic, if any."""
    driven = matched.table.columns["kind"][matched.index] == KINEMATIC
    return driven if np.count_nonzero(driven) else None


class Velocity(DerivedComponent):
    """The velocity of a dynamic or kinematic body, in px/s. It is a view, not a second copy.

    Every such body has one for `get`, `query`, `select`, `@system` and `esper.get_components`.
    Given to `spawn` or `add`, it sets the velocity, and adds a PrevPosition if that is needed.
    """

    _depends_on = Position, PrevPosition, Kinematic, Static
    _fields: ClassVar[dict[str, Field]] = {axis: _Axis(axis) for axis in "xy"}
    if not TYPE_CHECKING:  # Which would not see that x and y can be set.
        __slots__ = ("_before", "_driver", "_dt")

    x: float
    y: float

    def __init__(self, x: float = 0.0, y: float = 0.0) -> None:
        self._driver: Any = Kinematic(finite("Velocity.x", x), finite("Velocity.y", y))
        self._before, self._dt = None, 1.0

    @classmethod
    def _of(cls, components: dict[type, Any], dt: float) -> Self | None:
        if Position not in components or Static in components:
            return None
        view = cls.__new__(cls)
        view._driver, view._before, view._dt = components.get(Kinematic), None, dt
        if view._driver is None:
            view._driver, view._before = components[Position], components.get(PrevPosition)
            return None if view._before is None else view
        return view

    @classmethod
    def _made_from(cls, present: dict[type, Any]) -> list[Any]:
        """For `requires`."""
        return (
            [] if present.keys() & {Kinematic, PrevPosition} else PrevPosition._made_from(present)
        )

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array) -> Array:
        return np.asarray(table.columns["kind"][rows] >= KINEMATIC)

    def _unpacked(self) -> tuple[float, float]:
        return self.x, self.y

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Velocity) and (self.x, self.y) == (other.x, other.y)

    def __repr__(self) -> str:
        return f"Velocity(x={self.x!r}, y={self.y!r})"
