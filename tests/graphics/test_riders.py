"""What moves with a platform keeps its place on it, to the pixel."""

import numpy as np
import pytest
from pictures import BLUE, GREEN, RED, solid, stage

from ecs_dino import System
from ecs_dino.components import (
    Camera,
    Character,
    Collider,
    Intent,
    Kinematic,
    Position,
    Sprite,
    body,
)
from ecs_dino.geometry import Box
from ecs_dino.graphics import render
from ecs_dino.systems import platformer_systems

pytestmark = pytest.mark.usefixtures("gl")


class Hat(System):
    def process(self, dt):
        x, y = self.world.get(self.wearer, Position)
        place = self.world.get(self.entity, Position)
        place.x, place.y = x + 1, y + 6


def ride(rider, velocity):
    """A red platform, a green rider 4.4 px along it, and a blue hat."""
    world = stage(*platformer_systems(), hat := Hat(), size=(96, 64), pixel_art=True)
    motion, deck = Kinematic(*velocity), Collider(Box(40, 6.3), friction=1)
    world.spawn(Position(20.2, 20.1), deck, motion, Sprite(solid(RED, 40, 6)))
    hat.wearer = world.spawn(*rider, Sprite(solid(GREEN)))
    hat.entity = world.spawn(Position(0, 0), Sprite(solid(BLUE)))
    return world, hat.wearer, motion


def character(*more):
    return Position(24.6, 26.4), Collider(Box(4, 4)), Character(), *more


def corners(world, steps):
    """In each frame, the left and top of the platform, the rider and the hat."""
    seen = []
    for _ in range(steps):
        world.step()
        frame = render(world)
        seen.append([np.argwhere(frame[..., n]).min(axis=0)[::-1] for n in range(3)])
    return np.array(seen)


@pytest.mark.parametrize("camera", [None, {}, {"smoothing": 0.2}, {"zoom": 1.5}], ids=str)
@pytest.mark.parametrize("velocity", [(18, 0), (0, 13), (-7, -11)], ids=str)
def test_a_character_and_its_hat(velocity, camera):
    world, hero, _ = ride(character(), velocity)
    if camera is not None:
        world.spawn(Camera(follow=hero, **camera))
    world.step(5)
    seen = corners(world, 30)
    assert len(np.unique(seen - seen[:, :1], axis=0)) == 1


def test_a_crate():
    *placed, _ = body(24.6, 26.4, Box(4, 4))
    world, *_ = ride([*placed, Collider(Box(4, 4), friction=1)], (18, 5))
    world.step(30)
    seen = corners(world, 30)
    assert len(np.unique(seen - seen[:, :1], axis=0)) == 1


def test_through_stops_and_turns():
    world, _, motion = ride(character(), (0, 0))
    world.step(5)
    gaps = set()
    for motion.vx in (17, 0, -11, 0, 23, -23, 0):
        seen = corners(world, 7)
        gaps |= set(seen[:, 1, 0] - seen[:, 0, 0])
    assert gaps == {4}


def test_walking_on_it_never_steps_back_and_drawing_moves_no_body():
    drawn, unseen = (ride(character(Intent(move=0.07)), (7, 0))[0] for _ in range(2))
    seen = corners(drawn, 40)
    assert set(np.diff(seen[:, :2, 0], axis=0).ravel()) == {0, 1}
    unseen.step(40)
    assert drawn.state_hash() == unseen.state_hash()
