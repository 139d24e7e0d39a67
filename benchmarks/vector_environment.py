"""The runner's environments, against Gymnasium's CartPole and against each other.

All go through `gymnasium.make` or `make_vec`, with resets. The runner has two policies: random
presses, which die every few seconds, and a rule that jumps at what is near, which lives longer.
CartPole is pushed at random.
"""

import functools
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import OURS, Comparison, Result, available

Array = NDArray[Any]
Policy = Callable[[Array], Array]
NAME = "ecs_dino.gym:DinoRunner-v0"
ROUNDS, TURNS = 5, 10
_random = np.random.default_rng(0)


def at_random(observations: Array) -> Array:
    return _random.integers(3, size=observations.shape[:-1])


def by_rule(observations: Array) -> Array:
    is_near, is_low = observations[..., 4] < 0.16, observations[..., 6] < 0.3
    jumps = (is_near & is_low & (observations[..., 2] > 0)) | (observations[..., 1] > 0)
    return np.where(jumps, 1, 2 * (is_near & ~is_low & (observations[..., 2] > 0)))


def _pushes(observations: Array) -> Array:
    return _random.integers(2, size=observations.shape[:-1])


class _Player:
    """One environment and a vector of them. Choosing an action is not timed."""

    def __init__(self, name: str, policy: Policy, courses: int) -> None:
        self._one, self._many = gymnasium.make(name), gymnasium.make_vec(name, num_envs=courses)
        self._seen, self._all_seen = self._one.reset(seed=0)[0], self._many.reset(seed=0)[0]
        self._policy = policy

    def play(self, steps: int) -> tuple[float, float]:
        """The seconds for ten times `steps` of the one, and for `steps` of the vector."""
        alone = together = 0.0
        for _ in range(steps * 10):
            action, began = int(self._policy(self._seen)), time.perf_counter()
            self._seen, _, terminated, truncated, _ = self._one.step(action)
            if terminated or truncated:
                self._seen = self._one.reset()[0]
            alone += time.perf_counter() - began
        for _ in range(steps):
            actions, began = self._policy(self._all_seen), time.perf_counter()
            self._all_seen = self._many.step(actions)[0]
            together += time.perf_counter() - began
        return alone, together


def _race(policy: Policy, courses: int, steps: int) -> dict[str, Array]:
    """Seconds for a step of one course, alone and in a vector: medians, after a round's warm-up."""
    builders = {OURS: functools.partial(_Player, NAME, policy, courses)}
    if policy is at_random:
        builders["CartPole"] = functools.partial(_Player, "CartPole-v1", _pushes, courses)
    players = available(builders)
    seconds = {name: np.zeros((ROUNDS + 1, 2)) for name in players}
    for lap in range(ROUNDS + 1):
        for turn in np.array_split(np.arange(steps), TURNS):
            for name, player in players.items():
                seconds[name][lap] += player.play(len(turn))
    counts = np.array([10, courses]) * steps
    return {name: np.median(spent[1:], axis=0) / counts for name, spent in seconds.items()}


def vector(scale: float) -> Result:
    """The runner's environment, alone and as a vector of 1,024, for each step of one course"""
    result, courses, steps = Result({}), round(1024 * scale), round(200 * scale)
    for policy in (at_random, by_rule):
        seconds, name = _race(policy, courses, steps), policy.__name__
        one, many = seconds[OURS].tolist()
        result.seconds |= {f"vector, {name}": many, f"one, {name}": one}
        result.comparisons.append(Comparison(f"1,024 against one, {name}", one / many))
        if "CartPole" in seconds:
            their_one, their_many = seconds["CartPole"].tolist()
            result.seconds |= {"CartPole vector": their_many, "CartPole one": their_one}
            result.comparisons.append(Comparison("one, against CartPole", their_one / one))
            result.comparisons.append(Comparison("1,024, against CartPole", their_many / many))
    return result
