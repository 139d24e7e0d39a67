"""Presses, funnels and heavy crates, with and without spin."""

import math
import random

import numpy as np
import pytest
from mechanics import centre, earth, ground, place, speed, track

from ecs_dino import World
from ecs_dino.components import Collider, Kinematic, Position, Spin, Static, body
from ecs_dino.geometry import Box, Circle, Mask, Polygon, overlaps
from ecs_dino.systems import physics_systems


@pytest.fixture(params=[False, True], ids=["plain", "spinning"])
def add(request):
    def add(world, x, y, shape, velocity=None, **collider):
        return world.spawn(
            *body(x, y, shape, **collider), *[Spin()] * request.param, velocity=velocity
        )

    return add


def wall(world, x, y, shape, **collider):
    return world.spawn(Position(x, y), Collider(shape, **collider), Static())


@pytest.mark.parametrize("gap", [6, 9, 10, 11.5])
@pytest.mark.parametrize("pegs", ["round", "square"])
def test_a_ball_does_not_squeeze_through_a_narrower_gap(add, gap, pegs):
    for drop in range(100, 900, 40):
        world = earth(1800)
        for side in (-1, 1):
            shape = Circle(15) if pegs == "round" else Box(30, 30, offset=(-15, -30))
            wall(world, side * (gap / 2 + 15), 0, shape)
        ball = add(world, 0, drop, Circle(6))
        world.step(90)
        rest = math.sqrt(21**2 - (gap / 2 + 15) ** 2 if pegs == "round" else 6**2 - gap**2 / 4)
        assert place(world, ball)[1] == pytest.approx(rest, abs=0.5)


DENT = Polygon([(0, 0), (400, 0), (400, 400), (200, 380), (0, 400)])
DISC = Mask(np.hypot(*np.mgrid[-200:200, -200:200]) < 200)


@pytest.mark.parametrize("sunk", [3, 6, 20, 40])
@pytest.mark.parametrize(("solid", "top"), [(DENT, 380), (DISC, 399)], ids=["polygon", "mask"])
def test_a_ball_put_inside_a_shape_of_pieces_leaves_by_the_nearest_surface(add, solid, top, sunk):
    world = earth(1800)
    wall(world, 0, 0, solid)
    ball = add(world, 200, top + 5 - sunk, Circle(5))
    assert track(world, 8, lambda: speed(world, ball)).max() < 100
    assert place(world, ball) == pytest.approx((200, top + 5), abs=2)
    assert not overlaps(Circle(4.4), tuple(place(world, ball)), solid, (0, 0))


@pytest.mark.parametrize("kind", ["polygon", "mask"])
def test_a_box_put_into_a_hill_comes_out_on_top(add, kind):
    rng, xs = random.Random(0), range(0, 801, 50)
    for _ in range(6):
        heights, x, world = [rng.uniform(180, 220) for _ in xs], rng.uniform(100, 700), earth(1800)
        pixels = np.arange(240)[::-1, None] < np.interp(np.arange(800), xs, heights)
        hill = (
            Mask(pixels)
            if kind == "mask"
            else Polygon([(800, 0), (0, 0), *zip(xs, heights, strict=True)])
        )
        wall(world, 0, 0, hill, friction=1)
        box = add(world, x - 10, np.interp(x, xs, heights) - 8, Box(20, 20), friction=1)
        world.step(60)
        x, y = centre(world, box)
        assert y > np.interp(x, xs, heights) + 8


