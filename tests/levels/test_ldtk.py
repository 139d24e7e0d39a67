"""LDtk projects. Cells are 32 px, and a level's top left is at (0, 0) unless it says otherwise."""

import contextlib
import json
import random
import warnings

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ldtk_projects import entities, entity, int_grid, layer, level, project, tile, write_project
from numpy.testing import assert_array_equal
from pictures import stage
from tiled_maps import COLORS, write_sheet

from ecs_dino import System, World
from ecs_dino.components import Camera, Collider, Ladder, Position, Sprite, TileLayer
from ecs_dino.graphics import render
from ecs_dino.levels import LevelError, LevelPart, LevelSet, LevelWarning, load_level


def loaded(folder, *layers, fields=(), **options):
    path = write_project(folder, level("A", *layers), **dict(fields))
    return (world := World()), load_level(world, path, **options)


def kinds(world):
    return {
        part.class_name: "ladder" if world.has(e, Ladder) else "sensor" if each.sensor else "solid"
        for e, each, part in world.query(Collider, LevelPart)
    }


def test_an_int_grid_is_solid_but_for_what_its_names_say(tmp_path):
    world, made = loaded(tmp_path, int_grid([[1, 1, 0], [2, 3, 4], [0, 0, 5]]))
    assert kinds(world) == {"Wall": "solid", "ladder": "ladder", "Lava": "sensor", "5": "solid"}
    [wall] = world.query_point((5, -5))
    assert world.bounds(wall) == (0, -32, 64, 0)
    assert world.get(wall, LevelPart).properties == {"value": 1}
    assert made.layers[0][:4] == ("Rules", "tiles", 6, "solid")


@pytest.mark.parametrize(
    ("collision", "wanted"),
    [
        ({}, {}),
        ({"water": "sensor"}, {"water": "sensor"}),
        ({"Rules": "solid", "Wall": "none"}, {"water": "solid"}),
    ],
)
def test_collision_names_layers_and_values(tmp_path, collision, wanted):
    art = [tile(64, 0, 0), tile(64, 0, 1)]  # Over an empty cell, where nothing is to collide.
    world, _ = loaded(tmp_path, int_grid([[1, 3, 0]], autoLayerTiles=art), collision=collision)
    assert kinds(world) == wanted


def test_the_int_grid_that_is_named_for_collision_is_the_only_solid_one(tmp_path):
    world, _ = loaded(tmp_path, int_grid([[1, 0]], "Collisions"), int_grid([[0, 5]], "Biomes"))
    assert kinds(world) == {"Wall": "solid"}


def test_each_layer_has_its_own_cells_and_offset(tmp_path):
    fine = int_grid([[0, 1]], "Walls", cell=8, __pxTotalOffsetX=3, __pxTotalOffsetY=5)
    world, made = loaded(tmp_path, fine, layer("Art", "Tiles", (1, 1), gridTiles=[tile(0, 0, 0)]))
    assert [world.bounds(e) for e, _ in world.query(Collider)] == [(11, -13, 19, -5)]
    assert made.tile_size == (8, 8)


def test_cells_and_tagged_tiles_go_to_spawn_functions(tmp_path):
    tags = {
        "enumTags": [
            {"enumValueId": "Coin", "tileIds": [2]},
            {"enumValueId": "Solid", "tileIds": [3]},
        ]
    }
    tags["customData"] = [{"tileId": 2, "data": "5"}]
    art = layer("Art", "Tiles", (1, 2), gridTiles=[tile(32, 0, 0), tile(32, 0, 2), tile(0, 0, 3)])
    seen = []
    spawn = dict.fromkeys(
        ["Lava", "Coin"], lambda _, item: seen.append((item.x, item.y, item.properties))
    )
    world, _ = loaded(tmp_path, art, int_grid([[0], [4]]), spawn=spawn, fields={"tileset": tags})
    assert seen == [(0, -64, {"value": 4}), (32, -32, {"tags": ["Coin"], "data": "5"})]
    assert kinds(world) == {"Solid": "solid"}


