"""What says that a tile or an object collides, and the guess where nothing does."""

import numpy as np
import pytest
from PIL import Image
from tiled_maps import boxes, layer, objects, properties, sheet, write_map

from ecs_dino.components import Collider
from ecs_dino.levels import LevelPart, LevelWarning, load_level

BOX = '<object x="0" y="0" width="8" height="8"/>'


def kinds(world, folder, body, tilesets=None, **options):
    load_level(world, write_map(folder, body, (4, 1), "", tilesets), **options)
    return {int(box[0] // 32): box[4] for box in boxes(world)}


def cell(column, name, **values):
    return layer([[int(column == x) for x in range(4)]], name, **values)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"collision": "solid"}, "solid"),
        ({"collision": "One-Way"}, "one_way"),
        ({"oneWay": True, "solid": True}, "one_way"),
        ({"ladder": True, "sensor": True}, "ladder"),
        ({"sensor": "true"}, "sensor"),
        ({"collides": True, "ladder": False}, "solid"),
        ({"collision": True}, "solid"),
        ({"solid": ""}, "solid"),
        ({"solid": False}, None),
        ({"ladder": False}, None),
        ({"collision": "none"}, None),
    ],
)
def test_properties_of_a_layer(world, tmp_path, values, expected):
    assert kinds(world, tmp_path, cell(0, "L", **values), collision={}).get(0) == expected


def test_the_most_specific_mark_wins(world, tmp_path):
    tiles = (
        f'<tile id="1" type="ladder"/><tile id="2">{properties(solid=False)}</tile>'
        '<tile id="3" class="sensor"><objectgroup>'
        '<object type="one_way" width="32" height="4"/></objectgroup></tile>'
    )
    hidden = layer([[1, 2, 3, 4]], attributes='visible="0"')
    body = f'<group class="solid">{hidden}</group>'
    assert kinds(world, tmp_path, body, sheet(tiles)) == {0: "solid", 1: "ladder", 3: "one_way"}


def test_a_layer_marked_none_turns_off_its_solid_tiles(world, tmp_path):
    body = cell(0, "A") + cell(2, "B", collision="none")
    assert kinds(world, tmp_path, body, sheet(properties(solid=True))) == {0: "solid"}


def test_the_argument_replaces_what_a_layer_says(world, tmp_path):
    body = cell(0, "A", solid=True) + f'<group name="G">{cell(1, "B")}</group>' + cell(3, "Ground")
    assert kinds(world, tmp_path, body, collision={"A": "sensor", "G": "ladder"}) == {
        0: "sensor",
        1: "ladder",
    }


def test_misspellings_are_pointed_out(world, tmp_path):
    with pytest.warns(LevelWarning, match="Unknown collision 'soild'. Did you mean 'solid'"):
        kinds(world, tmp_path, cell(0, "A", collision="soild"))
    with pytest.warns(LevelWarning, match="Unknown layer 'ground'. Did you mean 'Ground'"):
        kinds(world, tmp_path, cell(0, "Ground"), collision={"ground": "solid"})
    with pytest.raises(ValueError, match="Did you mean 'one_way'"):
        kinds(world, tmp_path, cell(0, "A"), collision={"A": "oneway"})


def test_tiles_that_differ_keep_their_own_colliders(world, tmp_path):
    ice = f'<tile id="1" type="ice">{properties(friction=0.1, cold=True)}</tile>'
    body = layer([[1, 1, 2, 2]], "Floor", solid=True, friction=0.8, restitution=0.5)
    kinds(world, tmp_path, body, sheet(ice))
    assert [
        (part.layer, part.class_name, part.properties.get("cold"), it.friction, it.restitution)
        for _, it, part in world.query(Collider, LevelPart)
    ] == [("Floor", "", None, 0.8, 0.5), ("Floor", "ice", True, 0.1, 0.5)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Platforms", "solid"),
        ("level2_walls", "solid"),
        ("OneWayPlatforms", "one_way"),
        ("Ladders", "ladder"),
        ("Spikes", "sensor"),
        ("Background walls", None),
        ("Foreground", None),
        ("Coins", None),
        ("Tile Layer 2", None),
    ],
)
def test_names_decide_where_nothing_is_marked_solid(world, tmp_path, name, expected):
    assert kinds(world, tmp_path, cell(0, "Ground") + cell(2, name)).get(2) == expected


def test_one_solid_mark_turns_the_guess_off(world, tmp_path):
    assert kinds(world, tmp_path, cell(0, "Ground") + cell(2, "X", solid=True)) == {2: "solid"}


def test_with_no_telling_name_the_layers_that_leave_room_are_solid(world, tmp_path):
    far = layer([[0, 0, 0, 1]], "c", 'parallaxx="0.5"')
    body = layer([[1, 1, 1, 1]], "a") + cell(1, "b") + far + objects(BOX)
    assert kinds(world, tmp_path, body) == {1: "solid"}


def test_with_no_telling_name_only_tiles_with_shapes_are_solid(world, tmp_path):
    tilesets = sheet(f'<tile id="1"><objectgroup>{BOX}</objectgroup></tile>')
    assert kinds(world, tmp_path, layer([[1, 0, 2, 0]]), tilesets) == {2: "solid"}


@pytest.mark.parametrize("is_marked", [False, True])
def test_only_a_guess_fits_shapes_to_pixels(world, tmp_path, is_marked):
    y, x = np.mgrid[31:-1:-1, :32]
    ragged, slab, slope = y < 30 + x % 2, y >= 16, y <= x
    alpha = np.hstack([ragged, y >= 0, slab, slope]).astype(np.uint8) * 255
    path = write_map(tmp_path, layer([[1, 2, 3, 4], [0] * 4], "Ground"), (4, 1))
    Image.fromarray(np.dstack([alpha] * 4)).save(tmp_path / "sheet.png")
    load_level(world, path, collision={"Ground": "solid"} if is_marked else None)
    fitted = [(0, 0, 64, 32), (64, 16, 96, 32), (96, 0, 128, 32)]
    assert [box[:4] for box in boxes(world)] == ([(0, 0, 128, 32)] if is_marked else fitted)
    assert world.raycast((112, 99), (112, 0)).point[1] == (32 if is_marked else pytest.approx(17))


def test_with_no_tiles_bare_outlines_are_solid(world, tmp_path):
    assert kinds(world, tmp_path, objects(BOX)) == {0: "solid"}


@pytest.mark.parametrize("art", ["floor", "Ground", "Walls"])
@pytest.mark.parametrize(
    "drawn_to_collide",
    [
        cell(0, "collision"),
        objects(BOX, "Colliders"),
        f'<group name="Collisions">{cell(0, "Ground")}</group>',
    ],
    ids=["tiles", "objects", "group"],
)
def test_beside_a_collision_layer_art_is_only_art(world, tmp_path, drawn_to_collide, art):
    body = drawn_to_collide + cell(2, art) + cell(3, "Ladders")
    assert kinds(world, tmp_path, body) == {0: "solid", 3: "ladder"}


@pytest.mark.parametrize("name", ["No collision", "NonColliding", "not_solid"])
def test_a_name_can_say_that_a_layer_does_not_collide(world, tmp_path, name):
    assert kinds(world, tmp_path, cell(0, "Ground") + cell(2, name)) == {0: "solid"}
