"""Finding the way round walls."""

import enum
from dataclasses import field
from typing import TYPE_CHECKING, Any

from ecs_dino import checked, component, on_add, on_change
from ecs_dino.checks import Point, non_negative, point, whole
from ecs_dino.components import Kinematic, PrevPosition, Static

if TYPE_CHECKING:
    from ecs_dino import World

NO_TARGET = -1  # Its goal is a point.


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


@component(sealed=True)
class FollowRoute:
    """Takes a body to a goal, round the Static colliders that it would hit. For top-down games.

    `RouteSystem` sets its velocity, except during a stun or a dash. Spawning one adds a Kinematic,
    unless the body is dynamic.

    Args:
        goal: An entity, or a point. Routes join the centres of colliders' bounds, not Positions.
        speed: In px/s.
        within: It stops when this many px from the goal, with no wall to go round.

    Attributes:
        state: A `RouteState`. It waits while the goal is UNREACHABLE, as a despawned one is.
        stunned: Seconds for which it coasts, as after a knock-back. A Kinematic stands still.
    """

    goal: int | Point = checked(_goal)
    speed: float = checked(non_negative, default=100.0)
    within: float = checked(non_negative, default=8.0, kw_only=True)
    state: RouteState = field(default=RouteState.MOVING, init=False)
    stunned: float = checked(non_negative, default=0.0, init=False)
    # The goal as columns, for compiled code.
    _target: int = field(default=NO_TARGET, init=False, repr=False)
    _x: float = field(default=0.0, init=False, repr=False)
    _y: float = field(default=0.0, init=False, repr=False)
    _tried: float = field(default=0.0, init=False, repr=False)  # How far it last meant to go.

    @on_change("goal")
    def __post_init__(self) -> None:
        goal = self.goal
        columns = (goal, 0.0, 0.0) if isinstance(goal, int) else (NO_TARGET, *goal)
        if columns != (self._target, self._x, self._y):
            self._target, self._x, self._y = columns
            self.state = RouteState.MOVING

    @on_add
    def _make_movable(self, world: "World", entity: int) -> None:
        if not any(world.has(entity, kind) for kind in (PrevPosition, Kinematic, Static)):
            world.add(entity, Kinematic())

    def __hashed__(self) -> dict[str, Any]:
        """With no stun, it has the hash of a release that had no such field."""
        state: Any = self.__getstate__()
        return {name: value for name, value in state.items() if value or name != "stunned"}
