import math

import numpy as np
import pytest
from oracles import KINDS, random_shape
from scenery import block, floor, slope, where

from ecs_dino import World
from ecs_dino.components import Collider, GravityScale, Kinematic, Position, Static, body
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon
from ecs_dino.systems import physics_systems

# Each has its right edge at x=0 and its bottom at y=0.
SHAPES = {
    "box": Box(8, 8, offset=(-8, 0)),
    "circle": Circle(4, offset=(-4, 4)),
    "polygon": Polygon([(-8, 0), (-2, 0), (0, 4), (-4, 8)]),
    "mask": Mask(np.tri(8, dtype=bool), offset=(-8, 0)),
    "compound": Compound([Circle(4, offset=(-4, 4)), Box(4, 4, offset=(-12, 0))]),
}
every_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@pytest.fixture
def earth(broad_phase):
    return World(physics_systems((0, -1800), broad_phase))


@pytest.fixture
def space(broad_phase):
    return World(physics_systems((0, 0), broad_phase))


@every_shape
@pytest.mark.parametrize("wall", [Static, Kinematic])
def test_a_bullet_stops_at_a_thin_wall_from_any_offset(space, shape, wall):
    block(space, 200, -100, 4, 2000, wall())
    shots = [space.spawn(*body(-n, 20 * n, shape), velocity=(3000, 0)) for n in range(50)]
    space.step(10)
    assert [where(space, shot)[0] for shot in shots] == pytest.approx([200] * 50, abs=0.01)


@every_shape
def test_a_long_fall_lands_on_a_thin_floor(earth, shape):
    block(earth, -100, -8, 200, 8)
    rock = earth.spawn(*body(0, 2000, shape))
    earth.step(120)
    assert where(earth, rock) == pytest.approx((0, 0), abs=0.01)


@every_shape
@pytest.mark.parametrize("drop", [0, 7, 45])
def test_nothing_catches_on_floor_seams(earth, shape, drop):
    for n in range(-1, 20):
        block(earth, 32 * n, -32, 32, 32)
    sliders = [
        earth.spawn(*body(x, drop, shape, layer=2, collides_with=1), velocity=(240, 0))
        for x in range(16)
    ]
    earth.step(120)
    for x, slider in enumerate(sliders):
        assert where(earth, slider) == pytest.approx((x + 480, 0), abs=0.05)


@every_shape
def test_nothing_catches_on_wall_seams(broad_phase, shape):
    world = World(physics_systems((1800, 0), broad_phase))
    for n in range(-20, 2):
        block(world, 0, 32 * n, 32, 32)
    slider = world.spawn(*body(0, 0, shape), velocity=(0, -240))
    world.step(120)
    assert where(world, slider) == pytest.approx((0, -480), abs=0.05)


def test_a_box_falls_through_a_gap_of_exactly_its_width(earth):
    block(earth, -32, -32, 32, 32)
    block(earth, 16, -32, 32, 32)
    box = earth.spawn(*body(0, 0, Box(16, 16)))
    earth.step(20)
    assert where(earth, box) == pytest.approx((0, -0.5 * 20 * 21 / 2))


def test_a_fast_ball_that_misses_a_peg_flies_straight(space):
    space.spawn(Position(100, 8.1), Collider(Circle(4)), Static())
    ball = space.spawn(*body(-5, 0, Circle(4)), velocity=(3000, 0))
    space.step(4)
    assert where(space, ball) == pytest.approx((195, 0))


def test_a_head_stops_under_a_platform_and_a_side_hit_adds_no_speed(space):
    block(space, 0, 100, 50, 10)
    head = space.spawn(*body(10, 0, Box(10, 20)), velocity=(0, 500))
    side = space.spawn(*body(-100, 95, Box(10, 20)), velocity=(500, 0))
    space.step(30)
    assert (*where(space, head), *where(space, side)) == pytest.approx((10, 80, -10, 95))
    assert (*space.velocity(head), *space.velocity(side)) == pytest.approx((0, 0, 0, 0), abs=1e-6)


def test_a_body_put_in_the_floor_rises_to_the_top_without_speed(space):
    floor(space)
    box = space.spawn(*body(0, -9, Box(20, 20)))
    space.step(30)
    assert where(space, box) == pytest.approx((0, 0), abs=0.01)
    assert space.velocity(box) == pytest.approx((0, 0), abs=1e-6)


