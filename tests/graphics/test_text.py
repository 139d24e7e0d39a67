"""What labels draw, to the pixel."""

# ruff: noqa: RUF001

import gc
import pickle
import sys
import unicodedata
import weakref

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import pytest
from made_fonts import BARS, is_installed, made_font
from numpy.testing import assert_array_equal
from pictures import BLUE, GREEN, RED, WHITE, at, lit_box, placed, stage

from ecs_dino import System
from ecs_dino.assets.installed_fonts import named
from ecs_dino.components import Position, Sprite, Text
from ecs_dino.graphics import Image, render
from ecs_dino.graphics import text as lettering

pytestmark = pytest.mark.usefixtures("gl")
PACKAGES = {
    "DejaVu Sans": "fonts-dejavu-core",
    "DejaVu Serif Bold": "fonts-dejavu-core",
    "DejaVu Serif Italic": "fonts-dejavu-extra",
    "Droid Sans Fallback": "fonts-droid-fallback",
    "Lohit Devanagari": "fonts-lohit-deva",
    "Noto Color Emoji": "fonts-noto-color-emoji",
}


@pytest.fixture
def need(skip_unless_ci):
    def need(font):
        if not is_installed(font):
            skip_unless_ci(f"this needs {PACKAGES[font]}")
        return font

    return need


@pytest.fixture
def bars(tmp_path):
    return {"font": made_font(tmp_path / "bars.ttf"), "size": 10}


def drawn(text, screen=(32, 24), place=(3, 4), zoom=1, **look):
    world = stage(size=screen)
    world.spawn(Position(*place), Text(text, **look))
    return render(world, zoom)


def cropped(frame):
    left, bottom, right, top = lit_box(frame)
    return frame[len(frame) - top : len(frame) - bottom, left:right]


def ink(text, **look):
    return cropped(drawn(text, (500, 200), (40, 40), **look))[:, :, 0]


def painted(*boxes):
    frame = np.zeros((24, 32, 3), np.uint8)
    for left, bottom, right, top, color in boxes:
        frame[24 - top : 24 - bottom, left:right] = color
    return frame


def assert_like_freetype(ours, text, font, size):
    picture, path = PIL.Image.new("RGB", (500, 200)), named(font, False, False).path
    oracle = PIL.ImageFont.truetype(path, size, layout_engine=PIL.ImageFont.Layout.BASIC)
    PIL.ImageDraw.Draw(picture).text((40, 40), text, font=oracle)
    theirs = cropped(np.array(picture))[:, :, 0]
    assert ours.shape == pytest.approx(theirs.shape, abs=2)  # FreeType snaps to pixels.
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.05)


def test_pixel_text_is_exact_and_follows_its_string():
    world, label = stage(), Text("T", size=8, color="lime")
    world.spawn(Position(3, 2), label)
    letter = np.zeros((7, 6, 3), np.uint8)
    letter[0], letter[:, 2:4] = GREEN, GREEN
    assert_array_equal(render(world), placed(letter, 3, 4))
    label.text, label.size = "TT", 16
    assert lit_box(render(world)) == (3, 6, 29, 20)
    label.text, label.size, label.wrap, label.align = "TT T", 8, 14, "right"
    assert lit_box(render(world)) == (3, 4, 16, 21)
    assert lit_box(render(world)[-12:]) == (10, 4, 16, 11)
    label.text = ""
    assert not render(world).any()


def test_the_pixel_font_tells_every_european_letter_and_mark_apart():
    pages = (bytes(range(33, 256)).decode(page, "ignore") for page in ("cp1250", "cp1252"))
    wanted = {*"".join(pages), *map(chr, range(0x100, 0x180)), *"ȘșȚțẞ"}
    wanted = {each for each in wanted if unicodedata.category(each)[0] in "LNPS"}
    wanted -= set("Đ‚´ˆˇ˘˙˛˜˝")  # Twins of Ð and the comma, and accents with no letter.
    frames = {each: drawn(each, size=16, screen=(32, 32)) for each in wanted}
    for each, frame in frames.items():
        blocks = (frame[::2, 1::2] == 255).repeat(2, 0).repeat(2, 1) * 255
        assert_array_equal(frame[:, 1:-1], blocks[:, :-2], each)
    assert len({frame.tobytes() for frame in frames.values()}) == len(wanted) > 320


