import copy
import gc
import math
import pickle
from dataclasses import dataclass

import esper
import numpy as np
import pytest
from scenery import block, floor, where

from ecs_dino import System, World
from ecs_dino.components import (
    Acceleration,
    Character,
    Collider,
    Health,
    Intent,
    Kinematic,
    Lifetime,
    Position,
    PrevPosition,
    Static,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.systems import NarrowPhaseSystem, VerletSystem, physics_systems, platformer_systems


@dataclass
class Tag:
    name: str = ""


class Note(System):
    def __init__(self, log, word):
        self.log, self.word = log, word

    def process(self, dt):
        self.log.append(self.word)


def test_a_ball_rolls_along_a_floor():
    world = World(physics_systems(gravity=(0, -1800), broad_phase="grid"), dt=1 / 60)
    world.spawn(Position(0, 0), Collider(Box(400, 20)), Static())
    ball = world.spawn(
        Position(50, 100), PrevPosition(50, 100), Acceleration(), Collider(Circle(8))
    )
    world.set_velocity(ball, 120, 0)
    world.step(60)
    assert where(world, ball) == pytest.approx((170, 28))


def test_plain_esper_works_beside_the_columns(make_world):
    class Wind(esper.Processor):
        def process(self, dt):
            for _, (acceleration, _) in esper.get_components(Acceleration, Tag):
                acceleration.x += 3600

    world = make_world([Wind(), VerletSystem()])
    leaf = esper.create_entity(Position(0, 0), PrevPosition(0, 0), Acceleration(), Tag())
    stone = world.spawn(Position(0, 0), PrevPosition(0, 0), Acceleration())
    world.step(2)
    assert (where(world, leaf), where(world, stone)) == (pytest.approx((3, 0)), (0, 0))
    esper.remove_component(leaf, PrevPosition)
    esper.add_component(stone, Position(1, 0))
    world.step()
    assert (where(world, leaf), where(world, stone)) == (pytest.approx((3, 0)), (2, 0))


def test_a_character_made_with_plain_esper_gets_what_it_lacks(world):
    hero = esper.create_entity(Position(3, 4), Collider(Box(1, 1)), Character())
    world.step()
    assert world.has(hero, Intent, Acceleration)
    assert world.get(hero, PrevPosition) == PrevPosition(3, 4)


def test_deleting_in_any_way_or_twice_is_harmless(make_world):
    world = make_world(physics_systems())
    a, b, c, d = (world.spawn(*body(20 * n, 0, Circle(1))) for n in range(4))
    esper.delete_entity(a)
    world.despawn(a)
    world.despawn(b)
    world.despawn(b)
    esper.delete_entity(b)
    esper.delete_entity(c, immediate=True)
    world.step(2)
    assert world.bodies.entity.tolist() == [d]
    esper.clear_database()
    assert len(world.bodies) == 0


def test_an_entity_outlives_its_last_component(world):
    entity = world.spawn(Position(1, 2))
    assert world.remove(entity, Position) == Position(1, 2)
    assert world.exists(entity)
    world.add(entity, Position(3, 4))
    assert world.bodies.position.tolist() == [[3, 4]]


def test_components_track_their_rows_through_random_edits(world):
    rng, expected = np.random.default_rng(0), {}
    for n in range(1500):
        roll = rng.random()
        entity = int(rng.choice(list(expected))) if expected else None
        if roll < 0.45 or entity is None:
            parts = Position(n, -n), Health(n), *[Static()] * (n % 2)
            expected[world.spawn(*parts) if n % 9 else esper.create_entity(*parts)] = n, *parts[:2]
        elif roll < 0.75:
            world.despawn(entity)
            value, position, health = expected.pop(entity)
            assert (*position, health.points) == (value, -value, value)
        elif world.has(entity, Static):
            world.remove(entity, Static)
        else:
            world.add(entity, Static())
    assert len(world.bodies) == len(expected) > 100
    for entity, (value, position, health) in expected.items():
        row = world.bodies.row(entity)
        assert (*position, *world.bodies.position[row], health.points) == (value, -value) * 2 + (
            value,
        )
    table = world.columns(Health)
    assert (world.bodies.entity[table["body"]] == table["entity"]).all()


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c))]
)
def test_a_copy_carries_plain_values(world, clone):
    position, collider = Position(1, 2), Collider(Box(4, 2), friction=0.5, rotation=90)
    world.spawn(position, collider)
    position.x = 7
    twin = world.spawn(clone(position), clone(collider))
    position.x = 9
    assert where(world, twin) == (7, 2)
    assert world.get(twin, Collider) == collider
    assert world.get(twin, Collider).placed_shape.bounds == (-2, 0, 0, 4)


