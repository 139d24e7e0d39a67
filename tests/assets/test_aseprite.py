import contextlib

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_sprites import (
    DIAGONAL,
    FLIP_X,
    FLIP_Y,
    cel,
    chunk,
    layer,
    linked,
    palette,
    sprite,
    tags,
    tilemap,
    tileset,
)  # fmt: skip
from numpy.testing import assert_array_equal
from tiled_maps import layer as tile_layer
from tiled_maps import sheet, write_map

from ecs_dino import World
from ecs_dino.components import TileLayer
from ecs_dino.graphics import Image, SpriteSheet
from ecs_dino.levels import load_level

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


@pytest.fixture
def read(tmp_path):
    def read(size, *frames, layers=None, **header):
        (tmp_path / "hero.aseprite").write_bytes(sprite(size, frames, **header))
        return SpriteSheet(tmp_path / "hero.aseprite", layers=layers)

    return read


def rows(sheet):
    return [image.pixels[0].tolist() for image in sheet.images.values()]


@pytest.mark.parametrize("opacity", [255, 128, 1])
@pytest.mark.parametrize(
    ("mode", "mix"),
    [
        ("normal", lambda below, above: above),
        ("multiply", lambda below, above: below * above),
        ("screen", lambda below, above: 1 - (1 - below) * (1 - above)),
        ("addition", lambda below, above: np.minimum(below + above, 1)),
    ],
)
def test_a_blend_mode_follows_its_formula(read, mode, mix, opacity):
    below, above = np.random.default_rng(0).integers(0, 256, (2, 300, 20, 4), np.uint8)
    below[:200, :, 3], below[200:, :, 3] = 255, 0
    layers = layer("a"), layer("b", mode=mode, opacity=opacity)
    [image] = read((20, 300), [*layers, cel(0, below), cel(1, above, raw=True)]).images.values()
    share = above[..., 3:] / 255 * opacity / 255
    wanted = (
        below[..., :3] * (1 - share) + 255 * mix(below[..., :3] / 255, above[..., :3] / 255) * share
    )
    assert abs(image.pixels[:200, :, :3] - wanted[:200]).max() < 2
    # Over nothing, every mode is normal.
    assert abs(image.pixels[200:, :, 3:] - 255 * share[200:]).max() < 1
    shows = image.pixels[200:, :, 3] > 0
    assert_array_equal(image.pixels[200:][shows][:, :3], above[200:][shows][:, :3])


@pytest.mark.parametrize(
    ("mode", "name"), [("overlay", "overlay"), ("divide", "divide"), (40, "number 40")]
)
def test_another_blend_mode_is_refused_by_name_unless_it_is_hidden(read, mode, name):
    with pytest.raises(
        ValueError, match=rf"hero\.aseprite: layer 'glow' has the blend mode {name}"
    ):
        read((1, 1), [layer("glow", mode=mode), cel(0, [[RED]])])
    assert rows(read((1, 1), [layer("glow", mode=mode, flags=2), cel(0, [[RED]])])) == [[CLEAR]]


@pytest.mark.parametrize(
    ("layers", "row"),
    [
        (None, [RED, CLEAR, CLEAR]),
        (["hats"], [CLEAR, GREEN, CLEAR]),
        (["body", "crown"], [RED, CLEAR, BLUE]),
        ("cap", [CLEAR, GREEN, CLEAR]),
    ],
)
def test_layers_can_be_chosen(read, layers, row):
    listed = layer("body"), layer("hats", kind=1, flags=2), layer("cap", level=1)
    listed += layer("crown", level=1, flags=2), layer("photo", flags=64 | 1)
    cels = cel(0, [[RED]]), cel(2, [[GREEN]], 1), cel(3, [[BLUE]], 2), cel(4, [[BLUE] * 3])
    assert rows(read((3, 1), [*listed, *cels], layers=layers)) == [row]
    with pytest.raises(ValueError, match="Did you mean 'body'"):
        read((3, 1), [*listed, *cels], layers=["Body"])


