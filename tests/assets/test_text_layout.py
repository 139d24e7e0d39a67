"""Measuring, wrapping and order, with no GL."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_fonts import BARS, made_font
from scripts import python

from ecs_dino.assets.text_layout import Look, laid_out
from ecs_dino.components import Text

SQUARES = "勇者走进森。「」אבג123()\xa0"


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    letters = BARS | dict.fromkeys(SQUARES, (10, (1, 0, 9, 8)))
    return {"font": made_font(tmp_path_factory.mktemp("font") / "bars.ttf", letters), "size": 10}


def test_a_label_is_measured_by_its_advances_and_lines(bars):
    assert Text("ab a\r\nb\n", **bars).measure() == (35, 30, ("ab a\r\n", "b\n", ""))
    assert Text("", **bars).measure() == (0, 10, ("",))
    assert Text("a\tb\tb", **bars).measure().width == 3 * 10 + 6 * 5
    assert Text("TT\nT").measure()[:2] == (2 * (6 + 1 + 6), 2 * (9 + 1 + 9))


def test_kerning_counts(tmp_path):
    rule = "feature kern { pos uni0061 uni0062 -300; } kern;"
    font = made_font(tmp_path / "k.ttf", finish=lambda builder: builder.addOpenTypeFeatures(rule))
    assert [Text(text, font=font, size=10).measure().width for text in ("ab", "ba")] == [17, 20]


@pytest.mark.parametrize(
    ("lines", "wrap", "width"),
    [
        ("aa bb |aa", 45, 45),
        ("aa |bb |aa", 44, 20),
        ("aa    |bb", 20, 20),
        ("aa-|bb", 40, 25),
        ("a |a\xa0a", 40, 30),
        ("a |aaa|aaa|a", 30, 30),
        ("a |b", 1, 10),
        ("aa\xad|bb", 30, 25),
        ("a\xad|aa\xad|b", 29, 25),
        ("a\xad|a\xad|bb", 20, 20),
        ("勇者走|进森", 30, 30),
        ("勇者|走。进", 30, 30),
        ("勇者|「走」", 30, 30),
        ("אב |גא", 30, 20),
    ],
)
def test_lines_break_by_unicodes_rules(lines, wrap, width, bars):
    lines = tuple(lines.split("|"))
    assert Text("".join(lines), wrap=wrap, **bars).measure() == (width, 10 * len(lines), lines)


def test_a_letter_is_not_parted_from_its_accent():
    assert Text("e\u0301" * 3, size=8, wrap=11).measure().lines == ("e\u0301" * 2, "e\u0301")


@pytest.mark.parametrize(
    ("text", "wrap", "places"),
    [
        ("אבג", None, [2, 1, 0]),
        ("ab אב", None, [0, 1, 2, 4, 3]),
        ("אב 12 ab", None, [6, 7, 5, 3, 4, 2, 1, 0]),
        ("א (ab)", None, [5, 3, 4, 2, 1, 0]),
        ("a אב (ג) b", None, [0, 1, 7, 6, 5, 4, 3, 2, 8, 9]),
        ("אב גא", 30, [1, 0, 4, 3]),
        ("אב a ג", 25, [1, 0, 5, 4, 3]),  # The second line keeps its paragraph's direction.
        ("א\naב", None, [0, 2, 3]),
    ],
)
def test_glyphs_are_in_the_order_of_the_bidirectional_algorithm(text, wrap, places, bars):
    glyphs = laid_out(text, Look(*Text(text, wrap=wrap, **bars)._style())).glyphs
    assert [place for *_, place in sorted(glyphs, key=lambda g: (-g[3], g[2]))] == places


AWKWARD = "a b\n\r\t\0\x1c\x85\xad\u0301\u200d\u202e\u2067\u2069\ud800\ufe0fאل1(勇😀é"


@given(
    st.text(st.sampled_from(AWKWARD) | st.characters(), max_size=30),
    st.sampled_from([None, 1, 150]),
    st.booleans(),
)
def test_any_string_is_laid_out_and_its_lines_make_it_up(bars, text, wrap, in_pixels):
    size = Text(text, wrap=wrap, **({"size": 8} if in_pixels else bars)).measure()
    assert "".join(size.lines) == text
    assert wrap != 150 or size.width <= wrap


def test_markup_is_only_text():
    for text in "<b>a</b>", "{color (1,2,3)}a", "[b]a[/b]", "&amp;", "\\n%s{0}":
        alone = sum(Text(letter, size=8).measure().width + 1 for letter in text)
        assert Text(text, size=8).measure() == (alone - 1, 9, (text,))


@pytest.mark.parametrize(
    ("name", "most", "more", "message"),
    [
        ("text", "a" * 20_000, "a" * 20_001, "20,001 characters .* limit of 20,000"),
        ("size", 16_384, 16_385, "Text.size must be at most 16,384"),
        ("outline", 64, 65, "Text.outline must be at most 64"),
        ("shown", 0, -1, "Text.shown must be 0 or more"),
    ],
    ids=["text", "size", "outline", "shown"],
)
def test_a_label_past_a_limit_is_refused_as_it_is_set(name, most, more, message):
    label = Text("a")
    setattr(label, name, most)
    with pytest.raises(ValueError, match=message):
        setattr(label, name, more)
    assert getattr(label, name) == most


def test_measuring_loads_no_gl_and_plain_pixel_text_no_library(bars, tmp_path):
    code = f"""
import sys
from ecs_dino.components import Text
Text("Score 10").measure()
assert not {{"uharfbuzz", "bidi", "unicode_segmentation_rs"}} & sys.modules.keys()
assert Text("a \\u05d0", size=10, font={str(bars["font"])!r}).measure().width == 25
assert "pyglet" not in sys.modules
"""
    python("-c", code, cwd=tmp_path)
