"""Frame skip, autoreset, wrappers and copies, for the runner's environments."""

import copy
import pickle

import numpy as np
import pytest
from scripts import python

from ecs_dino.components import Character

gymnasium = pytest.importorskip("gymnasium")
from gymnasium import wrappers  # noqa: E402
from gymnasium.vector import AutoresetMode  # noqa: E402

from ecs_dino.gym import DinoRunnerEnv, DinoRunnerVectorEnv  # noqa: E402

NAME = "ecs_dino.gym:DinoRunner-v0"
FAST = {"start_speed": 700}  # For an early death.
each_copier = pytest.mark.parametrize(
    "copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)


def assert_same(ours, theirs):
    """Of results, to the dtype, through tuples, dicts and arrays of objects."""
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        assert_same(list(ours.values()), [theirs[key] for key in ours])
    elif isinstance(ours, np.ndarray) and ours.dtype != object:
        np.testing.assert_array_equal(ours, theirs, strict=True)
    elif isinstance(ours, tuple | list | np.ndarray):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        assert ours == theirs


def presses(*shape):
    return np.random.default_rng(0).choice(3, shape, p=[0.8, 0.1, 0.1])


def play(env, actions):
    """Every result, with a reset after each ending of a single environment."""
    results = []
    for action in actions:
        results.append(result := env.step(action))
        if np.ndim(action) == 0 and (result[2] or result[3]):
            results.append(env.reset())
    return results


class Repeat(gymnasium.Wrapper):
    """Frame skip as it is usually written."""

    def __init__(self, env, frames):
        super().__init__(env)
        self.frames = frames

    def step(self, action):
        total = 0.0
        for _ in range(self.frames):
            seen, reward, terminated, truncated, info = self.env.step(action)
            total += reward
            if terminated:
                break
        return seen, total, terminated, truncated, info


def test_frame_skip_repeats_an_action_until_a_death():
    ours, theirs = DinoRunnerEnv(frame_skip=7), Repeat(DinoRunnerEnv(), 7)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    results = play(ours, presses(90))
    assert_same(results, play(theirs, presses(90)))
    last_rewards = {result[1] for result in results if len(result) == 5 and result[2]}
    assert last_rewards - {0, 6}, "no death came in the middle of a skip"


def test_a_recording_with_frame_skip_plays_in_real_time():
    assert DinoRunnerEnv(frame_skip=4).metadata["render_fps"] == 15
    assert DinoRunnerVectorEnv(frame_skip=8).metadata["render_fps"] == 7.5


@pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.value)
@pytest.mark.parametrize(("frame_skip", "limit", "steps"), [(1, 130, 145), (7, 19, 45)])
def test_each_autoreset_mode_matches_gymnasiums_own(mode, frame_skip, limit, steps):
    def single():
        return wrappers.TimeLimit(Repeat(DinoRunnerEnv(tuning=FAST), frame_skip), limit)

    ours = DinoRunnerVectorEnv(4, limit, tuning=FAST, frame_skip=frame_skip, autoreset_mode=mode)
    theirs = gymnasium.vector.SyncVectorEnv([single] * 4, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert_same(ours.reset(seed=5), theirs.reset(seed=5))
    endings = np.zeros(2, int)
    for actions in presses(steps, 4):
        assert_same(result := ours.step(actions), theirs.step(actions))
        endings += np.sum(result[2:4], axis=1)
        if mode is AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            assert_same(*(envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)))
    assert endings.all(), "it needs both deaths and truncations"


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_dino_that_dies_in_a_skip_reports_what_it_saw_then(mode):
    only_walkers = dict.fromkeys(["cacti", "pits", "flyers", "platforms"], 0)  # They walk on.
    envs = DinoRunnerVectorEnv(2, tuning=only_walkers, frame_skip=600, autoreset_mode=mode)
    one = Repeat(DinoRunnerEnv(tuning=only_walkers), 600)
    envs.reset(seed=0)
    one.reset(seed=1)
    seen, rewards, terminated, _, info = envs.step(np.zeros(2, int))
    expected, reward, _, _, expected_info = one.step(0)
    assert (terminated[1], rewards[1], expected_info["cause"]) == (True, reward, "walker")
    assert_same(info.get("final_obs", seen)[1], expected)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_step_restarts_all_its_courses_in_one_call(mode, monkeypatch):
    envs, calls = DinoRunnerVectorEnv(3, 2, frame_skip=2, autoreset_mode=mode), []
    envs.reset(seed=0)
    restart = envs.game.restart
    monkeypatch.setattr(envs.game, "restart", lambda *a: (calls.append(a[0]), restart(*a)))
    play(envs, presses(3, 3))
    assert calls == [[0, 1, 2]]


def test_results_are_not_changed_by_later_steps():
    for env, actions in [(DinoRunnerEnv(), [1] * 5), (DinoRunnerVectorEnv(2, 2), [[1, 1]] * 5)]:
        first = env.reset(seed=0), env.step(actions[0])
        kept = copy.deepcopy(first)
        play(env, actions)
        assert_same(first, kept)


