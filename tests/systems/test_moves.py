import math

import pytest
from scenery import Hero, block, floor, slope

from ecs_dino import CharacterEvent, World
from ecs_dino.components import (
    Collider,
    Dash,
    Health,
    Kinematic,
    Ladder,
    Position,
    Static,
    Thrown,
    WallMoves,
)
from ecs_dino.geometry import Box
from ecs_dino.systems import platformer_systems
from ecs_dino.testing import record_events


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


def beside_wall(world, side=1, moves=None, **tuning):
    #   [hero]|   side=1, high in the air
    wall = block(world, 16 if side > 0 else -20, -5000, 20, 10_000)
    return Hero(world, 0, 0, moves := moves or WallMoves(), **tuning), moves, wall


@pytest.mark.parametrize("side", [-1, 1])
def test_it_knows_its_wall_and_slides_only_while_it_pushes(void, side):
    hero, moves, wall = beside_wall(void, side, WallMoves(slide_speed=50))
    hero.hold(10)
    assert (moves.side, moves.wall, moves.sliding) == (side, wall, False)
    assert void.velocity(hero.id) == pytest.approx((0, -300))
    top = hero.xy[1]
    hero.hold(60, move=side)
    assert (top - hero.xy[1], moves.sliding) == (pytest.approx(50), True)
    hero.hold(2, move=-side)
    assert (moves.side, moves.wall, moves.sliding) == (0, 0, False)


def test_it_slides_down_a_wall_of_tiles_and_stops_sliding_on_the_floor(void):
    floor(void)
    for n in range(8):
        block(void, 16, 16 * n, 16, 16)
    hero = Hero(void, 0, 90, moves := WallMoves(slide_speed=60))
    hero.hold(2, move=1)
    for _ in range(80):
        hero.hold(1, move=1)
        assert moves.sliding
    hero.hold(20, move=1)
    assert (hero.character.grounded, moves.side, moves.sliding) == (True, 1, False)


def test_both_moves_can_be_turned_off(void):
    hero, moves, _ = beside_wall(void, 1, WallMoves(math.inf, jump_height=0))
    hero.hold(5, move=1)
    hero.hold(5, move=1, jump=True)
    assert (moves.side, moves.sliding, void.velocity(hero.id)[1]) == (1, False, pytest.approx(-300))


def test_ladders_one_way_platforms_slopes_and_characters_are_not_walls(void):
    floor(void)
    block(void, 16, 0, 20, 50, Static(), Ladder(), sensor=True)
    block(void, 16, 0, 20, 12, one_way=True)
    slope(void, (0, 0), (-50, 0), (-50, 30))
    Hero(void, 16, 0)
    Hero(void, 0, 0, moves := WallMoves()).hold(3)
    assert moves.side == 0


@pytest.mark.parametrize("side", [-1, 1])
def test_a_wall_jump_goes_up_and_away_and_spares_the_double_jump(void, side):
    moves = WallMoves(jump_height=64, jump_speed=300, steering_delay=0.2)
    hero, _, wall = beside_wall(void, side, moves, air_jumps=1)
    jumps = record_events(void, "jumped")
    hero.hold(5, move=side)
    start = hero.xy[1]
    hero.hold(12, move=side, jump=True)
    assert (hero.xy[0], hero.character.facing) == (pytest.approx(-side * 300 * 0.2), -side)
    assert hero.peak(8, jump=True) - start == pytest.approx(64, abs=0.1)
    for _ in range(2):
        hero.hold(1)
        hero.hold(1, jump=True)
    assert jumps == [CharacterEvent("jumped", hero.id, wall), CharacterEvent("jumped", hero.id)]


@pytest.mark.parametrize(("steps_away", "works"), [(4, True), (9, False)])
def test_a_wall_jump_has_coyote_time(void, steps_away, works):
    hero, _, _ = beside_wall(void)
    hero.hold(3, move=1)
    hero.hold(steps_away, move=-1)
    hero.hold(1, move=-1, jump=True)
    assert (void.velocity(hero.id)[1] > 0) == works


def test_a_press_just_before_the_wall_counts(void):
    block(void, 26, -500, 20, 1000)
    hero = Hero(void, 0, 0, WallMoves())
    hero.hold(6, move=1, jump=True)
    assert void.velocity(hero.id)[0] == pytest.approx(-240)


