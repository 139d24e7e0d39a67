"""The joints as a game sees them. Each goes on an entity of its own."""

import math
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_dino.checks import Point, finite, non_negative, not_nan, point, positive, truth, whole
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.fields import OptionalColumn
from ecs_dino.jit.arithmetic import cos_sin, lengths, turned
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.joints.joint import End, Joint, LinkValues, strength
from ecs_dino.physics.joints.links import ANGLE, LINE, NOTHING, POINT, ROD, UNUSED

if TYPE_CHECKING:

    class _Length:
        """It may be given as None, and is a float once the joint is spawned."""

        def __get__(self, joint: object, kind: type) -> float: ...
        def __set__(self, joint: object, value: float | None) -> None: ...
else:
    _Length = float | None


def _place(name: str, value: Any) -> Point | None:
    return None if value is None else point(name, value)


def _direction(name: str, value: Any) -> Point:
    if not any(way := point(name, value)):
        raise ValueError(f"{name} must be a direction, such as (1, 0), got {value!r}.")
    return way


def _setting(default: Any, check: Any, **options: Any) -> Any:
    return column(default, check, notify=True, **options)


def _motor() -> Any:
    return _setting(None, finite, using=OptionalColumn)


def _angle_link(rows: Array, low: Any, high: Any) -> LinkValues:
    return {"kind": ANGLE, "rest": rows["_angle"] * RADIANS, "low": low, "high": high}


def _turning_link(rows: Array, low: Any = -math.inf, high: Any = math.inf) -> LinkValues:
    is_free = np.isnan(rows["motor_speed"]) & np.isinf(low) & np.isinf(high)
    motor = {"speed": rows["motor_speed"] * RADIANS, "strength": rows["motor_torque"]}
    link = _angle_link(rows, low * RADIANS, high * RADIANS)
    return link | motor | {"kind": np.where(is_free, UNUSED, ANGLE)}


def _rail_links(rows: Array, drive: LinkValues) -> list[LinkValues]:
    x, y, low, high = rows["_ux"], rows["_uy"], rows["min_travel"], rows["max_travel"]
    along = {"kind": LINE, "ux": x, "uy": y, "low": low, "high": high}
    return [{"kind": LINE, "ux": -y, "uy": x, "low": 0, "high": 0}, along | drive]


def _spring(rows: Array) -> LinkValues:
    return {"frequency": rows["frequency"], "damping_ratio": rows["damping_ratio"]}


@component(sealed=True)
class DistanceJoint(Joint):
    """Keeps two bodies a distance apart: a rod, a rope or a spring.

    Args:
        a: An entity.
        b: Another.
        length: In px; by default their distance as it is spawned.
        at_a: The point of `a` that it holds; by default its Position.
        at_b: Likewise.
        rope: It only pulls, and goes slack when they are closer.
        frequency: Above 0, it is a spring that bounces this many times a second.
        damping_ratio: A spring with 0 bounces for ever, and one with 1 does not overshoot.
        break_force: Past this, it is despawned with a `JointBroken` event.
        collide: Whether the two bodies collide with each other.
    """

    length: _Length = _setting(None, non_negative, using=OptionalColumn)
    _: KW_ONLY
    at_a: Point | None = attribute(default=None, check=_place)
    at_b: Point | None = attribute(default=None, check=_place)
    rope: bool = _setting(False, truth)
    frequency: float = _setting(0.0, non_negative)
    damping_ratio: float = _setting(0.0, non_negative)

    def _places(self, a: End, b: End) -> tuple[Point, Point]:
        at_a, at_b = self.at_a or a.position, self.at_b or b.position
        given: float | None = self.length
        if given is None:
            self.length = float(lengths(at_a[0] - at_b[0], at_a[1] - at_b[1]))
        return at_a, at_b

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        length, is_rope, is_spring = rows["length"], rows["rope"], rows["frequency"] > 0
        kind = np.where(np.isnan(length), UNUSED, np.where((length == 0) & ~is_spring, POINT, ROD))
        low = np.where(is_rope | is_spring, -math.inf, length)
        rod = {"kind": kind, "low": low, "high": np.where(is_spring, math.inf, length)}
        return [rod | _spring(rows) | {"rest": length, "only_pulls": is_rope}]


@component(sealed=True)
class PivotJoint(Joint):
    """Pins two bodies together at a point, about which they can turn: a hinge or an axle.

    Angles and speeds are those of `b` as `a` sees it, in degrees anticlockwise.

    Args:
        a: An entity.
        b: Another.
        at: The point.
        min_angle: How far it can turn back from where it is spawned.
        max_angle: How far it can turn on.
        motor_speed: What a motor turns it at. 0 is a brake, and None turns freely.
        motor_torque: The most that the motor has, in mass * px²/s².
        break_force: Past this, it is despawned with a `JointBroken` event.
        collide: Whether the two bodies collide with each other.
    """

    at: Point = attribute(check=point)
    _: KW_ONLY
    min_angle: float = _setting(-math.inf, not_nan)
    max_angle: float = _setting(math.inf, not_nan)
    motor_speed: float | None = _motor()
    motor_torque: float = _setting(math.inf, strength)

    @property
    def angle(self) -> float:
        """How far it has turned since it was spawned."""
        a, b = self._rotations()
        return b - a - self._angle

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        return [{"kind": POINT}, _turning_link(rows, rows["min_angle"], rows["max_angle"])]


