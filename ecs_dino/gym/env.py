"""One course."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ecs_dino import Snapshot
from ecs_dino.gym.arguments import checked_count, episode_seed, metadata_for, plain_seed
from ecs_dino.gym.copying import CopiesGame
from ecs_dino.gym.screen import Array, Screen
from ecs_dino.runner import Game, Tuning

ACTIONS = 3  # Run, jump and duck: the same numbers as the game's buttons.
FPS = 60
TuningLike = Tuning | Mapping[str, float] | None
_BUTTONS = {action: action for action in range(ACTIONS)}  # Checks and converts in one look-up.


def as_tuning(tuning: TuningLike) -> Tuning | None:
    return Tuning.from_dict(dict(tuning)) if isinstance(tuning, Mapping) else tuning


def vector_space() -> spaces.Box:
    """A row of `Game.observe`. Trained agents depend on it, so it is fixed for this version."""
    return spaces.Box(-4.0, 4.0, (19,), np.float32)


def _unusual_buttons(action: Any) -> int:
    """An array of one number is an action too."""
    if np.size(action) != 1 or action not in range(ACTIONS):
        raise ValueError(
            f"An action is 0 to run, 1 to jump or 2 to duck, not {action!r}."
        ) from None
    return int(np.asarray(action).item())


class DinoRunnerEnv(CopiesGame, gymnasium.Env[Array, Any]):
    """The runner. An action is 0 to run, 1 to hold jump or 2 to hold duck.

    The reward is 1 for each 60 Hz step survived. `info` has `score` and the course's `seed`, and at
    a death its `cause`. A copy or a pickle plays on as the original does.

    Args:
        render_mode: None, "rgb_array" or "human".
        obs_type: "vector" for a row of `Game.observe`, or "pixels" for (180, 320, 3) RGB.
        tuning: A `Tuning`, or a dict of the values to change.
        frame_skip: For how many of the game's steps an action is held. A death cuts it short.
    """

    metadata = metadata_for(FPS, 1)

    def __init__(
        self, render_mode: str | None = None, obs_type: str = "vector", tuning: TuningLike = None,
        *, frame_skip: int = 1,
    ) -> None:  # fmt: skip
        if obs_type not in ("vector", "pixels"):
            raise ValueError(f"Unknown obs_type {obs_type!r}. Choose vector or pixels.")
        self.render_mode, self._sees_pixels = render_mode, obs_type == "pixels"
        self._frames = range(checked_count("frame_skip", frame_skip))
        self.metadata = metadata_for(FPS, len(self._frames))
        self._screen = Screen(render_mode, self._sees_pixels)
        self.game, self._seed = Game(0, as_tuning(tuning)), 0
        self.action_space = spaces.Discrete(ACTIONS)
        pixels = spaces.Box(0, 255, (180, 320, 3), np.uint8)
        self.observation_space = pixels if self._sees_pixels else vector_space()
        # The episode so far, if it is drawn.
        self._start: Snapshot | None = None
        self._held = bytearray()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=(seed := plain_seed(seed)))
        self._seed = episode_seed(seed, self.np_random)
        self.game.restart([0], [self._seed])
        if self._screen.is_watched:
            self._start, self._held = self.game.world.snapshot(), bytearray()
            self._screen.follow(self.game, is_reset=True)
        return self._observe(), {"score": 0, "seed": self._seed}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        try:
            buttons = _BUTTONS[action]
        except (KeyError, TypeError):
            buttons = _unusual_buttons(action)
        game, reward = self.game, 0.0
        for _ in self._frames:
            game.step(buttons)
            if self._screen.is_watched:
                self._held.append(buttons)
                self._screen.follow(game)
            pose = game.pose()
            if pose.cause:
                info = {"score": pose.score, "seed": self._seed, "cause": pose.cause}
                return self._observe(), reward, True, False, info
            reward += 1.0
        return self._observe(), reward, False, False, {"score": pose.score, "seed": self._seed}

    def _observe(self) -> Array:
        return self._screen.picture(1) if self._sees_pixels else self.game.observe()[0]

    def render(self) -> Any:
        return self._screen.render()

    def close(self) -> None:
        self._screen.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._start is not None:
            self._draw_again(self._start)

    def _draw_again(self, start: Snapshot) -> None:
        """No snapshot holds the dust, clouds and animations, so a copy replays its episode."""
        game, world = self.game, self.game.world
        now, expected = world.snapshot(), world.state_hash()
        world.restore(start)
        self._screen.follow(game, is_live=False)
        for buttons in self._held:
            game.step(buttons)
            self._screen.follow(game, is_live=False)
        if world.state_hash() != expected:  # Someone changed the world between steps.
            world.restore(now)
            self._screen.follow(game, is_live=False)
