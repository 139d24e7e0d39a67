"""A user's game as an environment."""

import pickle
import re
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from ecs_dino import World
from ecs_dino.components import Collider, Fill, Position
from ecs_dino.geometry import Box
from ecs_dino.graphics import render
from ecs_dino.systems import RenderSystem

gymnasium = pytest.importorskip("gymnasium")
from gymnasium import spaces  # noqa: E402
from gymnasium.utils.env_checker import check_env  # noqa: E402

from ecs_dino.gym import GameEnv  # noqa: E402

#  0     start (seed % 4)        10
#  |-----[walker]-->-------------|  Each step earns the walker's x, and 10 ends the game.
WALKER = 1


@dataclass
class Pace:
    px: float = 0


class Walk(esper.Processor):
    def process(self, dt):
        for _, (position, pace) in esper.get_components(Position, Pace):
            position.x += pace.px


def build(seed):
    world = World([Walk(), RenderSystem((16, 8), background="black")], dt=1 / 30, seed=seed)
    world.spawn(Position(seed % 4, 0), Pace(), Collider(Box(2, 8)), Fill("#ff0000"))
    return world


def act(world, action):
    esper.component_for_entity(WALKER, Pace).px = action


def observe(world):
    return [world.get(WALKER, Position).x, world.steps]


def reward(world):
    x = world.get(WALKER, Position).x
    return x, x >= 10


def walk(**changes):
    usual = {"build": build, "act": act, "observe": observe, "reward": reward, "action_space": 3}
    return GameEnv(**usual | changes)


def started(**changes):
    env = walk(**changes)
    env.reset(seed=1)
    return env


def test_a_step_acts_steps_rewards_and_observes():
    env = walk()
    seen, info = env.reset(seed=5)
    assert (seen.tolist(), seen.dtype, info) == ([1, 0], np.float32, {"seed": 5})
    seen, *rest = env.step(2)
    assert (seen.tolist(), rest) == ([3, 1], [3, False, False, {"seed": 5}])
    assert env.world.steps == 1


def test_frame_skip_sums_rewards_and_stops_at_the_end():
    env = started(frame_skip=3)
    assert env.step(2)[1:3] == (3 + 5 + 7, False)
    seen, earned, terminated, *_ = env.step(2)
    assert (seen.tolist(), earned, terminated) == ([11, 5], 9 + 11, True)
    assert env.metadata["render_fps"] == 10


def test_each_episode_is_truncated_at_the_limit():
    env = walk(reward=lambda world: np.float32(0.5), max_episode_steps=2, frame_skip=2)
    for _ in range(2):
        env.reset()
        assert [env.step(0)[1:4] for _ in range(2)] == [(1, False, False), (1, False, True)]


def test_later_seeds_are_drawn_from_the_first():
    env, oracle = walk(), np.random.default_rng(7)
    env.reset(seed=np.int64(7))
    for seed in (oracle.integers(2**31) for _ in range(3)):
        seen, info = env.reset()
        assert (seen[0], info["seed"]) == (seed % 4, seed)


@pytest.mark.filterwarnings("error", "ignore:There is no display")
@pytest.mark.parametrize("changes", [{}, {"observe": render, "max_episode_steps": 9}])
def test_check_env_has_no_complaint(gl, monkeypatch, changes):
    monkeypatch.setattr("ecs_dino.gym.window.has_display", lambda: False)
    env = walk(render_mode="rgb_array", **changes)
    check_env(env)
    assert env.observation_space.dtype == (np.uint8 if changes else np.float32)


def test_the_picture_shows_the_world(gl):
    env = started(render_mode="rgb_array")
    env.step(2)
    expected = np.zeros((8, 16, 3), np.uint8)
    expected[:, 3:5, 0] = 255
    assert np.array_equal(env.render(), expected)
    assert started().render() is None


def test_a_window_shows_every_step_of_each_episode_until_it_is_closed(monkeypatch):
    shown, pauses = [], []

    def show(app):
        shown.append(observe(app.world))
        return len(shown) < 5

    monkeypatch.setattr("ecs_dino.gym.window.has_display", lambda: True)
    monkeypatch.setattr("ecs_dino.app.App.show", show)
    monkeypatch.setattr("time.sleep", pauses.append)
    monkeypatch.setattr("time.perf_counter", lambda: 100)
    env = started(render_mode="human", frame_skip=2)
    env.step(1)
    env.reset(seed=0)
    assert env.step(2)[0].tolist() == [4, 2]
    assert shown == [[1, 0], [2, 1], [3, 2], [0, 0], [2, 1]]
    assert pauses == pytest.approx([0, *[1 / 30] * 4])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_vectorisers_run_many(mode):
    envs = gymnasium.make_vec(walk(frame_skip=2, max_episode_steps=2).spec, 2, mode)
    try:
        assert envs.reset(seed=2)[0].tolist() == [[2, 0], [3, 0]]
        assert envs.step(np.array([1, 2]))[1].tolist() == [3 + 4, 5 + 7]
        _, rewards, terminated, truncated, _ = envs.step(np.array([0, 2]))
        assert rewards.tolist() == [4 + 4, 9 + 11]
        assert (terminated.tolist(), truncated.tolist()) == ([False, True], [True, True])
    finally:
        envs.close()


