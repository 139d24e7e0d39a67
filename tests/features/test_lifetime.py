import pytest

from ecs_dino.components import Lifetime
from ecs_dino.systems import LifetimeSystem
from ecs_dino.testing import step_until


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_lifetime_ends_on_time(make_world, rate):
    world = make_world([LifetimeSystem()], dt=1 / rate)
    entity = world.spawn(Lifetime(2))
    assert step_until(world, lambda: not world.exists(entity), limit=999) == 2 * rate
