import math

import numpy as np
import pytest
from mechanics import G, earth, ground, nail, speed

from ecs_dino import World
from ecs_dino.components import Damping, Kinematic, Position, Spin, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.rigging import cloth, rope
from ecs_dino.systems import VerletSystem, physics_systems


@pytest.mark.parametrize("dt", [1 / 240, 1 / 60, 0.1, 1, 2])
def test_each_body_keeps_its_own_share_of_velocity_each_second_at_any_step(dt):
    world, shares = World(physics_systems((0, 0)), dt=dt), [0.5, 0.5, 1, 0, 0.01, 0.9, 0.5]
    damped = [
        world.spawn(*body(0, 0, Circle(1), collides_with=0), Damping(share), velocity=(300, -400))
        for share in shares
    ]
    free = world.spawn(*body(0, 50, Circle(1)), velocity=(300, -400))
    world.step(round(2 / dt))
    speeds = [speed(world, each) for each in (*damped, free)]
    assert speeds == pytest.approx([500 * share**2 for share in (*shares, 1)], abs=1e-6)


def test_it_multiplies_the_damping_of_the_world():
    world = World([VerletSystem(damping=0.5)])
    ball = world.spawn(*body(0, 0, Circle(1)), Damping(0.2), velocity=(100, 0))
    world.step(60)
    assert world.velocity(ball) == pytest.approx((10, 0))


@pytest.mark.parametrize("spins", [False, True])
def test_it_slows_a_body_that_is_in_contact(spins):
    world = earth()
    ground(world, friction=0)
    crate = world.spawn(*body(0, 0, Box(20, 20)), Damping(0.3), *[Spin()] * spins, velocity=(90, 0))
    world.step(60)
    assert world.velocity(crate) == pytest.approx((27, 0), abs=0.01)


def test_a_falling_body_reaches_its_terminal_speed():
    world = earth()
    leaf = world.spawn(*body(0, 0, Circle(1)), Damping(0.01))
    world.step(300)
    assert speed(world, leaf) == pytest.approx(G / 60 / (1 - 0.01 ** (1 / 60)))


def test_it_does_nothing_to_what_is_not_dynamic():
    world = earth()
    lift = world.spawn(Position(0, 0), Kinematic(60, 0), Damping(0))
    world.spawn(Position(5, 5), Static(), Damping(0))
    world.spawn(Damping(0))
    world.step(60)
    assert (*world.get(lift, Position), *world.velocity(lift)) == pytest.approx((60, 0, 60, 0))


def test_it_can_be_changed_removed_and_saved(tmp_path):
    world, loaded = earth(0), earth(0)
    ball = world.spawn(*body(0, 0, Circle(1)), Damping(0.5), velocity=(100, 0))
    world.step(60)
    world.get(ball, Damping).value = 0.1
    world.save(tmp_path / "game")
    loaded.load(tmp_path / "game")
    for each in (world, loaded):
        each.step(60)
        each.remove(ball, Damping)
        each.step(60)
    assert speed(loaded, ball) == pytest.approx(5)
    assert loaded.state_hash() == world.state_hash()


@pytest.mark.parametrize(
    "rig",
    [
        lambda world, **options: rope(world, (0, 0), (96, 0), **options),
        lambda world, **options: cloth(world, (0, 0), 3, 6, **options),
    ],
)
def test_a_damped_rope_or_cloth_comes_to_rest_while_a_plain_one_swings_on(rig):
    world = earth(sleep=True)
    damped, plain = (rig(world, a=nail(world, 0, 0), **o) for o in ({"damping": 0.1}, {}))
    for bead in damped.beads + plain.beads:
        world.set_velocity(bead, 60, 0)
    world.step(480)
    assert all(map(world.is_asleep, damped.beads))
    assert not any(map(world.is_asleep, plain.beads))
    assert not any(world.has(bead, Damping) for bead in plain.beads)


@pytest.mark.parametrize("value", [-0.1, 1.5, math.nan, np.inf])
def test_a_bad_share_is_named(value):
    world = earth()
    with pytest.raises(ValueError, match=r"Damping\.value"):
        Damping(value)
    with pytest.raises(ValueError, match="damping"):
        rope(world, (0, 0), (50, 0), damping=value)
    assert not world.query(Position)
