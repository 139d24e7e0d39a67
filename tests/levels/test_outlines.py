"""Outlines that people draw and that `Polygon` refuses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiled_maps import boxes, objects, write_map

from ecs_dino import World
from ecs_dino.components import Character, Collider, Intent, Position
from ecs_dino.geometry import Box, Circle, overlaps
from ecs_dino.levels import load_level
from ecs_dino.levels.outlines import Outline
from ecs_dino.systems import platformer_systems


def is_inside(points, x, y):
    """The even-odd rule, by a ray to the right."""
    edges = zip(points, points[1:] + points[:1], strict=True)
    return sum(
        (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
        for (x0, y0), (x1, y1) in edges
    ) % 2  # fmt: skip


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=9))
def test_any_outline_is_filled_by_the_even_odd_rule(cells):
    points = [(x * 100.0, y * 100.0) for x, y in cells]
    shape = Outline("area", np.array(points)).shape()
    probes = np.random.default_rng(0).random((40, 2)) * 600
    for x, y in probes.tolist():
        around = {is_inside(points, x + dx, y + dy) for dx in (-2, 2) for dy in (-2, 2)}
        covered = shape is not None and overlaps(shape, (0, 0), Circle(1e-3), (x, y))
        if around == {1}:
            assert covered or not is_inside(points, x, y)
        elif covered and not is_inside(points, x, y):
            # Only an outline with no area at all, which becomes a wall 1 px thick.
            assert not any(is_inside(points, *probe) for probe in probes)


@pytest.mark.parametrize(
    ("outline", "expected"),
    [
        ('width="0" height="0">', []),
        ('><polygon points=""/>', []),
        ('><polygon points="0,0 0,0 0,0"/>', []),
        ('><polyline points="0,0"/>', []),
        ("><ellipse/>", []),
        ('width="50">', [(0, -1, 50, 0)]),
        ('height="50">', [(0, -50, 1, 0)]),
        ('width="50"><ellipse/>', [(0, -1, 50, 0)]),
        ('width="-50" height="-20">', [(-50, 0, 0, 20)]),
        ('><polygon points="0,0 50,0 20,0"/>', [(0, -1, 50, 0)]),
        ('><polygon points="0,0 50,0 50,0 50,-20 0,-20 0,0"/>', [(0, 0, 50, 20)]),
        ('><polygon points="0,0 50,-20 50,0 0,-20"/>', [(0, 0, 50, 20)]),
        ('><polyline points="50,0 50,0 0,0"/>', [(0, -1, 50, 0)]),
    ],
)
def test_odd_objects_load(world, tmp_path, outline, expected):
    body = objects(f'<object x="0" y="320" {outline}</object>', solid=True)
    assert len(load_level(world, write_map(tmp_path, body)).objects) == 1
    assert [box[:4] for box in boxes(world)] == expected


@pytest.mark.parametrize("kind", ["solid", "one_way"])
def test_a_character_walks_on_a_polyline(tmp_path, kind):
    points = "0,0 100,0 160,-40 200,-40 260,-10 600,-10"
    line = f'<object x="0" y="320"><polyline points="{points}"/></object>'
    world = World(platformer_systems())
    load_level(world, write_map(tmp_path, objects(line, collision=kind)))
    instant = Character(240, acceleration_time=0)
    hero = world.spawn(Position(0, 0), Collider(Box(16, 24)), instant, Intent(move=1))
    for _ in range(90):
        world.step()
        assert instant.grounded
    assert tuple(world.get(hero, Position)) == pytest.approx((360, 10), abs=0.5)
