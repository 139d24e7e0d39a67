import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from oracles import KINDS, random_shape
from scenery import block, floor, where

from ecs_dino import System, World
from ecs_dino.components import Collider, Position, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.spatial import Grid
from ecs_dino.systems import BroadPhaseSystem, physics_systems


class EveryPairTwice:
    def __init__(self, boxes):
        self.count = len(boxes)

    def pairs(self):
        return list(itertools.product(range(self.count), repeat=2))


def hash_of_a_busy_scene(broad_phase):
    rng = np.random.default_rng(0)
    world = World(physics_systems((0, -600), broad_phase))
    floor(world, friction=0.5)
    for n in range(36):
        shape, _ = random_shape(rng, KINDS[n % 6])
        parts = body(n % 6 * 70, 40 + n // 6 * 60, shape, friction=0.3, restitution=0.3)
        world.spawn(*parts, velocity=rng.uniform(-90, 90, 2))
    world.step(120)
    return world.state_hash(), [(event.kind, event.a, event.b) for event in world.events]


@pytest.mark.parametrize("choice", ["quadtree", "bsp", EveryPairTwice, lambda b: Grid(b, 500)])
def test_the_index_never_changes_the_result(choice):
    wanted = hash_of_a_busy_scene("grid")
    assert len(wanted[1]) > 50
    assert hash_of_a_busy_scene(choice) == wanted


def test_another_process_gets_the_same_hash():
    program = "import test_broad_phase as t; print(t.hash_of_a_busy_scene('grid')[0])"
    here = Path(__file__).parent
    prelude = f"import sys; sys.path[:0] = {[str(here), str(here.parents[1])]!r}; "
    output = subprocess.check_output([sys.executable, "-c", prelude + program], text=True)
    assert output.strip() == hash_of_a_busy_scene("grid")[0]


def test_pairs_match_brute_force_as_statics_come_and_go(broad_phase):
    rng, system, corners = np.random.default_rng(1), BroadPhaseSystem(broad_phase), {}
    world = World([system])
    for _ in range(25):
        for _ in range(20):
            xy = rng.integers(0, 40, 2) * 7.0
            marker = [Static()] * (rng.random() < 0.7)
            corners[world.spawn(Position(*xy), Collider(Box(14, 14)), *marker)] = xy
        for entity in rng.choice(list(corners), 8, replace=False).tolist():
            world.despawn(entity)
            del corners[entity]
        moved = int(rng.choice(list(corners)))
        corners[moved] = rng.integers(0, 40, 2) * 7.0
        world.teleport(moved, *corners[moved])
        world.step()
        statics = {entity for entity, _ in world.query(Static)}
        ids, xy = list(corners), np.array(list(corners.values()))
        close = np.argwhere(np.triu(np.abs(xy[:, None] - xy).max(axis=2) <= 14, 1))
        wanted = [(ids[i], ids[j]) for i, j in close if not {ids[i], ids[j]} <= statics]
        assert system.pairs == wanted


def test_adding_a_static_leaves_the_others_indexed_and_the_tree_shallow():
    world = World(physics_systems())
    for n in range(4096):
        block(world, 32 * n, 0, 32, 32)
    world.step()
    table = world.resources[BodyTable]
    leaves = table.rows["leaf"].copy()
    block(world, 50, 500, 8, 8)
    world.step()
    assert (table.rows["leaf"][:-1] == leaves).all()
    assert table.nodes["height"].max() <= 2 * 12


@pytest.mark.parametrize("origin", [-1e9, 1e9])
def test_collision_works_far_from_the_origin(broad_phase, origin):
    world = World(physics_systems(broad_phase=broad_phase))
    block(world, origin, origin, 100, 10)
    stack = [world.spawn(*body(origin + 50, origin + y, Box(10, 10))) for y in (30, 60)]
    world.step(60)
    assert [where(world, box)[1] - origin for box in stack] == pytest.approx([10, 19.98], abs=1e-3)


def test_a_crowd_on_one_point_is_refused_and_the_world_recovers(broad_phase):
    world, shape = World(physics_systems((0, 0), broad_phase)), Circle(4)
    with world:
        crowd = [world.spawn(*body(0, 0, shape)) for _ in range(4000)]
        with pytest.raises(ValueError, match="Too many overlapping pairs"):
            world.step()
        for entity in crowd[2:]:
            world.despawn(entity)
    world.step()
    assert [(event.a, event.b) for event in world.events] == [(crowd[0], crowd[1])]


def test_no_pair_is_lost_when_the_buffers_fill(broad_phase):
    world = World(physics_systems((0, 0), broad_phase))
    for _ in range(300):
        world.spawn(*body(0, 0, Circle(4), sensor=True))
    world.step()
    assert len(world.events) == 300 * 299 // 2


@pytest.mark.parametrize("place", [3, 4])
def test_a_system_between_the_stages_may_spawn_and_despawn(place):
    class Churn(System):
        last = 0

        def process(self, dt):
            self.world.despawn(self.last)
            self.last = self.world.spawn(*body(500, 500, Circle(1)))

    world = World(physics_systems())
    world.systems.insert(place, Churn())
    world.step()
    floor(world)
    ball = world.spawn(*body(0, 30, Circle(5)))
    world.step(60)
    assert where(world, ball) == pytest.approx((0, 5))


def test_an_index_that_returns_nonsense_is_named():
    class Broken(EveryPairTwice):
        def pairs(self):
            return [(0, 7)]

    with pytest.raises(ValueError, match=r"Broken\.pairs"):
        World(physics_systems(broad_phase=Broken)).step()
