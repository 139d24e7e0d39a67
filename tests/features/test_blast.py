import itertools
import math

import pytest
from scenery import Hero, block, floor, where

from ecs_dino import World
from ecs_dino.components import (
    Collider,
    Dash,
    FollowRoute,
    Health,
    Kinematic,
    Position,
    Spin,
    Thrown,
    TopDown,
    blast,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import game_systems, physics_systems


@pytest.fixture
def space():
    return World(game_systems((0, 0)))


@pytest.fixture
def level():
    world = World(game_systems((0, -1800), sleep=True))
    floor(world)
    return world


@pytest.mark.parametrize(("falloff", "share"), [(1, 0.6), (0.5, 0.8), (0, 1)])
@pytest.mark.parametrize("strength", [500, -500, 0])
def test_the_push_falls_off_by_the_distance_to_the_surface(space, falloff, share, strength):
    ball = space.spawn(*body(30, 40, Circle(10), mass=2), velocity=(7, 0))
    beyond = space.spawn(*body(-80, -80, Circle(10)))
    assert blast(space, (0, 0), 100, strength, falloff=falloff) == pytest.approx({ball: share})
    gain = strength * share / 2
    assert space.velocity(ball) == pytest.approx((7 + 0.6 * gain, 0.8 * gain))
    assert space.velocity(beyond) == (0, 0)


def test_a_blast_under_one_end_of_a_plank_lifts_and_turns_it(space):
    plank = space.spawn(*body(-10, 25, Box(400, 10)), Spin())
    blast(space, (0, 0), 50, 200)
    assert space.velocity(plank) == pytest.approx((0, 100))
    inertia = (400**2 + 10**2) / 12
    assert space.get(plank, Spin).speed == pytest.approx(math.degrees(-190 * 100 / inertia))


@pytest.mark.parametrize("shape", [Circle(5), Box(10, 10, offset=(-5, -5))])
def test_a_body_at_the_very_centre_gets_all_of_it(space, shape):
    entity = space.spawn(*body(0, 0, shape))
    assert blast(space, (0, 0), 50, 200) == {entity: 1}
    assert math.hypot(*space.velocity(entity)) == pytest.approx(200)


def test_it_lists_what_it_cannot_move_and_leaves_out_what_it_is_told_to(space):
    wall, lift = block(space, 50, 0, 5, 5), block(space, 0, 25, 5, 5, Kinematic(), sensor=True)
    bomb, ghost = (space.spawn(*body(-9, 0, Circle(1), layer=layer)) for layer in (1, 2))
    reached = blast(space, (0, 0), 100, 500, layers=1, ignore=bomb)
    assert list(reached.items()) == [(wall, 0.5), (lift, 0.75)]
    assert {space.velocity(each) for each in (wall, lift, bomb, ghost)} == {(0, 0)}


def test_a_sleeper_wakes_and_flies(level):
    crate = level.spawn(*body(20, 0, Box(10, 10)))
    level.step(90)
    assert level.is_asleep(crate)
    blast(level, (0, 5), 100, 300, falloff=0)
    level.step(30)
    assert where(level, crate)[0] == pytest.approx(20 + 150, abs=0.1)


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("height", [0, 12, 30])
@pytest.mark.parametrize("stun", [0, 0.25])
def test_a_standing_character_flies_as_a_stone_thrown_at_45_degrees(level, side, height, stun):
    hero = Hero(level, -8, 0, Health())
    hero.hold(5)
    blast(level, (-30 * side, height), 100, 900, falloff=0, stun=stun)
    track = hero.hold(60)
    assert hero.xy == pytest.approx((-8 + side * 900**2 / 1800, 0), abs=12)
    assert max(y for _, y, _ in track) == pytest.approx(900**2 / 1800 / 4, abs=6)
    assert not level.has(hero.id, Thrown)
    assert level.get(hero.id, Health).points == 3


def test_a_blast_under_a_jump_adds_to_it(level):
    hero = Hero(level, -8, 0)
    hero.hold(5)
    hero.hold(3, jump=True)
    speed, height = level.velocity(hero.id)[1] + 500, hero.xy[1]
    blast(level, (0, 0), 100, 500, falloff=0)
    assert hero.peak(60, jump=True) == pytest.approx(height + speed**2 / 3600, abs=10)


@pytest.mark.parametrize("others", [tuple, lambda: [Dash(0, 0, 5)], lambda: [FollowRoute((20, 0))]])
def test_a_top_down_coasts_for_as_long_as_it_is_stunned(space, others):
    walker = space.spawn(Position(20, 0), Collider(Circle(5)), TopDown(), *others())
    space.step(2)
    blast(space, (0, 0), 100, 400, falloff=0, stun=0.5)
    space.step(30)
    assert where(space, walker) == pytest.approx((220, 0))
    space.step(30)
    assert space.velocity(walker)[0] <= 0


@pytest.mark.parametrize("at", [(0, 10), (0, 0), (3, 0), (3, -0.02), (32, 10), (32, 0)])
def test_walls_shield_even_when_the_blast_is_on_one(at):
    #   [open] [crate]  *  |wall| [hidden]
    #   ==|==|==|==|==|==|==|==|==|==|==|==
    world = World(physics_systems())
    for x in range(-160, 160, 16):
        block(world, x, -16, 16, 16)
    wall = block(world, 32, 0, 4, 60)
    behind_crate, crate, hidden = (world.spawn(*body(x, 0, Box(10, 10))) for x in (-60, -40, 40))
    below = world.spawn(*body(0, -30, Circle(4)))
    reached = blast(world, at, 200, 100, through_walls=False)
    assert reached.keys() & {wall, behind_crate, crate, hidden, below} == {
        wall,
        behind_crate,
        crate,
    }
    assert world.velocity(hidden) == (0, 0)
    assert {hidden, below} < blast(world, at, 200, 100).keys()


def test_the_result_depends_on_neither_spawn_order_nor_index():
    places, results = [(20, 3), (-31, 7), (4, -45)], set()
    for order, index in zip(
        itertools.permutations(places), ["grid", "quadtree", "bsp"] * 2, strict=True
    ):
        world = World(physics_systems((0, 0), index))
        crates = {at: world.spawn(*body(*at, Box(9, 14)), Spin()) for at in order}
        reached = blast(world, (0, 0), 80, 333, through_walls=False)
        world.step(5)
        assert list(reached) == sorted(crates.values())
        results.add(tuple((reached[crates[at]], where(world, crates[at])) for at in places))
    assert len(results) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("at", (0, math.nan)), ("at", 3), ("radius", 0), ("radius", math.inf)],
        *[("strength", math.nan), ("falloff", 2), ("stun", -1), ("layers", "all"), ("ignore", "x")],
    ],
)
def test_bad_input_is_named_and_changes_nothing(space, name, value):
    space.spawn(Position(20, 0), Collider(Circle(5)), TopDown())
    before = space.state_hash()
    with pytest.raises((TypeError, ValueError), match=name):
        blast(space, **{"at": (0, 0), "radius": 50, "strength": 100, name: value})
    assert space.state_hash() == before
