"""A file gives the same pixels as an Image, as a Mask and in a level."""

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import ART
from scripts import python
from tiled_maps import write_map

from ecs_dino import World
from ecs_dino.components import Backdrop
from ecs_dino.geometry import Mask
from ecs_dino.graphics import Image
from ecs_dino.levels import load_level

RGBA = np.dstack([ART, (ART[..., 0] > 150) * np.uint8(255)])


def assert_read_everywhere_as(path, pixels):
    assert_array_equal(Image(path).pixels, pixels)
    assert_array_equal(Mask.from_image(path).pixels, pixels[..., 3] > 0)
    body = f'<imagelayer><image source="{path.name}"/></imagelayer>'
    load_level(world := World(), write_map(path.parent, body))
    assert_array_equal(world.query(Backdrop)[0][1].image.pixels, pixels)


@pytest.mark.parametrize("suffix", ["png", "webp", "tiff"])
@pytest.mark.parametrize(("orientation", "quarter_turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_exif_turns_a_picture(tmp_path, suffix, orientation, quarter_turns):
    exif, path = PIL.Image.Exif(), tmp_path / f"photo.{suffix}"
    exif[0x0112] = orientation
    PIL.Image.fromarray(RGBA).save(path, exif=exif, lossless=True, exact=True)
    assert_read_everywhere_as(path, np.rot90(RGBA, quarter_turns))


def test_sixteen_bits_are_scaled_and_keep_their_clear_shade(tmp_path):
    grey = np.array([[0, 0x3333, 0x3334, 0xFFFF]], np.uint16)
    PIL.Image.fromarray(grey).save(tmp_path / "deep.png", transparency=0x3334)
    wanted = [[0, 0, 0, 255], [51, 51, 51, 255], [51, 51, 51, 0], [255] * 4]
    assert_read_everywhere_as(tmp_path / "deep.png", np.array([wanted]))


@pytest.mark.filterwarnings("error")
def test_our_limit_applies_and_pillows_is_left_as_it_was(tmp_path, monkeypatch):
    PIL.Image.fromarray(RGBA).save(tmp_path / "art.png")
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 5)
    assert_read_everywhere_as(tmp_path / "art.png", RGBA)
    assert PIL.Image.MAX_IMAGE_PIXELS == 5


@pytest.mark.filterwarnings("error")
def test_a_png_of_14_000_px_a_side(tmp_path):
    picture = PIL.Image.new("1", (14_000, 14_000))
    picture.putpixel((13_999, 13_999), 1)
    picture.save(tmp_path / "vast.png")
    code = "from ecs_dino.graphics import Image; print(Image('vast.png').pixels[13_999:, -2:, 0])"
    assert python("-W", "error", "-c", code, cwd=tmp_path).stdout == "[[  0 255]]\n"
    with pytest.raises(ValueError, match=r"vast\.png: .* past the limit of 4,096"):
        Mask.from_image(tmp_path / "vast.png")


@pytest.mark.parametrize("size", [(16_385, 1), (17_000, 17_000)])
def test_a_file_past_the_limit_is_refused(tmp_path, size):
    (tmp_path / "vast.pbm").write_bytes(b"P4 %d %d " % size)  # A header with no pixels to decode.
    with pytest.raises(ValueError, match=r"vast\.pbm: .* past the limit of 16,384"):
        Image(tmp_path / "vast.pbm")


def test_a_mask_finds_its_file_where_an_image_does(tmp_path):
    (tmp_path / "game" / "assets").mkdir(parents=True)
    PIL.Image.fromarray(RGBA).save(tmp_path / "game" / "assets" / "hero.png")
    code = "from ecs_dino.geometry import Mask\nprint(Mask.from_image('hero.png').w)"
    (tmp_path / "game" / "level.py").write_text(code)
    assert python("-c", "import game.level", cwd=tmp_path).stdout == "6\n"
