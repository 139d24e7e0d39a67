"""A restore brings back just what there was, and a hash copes with any web of objects."""

import esper
import pytest
from scenery import Hero, floor, where

from ecs_dino import World
from ecs_dino.components import (
    Chase,
    FollowPath,
    Health,
    Kinematic,
    Patrol,
    Position,
    PrevPosition,
    Spin,
    Static,
    Stompable,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.state import encoding
from ecs_dino.systems import platformer_systems


class Node:
    def __init__(self, *links):
        self.links, self.value = list(links), 0


def test_a_chaser_whose_target_is_gone_stops_whatever_the_order_of_rows():
    world = World(platformer_systems())
    floor(world)
    first, _, prey = (world.spawn(*body(x, 0, Box(9, 9))) for x in (-800, -500, 200))
    hunter = Hero(world, 0, 0, Chase(prey))
    world.spawn(*body(500, 0, Box(9, 9)))
    world.despawn(first)
    world.step(5)
    saved, hashes = world.snapshot(), set()
    for _ in range(2):
        world.despawn(prey)
        world.step(10)
        hashes.add(world.state_hash())
        assert hunter.intent.move == 0
        world.restore(saved)
    assert len(hashes) == 1


def test_a_companion_that_was_removed_stays_removed():
    world = World(platformer_systems())
    enemy, lift = world.spawn(Stompable()), world.spawn(FollowPath([(0, 50), (99, 50)]))
    world.remove(enemy, Health)
    world.remove(lift, Kinematic)
    before = world.state_hash()
    world.restore(world.snapshot())
    assert world.state_hash() == before
    world.add(enemy, Position(0, 0))
    assert (world.has(enemy, Health), world.has(lift, Kinematic)) == (False, False)


def test_columns_that_no_component_carries_are_restored():
    world = World(platformer_systems(gravity=(0, -3600)))
    feather = world.spawn(Position(0, 0), PrevPosition(0, 0))
    world.bodies.gravity_scale[:], world.bodies.acceleration[:] = 0.5, (7200, 0)
    world.restore(world.snapshot())
    world.step()
    assert where(world, feather) == pytest.approx((2, -0.5))


def flock(count):
    nodes = [Node() for _ in range(count)]
    for node in nodes:
        node.links = [other for other in nodes if other is not node]
    return nodes


def chain(count):
    nodes = [Node()]
    while len(nodes) < count:
        nodes.append(Node(nodes[-1], nodes[-1]))
    return nodes


@pytest.mark.parametrize(("make", "count"), [(flock, 40), (chain, 3000)])
def test_objects_that_refer_to_each_other_are_each_hashed_once(make, count, monkeypatch):
    visits, visit = [], encoding.Encoder._visit
    monkeypatch.setattr(encoding.Encoder, "_visit", lambda *a: visits.append(1) or visit(*a))
    worlds, nodes = (World(), World()), (make(count), make(count))
    for world, own in zip(worlds, nodes, strict=True):
        for node in own:
            world.spawn(node)
    before = worlds[0].state_hash()
    assert count <= len(visits) < 8 * count
    assert worlds[1].state_hash() == before
    saved = worlds[0].snapshot()
    nodes[0][-1].links[0], nodes[1][1].value = nodes[0][1], 1
    assert len({before, *(world.state_hash() for world in worlds)}) == 3
    worlds[0].restore(saved)
    assert worlds[0].state_hash() == before


def test_a_query_changes_no_hash(world):
    world.spawn(*body(0, 0, Box(9, 9)), velocity=(60, 0))
    world.add(1, Static())
    before = world.state_hash()
    assert (world.query_point((1, 1)), world.state_hash()) == ([1], before)


def test_an_entity_that_awaits_deletion_awaits_it_after_a_restore(world):
    esper.delete_entity(world.spawn(Position(0, 0)))
    saved = world.snapshot()
    world.step()
    world.restore(saved)
    assert (len(world.query(Position)), world.exists(1)) == (1, False)
    world.step()
    assert world.query(Position) == []


@pytest.mark.parametrize("seed", range(3))
def test_characters_that_push_through_a_heap_play_alike_in_a_world_with_no_past(seed):
    """How loose the trees' boxes have become must not decide whom a character meets."""
    world = World(platformer_systems(), seed=seed)
    floor(world)
    for n in range(60):
        x, y = world.random.uniform(-150, 150), 10 + 3 * n
        world.spawn(*body(x, y, Circle(5) if n % 3 else Box(9, 9)), *[Spin()] * (n % 3 == 0))
    for n in range(12):
        Hero(world, 25 * n - 150, 0, Patrol()).character.push_speed = 240
    for _ in range(150):
        (other := World(platformer_systems())).restore(world.snapshot())
        other.step()
        world.step()
        assert other.checksum() == world.checksum()