def test_a_ball_rests_in_the_hollow_of_a_mask(earth):
    bowl = np.ones((30, 60), bool)
    bowl[:20, 10:50] = False
    earth.spawn(Position(0, 0), Collider(Mask(bowl)), Static())
    ball = earth.spawn(*body(25, 80, Circle(5)), velocity=(40, 0))
    earth.step(120)
    assert where(earth, ball) == pytest.approx((45, 15), abs=0.01)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_collision_keeps_momentum_and_takes_the_larger_restitution(space, restitution):
    heavy = space.spawn(*body(0, 0, Circle(8), mass=3), velocity=(100, 0))
    light = space.spawn(*body(50, 0, Circle(8), restitution=restitution))
    space.step(40)
    assert space.velocity(heavy) == pytest.approx((75 - 25 * restitution, 0))
    assert space.velocity(light) == pytest.approx((75 + 75 * restitution, 0))


@pytest.mark.parametrize(("restitution", "height"), [(1, 200), (0.5, 50)])
def test_a_bounce_rises_by_the_square_of_the_restitution(earth, restitution, height):
    floor(earth)
    ball = earth.spawn(*body(0, 205, Circle(5), restitution=restitution))
    earth.step(35 if restitution < 1 else 600)
    peak = max(earth.step() or where(earth, ball)[1] - 5 for _ in range(60))
    assert peak == pytest.approx(height, abs=0.2)


def test_a_bouncy_ball_comes_to_rest(earth):
    floor(earth)
    ball = earth.spawn(*body(0, 100, Circle(5), restitution=0.8))
    earth.step(300)
    assert {round(earth.step() or where(earth, ball)[1], 6) for _ in range(10)} == {5}


def test_friction_is_the_geometric_mean(earth):
    floor(earth, friction=1)
    box = earth.spawn(*body(0, 0, Box(10, 10), friction=0.04), velocity=(360, 0))
    earth.step(90)
    assert where(earth, box)[0] == pytest.approx(360**2 / (2 * 0.2 * 1800), abs=1)


@pytest.mark.parametrize(("friction", "slides"), [(0.6, False), (0.4, True)])
def test_friction_holds_on_a_slope_whose_tangent_is_less(earth, friction, slides):
    earth.get(slope(earth, (0, 0), (400, 0), (400, 200)), Collider).friction = friction
    box = earth.spawn(*body(300, 155, Box(10, 10), friction=friction))
    earth.step(60)
    assert (abs(where(earth, box)[0] - 300) > 0.5) == slides


def test_a_kinematic_body_carries_pushes_and_is_never_stopped(earth):
    floor(earth)
    lift = block(earth, 0, 50, 200, 10, Kinematic(30, 60), friction=1)
    rider = earth.spawn(*body(50, 60, Box(10, 10), friction=1), velocity=(30, 60))
    block(earth, -1000, 0, 4, 30, Kinematic(-3000, 0))
    pushed = earth.spawn(*body(-1100, 0, Box(10, 10)))
    earth.step(60)
    assert (*where(earth, lift), *where(earth, rider)) == pytest.approx(
        (30, 110, 80, 120), abs=0.05
    )
    assert where(earth, pushed)[0] <= -4010 + 0.01


def test_a_collider_alone_is_solid_and_moves_only_when_moved(earth):
    paddle = earth.spawn(Position(0, 0), Collider(Box(50, 10)))
    ball = earth.spawn(*body(25, 50, Circle(5)))
    earth.step(60)
    earth.get(paddle, Position).y = 4
    earth.step(10)
    assert (*where(earth, paddle), *where(earth, ball)) == pytest.approx((0, 4, 25, 19), abs=0.01)


@pytest.mark.parametrize(
    ("layer", "collides_with", "lands"), [(2, 1, True), (4, 1, False), (2, ~1, False)]
)
def test_both_sides_must_agree_on_layers(earth, layer, collides_with, lands):
    floor(earth, layer=1, collides_with=2)
    box = earth.spawn(*body(0, 5, Box(8, 8), layer=layer, collides_with=collides_with))
    earth.step(30)
    assert (where(earth, box)[1] > -1) == lands


@pytest.mark.parametrize(("speed", "rests_at"), [(430, 0), (700, 64)])
def test_a_one_way_platform_holds_only_what_gets_above_it(earth, speed, rests_at):
    floor(earth)
    block(earth, -50, 56, 100, 8, one_way=True)
    box = earth.spawn(*body(0, 0, Box(16, 24)), velocity=(0, speed))
    earth.step(90)
    assert where(earth, box) == pytest.approx((0, rests_at), abs=0.01)


