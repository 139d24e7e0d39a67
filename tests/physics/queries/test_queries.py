import math

import numpy as np
import pytest
import shapely
from oracles import KINDS, TOLERANCE, overlap_clearly, placed, random_shape
from scenery import block

from ecs_dino import World
from ecs_dino.components import Collider, Kinematic, Position, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import physics_systems


@pytest.fixture(scope="module")
def scene():
    rng, world, twins = np.random.default_rng(7), World(), {}
    for n in range(48):
        shape, twin = random_shape(rng, KINDS[n % 6])
        xy = rng.uniform(0, 400, 2)
        marker = [[Static()], [Kinematic()], []][n // 6 % 3]
        twins[world.spawn(Position(*xy), Collider(shape), *marker)] = placed(twin, xy)
    return world, twins


def test_points_regions_and_nearest_agree_with_shapely(scene):
    world, twins = scene
    for xy in np.random.default_rng(1).uniform(-100, 500, (200, 2)):
        point, region = shapely.Point(xy), shapely.box(*xy, *(xy + 30))
        assert world.query_point(xy) == [e for e, twin in twins.items() if twin.intersects(point)]
        assert world.query_region(xy + 30, xy) == [
            e for e, t in twins.items() if t.intersects(region)
        ]
        hit, least = world.nearest(xy), min(twin.distance(point) for twin in twins.values())
        assert hit.distance == pytest.approx(least, abs=TOLERANCE)
        assert twins[hit.entity].distance(shapely.Point(hit.point)) < TOLERANCE


def test_rays_agree_with_shapely(scene):
    world, twins = scene
    starts, ends = np.random.default_rng(2).uniform(0, 400, (2, 150, 2))
    bulk = world.raycast_many(starts, ends)
    for n, (start, end) in enumerate(zip(starts, ends, strict=True)):
        line, origin = shapely.LineString([start, end]), shapely.Point(start)
        wanted = {e: origin.distance(t & line) for e, t in twins.items() if t.intersects(line)}
        hits = world.raycast_all(start, end)
        assert {hit.entity: hit.distance for hit in hits} == pytest.approx(wanted, abs=0.01)
        assert world.raycast(start, end) == (hits[0] if hits else None)
        assert bulk.entity[n] == (hits[0].entity if hits else -1)
        assert bulk.distance[n] == pytest.approx(hits[0].distance if hits else math.inf)
        for hit in hits:
            assert math.dist(start, hit.point) == pytest.approx(hit.distance, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_a_shape_cast_stops_where_shapely_first_touches(scene, kind):
    world, twins = scene
    rng, everything, hits = np.random.default_rng(3), shapely.union_all(list(twins.values())), 0
    shapely.prepare(everything)
    for _ in range(15):
        shape, twin = random_shape(rng, kind)
        start, end = rng.uniform(-60, 460, (2, 2))
        wanted = [e for e, other in twins.items() if other.intersects(placed(twin, start))]
        assert world.query_shape(shape, start) == wanted
        hit = world.shape_cast(shape, start, end)
        if wanted:
            assert hit.distance == 0
            continue
        stop = end if hit is None else start + (end - start) * hit.distance / math.dist(start, end)
        assert not any(
            overlap_clearly(everything, placed(twin, xy)) for xy in np.linspace(start, stop, 30)
        )
        if hit is not None:
            hits += 1
            assert twins[hit.entity].distance(placed(twin, stop)) < TOLERANCE
            assert twins[hit.entity].distance(shapely.Point(hit.point)) < TOLERANCE
    assert hits


def test_filters(world):
    sensor = block(world, 10, -5, 5, 10, sensor=True)
    glass = block(world, 20, -5, 5, 10, layer=2)
    wall = block(world, 30, -5, 5, 10)
    ray = (0, 0), (100, 0)
    assert world.raycast(*ray) == (glass, pytest.approx(20), pytest.approx((20, 0)), (-1, 0))
    assert world.raycast(*ray, sensors=True).entity == sensor
    assert world.raycast(*ray, layers=~2).entity == wall
    assert world.raycast(*ray, ignore=glass).entity == wall
    assert world.query_region((0, -1), (99, 1), sensors=False, layers=1) == [wall]
    assert world.nearest((0, 0), 9) is None
    assert world.nearest((1e12, 0)).entity == wall
    assert world.nearest((0, 0), layers=4) is None


def test_a_ray_cannot_slip_along_a_seam_and_a_box_can_slide_over_one(world):
    for x in (0, 32):
        block(world, x, -32, 32, 32)
    assert world.raycast((32, 10), (32, -90)).distance == pytest.approx(10)
    assert world.shape_cast(Box(8, 8), (0, 0), (50, 0)) is None


def test_a_one_way_platform_stops_casts_only_from_above(world):
    platform = block(world, 0, 0, 50, 5, one_way=True)
    assert world.raycast((9, 20), (9, -20)).entity == platform
    assert world.raycast((9, -20), (9, 20)) is None


def test_queries_see_bodies_where_they_are_now():
    world = World(physics_systems((0, 0)))
    ball = world.spawn(*body(0, 0, Circle(2)), velocity=(600, 0))
    wall = block(world, 0, 50, 5, 5)
    assert world.query_point((0, 0)) == [ball]
    world.step(10)
    assert (world.query_point((0, 0)), world.query_point((100, 0))) == ([], [ball])
    world.get(ball, Position).x = 300
    assert world.query_point((300, 0)) == [ball]
    world.bodies.position[:] += (0, 1000)
    assert world.query_region((-9, 990), (400, 1100)) == [ball, wall]
    world.despawn(wall)
    assert world.query_region((-9, 990), (400, 1100)) == [ball]


@pytest.mark.parametrize("ignore", [-5, 2**63, 2**70])
def test_ignoring_an_id_that_no_entity_can_have_leaves_nothing_out(ignore):
    world = World()
    wall = block(world, 0, 0, 10, 10)
    assert world.query_point((5, 5), ignore=ignore) == [wall]
    assert world.query_point((5, 5), ignore=wall) == []


def test_nearest_all_lists_the_closest_part_of_each_collider_in_reach():
    world = World()
    far, near, around, _ = (
        world.spawn(Position(*at), Collider(Box(10, 10)), Static())
        for at in [(30, 40), (-30, -5), (-1, -5), (40, 40)]
    )
    hits = [hit[:3] for hit in world.nearest_all((0, 0), 50)]
    assert hits == [(around, 0, (0, 0)), (near, 20, (-20, 0)), (far, 50, (30, 40))]
    assert len(world.nearest_all((0, 0), math.inf, ignore=near)) == 3
    assert world.nearest_all((0, 0), 50, layers=2) == []
