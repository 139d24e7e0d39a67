"""Steps a second of the native vector environment against one environment.

    python benchmarks/vector_environment.py

Both go through `gymnasium.make` or `make_vec`, with resets, under two policies: random presses,
which die every few seconds, and a rule that jumps at what is near, which lives longer.
"""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NAME = "ecs_dino.gym:DinoRunner-v0"
ROUNDS, TURNS = 5, 10
_random = np.random.default_rng(0)


def at_random(observations: Array) -> Array:
    return _random.integers(3, size=observations.shape[:-1])


def by_rule(observations: Array) -> Array:
    is_near, is_low = observations[..., 4] < 0.16, observations[..., 6] < 0.3
    jumps = (is_near & is_low & (observations[..., 2] > 0)) | (observations[..., 1] > 0)
    return np.where(jumps, 1, 2 * (is_near & ~is_low & (observations[..., 2] > 0)))


def _compare(policy: Callable[[Array], Array], courses: int, steps: int) -> dict[str, float]:
    one, many = gymnasium.make(NAME), gymnasium.make_vec(NAME, num_envs=courses)
    seen, all_seen = one.reset(seed=0)[0], many.reset(seed=0)[0]
    seconds = np.zeros((ROUNDS + 1, 2))
    for spent in seconds:
        for turn in np.array_split(np.arange(steps), TURNS):
            for _ in range(len(turn) * 10):
                action, began = int(policy(seen)), time.perf_counter()
                seen, _, terminated, truncated, _ = one.step(action)
                if terminated or truncated:
                    seen = one.reset()[0]
                spent[0] += time.perf_counter() - began
            for _ in turn:
                actions, began = policy(all_seen), time.perf_counter()
                all_seen = many.step(actions)[0]
                spent[1] += time.perf_counter() - began
    single, vector = np.array([10, courses]) * steps / np.median(seconds[1:], axis=0)
    return {"one": float(single), "vector": float(vector), "ratio": float(vector / single)}


def measure(courses: int = 1024, steps: int = 200) -> dict[str, dict[str, float]]:
    """For each policy, steps a second and their ratio: medians of rounds, after one to warm up."""
    return {policy.__name__: _compare(policy, courses, steps) for policy in (at_random, by_rule)}


if __name__ == "__main__":
    for name, row in measure().items():
        print(
            f"{name}: one {row['one']:,.0f} steps/s, vector {row['vector']:,.0f} steps/s, "
            f"{row['ratio']:.1f} times"
        )
