"""Grids, paths and flow fields, against Dijkstra's search over the world's own geometry queries."""

import heapq
import math
from itertools import pairwise, product

import numpy as np
import pytest

from ecs_dino import World
from ecs_dino.components import Collider, Kinematic, Position, Static, TopDown, body
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.levels import ascii_level
from ecs_dino.routes import RouteGrid
from ecs_dino.systems import game_systems

CELL, SIDE = 10, 200


def wall(world, x, y, shape, **collider):
    return world.spawn(Position(x, y), Collider(shape, **collider), Static())


def clutter(seed):
    rng, world = np.random.default_rng(seed), World()
    for n in range(18):
        a, b = rng.uniform(1, 60, 2)
        shape = (Box(a, 2), Box(3, b), Circle(a / 4), Polygon([(0, 0), (a, 5), (0, b)]))[n % 4]
        wall(world, *rng.uniform(0, SIDE, 2), shape, rotation=rng.choice([0, 30]))
    return world


def open_cells(world, radius):
    return {
        (x, y)
        for x, y in product(range(0, SIDE + 1, CELL), repeat=2)
        if not world.query_region((x - radius, y - radius), (x + radius, y + radius))
    }


def dijkstra(cells, goal):
    found, heap = {}, [(0.0, goal)]
    while heap:
        distance, (x, y) = heapq.heappop(heap)
        if (x, y) not in found:
            found[x, y] = distance
            for dx, dy in product((-CELL, 0, CELL), repeat=2):
                if {(x + dx, y), (x, y + dy), (x + dx, y + dy)} <= cells:
                    heapq.heappush(heap, (distance + math.hypot(dx, dy), (x + dx, y + dy)))
    return found


