import contextlib
import copy
import json
import os
import re
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiled_maps import FLIP_X, boxes, layer, objects, packed, properties, sheet, write_map

from ecs_dino import World
from ecs_dino.components import Collider, Position, Sprite, TileLayer
from ecs_dino.levels import LevelError, LevelWarning, load_level
from ecs_dino.levels.tmx import parse_xml

GROUND = layer([[1, 1]], "Ground")


def refusal(path):
    """The message, once it is seen to be one line that names the file and changes nothing."""
    world = World()
    world.spawn(Position(1, 2))
    before = world.state_hash()
    with warnings.catch_warnings(action="error"), pytest.raises(LevelError) as raised:
        load_level(world, path)
    assert world.state_hash() == before
    assert str(raised.value).startswith(f"{path}: ")
    assert "\n" not in str(raised.value)
    return str(raised.value)


def data(text, attributes='encoding="csv"', size='width="2" height="1"'):
    return f'<layer name="Bad" {size}><data {attributes}>{text}</data></layer>'


def compressed(name):
    return f'encoding="base64" compression="{name}"'


def polygon(points):
    listed = " ".join(f"{x},{y}" for x, y in points)
    return objects(f'<object id="5"><polygon points="{listed}"/></object>', solid=True)


FAR_CHUNKS = "".join(f'<chunk x="{n}" y="{n}" width="1" height="1">1</chunk>' for n in (0, 99_999))
FAULTS = {
    "layer 'Bad': column 1, row 0: bad tile id 5": data("1,5"),
    "bad tile id 'x'": data("1,x"),
    "bad tile id '1.5'": data("1,1.5"),
    "bad tile id '4294967297'": data("1,4294967297"),
    "object 3: bad tile id 99": objects('<object id="3" gid="99"/>'),
    "has 1 tiles, but 2 x 1 needs 2": data("1"),
    "base64 data is cut short or damaged": data("AQ!A", 'encoding="base64"'),
    "unpacks to 4 of 8 bytes": data(packed([1], "zstd"), compressed("zstd")),
    "cut short": data(packed([1, 1], "gzip")[:-8], compressed("gzip")),
    "unpacks to 6 of 8 bytes": data(packed([1, 1], "zstd")[:-4], compressed("zstd")),
    "zstd data is cut short or damaged": data("AAAAAAAA", compressed("zstd")),
    "unknown compression 'lzma'": data("AAAA", compressed("lzma")),
    "unknown encoding 'hex'": data("00", 'encoding="hex"'),
    "x: expected a number, got 'left'": objects('<object x="left"/>'),
    "y: expected a number within": objects('<object y="nan"/>'),
    "tintcolor: expected a colour": objects("", attributes='tintcolor="red"'),
    "gone.tx: there is no such template file": objects('<object template="gone.tx"/>'),
    "level.tmx: this is a map, not a Tiled template": objects('<object template="level.tmx"/>'),
    "10,000,000,002 cells in the tile layers is past the limit": data(FAR_CHUNKS),
    "40,000,002 cells": data("", size='width="40000" height="1000"'),
    "100,001 objects is past the limit of 100,000": objects("<object/>" * 100_001),
    "nesting of groups is past the limit of 32": "<group>" * 33 + "</group>" * 33,
    "XML's nesting is past the limit of 100": "<a>" * 5000 + "</a>" * 5000,
    "object 5: 2,049 points is past the limit": polygon((x, x % 2) for x in range(2049)),
    "crosses itself": polygon(np.random.default_rng(0).integers(0, 999, (200, 2))),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_after_a_good_layer(tmp_path, cause):
    assert cause in refusal(write_map(tmp_path, GROUND + FAULTS[cause], (2, 1)))


@pytest.mark.parametrize("orientation", ["isometric", "staggered", "hexagonal"])
def test_orientation(tmp_path, orientation):
    path = write_map(tmp_path, GROUND)
    path.write_text(path.read_text().replace("orthogonal", orientation))
    assert f"orientation is {orientation}" in refusal(path)


def test_faults_of_tilesets(tmp_path):
    path = write_map(tmp_path, GROUND, tilesets='<tileset firstgid="1" source="set.tsx"/>')
    assert f"tileset {tmp_path / 'set.tsx'}: there is no such tileset file" in refusal(path)
    (tmp_path / "set.tsx").write_text(sheet()[:40])
    assert "set.tsx: the XML is cut short" in refusal(path)
    (tmp_path / "set.tsx").write_text(
        sheet('<tile id="0"><animation><frame tileid="9" duration="1"/></animation></tile>')
    )
    assert "bad tile id 9 in its animation" in refusal(path)
    assert "this is a tileset, not a Tiled map" in refusal(tmp_path / "set.tsx")


def test_files_that_are_not_maps(tmp_path):
    path = write_map(tmp_path, "")
    assert "no such map file" in refusal(tmp_path / "nowhere.tmx")
    assert "not a file" in refusal(tmp_path)
    assert "neither XML nor JSON" in refusal(tmp_path / "sheet.png")
    for text, cause in [
        ("", "is empty"),
        ('{"name": 1}', "not a Tiled map"),
        ('{"layers": []}', "'tilewidth' is missing"),
        ('{"layers":' + "[" * 100_000, "nesting is past the limit"),
    ]:
        path.write_text(text)
        assert cause in refusal(path)
    path.write_bytes(b'<?xml version="1.0" encoding="Shift_JIS"?><map a="\x81"/>\n')
    assert "not in shift_jis" in refusal(path)
    os.truncate(path, (128 << 20) + 1)
    assert "134,217,729 bytes is past the limit" in refusal(path)


@pytest.mark.parametrize("as_json", [False, True])
def test_a_file_cut_at_any_point(tmp_path, as_json):
    path = write_map(tmp_path, GROUND)
    whole = json.dumps(parse_xml(path.read_text())[1]) if as_json else path.read_text()
    for length in range(1, len(whole), 7):
        path.write_text(whole[:length])
        assert "cut short" in refusal(path)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_data_is_not_unpacked_past_the_size_of_its_layer(tmp_path, compression):
    path = write_map(
        tmp_path, data(packed(np.zeros(5_000_000), compression), compressed(compression))
    )
    tracemalloc.start()
    message = refusal(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "unpacks past the limit of 8 bytes" in message
    assert peak < 5_000_000  # A quarter of what it would unpack to.


def test_a_python_without_zstd_says_what_to_do(tmp_path, monkeypatch):
    path = write_map(tmp_path, data(packed([1, 1], "zstd"), compressed("zstd")))
    for home in ("backports", "compression"):
        monkeypatch.setitem(sys.modules, home, None)
    assert re.search("has no zstd .* save the map with zlib", refusal(path))


@pytest.mark.parametrize("definition", ['"text"', 'SYSTEM "note.txt"'])
def test_xml_entities_are_not_expanded(tmp_path, definition):
    (tmp_path / "note.txt").write_text("text")
    path = write_map(tmp_path, objects("<object><text>&a;</text></object>"))
    path.write_text(path.read_text().replace("?>", f"?><!DOCTYPE map [<!ENTITY a {definition}>]>"))
    assert "entity 'a' is not expanded" in refusal(path)


@pytest.mark.parametrize("damage", ["missing", "not an image", "cut short"])
def test_a_bad_image_warns_once_and_draws_a_placeholder(world, tmp_path, damage):
    path = write_map(tmp_path, GROUND + layer([[0, 0]]) + objects('<object gid="2"/>'), (2, 2))
    image = tmp_path / "sheet.png"
    image.write_bytes(image.read_bytes()[:70] if damage == "cut short" else b"text")
    if damage == "missing":
        image.unlink()
    with pytest.warns(LevelWarning, match=r"level\.tmx: the image .*sheet\.png") as caught:
        level = load_level(world, path, collision={"Ground": "solid"})
    assert (len(caught), caught[0].filename, level.layers[0].tiles) == (1, __file__, 2)
    assert boxes(world) == [(0, 32, 64, 64, "solid")]
    for picture in (world.query(Sprite)[0][1].image, world.query(TileLayer)[0][1].tileset[1]):
        assert picture.pixels.shape == (32, 32, 4)
        assert picture.pixels[0, 0].tolist() == [255, 0, 255, 255]


def test_a_map_with_nothing_in_it_opens(world, tmp_path):
    level = load_level(world, write_map(tmp_path, "", tilesets=""))
    assert (level.layers, level.start, level.bounds) == ([], None, (0, 0, 320, 320))


@pytest.fixture(scope="module")
def busy_map(tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    shape = '<object x="1" y="1" rotation="9"><polygon points="0,0 9,0 9,9"/></object>'
    tile = (
        f'<tile id="0"><objectgroup>{shape}</objectgroup>'
        '<animation><frame tileid="1" duration="9"/></animation></tile><tileoffset x="1" y="1"/>'
    )
    things = (
        f'{shape}<object gid="1" width="5" height="5">{properties(a=1.5)}</object>'
        '<object width="9" height="9"><text wrap="1" pixelsize="9">Hi</text></object>'
    )
    image = '<imagelayer opacity="1" parallaxx="1"><image source="sheet.png"/></imagelayer>'
    body = f'<group offsetx="1">{GROUND}{objects(things, solid=True, z=1)}{image}</group>'
    path = write_map(folder, body, (2, 1), 'backgroundcolor="#102030"', sheet(tile, 'margin="0"'))
    return folder / "level.json", parse_xml(path.read_text())[1]


def slots(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from slots(value)


@given(
    st.integers(0, 200),
    st.sampled_from([None, True, -1, 0, 0.5, 10**9, 10**400, "", "x", "\0", [], [[]], [1], {}]),
)
def test_any_one_wrong_value_loads_or_is_a_level_error(busy_map, choice, value):
    path, content = busy_map[0], copy.deepcopy(busy_map[1])
    places = list(slots(content))
    node, key = places[choice % len(places)]
    node[key] = value
    path.write_text(json.dumps(content))
    world = World()
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(LevelError):
        load_level(world, path).unload()
    assert world.query(Position) == []


def test_a_few_unknown_tiles_in_a_large_layer_are_left_out(world, tmp_path):
    ids = np.zeros((20, 20), int)
    ids[-1] = 1
    ids[2, 7], ids[5, 0], ids[-1, -1] = 412, 9, 412 | FLIP_X
    cells = r"\[9, 412\].*: column 7, row 2; column 0, row 5; column 19, row 19\.$"
    with pytest.warns(LevelWarning, match=rf"level\.tmx: layer 'Ground': .*{cells}"):
        level = load_level(world, write_map(tmp_path, layer(ids, "Ground"), (20, 20)))
    assert (level.layers[0].tiles, boxes(world)) == (19, [(0, 0, 19 * 32, 32, "solid")])
    ids[0, 0] = 9  # The fourth of 400.
    assert "bad tile id" in refusal(write_map(tmp_path, layer(ids), (20, 20)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", [":/automap-tiles.tsx", "qrc:/automap-tiles.tsx"])
def test_the_editors_own_tileset_is_left_out(world, tmp_path, source):
    tilesets = f'<tileset firstgid="1" source="{source}"/>' + sheet().replace('d="1"', 'd="6"')
    path = write_map(tmp_path, layer([[6, 3]], solid=True), (2, 1), tilesets=tilesets)
    load_level(world, path)
    assert boxes(world) == [(0, 0, 32, 32, "solid")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("z", "depth"), [("front", 5), ("", 5), ("nan", 5), ("2.5", 2.5)])
def test_a_text_property_named_z(world, tmp_path, z, depth):
    body = f"<group>{properties(z=5)}{layer([[1]], z=z)}</group>"
    level = load_level(world, write_map(tmp_path, body))
    assert (level.layers[0].properties["z"], world.query(TileLayer)[0][1].z) == (z, depth)


def test_a_text_property_named_friction(world, tmp_path):
    with pytest.warns(LevelWarning, match="'friction' is ignored, since 'icy' is not a number"):
        load_level(world, write_map(tmp_path, layer([[1]], solid=True, friction="icy"), (1, 1)))
    assert boxes(world) == [(0, 0, 32, 32, "solid")]


@pytest.mark.parametrize("name", ["friction", "restitution"])
@pytest.mark.parametrize("value", [-1, -0.5, float("inf"), float("nan")])
def test_a_number_that_no_collider_takes_is_left_to_the_game(world, tmp_path, name, value):
    own = {name: value}
    body = properties(**own) + layer([[1]], solid=True, **own)
    with pytest.warns(LevelWarning, match=f"'{name}' is ignored"):
        level = load_level(world, write_map(tmp_path, body, (1, 1)))
    assert repr(level.properties[name]) == repr(level.layers[0].properties[name]) == repr(value)
    assert [getattr(collider, name) for _, collider in world.query(Collider)] == [0]
