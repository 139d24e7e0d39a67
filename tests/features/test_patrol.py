import pytest
from scenery import Hero, block, slope

from ecs_dino import World
from ecs_dino.components import (
    Patrol,
)
from ecs_dino.systems import platformer_systems


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


def track(enemy, steps):
    return list(zip(*[enemy.world.step() or enemy.xy for _ in range(steps)], strict=True))


def test_a_patrol_turns_at_a_wall_and_at_a_ledge(void):
    #  #
    #  #  e
    #  ######
    #        ####
    block(void, 0, -32, 200, 32)
    block(void, -10, 0, 10, 50)
    block(void, 200, -64, 200, 32)
    xs, ys = track(Hero(void, 100, 0, Patrol(), run_speed=120, acceleration_time=0.1), 600)
    assert min(xs[300:]) == pytest.approx(0, abs=0.01)
    assert 175 < max(xs[300:]) <= 184
    assert min(ys) == pytest.approx(0, abs=0.01)


def test_a_patrol_crosses_a_hill_and_may_be_told_to_ignore_ledges(void):
    block(void, 0, -32, 400, 32)
    slope(void, (100, 0), (180, 80), (260, 0))
    careful, reckless = Hero(void, 20, 0, Patrol()), Hero(void, 20, 0, Patrol(turn_at_ledges=False))
    xs, _ = track(careful, 180)
    assert max(xs) > 370
    assert careful.xy[1] >= 0 > reckless.xy[1]
