"""Platforms and flyers that follow paths."""

import math

import numpy as np

from ecs_dino.components import FollowPath
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.records import Array1, Array2, Rows
from ecs_dino.physics.bodies.body import IS_KINEMATIC, Body
from ecs_dino.physics.bodies.table import BodyTable


class PathSystem(System):
    """Sets the Kinematic velocity of each entity with a `FollowPath`. It goes before Verlet."""

    runs = (FollowPath,)

    def __init__(self) -> None:
        self._packed_for: object = None
        self._firsts, self._points = np.zeros(1, np.int64), np.empty((0, 2))

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        table = tables.table(FollowPath)
        if not table.slots:
            return
        if self._packed_for != (table, table.version):
            routes = [slot.components[FollowPath._layout].points for slot in table.slots]
            self._firsts = np.cumsum([0, *map(len, routes)], dtype=np.int64)
            self._points = np.array([point for route in routes for point in route])
            self._packed_for = table, table.version
        bodies = self.world.resources[BodyTable].data
        follow_paths(bodies, table.rows, self._firsts, self._points, float(dt))

    def __getstate__(self) -> None:
        """It holds only a copy of the components' points."""


@kernel
def follow_paths(
    bodies: Rows[Body], paths: Rows[FollowPath], firsts: Array1[np.int64],
    points: Array2[np.float64], dt: float,
) -> None:  # fmt: skip
    """Set each velocity so that the next Verlet step ends on the path."""
    for n in range(len(paths)):
        path, count = paths[n], firsts[n + 1] - firsts[n]
        if not bodies[path.body].has & IS_KINEMATIC:
            continue
        body, legs = bodies[path.body], count if path.loop else max(2 * count - 2, 1)
        x, y, time = body.x, body.y, dt
        for _ in range(legs + 1):
            pause = min(path._waiting, time)
            path._waiting, time = path._waiting - pause, time - pause
            if time <= 0:
                break
            leg = path._target % legs
            goal = firsts[n] + (leg if leg < count else legs - leg)
            dx, dy = points[goal, 0] - x, points[goal, 1] - y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance > path.speed * time:
                share = path.speed * time / distance
                x, y = x + dx * share, y + dy * share
                break
            x, y, path._target = x + dx, y + dy, leg + 1
            if distance > 0:
                time, path._waiting = time - distance / path.speed, path.wait
        body.vx, body.vy = (x - body.x) / dt, (y - body.y) / dt