@pytest.mark.parametrize("seed", range(4))
def test_stacked_flipped_and_shifted_tiles_look_as_if_pasted_in_order(tmp_path, gl, seed):
    rng, tiles = random.Random(seed), []
    for rule in range(6):  # The tiles of one rule do not overlap one another.
        dx, dy = rng.choice([0, 0, 7, -19]), rng.choice([0, 0, -5, 16])
        for cell in rng.sample(range(25), 12):
            x, y = cell % 5 * 32 + dx, cell // 5 * 32 + dy
            tiles.append(
                tile(x, y, rng.randrange(4), rng.randrange(4), rule, a=rng.choice([1, 0.4]))
            )
    art = layer("Art", "AutoLayer", (5, 5), autoLayerTiles=tiles)
    path = write_project(tmp_path, level("A", art, at=(50, 70), size=(160, 160)))
    wanted, sheet = PIL.Image.new("RGB", (160, 160)), PIL.Image.open(tmp_path / "sheet.png")
    for each in tiles:
        pixels = np.array(sheet)[:, each["src"][0] :][:, :32]
        pixels = pixels[:: -1 if each["f"] & 2 else 1, :: -1 if each["f"] & 1 else 1]
        wanted.paste(
            PIL.Image.fromarray(pixels),
            each["px"],
            PIL.Image.new("L", (32, 32), round(255 * each["a"])),
        )
    world = stage(size=(160, 160))
    made = load_level(world, path, collision={})
    world.spawn(Camera(50 + 80, -70 - 80))
    assert abs(render(world).astype(int) - wanted).max() <= 2
    assert [each.name for each in made.layers] == ["Art"]
    assert made.entities_of("Art") == [e for e, _ in world.query(TileLayer)]


def test_entities_and_every_type_of_field(tmp_path):
    def link(level, iid):
        return {"levelIid": f"{level} iid", "entityIid": iid}

    hero = entity(
        "Player", 40, 100, "p", size=(20, 30), pivot=(0.5, 1), name="Ada", lives=("Int", 3),
        tint=("Color", "#ff8000"), unset=("Point", None), script=("FilePath", "sheet.png"),
        way=("Array<Point>", [{"cx": 1, "cy": 2}]),
        face=("Tile", {"tilesetUid": 7, "x": 48, "y": 16, "w": 2, "h": 1}),
        links=("Array<EntityRef>", [link("A", "k"), link("B", "far"), None]),
    )  # fmt: skip
    path = write_project(
        tmp_path, level("A", entities(hero, entity("Key", 0, 0, "k")), at=(1000, 200)), level("B")
    )
    made = load_level(World(), path)
    ada = made.find("Ada")
    assert (ada.id, ada.class_name, ada.x, ada.y, ada.width, ada.height) == (
        "p",
        "Player",
        1030,
        -300,
        20,
        30,
    )
    assert made.start == (1030, -300)
    assert ada.properties.pop("face").pixels.tolist() == [[[*COLORS[1], 255]] * 2]
    assert ada.properties == {
        "name": "Ada",
        "lives": 3,
        "tint": (255, 128, 0, 255),
        "unset": None,
        "script": tmp_path / "sheet.png",
        "way": [(1048, -280)],
        "links": [made.find("k"), ("B", "far"), None],
    }


@pytest.mark.parametrize(
    ("mode", "size", "row"),
    [
        ("Stretch", (8, 1), "wwwwrrrr"),
        ("Repeat", (7, 1), "wwrrwwr"),
        ("FitInside", (6, 1), "..wwrr"),
        ("Cover", (4, 2), "rrrr"),
        ("FullSizeCropped", (3, 1), "wrr"),
        ("FullSizeUncropped", (3, 1), "wwrr."),
        ("NineSlice", (7, 1), "wwrwrwr"),
    ],
)
def test_an_entitys_picture_fills_it_by_its_mode(tmp_path, mode, size, row):
    """The tile is two white pixels and two red ones, and the pivot is at the right."""
    thing = entity("T", 50, 0, size=size, pivot=(1, 0), picture=(14, 0, 4, 1))
    definition = {"tileRenderMode": mode, "nineSliceBorders": [0, 1, 0, 1]}
    world, made = loaded(tmp_path, entities(thing), fields={"entity_definition": definition})
    entity_id, sprite = world.single(Sprite)
    assert "".join(".rw"[int(a > 0) + int(g > 0)] for _, g, _, a in sprite.image.pixels[0]) == row
    assert world.center(entity_id) == (50 - size[0] / 2, -size[1] / 2)
    assert made.objects[0].width == size[0]


