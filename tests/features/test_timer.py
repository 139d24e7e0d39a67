import pytest

from ecs_dino.components import Timer
from ecs_dino.systems import TimerSystem


def firings(world, timer, steps):
    return [world.steps for _ in range(steps) if world.step() or timer.fired]


def test_a_timer_fires_once_until_it_is_restarted(make_world):
    world = make_world([TimerSystem()])
    world.spawn(timer := Timer(0.1))
    assert firings(world, timer, 20) == [6]
    timer.restart()
    assert firings(world, timer, 20) == [26]


@pytest.mark.parametrize(("seconds", "count"), [(0.025, 400), (0.001, 600)])
def test_a_repeating_timer_does_not_drift(make_world, seconds, count):
    world = make_world([TimerSystem()])
    world.spawn(timer := Timer(seconds, repeat=True))
    assert len(firings(world, timer, 600)) == count
