"""The pictures of the runner's environments."""

from typing import Any

from numpy.typing import NDArray

from ecs_dino.gym.arguments import checked_render_mode
from ecs_dino.gym.window import Window
from ecs_dino.runner import Game, Stage

Array = NDArray[Any]
_WINDOW = 960, 540


class Screen:
    """Follows a game's first course. A copy is blank until it has followed one itself."""

    def __init__(self, render_mode: str | None, is_observed: bool = False) -> None:
        self._mode = checked_render_mode(render_mode)
        self.is_watched = is_observed or render_mode is not None
        self._stage: Stage | None = None
        self._window = Window(_WINDOW) if render_mode == "human" else None

    def follow(self, game: Game, *, is_reset: bool = False, is_live: bool = True) -> None:
        """Call it after each step of the game. Only a live step goes to the window."""
        if not self.is_watched:
            return
        if self._stage is None or is_reset:
            # A new stage, so that an episode's pixels depend on nothing before it.
            self._stage = Stage()
        self._stage.show(game)
        self._stage.world.step()
        if self._window and is_live:
            self._window.show(self._stage.world)

    def picture(self, scale: int) -> Array:
        if self._stage is None:
            raise RuntimeError("Call reset() before render().")
        return self._stage.picture(scale)

    def render(self) -> Array | None:
        return self.picture(2) if self._mode == "rgb_array" else None

    def close(self) -> None:
        if self._window:
            self._window.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self._mode, self.is_watched)
