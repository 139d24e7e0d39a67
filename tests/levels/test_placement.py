"""Where Tiled's tiles and objects end up. Maps have 32 px tiles, and are 320 px high by default."""

import math

import pytest
from tiled_maps import DIAGONAL, FLIP_X, FLIP_Y, boxes, layer, objects, sheet, write_map

from ecs_dino.components import Collider, Position, TileLayer
from ecs_dino.geometry import Box, Circle
from ecs_dino.levels import load_level


def shaped(outline, number=0):
    return f'<tile id="{number}"><objectgroup>{outline}</objectgroup></tile>'


def corners(world):
    [(_, position, collider)] = world.query(Position, Collider)
    return set(collider.shape.moved(*position)._baked.vertices[["x", "y"]].tolist())


TRIANGLE = sheet(shaped('<object x="0" y="32"><polygon points="0,0 32,0 32,-32"/></object>'))


def test_rotated_tile_object(world, tmp_path):
    thing = '<object gid="1" x="64" y="96" width="32" height="16" rotation="90"/>'
    [found] = load_level(world, write_map(tmp_path, objects(thing, solid=True))).objects
    assert boxes(world) == [(64, 192, 80, 224, "solid")]
    assert (found.x, found.y, found.width, found.height, found.rotation) == (64, 192, 16, 32, -90)


@pytest.mark.parametrize(
    ("bits", "expected"),
    [
        (0, {(0, 0), (32, 0), (32, 32)}),
        (DIAGONAL | FLIP_X, {(0, 32), (0, 0), (32, 0)}),  # Turned 90° clockwise.
        (FLIP_X | FLIP_Y, {(32, 32), (0, 32), (0, 0)}),
        (DIAGONAL | FLIP_Y, {(32, 0), (32, 32), (0, 32)}),
        (FLIP_X, {(32, 0), (0, 0), (0, 32)}),
        (FLIP_Y, {(0, 32), (32, 32), (32, 0)}),
        (1 << 28, {(0, 0), (32, 0), (32, 32)}),  # The bit for hexagons.
    ],
)
def test_rotated_tile_shape(world, tmp_path, bits, expected):
    load_level(world, write_map(tmp_path, layer([[1 | bits]], solid=True), (1, 1), "", TRIANGLE))
    assert corners(world) == expected


def test_infinite_map(world, tmp_path):
    chunks = (
        '<chunk x="-16" y="0" width="16" height="1">' + ",".join("1" * 16) + "</chunk>"
        '<chunk x="0" y="-2" width="2" height="3">0,2,0,0,1,0</chunk>'
    )
    body = f'<layer name="Ground"><data encoding="csv">{chunks}</data></layer>'
    empty = '<layer name="New" width="10" height="10"><data encoding="csv"/></layer>'
    level = load_level(world, write_map(tmp_path, body + empty, attributes='infinite="1"'))
    assert boxes(world) == [(-512, 288, 32, 320, "solid"), (32, 352, 64, 384, "solid")]
    assert level.bounds == (-512, 288, 64, 384)
    assert [entry.tiles for entry in level.layers] == [18, 0]


def test_layer_offset_moves_art_and_colliders(world, tmp_path):
    body = layer([[0, 0], [1, 0]], attributes='offsetx="8" offsety="4"', solid=True)
    load_level(world, write_map(tmp_path, body, (2, 2)))
    assert boxes(world) == [(8, -4, 40, 28, "solid")]
    assert [tuple(position) for _, position, _ in world.query(Position, TileLayer)] == [(8, -4)]


def test_offsets_of_groups_add_up(world, tmp_path):
    inner = objects(
        '<object x="1" y="2" width="10" height="20"/>', "O", 'offsetx="100"', solid=True
    )
    body = f'<group offsetx="10" offsety="5"><group offsety="30">{inner}</group></group>'
    load_level(world, write_map(tmp_path, body))
    assert boxes(world) == [(111, 263, 121, 283, "solid")]


@pytest.mark.parametrize(
    ("alignment", "corner"),
    [("unspecified", (100, 220)), ("topleft", (100, 200)), ("center", (80, 210)),
     ("bottom", (80, 220)), ("right", (60, 210))],
)  # fmt: skip
def test_object_alignment(world, tmp_path, alignment, corner):
    body = objects('<object gid="1" x="100" y="100" width="40" height="20"/>')
    tilesets = sheet(attributes=f'objectalignment="{alignment}"')
    [found] = load_level(world, write_map(tmp_path, body, tilesets=tilesets)).objects
    assert (found.x, found.y) == corner