@pytest.mark.parametrize("other", ["é", "’", "e\u0301", "Ж"])
def test_one_other_letter_leaves_the_rest_in_the_pixel_font(other):
    assert_array_equal(cropped(drawn(f"T {other}", size=8)[:, :10]), cropped(drawn("T", size=8)))


def test_pixel_accents_stand_clear_above_their_letters():
    accent = painted((5, 13, 7, 14, WHITE), (4, 12, 6, 13, WHITE))
    assert_array_equal(drawn("é", size=8), drawn("e", size=8) | accent)
    assert_array_equal(drawn("e\u0301", size=8), drawn("é", size=8))
    assert [lit_box(drawn(letter, size=8))[3] for letter in "EÉÅ"] == [13, 15, 15]


def test_a_font_file_is_drawn_exactly_at_any_resolution(bars):
    expected = painted((4, 6, 12, 8, RED), (14, 6, 22, 10, RED))
    assert_array_equal(drawn("ab", color="red", **bars), expected)
    thrice = expected.repeat(3, 0).repeat(3, 1)
    assert_array_equal(drawn("ab", color="red", zoom=3, **bars), thrice)
    assert lit_box(drawn("ab", place=(30, 20), anchor=(1, 1), **bars)) == (11, 12, 29, 16)


def test_new_labels_draw_as_they_do_on_the_next_frame(need):
    world, font = stage(size=(320, 180)), need("DejaVu Sans")
    for row, words in enumerate(["Démarrer", "Réglages avancés", "Crédits", "Quitter", "Écran"]):
        world.spawn(Position(10, 10 + 26 * row), Text(words, size=17, font=font))
    first = render(world)
    assert_array_equal(first, render(world))
    assert_array_equal(cropped(first[-34:])[:, :, 0], ink("Démarrer", size=17, font=font))


def test_ink_outside_the_box_is_drawn(tmp_path):
    font = made_font(tmp_path / "wide.ttf", {"a": (4, (-2, -5, 9, 13))})
    assert_array_equal(drawn("a", font=font, size=10), painted((1, 1, 12, 19, WHITE)))


@pytest.mark.parametrize("text", ["j", "f", "Å", "É"])
def test_italics_and_tall_accents_have_all_their_ink(text, need):
    font = need("DejaVu Serif Italic")
    assert_like_freetype(ink(text, font="DejaVu Serif", italic=True, size=96), text, font, 96)


def test_a_line_has_the_same_ink_with_room_around_it(need):
    look = {"font": need("DejaVu Sans"), "size": 64}
    assert_array_equal(ink("Jump", **look), ink("  Jump  ", **look))


def test_a_bold_file_gives_the_bold_face(need):
    font = need("DejaVu Serif Bold")
    assert_like_freetype(ink("H", font="DejaVuSerif-Bold.ttf", size=96), "H", font, 96)


def test_a_font_with_one_style_is_thickened_and_slanted(bars):
    look = bars | {"size": 100}
    assert ink("b", **look).shape == (40, 80)
    assert ink("b", bold=True, **look).shape == pytest.approx((42, 82), abs=1)
    assert ink("b", italic=True, **look).shape == pytest.approx((40, 80 + 40 * 0.2), abs=1)


def test_chinese_wraps(need):
    look = {"font": need("Droid Sans Fallback"), "size": 20}
    text = "勇者走进森林寻找丢失的宝剑却遇见了一只会说话的狐狸"
    by_tens = "\n".join([text[:10], text[10:20], text[20:]])
    assert_array_equal(ink(text, wrap=200, **look), ink(by_tens, **look))


