"""Nothing that only falls, stands or swings may gain energy."""

import math
from dataclasses import replace

import numpy as np
import pytest
from mechanics import centred
from unpowered import Design, Gauge, broken_laws, build, run

from benchmarks import scenes
from benchmarks.engines import Ours
from benchmarks.rigid import overlap
from ecs_dino import World
from ecs_dino.components import Collider, DistanceJoint, Position, Spin, Static, Velocity, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.rigging import rope
from ecs_dino.systems import physics_systems

PYRAMID = Design("pyramid", 40, 16, False, "forwards", 1, "last", 500, 1 / 60, 0.6, seed=1)


@pytest.mark.parametrize("seed", range(90))
def test_a_random_world_keeps_the_laws(seed):
    assert not broken_laws(Design.drawn(seed, largest=0.6))


@pytest.mark.parametrize("seed", [1611, 1643])
def test_joints_that_a_heavy_blow_has_torn_give_back_no_more_than_they_took(seed):
    assert "gain" not in broken_laws(Design.drawn(seed))


def test_the_gauge_sees_a_gain():
    world = build(replace(PYRAMID, count=1))
    gauge = Gauge(world, 500)
    before = gauge.read()[1]
    world.single(Velocity)[1].x = 100
    assert gauge.read()[1] - before == pytest.approx(100**2 / (2 * 500))


@pytest.mark.parametrize("order", ["forwards", "backwards", "shuffled"])
@pytest.mark.parametrize("spins", [False, True])
def test_a_large_pyramid_stands_straight_and_sleeps(spins, order):
    world = build(replace(PYRAMID, spins=spins, order=order), sleep=True)
    gauge = Gauge(world, 500)
    start = gauge.read()[0]
    assert np.ptp(start[:, 0]) == 39 * 16  # The boxes touch.
    world.step(300)
    sideways, down = np.abs(gauge.read()[0] - start).max(axis=0)
    assert sideways < 1
    assert down < 4
    assert all(world.is_asleep(entity) for entity, _ in world.query(Velocity))


def test_the_largest_spinning_pyramid_sleeps_in_five_seconds():
    world = build(replace(PYRAMID, count=60, spins=True), sleep=True)
    world.step(300)
    assert all(world.is_asleep(entity) for entity, _ in world.query(Velocity))


@pytest.mark.parametrize("count", [3500, 4000])
def test_a_large_pile_with_no_friction_rests_within_the_benchmarks_forty_seconds(count):
    pile = Ours(scenes.pile(count), sleep=True)
    pile.world.step(2400)
    assert all(map(pile.world.is_asleep, pile.bodies))


def test_a_large_pyramid_that_may_not_sleep_does_not_walk():
    assert run(replace(PYRAMID, spins=True), seconds=20).sideways < 0.5


@pytest.mark.parametrize("mass", [3, 30, 100, 1000])
def test_a_heavy_ball_swings_on_a_rope(mass):
    world = World(physics_systems((0, -900)))
    hook = world.spawn(Position(0, 0), Static())
    ball = world.spawn(*body(200, 0, Circle(8), mass=mass))
    rope(world, (0, 0), (200, 0), a=hook, b=ball)
    places = []
    for _ in range(600):
        world.step()
        places.append(tuple(world.get(ball, Position)))
    x, y = np.transpose(places)
    assert np.hypot(x, y).max() < 206
    assert y.max() < 1  # It gains no height,
    assert x.min() < -190  # and it keeps its swing.


def test_what_a_rope_holds_against_a_ceiling_is_still():
    world = World(physics_systems((0, -900)))
    world.spawn(Position(-100, 100), Collider(Box(200, 20)), Static())
    hook = world.spawn(Position(0, 150), Static())
    crate = world.spawn(*body(0, 60, centred(20, 20)))
    joint = DistanceJoint(hook, crate, rope=True)
    line = world.spawn(joint)
    for _ in range(120):
        joint.length = max(joint.length - 1, 20)
        world.step()
    assert world.get(crate, Position).y == pytest.approx(90, abs=1)
    assert math.hypot(*world.velocity(crate)) < 1
    world.despawn(line)
    world.step(10)
    assert world.velocity(crate) == pytest.approx((0, -900 * 10 / 60), abs=2)


@pytest.mark.parametrize("count", [2, 3, 5, 8])
@pytest.mark.parametrize("spins", [False, True])
@pytest.mark.parametrize("way", [1, -1])
def test_a_blow_passes_along_a_row_of_touching_balls(count, spins, way):
    world = World(physics_systems((0, 0)))
    balls = [
        world.spawn(*body(x * way, 0, Circle(10), restitution=1), *[Spin()] * spins)
        for x in (-50, *range(0, 20 * count, 20))
    ]
    world.set_velocity(balls[0], 200 * way, 0)
    world.step(40)
    speeds = [world.velocity(ball)[0] * way for ball in balls]
    assert speeds == pytest.approx([0] * count + [200], abs=2)


@pytest.mark.parametrize("spins", [False, True])
def test_a_perfect_bounce_keeps_its_height_for_a_minute(spins):
    world = World(physics_systems((0, -900)))
    world.spawn(Position(-50, -20), Collider(Box(100, 20)), Static())
    ball = world.spawn(*body(0, 105, Circle(5), restitution=1), *[Spin()] * spins)
    world.step(3500)
    heights = []
    for _ in range(100):
        world.step()
        heights.append(world.get(ball, Position).y - 5)
    assert 97 < max(heights) < 101


def test_one_spinning_ball_leaves_a_pile_as_it_was():
    places = np.array(np.divmod(np.arange(3000), 60)).T[:, ::-1] * 9.8 + 6
    places += np.random.default_rng(0).uniform(-0.5, 0.5, places.shape)
    heights = []
    for extra in ([], [Spin()]):
        world = World(physics_systems((0, -500)))
        for x, y, w, h in (-20, -20, 640, 20), (-20, 0, 20, 2000), (600, 0, 20, 2000):
            world.spawn(Position(x, y), Collider(Box(w, h)), Static())
        world.spawn_many(places, *body(0, 0, Circle(4)))
        world.spawn(*body(300, 520, Circle(4)), *extra)
        world.step(360)
        ends = np.array([tuple(place) for _, place, _ in world.query(Position, Velocity)])
        assert overlap([4.0] * len(ends), ends) < 0.4
        heights.append(ends[:, 1].mean())
    assert heights[1] == pytest.approx(heights[0], rel=0.02)
