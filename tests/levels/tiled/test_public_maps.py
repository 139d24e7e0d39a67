"""Maps that other people made, from the ../shared folder."""

import json
import warnings

import numpy as np
import pytest

from ecs_dino import World
from ecs_dino.cli.visit import add_overview, add_visitor
from ecs_dino.components import Character, Position
from ecs_dino.graphics import render
from ecs_dino.levels import LevelError, load_level

MISSING_IMAGES = {"pymunk_test_map.json": ["sandCorner_leftg.png"]}


@pytest.fixture(scope="module")
def maps(shared):
    expected = json.loads((shared / "tiled" / "expected.json").read_text())
    assert len(expected) >= 13
    return {shared / "tiled" / name: counts for name, counts in expected.items()}


def opened(maps):
    for path, expected in maps.items():
        if "refused" not in expected:
            with warnings.catch_warnings(record=True, action="always") as caught:
                level = load_level(world := World(), path)
            missing = MISSING_IMAGES.get(path.name, [])
            assert len(caught) == len(missing), path
            assert all(name in str(w.message) for name, w in zip(missing, caught, strict=True))
            yield path, world, level


def test_counts_and_refusals(maps):
    for path, _, level in opened(maps):
        tiles = [[layer.name, layer.tiles] for layer in level.layers if layer.kind == "tiles"]
        assert {"tiles": tiles, "objects": len(level.objects)} == maps[path], path
    for path, expected in maps.items():
        if "refused" in expected:
            with pytest.raises(LevelError, match=f"orientation is {expected['refused']}"):
                load_level(World(), path)


def test_a_visitor_can_stand_and_walk_in_each(maps):
    for path, world, level in opened(maps):
        visitor = add_visitor(world, level)
        world.step(90)
        position = world.get(visitor, Position)
        assert world.get(visitor, Character).grounded or "outside" in path.name, path
        start = position.x
        world.input.press("right")
        world.step(10)
        assert position.x > start + level.tile_size[0] / 8, path


@pytest.mark.usefixtures("gl")
def test_each_is_drawn_with_no_placeholder(maps):
    for path, world, level in opened(maps):
        add_overview(world, level)
        pixels = render(world).reshape(-1, 3)
        assert len(np.unique(pixels[::7] @ (65536, 256, 1))) > 10, path
        assert path.name in MISSING_IMAGES or not (pixels == (255, 0, 255)).all(axis=1).any(), path
