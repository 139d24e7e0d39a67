"""The pictures of an environment."""

import time
import warnings
from typing import Any

from numpy.typing import NDArray

from ecs_dino.app import App, has_display
from ecs_dino.runner import Game, Stage

Array = NDArray[Any]
RENDER_MODES = ["human", "rgb_array"]
FPS = 60
_WINDOW = 960, 540


class Screen:
    """Follows a game's first course, if anyone is going to look at it."""

    def __init__(self, render_mode: str | None, *, is_observed: bool = False) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"Unknown render_mode {render_mode!r}. Choose human or rgb_array.")
        self._mode, self._is_wanted = render_mode, is_observed or render_mode is not None
        self._stage: Stage | None = None
        self._app: App | None = None
        self._due = 0.0
        self._has_window = render_mode == "human" and has_display()
        if render_mode == "human" and not self._has_window:
            warnings.warn(
                "There is no display, so render_mode='human' shows nothing.", stacklevel=2
            )

    def follow(self, game: Game, *, is_reset: bool = False) -> None:
        if not self._is_wanted:
            return
        if self._stage is None or is_reset:
            # A new stage, so that an episode's pixels depend on nothing before it.
            self._stage = Stage()
            if self._app:
                self._app.switch(self._stage.world)
        self._stage.show(game)
        self._stage.world.step()
        if self._has_window:
            self._app = self._app or App(self._stage.world, title="ecs-dino", window_size=_WINDOW)
            time.sleep(max(self._due - time.perf_counter(), 0))
            self._due = time.perf_counter() + 1 / FPS
            self._has_window = self._app.show()

    def picture(self, scale: int) -> Array:
        if self._stage is None:
            raise RuntimeError("Call reset() before render().")
        return self._stage.picture(scale)

    def render(self) -> Array | None:
        return self.picture(2) if self._mode == "rgb_array" else None

    def close(self) -> None:
        if self._app:
            self._app.close()
        self._app = None
