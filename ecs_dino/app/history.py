"""The last seconds of a scene, for stepping backwards: a snapshot now and then, and all input."""

from collections import deque
from typing import NamedTuple

from ecs_dino.state.snapshot import Snapshot
from ecs_dino.systems import RenderSystem
from ecs_dino.world.world import World

_STRETCH, _STRETCHES = 60, 10  # Steps from one snapshot to the next, and how many are kept.
MAX_ENTITIES = 20_000  # A snapshot of more would be a hitch in each second.


class _Stretch(NamedTuple):
    start: Snapshot
    frames: list[bytes]


class History:
    """Attributes:
    obstacle: Why it cannot go back, or nothing.
    """

    def __init__(self) -> None:
        self._stretches = deque[_Stretch](maxlen=_STRETCHES)
        self._world: World | None = None
        self._steps, self.obstacle = 0, ""

    def before_step(self, world: World) -> None:
        if world is not self._world or world.steps != self._steps:  # The game has gone elsewhere.
            self.obstacle = self.obstacle if world is self._world else ""
            self._world = world
            self._stretches.clear()
        self._steps = world.steps + 1
        if self.obstacle or (self._stretches and len(self._stretches[-1].frames) < _STRETCH):
            return
        try:
            if len(world._database.entities) > MAX_ENTITIES:
                raise TypeError(f"The scene has over {MAX_ENTITIES:,} entities.")
            self._stretches.append(_Stretch(world.snapshot(), []))
        except TypeError as error:
            self.obstacle = str(error)
            self._stretches.clear()

    def after_step(self, world: World) -> None:
        if self._stretches:
            self._stretches[-1].frames.append(world.input.capture())

    def forget(self) -> None:
        self._stretches.clear()

    def step_back(self, world: World) -> bool:
        stretches = self._stretches
        while stretches and not stretches[-1].frames:
            stretches.pop()
        if not stretches or world is not self._world or world.steps != self._steps:
            return False
        start, frames = stretches[-1]
        frames.pop()
        with world.resimulating():
            world.restore(start)
            for frame in frames:
                world.input.inject(frame)
                world.step()
        self._steps = world.steps
        for camera in RenderSystem.of(world).cameras:
            camera.snap()
        return True
