import pytest
from scenery import where

from ecs_dino import World
from ecs_dino.components import (
    Collider,
    FollowPath,
)
from ecs_dino.geometry import Circle
from ecs_dino.systems import platformer_systems


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


def test_a_flyer_loops_its_path(void):
    bat = void.spawn(
        FollowPath([(0, 0), (30, 0), (30, 40)], speed=60, loop=True), Collider(Circle(4))
    )
    void.step(60)
    assert where(void, bat) == pytest.approx((30, 30))
    void.step(70)
    assert where(void, bat) == pytest.approx((10, 0))
