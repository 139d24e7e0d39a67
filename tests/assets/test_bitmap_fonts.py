import re

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, placed, stage

from ecs_dino.components import Position, Text
from ecs_dino.graphics import render

LINES = [
    'info face="Two Letters" size=-8',
    "common lineHeight=10 base=7 pages=1",
    'page id=0 file="Page é.png"',
    "chars count=3",
    "char id=65 x=0 y=0 width=3 height=4 xoffset=1 yoffset=2 xadvance=6 page=0 chnl=15",
    "char id=233 x=3 y=0 width=3 height=4 xoffset=0 yoffset=5 xadvance=4 page=0 chnl=15",
    "char id=32 x=0 y=0 width=0 height=0 xoffset=0 yoffset=0 xadvance=2 page=0 chnl=15",
    "kernings count=1",
    "kerning first=65 second=233 amount=-2",
]
TEXT = "\n".join(LINES)


def as_xml(lines):
    elements = (re.sub(r'=([^" ]+)', r'="\1"', line) for line in lines)
    return '<?xml version="1.0"?>\n<font>' + "".join(f"<{each}/>" for each in elements) + "</font>"


def write(folder, text=TEXT, page=ART, encoding="utf-8"):
    PIL.Image.fromarray(page).save(folder / "page é.png")
    (folder / "title.fnt").write_text(text, encoding=encoding)
    return folder / "title.fnt"


def drawn(font, text, **options):
    world = stage()
    world.spawn(Position(2, 3), Text(text, font=font, **{"size": 8} | options))
    return render(world)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace("\n", "\r\n\r\n"), as_xml(LINES)], ids=["text", "crlf", "xml"]
)
def test_glyphs_are_placed_by_their_offsets_and_kerning(tmp_path, gl, text, encoding):
    font = write(tmp_path, text, encoding=encoding)
    wanted = placed(ART[:, :3], 2 + 1, 3 + 10 - 2 - 4) + placed(
        ART[:, 3:], 2 + 6 - 2, 3 + 10 - 5 - 4
    )
    assert_array_equal(drawn(font, "Aé"), wanted)
    assert_array_equal(drawn(font, "Ae\N{COMBINING ACUTE ACCENT}"), wanted)


def test_it_measures_scales_wraps_and_falls_back(tmp_path):
    font = write(tmp_path)
    assert Text("Aé A", font=font, size=8).measure()[:2] == (4 + 4 + 2 + 6, 10)
    assert Text("Aé A", font=font, size=24).measure()[:2] == (48, 30)
    assert Text("Aé A", font=font, size=8, wrap=12).measure() == (8, 20, ("Aé ", "A"))
    assert (
        Text("AZ", font=[font, None], size=8).measure().width
        == 6 + Text("ZZ", size=8).measure().width // 2 + 1
    )


@pytest.mark.parametrize(
    ("page", "channels"), [(ART[..., 0], 15), (np.dstack([ART[..., ::-1], ART[..., 1]]), 1)]
)
def test_a_grey_or_a_packed_page_is_coverage(tmp_path, gl, page, channels):
    font = write(tmp_path, TEXT.replace("chnl=15", f"chnl={channels}"), page)
    assert_array_equal(drawn(font, "A", color="lime"), placed(ART[:, :3, :1] * [0, 1, 0], 3, 7))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a BMFont"),
        ("BMF\3", "binary form"),
        ("\n".join(LINES[:5]), "cut short, after 1 of its chars"),
        (TEXT[: TEXT.index("xadvance=2")], "cut short or damaged: xadvance"),
        (as_xml(LINES)[:-9], "the XML is cut short"),
        (TEXT.replace("Page é", "gone"), "its image 'gone.png' is missing"),
        (TEXT.replace("x=3", "x=4"), "character 233 is outside its image"),
        (TEXT.replace("xadvance=4", "xadvance=99999"), "not within ±16,384"),
        (TEXT + "\npage id=1" * 256, "257 pages is past the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_font_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=rf"title\.fnt: .*{cause}"):
        Text("A", font=write(tmp_path, text))
