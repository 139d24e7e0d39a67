"""What gravity acts on. A dynamic body has it even without an Acceleration or a GravityScale."""

from typing import Any, ClassVar, Self

import numpy as np

from ecs_dino.checks import not_nan
from ecs_dino.components.motion import Acceleration, Kinematic, Position, PrevPosition, Static
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import Column, Field
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import ACCELERATION, CHARACTER, STATIC, Body
from ecs_dino.physics.bodies.table import BodyTable


def _column(name: str, label: str) -> Column:
    column = Column("Weight", name, not_nan)
    column.place(Body.dtype, name)
    column.label = label
    return column


class Weight(DerivedComponent):
    _depends_on = Position, PrevPosition, Acceleration, Kinematic, Static
    _fields: ClassVar[dict[str, Field]] = {
        "ax": _column("ax", "Acceleration.x"),
        "ay": _column("ay", "Acceleration.y"),
        "gravity_scale": _column("gravity_scale", "GravityScale.value"),
    }
    _slot: Any

    @classmethod
    def _of(cls, components: dict[type, Any], dt: float) -> Self | None:
        """Only for an entity that `_is_in` has chosen."""
        view = cls()
        view._slot = next(each for each in components.values() if isinstance(each, Position))._slot
        return view

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array) -> Array:
        kinds, has = table.columns["kind"][rows], table.columns["has"][rows]
        return np.asarray((kinds >= CHARACTER) | (kinds != STATIC) & (has & ACCELERATION != 0))


def pull(weight: Any, gx: float, gy: float) -> None:
    """It takes a Weight, or a body's row."""
    weight.ax += gx * weight.gravity_scale
    weight.ay += gy * weight.gravity_scale
