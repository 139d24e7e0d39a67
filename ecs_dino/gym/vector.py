"""Many courses in one world."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from ecs_dino.gym.env import ACTIONS, TuningLike, as_tuning, course_seed, plain_seed, vector_space
from ecs_dino.gym.screen import FPS, RENDER_MODES, Array, Screen
from ecs_dino.runner import Game


class DinoRunnerVectorEnv(VectorEnv[Array, Array, Array]):
    """Up to 1,024 of `DinoRunnerEnv`, with the same results, stepped together in one `Game`.

    A course that has ended is reset by the next step. Rendering shows the first course.

    Args:
        num_envs: How many courses.
        max_episode_steps: When to truncate; None is never.
        render_mode: None, "rgb_array" or "human".
        tuning: A `Tuning`, or a dict of the values to change.
    """

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = 10_800,
        render_mode: str | None = None, tuning: TuningLike = None,
    ) -> None:  # fmt: skip
        self._screen = Screen(render_mode)
        self.game = Game(range(num_envs), as_tuning(tuning))
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_observation_space = vector_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._limit = max_episode_steps if max_episode_steps and max_episode_steps > 0 else np.inf
        self._generators: dict[int, np.random.Generator] = {}
        self._seeds, self._ages = np.zeros(num_envs, np.uint64), np.zeros(num_envs, np.int64)
        self._ended = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:  # fmt: skip
        count, seed = self.num_envs, plain_seed(seed)
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None] * count if seed is None else range(seed, seed + count)
        if len(seed) != count:
            raise ValueError(f"There are {count} environments but {len(seed)} seeds.")
        lanes = np.flatnonzero((options or {}).get("reset_mask", np.ones(count, bool))).tolist()
        self._restart({lane: seed[lane] for lane in lanes})
        self._screen.follow(self.game, is_reset=True)
        return self.game.observe(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        held = np.asarray(actions)
        if held.shape != (self.num_envs,) or not np.isin(held, range(ACTIONS)).all():
            raise ValueError(
                f"actions must be {self.num_envs} numbers, each 0 to run, 1 to jump or 2 to duck, "
                f"not {actions!r}."
            )
        if not self._generators:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        self.game.step(held.astype(np.uint8))
        self._ages += 1
        fresh = self._ended.copy()
        if fresh.any():
            self._restart(dict.fromkeys(np.flatnonzero(fresh).tolist()))
        self._screen.follow(self.game)
        terminated, truncated = ~self.game.alive, self._ages >= self._limit
        self._ended = terminated | truncated
        info = self._info()
        if terminated.any():
            info["cause"], info["_cause"] = np.full(self.num_envs, None, object), terminated.copy()
            for lane in np.flatnonzero(terminated).tolist():
                info["cause"][lane] = self.game.pose(lane).cause
        rewards = (~(terminated | fresh)).astype(np.float64)
        return self.game.observe(), rewards, terminated, truncated, info

    def _restart(self, given: dict[int, int | None]) -> None:
        for lane, seed in given.items():
            if seed is not None or lane not in self._generators:
                self._generators[lane] = seeding.np_random(seed)[0]
        lanes = list(given)
        seeds = [course_seed(given[lane], self._generators[lane]) for lane in lanes]
        self.game.restart(lanes, seeds)
        self._seeds[lanes] = seeds
        self._ages[lanes], self._ended[lanes] = 0, False

    def _info(self) -> dict[str, Any]:
        scored, seeded = np.ones((2, self.num_envs), bool)
        return {
            "score": self.game.scores,
            "_score": scored,
            "seed": self._seeds.astype(np.int64 if self._seeds.max() < 2**63 else np.uint64),
            "_seed": seeded,
        }

    def render(self) -> Any:
        frame = self._screen.render()
        return None if frame is None else (frame,)

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()


class _SeparateEnvs(SyncVectorEnv):
    """Takes the seeds that the others do."""

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        return super().reset(seed=plain_seed(seed), options=options)

    def _add_info(self, infos: dict[str, Any], info: dict[str, Any], lane: int) -> dict[str, Any]:
        if info["seed"] >= 2**63:  # Gymnasium would gather it into an array of int64.
            infos["seed"] = infos.get("seed", np.zeros(self.num_envs)).astype(np.uint64)
        return super()._add_info(infos, info, lane)


def make_vector_env(
    num_envs: int = 1, obs_type: str = "vector", **settings: Any
) -> VectorEnv[Any, Any, Any]:
    """What `gymnasium.make_vec` calls. For pixels, each course has a world of its own."""
    if obs_type == "vector":
        return DinoRunnerVectorEnv(num_envs, **settings)
    return _SeparateEnvs(
        [lambda: gymnasium.make("DinoRunner-v0", obs_type=obs_type, **settings)] * num_envs
    )
