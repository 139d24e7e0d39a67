"""Components that move an entity by themselves. They combine: a Chase overrides a Patrol."""

import math
from collections.abc import Sequence
from typing import Any

from ecs_dino._checks import (
    Point,
    finite,
    fraction,
    non_negative,
    point_array,
    positive,
    truth,
    whole,
)
from ecs_dino.components.motion import Kinematic, Position
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.fields import LIMITS, Limits
from ecs_dino.physics.bodies.parts import OnBody


def _waypoints(name: str, value: Any) -> tuple[Point, ...]:
    points = tuple(map(tuple, point_array(name, value).tolist()))
    if not points:
        raise ValueError(f"{name} is empty; give at least one (x, y) pair.")
    return points


def _direction(name: str, value: Any) -> float:
    if finite(name, value) not in (-1, 1):
        raise ValueError(f"{name} must be 1 (right) or -1 (left), got {value!r}.")
    return float(value)


LIMITS[_direction] = Limits(-1.0, 1.0, ends_only=True)


@component
class FollowPath(OnBody):
    """Takes a platform or a flyer through points, there and back.

    Spawning one adds a Kinematic, and a Position at the first point, if they are lacking.

    Args:
        points: Places for its Position, in world coordinates.
        speed: In px/s.
        loop: Go on from the last point to the first, in place of turning back.
        wait: Seconds to pause at each point.
    """

    points: Sequence[Sequence[float]] = attribute(check=_waypoints)
    speed: float = column(default=60.0, check=non_negative)
    loop: bool = column(default=False, check=truth, kw_only=True)
    wait: float = column(default=0.0, check=non_negative, kw_only=True)
    _target: int = column(default=0, init=False)  # Counts on through the way back.
    _waiting: float = column(default=0.0, init=False)

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        wanted = Position(*self.points[0]), Kinematic()
        return [each for each in wanted if type(each) not in present]

    def _changed(self, name: str) -> None:
        if self._slot is not None:
            self._slot.table.version += 1


@component
class Patrol(OnBody):
    """Walks a Character to and fro, turning at walls and ledges.

    Args:
        direction: 1 for right, -1 for left.
        pace: The share of its run speed that it uses.
        turn_at_ledges: False lets it walk off them.
    """

    direction: float = column(default=1.0, check=_direction)
    pace: float = column(default=1.0, check=fraction, kw_only=True)
    turn_at_ledges: bool = column(default=True, check=truth, kw_only=True)


@component
class Chase(OnBody):
    """Runs a Character at a target that it can see, jumping the gaps and steps that it can clear.

    Args:
        target: An entity.
        range: How far it sees, in px, from centre to centre.
        line_of_sight: Whether solids hide the target.
        memory: Seconds for which it keeps on after losing sight of the target.
        jumps: Whether it jumps at all.

    Attributes:
        active: It is giving chase.
    """

    target: int = column(check=whole)
    range: float = column(default=300.0, check=positive)
    line_of_sight: bool = column(default=True, check=truth, kw_only=True)
    memory: float = column(default=1.0, check=non_negative, kw_only=True)
    jumps: bool = column(default=True, check=truth, kw_only=True)
    active: bool = column(default=False, check=truth, init=False)
    _unseen: float = column(default=math.inf, init=False)
    _leap: float = column(default=0.0, init=False)  # The direction of a jump that it has chosen.
    _takeoff: float = column(default=0.0, init=False)  # The x of its front as that jump starts.
    _airborne: bool = column(default=False, init=False)
