import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, lit_box, placed, stage

from ecs_dino.components import Camera, Collider, Kinematic, Position, Sprite
from ecs_dino.geometry import Box
from ecs_dino.graphics import render
from ecs_dino.systems import RenderSystem, VerletSystem


def following(**options):
    world = stage(VerletSystem())
    target = world.spawn(Position(100, 50), Kinematic())
    world.spawn(camera := Camera(follow=target, **options))
    world.step()
    return world, target, camera


@pytest.mark.parametrize("far", [0, 1e12])
def test_the_picture_is_the_same_far_from_the_origin(gl, far):
    world = stage()
    world.spawn(Position(far + 1, -far - 2), Sprite(ART))
    world.spawn(Camera(far, -far, zoom=2))
    assert_array_equal(render(world), placed(ART.repeat(2, 0).repeat(2, 1), 18, 8))


def test_a_followed_sprite_never_trembles(gl):
    world, target, _ = following()
    world.add(target, Sprite(ART), Kinematic(37.3, -11.9))
    for _ in range(40):
        world.step()
        assert lit_box(render(world)) == (16, 12, 22, 16)


def test_screen_and_world_convert_both_ways():
    world = stage()
    view = RenderSystem.of(world)
    assert view.visible == (0, 0, 32, 24)
    world.spawn(Camera(1e9, 50, zoom=4))
    assert view.to_world(20, 0) == (1e9 + 1, 47)
    assert view.to_screen(1e9 + 1, 47) == (20, 0)


def test_it_centres_on_the_collider_and_stays_put_when_that_is_gone():
    world, target, camera = following(offset=(5, 0))
    world.add(target, Collider(Box(10, 20)))
    world.step()
    world.despawn(target)
    world.step()
    assert (camera.x, camera.y) == (110, 60)


def test_it_moves_only_when_the_target_leaves_the_dead_zone():
    world, target, camera = following(dead_zone=(20, 10))
    world.teleport(target, 109, 30)
    world.step()
    assert (camera.x, camera.y) == (100, 35)


def test_smoothing_closes_the_gap_exponentially_and_snap_cuts():
    world, target, camera = following(smoothing=0.5)
    world.teleport(target, 200, 50)
    world.step(30)
    assert camera.x == pytest.approx(200 - 100 / math.e)
    camera.snap()
    world.step()
    assert camera.x == 200


def test_it_stays_in_bounds_and_centres_a_world_that_is_too_small():
    world, _, _ = following(bounds=(0, 0, 90, 10), zoom=2)
    assert RenderSystem.of(world).visible == (74, -1, 90, 11)


def test_a_shake_stays_within_its_strength_and_dies_away(gl):
    world, target, camera = following()
    world.add(target, Sprite(ART))
    camera.shake(4, 0.25)
    lefts = [(world.step(), lit_box(render(world))[0])[1] for _ in range(16)]
    assert 12 <= min(lefts) < 16 < max(lefts) <= 20
    assert lefts[-1] == 16


@pytest.mark.parametrize("corner", [(0, 0), (100, 24)])
def test_a_shake_shows_nothing_past_the_bounds(gl, corner):
    world = stage()
    world.spawn(Position(0, 0), Sprite(np.tile(ART, (6, 17, 1))))
    world.spawn(camera := Camera(*corner, bounds=(0, 0, 102, 24)))
    camera.shake(8, 0.5)
    frames = np.array([(world.step(), render(world))[1] for _ in range(30)])
    assert frames.all()
    assert len(np.unique(frames, axis=0)) > 2
