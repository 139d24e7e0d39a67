"""What all joints share: their two bodies, their anchors, and breaking."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecs_dino.checks import Point, between, truth, whole
from ecs_dino.ecs.component import column, component
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.handlers import PairEvent
from ecs_dino.ecs.stored import SpellChecked
from ecs_dino.jit.arithmetic import cos_sin, lengths, turned
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IS_STATIC, POSITION, SPINS
from ecs_dino.physics.bodies.parts import flag_of
from ecs_dino.physics.joints import links

LinkValues = dict[str, Any]  # Fields of a `Link`: each one number, or one for each joint.


strength = between(0, math.inf)


class End(NamedTuple):
    position: Point
    rotation: float
    center: Point
    is_static: bool
    spins: bool = False

    def local(self, place: Point) -> Point:
        return self.unturned((place[0] - self.position[0], place[1] - self.position[1]))

    def unturned(self, vector: Point) -> Point:
        return turned(*vector, *cos_sin(-self.rotation))


@dataclass(frozen=True, slots=True)
class JointBroken(PairEvent):
    """A joint bore more than its `break_force`, and has been despawned.

    Attributes:
        joint: The entity that it was on.
        a: Its first body.
        b: Its second.
        force: What it bore.
    """

    joint: int
    a: int
    b: int
    force: float

    def entity_pair(self) -> tuple[int, int]:
        """`a` and `b`."""
        return self.a, self.b

    def swapped_pair(self) -> "JointBroken":
        """With `a` and `b` exchanged."""
        return JointBroken(self.joint, self.b, self.a, self.force)


@calls(links)
@component
class Joint(SpellChecked):
    """What all joints have. Anchors are given in the world, and then stay with their bodies."""

    _names_entities, _copies_share, _may_decorate = True, True, False

    a: int = column(check=whole, notify=True)
    b: int = column(check=whole, notify=True)
    break_force: float = column(default=math.inf, check=strength, kw_only=True, notify=True)
    collide: bool = column(default=False, check=truth, kw_only=True, notify=True)
    _is_anchored: bool = column(default=False, check=truth, init=False)
    _ax: float = column(default=0.0, init=False)  # From each Position, at rotation 0.
    _ay: float = column(default=0.0, init=False)
    _bx: float = column(default=0.0, init=False)
    _by: float = column(default=0.0, init=False)
    _ux: float = column(default=0.0, init=False)  # The axis, in `a` at rotation 0.
    _uy: float = column(default=0.0, init=False)
    _angle: float = column(default=0.0, init=False)  # Of `b` from `a`, as it was made.

    def __post_init__(self) -> None:
        name = type(self).__name__
        if self.a == self.b:
            raise ValueError(f"{name} joins entity {self.a} to itself; give two bodies.")
        for what in ("angle", "travel"):
            low, high = (getattr(self, f"{end}_{what}", 0) for end in ("min", "max"))
            if low > high:
                raise ValueError(f"{name}.min_{what}, {low}, is above its max_{what}, {high}.")

    @property
    def force(self) -> float:
        """What it bore in the last step, in mass * px/s²."""
        slot = self._slot
        return 0.0 if slot is None else float(slot.table.joints.force_of(self))

    @property
    def anchors(self) -> tuple[Point, Point]:
        """Where it holds `a` and `b` now, in the world."""
        anchor_of = self._joints().anchor_of
        return anchor_of(self.a, self._ax, self._ay), anchor_of(self.b, self._bx, self._by)

    def _rotations(self) -> list[float]:
        rotations: list[float] = self._joints().rotations_of(self)
        return rotations

    def _joints(self) -> Any:
        if self._slot is None:
            raise ValueError(f"This {type(self).__name__} is not in a world, so it has no bodies.")
        return self._slot.table.joints

    def _admitted(self, entities: dict[int, dict[type, Any]]) -> None:
        a, b = self._end(self.a, entities), self._end(self.b, entities)
        if a.is_static and b.is_static:
            name = type(self).__name__
            raise ValueError(f"{name}: {self._describe_ends()} Static, so nothing could move.")
        is_turned = hasattr(self, "motor_torque") and getattr(self, "motor_speed", None)
        if is_turned and not (a.spins or b.spins):
            raise ValueError(
                f"{type(self).__name__}: its motor turns nothing; give entity {self.b} a Spin."
            )
        if not self._is_anchored:
            at_a, at_b = self._places(a, b)
            (self._ax, self._ay), (self._bx, self._by) = a.local(at_a), b.local(at_b)
            x, y = getattr(self, "axis", (1.0, 0.0))
            self._ux, self._uy = a.unturned((x / lengths(x, y), y / lengths(x, y)))
            self._angle, self._is_anchored = b.rotation - a.rotation, True

    def _describe_ends(self) -> str:
        return f"entities {self.a} and {self.b} are both"

    def _end(self, entity: int, entities: dict[int, dict[type, Any]]) -> End:
        parts = {flag_of(type(each)): each for each in entities.get(entity, {}).values()}
        if POSITION not in parts or entity >= FIRST_DECORATION:
            fault = "has no Position" if entity in entities else "does not exist"
            fault = "is a Decoration" if POSITION in parts else fault
            raise ValueError(f"{type(self).__name__}: entity {entity} {fault}.")
        (x, y), collider = parts[POSITION], parts.get(COLLIDER)
        dx, dy = (0.0, 0.0) if collider is None else collider.center_of_mass
        slot = parts[POSITION]._slot  # A body may have turned without a Collider.
        rotation = 0.0 if slot is None else slot.table.columns["rotation"][slot.row]
        rotation = rotation if collider is None else collider.rotation
        return End((x, y), float(rotation), (x + dx, y + dy), IS_STATIC in parts, SPINS in parts)

    def _places(self, a: End, b: End) -> tuple[Point, Point]:
        at = getattr(self, "at", None) or b.center
        return at, at

    def _changed(self, name: str) -> None:
        if self._slot is not None:
            is_rewiring = name in ("a", "b", "collide")
            self._slot.table.joints.note_write(type(self), is_rewiring=is_rewiring)
        if name in ("at", "at_a", "at_b", "axis") and self._is_anchored:
            raise ValueError(f"{type(self).__name__}.{name} is fixed; spawn a new joint instead.")

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        raise NotImplementedError
