"""Where things are and how they move. Units are pixels and seconds, with y up."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from ecs_dino.components.collider import Collider
from ecs_dino.ecs.component import column, component
from ecs_dino.geometry import Shape
from ecs_dino.jit.records import NO_ROW, Array
from ecs_dino.physics.bodies.body import (
    ACCELERATION,
    IS_KINEMATIC,
    IS_STATIC,
    POSITION,
    PREV_POSITION,
)
from ecs_dino.physics.bodies.parts import BodyPart
from ecs_dino.physics.bodies.places import PlaceColumn
from ecs_dino.physics.bodies.table import BodyTable


class _Vector(BodyPart):
    x: float
    y: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))

    def _unpacked(self) -> tuple[float, float]:
        """What compiled code gets for `x, y = position`."""
        return self.x, self.y

    def _changed(self, name: str) -> None:
        if self._slot is not None:
            self._slot.table.touch(self._slot)


@component(sealed=True)
class Position(_Vector):
    """Where an entity is.

    A dynamic body's velocity is Position minus PrevPosition, so writing this alone changes its
    speed. `World.teleport` does not.
    """

    _flag = POSITION

    x: float = column(notify=True, using=PlaceColumn)
    y: float = column(notify=True, using=PlaceColumn)

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array) -> Array:
        return np.not_equal(rows, NO_ROW)  # Quicker than reading the rows.


@component(sealed=True)
class PrevPosition(_Vector):
    """Where an entity was one step ago. Having it makes a body dynamic."""

    _flag, _shared_names = PREV_POSITION, {"x": "prev_x", "y": "prev_y"}

    x: float = column(notify=True, using=PlaceColumn)
    y: float = column(notify=True, using=PlaceColumn)

    @classmethod
    def _made_from(cls, present: dict[type, Any]) -> list[Any]:
        """For `requires`: a body at rest, once there is a Position."""
        return [cls(*present[Position])] if Position in present else []


@component(sealed=True)
class Acceleration(_Vector):
    """The acceleration for the next step, in px/s². Add to it each step; Verlet clears it."""

    _flag, _shared_names = ACCELERATION, {"x": "ax", "y": "ay"}

    x: float = column(default=0.0)
    y: float = column(default=0.0)


@component(sealed=True)
class GravityScale(BodyPart):
    """Multiplies gravity for one body: 0 floats, and a negative value rises."""

    _shared_names: ClassVar = {"value": "gravity_scale"}

    value: float = column(default=1.0)


@component(sealed=True)
class Static(BodyPart):
    """Marks a body that stays put. It is indexed once, and again if its Position is written."""

    _flag = IS_STATIC


@component(sealed=True)
class Kinematic(BodyPart):
    """Moves a body at a set velocity, in px/s. It pushes and carries, and nothing stops it."""

    _flag = IS_KINEMATIC

    vx: float = column(default=0.0)
    vy: float = column(default=0.0)


def body(x: float, y: float, shape: Shape, **collider: Any) -> tuple[Any, ...]:
    """The components of a dynamic body at rest: `world.spawn(*body(50, 100, Circle(8)))`.

    Keyword arguments go to its `Collider`.
    """
    return Position(x, y), PrevPosition(x, y), Acceleration(), Collider(shape, **collider)
