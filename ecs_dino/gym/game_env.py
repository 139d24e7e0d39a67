"""Any game as an environment."""

import copy
import math
import reprlib
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from ecs_dino import World
from ecs_dino.graphics import render
from ecs_dino.gym.arguments import (
    checked_count,
    checked_render_mode,
    episode_seed,
    metadata_for,
    plain_seed,
)
from ecs_dino.gym.checks import as_numbers, check_for
from ecs_dino.gym.maker import Maker
from ecs_dino.gym.window import Window

_SIGNATURES = "build(seed)", "act(world, action)", "observe(world)", "reward(world)"
_OBSERVATION = "observe(world)"
_PLAIN_NUMBERS = float, int, bool


class GameEnv(gymnasium.Env[Any, Any]):
    """A game of your own as an environment, from four functions.

    A step is `act`, `world.step()`, `reward` and then `observe`. Plain esper calls in the three
    address the world. An action or an observation that does not fit its space raises an error
    that names it. `info` has the episode's `seed`.

    Args:
        build: `build(seed)` returns the World of a new episode. `reset(seed=n)` passes n, and later
            seeds are drawn from it. It is also called once at the start, with 0.
        act: `act(world, action)` applies an action.
        observe: `observe(world)` returns what the agent sees, such as a list of numbers.
        reward: `reward(world)` returns `(reward, is_over)` for the step just run, or only the
            reward in a game that never ends.
        action_space: A Gymnasium space, or a count n for the actions 0 to n - 1.
        observation_space: By default, any finite float32s in the shape of the first observation,
            or 0 to 255 if that is a uint8 picture.
        frame_skip: How many times a step repeats `act`, `world.step()` and `reward`. The rewards
            are summed, and the end of the game cuts it short.
        max_episode_steps: After how many actions to truncate; None is never.
        render_mode: None, "rgb_array" or "human". They draw as the world's `RenderSystem` says.

    Attributes:
        spec: Makes more of the same, as in `gymnasium.make_vec(env.spec, num_envs=8)`.
    """

    metadata = metadata_for(60, 1)
    spec: EnvSpec

    def __init__(
        self,
        build: Callable[[int], World],
        act: Callable[[World, Any], object],
        observe: Callable[[World], Any],
        reward: Callable[[World], float | tuple[float, bool]],
        action_space: spaces.Space[Any] | int,
        observation_space: spaces.Space[Any] | None = None,
        *,
        frame_skip: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        functions = build, act, observe, reward
        self._build, self._act, self._observe, self._reward = functions
        for signature, function in zip(_SIGNATURES, functions, strict=True):
            if not callable(function):
                raise TypeError(f"GameEnv needs a function {signature}, got {function!r}.")
        self._frames = range(checked_count("frame_skip", frame_skip))
        if max_episode_steps is not None:
            max_episode_steps = checked_count("max_episode_steps", max_episode_steps)
        self._limit, self._steps, self._seed = max_episode_steps or math.inf, 0, 0
        self.render_mode = checked_render_mode(render_mode)
        self._window = Window() if render_mode == "human" else None
        self._world: World | None = None
        sample = self._built(0)
        self.metadata = metadata_for(1 / sample.dt, len(self._frames))
        if isinstance(action_space, int | np.integer):
            action_space = spaces.Discrete(checked_count("action_space", action_space))
        if observation_space is None:
            with sample:
                observation_space = _space_like(observe(sample))
        self.action_space = _own_space("action_space", action_space)
        self.observation_space = _own_space("observation_space", observation_space)
        self._checked_action = check_for(action_space, "action", "action_space")
        self._checked_observation = check_for(observation_space, _OBSERVATION, "observation_space")
        if type(self) is GameEnv:  # A subclass has arguments of its own.
            self.spec = EnvSpec(
                "GameEnv",
                Maker(GameEnv, *functions, action_space, observation_space),
                max_episode_steps=max_episode_steps,
                disable_env_checker=True,  # Every step is checked here.
                kwargs={"frame_skip": frame_skip, "render_mode": render_mode},
            )

    @property
    def world(self) -> World:
        """The World of this episode."""
        if self._world is None:
            raise gymnasium.error.ResetNeeded("There is no episode yet: call reset() first.")
        return self._world

    def _built(self, seed: int) -> World:
        world = self._build(seed)
        if not isinstance(world, World):
            raise TypeError(f"build(seed) must return a World, got {reprlib.repr(world)}.")
        return world

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=(seed := plain_seed(seed)))
        self._seed, self._steps = episode_seed(seed, self.np_random), 0
        self._world = world = self._built(self._seed)
        if self._window:
            self._window.show(world)
        with world:
            return self._checked_observation(self._observe(world)), {"seed": self._seed}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        world, action, total = self.world, self._checked_action(action), 0.0
        with world:
            for _ in self._frames:
                self._act(world, action)
                world.step()
                reward, is_over = _checked_outcome(self._reward(world))
                total += reward
                if self._window:
                    self._window.show(world)
                if is_over:
                    break
            seen = self._checked_observation(self._observe(world))
        self._steps += 1
        return seen, total, is_over, self._steps >= self._limit, {"seed": self._seed}

    def render(self) -> Any:
        return render(self.world) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        if self._window:
            self._window.close()


def _own_space(name: str, space: Any) -> Any:
    """A copy, since a space holds the generator of its `sample`."""
    if not isinstance(space, spaces.Space):
        raise TypeError(
            f"{name} must be a Gymnasium space, such as gymnasium.spaces.Box(-1, 1, (4,)), "
            f"got {space!r}."
        )
    return copy.deepcopy(space)


def _space_like(observation: Any) -> spaces.Box:
    if isinstance(observation, Mapping):
        raise TypeError(
            f"{_OBSERVATION} gives a dict, so pass an observation_space that is a Dict."
        )
    numbers = as_numbers(observation, _OBSERVATION)
    if numbers.dtype == np.uint8:
        return spaces.Box(0, 255, numbers.shape, np.uint8)
    most = float(np.finfo(np.float32).max)
    return spaces.Box(-most, most, numbers.shape, np.float32)


def _checked_outcome(outcome: Any) -> tuple[float, bool]:
    reward, is_over = outcome if type(outcome) is tuple and len(outcome) == 2 else (outcome, False)
    if type(reward) not in _PLAIN_NUMBERS or type(is_over) is not bool:
        if not (isinstance(reward, Real | np.bool_) and isinstance(is_over, bool | np.bool_)):
            raise TypeError(
                "reward(world) must return a number, or a number and a bool for whether the game "
                f"is over, got {reprlib.repr(outcome)}."
            )
        reward, is_over = float(reward), bool(is_over)
    if not math.isfinite(reward):
        raise ValueError(f"reward(world) must be finite, got {reward}.")
    return reward, is_over
