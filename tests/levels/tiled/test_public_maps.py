"""Maps that other people made: those fetched from PyPI, and any in ../shared/tiled."""

import base64
import gzip
import json
import warnings
import zlib
from xml.etree import ElementTree

import numpy as np
import public_maps
import pytest
from scripts import ROOT
from tiled_maps import zstd

from ecs_dino import World
from ecs_dino.cli.visit import add_overview, add_visitor
from ecs_dino.components import Character, Position
from ecs_dino.graphics import render
from ecs_dino.levels import LevelError, load_level

MISSING_IMAGES = {
    name: ["sandCorner_leftg.png"]
    for name in (
        "map2_level_1.tmx",
        "map2_level_2.tmx",
        "map_with_ladders.tmx",
        "pymunk_test_map.json",
        "test_map_1.tmx",
    )
}
# Their package lacks a tileset of one and most images of the other.
INCOMPLETE = "map_with_external_tileset.tmx", "map_with_custom_hitboxes.tmx"
FEW_COLOURS = "test_map_5", "test_map_6"
UNPACK = {"": bytes, "gzip": gzip.decompress, "zlib": zlib.decompress, "zstd": zstd.decompress}


def filled(data, encoding, compression):
    if encoding == "base64":
        data = np.frombuffer(UNPACK[compression or ""](base64.b64decode(data)), "<u4")
    elif isinstance(data, str):
        data = [int(cell) for cell in data.split(",")]
    return np.count_nonzero(data)


def json_layers(group):
    for layer in group.get("layers", ()):
        yield layer
        yield from json_layers(layer)


def survey(path):
    """A map's orientation and counts, read without the code under test. None for a tileset."""
    if path.suffix == ".tmx":
        root = ElementTree.parse(path).getroot()
        layers = [(layer.get("name"), layer.find("data")) for layer in root.iter("layer")]
        tiles = [[n, filled(d.text, d.get("encoding"), d.get("compression"))] for n, d in layers]
        objects = len(root.findall(".//objectgroup/object")) - len(root.findall("tileset//object"))
    elif "layers" in (root := json.loads(path.read_bytes())):
        tiles = [
            [each["name"], filled(each["data"], each.get("encoding"), each.get("compression"))]
            for each in json_layers(root)
            if "data" in each
        ]
        objects = sum(len(layer.get("objects", ())) for layer in json_layers(root))
    else:
        return None
    return {"orientation": root.get("orientation"), "tiles": tiles, "objects": objects}


@pytest.fixture(scope="module")
def maps(skip_unless_ci):
    if not all(folder.is_dir() for folder in public_maps.FOLDERS):
        skip_unless_ci("fetch the public maps with `python tests/public_maps.py`")
    folders = [*public_maps.FOLDERS, ROOT.parent / "shared" / "tiled"]
    paths = [path for each in folders for kind in ("*.tmx", "*.json") for path in each.rglob(kind)]
    found = {
        path: expected
        for path in sorted(paths)
        if path.name not in INCOMPLETE and (expected := survey(path))
    }
    for folder in public_maps.FOLDERS:
        assert sum(path.is_relative_to(folder) for path in found) >= 14, folder
    return found


def opened(maps):
    for path, expected in maps.items():
        if expected["orientation"] == "orthogonal":
            with warnings.catch_warnings(record=True, action="always") as caught:
                warnings.filterwarnings("ignore", "No font")  # That depends on the machine.
                level = load_level(world := World(), path)
            missing = MISSING_IMAGES.get(path.name, [])
            assert len(caught) == len(missing), path
            assert all(name in str(w.message) for name, w in zip(missing, caught, strict=True))
            yield path, world, level


def test_counts_and_refusals(maps):
    for path, _, level in opened(maps):
        tiles = [[layer.name, layer.tiles] for layer in level.layers if layer.kind == "tiles"]
        assert (tiles, len(level.objects)) == (maps[path]["tiles"], maps[path]["objects"]), path
    for path, expected in maps.items():
        if expected["orientation"] != "orthogonal":
            with pytest.raises(LevelError, match=f"orientation is {expected['orientation']}"):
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
        colours = len(np.unique(pixels[::7] @ (65536, 256, 1)))
        assert colours > (1 if path.stem in FEW_COLOURS else 10), path
        assert path.name in MISSING_IMAGES or not (pixels == (255, 0, 255)).all(axis=1).any(), path
