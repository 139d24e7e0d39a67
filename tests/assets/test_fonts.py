"""Finding and reading fonts. A font is told from another by how wide its letters are."""

import struct
import sys
from pathlib import Path

import pytest
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from made_fonts import made_font

from ecs_dino.assets import fonts, installed_fonts
from ecs_dino.components import Text
from ecs_dino.components.text import _measured

pytestmark = pytest.mark.filterwarnings("error")


def wide(width, letters="a"):
    return dict.fromkeys(letters, (width, (0, 0, 1, 1)))


def width(text, font, **look):
    return Text(text, size=10, font=font, **look).measure().width


@pytest.fixture
def forgetful():
    def forget():
        module = installed_fonts
        for cached in module.installed, module.named, module.fallbacks:
            cached.cache_clear()
        fonts.own_faces.cache_clear()
        fonts.face_for.cache_clear()
        _measured.cache_clear()

    forget()
    yield
    forget()


@pytest.fixture
def machine(tmp_path, monkeypatch, forgetful):
    """The only folder of installed fonts."""
    monkeypatch.setattr(installed_fonts, "folders", lambda: [tmp_path / "fonts"])
    return tmp_path / "fonts"


@pytest.mark.parametrize(
    ("platform", "variable", "folder"),
    [
        ("win32", "WINDIR", "Fonts"),
        ("win32", "LOCALAPPDATA", "Microsoft/Windows/Fonts"),
        ("darwin", "HOME", "Library/Fonts"),
        ("linux", "HOME", ".fonts"),
        ("linux", "XDG_DATA_HOME", "fonts/truetype/bars"),
        ("linux", "XDG_DATA_DIRS", "fonts"),
    ],
)
def test_each_system_has_its_own_folders(
    platform, variable, folder, tmp_path, monkeypatch, forgetful
):
    monkeypatch.chdir(tmp_path)  # XDG_DATA_DIRS cannot hold a drive's colon.
    made_font(tmp_path / "Zoë" / folder / "BARS.TTF", wide(7))
    monkeypatch.setenv(variable, "Zoë")
    monkeypatch.setenv("USERPROFILE", "Zoë")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        folders = installed_fonts.folders()
    monkeypatch.setattr(installed_fonts, "folders", lambda: folders)
    assert width("a", "Bars") == 7
    assert (Path("/System/Library/Fonts") in folders) == (platform == "darwin")


def test_a_family_gives_its_nearest_style_and_a_face_or_a_file_gives_itself(machine):
    styles = {3: (200, False), 4: (400, False), 5: (700, False), 6: (400, True), 7: (700, True)}
    for advance, (weight, italic) in styles.items():
        made_font(machine / f"Bars-{advance}.ttf", wide(advance), weight=weight, italic=italic)
    looks = [{"bold": bold, "italic": italic} for italic in (False, True) for bold in (False, True)]
    assert [width("a", "bars", **look) for look in looks] == [4, 5, 6, 7]
    assert width("a", "Bars 200") == 3
    assert width("a", "Bars-5.ttf") == width("a", machine / "Bars-5.ttf", bold=True) == 5


def test_a_variable_font_is_regular_or_bold_whatever_its_default(tmp_path):
    def vary(builder):
        builder.setupFvar([("wght", 100, 100, 900, "Weight")], [])
        moves = [(0, 0)] * 5 + [(800, 0)] + [(0, 0)] * 2  # The sixth point is the advance.
        builder.setupGvar({"uni0061": [TupleVariation({"wght": (0, 1, 1)}, moves)]})

    font = made_font(tmp_path / "thin.ttf", wide(1), weight=100, finish=vary)
    assert [width("a", font, bold=bold) for bold in (False, True)] == [4, 7]


def test_every_font_of_a_collection_is_found_among_broken_files(machine, tmp_path):
    both = TTCollection()
    both.fonts = [TTFont(made_font(tmp_path / f"{n}.ttf", wide(n), f"No {n}")) for n in (3, 4)]
    machine.mkdir()
    both.save(machine / "both.ttc")
    (machine / "tag.ttf").write_bytes(
        (tmp_path / "3.ttf").read_bytes().replace(b"glyf", b"gl\xff\xff")
    )
    (machine / "empty.ttf").touch()
    (machine / "junk.otf").write_bytes(b"OTTO" + bytes(range(256)))
    assert [width("a", font) for font in ("No 3", "No 4", "both.ttc")] == [3, 4, 3]


