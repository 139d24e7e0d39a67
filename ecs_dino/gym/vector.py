"""Many courses in one world."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ecs_dino.gym.arguments import checked_count, episode_seed, metadata_for, plain_seed
from ecs_dino.gym.copying import CopiesGame
from ecs_dino.gym.env import ACTIONS, FPS, TuningLike, as_tuning, vector_space
from ecs_dino.gym.screen import Array, Screen
from ecs_dino.gym.separate import SeparateEnvs, Wrappers
from ecs_dino.runner import Game

Info = dict[str, Any]
_NEVER = 2**62  # Steps.


class DinoRunnerVectorEnv(CopiesGame, VectorEnv[Array, Array, Array]):
    """Up to 1,024 of `DinoRunnerEnv`, with the same results, stepped together in one `Game`.

    Rendering shows the first course. A copy or a pickle plays on as the original does.

    Args:
        num_envs: How many courses.
        max_episode_steps: After how many actions to truncate; None is never.
        render_mode: None, "rgb_array" or "human".
        tuning: A `Tuning`, or a dict of the values to change.
        frame_skip: As for `DinoRunnerEnv`.
        autoreset_mode: When a course that has ended is reset: an `AutoresetMode`, or its value,
            "NextStep", "SameStep" or "Disabled".
    """

    metadata = metadata_for(FPS, 1) | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _screen = Screen(None)  # Gymnasium 1.1 closes even an environment whose arguments were refused.

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = 10_800,
        render_mode: str | None = None, tuning: TuningLike = None,
        *, frame_skip: int = 1, autoreset_mode: AutoresetMode | str = "NextStep",
    ) -> None:  # fmt: skip
        self._frame_skip = checked_count("frame_skip", frame_skip)
        self.autoreset_mode = mode = _checked_mode(autoreset_mode)
        self.metadata = metadata_for(FPS, self._frame_skip) | {"autoreset_mode": mode}
        self._screen = Screen(render_mode)
        self.game = Game(range(num_envs), as_tuning(tuning))
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_observation_space = vector_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        limit = max_episode_steps or _NEVER
        self._limit = limit if 0 < limit < _NEVER else _NEVER
        self._generators: dict[int, np.random.Generator] = {}
        self._seeds: Array = np.zeros(num_envs, np.int64)
        self._steps, self._deadlines = 0, np.full(num_envs, self._limit, np.int64)
        self._waiting: list[int] = []  # The courses that have ended and have not been reset.
        self._everyone = np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, Info]:  # fmt: skip
        count, seed = self.num_envs, plain_seed(seed)
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None] * count if seed is None else range(seed, seed + count)
        if len(seed) != count:
            raise ValueError(f"There are {count} environments but {len(seed)} seeds.")
        courses = np.flatnonzero((options or {}).get("reset_mask", self._everyone)).tolist()
        self._restart({course: seed[course] for course in courses})
        self._screen.follow(self.game, is_reset=True)
        return self.game.observe(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        buttons, game, mode = self._buttons(actions), self.game, self.autoreset_mode
        if not self._generators:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if self._waiting and mode is AutoresetMode.DISABLED:
            raise gymnasium.error.ResetNeeded(
                f"The courses {self._waiting} have ended, and autoreset is disabled: call "
                "reset(options={'reset_mask': terminated | truncated}) before step()."
            )
        alive, rewards, last_sights = self._hold(buttons)
        self._steps += 1
        if fresh := self._waiting:
            self._restart(dict.fromkeys(fresh))
            alive[fresh], rewards[fresh] = True, 0
        seen, info = game.observe(), self._info()
        for courses, rows in last_sights:
            seen[courses] = rows
        terminated, truncated = ~alive, self._deadlines <= self._steps
        ended = terminated | truncated
        if np.count_nonzero(ended):
            self._waiting = ended.nonzero()[0].tolist()
            self._add_causes(info, terminated)
            if mode is AutoresetMode.SAME_STEP:
                seen, info = self._begin_again(ended, seen, info)
        self._screen.follow(game)
        return seen, rewards, terminated, truncated, info

    def _buttons(self, actions: Array) -> Array:
        held = np.asarray(actions)
        if held.shape != self._everyone.shape:
            raise self._refusal(f"not {actions!r}")
        is_whole = held.dtype.kind in "iub"  # Then a negative one, unsigned, is too large as well.
        wrong = held.astype(np.uint64) >= ACTIONS if is_whole else ~np.isin(held, range(ACTIONS))
        if np.count_nonzero(wrong):
            first = wrong.argmax()
            raise self._refusal(f"but actions[{first}] is {held.tolist()[first]!r}")
        return held.astype(np.uint8)

    def _refusal(self, fault: str) -> ValueError:
        return ValueError(
            f"actions must be {self.num_envs} numbers, each 0 to run, 1 to jump or 2 to duck, "
            f"{fault}."
        )

    def _hold(self, buttons: Array) -> tuple[Array, Array, list[tuple[Array, Array]]]:
        """Run the steps of one action, and return who lives and what each has earned.

        The world goes on round a dino that dies early, so also return what those last saw.
        """
        game, last_sights = self.game, []
        game.step(buttons)
        alive = game.alive
        rewards = alive.astype(np.float64)
        if self._frame_skip > 1:
            running = self._everyone.copy()
            running[self._waiting] = False
            for _ in range(self._frame_skip - 1):
                if len(fallen := (running & ~alive).nonzero()[0]):
                    last_sights.append((fallen, game.observe()[fallen]))
                    running[fallen] = False
                self._screen.follow(game)
                game.step(buttons)
                alive = game.alive
                rewards += alive
        return alive, rewards, last_sights

    def _restart(self, given: dict[int, int | None]) -> None:
        generators = self._generators
        for course, seed in given.items():
            if seed is not None or course not in generators:
                generators[course] = seeding.np_random(seed)[0]
        courses = list(given)
        seeds = [episode_seed(seed, generators[course]) for course, seed in given.items()]
        self.game.restart(courses, seeds)
        every_seed = self._seeds.view(np.uint64)
        every_seed[courses] = seeds
        self._seeds = every_seed.view(np.int64) if every_seed.max() < 2**63 else every_seed
        self._deadlines[courses] = self._steps + self._limit
        self._waiting = [course for course in self._waiting if course not in given]

    def _info(self) -> Info:
        return {
            "score": self.game.scores,
            "_score": self._everyone.copy(),
            "seed": self._seeds.copy(),
            "_seed": self._everyone.copy(),
        }

    def _add_causes(self, info: Info, terminated: Array) -> None:
        if dead := terminated.nonzero()[0].tolist():
            info["cause"], info["_cause"] = np.empty(self.num_envs, object), terminated.copy()
            info["cause"][dead] = [self.game.pose(course).cause for course in dead]

    def _begin_again(self, ended: Array, seen: Array, info: Info) -> tuple[Array, Info]:
        """Reset in the same step, and put the last of each episode in the info of the next."""
        courses, final_obs = self._waiting, np.empty(self.num_envs, object)
        for course in courses:
            final_obs[course] = seen[course].copy()  # A view would keep every row alive.
        for key in ("score", "seed"):
            info[key], info[f"_{key}"] = info[key] * ended, ended.copy()
        self._restart(dict.fromkeys(courses))
        return self.game.observe(), self._info() | {
            "final_obs": final_obs,
            "_final_obs": ended.copy(),
            "final_info": info,
            "_final_info": ended,
        }

    def render(self) -> Any:
        frame = self._screen.render()
        return None if frame is None else (frame,)

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._generators:
            self._screen.follow(self.game, is_live=False)


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        choices = ", ".join(each.value for each in AutoresetMode)
        raise ValueError(f"Unknown autoreset_mode {mode!r}. Choose one of {choices}.") from None


def make_vector_env(
    num_envs: int = 1, obs_type: str = "vector", *, wrappers: Wrappers = (),
    autoreset_mode: AutoresetMode | str = "NextStep", **settings: Any,
) -> VectorEnv[Any, Any, Any]:  # fmt: skip
    """What `gymnasium.make_vec` calls. Pixels and wrappers need a world for each course."""
    mode = _checked_mode(autoreset_mode)
    if obs_type == "vector" and not wrappers:
        return DinoRunnerVectorEnv(num_envs, autoreset_mode=mode, **settings)
    return SeparateEnvs(num_envs, wrappers, mode, obs_type=obs_type, **settings)
