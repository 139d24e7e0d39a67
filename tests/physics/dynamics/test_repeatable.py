"""A scene with all that spins, is jointed or sleeps plays the same whatever else differs."""

import pytest
from pinned_scene import machinery

from ecs_dino import JointBroken
from ecs_dino.components import Position, Spin, body
from ecs_dino.geometry import Box


def played(broad_phase):
    world = machinery(broad_phase)
    world.step(400)
    return world.state_hash()


def test_the_index_changes_nothing():
    assert played("grid") == played("quadtree") == played("bsp")


@pytest.mark.parametrize("first", [1, 37, 150, 290])
def test_a_restore_plays_on_to_the_same_hash_here_and_in_a_new_world(first):
    def play_on(world):
        for n in range(6):
            world.despawn(world.spawn(*body(n, 300, Box(3 + n, 3)), Spin()))
            world.step(25)
            world.despawn(world.query(Spin, Position)[n][0])
        return world.state_hash()

    world, other = machinery(), machinery("bsp")
    world.step(first)
    snapshot, before = world.snapshot(), world.state_hash()
    wanted = play_on(world)
    for each in (world, other):
        each.restore(snapshot)
        assert each.state_hash() == before
        assert play_on(each) == wanted


def test_the_scene_does_sleep_and_break():
    world = machinery()
    world.step(300)
    assert any(world.is_asleep(entity) for entity, _ in world.query(Spin))
    assert world.events_of(JointBroken)