def test_neighbours_touch_in_one_world_and_at_one_depth(tmp_path):
    places = {"A": (0, 0), "Right": (320, 100), "Corner": (-320, -320), "Apart": (0, 321)}
    levels = [level(name, at=at) for name, at in places.items()] + [level("Up", worldDepth=1)]
    worlds = [
        {"iid": "1", "levels": levels},
        {"iid": "2", "identifier": "Two", "levels": [level("A")]},
    ]
    path = write_project(tmp_path, worlds=worlds)
    assert LevelSet(path).names == [*places, "Up", "Two/A"]
    assert load_level(World(), path).neighbours == {
        "Right": (320, -420, 640, -100),
        "Corner": (-320, 0, 0, 320),
    }
    path = write_project(
        tmp_path, level("A", at=(-1, -1)), level("B"), worldLayout="LinearVertical"
    )
    made = load_level(World(), path)
    assert (made.bounds, made.neighbours) == ((0, 0, 320, 320), {})


def test_a_level_in_a_file_of_its_own(tmp_path):
    whole = level("A", int_grid([[1]]))
    path = write_project(
        tmp_path, whole | {"layerInstances": None, "externalRelPath": "W\\a.ldtkl"}
    )
    with pytest.raises(LevelError, match=r"level 'A': .*a\.ldtkl: there is no such level file"):
        load_level(World(), path)
    (tmp_path / "w").mkdir()
    (tmp_path / "w" / "A.ldtkl").write_text(json.dumps(whole), encoding="utf-16")
    assert load_level(World(), path).layers[0].tiles == 1
    with pytest.raises(LevelError, match=r"this is a level, not a Tiled map; .* an LDtk project"):
        load_level(World(), tmp_path / "w" / "A.ldtkl")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (project(level("A"), jsonVersion="2.0.1"), "from LDtk 2.0.1, and only version 1"),
        (project(level("A"), jsonVersion="0.9.3"), "open it in LDtk 1"),
        (project(), "it has no maps"),
        (project(level("B")), "Unknown map 'A'"),
        (
            project(level("A", int_grid([[1]]) | {"__cWid": 2})),
            "layer 'Rules': intGridCsv is not 2 x 1",
        ),
        (
            project(level("A", layer("L", "Tiles", (10**6, 10**6)))),
            "cells in the tile layers is past",
        ),
        (
            project(level("A", layer("L", "Tiles", (1, 1), gridTiles=[tile(0, 0, 0)] * 300))),
            "on top of one another",
        ),
        (
            project(level("A", layer("L", "Tiles", (1, 1), gridTiles=[{"px": [0]}]))),
            "a tile is damaged",
        ),
        (
            project(
                level("A", entities(entity("E", 0, 0, size=(9000, 9000), picture=(0, 0, 1, 1))))
            ),
            "px of pictures is past",
        ),
        (project(*(level(str(n)) for n in range(10_001))), "10,001 maps is past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_project_is_named_with_its_cause(tmp_path, content, cause):
    write_sheet(tmp_path / "sheet.png")
    (path := tmp_path / "bad.ldtk").write_text(json.dumps(content))
    with pytest.raises(LevelError, match=rf"bad\.ldtk: .*{cause}"):
        load_level(world := World(), path, level="A")
    assert not world.query(Position)


def test_a_newer_minor_version_and_a_missing_image_only_warn(tmp_path):
    art = layer("Art", "Tiles", (1, 1), gridTiles=[tile(0, 0, 0)])
    with pytest.warns(LevelWarning) as caught:
        loaded(tmp_path, art, fields={"jsonVersion": "1.6.0", "tileset": {"relPath": "gone.png"}})
    assert ["newer than 1.5" in str(each.message) for each in caught] == [True, False]
    assert "gone.png is missing" in str(caught[1].message)


def _places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from _places(value)


WILD = [None, -1, 0, 0.5, 10**30, float("nan"), "x", "", [], [[]], [1], {}, {"a": 1}, True]


@given(st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(WILD)), min_size=1, max_size=3))
def test_any_damage_loads_or_is_a_level_error(tmp_path_factory, changes):
    write_sheet((folder := tmp_path_factory.getbasetemp() / "ldtk") / "sheet.png")
    thing = entity(
        "E", 1, 2, picture=(0, 0, 8, 8), p=("Point", {"cx": 1, "cy": 1}), c=("Color", "#102030")
    )
    picture = {
        "bgRelPath": "sheet.png",
        "__bgPos": {"topLeftPx": [0, 0], "scale": [1, 1], "cropRect": [0, 0, 8, 8]},
    }
    whole = level(
        "A", entities(thing), int_grid([[1, 2]], autoLayerTiles=[tile(0, 0, 1)]), **picture
    )
    tags = {"enumTags": [{"enumValueId": "Solid", "tileIds": [1]}]}
    content = json.loads(
        json.dumps(project(whole, tileset=tags, entity_definition={"nineSliceBorders": []}))
    )
    for number, value in changes:
        node, key = (places := list(_places(content)))[number % len(places)]
        node[key] = json.loads(json.dumps(value))
    (folder / "w.ldtk").write_text(json.dumps(content))
    with (
        warnings.catch_warnings(action="ignore", category=LevelWarning),
        contextlib.suppress(LevelError),
    ):
        made = load_level(world := World(), folder / "w.ldtk")
        assert all(map(world.exists, made.entities))


