import pytest

from ecs_dino.components import Lifetime, Timer
from ecs_dino.systems import LifetimeSystem, TimerSystem
from ecs_dino.testing import step_until


def firings(world, timer, steps):
    return [world.steps for _ in range(steps) if world.step() or timer.fired]


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_lifetime_ends_on_time(make_world, rate):
    world = make_world([LifetimeSystem()], dt=1 / rate)
    entity = world.spawn(Lifetime(2))
    assert step_until(world, lambda: not world.exists(entity), limit=999) == 2 * rate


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
