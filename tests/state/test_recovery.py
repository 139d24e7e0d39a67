"""After a step has raised on a number that is not finite, a restore or a load mends the world."""

import math

import numpy as np
import pytest

from ecs_dino import System, World
from ecs_dino.components import (
    Collider,
    Decoration,
    GravityScale,
    Parent,
    Position,
    Spin,
    Static,
    Velocity,
    body,
)
from ecs_dino.geometry import Box
from ecs_dino.systems import game_systems


class Spoil(System):
    presentation, harm = True, None

    def process(self, dt):
        if self.harm is not None:
            column, value = self.harm
            if column in ("speed", "torque"):
                self.world.columns(Spin)[column] = value
            else:
                setattr(self.world.bodies, column, value)


class Unsaved:
    saved = False


def scene(place):
    systems = game_systems()
    systems.insert(place, spoil := Spoil())
    world = World(systems)
    world.spawn(Position(-200, -20), Collider(Box(400, 20)), Static())
    crate = world.spawn(*body(0, 0, Box(20, 20)), Spin())
    hat = world.spawn(Parent(crate, (0, 30)), Collider(Box(4, 4), sensor=True))
    label = world.spawn(Parent(hat, (0, 10)), Decoration(), Unsaved())
    drifts = Position(5, 90), Velocity(60, 0), GravityScale(0), Spin(5)
    cloud = world.spawn(*drifts, Decoration(), Unsaved())
    world.spawn(Position(7, 5), Static(), Decoration())
    return world, spoil, label, cloud


@pytest.mark.parametrize("value", [math.nan, math.inf])
@pytest.mark.parametrize(
    "column", ["position", "prev_position", "acceleration", "gravity_scale", "speed", "torque"]
)
@pytest.mark.parametrize("place", [0, 12, 99])
@pytest.mark.parametrize("way", ["restore", "load"])
def test_going_back_mends_bodies_children_and_decorations(way, place, column, value, tmp_path):
    world, spoil, label, cloud = scene(place)
    snapshot, twin = world.snapshot(), scene(place)[0]
    world.save(tmp_path / "a.save")
    world.spawn(Position(1, 2), Velocity(3, 4), Decoration(), Unsaved())  # In neither.
    spoil.harm = column, value
    with pytest.raises(ValueError, match=r"finite|NaN|nan"):
        world.step(3)
    spoil.harm = None
    world.restore(snapshot) if way == "restore" else world.load(tmp_path / "a.save")
    world.step(60)
    twin.step(60)
    assert world.state_hash() == twin.state_hash()
    assert np.isfinite(world.bodies.position).all()
    assert np.isfinite(world.columns(Spin)["speed"]).all()
    assert tuple(world.get(label, Position)) == pytest.approx((0, 40), abs=0.1)
    assert tuple(world.get(cloud, Position)) == pytest.approx((65, 90), abs=3.1)


def test_a_sound_decoration_stays_where_it_is():
    world, _, _, cloud = scene(0)
    snapshot = world.snapshot()
    world.step(60)
    world.restore(snapshot)
    assert tuple(world.get(cloud, Position)) == pytest.approx((65, 90))
