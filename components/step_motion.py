"""Where a body began the step, as a component."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ecs_dino.checks import Check, finite, whole
from ecs_dino.components.motion import Position, Static
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import Column, Field, FieldRows
from ecs_dino.jit.records import Array
from ecs_dino.jit.user_code.access import Access
from ecs_dino.physics.bodies.body import DRIVEN, DRIVEN_X, DRIVEN_Y, STATIC, Body
from ecs_dino.physics.bodies.table import BodyTable


class _Reading(Column):
    """A column of the body's row. Only one with a `twin`, which is set with it, can be set."""

    is_watched = True

    def __init__(self, name: str, column: str, twin: str = "", check: Check = finite) -> None:
        super().__init__("Motion", name, check)
        self.place(Body.dtype, column)
        self._twin = twin

    def descriptor(self) -> property:
        def read(view: Any) -> Any:
            return view._slot.table.cells[self.index][view._slot.row]

        def write(view: Any, value: Any) -> None:
            self._write(view._slot.table, view._slot.row, self.check(self.label, value))

        return property(read, write)

    def scatter(self, matched: FieldRows, array: Array) -> None:
        self._write(matched.table, matched.index, array)

    def _write(self, table: BodyTable, rows: Any, values: Any) -> None:
        if not self._twin:
            raise AttributeError(f"{self.label} cannot be set; set Collider.rotation.")
        table.columns[self.column][rows] = table.columns[self._twin][rows] = values
        table.note_moves()

    def access(self) -> Access:
        plain, twin = super().access(), self._twin
        write_plainly: Any = plain.write

        def write(view: Any, value: float) -> None:
            write_plainly(view, value)
            view.row_[twin] = value

        return plain._replace(write=write if twin else None)


class Motion(DerivedComponent):
    """How a body that is not Static is moving in this step. Like `Velocity`, it is only a view.

    Attributes:
        start_x: With `start_y`, where it began the step. It is drawn, and sweeps for contacts, from
            there. Setting it sets the PrevPosition too, for a system that carries a body along.
        start_y: Likewise.
        start_rotation: In degrees, as the step began.
        rotation: Its Collider's, or with no Collider, how far a `Spin` has turned it.
    """

    _depends_on = Position, Static
    _fields: ClassVar[dict[str, Field]] = {
        "start_x": _Reading("start_x", "last_x", "prev_x"),
        "start_y": _Reading("start_y", "last_y", "prev_y"),
        "start_rotation": _Reading("start_rotation", "last_rotation"),
        "rotation": _Reading("rotation", "rotation"),
        "_flags": _Reading("_flags", "has", "has", whole),
    }
    if not TYPE_CHECKING:  # Which would not see that the fields can be set.
        __slots__ = ("_position",)

    _position: Position
    start_x: float
    start_y: float
    start_rotation: float
    rotation: float
    _flags: int

    def drive(self, x: bool = True, y: bool = True) -> None:
        """Take it over along these axes for the present step, so that it does not steer itself.

        Call it before Verlet with setting its velocity, or after with setting its Position.
        """
        self._flags |= DRIVEN_X * x + DRIVEN_Y * y

    @property
    def is_driven(self) -> bool:
        """Whether a system has called `drive` in this step. A walker of your own should yield."""
        return self._flags & DRIVEN != 0

    @property
    def _slot(self) -> Any:
        if self._position._slot is None:
            raise LookupError("This Motion's entity has lost its Position, or is gone.")
        return self._position._slot

    @classmethod
    def _of(cls, components: dict[type, Any], dt: float) -> Self | None:
        if Position not in components or Static in components:
            return None
        view = cls()
        view._position = components[Position]
        return view

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array) -> Array:
        return np.asarray(table.columns["kind"][rows] != STATIC)
