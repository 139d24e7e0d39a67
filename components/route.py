"""Finding the way round walls."""

import enum
from dataclasses import field
from typing import Any

from ecs_dino._checks import Point, non_negative, point, whole
from ecs_dino.components.motion import Kinematic, PrevPosition, Static
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.physics.bodies.body import NO_ENTITY
from ecs_dino.physics.bodies.parts import OnBody


class RouteState(enum.IntEnum):
    """How a `FollowRoute` is getting on: MOVING, ARRIVED or UNREACHABLE."""

    MOVING = 0
    ARRIVED = 1
    UNREACHABLE = 2


def _goal(name: str, value: Any) -> int | Point:
    try:
        return point(name, value) if hasattr(value, "__iter__") else whole(name, value)
    except TypeError:
        raise TypeError(f"{name} must be an entity or an (x, y) pair, got {value!r}.") from None


@component
class FollowRoute(OnBody):
    """Takes a body to a goal, round the Static colliders that it would hit. For top-down games.

    `RouteSystem` sets its velocity on every step. Spawning one adds a Kinematic, unless the body
    is dynamic.

    Args:
        goal: An entity, or a point. Routes join the centres of colliders' bounds, not Positions.
        speed: In px/s.
        within: It stops when this many px from the goal, with no wall to go round.

    Attributes:
        state: A `RouteState`. It waits while the goal is UNREACHABLE, as a despawned one is.
    """

    goal: int | Point = attribute(check=_goal)
    speed: float = column(default=100.0, check=non_negative)
    within: float = column(default=8.0, check=non_negative, kw_only=True)
    state: RouteState = field(default=RouteState.MOVING, init=False)
    # The goal, for kernels.
    _target: int = column(default=NO_ENTITY, init=False)
    _x: float = column(default=0.0, init=False)
    _y: float = column(default=0.0, init=False)
    _tried: float = column(default=0.0, init=False)  # How far it meant to go in the last step.

    def __post_init__(self) -> None:
        self._changed("goal")

    def _changed(self, name: str) -> None:
        goal = self.goal
        columns = (goal, 0.0, 0.0) if isinstance(goal, int) else (NO_ENTITY, *goal)
        if columns != (self._target, self._x, self._y):
            self._target, self._x, self._y = columns
            self.state = RouteState.MOVING

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        return [Kinematic()] if present.keys().isdisjoint((PrevPosition, Kinematic, Static)) else []
