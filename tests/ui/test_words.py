"""Markup and translations."""

import ast
import copy
import pickle
import unicodedata
from dataclasses import dataclass

import numpy as np
import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from pictures import GREEN, RED, WHITE, lit_box, solid, stage
from scripts import ROOT

from ecs_dino import Settings, World
from ecs_dino.app import App
from ecs_dino.assets.rich_text import styles_of
from ecs_dino.components import Position, Text
from ecs_dino.graphics import render
from ecs_dino.input import CONTROLS
from ecs_dino.runner.session import Session
from ecs_dino.testing import choose
from ecs_dino.ui import Button, Dialogue, KeyBinding, Label, Menu, Theme, languages, markup, tr, trn

POLISH = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : "
"n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2);\n"

msgid "Play"
msgstr "Graj już"

msgid "Hi {name}"
msgstr "[red]Cześć[/] {name}"

msgid "{n} key"
msgid_plural "{n} keys"
msgstr[0] "klucz"
msgstr[1] "{n} klucze"
msgstr[2] "{n} kluczy"

#, fuzzy
msgid "Quit"
msgstr "Guess"

msgid "SPACE"
msgstr "SPACJA"

msgid "Press {jump} to run"
msgstr "Biegnij: {jump}"
"""


@pytest.fixture
def polish(tmp_path):
    (tmp_path / "pl.po").write_text(POLISH, encoding="utf-8")
    languages.load(tmp_path)


def drawn(text, **options):
    world = stage(size=(96, 48))
    world.spawn(Position(2, 2), Text(text, **{"size": 8} | options))
    return render(world)


@pytest.mark.parametrize(
    ("template", "plain", "colors"),
    [
        ("a[red]b[#00ff00]c[/]d[/]e", "abcde", [(1, 4, "red"), (2, 3, "#00ff00")]),
        ("[E] [open] [/] [[red] {{x}}", "[E] [open] [/] [red] {x}", []),
        ("[gold]{n:03}", "007", [(0, 3, "gold")]),
        ("[red]a{inner}", "ab", [(0, 2, "red"), (1, 2, "blue")]),
    ],
)
def test_what_a_template_means(template, plain, colors):
    text = markup(template, n=7, inner=markup("[blue]b"))
    assert (text, list(styles_of(text).colors)) == (plain, colors)


@given(
    st.lists(st.sampled_from(["[red]", "[/]", "{name}", "{{", "[[", "{", "\ufffc", "a"])).map(
        "".join
    )
)
def test_a_players_text_is_never_markup(name):
    for text in (tr("{name}", name=name), markup("{a}", a=tr("{name}", name=name))):
        assert (text, styles_of(text)) == (name, ((), ()))
        assert Text(text).measure() == Text(name).measure()
    with pytest.raises(TypeError, match="filled in already"):
        markup(text)


@pytest.mark.parametrize("font", [None, "sans-serif"])
def test_colours_change_no_shape_and_stay_with_their_words(gl, font):
    plain = drawn("one two one", font=font, wrap=45, size=12)
    rich = drawn(markup("one [red]two[/] one"), font=font, wrap=45, size=12)
    assert_array_equal(rich[..., 0], plain[..., 0])
    only = drawn(markup("[black]one[/] two [black]one"), font=font, wrap=45, size=12)
    assert_array_equal(rich[..., 1], plain[..., 1] - only[..., 1])
    assert only.any()


@pytest.mark.parametrize(
    ("side", "size", "drawn_side"), [(8, 8, 8), (8, 16, 16), (16, 8, 16), (64, 8, 10)]
)
def test_an_icon_takes_room_in_the_line_and_keeps_its_colours(gl, side, size, drawn_side):
    text = markup("A{icon}{icon}\nA", icon=solid(GREEN, side, side))
    frame = drawn(text, color="red", size=size)
    left, bottom, right, top = lit_box(frame[..., 1:2])
    assert (right - left, top - bottom) == (2 * drawn_side + size // 8, drawn_side)
    assert (frame == RED).all(axis=2).sum() == 2 * (drawn("A", size=size) == WHITE).all(
        axis=2
    ).sum()
    assert top <= 2 + Text(text, size=size).measure().height
    assert not drawn(text, color="red", size=size, shown=1)[..., 1].any()


def test_a_dialogue_keeps_styles_across_its_pages_in_the_themes_colours(gl):
    speech = Dialogue(markup("word " * 12 + "[accent]far[/] {icon}", icon=solid(GREEN)), lines=1)
    app = App(Menu(speech), size=(320, 180), theme=Theme(accent="red", text="white"))
    seen = []
    for _ in range(2):
        app.step(115)  # The arrow has blinked off.
        seen.append(
            [bool((app.render()[:93] == color).all(axis=2).any()) for color in (RED, GREEN)]
        )
        app.world.input.tap("confirm")
    assert seen == [[False, False], [True, True]]


def test_plurals_values_and_what_is_not_translated(polish):
    assert (languages.available, trn("{n} key", "{n} keys", 2)) == (["en", "pl"], "2 keys")
    greeting = tr("Hi {name}", name=tr("Play"))
    languages.current = "pl"
    assert [trn("{n} key", "{n} keys", n) for n in (1, 22, 12)] == [
        "klucz",
        "22 klucze",
        "12 kluczy",
    ]
    assert (str(greeting), f"{greeting}") == ("Cześć Graj już",) * 2
    assert (tr("Quit"), tr(""), markup("Play"), tr("Hi {name}", name="Play")[-4:]) == (
        "Quit",
        "",
        "Play",
        "Play",
    )
    with pytest.raises(ValueError, match="Unknown language 'de'"):
        languages.current = "de"


def test_all_that_is_on_show_follows_the_language(polish, gl):
    def scene(say, name):
        widgets = (
            Label(say("Play")),
            Button(say("Play"), languages.choose_next),
            KeyBinding("", "jump"),
        )
        app = App(Menu(*widgets, Dialogue((say("Play"), say("Play")), speed=999)), size=(320, 180))
        app.world.spawn(Position(9, 9), Text(say("Play")))
        app.step(2)
        return app

    app = scene(tr, "en")
    english = app.render()
    languages.current = "pl"
    app.step(48)  # One blink of the arrow.
    assert_array_equal(app.render(), scene(lambda _: "Graj już", "pl").render())
    assert not np.array_equal(app.render(), english)


def test_the_players_language_is_kept_whichever_is_set_up_first(polish, tmp_path):
    app = App(Menu(Button(tr("Play"), languages.choose_next)), settings=Settings("Words"))
    choose(app.world, "Play")
    app.close()
    languages.__init__()
    App(settings=Settings("Words"))
    assert languages.current == "en"
    languages.load(tmp_path)
    assert languages.current == "pl"


def test_a_save_or_a_copy_speaks_the_language_of_the_moment(polish, tmp_path):
    (world := World()).spawn(Position(0, 0), Text(text := tr("Hi {name}", name=solid(GREEN))))
    world.save(tmp_path / "a.save")
    languages.current = "pl"
    (other := World()).load(tmp_path / "a.save")
    for each in (other.single(Text)[1].text, copy.deepcopy(text), pickle.loads(pickle.dumps(text))):
        assert str(each) == "Cześć \ufffc"
        assert styles_of(str(each)).icons[0][1].size == (4, 4)


@dataclass
class Sign:
    words: str


def test_a_phrase_in_a_component_hashes_alike_in_every_language(polish, tmp_path):
    hashes = set()
    for code in languages.available:
        languages.current = code
        (world := World()).spawn(Sign(tr("Hi {name}", name="Ada")))
        world.restore(world.snapshot())
        world.save(tmp_path / "a.save")
        world.load(tmp_path / "a.save")
        hashes.add((world.state_hash(), world.checksum()))
    assert len(hashes) == 1


@pytest.mark.parametrize(
    "layout",
    [
        "pl.mo",
        "pl/LC_MESSAGES/game.mo",
        "pl/game.po",
        "utf-16",
        "utf-8-sig",
        "crlf",
        "iso-8859-2",
        "nfd",
    ],
)
def test_files_as_tools_and_editors_leave_them(tmp_path, layout):
    file = tmp_path / (layout if "." in layout else "pl.po")
    file.parent.mkdir(parents=True, exist_ok=True)
    saved = {
        "utf-16": POLISH.encode("utf-16"),
        "utf-8-sig": POLISH.encode("utf-8-sig"),
        "crlf": POLISH.replace("\n", "\r\n").encode(),
        "iso-8859-2": ("# A comment.\n" * 30 + POLISH.replace("UTF-8", "ISO-8859-2")).encode(
            "iso-8859-2"
        ),
        "nfd": unicodedata.normalize("NFD", POLISH).encode(),
    }.get(layout, POLISH.encode())
    file.write_bytes(polib.pofile(POLISH).to_binary() if file.suffix == ".mo" else saved)
    (tmp_path / "pl_XX.po").write_text('msgid "Quit"\nmsgstr "Koniec"')
    languages.load(tmp_path)
    languages.current = "pl_XX"
    assert (tr("Play"), tr("Quit"), trn("{n} key", "{n} keys", 3)) == (
        "Graj już",
        "Koniec",
        "3 klucze",
    )


@pytest.mark.parametrize("slip", ["{nome}", "{name:9999999999}"])
def test_a_translators_slip_costs_one_string(tmp_path, slip):
    (tmp_path / "pl.po").write_text(POLISH.replace("[/] {name}", slip), encoding="utf-8")
    with pytest.warns(UserWarning, match=r"pl\.po: the translation of 'Hi \{name\}' is left out"):
        languages.load(tmp_path)
    languages.current = "pl"
    assert (tr("Hi {name}", name="Ada"), tr("Play")) == ("Hi Ada", "Graj już")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("de.po", b""),
        ("de.po", b"<html>"),
        ("de.po", POLISH.replace("n==1 ?", "os.exit() ?").encode()),
        ("de.mo", POLISH.encode()),
        ("de.mo", polib.pofile(POLISH).to_binary()[:90]),
        ("de.mo", polib.pofile(POLISH).to_binary()[:-9]),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_the_languages_stay(polish, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=f"Cannot read the translations .*{name}: "):
        languages.load(tmp_path)
    assert languages.available == ["en", "pl"]


def test_the_runner_speaks_too(polish):
    languages.current = "pl"
    assert Session(1).stage._message.text.startswith("Biegnij: SPACJA")


def templates_in(paths):
    calls = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    calls = (n for n in calls if isinstance(n, ast.Call) and ast.unparse(n.func) in ("tr", "trn"))
    return {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}


def test_the_template_lists_every_string_of_ours():
    names = {
        name.replace("_", " ").upper()
        for name in CONTROLS
        if len(name) > 1 and not name[1:].isdigit()
    }
    ours = templates_in((ROOT / "ecs_dino").rglob("*.py")) | names | {"UP", "DOWN", "LEFT", "RIGHT"}
    assert {entry.msgid for entry in polib.pofile(ROOT / "ecs_dino" / "ecs-dino.pot")} == ours


def test_the_example_is_translated_whole():
    home = ROOT / "examples" / "hollow_well"
    translated = polib.pofile(home / "assets" / "locale" / "de.po").translated_entries()
    assert {entry.msgid for entry in translated} == templates_in([home / "main.py"])