@component(sealed=True)
class WeldJoint(Joint):
    """Holds two bodies together as they are. For one that never breaks, a Compound is firmer.

    Args:
        a: An entity.
        b: Another.
        at: Where they are joined; by default the centre of `b`.
        break_force: Past this, it is despawned with a `JointBroken` event.
        collide: Whether the two bodies collide with each other.
    """

    at: Point | None = attribute(default=None, check=_place)

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        return [{"kind": POINT}, _angle_link(rows, 0, 0)]


@component(sealed=True)
class SliderJoint(Joint):
    """Lets `b` slide along a line that is fixed in `a`, without turning: a piston or a lift.

    Args:
        a: An entity.
        b: Another.
        axis: The line's direction.
        at: A point of `b` on the line; by default its centre.
        min_travel: How far it can slide back from where it is spawned, in px.
        max_travel: How far it can slide on.
        motor_speed: What a motor moves it at, in px/s. 0 is a brake, and None slides freely.
        motor_force: The most that the motor has, in mass * px/s².
        break_force: Past this, it is despawned with a `JointBroken` event.
        collide: Whether the two bodies collide with each other.
    """

    axis: Point = attribute(default=(1.0, 0.0), check=_direction)
    _: KW_ONLY
    at: Point | None = attribute(default=None, check=_place)
    min_travel: float = _setting(-math.inf, not_nan)
    max_travel: float = _setting(math.inf, not_nan)
    motor_speed: float | None = _motor()
    motor_force: float = _setting(math.inf, strength)

    @property
    def travel(self) -> float:
        """How far it has slid since it was spawned."""
        (ax, ay), (bx, by) = self.anchors
        x, y = turned(self._ux, self._uy, *cos_sin(self._rotations()[0]))
        return float((bx - ax) * x + (by - ay) * y)

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        motor = {"speed": rows["motor_speed"], "strength": rows["motor_force"]}
        return [*_rail_links(rows, motor), _angle_link(rows, 0, 0)]


@component(sealed=True)
class WheelJoint(Joint):
    """Hangs the wheel `b` from the vehicle `a`, on a spring along an axis.

    Args:
        a: The vehicle.
        b: The wheel.
        axis: The direction in which the suspension moves.
        at: The axle; by default the wheel's centre.
        frequency: How many times a second the vehicle would bounce on this wheel alone.
        damping_ratio: With 0 it bounces for ever, and with 1 it does not overshoot.
        min_travel: How far the wheel can move back along the axis, in px.
        max_travel: How far it can move on.
        motor_speed: In degrees a second, anticlockwise. 0 is a brake, and None rolls freely.
        motor_torque: The most that the motor has, in mass * px²/s².
        break_force: Past this, it is despawned with a `JointBroken` event.
        collide: Whether the two bodies collide with each other.
    """

    axis: Point = attribute(default=(0.0, 1.0), check=_direction)
    _: KW_ONLY
    at: Point | None = attribute(default=None, check=_place)
    frequency: float = _setting(4.0, positive)
    damping_ratio: float = _setting(0.7, non_negative)
    min_travel: float = _setting(-math.inf, not_nan)
    max_travel: float = _setting(math.inf, not_nan)
    motor_speed: float | None = _motor()
    motor_torque: float = _setting(math.inf, strength)

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        return [*_rail_links(rows, _spring(rows) | {"bears_b": True}), _turning_link(rows)]


@component(sealed=True)
class DragJoint(Joint):
    """Pulls a point of one body towards a `target`, as a hand would. `DragSystem` uses it.

    Args:
        a: An entity.
        at: The point that it holds, and the first `target`.
        frequency: Of its spring: higher follows more closely.
        damping_ratio: With 0 it bounces for ever, and with 1 it does not overshoot.
        max_force: The most that it pulls with along x or y, in mass * px/s².
        break_force: Past this, it is despawned with a `JointBroken` event.
    """

    b: int = column(default=NOTHING, check=whole, init=False)
    at: Point = attribute(check=point)
    _: KW_ONLY
    frequency: float = _setting(6.0, positive)
    damping_ratio: float = _setting(1.0, non_negative)
    max_force: float = _setting(math.inf, strength)

    @property
    def target(self) -> Point:
        """Where it pulls to: `at` until it is spawned. Set it at any time after that."""
        return (self._bx, self._by) if self._is_anchored else self.at

    @target.setter
    def target(self, target: Point) -> None:
        self._bx, self._by = point("DragJoint.target", target)
        self._changed("target")

    def _end(self, entity: int, entities: dict[int, dict[type, Any]]) -> End:
        is_world = entity == NOTHING != self.a
        return End((0, 0), 0, (0, 0), True) if is_world else super()._end(entity, entities)

    def _describe_ends(self) -> str:
        return f"entity {self.a} is"

    @staticmethod
    def _links(rows: Array) -> list[LinkValues]:
        # Its axes are the world's, so the world must be each link's `b`.
        ends = {"ax": rows["_ax"], "ay": rows["_ay"], "bx": rows["_bx"], "by": rows["_by"]}
        pull = _spring(rows) | ends | {"kind": LINE, "strength": rows["max_force"]}
        pull |= {"entity_a": rows["a"], "entity_b": NOTHING}
        return [pull | {"ux": 1}, pull | {"uy": 1}]


JOINTS = DistanceJoint, PivotJoint, WeldJoint, SliderJoint, WheelJoint, DragJoint
