"""The browser's sides of the seams are plain Python. The desktop's sides are the oracle."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ldtk_projects import entities, entity, int_grid, level, tile, write_project
from made_sprites import cel, sprite
from made_sprites import layer as sprite_layer
from numpy.testing import assert_array_equal
from scripts import python
from tiled_maps import layer, sheet, write_map

import ecs_dino
from ecs_dino.assets import decoding, decoding_web, pixels, plain_png, unicode, unicode_web
from ecs_dino.shipping.web.pictures import for_page, generated_files

NOISE = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
TURNED = PIL.Image.Exif()
TURNED[0x0112] = 6  # The orientation: a quarter turn.


@pytest.fixture
def names(tmp_path, monkeypatch):
    [(name, table)] = generated_files().items()
    assert Path(ecs_dino.__file__).parent.parent / name == decoding_web._COLOR_NAMES
    (path := tmp_path / "names.json").write_bytes(table)
    monkeypatch.setattr(decoding_web, "_COLOR_NAMES", path)
    return path


def write_gif(path, **options):
    first, *rest = (PIL.Image.fromarray(np.roll(NOISE[..., :3], n, 0)) for n in range(3))
    first.save(path, save_all=True, append_images=rest, duration=[20, 50, 900], **options)
    return path


def write_aseprite(path):
    path.write_bytes(sprite((7, 5), [[sprite_layer("L"), cel(0, NOISE)], [cel(0, NOISE[::-1])]]))
    return path


@pytest.mark.parametrize(("desktop", "web"), [(decoding, decoding_web), (unicode, unicode_web)])
def test_both_sides_have_the_same_names(desktop, web):
    assert desktop.__all__ == web.__all__
    assert set(web.__all__) <= vars(web).keys() & vars(desktop).keys()


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *(("a.png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")),
        ("a.png", "P", {"transparency": 0}),
        ("a.png", "RGB", {"transparency": tuple(NOISE[0, 0, :3].tolist())}),
        ("a.png", "RGBA", {"exif": TURNED}),
        ("a.jpg", "RGB", {"exif": TURNED}),
        ("a.jpg", "CMYK", {}),
        *((f"a.{suffix}", "RGB", {}) for suffix in ("bmp", "gif", "tga", "tiff", "webp")),
    ],
)
def test_a_rewritten_picture_has_the_same_pixels(tmp_path, name, mode, options):
    picture = PIL.Image.fromarray(NOISE[..., 0] * np.uint16(257) if mode == "I;16" else NOISE)
    picture.convert(mode).save(path := tmp_path / name, **options)
    wanted = decoding.read_pixels(path)
    path.write_bytes(for_page(path))
    assert_array_equal(decoding_web.read_pixels(path), wanted)
    assert decoding_web.read_size(path) == wanted.shape[1::-1]
    assert_array_equal(PIL.Image.open(io.BytesIO(path.read_bytes())), wanted)


@pytest.mark.parametrize("options", [{}, {"loop": 0}, {"loop": 65_535}])
def test_a_gif_keeps_its_frames_and_their_times(tmp_path, options):
    path = write_gif(tmp_path / "a.gif", **options)
    pictures, *timing = decoding.gif_frames(io.BytesIO(path.read_bytes()))
    stream = io.BytesIO(for_page(path))
    assert decoding_web.is_gif(stream)
    found, *found_timing = decoding_web.gif_frames(stream)
    assert_array_equal(found, pictures)
    assert found_timing == timing
    assert decoding_web.read_first_frame(io.BytesIO(for_page(path)))[1]


def test_an_aseprite_file_goes_as_it_is(tmp_path):
    path = write_aseprite(tmp_path / "a.aseprite")
    assert for_page(path) == path.read_bytes()
    assert_array_equal(decoding_web.read_pixels(path), decoding.read_pixels(path))
    assert decoding_web.read_size(path) == (7, 5)


def test_a_picture_that_a_page_cannot_read_says_why(tmp_path):
    for name, mode, options in ("a.jpg", "RGB", {}), ("a.png", "RGBA", {"exif": TURNED}):
        PIL.Image.fromarray(NOISE).convert(mode).save(path := tmp_path / name, **options)
        with pytest.raises(decoding.UnreadableImage, match=f"{name}: a page reads only"):
            decoding_web.read_pixels(path)
    whole = plain_png.encode(NOISE)
    for length in range(8, len(whole)):
        with pytest.raises(decoding.UnreadableImage, match="cut short"):
            decoding_web.read_pixels(io.BytesIO(whole[:length]))
    with pytest.raises(decoding.UnreadableImage, match="past the limit of 6"):
        decoding_web.read_pixels(io.BytesIO(whole), 6)
    path.write_bytes(b"not a picture")
    with pytest.raises(decoding.UnreadableImage, match="no known format"):
        for_page(path)


@given(st.tuples(*[st.integers(1, 60)] * 4))
def test_resizing_by_nearest_gives_what_pillow_does(sides):
    source, size = np.random.default_rng(1).integers(0, 256, (*sides[:2], 4), np.uint8), sides[2:]
    picture, ways = PIL.Image.fromarray(source), PIL.Image.Resampling
    assert_array_equal(pixels.resized_by_nearest(source, size), picture.resize(size, ways.NEAREST))


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (5, 1), (9, 3), (7, 5)])
def test_averaging_differs_only_by_rounding(size):
    source = NOISE | np.array([0, 0, 0, 128], np.uint8)
    wanted = decoding.resized_by_average(source, size).astype(int)
    assert np.abs(decoding_web.resized_by_average(source, size) - wanted).max() <= 4


def test_colours_are_the_same(names):
    forms = "#F80", "#f808", "#FF8800", "#ff880080", "Red", "rgb( 1, 2,300 )", "rgba(1,2,3,4)"
    forms += "rgb(10%, 50%, 100%)", "hsl(200.5, 40%, 70%)", "hsv(20, 40.5%, 70%)", "hsb(0,0%,9%)"
    assert set(decoding_web.color_names()) == set(decoding.color_names())
    for text in (*forms, *decoding.color_names()):
        assert decoding_web.parse_color(text) == decoding.parse_color(text)
    for text in ("", "redd", "#12345", "rgb(1,2)", "rgb(1,2,3,4)", "hsl(1,2,3)"):
        with pytest.raises(ValueError, match="Unknown colour"):
            decoding_web.parse_color(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'A wide-open door, 1,000.5 px (or so) "away"!\r\n',
        "你好。カーテン、ภาษาไทย ดี",
        "soft\xadhyphen no\xa0break zero\u200bwidth \ufffc\ufffc",
        "👨\u200d👩\u200d👧🇫🇷🇩🇪e\u0301 क्षि",
    ],
)
def test_letters_and_line_breaks_are_the_same(text):
    assert unicode_web.graphemes(text) == unicode.graphemes(text)
    assert unicode_web.line_break_units(text) == unicode.line_break_units(text)


@given(st.text("a\u05d0\u0639\u06631 !+$,\u0301\u200f", min_size=1, max_size=12))
def test_directions_are_the_same_without_brackets_or_embeddings(text):
    assert unicode_web.bidi_levels(text) == unicode.bidi_levels(text)


AS_A_PAGE = """
import importlib.util, pathlib, sys

