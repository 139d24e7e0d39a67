"""The window of `render_mode="human"`."""

import time
import warnings

from ecs_dino import World
from ecs_dino.app import App, has_display


class Window:
    """Shows a world in real time. It opens at the first frame, and stays shut once it is closed."""

    def __init__(self, size: tuple[int, int] | None = None) -> None:
        self._size, self._due, self._is_wanted = size, 0.0, has_display()
        self._app: App | None = None
        if not self._is_wanted:
            warnings.warn(
                "There is no display, so render_mode='human' shows nothing.", stacklevel=3
            )

    def show(self, world: World) -> None:
        if not self._is_wanted:
            return
        if self._app is None:
            self._app = App(world, title="ecs-dino", window_size=self._size)
        elif self._app.world is not world:
            self._app.switch(world)
        time.sleep(max(self._due - time.perf_counter(), 0))
        self._due = time.perf_counter() + world.dt
        if not self._app.show():
            self._is_wanted = False
            self.close()

    def close(self) -> None:
        if self._app:
            self._app.close()
        self._app = None
