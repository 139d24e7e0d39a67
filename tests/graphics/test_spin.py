"""What is drawn on a spinning body turns with it, and joints are drawn as lines."""

import math

import numpy as np
import pytest
from pictures import ART, BLUE, GREEN, RED, at, placed, solid, stage

from ecs_dino.components import (
    Camera,
    Collider,
    DistanceJoint,
    Fill,
    Kinematic,
    Position,
    Spin,
    Sprite,
    Static,
    Text,
    body,
)
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.graphics import Image, render, screen
from ecs_dino.systems import RenderSystem, physics_systems

pytestmark = pytest.mark.usefixtures("gl")

QUARTER_A_STEP = 90 * 60  # Degrees a second.
JOINT_YELLOW, AXLE = (255, 225, 90), Circle(1)


def space(size=(32, 24), **options):
    return stage(*physics_systems((0, 0)), size=size, **{"show_colliders": False} | options)


def turntable(world, x, y, *drawn, shape=AXLE):
    return world.spawn(Position(x, y), Collider(shape), Kinematic(), Spin(QUARTER_A_STEP), *drawn)


def middle(frame, color):
    """The centre of the pixels of a colour, in the world."""
    row, column = np.argwhere((frame == color).all(axis=2)).mean(axis=0)
    return np.array([column + 0.5, len(frame) - row - 0.5])


def between_steps(world, share):
    world.step()
    return screen.to_array([screen.SceneFrame(world, RenderSystem.of(world), share)], 1)


@pytest.mark.parametrize(
    ("options", "quarters", "corner"),
    [
        ({}, 1, (12, 12)),
        ({"anchor": (0.5, 0.5)}, 1, (14, 9)),
        ({"anchor": (1, 0)}, 1, (12, 6)),
        ({"offset": (3, 1)}, 1, (11, 15)),
        ({"rotation": 90}, 2, (10, 8)),
        ({"rotation": -90}, 0, (16, 12)),
        ({"rotation": 90, "offset": (3, 1), "anchor": (0.5, 0.5)}, 2, (12, 13)),
    ],
    ids=str,
)
def test_a_sprite_turns_with_its_body(options, quarters, corner):
    world = space()
    turntable(world, 16, 12, Sprite(Image(ART), **options))
    world.step()
    assert np.array_equal(render(world), placed(np.rot90(ART, quarters), *corner))


def test_a_flipped_sprite_is_mirrored_and_then_turned():
    world = space()
    turntable(world, 16, 12, Sprite(Image(ART), flip_x=True))
    world.step()
    assert np.array_equal(render(world), placed(np.rot90(ART[:, ::-1]), 12, 12))


@pytest.mark.parametrize("is_its_own", [False, True])
@pytest.mark.parametrize("shape", [Box(8, 3), Polygon([(0, 0), (8, 0), (8, 3), (0, 3)])], ids=str)
def test_a_fill_turns_with_its_body(shape, is_its_own):
    world = space()
    fill = Fill(RED, shape if is_its_own else None)
    turntable(world, 16, 12, fill, shape=Circle(1) if is_its_own else shape)
    for width, height, x, y in [(8, 3, 16, 12), (3, 8, 13, 12), (8, 3, 8, 9), (3, 8, 16, 4)] * 2:
        assert np.array_equal(render(world), placed(np.full((height, width, 3), RED), x, y))
        world.step()


