import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import esper
import pytest
from scenery import floor

from ecs_dino import World
from ecs_dino.components import Kinematic, Position, PrevPosition, Velocity, body
from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.tables import Tables
from ecs_dino.geometry import Circle
from ecs_dino.systems import physics_systems


def test_an_esper_that_keeps_its_worlds_otherwise_is_refused(monkeypatch):
    monkeypatch.setattr(esper, "create_entity", lambda *components: 2)
    with pytest.raises(ImportError, match="pip install 'esper=="):
        esper_bridge.check_assumptions()


def test_worlds_in_threads_each_give_their_own_hash():
    def play(seed):
        world = World(physics_systems(), seed=seed)
        floor(world)
        for n in range(60):
            with world:
                esper.create_entity(*body(n * 3 + world.random.random(), 50, Circle(4)))
            world.step()
        return world.state_hash()

    alone, interval = list(map(play, range(4))), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(play, range(4))) == alone
    finally:
        sys.setswitchinterval(interval)
    assert len(set(alone)) == 4


def test_a_world_that_its_components_refer_to_is_freed():
    world, known = World(physics_systems()), esper.list_worlds()
    world.spawn([world], Position(0, 0))
    world.step()
    alive = weakref.ref(world)
    del world
    gc.collect()
    assert (alive(), esper.list_worlds()) == (None, known)


def test_a_plain_esper_call_costs_a_look_at_its_own_entity_alone(world, monkeypatch):
    world.spawn_many([(n, 0) for n in range(500)])
    seen, reconcile = set(), Tables.reconcile
    monkeypatch.setattr(Tables, "reconcile", lambda t, e, **k: seen.add(e) or reconcile(t, e, **k))
    entity = esper.create_entity(Position(7, 8))
    world.step()
    assert (seen, *world.bodies.position[world.bodies.row(entity)]) == ({entity}, 7, 8)


def test_a_processor_that_takes_no_dt_runs(make_world):
    class Plain(esper.Processor):
        runs = 0

        def process(self):
            self.runs += 1

    world = make_world([listed := Plain()])
    esper.add_processor(added := Plain())
    world.step(3)
    assert (listed.runs, added.runs) == (3, 3)


def test_espers_queries_find_velocities_as_bodies_come_and_go(world):
    def found():
        alone = [(entity, *velocity) for entity, velocity in esper.get_component(Velocity)]
        pairs = esper.get_components(Position, Velocity)
        assert [(entity, *velocity) for entity, (_, velocity) in pairs] == alone
        return alone

    assert found() == []
    still, ball = world.spawn(Position(0, 0)), world.spawn(Position(0, 0), Velocity(60, 0))
    assert found() == [(ball, 60, 0)]
    esper.add_component(still, Kinematic(0, 5))
    esper.get_component(Velocity)[1][1].y = 120
    assert (found(), world.velocity(ball)) == ([(still, 0, 5), (ball, 60, 120)], (60, 120))
    esper.remove_component(ball, PrevPosition)
    assert found() == [(still, 0, 5)]
    world.despawn(still)
    assert found() == []
