"""Platforms and flyers that follow paths."""

import math

from ecs_dino import System, system
from ecs_dino.components import Kinematic, Position

from ..components.path import FollowPath


class PathSystem(System):
    """Sets the Kinematic velocity of each entity with a `FollowPath`. It goes before Verlet."""

    runs = (FollowPath,)

    def process(self, dt: float) -> None:
        self._follow(dt)

    @system(compiled=True)
    def _follow(self, path: FollowPath, at: Position, kinematic: Kinematic, dt: float) -> None:
        """Set the velocity so that the next Verlet step ends on the path."""
        if not path._legs:
            path._aim()
        x, y, time = at.x, at.y, dt
        for _ in range(path._legs + 1):
            pause = min(path._waiting, time)
            path._waiting, time = path._waiting - pause, time - pause
            if time <= 0:
                break
            dx, dy = path._goal_x - x, path._goal_y - y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance > path.speed * time:
                share = path.speed * time / distance
                x, y = x + dx * share, y + dy * share
                break
            x, y, path._target = x + dx, y + dy, path._target % path._legs + 1
            path._aim()
            if distance > 0:
                time, path._waiting = time - distance / path.speed, path.wait
        kinematic.vx, kinematic.vy = (x - at.x) / dt, (y - at.y) / dt

    def __getstate__(self) -> None:
        """It has no state."""
