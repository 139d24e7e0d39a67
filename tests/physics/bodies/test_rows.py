import itertools
import warnings

import numpy as np
import pytest
from scenery import Hero, block, floor, where

from ecs_dino import World, component
from ecs_dino.components import (
    Acceleration,
    Character,
    Collider,
    Fill,
    GravityScale,
    Health,
    Intent,
    Kinematic,
    Lifetime,
    Position,
    PrevPosition,
    Spin,
    Sprite,
    Static,
    Timer,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.physics.bodies.body import IS_STATIC
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision import colliders
from ecs_dino.physics.collision.pairing import Pairing
from ecs_dino.systems import physics_systems, platformer_systems


def test_only_what_has_a_position_has_a_body_row(world):
    timer, loose = world.spawn(Timer(1)), world.spawn(Acceleration(1, 2), Health())
    assert len(world.bodies) == 0
    world.add(loose, Position(3, 4))
    assert (world.bodies.entity.tolist(), world.bodies.acceleration.tolist()) == ([loose], [[1, 2]])
    assert world.columns(Health)["body"].tolist() == [0]
    world.remove(loose, Position)
    assert (len(world.bodies), *world.get(loose, Acceleration)) == (0, 1, 2)
    with pytest.raises(KeyError, match="no Position"):
        world.bodies.row(timer)


def test_a_body_collides_again_once_it_has_its_position_back():
    world = World(physics_systems())
    floor(world)
    box = world.spawn(*body(0, 10, Box(9, 9)))
    position = world.remove(box, Position)
    world.step(5)
    assert tuple(world.get(box, PrevPosition)) == (0, 10)
    world.add(box, position)
    world.step(30)
    assert where(world, box) == pytest.approx((0, 0))


@pytest.mark.parametrize("wild", [0, -5, 10**8])
def test_writing_over_the_bookkeeping_of_a_table_does_no_harm(wild):
    world = World(platformer_systems())
    floor(world)
    heroes, intents = [Hero(world, x, 0, run_speed=60) for x in (0, 100)], world.columns(Intent)
    for _ in range(30):
        intents[:] = 0
        for table in (intents, world.columns(Character)):
            table["entity"] = table["body"] = wild
        heroes[0].hold(1, move=1)
    assert [hero.xy[0] for hero in heroes] == pytest.approx([30, 100])
    assert world.columns(Intent)["entity"].tolist() == [hero.id for hero in heroes]


def test_the_engines_own_fields_are_not_lent(world):
    assert [name for name in world.columns(Fill).dtype.names if name.startswith("_")] == []
    world.spawn(Position(0, 0))
    with pytest.raises(ValueError, match="WRITEABLE"):
        world.bodies.entity.flags.writeable = True


def test_statics_are_checked_only_while_the_positions_are_held(world, monkeypatch):
    def cast():
        visited.clear()
        hit = world.raycast((-50, 105), (50, 105))
        return hit and hit.entity, sum(visited)

    visited, update = [], colliders.Colliders._update
    monkeypatch.setattr(
        colliders.Colliders, "_update", lambda *a: visited.append(len(a[1])) or update(*a)
    )
    walls = world.spawn_many([(20 * n, 0) for n in range(300)], Collider(Box(9, 9)), Static())
    heights = world.bodies.position[:, 1]
    world.step(3)
    heights[world.bodies.row(walls[0])] = 100
    assert cast() == (walls[0], 300)
    heights[world.bodies.row(walls[0])] = 0
    del heights
    assert (cast(), cast()) == ((None, 300), (None, 0))


def test_only_a_static_near_a_body_makes_the_broad_phase_search_again():
    world = World(physics_systems((0, 0)))
    balls = world.spawn_many([(30 * n, 0) for n in range(20)], *body(0, 0, Circle(6)))
    for n in range(10):
        block(world, -999, 20 * n, 9, 9)
        world.step()
    assert world.resources[Pairing]._uses == 10
    wall = block(world, 88, 5, 4, 4)
    world.step()
    assert world.touching(wall) == [balls[3]]


def test_a_misspelt_field_warns_and_a_new_one_does_not():
    sprite, character = Sprite(np.zeros((2, 2, 3), np.uint8)), Character()
    with pytest.warns(UserWarning, match="Did you mean flip_x"):
        sprite.flipx = True
    with pytest.warns(UserWarning, match="Did you mean run_speed"):
        character.runspeed = 1
    with warnings.catch_warnings(action="error"):
        character.nickname = "Rex"
    assert (sprite.flip_x, character.nickname) == (False, "Rex")


@pytest.mark.parametrize("name", ["position", "prev_position", "acceleration"])
def test_a_whole_column_can_be_assigned(make_world, name):
    world = make_world([])
    for x in range(3):
        world.spawn(*body(x, 0, Circle(1)))
    bodies, pairs = world.bodies, np.arange(6.0).reshape(3, 2)
    for given in (pairs, pairs[::-1], pairs.astype(int).tolist(), np.asfortranarray(pairs), (7, 8)):
        setattr(bodies, name, given)
        assert getattr(bodies, name).tolist() == np.broadcast_to(given, (3, 2)).tolist()
    with pytest.raises(ValueError, match="shape"):
        setattr(bodies, name, pairs[:2])


def test_a_static_that_an_assigned_column_moves_is_found_there(make_world):
    world = make_world([])
    wall = world.spawn(Position(0, 0), Collider(Box(10, 10)), Static())
    assert world.query_point((5, 5)) == [wall]
    world.bodies.position += (100, 0)
    assert (world.query_point((5, 5)), world.query_point((105, 5))) == ([], [wall])


PARTS = [
    lambda: PrevPosition(1, 2),
    lambda: Acceleration(3, 4),
    lambda: Collider(Box(4, 6), friction=0.3, layer=2, sensor=True),
    lambda: Kinematic(5, 6),
    lambda: Spin(30),
    lambda: GravityScale(0.5),
    lambda: Lifetime(2),
    Static,
]


def test_spawning_at_once_gives_the_row_that_adding_later_does(make_world):
    at_once, in_turn, compared = make_world([]), make_world([]), 0
    for chosen in itertools.product((False, True), repeat=len(PARTS)):
        makers = [lambda: Position(7, 8), *itertools.compress(PARTS, chosen)]
        for _ in range(2):  # The second spawn finds the first one's recipe.
            entity = at_once.spawn(*(make() for make in makers))
            assert in_turn.spawn() == entity
            in_turn.add(entity, *(make() for make in makers))
            rows = [w.resources[BodyTable].data[w.bodies.row(entity)] for w in (at_once, in_turn)]
            assert rows[0].item() == rows[1].item(), chosen
            compared += 1
    assert compared == 512
    assert at_once.state_hash() == in_turn.state_hash()


@component
class Captured:
    _flag: int = 0


@component
class Banner:
    _flag = IS_STATIC


@pytest.mark.parametrize("kind", [Captured, Banner])
def test_a_games_own_component_may_use_the_name_flag(make_world, kind):
    world = make_world(physics_systems(gravity=(0, 0)))
    balls = [world.spawn(*body(0, y, Circle(1)), kind(), velocity=(60, 0)) for y in (0, 50)]
    world.step(10)
    assert [world.get(ball, Position).x for ball in balls] == pytest.approx([10, 10])
