"""One level, saved in every way that Tiled and text editors save it."""

import json
import re
import unicodedata

import pytest
from tiled_maps import DIAGONAL, FLIP_X, PACKERS, boxes, packed, write_sheet

from ecs_dino import World
from ecs_dino.components import Sprite, TileLayer
from ecs_dino.levels import load_level
from ecs_dino.levels.documents import read_document

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [[0, 2 | FLIP_X, 0], [1, 3 | DIAGONAL, 4]]
FLAT = [gid for row in ROWS for gid in row]
CSV = '<data encoding="csv">\n' + ",\n".join(",".join(map(str, row)) for row in ROWS) + "\n</data>"
TSX = """<tileset name="sét" tilewidth="32" tileheight="32" tilecount="4" columns="4">
 <image source="ärt/sheet.png" width="128" height="32"/>
 <tile id="1" type="shelf">
  <properties><property name="one_way" type="bool" value="true"/></properties>
  <objectgroup><object id="1" x="0" y="0" width="20" height="8"/></objectgroup>
 </tile>
</tileset>"""
EMBEDDED = TSX.replace("<tileset", '<tileset firstgid="1"')
TMX = f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="32" tileheight="32">
 {EMBEDDED}
 <layer id="1" name="Sól" width="3" height="2">
  <properties><property name="solid" type="bool" value="true"/></properties>
  {CSV}
 </layer>
 <objectgroup id="2" name="Things">
  <object id="1" name="Zoë" type="npc" gid="4" x="4.5" y="32" width="32" height="32">
   <properties><property name="says">olá
 €</property><property name="hp" type="int" value="3"/></properties>
  </object>
 </objectgroup>