def test_a_refused_edit_changes_nothing(world):
    shared = Position(0, 0)
    first = world.spawn(shared)
    for parts, error, message in [
        ((Tag(), shared), ValueError, f"already on entity {first}"),
        ((Tag(), Tag()), ValueError, "only one Tag"),
        ((Static,), TypeError, r"Static\(\)"),
        ((body(0, 0, Circle(1)),), TypeError, "unpack"),
    ]:
        with pytest.raises(error, match=message):
            world.spawn(*parts)
    with pytest.raises(ValueError, match="cannot have a velocity"):
        world.spawn(Position(0, 0), Static(), velocity=(1, 0))
    with pytest.raises(ValueError, match=r"Position\.y.*nan"):
        shared.y = math.nan
    with pytest.raises(KeyError, match="has no Tag"):
        world.get(first, Tag)
    with pytest.raises(KeyError, match="99 does not exist"):
        world.teleport(99, 0, 0)
    assert list(esper.get_entities()) == [first]
    assert shared == Position(0, 0)


@pytest.mark.parametrize("column", ["position", "prev_position", "acceleration"])
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_nan_in_a_column_is_reported_with_its_entity(broad_phase, column, value):
    world = World(physics_systems(broad_phase=broad_phase))
    floor(world)
    good, bad = (world.spawn(*body(x, 20, Circle(5))) for x in (0, 50))
    getattr(world.bodies, column)[world.bodies.row(bad), 1] = value
    with pytest.raises(ValueError, match=f"Entity {bad} is not finite"):
        world.step()
    world.despawn(bad)
    world.step(60)
    assert where(world, good) == pytest.approx((0, 5))


def test_nan_in_a_static_is_reported_and_can_be_mended():
    world = World(physics_systems())
    wall = block(world, 0, 0, 9, 9)
    world.step()
    world.bodies.position[0] = math.nan
    with pytest.raises(ValueError, match=f"Entity {wall} is not finite"):
        world.step()
    world.teleport(wall, 50, 50)
    assert world.query_point((51, 51)) == [wall]


def test_worlds_are_separate_and_may_step_inside_each_other():
    inner = World([VerletSystem()])
    dot = inner.spawn(Position(1, 0), PrevPosition(0, 0))

    class Nest(System):
        def process(self, dt):
            inner.step()
            self.world.spawn(Tag())
            esper.create_entity(Tag())

    before, outer = esper.current_world, World([Nest()])
    outer.step(2)
    assert (len(outer.query(Tag)), inner.query(Tag), where(inner, dot)) == (4, [], (3, 0))
    assert esper.current_world == before


def test_a_world_is_freed_by_close_or_by_the_collector():
    gc.collect()
    count = len(esper.list_worlds())
    closed, position = World(physics_systems()), Position(1, 2)
    closed.spawn(position)
    closed.close()
    World(physics_systems()).step()
    gc.collect()
    assert (len(esper.list_worlds()), position.x) == (count, 1)
    with pytest.raises(RuntimeError, match="closed"):
        closed.step()


def test_systems_are_an_ordinary_list_and_esper_processors_follow_it(world):
    log = []
    esper.add_processor(Note(log, "esper"))
    world.systems += [Note(log, "a"), Note(log, "b")]
    world.step()
    world.systems[0] = Note(log, "c")
    del world.systems[1]
    world.step()
    assert log == ["a", "b", "esper", "c", "esper"]


def test_a_missing_earlier_system_is_named():
    with pytest.raises(ValueError, match="NarrowPhaseSystem needs a BroadPhaseSystem"):
        World([NarrowPhaseSystem()]).step()
    with pytest.raises(TypeError, match=r"VerletSystem\(\)"):
        World([VerletSystem])


@pytest.mark.parametrize("listed", [True, False])
def test_an_exception_names_its_system_and_step(world, listed):
    class Fragile(System):
        def process(self, dt):
            return 1 / (2 - self.world.steps)

    (world.systems.append if listed else esper.add_processor)(Fragile())
    with pytest.raises(ZeroDivisionError, match="In Fragile, at step 3"):
        world.step(5)