@pytest.mark.parametrize("font", [None, "DejaVu Sans"])
def test_a_missing_character_is_drawn_from_another_font(font, need):
    need("Droid Sans Fallback")
    look = {"font": font and need(font), "size": 48}
    assert ink("一", **look).shape[0] < 8 < 38 < ink("一", **look).shape[1]  # One level stroke.
    middle = ink("三", **look)[:, 24] > 128
    assert np.count_nonzero(np.diff(middle.astype(int), prepend=0) == 1) == 3


def test_hebrew_starts_on_the_right_and_its_brackets_face_inward(tmp_path):
    heights = {"א": 6, "ב": 4, "(": 1, ")": 2}
    letters = {letter: (5, (0, 0, 4, top)) for letter, top in heights.items()}
    frame = drawn("א(ב)", font=made_font(tmp_path / "h.ttf", letters), size=10)
    boxes = [(x, 6, x + 4, 6 + top, WHITE) for x, top in ((3, 1), (8, 4), (13, 2), (18, 6))]
    assert_array_equal(frame, painted(*boxes))


@pytest.mark.parametrize("zoom", [1, 1.5])
def test_arabic_letters_join(zoom, need):
    def gaps(text):
        frame = drawn(text, (300, 80), zoom=zoom, font=need("DejaVu Sans"), size=48)
        return np.count_nonzero(cropped(frame)[:, 2:-2].max(axis=(0, 2)) < 180)

    assert gaps("سلم") == 0 < gaps("س\u200cل\u200cم")


def test_a_devanagari_vowel_goes_before_its_consonant(need):
    look = {"font": need("Lohit Devanagari"), "size": 60}
    consonant, syllable = (ink(text, **look)[-25:, -25:] for text in ("क", "कि"))
    assert np.abs(consonant.astype(int) - syllable).mean() < 8


