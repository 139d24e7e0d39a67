import runpy
from pathlib import Path

import pytest

from ecs_dino.components import Collider, Position
from ecs_dino.spatial import Quadtree
from ecs_dino.testing import script


def build(name):
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))["build"]()


def test_the_gallery_drags_turns_and_switches_the_index():
    world = build("collision_gallery")
    world.input.move_mouse(160, 360)
    world.input.press("mouse_left")
    world.step()
    world.input.move_mouse(100, 100)
    script(world, [(30, "r"), (2, "tab")])
    assert world.get(1, Position) == Position(110, 90)
    assert world.get(1, Collider).rotation == pytest.approx(60)
    assert isinstance(world.systems[1].index, Quadtree)


def test_no_ball_leaves_the_pit_however_it_is_stirred():
    world = build("ball_pit")
    for x in (900, 60, 480):
        world.input.move_mouse(x, 0)
        world.step(60)
    balls = world.bodies.position[[world.bodies.row(ball) for ball in world.systems[0].balls]]
    assert len(balls) == 45 * 40
    assert ((balls > (20, 20)) & (balls < (940, 900))).all()