@pytest.mark.parametrize(("seed", "radius"), [(0, 5), (1, 5), (2, 7), (3, 9), (4, 12)])
def test_fields_and_paths_are_as_short_as_dijkstras(seed, radius):
    world = clutter(seed)
    for corner in (-50, SIDE + 50):  # So that no line passes outside all the obstacles.
        wall(world, corner, corner, Box(1, 1))
    cells, grid = open_cells(world, radius), RouteGrid(world, CELL, radius, bounds=(0, 0, 200, 200))
    every = list(product(range(0, SIDE + 1, CELL), repeat=2))
    assert {xy for xy in every if grid.nearest(xy) == xy} == cells
    starts = sorted(cells)
    goal = starts[len(starts) // 2]
    shortest = dijkstra(cells, goal)
    expected = [shortest.get(xy, math.inf) for xy in starts]
    assert grid.flow_field(goal).distances(starts) == pytest.approx(expected, rel=1e-4)
    for start in starts[::5]:
        path = grid.path(start, goal)
        if start not in shortest:
            assert path is None
            continue
        assert (path[0], path[-1]) == (start, goal)
        assert sum(math.dist(*leg) for leg in pairwise(path)) == pytest.approx(shortest[start])
        square = Box(2 * radius, 2 * radius)
        assert not any(world.shape_cast(square, *leg) for leg in pairwise(np.array(path) - radius))


@pytest.mark.parametrize("seed", range(4))
def test_following_a_field_from_anywhere_ends_at_the_goal_and_crosses_no_wall(seed):
    world = clutter(seed)
    field = RouteGrid(world, CELL, 6).flow_field((-30, 110))
    points = np.random.default_rng(seed).uniform(-80, SIDE + 120, (300, 2))
    is_clear = [not world.query_point(xy) for xy in points]
    points = points[np.isfinite(field.distances(points)) & is_clear]
    assert len(points) > 200
    assert np.allclose(field.follow(points, 1000).points, field.goal)
    for _ in range(250):
        before, points = points, field.follow(points, 3).points
        assert (world.raycast_many(before, points).entity == -1).all()
    assert np.allclose(points, field.goal)


@pytest.mark.parametrize("goal", [(48, 240), (235.7, 107), (176, 176)])
def test_no_point_dithers_between_two_routes_of_one_length(world, goal):
    ascii_level(world, ["#" * 9, *["#.......#", "#.#.#.#.#"] * 3, "#.......#", "#" * 9])
    field = RouteGrid(world, 16, 8).flow_field(goal)
    points = np.random.default_rng(0).uniform(32, 256, (400, 2))
    points = points[np.isfinite(field.distances(points))]
    for _ in range(300):
        points = field.follow(points, 1.7).points
    assert len(points) > 300
    assert np.allclose(points, goal)


def test_directions_lead_round_a_wall_or_straight_across_open_ground(world):
    #   goal  |  a        The wall runs from y=-100 to 20.
    #         |  b
    wall(world, 0, -100, Box(4, 120))
    wall(world, -300, 300, Box(4, 4))
    field = RouteGrid(world, 10).flow_field((-50, 0))
    found = field.directions([(10, 0), (-130, 60), (-50, 0), (2, -50)])
    assert found == pytest.approx(np.array([(0, 1), (0.8, -0.6), (0, 0), (0, 0)]))


def room(world):
    """Walls 1 px thick round (0, 0) to (100, 100). Returns the right one."""
    for y in (-1, 100):
        wall(world, -1, y, Box(102, 1))
    return [wall(world, x, 0, Box(1, 100)) for x in (-1, 100)][1]


def test_points_against_a_thin_wall_belong_to_their_own_side(world):
    room(world)
    grid = RouteGrid(world, 8, 12)
    for inside in [(0, 0), (100, 100), (99.9, 50), (50, 0)]:
        assert grid.path(inside, (50, 50))
        assert grid.path((200, 50), inside) is None
    assert grid.path((101, 50), (200, 50))
    assert grid.nearest((1, 48)) == (16, 48)


def test_a_goal_in_a_solid_or_out_of_bounds_has_no_route(world):
    wall(world, 40, 40, Box(20, 20))
    grid = RouteGrid(world, bounds=(0, 0, 100, 100))
    for goal in [(50, 50), (42, 50), (120, 50), (0, -1e300)]:
        assert (grid.path((8, 8), goal), grid.nearest(goal)) == (None, None)
        assert grid.flow_field(goal).distances([(8, 8)]) == [math.inf]
    assert RouteGrid(world).path((8, 8), (900, 8)) == [(8, 8), (900, 8)]


@pytest.mark.parametrize(
    "open_door",
    [
        lambda world, door: world.despawn(door),
        lambda world, door: world.teleport(door, 100, 60),
        lambda world, door: (world.remove(door, Static), world.add(door, Kinematic())),
        lambda world, door: setattr(world.get(door, Collider), "sensor", True),
        lambda world, door: setattr(world.get(door, Collider), "layer", 2),
        lambda world, door: setattr(world.get(door, Collider), "collides_with", ~4),
        lambda world, door: setattr(world.get(door, Collider), "shape", Box(1, 40)),
    ],
)
def test_a_grid_and_its_fields_see_a_door_open(world, open_door):
    door = room(world)
    grid = RouteGrid(world, layer=4, collides_with=1)
    field = grid.flow_field((48, 48))
    assert field.distances([(200, 48)]) == [math.inf]
    open_door(world, door)
    assert field.distances([(200, 48)]) == pytest.approx([152], abs=0.01)


def test_a_field_searches_again_only_for_a_new_cell_or_new_solids(world, monkeypatch):
    searches = []
    monkeypatch.setattr("ecs_dino.routes.grid.flood", lambda *arguments: searches.append(1))
    room(world)
    field = RouteGrid(world).flow_field((48, 48))

    def searched():
        searches.clear()
        field.distances([(20, 20)])
        return bool(searches)

    assert searched()
    field.goal = 51, 45
    world.spawn(*body(9, 9, Circle(3)))
    wall(world, 30, 30, Box(5, 5), sensor=True)
    assert not searched()
    field.goal = 53, 45
    assert searched()
    wall(world, 30, 30, Box(5, 5))
    assert searched()


def test_a_game_may_keep_a_field_in_its_state(world):
    door = room(world)
    field = RouteGrid(world).flow_field((48, 48))
    world.resources[type(field)] = field
    before, saved = world.state_hash(), world.snapshot()
    world.despawn(door)
    field.goal = 56, 48
    assert field.distances([(200, 48)]) == pytest.approx([144])
    world.restore(saved)
    assert (field.goal, field.distances([(200, 48)])) == ((48, 48), [math.inf])
    assert world.state_hash() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: RouteGrid(None), "must be a World"),
        (lambda world: RouteGrid(world, 0), "cell_size must be greater than 0"),
        (lambda world: RouteGrid(world, 0.01), "limit is 4,000,000 cells"),
        (lambda world: RouteGrid(world, 5e-324), "limit is 4,000,000 cells"),
        (lambda world: RouteGrid(world, radius=1e300), "limit is 4,000,000 cells"),
        (lambda world: RouteGrid(world, radius=-1), "radius must be 0 or more"),
        (lambda world: RouteGrid(world, bounds=(0, 0, 9)), "left, bottom, right, top"),
        (lambda world: RouteGrid(world, bounds=(9, 0, 0, 9)), "left < right"),
        (lambda world: RouteGrid(world).path((0, math.nan), (0, 0)), "start must be finite"),
        (lambda world: RouteGrid(world).flow_field(3), "goal must be an"),
        (lambda world: RouteGrid(world).flow_field((5, 5)).distances([1, 2]), "list of"),
        (lambda world: RouteGrid(world).flow_field((5, 5)).follow([(1, 2)], -1), "0 or more"),
        (lambda world: RouteGrid(world).flow_field((5, 5)).follow([(1, 2)], [1, 2]), "or 1, got"),
    ],
)
def test_bad_input_is_named(world, call, message):
    room(world)
    with pytest.raises((TypeError, ValueError), match=message):
        call(world)


@pytest.mark.parametrize("cell", [2, 4, 8])
@pytest.mark.parametrize("speed", [85, 250])
@pytest.mark.parametrize(("shape", "radius"), [(Circle(5), 5), (Circle(7), 7), (Box(14, 14), 7)])
def test_bodies_that_steer_by_directions_pass_a_door(cell, speed, shape, radius):
    world = World(game_systems(gravity=(0, 0)))
    ascii_level(world, ["#######", "#..#..#", "#.....#", "#..#..#", "#######"], tile_size=16)
    field = RouteGrid(world, cell, radius).flow_field((88, 24))
    middle = radius * isinstance(shape, Box)
    walkers = [
        (Position(x - middle, y - middle), TopDown(speed))
        for x, y in product((24, 33, 40), (24, 30, 37, 51, 56))
    ]
    for walker in walkers:
        world.spawn(*walker, Collider(shape, layer=2, collides_with=1))
    for _ in range(60 * 170 // speed):  # Time for twice the longest route.
        centres = np.array([tuple(position) for position, _ in walkers]) + middle
        for (_, mover), way in zip(walkers, field.directions(centres), strict=True):
            mover.move_x, mover.move_y = way
        world.step()
    assert centres[:, 0].min() > 64  # The far side of the wall.