</map>
"""


def json_map():
    shelf = {
        "id": 1,
        "type": "shelf",
        "properties": [{"name": "one_way", "type": "bool", "value": True}],
        "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 20, "height": 8}]},
    }
    zoe = {"id": 1, "name": "Zoë", "type": "npc", "gid": 4, "x": 4.5, "y": 32}
    zoe["properties"] = [
        {"name": "hp", "type": "int", "value": 3},
        {"name": "says", "value": "olá\n €"},
    ]
    size = {"tilewidth": 32, "tileheight": 32}
    return {
        "orientation": "orthogonal", "width": 3, "height": 2, **size,
        "tilesets": [{"firstgid": 1, "image": "ärt/sheet.png", "tiles": [shelf], **size}],
        "layers": [
            {"type": "tilelayer", "name": "Sól", "width": 3, "height": 2, "data": FLAT,
             "properties": [{"name": "solid", "type": "bool", "value": True}]},
            {"type": "objectgroup", "name": "Things", "objects": [zoe]},
        ],
    }  # fmt: skip


def check(folder, content, name="level.tmx"):
    write_sheet(folder / "ärt" / "sheet.png")
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    level = load_level(world := World(), folder / name)
    assert boxes(world) == [(0, 0, 96, 32, "solid"), (44, 56, 64, 64, "one_way")]
    assert [(entry.name, entry.tiles) for entry in level.layers] == [("Sól", 4), ("Things", 0)]
    [zoe] = level.objects
    assert (zoe.name, zoe.class_name, zoe.x, zoe.y, zoe.width) == ("Zoë", "npc", 4.5, 32, 32)
    assert zoe.properties == {"says": "olá\n €", "hp": 3}
    assert world.query(Sprite)[0][1].image.pixels[-1, -1].tolist() == [255, 255, 0, 255]
    assert world.query(TileLayer)[0][1].flips.tolist() == [[0, 4, 0], [0, 1, 0]]
    return world.state_hash()


def test_tmx_and_json_give_the_same_state(tmp_path):
    assert check(tmp_path, TMX) == check(tmp_path, json.dumps(json_map()), "level.tmj")


@pytest.mark.parametrize("compression", PACKERS)
def test_base64(tmp_path, compression):
    text = packed(ROWS, compression)
    attribute = f' compression="{compression}"' if compression else ""
    data = f'<data encoding="base64"{attribute}>\n  {text[:10]}\n  {text[10:]}\n</data>'
    check(tmp_path, TMX.replace(CSV, data))
    content = json_map()
    content["layers"][0] |= {"encoding": "base64", "compression": compression, "data": text}
    check(tmp_path, json.dumps(content), "level.json")


def test_json_chunks(tmp_path):
    content = json_map() | {"infinite": True}
    chunks = [
        {"x": 0, "y": y, "width": 3, "height": 1, "data": packed([row], "zstd")}
        for y, row in enumerate(ROWS)
    ]
    del content["layers"][0]["data"]
    content["layers"][0] |= {"encoding": "base64", "compression": "zstd", "chunks": chunks}
    check(tmp_path, json.dumps(content), "level.json")


DOCTYPE = '?>\n<!DOCTYPE map SYSTEM "map.dtd">'
TILE_ELEMENTS = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in FLAT)
EDITS = {
    "tile elements": lambda text: text.replace(CSV, f"<data>{TILE_ELEMENTS}</data>"),
    "old save": lambda text: re.sub(
        r' (tilecount|columns|version)="(4|1.10)"| width="128" height="32"', "", text
    ).replace("?>", DOCTYPE),
    "Tiled 1.9": lambda text: re.sub(r'type="(npc|shelf)"', r'class="\1"', text),
    "backslashes": lambda text: text.replace("ärt/sheet", ".\\\\ärt\\\\sheet"),
    "another case": lambda text: text.replace("ärt/sheet.png", "ÄRT/Sheet.PNG"),
    "macOS accents": lambda text: text.replace("ärt", unicodedata.normalize("NFD", "ärt")),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "one line": lambda text: re.sub(r"(?<=[>,])\n\s*", "", text),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "UTF-16 LE with no BOM": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "BOM before Windows-1252": lambda text: "".encode("utf-8-sig") + text.encode("cp1252"),
    "stale declaration": lambda text: text.replace("UTF-8", "ISO-8859-1"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "declared encoding": lambda text: (
        text.replace("UTF-8", "ISO-8859-15").encode("iso-8859-15") if text.startswith("<") else text
    ),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_saved_another_way(tmp_path, edit):
    (tmp_path / "map.dtd").write_text("Reading this would be an error: <")
    check(tmp_path, edit(TMX))
    check(tmp_path, edit(json.dumps(json_map(), indent=1, ensure_ascii=False)), "level.json")


@pytest.mark.parametrize(
    ("name", "declared", "saved"),
    [
        ("地面", "Shift_JIS", "shift_jis"),
        ("земля", "windows-1251", "cp1251"),
        ("Łódź", "ISO-8859-2", "iso-8859-2"),
        ("🦖", "UTF-8", "utf-8"),
        ("é", "UTF-8", "cp1252"),
        ("œ", "UTF-8", "cp1252"),
    ],
)
def test_the_one_name_in_a_short_file(tmp_path, name, declared, saved):
    text = f"""<?xml version="1.0" encoding="{declared}"?>
    <map width="1" height="1" tilewidth="8" tileheight="8"><objectgroup name="{name}"/></map>"""
    (tmp_path / "level.tmx").write_bytes(text.encode(saved))
    assert load_level(World(), tmp_path / "level.tmx").layers[0].name == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["Éœü€cebbbÜ", "åßèç aÉÉÖÉñçü", "åÉb", "åÉbc"])
@pytest.mark.parametrize(
    "text",
    [
        '<tileset name="%s"/>',
        '<tileset version="1.10" name="%s"/>',
        '\n<?xml version="1.0"?><tileset name="%s"/>',
        '{"name":"%s","type":"tileset"}',
        '{\r\n\t"name": "%s", "type": "tileset"}',
    ],
)
def test_a_name_at_the_very_start_of_a_file(tmp_path, text, name, encoding):
    (tmp_path / "set").write_bytes((text % name).encode(encoding))
    assert read_document(tmp_path / "set", "tileset").text("name") == name


@pytest.mark.parametrize("name", ["set.tsx", "set.tsj"])
def test_an_external_tileset_finds_images_from_its_own_folder(tmp_path, name):
    (tmp_path / "sets").mkdir()
    text = TSX if name == "set.tsx" else json.dumps(json_map()["tilesets"][0], ensure_ascii=False)
    (tmp_path / "sets" / name).write_text(text.replace("ärt/", "../ärt/"), encoding="utf-8-sig")
    check(tmp_path, TMX.replace(EMBEDDED, f'<tileset firstgid="1" source="sets\\{name}"/>'))
    reference = [{"firstgid": 1, "source": f"sets/{name}"}]
    check(tmp_path, json.dumps(json_map() | {"tilesets": reference}), "level.json")


def test_json_from_before_tiled_1_2(tmp_path):
    content = json_map()
    tileset, (ground, things) = content["tilesets"][0], content["layers"]
    tileset["tiles"] = {"1": {"objectgroup": tileset["tiles"][0]["objectgroup"]}}
    tileset["tileproperties"] = {"1": {"one_way": "true"}}
    ground["properties"] = {"solid": "true"}
    things["objects"][0]["properties"] = {"says": "olá\n €", "hp": "3"}
    things["objects"][0]["propertytypes"] = {"says": "string", "hp": "int"}
    check(tmp_path, json.dumps(content), "level.json")