def test_the_icons_of_the_editor_are_not_drawn(tmp_path):
    thing = entity("E", 0, 0, picture=(0, 0, 8, 8))
    world, made = loaded(tmp_path, entities(thing), fields={"tileset": {"relPath": None}})
    assert (made.objects[0].kind, world.query(Sprite)) == ("area", [])


def test_values_are_drawn_in_their_colours_only_where_there_is_no_art(tmp_path, gl):
    for art, color in (([], (16, 32, 48)), ([tile(32, 0, 0)], (0, 0, 0))):
        world = stage(size=(8, 8))
        load_level(
            world, write_project(tmp_path, level("A", int_grid([[1, 0]], autoLayerTiles=art)))
        )
        world.spawn(Camera(16, -16))
        assert_array_equal(render(world)[4, 4], color)


def test_a_level_that_a_system_holds_hashes_alike_whatever_its_art(tmp_path):
    class Rooms(System):
        def process(self, dt):
            pass

    place = {"topLeftPx": [0, 0], "scale": [0.5, 0.5], "cropRect": [0, 0, 8, 8]}
    things = entities(entity("E", 1, 2, picture=(0, 0, 8, 8)))
    layers = things, int_grid([[1]]), layer("Art", "Tiles", (1, 1), gridTiles=[tile(0, 0, 0)])
    path = write_project(tmp_path, level("A", *layers, bgRelPath="sheet.png", __bgPos=place))
    hashes = []
    for color in ("red", "blue"):
        with PIL.Image.open(tmp_path / "sheet.png") as sheet:
            PIL.Image.new("RGB", sheet.size, color).save(tmp_path / "sheet.png")
        world = World([rooms := Rooms()])
        rooms.level = load_level(world, path)
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("below", [[], [0]])
def test_a_layer_that_is_said_not_to_collide_does_not_where_its_tiles_stack(tmp_path, below):
    tiles = [tile(0, 0, number) for number in (*below, 1)]
    tags = {"enumTags": [{"enumValueId": "Solid", "tileIds": [1]}]}
    deco = layer("Deco", "Tiles", (2, 2), gridTiles=tiles)
    file = write_project(tmp_path, level("A", deco), tileset=tags)
    for collision, count in ((None, 1), ({"Deco": "none"}, 0)):
        load_level(world := World(), file, collision=collision)
        assert len(world.query(Collider)) == count
