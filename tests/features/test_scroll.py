import math

import pytest

from ecs_dino import World
from ecs_dino.components import AutoRun, Character, Collider, Position, Scrolling, Static, View
from ecs_dino.geometry import Box
from ecs_dino.systems import JumpAISystem, ScrollSystem, TerrainSystem, platformer_systems


@pytest.mark.parametrize("kind", [ScrollSystem, TerrainSystem, JumpAISystem])
def test_each_course_system_runs_alone_in_an_empty_world(kind):
    world = World([kind()])
    bystander = world.spawn(Position(3, 4))
    world.step(2)
    assert world.query(Position) == [(bystander, Position(3, 4))]


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_scrolling_is_per_second(rate):
    world = World([ScrollSystem()], dt=1 / rate)
    steady, faster = View(speed=300), View(speed=100, acceleration=80, top_speed=200)
    world.spawn(steady)
    world.spawn(faster)
    world.step(2 * rate)
    assert steady.x == pytest.approx(600)
    # 1.25 s at a mean of 150 px/s, then 0.75 s at 200.
    assert (faster.x, faster.speed) == pytest.approx((337.5, 200))


def test_an_entity_goes_when_its_far_end_is_100_px_behind_its_own_view():
    world = World([ScrollSystem()])
    moving, still = world.spawn(View(speed=600)), world.spawn(View(speed=0))
    passed = world.spawn(Position(0, 0), Static(), Scrolling(moving, reach=55))
    kept = world.spawn(Position(0, 0), Static(), Scrolling(still))
    world.step(15)
    assert world.get(passed, Position).x == 0
    world.step()
    assert not world.exists(passed)
    assert world.exists(kept)
    world.despawn(still)
    world.step()
    assert not world.exists(kept)


def test_a_runner_catches_up_with_its_place_in_the_view():
    world = World([ScrollSystem(), *platformer_systems()])
    world.spawn(Position(-100, -20), Collider(Box(5000, 20)), Static())
    course = world.spawn(View(speed=300))
    parts = Collider(Box(20, 30)), Character(acceleration_time=0), AutoRun(course, lead=100)
    runner = world.spawn(Position(40, 0), *parts)
    world.step(120)
    assert world.get(runner, Position).x == pytest.approx(700)


def test_nan_in_a_view_is_reported_with_its_entity():
    world = World([ScrollSystem()])
    course = world.spawn(View())
    world.columns(View)["speed"] = math.nan
    with pytest.raises(ValueError, match=f"View.x must be finite, got nan.\nFor entity {course}"):
        world.step()
