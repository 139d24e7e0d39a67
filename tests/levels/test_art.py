"""What a level looks like, pixel by pixel. Pillow's transforms are the oracle."""

import itertools

import numpy as np
import pytest
from PIL import Image
from tiled_maps import COLORS, DIAGONAL, FLIP_X, FLIP_Y, layer, objects, sheet, write_map

from ecs_dino import World
from ecs_dino.components import Camera, Fill, Position
from ecs_dino.geometry import Box
from ecs_dino.graphics import Clip, render
from ecs_dino.levels import ascii_level, load_level
from ecs_dino.systems import RenderSystem

pytestmark = pytest.mark.usefixtures("gl")
RED, GREEN, BLUE, YELLOW = COLORS
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 255, (32, 64, 3), np.uint8))
NOISE_SET = '<tileset firstgid="1"><tile id="0"><image source="noise.png"/></tile></tileset>'


def shown(folder, body, attributes="", tilesets=None, **options):
    """A world that shows all of a map of 64 x 64 px."""
    NOISE.save(folder / "noise.png")
    world = World([RenderSystem((64, 64), background="black")])
    load_level(world, write_map(folder, body, (2, 2), attributes, tilesets), **options)
    return world


def colors(world, *points):
    """At points given as in Tiled, from the top left."""
    frame = render(world)
    return [tuple(frame[y, x].tolist()) for x, y in points]


@pytest.mark.parametrize("as_object", [False, True], ids=["in a layer", "through spawn"])
@pytest.mark.parametrize(
    "bits", list(itertools.product((0, DIAGONAL), (0, FLIP_X), (0, FLIP_Y))), ids=str
)
def test_flips_of_a_tile_that_is_not_square(tmp_path, bits, as_object):
    spawn = {"L": lambda world, item: world.spawn(*item.components())} if as_object else {}
    world = shown(tmp_path, layer([[0, 0], [1 + sum(bits), 0]]), "", NOISE_SET, spawn=spawn)
    tile, expected = NOISE, Image.new("RGB", (64, 64))
    for bit, name in zip(bits, ("TRANSPOSE", "FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM"), strict=True):
        tile = tile.transpose(Image.Transpose[name]) if bit else tile
    expected.paste(tile, (0, 64 - tile.height))
    assert np.array_equal(render(world), expected)


def test_a_turned_and_flipped_tile_object(tmp_path):
    body = objects(f'<object gid="{1 | FLIP_X}" x="16" y="0" rotation="90"/>')
    expected = Image.new("RGB", (64, 64))
    expected.paste(
        NOISE.transpose(Image.Transpose.FLIP_LEFT_RIGHT).rotate(-90, expand=True), (16, 0)
    )
    assert np.array_equal(render(shown(tmp_path, body, "", NOISE_SET)), expected)


def test_margin_spacing_and_colour_key(tmp_path):
    image = Image.new("RGB", (3 + 32 + 2 + 32 + 3,) * 2, WHITE)
    image.paste(GREEN, (37, 37, 69, 69))
    image.paste((255, 0, 255), (40, 40, 50, 50))
    image.save(tmp_path / "spaced.png")
    tilesets = (
        '<tileset firstgid="1" tilewidth="32" tileheight="32" margin="3" spacing="2">'
        '<image source="spaced.png" trans="ff00ff"/></tileset>'
    )
    world = shown(tmp_path, layer([[4, 0], [0, 0]]), 'backgroundcolor="#0000ff"', tilesets)
    assert colors(world, (0, 0), (31, 31), (5, 5), (32, 32)) == [GREEN, GREEN, BLUE, BLUE]


def test_animated_tiles_and_objects(tmp_path):
    frames = '<frame tileid="1" duration="100"/><frame tileid="2" duration="300"/>'
    body = layer([[1, 0], [0, 0]]) + objects('<object gid="1" x="32" y="64"/>')
    world = shown(tmp_path, body, "", sheet(f'<tile id="0"><animation>{frames}</animation></tile>'))
    for steps, color in [(3, GREEN), (6, BLUE), (12, BLUE), (6, GREEN)]:  # 50, 150, 350, 450 ms
        world.step(steps)
        assert colors(world, (30, 30), (60, 60)) == [color, color]