def test_a_spec_pickles_and_its_limit_can_be_changed():
    spec = pickle.loads(pickle.dumps(walk(max_episode_steps=1).spec))
    env = gymnasium.make(spec, max_episode_steps=2)
    env.reset(seed=0)
    assert [env.step(0)[3] for _ in range(2)] == [False, True]


def test_an_array_that_the_game_reuses_is_copied():
    reused = np.zeros(1, np.float32)
    env = started(observe=lambda world: np.add(reused, 1, out=reused))
    first, second = env.step(0)[0], env.step(0)[0]
    assert second - first == 1


UNIT, BYTES = spaces.Box(-1, 1, (2,)), spaces.Box(0, 255, (2, 2), np.uint8)
NESTED = spaces.Dict(at=UNIT, pair=spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(2)]))


@pytest.mark.parametrize(
    "space",
    [
        *(UNIT, BYTES, NESTED, spaces.Discrete(3, start=-1), spaces.Box(0, 1, ())),
        *(spaces.MultiDiscrete([2, 3], start=[1, -1]), spaces.Text(3)),
    ],
    ids=lambda space: type(space).__name__,
)
def test_whatever_a_space_holds_passes_both_ways(space):
    space.seed(0)
    given = [space.sample()]
    env = started(
        act=lambda world, action: given.append(action), observe=lambda world: given[-1],
        action_space=space, observation_space=space,
    )  # fmt: skip
    for _ in range(20):
        seen = env.step(action := space.sample())[0]
        assert seen in space
        np.testing.assert_equal(seen, action)


def test_a_float_on_the_bound_is_rounded_as_the_bound_was():
    env = started(observe=lambda world: [0.7], observation_space=spaces.Box(0, 0.7, (1,)))
    assert env.step(0)[0] == np.float32(0.7) < np.float64(0.7)


MISFITS = [
    (spaces.Discrete(3), 3, "{} is 3, but {} allows 0 to 2."),
    (spaces.Discrete(3), np.int8(-1), "{} is -1, but {} allows 0 to 2."),
    (spaces.Discrete(3), 1.5, "{} has the dtype float64, but {} takes whole numbers: 1.5."),
    (spaces.Discrete(3), [1], "{} has the shape (1,), but {} has ()."),
    (spaces.Discrete(3), "left", "{} must be real numbers, got 'left'."),
    (UNIT, None, "{} must be real numbers, got None."),
    (UNIT, [0, 0, 0], "{} has the shape (3,), but {} has (2,)."),
    (UNIT, [0, 1.1], "{}[1] is 1.1, but {} allows -1.0 to 1.0."),
    (UNIT, [np.nan, 0], "{}[0] is NaN."),
    (UNIT, [0, (0, 1)], "{} has parts of different lengths: [0, (0, 1)]."),
    (BYTES, [[0, 0], [256, 0]], "{}[1, 0] is 256, but {} allows 0 to 255."),
    (spaces.MultiDiscrete([2, 3]), [2, 2], "{}[0] is 2, but {} allows 0 to 1."),
    (NESTED, {"at": [0, 0]}, "{} must be a dict with the keys ['at', 'pair'], as in {}, got the"),
    (NESTED, {"at": [0, 0], "pair": [0]}, "{}['pair'] must be a tuple of 2, as in {}, got [0]."),
    (NESTED, {"at": [0, 0], "pair": (0, [0, 2])}, "{}['pair'][1][1] is 2, but {} allows 0 to 1."),
    (spaces.Text(3), "long", "{} is 'long', which is not in {}, Text("),
]


def refused(message):
    return pytest.raises((TypeError, ValueError), match=re.escape(message))


@pytest.mark.parametrize(("space", "value", "message"), MISFITS)
def test_a_wrong_action_or_observation_is_named(space, value, message):
    env = started(action_space=space)
    with refused(message.format("action", "action_space")):
        env.step(value)
    assert env.world.steps == 0
    with refused(message.format("observe(world)", "observation_space")):
        started(observe=lambda world: value, observation_space=space)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"build": lambda seed: None}, "build(seed) must return a World, got None."),
        ({"act": None}, "GameEnv needs a function act(world, action), got None."),
        ({"observe": lambda world: [0] * (1 + world.steps)}, "has the shape (2,), but"),
        ({"observe": lambda world: [np.inf if world.steps else 0]}, "observe(world)[0] is inf"),
        ({"observe": lambda world: {"x": 0}}, "pass an observation_space that is a Dict"),
        ({"reward": lambda world: None}, "reward(world) must return a number, or a number and"),
        ({"reward": lambda world: (True, 2.5)}, "whether the game is over, got (True, 2.5)."),
        ({"reward": lambda world: np.nan}, "reward(world) must be finite, got nan."),
        ({"action_space": ["left"]}, "action_space must be a Gymnasium space"),
        ({"action_space": 0}, "action_space must be 1 or more, got 0."),
        ({"max_episode_steps": 0}, "max_episode_steps must be 1 or more, got 0."),
        ({"render_mode": "ansi"}, "Unknown render_mode 'ansi'."),
    ],
)
def test_a_mistake_in_the_game_is_named(changes, message):
    with refused(message):
        started(**changes).step(0)


def test_a_step_needs_a_reset_first():
    with pytest.raises(gymnasium.error.ResetNeeded, match=r"call reset\(\) first"):
        walk().step(0)
