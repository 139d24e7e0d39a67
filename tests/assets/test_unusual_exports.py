import PIL.Image

from ecs_dino.assets.bitmap_font import read_bitmap_font
from ecs_dino.graphics import SpriteSheet


def test_a_gif_that_repeats_65535_times_loops_for_ever(tmp_path):
    first, second = (PIL.Image.new("RGB", (2, 2), color) for color in ("red", "blue"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=[second], loop=65535, duration=100)
    [clip] = SpriteSheet(tmp_path / "a.gif").clips.values()
    assert (len(clip.frames), clip.loop) == (2, True)


def test_a_green_font_on_an_opaque_page_is_not_taken_for_a_grey_one(tmp_path):
    PIL.Image.new("RGB", (4, 4), (0, 255, 0)).save(tmp_path / "page.png")
    (tmp_path / "green.fnt").write_text(
        'info size=4\ncommon lineHeight=4 base=4\npage id=0 file="page.png"\nchars count=1\n'
        "char id=65 x=0 y=0 width=4 height=4 xoffset=0 yoffset=0 xadvance=4 page=0 chnl=15\n"
    )
    assert (read_bitmap_font(str(tmp_path / "green.fnt")).raster(65).pixels[..., 3] == 255).all()
