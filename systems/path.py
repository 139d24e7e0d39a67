"""Platforms and flyers that follow paths."""

import numpy as np

from ecs_dino.components import FollowPath
from ecs_dino.ecs.system import System
from ecs_dino.physics.paths import follow_paths


class PathSystem(System):
    """Sets the Kinematic velocity of each entity with a `FollowPath`. It goes before Verlet."""

    def __init__(self) -> None:
        self._packed_for: object = None
        self._firsts, self._points = np.zeros(1, np.int64), np.empty((0, 2))

    def process(self, dt: float) -> None:
        store = self.world._store
        table = store.table(FollowPath)
        if not table.slots:
            return
        if self._packed_for != (table, table.version):
            routes = [link.body.components[FollowPath._layout].points for link in table.slots]
            self._firsts = np.cumsum([0, *map(len, routes)], dtype=np.int64)
            self._points = np.array([point for route in routes for point in route])
            self._packed_for = table, table.version
        follow_paths(store.bodies.data, table.rows, self._firsts, self._points, float(dt))

    def __getstate__(self) -> None:
        """It holds only a copy of the components' points."""
