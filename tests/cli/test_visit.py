"""The character that `ecs-dino level` puts into a map."""

import pytest

from ecs_dino import World
from ecs_dino.cli.visit import add_visitor
from ecs_dino.components import Position
from ecs_dino.levels import ascii_level


def visit(rows, tile_size=10):
    world = World()
    visitor = add_visitor(world, ascii_level(world, rows, tile_size=tile_size))
    return world, world.get(visitor, Position)


def hold(world, key, steps):
    world.input.press(key)
    world.step(steps)
    world.input.release(key)
    world.step(10)


def test_with_no_start_it_stands_on_the_first_ground_with_room():
    world, position = visit(["####", "#  #", "# ##"])
    world.step(30)
    assert tuple(position) == pytest.approx((22, 10), abs=0.01)


def test_it_cannot_leave_the_map_and_r_takes_it_back():
    world, position = visit(["@...", "#..."])
    hold(world, "right", 90)
    assert tuple(position) == pytest.approx((34, 0), abs=0.01)
    hold(world, "r", 1)
    assert tuple(position) == pytest.approx((0, 10), abs=0.01)


@pytest.mark.parametrize("tile_size", [8, 128])
def test_it_jumps_three_tiles_at_any_scale(tile_size):
    world, position = visit(["  ", " #", " #", "@#", "##"], tile_size)
    world.input.press("jump")
    hold(world, "right", 60)
    assert position.y == pytest.approx(4 * tile_size, abs=0.01)


def test_tab_flies():
    world, position = visit([" "] * 20 + ["@", "#"])
    hold(world, "tab", 1)
    hold(world, "up", 60)
    assert position.y == pytest.approx(10 + 75, abs=2)
    hold(world, "tab", 60)
    assert position.y == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize("rows", [[], ["...."] * 4], ids=["no size", "no tiles"])
def test_with_no_ground_it_floats(rows):
    world, position = visit(rows)
    start = tuple(position)
    world.step(30)
    assert tuple(position) == pytest.approx(start, abs=0.01)