@pytest.mark.parametrize(("continuous", "speed"), [(False, 3000), (True, 1500)])
def test_continuous_collision_between_dynamic_bodies_is_opt_in(space, continuous, speed):
    shot = space.spawn(*body(0, 0, Circle(2), continuous=continuous), velocity=(3000, 0))
    space.spawn(*body(125, 0, Circle(2)))
    space.step(6)
    assert space.velocity(shot) == pytest.approx((speed, 0))


def test_a_body_knocked_at_a_thin_wall_stays_on_its_side(space):
    block(space, 100, -50, 2, 100)
    light = space.spawn(*body(90, 0, Circle(2)))
    space.spawn(*body(0, 0, Circle(10), mass=1000, continuous=True), velocity=(6000, 0))
    assert max(space.step() or where(space, light)[0] for _ in range(60)) < 100


def test_turning_a_collider_and_moving_a_static_take_effect(earth):
    bar = block(earth, 0, 0, 100, 10)
    earth.step()
    earth.get(bar, Collider).rotation = 90
    earth.get(bar, Position).x = 505
    box = earth.spawn(*body(497, 150, Box(4, 4)))
    earth.step(60)
    assert where(earth, box) == pytest.approx((497, 100))


def test_a_negative_gravity_scale_rests_on_the_ceiling(earth):
    block(earth, -50, 100, 100, 10)
    balloon = earth.spawn(*body(0, 0, Circle(5)), GravityScale(-0.5))
    earth.step(60)
    assert where(earth, balloon) == pytest.approx((0, 95))


def test_a_tower_of_twenty_boxes_stands_still_for_a_minute(earth):
    floor(earth)
    tower = [earth.spawn(*body(0, 20 * n, Box(20, 20))) for n in range(20)]
    earth.step(3600)
    for n, box in enumerate(tower):
        # Each rests 0.02 px into the one below.
        assert where(earth, box) == pytest.approx((0, 19.98 * n), abs=0.01)
        assert earth.velocity(box) == pytest.approx((0, 0), abs=0.01)


def test_bodies_spawned_on_one_spot_part_gently(space):
    balls = [space.spawn(*body(0, 0, Circle(8))) for _ in range(12)]
    fastest = 0
    for _ in range(240):
        space.step()
        fastest = max(fastest, *(math.hypot(*space.velocity(ball)) for ball in balls))
    places = [where(space, ball) for ball in balls]
    assert min(math.dist(a, b) for n, a in enumerate(places) for b in places[:n]) > 15.9
    assert fastest < 120
    assert np.ptp(places, axis=0).max() < 12 * 16 * 2


def test_a_dense_gas_of_perfect_balls_keeps_its_energy(space):
    for wall in [(-20, -20, 340, 20), (-20, 300, 340, 20), (-20, 0, 20, 300), (300, 0, 20, 300)]:
        block(space, *wall)
    speeds = np.random.default_rng(0).normal(0, 100, (400, 2))
    places = 10 + 14 * np.argwhere(np.ones((20, 20)))
    balls = space.spawn_many(places, *body(0, 0, Circle(4), restitution=1), velocities=speeds)
    space.step(1200)
    energy = np.square([space.velocity(ball) for ball in balls]).sum()
    assert energy == pytest.approx(np.square(speeds).sum(), rel=0.005)


@pytest.mark.parametrize("seed", range(4))
def test_no_shape_escapes_thin_walls_whatever_hits_it(seed):
    rng, world = np.random.default_rng(seed), World(physics_systems((0, -1800 * (seed % 2))))
    for wall in [(-2, -2, 304, 2), (-2, 300, 304, 2), (-2, 0, 2, 300), (300, 0, 2, 300)]:
        block(world, *wall)
    middles = {}
    for n in range(25):
        shape, _ = random_shape(rng, KINDS[n % 6])
        material = {"restitution": n % 3 / 2, "mass": 10 ** rng.uniform(-1, 2), "continuous": n % 2}
        parts = body(40 + n % 5 * 50, 40 + n // 5 * 50, shape, **material)
        entity = world.spawn(*parts, velocity=rng.normal(0, 3000, 2))
        middles[entity] = np.reshape(shape.bounds, (2, 2)).mean(axis=0)
    world.step(300)
    places = np.array([where(world, entity) + middle for entity, middle in middles.items()])
    assert ((places > 0) & (places < 300)).all()