def test_mistakes_in_the_options_are_named():
    with pytest.raises(ValueError, match="frame_skip must be 1 or more, got 0"):
        DinoRunnerEnv(frame_skip=0)
    with pytest.raises(TypeError, match=r"frame_skip must be a whole number, got 2\.5"):
        DinoRunnerVectorEnv(frame_skip=2.5)
    with pytest.raises(ValueError, match=r"'same'\. Choose one of NextStep, SameStep, Disabled"):
        gymnasium.make_vec(NAME, autoreset_mode="same")
    envs = DinoRunnerVectorEnv(3, 1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    for wrong in (-1, 3, 256, 0.5, np.nan, None):
        with pytest.raises(ValueError, match=rf"actions\[1\] is {wrong}"):
            envs.step([0, wrong, 0])
    envs.step([0.0, 1.0, 2.0])
    envs.reset(options={"reset_mask": np.array([False, True, False])})
    with pytest.raises(gymnasium.error.ResetNeeded, match=r"courses \[0, 2\] have ended"):
        envs.step([0, 0, 0])


def doubled(env):
    return wrappers.TransformReward(env, lambda reward: 2 * reward)


@pytest.mark.parametrize("mode", [None, "vector_entry_point", "sync"])
def test_make_vec_applies_each_wrapper_once(mode):
    made = gymnasium.make_vec(
        NAME, 2, mode, {"autoreset_mode": "SameStep"}, [doubled, wrappers.TimeAwareObservation],
        frame_skip=3, max_episode_steps=1,
    )  # fmt: skip
    for envs in (made, gymnasium.make_vec(made.spec)):
        assert envs.reset(seed=0)[0].shape == (2, 20)
        _, rewards, _, truncated, info = envs.step(np.zeros(2, int))
        assert (rewards.tolist(), truncated.tolist()) == ([6, 6], [True, True])
        assert info["final_info"]["seed"].tolist() == [0, 1]


def test_without_wrappers_make_vec_keeps_every_course_in_one_world():
    gymnasium.make_vec(NAME, wrappers=[doubled])
    envs = gymnasium.make_vec(NAME, 2, vector_kwargs={"autoreset_mode": AutoresetMode.SAME_STEP})
    assert type(envs) is DinoRunnerVectorEnv
    assert envs.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert gymnasium.spec("DinoRunner-v0").kwargs == {}


def test_gymnasiums_vector_wrappers_count_episodes():
    envs = gymnasium.make_vec(NAME, 2, frame_skip=4, max_episode_steps=3)
    envs = wrappers.vector.RecordEpisodeStatistics(wrappers.vector.NormalizeObservation(envs))
    envs.reset(seed=0)
    play(envs, presses(7, 2))
    assert list(envs.return_queue) == [12] * 4


MAKERS = {
    "one": lambda **more: gymnasium.make(NAME, **more),
    "many": lambda **more: gymnasium.make_vec(NAME, 2, **more),
    "same step": lambda **more: gymnasium.make_vec(NAME, 2, autoreset_mode="SameStep", **more),
    "wrapped": lambda **more: gymnasium.make_vec(
        NAME, 2, wrappers=[wrappers.NormalizeObservation], **more
    ),
}


@each_copier
@pytest.mark.parametrize("kind", MAKERS)
def test_a_copy_plays_on_alike_and_apart(kind, copier):
    env = MAKERS[kind](frame_skip=5, max_episode_steps=12, tuning={"gravity": 2600})
    actions = presses(40, *env.action_space.shape)
    env.reset(seed=2)
    play(env, actions[:12])  # With next-step autoreset, a reset is now due.
    twin = copier(env)
    expected = play(env, actions[12:])  # All of it first, so that anything shared would show.
    assert_same(play(twin, actions[12:]), expected)


def test_a_pickle_plays_on_in_another_process(tmp_path):
    envs = MAKERS["many"](frame_skip=10)
    envs.reset(seed=2)
    play(envs, presses(9, 2))
    (tmp_path / "envs").write_bytes(pickle.dumps(envs))
    code = (
        "import pickle; envs = pickle.load(open('envs', 'rb')); "
        "pickle.dump([envs.step([0, 1]) for _ in range(30)], open('results', 'wb'))"
    )
    python("-c", code, cwd=tmp_path)
    assert_same(pickle.loads((tmp_path / "results").read_bytes()), play(envs, [[0, 1]] * 30))


@each_copier
def test_a_copy_sees_the_same_pixels(gl, copier):
    env = DinoRunnerEnv("rgb_array", "pixels", frame_skip=6)
    env.reset(seed=0)
    env.reset()
    play(env, [0, 0, 1])
    twin = copier(env)
    assert_same(twin.render(), env.render())
    assert_same(play(twin, [1, 0, 0]), play(env, [1, 0, 0]))


def test_a_drawn_copy_keeps_a_change_made_to_the_world():
    env = DinoRunnerEnv("rgb_array", frame_skip=6)
    env.reset(seed=0)
    env.step(0)
    env.game.world.get(int(env.game.dinos[0]), Character).jump_height = 20
    assert_same(play(copy.copy(env), [1, 1]), play(env, [1, 1]))


def test_a_copy_of_many_can_be_drawn_at_once(gl):
    envs = DinoRunnerVectorEnv(2, render_mode="rgb_array")
    envs.reset(seed=0)
    assert_same(copy.deepcopy(envs).render(), envs.render())
