import numpy as np
import pytest

from ecs_dino.runner import Replay

gymnasium = pytest.importorskip("gymnasium")
NAME = "ecs_dino.gym:DinoRunner-v0"


@pytest.mark.filterwarnings("ignore:There is no display")
@pytest.mark.parametrize("obs_type", ["vector", "pixels"])
def test_check_env(gl, obs_type, monkeypatch):
    from gymnasium.utils.env_checker import check_env

    monkeypatch.delenv("DISPLAY", raising=False)
    env = gymnasium.make(NAME, obs_type=obs_type, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=0)
    assert env.render().shape == (360, 640, 3)


def test_a_seed_is_the_course_that_the_command_line_plays():
    played = Replay.record(6, "reflex", 5000)
    env = gymnasium.make(NAME)
    env.reset(seed=6)
    *_, last = steps = [env.step(action) for action in played.runs[0].buttons]
    assert last[2:] == (
        True,
        False,
        {"score": played.result.score, "seed": 6, "cause": played.result.cause},
    )
    assert sum(step[1] for step in steps) == played.result.steps - 1


@pytest.mark.parametrize("limit", [10_800, 90])
def test_the_native_vector_environment_matches_separate_ones_exactly(limit):
    native, separate = (
        gymnasium.make_vec(NAME, 3, vectorization_mode=mode, max_episode_steps=limit)
        for mode in ("vector_entry_point", "sync")
    )
    assert np.array_equal(native.reset(seed=5)[0], separate.reset(seed=5)[0])
    endings = 0
    for actions in np.random.default_rng(0).choice(3, (60, 3), p=[0.8, 0.1, 0.1]).repeat(9, axis=0):
        *ours, our_info = native.step(actions)
        *theirs, their_info = separate.step(actions)
        for mine, other in zip(ours, theirs, strict=True):
            assert np.array_equal(mine, other)
        assert our_info.keys() == their_info.keys()
        assert all(np.array_equal(our_info[key], their_info[key]) for key in our_info)
        assert ours[0] in native.observation_space
        endings += (ours[2] | ours[3]).sum()
    assert endings >= 4


def test_mistakes_are_named():
    env, many = gymnasium.make(NAME).unwrapped, gymnasium.make_vec(NAME, 2)
    env.reset()
    many.reset()
    with pytest.raises(ValueError, match="not 3"):
        env.step(3)
    with pytest.raises(ValueError, match="2 numbers"):
        many.step([0, 0, 0])
    with pytest.raises(ValueError, match="obs_type 'sound'"):
        gymnasium.make(NAME, obs_type="sound")
    with pytest.raises(ValueError, match="Did you mean 'gravity'"):
        gymnasium.make(NAME, tuning={"gravty": 1})


@pytest.mark.parametrize("obs_type", ["vector", "pixels"])
@pytest.mark.parametrize("seed", [np.int64(3), 2**63 - 1, 2**63, np.uint64(2**63)], ids=repr)
def test_many_environments_take_the_seeds_that_one_does(gl, obs_type, seed):
    one = gymnasium.make(NAME, obs_type=obs_type)
    many = gymnasium.make_vec(NAME, 2, obs_type=obs_type)
    seeds = [int(seed), int(seed) + 1]
    assert one.reset(seed=seed)[1]["seed"] == seeds[0]
    for given in (seed, np.array(seeds, np.uint64), [seed, seeds[1]]):
        assert many.reset(seed=given)[1]["seed"].tolist() == seeds
    for _ in range(3 if obs_type == "pixels" else 100):
        assert np.array_equal(many.step(np.zeros(2, int))[0][0], one.step(0)[0])
