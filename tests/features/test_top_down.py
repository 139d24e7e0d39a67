import math

import pytest
from scenery import block, where

from ecs_dino import World
from ecs_dino.components import Character, Collider, Controls, Dash, Health, Position, TopDown
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import TopDownSystem, platformer_systems


@pytest.fixture
def room():
    controls, *rest = platformer_systems((0, -1800))
    return World([controls, TopDownSystem(), *rest])


def walker(world, *others, shape=None, **tuning):
    mover = TopDown(**{"speed": 100, "acceleration_time": 0, **tuning})
    return world.spawn(Position(0, 0), Collider(shape or Box(12, 12)), mover, *others), mover


@pytest.mark.parametrize(
    ("move", "end"), [((0, 0), (0, 0)), ((3, -4), (60, -80)), ((0, 0.5), (0, 50))]
)
def test_it_ignores_gravity_and_is_no_faster_on_a_diagonal(room, move, end):
    hero, mover = walker(room)
    mover.move_x, mover.move_y = move
    room.step(60)
    assert where(room, hero) == pytest.approx(end)


def test_the_keys_drive_it_and_it_keeps_facing_that_way(room):
    hero, mover = walker(room, Controls())
    room.input.press("left")
    room.input.press("up")
    room.step(60)
    room.input.release_all()
    room.step(10)
    half = math.sqrt(0.5)
    assert where(room, hero) == pytest.approx((-100 * half, 100 * half))
    assert (mover.facing_x, mover.facing_y) == pytest.approx((-half, half))


def test_it_reaches_full_speed_in_the_stated_time(room):
    hero, _ = walker(room, acceleration_time=0.5, move_y=1)
    room.step(15)
    assert room.velocity(hero) == pytest.approx((0, 50))


@pytest.mark.parametrize("shape", [Box(12, 12), Circle(6)])
@pytest.mark.parametrize("along", [(1, 0), (-1, 0), (0, 1), (0, -1)])
@pytest.mark.parametrize("acceleration_time", [0, 0.08])
def test_it_slides_along_a_wall_of_tiles_without_catching(room, shape, along, acceleration_time):
    dx, dy = along
    for n in range(-20, 20):
        block(room, *((16 * n, 14) if dx else (14, 16 * n)), 16, 16, friction=1)
    push = {"move_x": dx or 1, "move_y": dy or 1}
    hero, _ = walker(room, shape=shape, acceleration_time=acceleration_time, **push)
    room.step(40)
    (x, y), pace = where(room, hero), 100 * math.sqrt(0.5)
    room.step(120)
    assert where(room, hero) == pytest.approx((x + 2 * pace * dx, y + 2 * pace * dy), abs=0.1)


def test_a_knock_back_goes_straight_away_until_the_stun_ends(room):
    hero, mover = walker(room, Health(), move_x=-1)
    foe = room.spawn(Position(6 - 30, 6 + 40))
    room.hurt(hero, by=foe, knock_back=200, stun=0.25)
    room.step(15)
    assert where(room, hero) == pytest.approx((30, -40))
    room.step()
    assert (*room.velocity(hero), mover.stunned) == pytest.approx((-100, 0, 0))


def test_it_dashes(room):
    hero, mover = walker(room, Dash(0, -600, 0.2), move_x=1)
    room.step(12)
    assert (*where(room, hero), mover.facing_y) == pytest.approx((0, -120, -1))
    room.step()
    assert (room.velocity(hero), room.has(hero, Dash)) == (pytest.approx((100, 0)), False)


def test_it_cannot_also_be_a_character(room):
    with pytest.raises(ValueError, match="TopDown cannot go with Character"):
        walker(room, Character())