class WebSides:
    def find_spec(self, name, path, target=None):
        if name in ("ecs_dino.assets.decoding", "ecs_dino.assets.unicode"):
            file = pathlib.Path(path[0], name.rpartition(".")[2] + "_web.py")
            return importlib.util.spec_from_file_location(name, file)

sys.meta_path.insert(0, WebSides())
sys.modules.update(dict.fromkeys(["PIL", "bidi", "unicode_segmentation_rs", "uharfbuzz"]))
from ecs_dino.assets import decoding
decoding._COLOR_NAMES = pathlib.Path("names.json")
"""
GAME = """
import json, warnings, zlib
from ecs_dino import World
from ecs_dino.assets import installed_fonts, rgba
from ecs_dino.assets.images import Image, IMAGE_REGISTRY
from ecs_dino.assets.sheets import SpriteSheet
from ecs_dino.components import Text
from ecs_dino.geometry import Mask
from ecs_dino.levels import ascii_level, load_level
from ecs_dino.world.slots import read_slot

installed_fonts.folders = list
warnings.simplefilter("error")
world, art = World(), Image("sheet.png")
levels = [ascii_level(world, "#/=H"), *(load_level(world, f) for f in ("level.tmx", "world.ldtk"))]
sheets = [SpriteSheet(name) for name in ("a.gif", "a.aseprite")]
world.save("a.save", picture=art)
world.load("a.save")
assert (read_slot("a.save").picture.pixels == art.pixels).all()
assert Mask.from_image(art) == Mask.from_image("sheet.png")
with warnings.catch_warnings(record=True, action="always") as said:
    texts = [Text("Zo\\u00eb and \\u05d0\\u05d1 12 go far", wrap=40), Text("a", font="Arial")]
print(json.dumps({
    "pictures": sorted({zlib.crc32(i.pixels.tobytes()) for i in IMAGE_REGISTRY.images.values()}),
    "clips": [sheet.clips["default"].duration for sheet in sheets],
    "texts": [repr(text.measure()) for text in texts],
    "warnings": [str(each.message) for each in said],
    "color": rgba("color", "tomato"),
    "hash": world.state_hash(),
}))
"""


def test_a_game_loads_the_same_without_the_desktops_libraries(names, tmp_path):
    desktop, page = tmp_path / "desktop", tmp_path / "page"
    keyed = sheet().replace("<image ", '<image trans="ffffff" ')
    write_map(desktop, layer([[1, 2, 3]], "Ground"), tilesets=keyed)
    place = {"topLeftPx": [0, 0], "scale": [0.25, 0.25], "cropRect": [0, 0, 128, 32]}
    things = entities(entity("E", 1, 2, picture=(0, 0, 8, 8)))
    rules = int_grid([[1, 2]], autoLayerTiles=[tile(0, 0, 1)])
    background = {"bgRelPath": "sheet.png", "__bgPos": place}
    write_project(desktop, level("A", things, rules, int_grid([[1]], "Bare"), **background))
    pictures = write_gif(desktop / "a.gif"), write_aseprite(desktop / "a.aseprite")
    shutil.copytree(desktop, page)
    shutil.copy(names, page)
    for path in (*pictures, desktop / "sheet.png"):
        (page / path.name).write_bytes(for_page(path))
    wanted = json.loads(python("-c", GAME, cwd=desktop).stdout)
    assert json.loads(python("-c", AS_A_PAGE + GAME, cwd=page).stdout) == wanted