@pytest.mark.parametrize("pace", [30, 300])
@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize(
    "shape", [Box(20, 20), Circle(10, offset=(10, 10))], ids=["crates", "balls"]
)
def test_a_piston_launches_nothing_that_it_presses_against_a_wall(add, shape, count, pace):
    world = earth(1800)
    ground(world)
    wall(world, 400, 0, Box(20, 400))
    crates = [add(world, 380 - 21 * n, 0, shape) for n in range(count)]
    world.spawn(Position(240, 0), Collider(Box(40, 100)), Kinematic(pace, 0))
    speeds = track(world, 170 * 60 // pace, lambda: [speed(world, each) for each in crates])
    assert speeds.max() < 3 * pace + 300
    assert all(centre(world, each)[0] < 390.6 for each in crates)
    assert all(centre(world, each)[1] > 9.4 for each in crates)


@pytest.mark.parametrize("drop", [0, 100, 600])
@pytest.mark.parametrize("mass", [30, 100, 1000])
def test_a_heavy_crate_comes_to_rest_on_a_light_one(add, mass, drop):
    world = earth(1800)
    ground(world)
    light, heavy = add(world, 0, 0, Box(20, 20)), add(world, 0, 20 + drop, Box(20, 20), mass=mass)
    heights = track(world, 600, lambda: centre(world, heavy)[1] - centre(world, light)[1])
    assert heights.min() > 19
    assert heights[60:] == pytest.approx(20, abs=0.1)
    assert speed(world, heavy) < 0.5


def test_a_heavy_crate_put_inside_a_light_one_is_lifted_out(add):
    world = earth(1800)
    ground(world)
    add(world, 0, 0, Box(20, 20), friction=0.3)
    heavy = add(world, 0, 8, Box(20, 20), mass=1000, friction=0.3)
    world.step(60)
    assert place(world, heavy) == pytest.approx((0, 20), abs=0.1)


@pytest.mark.parametrize("gravity", [500, 1800])
@pytest.mark.parametrize("friction", [0, 0.6])
def test_a_stack_of_a_hundred_is_at_rest_within_ten_seconds(add, gravity, friction):
    world = earth(gravity)
    ground(world)
    stack = [add(world, 0, 20 * n, Box(20, 20), friction=friction) for n in range(100)]
    world.step(540)
    assert track(world, 60, lambda: speed(world, stack[-1])).max() < 2
    assert place(world, stack[-1]) == pytest.approx((0, 1980), abs=4)


@pytest.mark.parametrize("height", [10, 20, 30])
def test_a_tower_of_cubes_that_are_a_little_out_of_line_stands(add, height):
    world, rng = earth(1800), random.Random(0)
    ground(world)
    tower = [
        add(world, rng.uniform(-1, 1), 20 * n, Box(20, 20), friction=0.6) for n in range(height)
    ]
    start = place(world, tower[-1])
    world.step(1800)
    assert place(world, tower[-1]) == pytest.approx(start, abs=2)
    assert speed(world, tower[-1]) < 0.5


@pytest.mark.parametrize("rate", [20, 30, 60])
@pytest.mark.parametrize("seed", range(3))
def test_tiny_balls_under_a_heavy_block_stay_in_their_room(add, seed, rate):
    rng, world = random.Random(seed), World(physics_systems(), dt=1 / rate)
    for x, y, w, h in ((-1, -1, 102, 1), (-1, 300, 102, 1), (-1, 0, 1, 300), (100, 0, 1, 300)):
        wall(world, x, y, Box(w, h))
    radii = [rng.uniform(0.2, 0.5) for _ in range(36)]
    balls = [
        add(
            world,
            10 + 16 * (n % 6),
            10 + 17 * (n // 6),
            Circle(r),
            (rng.uniform(-300, 300), 0),
            restitution=0.3,
        )
        for n, r in enumerate(radii)
    ]
    add(world, 5, 200, Box(90, 60), (0, -1000), mass=1000)
    paths = track(world, round(2.5 * rate), lambda: [place(world, each) for each in balls])
    assert (paths - np.array(radii)[:, None]).min() > -0.501
    assert (paths[:, :, 0] + radii).max() < 100.501


def test_a_funnel_drains_or_jams_and_nothing_gets_through_its_sides(add):
    world, rng = earth(1800), np.random.default_rng(0)
    for side in (-1, 1):
        wall(
            world,
            0,
            0,
            Polygon([(side * 14, 0), (side * 214, 400), (side * 215, 400), (side * 15, 0)]),
        )
    balls = [
        add(world, n % 12 * 14 - 80 + rng.uniform(-1, 1), 250 + n // 12 * 14, Circle(6))
        for n in range(144)
    ]
    paths = track(world, 240, lambda: [(*place(world, each), speed(world, each)) for each in balls])
    x, y, _ = paths.reshape(-1, 3).T
    assert (np.abs(x) < 14 + y / 2 - 6)[y > 0].all()
    energies = (paths[:, :, 2] ** 2 / 2 + 1800 * paths[:, :, 1])[:60].sum(axis=1)
    assert energies.max() <= energies[0] * 1.001
