"""One course."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ecs_dino.gym.screen import FPS, RENDER_MODES, Array, Screen
from ecs_dino.runner import Game, Tuning

ACTIONS = 3  # Run, jump and duck: the same numbers as the game's buttons.
TuningLike = Tuning | Mapping[str, float] | None


def as_tuning(tuning: TuningLike) -> Tuning | None:
    return Tuning.from_dict(dict(tuning)) if isinstance(tuning, Mapping) else tuning


def vector_space() -> spaces.Box:
    """A row of `Game.observe`. Trained agents depend on it, so it is fixed for this version."""
    return spaces.Box(-4.0, 4.0, (19,), np.float32)


def plain_seed(seed: Any) -> Any:
    """One seed or several, with numpy's integers as Python's: Gymnasium takes only those."""
    if isinstance(seed, np.integer | np.ndarray):
        return seed.tolist()
    return [plain_seed(each) for each in seed] if isinstance(seed, list | tuple) else seed


def course_seed(given: int | None, generator: np.random.Generator) -> int:
    """`reset(seed=n)` plays course n, as `--seed n` does. Later courses are drawn from it."""
    return int(generator.integers(2**31)) if given is None else given


class DinoRunnerEnv(gymnasium.Env[Array, Any]):
    """The runner. An action is 0 to run, 1 to hold jump or 2 to hold duck, for one 60 Hz step.

    The reward is 1 for each step survived. `info` has `score` and the course's `seed`, and at a
    death its `cause`.

    Args:
        render_mode: None, "rgb_array" or "human".
        obs_type: "vector" for a row of `Game.observe`, or "pixels" for (180, 320, 3) RGB.
        tuning: A `Tuning`, or a dict of the values to change.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self, render_mode: str | None = None, obs_type: str = "vector", tuning: TuningLike = None
    ) -> None:
        if obs_type not in ("vector", "pixels"):
            raise ValueError(f"Unknown obs_type {obs_type!r}. Choose vector or pixels.")
        self.render_mode, self._sees_pixels = render_mode, obs_type == "pixels"
        self._screen = Screen(render_mode, is_observed=self._sees_pixels)
        self.game, self._seed = Game(0, as_tuning(tuning)), 0
        self.action_space = spaces.Discrete(ACTIONS)
        pixels = spaces.Box(0, 255, (180, 320, 3), np.uint8)
        self.observation_space = pixels if self._sees_pixels else vector_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=(seed := plain_seed(seed)))
        self._seed = course_seed(seed, self.np_random)
        self.game.restart([0], [self._seed])
        self._screen.follow(self.game, is_reset=True)
        return self._observe(), {"score": 0, "seed": self._seed}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if np.size(action) != 1 or action not in range(ACTIONS):
            raise ValueError(f"An action is 0 to run, 1 to jump or 2 to duck, not {action!r}.")
        self.game.step(int(np.asarray(action).item()))
        self._screen.follow(self.game)
        pose = self.game.pose()
        info: dict[str, Any] = {"score": pose.score, "seed": self._seed}
        if pose.cause:
            info["cause"] = pose.cause
        return self._observe(), float(not pose.cause), bool(pose.cause), False, info

    def _observe(self) -> Array:
        return self._screen.picture(1) if self._sees_pixels else self.game.observe()[0].copy()

    def render(self) -> Any:
        return self._screen.render()

    def close(self) -> None:
        self._screen.close()
