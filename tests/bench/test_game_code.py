"""The scenes that time a game's own systems do the work that they claim."""

import importlib.util

import numpy as np
import pytest

from benchmarks import rules, survivors
from benchmarks.timing import OURS
from examples.survivors import main as game


@pytest.mark.parametrize("name", [*(f"{OURS} {way}" for way in rules.WAYS), "esper", "xecs"])
def test_each_contender_drifts_for_half_a_second(name, skip_unless_ci):
    if name == "xecs" and not importlib.util.find_spec(name):
        skip_unless_ci("xecs is not installed")
    rows = np.random.default_rng(1).uniform(-100, 100, (20, 4))
    contender = rules.contenders(rows)[name]
    for _ in range(30):
        contender.process()
    expected = rows[:, :2] + rows[:, 2:] / 2
    tolerance = 1e-3 if name == "xecs" else 1e-9
    assert np.array(contender.positions()) == pytest.approx(expected, abs=tolerance)


def test_enemies_die_and_are_replaced_in_the_battle():
    meter = survivors.Meter(world := survivors.battle(500))
    for _ in range(400):
        meter.step()
    assert world.resources[game.Score].kills > 20
    assert 480 < len(world.query(game.Enemy)) <= 500


def test_all_but_the_physics_and_the_view_counts_as_the_games_own():
    meter = survivors.Meter(survivors.battle(0))
    meter.seconds.update(steer=1, handlers=2, LifetimeSystem=4, VerletSystem=8, RenderSystem=16)
    meter.steps = 2
    assert meter.split() == (3.5, 4)