def test_emoji_keep_their_own_colours_and_join(need):
    need("Noto Color Emoji")
    flag = cropped(drawn("🇫🇷", (80, 80), size=48, color="lime"))
    assert [flag[len(flag) // 2, x].argmax() for x in (8, -8)] == [2, 0]


def test_a_layered_colour_glyph_keeps_its_colours(tmp_path):
    def colour(builder):
        builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
        builder.setupCOLR({"uni0062": [("uni0062", 0), ("uni0061", 1)]})

    font = made_font(tmp_path / "colour.ttf", finish=colour)
    expected = painted((4, 6, 12, 10, RED), (4, 6, 12, 8, BLUE), (14, 6, 22, 8, GREEN))
    assert_array_equal(drawn("ba", font=font, size=10, color="lime"), expected)


def test_a_pixel_outline_surrounds_every_letter_and_covers_none():
    plain = drawn("TH", size=8, color="red")
    near = np.any([np.roll(plain, (y, x), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)], (0, 3))
    expected = np.where(plain.any(axis=2, keepdims=True), plain, near[:, :, None] * BLUE)
    assert_array_equal(drawn("TH", size=8, color="red", outline=1, outline_color="blue"), expected)


def test_an_outline_is_round_and_does_not_show_through_fading_letters(bars):
    frame = drawn("b", place=(8, 8), outline=4, outline_color="blue", color="red", **bars)
    assert lit_box(frame) == (5, 6, 21, 18)
    assert [at(frame, x, y) for x, y in ((12, 12), (5, 12), (5, 6))] == [RED, BLUE, (0, 0, 0)]
    blue = frame[:, :, 2].sum() / 255
    assert blue == pytest.approx(2 * 4 * (8 + 4) + np.pi * 4**2, rel=0.06)
    faded = drawn("b", place=(8, 8), outline=4, outline_color="blue", opacity=0.2, **bars)
    assert [at(faded, x, 12) for x in (12, 5)] == [(51, 51, 51), (0, 0, 51)]


def test_a_shadow_lies_below_and_to_the_right(bars):
    world = stage()
    world.systems[-1].background = "white"
    world.spawn(Position(3, 4), Text("a", color="red", shadow=True, **bars))
    expected = painted((0, 0, 32, 24, WHITE), (5, 5, 13, 7, 64), (4, 6, 12, 8, RED))
    assert_array_equal(render(world), expected)


def test_the_first_characters_are_where_they_will_stay(bars):
    world, label = stage(), Text("a bb", wrap=25, align="right", **bars)
    world.spawn(Position(0, 0), label)
    letters = [(11, 12, 19, 14, WHITE), (1, 2, 9, 6, WHITE), (11, 2, 19, 6, WHITE)]
    for label.shown, count in (0, 0), (1, 1), (2.9, 1), (3, 2), (99, 3), (1, 1), (None, 3):
        assert_array_equal(render(world), painted(*letters[:count]))


def test_arabic_is_revealed_from_the_right_in_its_joined_forms(need):
    look = {"screen": (120, 80), "font": need("DejaVu Sans"), "size": 48}
    first, whole = drawn("سلم", shown=1, **look), drawn("سلم", **look)
    left = lit_box(first)[0] + 2
    assert left > 45
    assert_array_equal(first[:, left:], whole[:, left:])


@pytest.mark.parametrize(
    "look",
    [{"rotation": 90}, {"flip_x": True}, {"flip_y": True, "scale": (2, 1)}, {"opacity": 0.5}],
)
def test_a_label_is_placed_as_a_sprite_of_it_would_be(look):
    picture = drawn("Fg", (11, 9), (0, 0), size=8)
    world = stage()
    world.spawn(Position(16, 12), Sprite(Image(picture), anchor=(1, 0), **look))
    assert_array_equal(drawn("Fg", place=(16, 12), size=8, anchor=(1, 0), **look), render(world))


def test_the_canvas_draws_what_a_label_does(bars):
    look = bars | {"wrap": 25, "align": "right", "outline": 1, "outline_color": "red", "shown": 3}

    class Writer(System):
        def process(self, dt):
            pass

        def draw(self, canvas):
            canvas.text("", 0, 0)
            canvas.hud.text("a bb", 3, 4, **look)

    assert_array_equal(render(stage(Writer())), drawn("a bb", **look))


def test_new_words_make_no_new_glyph_images_and_old_ones_are_let_go(monkeypatch):
    monkeypatch.setattr(lettering, "_recent", lettering._Recent())
    monkeypatch.setattr(lettering, "_KEPT_BYTES", 50_000)
    world, labels = stage(), [Text("", size=8) for _ in range(300)]
    for label in labels:
        world.spawn(Position(3, 4), label)
    world.spawn(Position(3, 14), Text("T", size=8))
    for start in range(0, 1500, 300):
        for number, label in enumerate(labels, start):
            label.text = str(number)
        gc.collect()
        assert_array_equal(cropped(render(world)[:10]), cropped(drawn("T", size=8)))
    assert len({id(glyph) for label in labels for glyph in label._lettering.glyphs}) == 10
    assert len(lettering._recent.kept) < 40


def test_a_drawn_label_can_be_pickled(bars):
    first, second, label = stage(), stage(), Text("ab", outline=1, outline_color="red", **bars)
    first.spawn(Position(3, 4), label)
    frame = render(first)
    second.spawn(Position(3, 4), pickle.loads(pickle.dumps(label)))
    assert_array_equal(render(second), frame)


def test_the_largest_letters_are_drawn(bars):
    frame = drawn("b", place=(-8000, -6000), **bars | {"size": 16_384})
    assert (frame == 255).all()


def test_a_font_that_fails_while_drawing_does_not_blame_the_driver(tmp_path, monkeypatch):
    font = made_font(tmp_path / "huge.ttf", BARS | {"b": (10, (0, 0, 325, 1))})
    drawn("a", font=font)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(ValueError, match=r"^The font .*huge\.ttf is damaged: glyph 3 is huge\.$"):
        drawn("b", font=font)


def test_a_counter_leaves_no_more_than_1024_old_labels_for_the_garbage_collector():
    label = Text("")
    letterings = weakref.WeakSet()
    for number in range(3000):
        label.text = f"Score {number}"
        letterings.add(lettering.lettered(label, 1))
    assert len(letterings) == 1024