def test_shapes_that_are_no_longer_used_are_dropped():
    world = World(physics_systems())
    floor(world)
    ball = world.spawn(*body(500, 5, Circle(5)))
    collider = world.get(block(world, 0, 100, 30, 4), Collider)
    for degrees in range(1, 3000):
        collider.rotation = degrees / 10
    world.step(30)
    assert len(world.resources[BodyTable].shapes.vertices) < 4000
    assert where(world, ball) == pytest.approx((500, 5))


@pytest.mark.parametrize("marker", [[], [Static()], [Kinematic(1, 2)], [Character(), Tag("a")]])
@pytest.mark.parametrize("count", [0, 1, 3, 40])
def test_spawning_many_is_spawning_each(marker, count):
    places, speeds = np.random.default_rng(0).uniform(0, 90, (2, count, 2))
    if marker == [Static()]:
        speeds = None
    singly, bulk = World(platformer_systems()), World(platformer_systems())
    for world in (singly, bulk):
        for x in range(0, 100, 20):
            block(world, x, -20, 20, 20)
        world.step()
    wanted = [
        singly.spawn(
            *body(*places[n], Circle(4), friction=0.5),
            *copy.deepcopy(marker),
            velocity=None if speeds is None else speeds[n],
        )
        for n in range(count)
    ]
    pattern = body(7, 7, Circle(4), friction=0.5)
    assert bulk.spawn_many(places, *pattern, *marker, velocities=speeds) == wanted
    assert len({id(tag) for _, tag in bulk.query(Tag)}) == len(singly.query(Tag))
    for world in (singly, bulk):
        world.despawn(*wanted[::3])
        world.step(30)
    assert bulk.state_hash() == singly.state_hash()


def test_copies_that_the_game_holds_keep_their_values_after_a_despawn():
    world = World()
    parts = Collider(Circle(4), friction=0.5, rotation=30), Health(7)
    entities = world.spawn_many([(1, 2), (3, 4), (5, 6)], *parts)
    held = [world.get(entities[1], kind) for kind in (Position, Collider, Health)]
    held[0].x = 9
    world.despawn(*entities)
    world.spawn_many([(0, 0)] * 3, Collider(Box(1, 1)), Health(1))  # Takes over the rows.
    assert held == [Position(9, 4), *parts]
    assert where(world, world.spawn(*held)) == (9, 4)


def test_one_instance_on_two_plain_entities_is_reported_and_can_be_mended(world):
    shared = Position(1, 2)
    first, second = esper.create_entity(shared), esper.create_entity(shared)
    third = esper.create_entity(Position(3, 4))
    with pytest.raises(ValueError, match=f"Entity {second}.*already on entity {first}"):
        world.step()
    world.despawn(second)
    world.step()
    assert world.bodies.entity.tolist() == [first, third]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda world: world.spawn(Position(0, 0), Box(3, 3)), r"Collider\(\.\.\.\)"),
        (copy.deepcopy, "snapshot"),
        (lambda world: world.despawn([1]), "unpack"),
        (lambda world: world.query([Position, Tag]), "component class"),
        (lambda world: world.get(Position, 1), "component class"),
        (lambda world: World(physics_systems), r"physics_systems\(\)"),
        (lambda world: World([physics_systems()]), "unpack"),
    ],
)
def test_a_common_slip_gets_its_cure(world, mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake(world)


def test_a_system_knows_its_own_world_while_another_is_stepping():
    class Builder(System):
        def process(self, dt):
            self.seen = self.world
            self.built = World([Note([], "")])
            assert self.built.systems[0].world is self.built

    builder = Builder()
    first, second = World([builder]), World([builder])
    for world in (first, second, first):
        world.step()
        assert builder.seen is world


def test_a_match_of_movers_follows_them_as_statics_come_and_go(make_world):
    """It is kept while only statics change, so it must be dropped when one of its own moves."""
    world = make_world([])
    walls = [world.spawn(Position(-n, 0), Static()) for n in range(3)]
    movers = [world.spawn(Position(x, 0), Lifetime(9)) for x in (10, 20)]
    changes = [
        lambda: world.despawn(walls[0]),
        lambda: world.spawn(Position(0, 0), Static()),
        lambda: world.add(movers[0], Static()),
        lambda: world.despawn(walls[1], walls[2]),
        lambda: world.remove(movers[0], Static),
    ]
    for change in changes:
        change()
        with world.select(Lifetime, Position) as (entities, _, places):
            assert (entities.tolist(), places.x.tolist()) == (movers, [10, 20])