def test_a_tile_objects_shape_is_scaled_and_flipped_with_it(world, tmp_path):
    body = objects(
        f'<object gid="{1 | FLIP_X}" x="10" y="320" width="64" height="16"/>', solid=True
    )
    load_level(world, write_map(tmp_path, body, tilesets=TRIANGLE))
    assert corners(world) == {(10, 0), (74, 0), (10, 16)}


@pytest.mark.parametrize(
    ("attributes", "inner", "bits", "expected"),
    [
        ("", "", 0, (0, 0, 128, 32)),
        ("", "", DIAGONAL, (0, 0, 32, 128)),
        ("", '<tileoffset x="3" y="5"/>', FLIP_X, (3, -5, 131, 27)),
        ('tilerendersize="grid"', "", 0, (0, 0, 32, 32)),
        ('tilerendersize="grid" fillmode="preserve-aspect-fit"', "", 0, (0, 12, 32, 20)),
    ],
)
def test_a_tile_larger_than_its_cell(world, tmp_path, attributes, inner, bits, expected):
    tile = '<tile id="7"><image source="sheet.png"/></tile>'
    tilesets = f'<tileset firstgid="1" {attributes}>{inner}{tile}</tileset>'
    load_level(world, write_map(tmp_path, layer([[8 | bits]], solid=True), (1, 1), "", tilesets))
    assert boxes(world) == [(*expected, "solid")]


def test_half_tiles_merge_along_their_full_side(world, tmp_path):
    slab = shaped('<object x="0" y="0"><polygon points="0,0 32,0 32,8 0,8"/></object>')
    rows = [[1, 1, 1, 1 | DIAGONAL], [1, 1, 1, 1 | DIAGONAL]]
    load_level(world, write_map(tmp_path, layer(rows, solid=True), (4, 2), "", sheet(slab)))
    assert [box[:4] for box in boxes(world)] == [(0, 24, 96, 32), (0, 56, 96, 64), (96, 0, 104, 64)]


def test_different_and_flipped_tiles_merge(world, tmp_path):
    rows = [[1, 2 | FLIP_X, 3], [4 | DIAGONAL, 1, 1]]
    load_level(world, write_map(tmp_path, layer(rows, solid=True), (3, 2)))
    assert boxes(world) == [(0, 0, 96, 64, "solid")]


def test_each_kind_of_object(world, tmp_path):
    body = objects(
        '<object name="box" x="10" y="20" width="30" height="40"/>'
        '<object name="disc" x="10" y="20" width="30" height="30"><ellipse/></object>'
        '<object name="oval" y="320" width="60" height="20" rotation="-90"><ellipse/></object>'
        '<object name="pill" x="0" y="0" width="60" height="20"><capsule/></object>'
        '<object name="dot" x="5" y="6"><point/></object>'
        '<object name="path" x="5" y="20"><polyline points="0,0 10,-10 30,0"/></object>'
        '<object name="sign" x="0" y="0" width="50" height="9"><text>Hi &amp; bye</text></object>'
        '<object name="tilted" x="0" y="320" width="10" height="10" rotation="45"/>'
    )
    find = load_level(world, write_map(tmp_path, body)).find
    assert (find("box").x, find("box").y, find("box").shape) == (10, 260, Box(30, 40))
    assert find("disc").shape == Circle(15, offset=(15, 15))
    assert find("oval").shape.bounds == pytest.approx((0, 0, 20, 60))
    assert (find("pill").y, find("pill").shape.bounds) == (300, (0, 0, 60, 20))
    assert (find("dot").points, find("dot").width, find("dot").shape) == ([(5, 314)], 0, None)
    assert find("path").points == [(5, 300), (15, 310), (35, 300)]
    assert (find("sign").text, find("sign").shape) == ("Hi & bye", None)
    assert (find("tilted").x, find("tilted").y) == pytest.approx((-math.sqrt(50), -math.sqrt(200)))


def test_an_objects_kind_and_whether_it_shows(world, tmp_path):
    drawn = """
    <object gid="1" y="32"/>
    <object width="9" height="9"><text>Hello</text></object>
    <object><point/></object>
    <object><polyline points="0,0 9,0 9,9"/></object>
    <object><polygon points="0,0 9,0 9,9"/></object>
    <object width="9" height="9" visible="0"><ellipse/></object>"""
    hidden = '<objectgroup visible="0"><object width="9" height="9"/></objectgroup>'
    found = load_level(world, write_map(tmp_path, objects(drawn) + hidden)).objects
    assert [each.kind for each in found] == ["tile", "text", "point", "line"] + ["area"] * 3
    assert [each.visible for each in found] == [True] * 5 + [False] * 2
