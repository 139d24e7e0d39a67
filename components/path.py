"""Platforms and flyers that follow paths."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING, Any

from ecs_dino import checked, component, on_add, on_change, uncompiled
from ecs_dino.checks import Point, non_negative, point_array
from ecs_dino.components import Kinematic, Position

if TYPE_CHECKING:
    from ecs_dino import World

_CACHED = "_goal_x", "_goal_y", "_legs"


def _waypoints(name: str, value: Any) -> tuple[Point, ...]:
    points = tuple(map(tuple, point_array(name, value).tolist()))
    if not points:
        raise ValueError(f"{name} is empty; give at least one (x, y) pair.")
    return points


@component(requires=(Kinematic,), sealed=True)
class FollowPath:
    """Takes a platform or a flyer through points, there and back.

    Spawning one adds a Kinematic, and a Position at the first point, if they are lacking.

    Args:
        points: Places for its Position, in world coordinates.
        speed: In px/s.
        loop: Go on from the last point to the first, in place of turning back.
        wait: Seconds to pause at each point.
    """

    points: Sequence[Sequence[float]] = checked(_waypoints)
    speed: float = checked(non_negative, default=60.0)
    _: KW_ONLY
    loop: bool = False
    wait: float = checked(non_negative, default=0.0)
    _target: int = field(default=0, init=False, repr=False)  # Counts on through the way back.
    _waiting: float = field(default=0.0, init=False, repr=False)
    # What compiled code needs of `points`. With no legs, they are yet to be worked out.
    _goal_x: float = field(default=0.0, init=False, repr=False, compare=False)
    _goal_y: float = field(default=0.0, init=False, repr=False, compare=False)
    _legs: int = field(default=0, init=False, repr=False, compare=False)

    @on_add
    def _begin_at_first_point(self, world: "World", entity: int) -> None:
        if not world.has(entity, Position):
            world.add(entity, Position(*self.points[0]))

    @on_change("points", "loop")
    @uncompiled
    def _aim(self) -> None:
        count = len(self.points)
        self._legs = count if self.loop else max(2 * count - 2, 1)
        leg = self._target % self._legs
        self._goal_x, self._goal_y = self.points[leg if leg < count else self._legs - leg]

    def __hashed__(self) -> dict[str, Any]:
        state: Any = self.__getstate__()
        return {name: value for name, value in state.items() if name not in _CACHED}
