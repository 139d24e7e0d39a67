"""Bodies with a FollowRoute get there, or say that they cannot."""

import math

import pytest
from scenery import where

from benchmarks.routes import hunt, maze
from ecs_dino import World
from ecs_dino.components import Collider, FollowRoute, Position, RouteState, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.levels import ascii_level
from ecs_dino.routes import grid
from ecs_dino.systems import RouteSystem, physics_systems

MOVING, ARRIVED, UNREACHABLE = RouteState
BEND = ["#####", "#...#", "#.#.#", "#.#.#", "#####"]  # From (48, 48) over the top to (112, 48).


def level(rows, *, sleep=False, **options):
    world = World([RouteSystem(**options), *physics_systems(gravity=(0, 0), sleep=sleep)])
    ascii_level(world, rows)
    return world


def state(world, entity):
    return world.get(entity, FollowRoute).state


@pytest.mark.parametrize("cell_size", [8, 16])
@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize(
    ("shape", "offset", "core"),  # From its Position to its centre; half of a square inside it.
    [(Circle(3), 0, 2), (Circle(15), 0, 10), (Box(20, 20), 10, 10), (Box(32, 32), 16, 16)],
)
def test_a_follower_crosses_a_maze_of_one_tile_corridors(
    shape, offset, core, is_dynamic, cell_size
):
    world, start = level(maze(4, seed=1), cell_size=cell_size), 48 - offset
    parts = body(start, start, shape) if is_dynamic else (Position(start, start), Collider(shape))
    follower = world.spawn(*parts, FollowRoute((240, 240), speed=250, within=0))
    for _ in range(300):
        world.step()
        if state(world, follower) != MOVING:
            break
        x, y = where(world, follower)
        corners = [(x + offset + side, y + offset + side) for side in (0.5 - core, core - 0.5)]
        assert world.query_region(*corners, ignore=follower) == []
    assert state(world, follower) == ARRIVED
    assert where(world, follower) == pytest.approx((240 - offset, 240 - offset), abs=1e-6)


def test_it_keeps_its_speed_in_an_empty_world(world):
    world.systems[:] = RouteSystem(), *physics_systems(gravity=(0, 0))
    follower = world.spawn(Position(0, 0), FollowRoute((3000, 4000), speed=50))
    world.step(60)
    assert where(world, follower) == pytest.approx((30, 40))


def test_it_does_not_arrive_through_a_wall():
    world = level(BEND)
    follower = world.spawn(*body(48, 48, Circle(8)), FollowRoute((112, 48), within=70))
    world.step(5)
    assert state(world, follower) == MOVING
    world.step(120)
    assert state(world, follower) == ARRIVED
    assert where(world, follower)[1] > 96


def test_a_hunter_reaches_smaller_prey_in_a_corner_and_stops_when_it_is_gone():
    world = level(BEND)
    prey = world.spawn(*body(124, 32, Box(4, 4)))
    hunter = world.spawn(*body(38, 38, Box(20, 20)), FollowRoute(prey))
    world.step(180)
    assert prey in world.touching(hunter)
    world.despawn(prey)
    world.step()
    assert (state(world, hunter), world.velocity(hunter)) == (UNREACHABLE, (0, 0))


@pytest.mark.parametrize("sleep", [False, True])
def test_it_waits_for_a_door_that_a_ghost_and_a_mouse_get_past(sleep):
    world = level(BEND, sleep=sleep)
    door = world.spawn(Position(78, 96), Collider(Box(4, 16), layer=2), Static())
    guard, ghost, mouse = (
        world.spawn(
            *body(48, 48, Circle(radius), layer=4, collides_with=mask), FollowRoute((112, 48))
        )
        for radius, mask in [(10, 3), (10, 1), (3, 3)]
    )
    world.step(150)
    assert [state(world, each) for each in (guard, ghost, mouse)] == [UNREACHABLE, ARRIVED, ARRIVED]
    assert where(world, guard) == (48, 48)
    world.despawn(door)
    world.step(150)
    assert state(world, guard) == ARRIVED


def test_a_new_goal_sets_it_off_again_and_may_be_too_near_a_wall():
    world = level(BEND)
    follower = world.spawn(*body(48, 48, Circle(12)), route := FollowRoute((48, 48), within=0))
    world.step()
    assert route.state == ARRIVED
    route.goal = 127, 33
    assert route.state == MOVING
    world.step(150)
    assert (route.state, where(world, follower)) == (ARRIVED, pytest.approx((112, 48)))


@pytest.mark.parametrize(("shape", "offset"), [(Circle(12), 0), (Box(24, 24), 12)])
def test_two_that_meet_head_on_at_a_junction_both_get_through(shape, offset):
    world = level(["#######", "#.....#", *["###.###"] * 4, "#######"])
    pair = [
        world.spawn(*body(x - offset, 176 - offset, shape), FollowRoute((112, 48)))
        for x in (48, 176)
    ]
    world.step(400)
    assert all(where(world, each)[1] < 100 for each in pair)


@pytest.mark.parametrize(("x", "shape"), [(95.5, Box(28, 28)), (94.1, Box(28, 22))])
def test_a_fast_box_gets_past_a_rough_corner(x, shape):
    world = level(["#######", "#.....#", *["###.###"] * 4, "#######"])
    box = world.spawn(*body(x, 160, shape), FollowRoute((112, 48), speed=900))
    for _, collider in world.query(Collider):
        collider.friction = 1
    world.step(300)
    assert state(world, box) == ARRIVED


def test_a_restored_hunt_plays_on_to_the_same_hash():
    world, fresh = hunt(60, 8), hunt(1, 16)
    world.despawn(*[entity for entity, _ in world.query(FollowRoute)][5:20])  # Reorders the rows.
    world.step(20)
    saved, hashes = world.snapshot(), set()
    for each in (world, world, fresh):
        each.step(20)
        each.spawn(Position(64, 32), Collider(Box(4, 200)), Static())
        each.step(20)
        hashes.add(each.state_hash())
        world.restore(saved)
        fresh.restore(saved)
    assert len(hashes) == 1


def test_a_crowd_shares_one_search_until_its_goal_changes_cell(monkeypatch):
    goals, flood = [], grid.flood
    monkeypatch.setattr(grid, "flood", lambda *given: (goals.append(given[1]), flood(*given)))
    world = level(BEND)
    world.spawn_many([(48, 48), (48, 80), (80, 112)], FollowRoute((0, 0)))
    for y in range(45, 55):  # The cell centred on 48 ends at 52.
        for _, route in world.query(FollowRoute):
            route.goal = 112, y
        world.step()
    assert len(goals) == len(set(goals)) == 2


def test_too_many_fields_are_refused():
    world = level(BEND, bounds=(0, 0, 8000, 8000))
    for n in range(200):
        world.spawn(Position(48, 48), FollowRoute((n, 0)))
    with pytest.raises(ValueError, match=r"200 flow fields .* limit is 128,000,000"):
        world.step()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FollowRoute(None), "an entity or an"),
        (lambda: FollowRoute("hero"), "an entity or an"),
        (lambda: FollowRoute((0, math.inf)), "goal must be finite"),
        (lambda: FollowRoute(1, speed=-1), "speed must be 0 or more"),
        (lambda: RouteSystem(0), "cell_size must be greater than 0"),
        (lambda: RouteSystem(bounds=3), "left, bottom, right, top"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
