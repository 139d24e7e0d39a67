import math

import numpy as np
import pytest
import shapely
from scenery import Hero, block, floor, slope, where

from ecs_dino import CharacterEvent, World
from ecs_dino.components import (
    Character,
    FollowPath,
    Intent,
    Kinematic,
    Ladder,
    Position,
    Static,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import CharacterSystem, physics_systems, platformer_systems
from ecs_dino.testing import record_events, run_system


def near(*values):
    return pytest.approx(values if len(values) > 1 else values[0], abs=0.01)


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


@pytest.fixture
def level(void):
    floor(void)
    return void


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize("gravity", [900, 1800])
def test_a_jump_reaches_its_height_at_any_step_and_gravity(rate, gravity):
    world = World(platformer_systems((0, -gravity)), dt=1 / rate)
    floor(world)
    hero = Hero(world, 0, 0)
    assert hero.peak(2 * rate, jump=True) == pytest.approx(100, abs=0.3)
    assert hero.xy == near(0, 0)


def test_letting_go_cuts_a_jump_short(level):
    hero = Hero(level, 0, 0)
    hero.hold(6, jump=True)
    # After 0.1 s: 51 px up at 420 px/s. Half that speed climbs 12.25 px more.
    assert hero.peak(40) == pytest.approx(63.25, abs=1)


def test_it_reaches_run_speed_in_the_stated_time(level):
    hero = Hero(level, 0, 0, acceleration_time=0.5)
    hero.hold(15, move=1)
    assert level.velocity(hero.id) == near(120, 0)
    hero.hold(30, move=5)
    assert level.velocity(hero.id) == near(240, 0)
    hero.hold(30)
    assert level.velocity(hero.id) == near(0, 0)


def test_grounded_comes_from_contact_not_from_being_close(level):
    hero = Hero(level, 0, 2.5)
    assert [grounded for _, _, grounded in hero.hold(3)] == [False, False, True]
    assert level.character_events == [CharacterEvent("landed", hero.id, 1)]


@pytest.mark.parametrize(("air_jumps", "jumps"), [(0, 1), (1, 2), (5, 3)])
def test_air_jumps_are_counted(level, air_jumps, jumps):
    hero, events = Hero(level, 0, 0, air_jumps=air_jumps), record_events(level, "jumped")
    for _ in range(3):
        hero.hold(9, jump=True)
        hero.hold(1)
    hero.hold(90)
    assert len(events) == jumps


def test_a_held_button_jumps_once(level):
    hero, events = Hero(level, 0, 0, air_jumps=1), record_events(level, "jumped")
    hero.hold(200, jump=True)
    assert len(events) == 1


@pytest.mark.parametrize(("late", "jumps"), [(5, 1), (7, 0)])
def test_coyote_time(void, late, jumps):
    block(void, -100, -10, 102, 10)
    hero, events = Hero(void, -20, 0), record_events(void, "jumped")
    while hero.hold(1, move=1)[0][2]:
        pass
    hero.hold(late - 1)
    hero.hold(5, jump=True)
    assert len(events) == jumps


@pytest.mark.parametrize(("early", "jumps"), [(5, 1), (8, 0)])
def test_jump_buffer(level, early, jumps):
    hero, events = Hero(level, 0, 104), record_events(level, "jumped")  # It lands on step 20.
    hero.hold(20 - early)
    hero.hold(20, jump=True)
    assert len(events) == jumps


def test_fast_fall_multiplies_gravity_up_to_the_top_speed(void):
    hero = Hero(void, 0, 0, fast_fall=3, max_fall_speed=1000)
    hero.hold(10, down=True)
    assert void.velocity(hero.id) == near(0, -900)
    hero.hold(10, down=True)
    assert void.velocity(hero.id) == near(0, -1000)


def test_a_head_stops_under_a_ceiling_and_a_wall_adds_no_speed(level):
    block(level, -50, 60, 100, 4)
    block(level, 200, 0, 4, 100)
    hero = Hero(level, 0, 0, run_speed=3000)
    assert hero.peak(60, jump=True) == near(36)
    hero.hold(20, move=1)
    assert (*hero.xy, *level.velocity(hero.id), hero.character.blocked) == near(184, 0, 0, 0, 1)


def test_it_ducks_under_a_ledge_and_cannot_stand_up_there(level):
    block(level, 50, 14, 100, 50)
    hero = Hero(level, 0, 0)
    hero.hold(30, move=1)
    assert hero.xy == near(34, 0)
    hero.hold(20, move=1, down=True)
    hero.hold(5)
    assert (hero.xy, hero.character.ducking) == (near(74, 0), True)
    hero.hold(60, move=1)
    assert not hero.character.ducking


@pytest.mark.parametrize(("height", "end"), [(6, (240, 6)), (6.5, (34, 0))])
def test_it_steps_over_small_ledges_only(level, height, end):
    block(level, 50, 0, 500, height)
    hero = Hero(level, 0, 0)
    hero.hold(60, move=1)
    assert hero.xy == near(*end)


@pytest.mark.parametrize("shape", [Box(16, 24), Circle(8, offset=(8, 8))])
def test_it_never_catches_on_tiles(broad_phase, shape):
    world = World(platformer_systems((0, -1800), broad_phase))
    for n in range(20):
        block(world, 32 * n, -32, 32, 32)
        block(world, -100, -32 * n, 32, 32)
    hero = Hero(world, 0, 0, shape=shape, step_height=0)
    assert all(grounded for _, _, grounded in hero.hold(120, move=1))
    assert hero.xy == near(480, 0)
    world.teleport(hero.id, -68, 0)
    hero.hold(40, move=-1)
    assert hero.xy == near(-68, -0.5 * 40 * 41 / 2)


@pytest.mark.parametrize("direction", [1, -1])
def test_it_keeps_its_speed_and_its_footing_on_a_45_degree_slope(void, direction):
    for x in range(0, 800, 32):
        slope(void, (x, -x), (x + 32, -x - 32), (x, -x - 32))
    hero = Hero(void, 300, -300)
    assert all(grounded for _, _, grounded in hero.hold(60, move=direction))
    assert hero.xy == near(300 + 240 * direction, -300 - 240 * direction)


def test_it_stays_grounded_over_a_hill_and_stands_still_on_it(level):
    slope(level, (50, 0), (150, 100), (160, 100), (260, 0))
    hero = Hero(level, 0, 0)
    track = hero.hold(20, move=1)
    hero.hold(120)
    assert hero.xy == near(80, 46)
    track += hero.hold(60, move=1)
    assert all(grounded for _, _, grounded in track)
    assert hero.xy == near(320, 0)


def test_it_cannot_climb_a_steep_slope_and_slides_down_one(level):
    slope(level, (100, 0), (200, 200), (200, 0))
    hero = Hero(level, 0, 0)
    hero.hold(60, move=1)
    assert hero.xy == near(84, 0)
    level.teleport(hero.id, 150, 133)
    hero.hold(90, move=1)
    assert hero.xy == near(84, 0)


def test_it_can_jump_out_of_a_steep_notch(void):
    slope(void, (0, 0), (-50, 200), (-50, 0))
    slope(void, (0, 0), (50, 200), (50, 0))
    hero = Hero(void, -3, 90)
    hero.hold(60)
    assert hero.xy == near(-8, 32)
    assert hero.peak(40, jump=True) == near(132)


@pytest.mark.parametrize(("height", "rests_at"), [(50, 0), (100, 64)])
def test_a_one_way_platform_does_not_pull_it_up(level, height, rests_at):
    block(level, -50, 56, 100, 8, one_way=True)
    hero = Hero(level, 0, 0, jump_height=height)
    assert hero.peak(90, jump=True) == pytest.approx(height, abs=0.1)
    assert hero.xy == near(0, rests_at)


@pytest.mark.parametrize("jump", [False, True])
def test_a_tap_of_down_drops_through(level, jump):
    block(level, -50, 56, 100, 8, one_way=True)
    hero = Hero(level, 0, 64)
    hero.hold(5)
    assert max(hero.peak(1, down=True, jump=jump), hero.peak(60)) < 64
    assert hero.xy == near(0, 0)


@pytest.mark.parametrize("velocity", [(120, 0), (0, 200), (0, -900), (-700, 300), (90, -90)])
@pytest.mark.parametrize("one_way", [False, True])
def test_two_carriers_move_it_once(void, velocity, one_way):
    for x in (-32, 0):
        block(void, x, -16, 32, 16, Kinematic(*velocity), one_way=one_way)
    hero = Hero(void, -8, 0)
    assert all(grounded for _, _, grounded in hero.hold(60))
    assert hero.xy == near(velocity[0] - 8, velocity[1])


def test_walking_adds_to_the_carrier_and_a_jump_lands_back_on_it(void):
    block(void, -50, -16, 200, 16, Kinematic(120, 0))
    hero = Hero(void, 0, 0, run_speed=60)
    hero.hold(60, move=1)
    assert hero.xy == near(180, 0)
    hero.hold(60, jump=True)
    assert hero.xy == near(300, 0)


def test_a_path_goes_there_and_back_with_its_rider(void):
    lift = block(
        void, 0, -10, 40, 10, FollowPath([(0, -10), (60, -10), (60, 50)], speed=120, wait=0.25)
    )
    hero, seen = Hero(void, 10, 0), []
    for _ in range(4):
        hero.hold(45)
        seen += [*where(void, lift), *hero.xy]
    assert seen == near(60, -10, 70, 0, 60, 50, 70, 60, 60, -10, 70, 0, 0, -10, 10, 0)


def test_a_fast_block_shoves_it_without_passing_through(level):
    block(level, -100, 0, 4, 50, Kinematic(3000, 0))
    hero = Hero(level, 0, 0)
    hero.hold(10)
    assert hero.xy == near(404, 0)


@pytest.mark.parametrize(("start", "velocity"), [((-12, 40), (0, -60)), ((-60, 0), (60, 0))])
def test_a_crush_is_reported_once_and_nothing_teleports(level, start, velocity):
    block(level, 16, 0, 4, 100)
    press = block(level, *start, 40, 40, Kinematic(*velocity))
    hero, events = Hero(level, 0, 0), record_events(level, "crushed")
    track = hero.hold(50)
    assert events == [CharacterEvent("crushed", hero.id, press)]
    assert np.abs(np.array(track)[:, :2]).max() < 0.01


def test_it_climbs_a_ladder_stands_on_top_and_climbs_down(level):
    for y in (0, 50):
        block(level, 0, y, 16, 50, Static(), Ladder(), sensor=True)
    hero = Hero(level, 0, 0, climb_speed=60)
    hero.hold(30, up=True)
    hero.hold(30)
    assert (hero.xy, hero.character.climbing) == (near(0, 30), True)
    hero.hold(120, up=True)
    assert (hero.xy, hero.character.grounded) == (near(0, 100), True)
    hero.hold(30, down=True)
    assert hero.xy == pytest.approx((0, 70), abs=1)
    assert hero.peak(90, jump=True) == pytest.approx(170, abs=1)
    hero.hold(150, down=True)
    assert (hero.xy, hero.character.climbing) == (near(0, 0), False)


def test_it_pushes_a_row_of_crates_until_the_wall_and_they_stop_when_it_does(level):
    block(level, 200, 0, 10, 100)
    crates = [level.spawn(*body(x, 0, Box(20, 20))) for x in (16, 36)]
    hero = Hero(level, 0, 0, push_speed=60)
    hero.hold(60, move=1)
    hero.hold(30)
    assert (hero.xy[0], *(where(level, crate)[0] for crate in crates)) == near(60, 76, 96)
    hero.hold(200, move=1)
    assert (hero.xy[0], *(where(level, crate)[0] for crate in crates)) == near(144, 160, 180)


def test_it_lands_on_a_crate_without_kicking_it(level):
    crate = level.spawn(*body(70, 0, Box(200, 20)))
    hero = Hero(level, 0, 0)
    hero.hold(50, move=1, jump=True)
    assert (*hero.xy, *where(level, crate)) == near(200, 20, 70, 0)


def test_it_rides_a_crate_that_rides_a_lift(void):
    block(void, -50, -10, 100, 10, Kinematic(0, 120))
    void.spawn(*body(0, 0, Box(20, 20)))
    hero = Hero(void, 0, 20)
    hero.hold(60)
    assert hero.xy == pytest.approx((0, 140), abs=0.1)


def test_it_picks_up_a_coin_and_passes_through_other_characters(level, broad_phase):
    level.systems[:] = platformer_systems(broad_phase=broad_phase)
    coin = block(level, 50, 5, 8, 8, sensor=True)
    hero, other = Hero(level, 0, 0), Hero(level, 100, 0)
    hero.hold(1)
    hero.intent.move = 1
    level.step(59)
    seen = [(event.kind, event.a + event.b - hero.id) for event in level.events]
    assert seen == [("enter", coin), ("exit", coin), ("enter", other.id), ("exit", other.id)]
    assert (*hero.xy, *other.xy) == near(236, 0, 100, 0)


def test_a_spring_throws_it_off_the_ground(level):
    hero = Hero(level, 0, 0)
    hero.hold(3)
    level.set_velocity(hero.id, 0, 600)
    assert hero.peak(60) == near(95)


def test_one_spawned_inside_the_ground_comes_out_on_top(void):
    for x in range(-96, 96, 32):
        for y in (-32, -64, -96):
            block(void, x, y, 32, 32)
    hero = Hero(void, 5, -40)
    hero.hold(1)
    assert hero.xy == near(5, 0)


def test_the_system_runs_alone_and_without_it_a_character_is_a_plain_body(world):
    hero = Hero(world, 0, 50)
    hero.intent.move = 1
    run_system(world, CharacterSystem(), steps=30)
    assert hero.xy == near(120, 50)
    floor(world)
    world.systems = physics_systems()
    world.step(60)
    assert hero.xy == near(360, 0)


def test_faults_name_the_entity_and_leave_the_world_usable(level):
    bare = level.spawn(Position(0, 0), Character())
    with pytest.raises(ValueError, match=f"entity {bare} needs a Position and a Collider"):
        level.step()
    level.despawn(bare)
    hero = Hero(level, 0, 0)
    level.columns(Intent)["move"] = math.nan
    with pytest.raises(ValueError, match=f"Entity {hero.id}.*move=nan"):
        level.step()
    hero.hold(60, move=1)
    assert hero.xy == near(240, 0)


@pytest.mark.parametrize("seed", range(12))
def test_random_input_on_a_random_level_never_ends_inside_a_wall(void, seed):
    rng, walls = np.random.default_rng(seed), []
    for x, y in np.ndindex(16, 12):
        corners = np.array([(0, 0), (32, 0), (32, 32), (0, 32)]) + np.array([32 * x, 32 * y])
        roll = 0 if x in (0, 15) or y in (0, 11) else rng.random()
        if roll < 0.12:
            block(void, *corners[0], 32, 32)
        elif roll < 0.3:
            corners = np.delete(corners, rng.integers(4), axis=0) + rng.uniform(-9, 9, (3, 2)) * (
                seed % 2
            )
            slope(void, *corners)
        else:
            if roll < 0.35:
                block(void, *corners[0], 32, 4, one_way=True)
            elif roll < 0.38:
                block(void, *corners[0], 32, 32, Static(), Ladder(), sensor=True)
            elif roll < 0.39:
                block(
                    void, *corners[0], 32, 8, FollowPath([corners[0], rng.uniform(40, 340, 2)], 150)
                )
            elif roll < 0.41:
                void.spawn(*body(*corners[0] + 6, Box(20, 20)))
            continue
        walls.append(shapely.Polygon(corners))
    solid, room = shapely.union_all(walls).buffer(-0.001), shapely.box(0, 0, 512, 384)
    shapely.prepare(solid)
    heroes = [
        Hero(void, *rng.uniform(60, 300, 2), run_speed=speed, air_jumps=2)
        for speed in [120, 300, 900] * 4
    ]
    for step in range(400):
        if step % 7 == 0:
            intents = void.columns(Intent)
            intents["move"] = rng.choice([-1, -1, 0, 0.4, 1, 1], len(heroes))
            intents["jump"], intents["down"], intents["up"] = rng.random((3, len(heroes))) < 0.35
        void.step()
        x, y = np.array([hero.xy for hero in heroes]).T
        heights = [12 if hero.character.ducking else 24 for hero in heroes]
        boxes = shapely.box(x, y, x + 16, y + heights)
        assert not shapely.intersects(solid, boxes).any()
        assert shapely.contains(room, boxes).all()
