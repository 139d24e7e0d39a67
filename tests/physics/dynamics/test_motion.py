import json
import math

import pytest
from scenery import where

from ecs_dino import World
from ecs_dino.components import (
    Acceleration,
    GravityScale,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    body,
)
from ecs_dino.geometry import Circle
from ecs_dino.systems import GravitySystem, VerletSystem, physics_systems
from ecs_dino.testing import run_system


def test_verlet_reproduces_the_reference(shared):
    case = json.loads((shared / "reference" / "verlet.json").read_text())
    world = World([VerletSystem(damping=case["damping"] ** (1 / case["dt"]))], dt=case["dt"])
    push = Acceleration()
    dot = world.spawn(Position(*case["position"]), PrevPosition(*case["prev_position"]), push)
    assert case["positions"]
    for wanted in case["positions"]:
        push.x, push.y = case["acceleration"]
        world.step()
        assert where(world, dot) == pytest.approx(wanted, abs=1e-9)


def test_gravity_alone_adds_to_the_acceleration(world):
    light = world.spawn(Position(0, 0), PrevPosition(0, 0), Acceleration(1, 2), GravityScale(0.5))
    wall = world.spawn(Position(0, 0), Acceleration(), Static())
    run_system(world, GravitySystem((10, -100)))
    assert world.get(light, Acceleration) == Acceleration(6, -48)
    assert world.get(wall, Acceleration) == Acceleration(0, 0)
    assert where(world, light) == (0, 0)


def test_verlet_alone_moves_and_clears_the_acceleration(make_world):
    world = make_world(dt=0.5)
    dot = world.spawn(Position(3, 0), PrevPosition(1, 0), Acceleration(0, 8))
    lift = world.spawn(Position(0, 0), Kinematic(2, 4))
    run_system(world, VerletSystem())
    assert (where(world, dot), where(world, lift)) == ((5, 2), (1, 2))
    assert world.get(dot, PrevPosition) == PrevPosition(3, 0)
    assert world.get(dot, Acceleration) == Acceleration(0, 0)


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_damping_is_per_second(rate):
    world = World([VerletSystem(damping=0.25)], dt=1 / rate)
    dot = world.spawn(Position(0, 0), PrevPosition(0, 0), velocity=(100, 0))
    world.step(rate)
    assert world.velocity(dot) == pytest.approx((25, 0))


def test_a_free_body_follows_the_formula_even_beside_another():
    world = World(physics_systems((0, -1800)))
    ball = world.spawn(*body(0, 0, Circle(4)))
    world.spawn(*body(8.5, 0, Circle(4)))
    world.step(40)
    assert where(world, ball) == pytest.approx((0, -0.5 * 40 * 41 / 2), abs=1e-9)


def test_teleport_keeps_the_velocity_and_writing_position_changes_it():
    world = World(physics_systems((0, 0)))
    ball = world.spawn(*body(0, 0, Circle(4)), velocity=(60, 0))
    world.teleport(ball, 500, 500)
    assert world.velocity(ball) == pytest.approx((60, 0))
    world.get(ball, Position).y += 1
    assert world.velocity(ball) == pytest.approx((60, 60))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: GravitySystem((0, math.nan)), "gravity.*nan"),
        (lambda: VerletSystem(damping=2), "damping.*2"),
        (lambda: physics_systems(broad_phase="gird"), "'gird'.*'grid'"),
        (lambda: World(dt=0), "dt.*0"),
        (lambda: World(dt=math.inf), "dt.*inf"),
        (lambda: World().step(-1), "-1"),
        (lambda: Position(math.inf, 0), r"Position\.x.*inf"),
    ],
)
def test_a_bad_value_is_named_where_it_is_given(build, message):
    with pytest.raises(ValueError, match=message):
        build()