def test_a_missing_character_comes_from_the_list_and_then_from_the_machine(machine, tmp_path):
    made_font(machine / "LastResort.otf", wide(50, "abcж"), "A Box")
    made_font(machine / "other.ttf", wide(7, "abcж"), "Other")
    own = [made_font(tmp_path / "1.ttf", wide(3)), made_font(tmp_path / "2.ttf", wide(5, "ab"))]
    assert [width(letter, own) for letter in "abc勇"] == [3, 5, 7, 10]  # The last is a box.
    assert width("ж", None) == 7
    assert width("ж", [None, made_font(tmp_path / "3.ttf", wide(9, "ж"))]) == 9


def test_a_letter_and_its_mark_come_from_one_font(machine, tmp_path):
    made_font(machine / "other.ttf", wide(7, "b") | wide(0, "\u0301"))
    own = made_font(tmp_path / "own.ttf", wide(3, "b"))
    assert [width(text, own) for text in ("b", "b\u0301", "b\u200d")] == [3, 7, 3]


def test_an_unknown_font_warns_with_its_name_and_another_stands_in(machine):
    made_font(machine / "arial.ttf", wide(7), "Arial")
    with pytest.warns(UserWarning, match="No font 'Ariel' .* Did you mean 'Arial'") as warned:
        assert width("a", "Ariel") == 7
    assert warned[0].filename == __file__
    assert width("a", ["Ariel", "Arial"]) == 7
    with pytest.raises(FileNotFoundError, match=r"no font 'Ariel\.ttf'"):
        Text("a", font="Ariel.ttf")


def test_a_kind_of_font_may_be_spelled_as_tiled_does(machine):
    made_font(machine / "arial.ttf", wide(7), "Arial")
    assert width("a", "Sans Serif") == width("a", "sans-serif") == 7


def test_a_machine_with_no_fonts_uses_the_pixel_font(machine):
    with pytest.warns(UserWarning, match="No font 'serif'"):
        assert width("T勇", "serif") == 6 + 1 + 5


def without(table):
    def damage(data):
        start, length = struct.unpack_from(">8xII", data, data.index(table))
        return data[:start] + bytes(length) + data[start + length :]

    return damage


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("a.ttf", lambda data: b"", "not TrueType or OpenType"),
        ("a.otf", lambda data: b"<html>Not found</html>", "not TrueType or OpenType"),
        ("a.woff2", lambda data: b"wOF2" + data[4:], "convert it to .ttf"),
        ("a.ttf", lambda data: data[:20], "cut short"),
        ("a.ttf", lambda data: data[:-30], "cut short"),
        ("a.ttf", lambda data: data.replace(b"glyf", b"EBDT"), "no outlines"),
        ("a.ttf", without(b"glyf"), "damaged"),
        ("a.ttf", without(b"cmap"), "damaged"),
    ],
)
def test_a_bad_file_fails_where_it_is_named(name, damage, cause, tmp_path):
    (tmp_path / name).write_bytes(damage(made_font(tmp_path / "good.ttf").read_bytes()))
    label = Text("a")
    with pytest.raises(ValueError, match=f"Cannot read the font .*{name}: .*{cause}"):
        label.font = tmp_path / name
    assert label.font is None


def test_a_file_is_looked_for_once_from_each_place(tmp_path, monkeypatch):
    searches, find = [], fonts.find_asset
    monkeypatch.setattr(fonts, "find_asset", lambda *given: searches.append(given) or find(*given))
    for folder, advance in ("narrow", 5), ("broad", 9):
        (tmp_path / folder).mkdir()
        made_font(tmp_path / folder / "own.ttf", wide(advance))
        monkeypatch.chdir(tmp_path / folder)
        assert [width("a", "own.ttf") for _ in range(5)] == [advance] * 5
    assert len(searches) == 2