@pytest.mark.parametrize(("flags", "pixel"), [(1, GREEN), (3, [0, 255, 0, 100])])
def test_a_groups_opacity_counts_once_if_the_file_says_so(read, flags, pixel):
    listed = layer("g", kind=1, opacity=100), layer("a", level=1), layer("b", level=1)
    assert rows(read((1, 1), [*listed, cel(1, [[RED]]), cel(2, [[GREEN]])], flags=flags)) == [
        [pixel]
    ]


def test_cels_are_linked_reordered_and_cut_at_the_edges(read):
    first = [layer("a"), layer("b"), cel(0, [[BLUE, RED, RED]], -1), cel(1, [[GREEN] * 5], 1)]
    later = (
        [cel(0, [[BLUE] * 2], z=1), linked(1, 0, 1)],
        [cel(0, [[RED]], 9), cel(1, [[RED]], -9, -9)],
    )
    assert rows(read((2, 1), first, *later)) == [[RED, GREEN], [BLUE, BLUE], [CLEAR, CLEAR]]


def test_an_index_is_clear_except_on_the_background_and_palettes_can_change(read):
    indices = [[[0], [1]]]
    first = [palette([RED, GREEN]), layer("bg", flags=9), layer("a"), cel(1, indices)]
    sheet = read(
        (2, 1), first, [cel(0, indices)], [palette([BLUE]), linked(1, 0)], depth=8, clear_index=1
    )
    assert rows(sheet) == [[RED, CLEAR], [RED, GREEN], [BLUE, CLEAR]]


def test_tiles_flip_every_way(read):
    art = np.array([[RED, GREEN], [BLUE, CLEAR]])
    cells = [[1, 1 | FLIP_X, 1 | FLIP_Y], [1 | DIAGONAL, 1 | DIAGONAL | FLIP_X, 0]]
    sheet = read((6, 4), [tileset([art * 0, art]), layer("map", kind=2), tilemap(0, cells)])
    wanted = [[art, art[:, ::-1], art[::-1]], [art.swapaxes(0, 1), np.rot90(art, -1), art * 0]]
    assert_array_equal(sheet.images["hero.aseprite"].pixels, np.vstack([*map(np.hstack, wanted)]))


def test_tags_are_clips(read):
    listed = tags(("on", 0, 1), ("back", 1, 2, 1), ("swing", 0, 2, 2), ("twice", 1, 2, 0, 2))
    sheet = read((1, 1), [layer("a"), listed], [], [], milliseconds=[10, 20, 40])
    assert list(sheet.images) == [f"hero {n}.aseprite" for n in range(3)]
    played = {
        name: ([round(100 * s) for s in c._durations], c.loop) for name, c in sheet.clips.items()
    }
    assert played == {
        "on": ([1, 2], True),
        "back": ([4, 2], True),
        "swing": ([1, 2, 4, 2], True),
        "twice": ([2, 4, 2, 4], False),
    }


def test_it_serves_as_an_image_and_as_a_tileset(read, tmp_path):
    read((32, 32), [layer("a"), cel(0, [[GREEN]])], [])
    with pytest.warns(UserWarning, match=r'only the first frame .*SpriteSheet\("hero.aseprite"\)'):
        assert Image(tmp_path / "hero.aseprite").pixels[0, 0].tolist() == GREEN
    tilesets = sheet().replace("sheet.png", "hero.aseprite")
    load_level(world := World(), write_map(tmp_path, tile_layer([[1]]), (1, 1), tilesets=tilesets))
    assert world.single(TileLayer)[1].tileset[1].pixels[0, 0].tolist() == GREEN


