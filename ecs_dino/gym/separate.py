"""Many courses, each in a world of its own."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from ecs_dino.gym.arguments import plain_seed

Env = gymnasium.Env[Any, Any]
Wrappers = Sequence[Callable[[Env], Env]]


class SeparateEnvs(SyncVectorEnv):
    """Gymnasium's own vectoriser, taking the seeds that `DinoRunnerVectorEnv` does."""

    def __init__(
        self, num_envs: int, wrappers: Wrappers, autoreset_mode: AutoresetMode, **settings: Any
    ) -> None:
        make = functools.partial(_wrapped, wrappers, settings)  # A lambda would not pickle.
        super().__init__([make] * num_envs, autoreset_mode=autoreset_mode)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        return super().reset(seed=plain_seed(seed), options=options)

    def _add_info(self, infos: dict[str, Any], info: dict[str, Any], course: int) -> dict[str, Any]:
        if info.get("seed", 0) >= 2**63:  # Gymnasium would gather it into an array of int64.
            infos["seed"] = infos.get("seed", np.zeros(self.num_envs)).astype(np.uint64)
        return super()._add_info(infos, info, course)


def _wrapped(wrappers: Wrappers, settings: dict[str, Any]) -> Env:
    env = gymnasium.make("DinoRunner-v0", **settings)
    for wrapper in wrappers:
        env = wrapper(env)
    return env
