"""Characters among bodies that spin or are jointed, and in the air."""

import math

import pytest
from mechanics import angle, centre, centred, nail, place, spinner, track
from scenery import Hero, block, floor

from ecs_dino import World
from ecs_dino.components import (
    Collider,
    DistanceJoint,
    Kinematic,
    PivotJoint,
    Position,
    Spin,
    Thrown,
    Velocity,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import platformer_systems


@pytest.fixture
def world():
    return World(platformer_systems())


def test_a_turning_wheel_carries_its_rider_round(world):
    world.spawn(Position(0, 0), Collider(Circle(200)), Kinematic(), Spin(-20))
    hero = Hero(world, -8, 200)
    assert all(grounded for _, _, grounded in hero.hold(60)[1:])
    assert math.degrees(math.atan2(hero.xy[0], hero.xy[1])) == pytest.approx(18, abs=1)


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_tilting_platform_keeps_its_rider_on_one_spot(world, degrees):
    world.spawn(
        Position(0, 0), Collider(Box(400, 10, offset=(-200, -10))), Kinematic(), Spin(degrees)
    )
    hero = Hero(world, 92, 0)
    assert all(grounded for _, _, grounded in hero.hold(60)[1:])
    corner = hero.xy[0] + 16 * (degrees > 0), hero.xy[1]
    assert math.degrees(math.atan2(corner[1], corner[0])) == pytest.approx(degrees, abs=0.1)
    assert math.hypot(*corner) == pytest.approx(100, abs=10)


def test_a_fast_blade_sweeps_a_character_along_and_never_through():
    world = World(platformer_systems(gravity=(0, 0)))
    blade = world.spawn(Position(0, 0), Collider(Box(300, 4)), Kinematic(), Spin(600))
    hero = Hero(world, 150, 60, shape=centred(10, 10))
    for _ in range(8):
        x, y, _ = hero.hold(1)[0]
        assert math.degrees(math.atan2(y, x)) > angle(world, blade)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_characters_weight_tips_a_seesaw(world, side):
    floor(world)
    plank = spinner(world, 0, 30, centred(200, 6), mass=2)
    world.spawn(PivotJoint(nail(world, 0, 30), plank, (0, 30)))
    hero = Hero(world, 60 * side - 8, 33)
    assert all(grounded for _, _, grounded in hero.hold(90)[2:])
    assert angle(world, plank) == pytest.approx(-side * math.degrees(math.asin(27 / 100)), abs=0.5)
    assert hero.xy[0] == pytest.approx(60 * side - 8, abs=6)


def test_a_character_walks_over_a_rope_bridge_that_sags(world):
    banks = block(world, -200, -50, 200, 50), block(world, 200, -50, 200, 50)
    planks = [spinner(world, 20 * n + 1, -4, Box(18, 4), mass=0.3) for n in range(10)]
    for n, (a, b) in enumerate(zip([banks[0], *planks], [*planks, banks[1]], strict=True)):
        world.spawn(DistanceJoint(a, b, 3, at_a=(20 * n - 1, -2), at_b=(20 * n + 1, -2), rope=True))
    hero = Hero(world, -40, 0, run_speed=120)
    path = hero.hold(60) + hero.hold(180, move=1)
    assert -45 < min(y for _, y, _ in path) < -15
    assert hero.xy == pytest.approx((320, 0), abs=12)


def test_a_character_rolls_a_ball_and_topples_a_tall_box(world):
    floor(world, friction=1)
    ball = spinner(world, 50, 14, Circle(14), friction=1)
    tower = spinner(world, -50, 0, Box(8, 20), friction=1)
    hero = Hero(world, 0, 0)
    hero.hold(90, move=1)
    assert hero.xy[0] == pytest.approx(20 + 90 * 1.4, abs=12)
    assert -math.radians(angle(world, ball)) * 14 == pytest.approx(
        place(world, ball)[0] - 50, rel=0.1
    )
    hero.hold(90, move=-1)
    assert centre(world, tower)[1] < 5


def test_a_character_swings_on_a_rope_and_flies_on_when_it_lets_go(world):
    hero = Hero(world, -200, 0)
    joint = world.spawn(DistanceJoint(nail(world, 0, 0), hero.id, rope=True))
    path = hero.hold(37)
    assert [math.hypot(x, y) for x, y, _ in path] == pytest.approx([200] * 37, abs=0.5)
    assert world.velocity(hero.id)[0] == pytest.approx(math.sqrt(2 * 1800 * 200), rel=0.02)
    world.despawn(joint)
    vx = world.velocity(hero.id)[0]
    hero.hold(30)
    assert world.velocity(hero.id)[0] == pytest.approx(vx)


def test_leaning_builds_up_a_swing(world):
    hero = Hero(world, 0, -150)
    world.spawn(DistanceJoint(nail(world, 0, 0), hero.id, rope=True))
    reach = 0
    for _ in range(300):
        reach = max(reach, hero.hold(1, move=1 if world.velocity(hero.id)[0] >= 0 else -1)[0][0])
    assert reach > 80


def test_a_rope_holds_back_a_character_on_the_ground_and_lets_it_jump(world):
    floor(world)
    hero = Hero(world, 0, 0)
    world.spawn(DistanceJoint(nail(world, 0, 0), hero.id, 150, rope=True))
    assert hero.peak(60, jump=True) == pytest.approx(100, abs=1)
    hero.hold(90, move=1)
    assert (*hero.xy, hero.character.grounded) == pytest.approx((150, 0, True), abs=0.5)


@pytest.mark.parametrize("acceleration_time", [0, 0.08])
def test_a_throw_carries_until_it_lands(world, acceleration_time):
    floor(world)
    hero = Hero(world, 0, 0, acceleration_time=acceleration_time)
    hero.hold(2)
    world.add(hero.id, Velocity(600, 600), Thrown())
    assert hero.hold(30)[-1][0] == pytest.approx(300)
    hero.hold(30)
    assert (world.velocity(hero.id), world.has(hero.id, Thrown)) == ((0, 0), False)


@pytest.mark.parametrize("move", [0, 1])
def test_a_round_character_jumps_through_one_way_tiles_as_through_one_platform(move):
    for height in range(30, 112, 4):
        paths = []
        for tiles, width in ((range(-240, 720, 24), 24), ([-240], 960)):
            world = World(platformer_systems())
            floor(world)
            for x in tiles:
                block(world, x, height - 8, width, 8, one_way=True)
            hero = Hero(world, 21.5, 12, shape=Circle(12))
            hero.hold(3)
            paths.append([each for point in hero.hold(90, move=move, jump=True) for each in point])
        assert paths[0] == pytest.approx(paths[1], abs=0.01)


@pytest.mark.parametrize("pace", [60, 600, 6000, 20_000])
@pytest.mark.parametrize("thickness", [4, 40])
@pytest.mark.parametrize("way", [(0, -1), (1, 0)])
def test_a_crusher_of_any_speed_crushes(world, pace, thickness, way):
    floor(world)
    block(world, 16, 0, 50, 200)
    hero = Hero(world, 0, 0)
    hero.hold(2)
    bounds = (-20, 57, 60, thickness) if way[1] else (-33 - thickness, 1, thickness, 60)
    crusher = block(world, *bounds, Kinematic(way[0] * pace, way[1] * pace))
    world.step(60)
    assert [(e.entity, e.other) for e in world.character_events if e.kind == "crushed"] == [
        (hero.id, crusher)
    ]
    assert hero.xy == pytest.approx((0, 0), abs=0.01)


def test_a_landing_tells_how_fast_it_was(world):
    floor(world)
    hero = Hero(world, 0, 400)
    speeds = track(world, 60, lambda: sum(event.speed for event in world.events))
    assert (speeds.max(), hero.character.grounded) == (pytest.approx(1200, rel=0.03), True)