def test_a_fill_that_turns_onto_the_screen_is_drawn():
    world = space()
    turntable(world, 16, -20, Fill(RED), shape=Box(30, 4))
    world.step()
    assert np.array_equal(render(world), placed(np.full((10, 4, 3), RED), 12, 0))


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
@pytest.mark.parametrize("start", [0, 170, 350])
def test_between_steps_they_go_round_the_arc_and_not_across_it(share, start):
    world = space((100, 100))
    dot = Sprite(solid(GREEN, 6, 6), anchor=(0.5, 0.5), offset=(-40, 0))
    wheel = turntable(world, 50, 50, Fill(RED, Circle(5, offset=(40, 0))), dot)
    world.get(wheel, Collider).rotation = start
    frame, angle = between_steps(world, share), math.radians(start + 90 * share)
    arm = 40 * np.array([math.cos(angle), math.sin(angle)])
    assert middle(frame, RED) == pytest.approx(50 + arm, abs=0.5)
    assert middle(frame, GREEN) == pytest.approx(50 - arm, abs=0.5)


def test_between_steps_a_dynamic_body_turns_about_its_centre_of_mass():
    world = space((100, 100))
    world.spawn(*body(20, 45, Box(60, 10)), Spin(QUARTER_A_STEP / 2), Fill(RED))
    assert middle(between_steps(world, 0.5), RED) == pytest.approx((50, 50), abs=0.2)


def test_text_stays_upright():
    spinning, still = space(), space()
    turntable(spinning, 4, 4, Text("Up", size=8))
    still.spawn(Position(4, 4), Text("Up", size=8))
    spinning.step()
    assert render(still).any()
    assert np.array_equal(render(spinning), render(still))


def tether(world, *drawn, y=12):
    hook, bob = world.spawn(Position(4, y), Static()), world.spawn(*body(28, y, Circle(1)))
    return world.spawn(DistanceJoint(hook, bob), *drawn)


def test_a_joint_with_a_fill_is_a_line_between_its_anchors_until_it_is_gone():
    world = space()
    joint = tether(world, Fill(BLUE))
    tether(world, y=4)
    tether(world, Fill(RED, visible=False), y=20)
    assert np.array_equal(render(world), placed(np.full((2, 24, 3), BLUE), 4, 11))
    world.despawn(joint)
    assert not render(world).any()


def test_a_joint_is_drawn_through_the_camera_at_its_z_and_opacity():
    world = space()
    tether(world, Fill(BLUE, z=1, opacity=0.5))
    world.spawn(Position(0, 0), Fill(RED, Box(16, 24)))
    world.spawn(Position(24, 0), Fill(GREEN, Box(16, 24), z=2))
    world.spawn(Camera(16, 17))
    frame = render(world)
    seen = [at(frame, x, 7) for x in (10, 20, 26)]
    assert np.allclose(seen, [(127, 0, 128), (0, 0, 128), GREEN], atol=1)


def test_a_joint_follows_its_anchor_between_steps():
    world = space((100, 100))
    wheel, bob = turntable(world, 50, 50), world.spawn(*body(50, 50, Circle(1), collides_with=0))
    world.spawn(DistanceJoint(wheel, bob, 99, at_a=(90, 50), rope=True), Fill(BLUE))
    halfway = 50 + 20 * math.sqrt(0.5)
    assert middle(between_steps(world, 0.5), BLUE) == pytest.approx((halfway, halfway), abs=0.5)


def test_a_joint_with_no_fill_is_drawn_while_colliders_are():
    world = space(show_colliders=True)
    tether(world)
    assert any(at(render(world), 16, 12))


def test_the_overlay_shows_every_joint_and_how_a_circle_has_turned():
    world = space((400, 200))
    hook, bob = world.spawn(Position(300, 20), Static()), world.spawn(*body(380, 20, Circle(1)))
    world.spawn(DistanceJoint(hook, bob))
    turntable(world, 300, 100, shape=Circle(30))
    world.step()
    assert not render(world).any()
    RenderSystem.of(world).debug = True
    frame = render(world)
    assert (frame[179:181, 304:376] == JOINT_YELLOW).all(axis=2).any(axis=0).all()
    assert JOINT_YELLOW in [at(frame, 300, y) for y in (21, 22)]  # The box round an anchor.
    above, beside = frame[80:90, 298:302], frame[98:102, 310:320]
    assert above.max() > 150 > beside.max()