def test_a_jump_from_the_foot_of_a_wall_is_an_ordinary_one(void):
    floor(void)
    hero, _, _ = beside_wall(void)
    hero.hold(3)
    assert (hero.peak(30, jump=True), hero.xy[0]) == pytest.approx((100, 0), abs=0.1)


def test_a_moving_wall_is_felt(void):
    wall = block(void, 16, -5000, 20, 10_000, Kinematic(60, 0))
    Hero(void, 0, 0, moves := WallMoves()).hold(20, move=1)
    assert (moves.wall, moves.sliding) == (wall, True)


@pytest.mark.parametrize("velocity", [(600, 0), (-480, 360), (0, 600)])
@pytest.mark.parametrize("height", [0, 500])
def test_no_button_nor_gravity_bends_a_dash(void, velocity, height):
    floor(void)
    hero = Hero(void, 0, height, air_jumps=1)
    hero.hold(2)
    start = hero.xy[1]
    void.add(hero.id, Dash(*velocity, seconds=0.2))
    hero.hold(11, move=-1, jump=True, down=True)
    assert void.has(hero.id, Dash)
    hero.hold(1, move=1)
    assert hero.xy == pytest.approx((velocity[0] * 0.2, start + velocity[1] * 0.2), abs=0.01)
    assert not void.has(hero.id, Dash)
    assert math.hypot(*void.velocity(hero.id)) == pytest.approx(hero.character.run_speed)


def test_a_dash_with_gravity_is_a_parabola(void):
    hero = Hero(void, 0, 0, Dash(400, 600, 0.5, gravity=True))
    hero.hold(30, move=-1)
    assert hero.xy == pytest.approx((200, sum(600 - 30 * n for n in range(30)) / 60))


def test_one_that_is_thrown_keeps_the_speed_of_its_dash(void):
    hero = Hero(void, 0, 0, Dash(600), Thrown())
    hero.hold(20)
    assert hero.xy[0] == pytest.approx(200)


def test_a_thin_wall_stops_a_fast_dash(void):
    block(void, 116, -50, 1, 100)
    hero = Hero(void, 0, 0, Dash(30_000))
    hero.hold(5)
    assert hero.xy == pytest.approx((100, 0), abs=0.01)


def test_a_knock_back_ends_a_dash(void):
    hero, foe = Hero(void, 0, 0, Health(), Dash(600)), block(void, 100, 0, 5, 5)
    hero.hold(2)
    void.hurt(hero.id, by=foe, knock_back=100 * math.sqrt(2))
    hero.hold(1)
    assert void.velocity(hero.id) == pytest.approx((-100, 70))


def test_each_character_has_its_own_moves_and_a_snapshot_keeps_them(void):
    plain = Hero(void, 0, 0)
    hero, _, _ = beside_wall(void)
    dasher = Hero(void, 0, 0, Dash(-60, seconds=1))
    hero.hold(3, move=1)
    hero.hold(2, jump=True)
    saved = void.snapshot()
    void.step(25)
    assert (plain.xy[0], hero.xy[0] < -30, dasher.xy) == (0, True, pytest.approx((-30, 0)))
    expected = void.state_hash()
    void.restore(saved)
    void.step(25)
    assert void.state_hash() == expected


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Dash(600, seconds=0), "Dash.seconds must be greater than 0"),
        (lambda: Dash(math.nan), "Dash.vx must be finite"),
        (lambda: WallMoves(-1), "WallMoves.slide_speed must be 0 or more"),
    ],
)
def test_bad_numbers_are_refused(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()


@pytest.mark.parametrize("velocity", [(0, 60), (0, -60), (40, 30), (-40, -30)])
@pytest.mark.parametrize("side", [-1, 1])
def test_one_that_clings_to_a_moving_wall_goes_with_it(void, side, velocity):
    wall = Position(16 if side > 0 else -20, -500), Collider(Box(20, 1000)), Kinematic(*velocity)
    void.spawn(*wall)
    hero = Hero(void, 0, 0, WallMoves(slide_speed=0))
    hero.hold(20, move=side)
    x, y = hero.xy
    hero.hold(60, move=side)
    assert hero.xy == pytest.approx((x + velocity[0], y + velocity[1]), abs=0.01)