WHOLE = sprite(
    (4, 4),
    [
        [
            *(palette([RED, GREEN]), tileset(np.ones((2, 2, 2, 1))), layer("g", kind=1)),
            *(layer("a", level=1, mode="screen"), layer("m", kind=2), tags(("t", 0, 1))),
            *(
                cel(1, np.ones((3, 3, 1)), raw=True),
                tilemap(2, [[1, DIAGONAL | 1]]),
                chunk(0x7777, b"?"),
            ),
        ],
        [chunk(4, b"\1\0\0\1abc"), linked(1, 0), linked(2, 0)],
    ],
    depth=8,
    flags=3,
)
HUGE = cel(0, [[RED]]).replace(b"\1\0\1\0x", b"\xff\xff\xff\xffx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an Aseprite file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "not an Aseprite file"),
        (sprite((1, 1), [[]], depth=64), "64 bits a pixel, so it is damaged or is from a newer"),
        (sprite((1, 1), [[layer("v", kind=3)]]), "a layer 'v' of kind 3"),
        (
            sprite((1, 1), [[layer("m", kind=2), tilemap(0, [[1]])]]),
            "tiles of layer 'm' are not in",
        ),
        (sprite((9000, 9000), [[], []]), "px in all frames is past the limit"),
        (sprite((1, 1), [[layer("a"), HUGE]]), "unpack to more than the limit"),
        (
            sprite((1, 1), [[layer("a"), cel(0, np.zeros((1, 1, 4000)))]]),
            "not that of a cel of 1 x 1",
        ),
        (sprite((1, 1), [[tags(("t", 0, 5))]]), "tag 't': it runs from frame 0 to 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    (tmp_path / "bad.aseprite").write_bytes(data)
    with pytest.raises(ValueError, match=rf"bad\.aseprite: .*{cause}"):
        SpriteSheet(tmp_path / "bad.aseprite")


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    (path := tmp_path / "cut.ase").write_bytes(WHOLE)
    assert len(SpriteSheet(path).images) == 2
    for length in range(6, len(WHOLE)):
        path.write_bytes(WHOLE[:length])
        with pytest.raises(ValueError, match=r"cut\.ase: it is cut short"):
            SpriteSheet(path)


@settings(max_examples=1500)
@given(
    st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.integers(0, 255)), min_size=1, max_size=6)
)
def test_any_damage_is_read_or_is_a_value_error_that_names_the_file(tmp_path_factory, changes):
    data = bytearray(WHOLE)
    for place, byte in changes:
        data[place] = byte % 4 if place in (9, 11) else byte  # A vast empty picture is only slow.
    (path := tmp_path_factory.getbasetemp() / "fuzzed.ase").write_bytes(data)
    said = path.name
    try:
        assert SpriteSheet(path).images
    except ValueError as error:
        said = str(error)
    assert path.name in said


def write_gif(path, count=3, **options):
    frames = [PIL.Image.new("RGBA", (count, 1)) for _ in range(count)]
    for number, frame in enumerate(frames):
        frame.putpixel((number, 0), tuple(RED))
    frames[0].save(path, save_all=True, append_images=frames[1:], disposal=2, **options)
    return path


@pytest.mark.parametrize(
    ("options", "count", "loops"), [({"loop": 0}, 3, True), ({}, 3, False), ({"loop": 1}, 6, False)]
)
def test_a_gif_is_a_sheet(tmp_path, options, count, loops):
    sheet = SpriteSheet(write_gif(tmp_path / "fire.gif", duration=[50, 0, 200], **options))
    assert [image.pixels[0, :, 3].tolist() for image in sheet.images.values()] == (
        255 * np.eye(3)
    ).tolist()
    clip = sheet.clips["default"]
    assert (len(clip.frames), clip.loop, clip._durations[:3]) == (count, loops, [0.05, 0.1, 0.2])
    with pytest.warns(UserWarning, match="only the first frame"):
        Image(tmp_path / "fire.gif")


def test_a_bad_gif_is_refused(tmp_path):
    whole = write_gif(path := tmp_path / "fire.gif").read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"fire\.gif: it is (cut short|not a GIF)"):
            SpriteSheet(path)
    path.write_bytes(whole[:6] + (9000).to_bytes(2, "little") * 2 + whole[10:])
    with pytest.raises(ValueError, match="3 frames of 9000 x 9000 px is past the limit"):
        SpriteSheet(path)
    rng = np.random.default_rng(0)
    for _ in range(400):
        data = bytearray(whole)
        data[rng.integers(10, len(data))] = rng.integers(8)
        path.write_bytes(data)
        with contextlib.suppress(ValueError):
            assert SpriteSheet(path).images
