import pytest
from scenery import Hero

from ecs_dino.components import (
    Chase,
    Damage,
    FollowPath,
    Health,
    Patrol,
)
from ecs_dino.systems import ChaseSystem, CombatSystem, PathSystem, PatrolSystem
from ecs_dino.testing import run_system


def test_each_system_runs_alone(world):
    target = Hero(world, -100, 0, Health(3))
    walker, chaser = Hero(world, -100, 0, Patrol(), Damage()), Hero(world, 0, 0, Chase(target.id))
    flyer = world.spawn(FollowPath([(0, 0), (0, 99)], speed=45))
    for system in (PatrolSystem(), ChaseSystem(), PathSystem(), CombatSystem()):
        run_system(world, system)
    assert (walker.intent.move, chaser.intent.move) == (1, -1)
    assert world.velocity(flyer) == pytest.approx((0, 45))
    assert world.get(target.id, Health).points == 2
