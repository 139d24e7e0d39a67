"""The last seconds of a scene, for stepping backwards.

It is a snapshot before every step: running steps again would call menus and callbacks twice.
"""

import time
from collections import deque

from ecs_dino.state.snapshot import Snapshot
from ecs_dino.systems import RenderSystem
from ecs_dino.world.world import World

_STEPS, _MAX_ENTITIES = 300, 2000
_SLOW, _MOST_SLOW = 0.004, 10  # Seconds for one snapshot, and how many such in a row.


class History:
    """Attributes:
    obstacle: Why this scene cannot go back, or nothing.
    """

    def __init__(self) -> None:
        self._past = deque[Snapshot](maxlen=_STEPS)
        self._slow, self.obstacle = 0, ""

    def keep(self, world: World, *, is_hurried: bool) -> None:
        if self.obstacle:
            return
        began = time.perf_counter()
        try:
            if len(world._database.entities) > _MAX_ENTITIES or self._slow == _MOST_SLOW:
                raise ValueError("The scene is too large.")
            self._past.append(world.snapshot())
        except Exception as error:  # The game never asked for it, and may hold anything at all.
            self.obstacle = str(error) or type(error).__name__
            self._past.clear()
        self._slow = (self._slow + 1) * (is_hurried and time.perf_counter() - began > _SLOW)

    def step_back(self, world: World) -> bool:
        try:
            world.restore(self._past.pop())
        except (IndexError, ValueError):  # There is no more, or it had other systems.
            self._past.clear()
            return False
        for camera in RenderSystem.of(world).cameras:
            camera.snap()
        return True