def test_opacity_tint_and_visibility_come_down_from_groups(tmp_path):
    inner = layer([[4, 0], [0, 0]], attributes='opacity="0.5"')
    body = (
        f'<group opacity="0.8" tintcolor="#ff8000">{inner}</group>'
        f'<group visible="0">{layer([[0, 1], [0, 0]])}</group>'
        + objects('<object gid="1" y="64" visible="0"/>')
    )
    faded, *hidden = colors(shown(tmp_path, body), (30, 30), (60, 30), (30, 60))
    assert faded == pytest.approx((102, 51, 0), abs=2)
    assert hidden == [BLACK, BLACK]


def test_order_of_layers_objects_and_the_games_own_things(tmp_path):
    pair = '<object gid="2" x="{0}" y="33"/><object gid="3" x="{0}" y="32"/>'
    body = (
        layer([[0, 0], [0, 4]], z=1)
        + layer([[1, 1], [1, 1]])
        + objects(pair.format(0))
        + objects(pair.format(32), attributes='draworder="index"')
    )
    world = shown(tmp_path, body)
    world.spawn(Position(0, 0), Fill("white", Box(64, 8)))
    seen = colors(world, (30, 30), (60, 30), (30, 52), (30, 60), (60, 60))
    assert seen == [GREEN, BLUE, RED, WHITE, YELLOW]


def test_image_layer_with_offset_repeat_and_parallax(tmp_path):
    body = (
        '<imagelayer offsetx="8" offsety="4" repeatx="1" parallaxx="0.25">'
        '<image source="noise.png"/></imagelayer>'
    )
    world = shown(tmp_path, body, 'parallaxoriginx="32"')
    world.spawn(Camera(32 + 80, 32))
    expected = np.zeros((64, 64, 3), np.uint8)
    expected[4:36] = np.roll(NOISE, 8 - 20, axis=1)
    assert np.array_equal(render(world), expected)


def test_text_lies_in_its_box(tmp_path):
    text = '<text color="#ff0000" pixelsize="12" halign="right" valign="bottom">Hi</text>'
    frame = render(
        shown(tmp_path, objects(f'<object x="0" y="0" width="50" height="40">{text}</object>'))
    )
    rows, columns = np.nonzero(frame[..., 0])
    assert 20 < rows.min() < rows.max() <= 40
    assert 25 < columns.min() < columns.max() <= 50
    assert not frame[..., 1:].any()


def test_an_ascii_level_is_drawn_where_it_collides():
    world = World([RenderSystem((96, 32), background="black")])
    ascii_level(world, "/=@")
    points = (28, 28), (4, 4), (48, 4), (48, 12), (80, 16)
    assert [color != BLACK for color in colors(world, *points)] == [True, False, True, False, False]


@pytest.mark.parametrize("spawns", [False, True])
def test_an_ascii_level_takes_art(spawns):
    world = World([RenderSystem((48, 8), background="black", pixel_art=True)])
    brick = np.asarray(NOISE)[:4, :4]
    blinking = Clip([np.full((1, 1, 3), color, np.uint8) for color in (RED, BLUE)], fps=10)
    art = {"#": brick, ".": brick[::-1], "H": blinking, "o": blinking, "k": brick}
    spawn = dict.fromkeys("ok", lambda world, item: world.spawn(*item.components()))
    ascii_level(world, "#.Hok@", tile_size=8, art=art, spawn=spawn if spawns else {})
    large = brick.repeat(2, 0).repeat(2, 1)
    for color in (RED, BLUE):
        cells = large, large[::-1], np.full((8, 16, 3), color), large, np.zeros((8, 8, 3))
        assert np.array_equal(render(world), np.hstack(cells))
        world.step(7)


@pytest.mark.parametrize(("origin", "corner"), [((0, 0), (32, 32)), ((20, 10), (12, 22))])
def test_the_parallax_origin_moves_a_layer_as_in_the_editor(tmp_path, origin, corner):
    """Tiled 1.8.2 shows a layer of factor 0 at the centre of the view, less the origin."""
    body = '<imagelayer parallaxx="0" parallaxy="0"><image source="noise.png"/></imagelayer>'
    world = shown(tmp_path, body, 'parallaxoriginx="{}" parallaxoriginy="{}"'.format(*origin))
    expected = Image.new("RGB", (64, 64))
    expected.paste(NOISE, corner)
    assert np.array_equal(render(world), expected)
