from types import SimpleNamespace

import numpy as np
import pytest

from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.graphics import Image
from ecs_dino.systems import MenuSystem, RenderSystem
from ecs_dino.testing import choose, script
from ecs_dino.ui import (
    Bar,
    Button,
    Dialogue,
    KeyBinding,
    Label,
    Menu,
    Panel,
    Row,
    Slider,
    Theme,
    Toggle,
)


def shown(*widgets, **options):
    app = App(menu := Menu(*widgets, **options))
    app.step()
    return app, menu


def tap(app, names):
    for name in names.split():
        app.world.input.tap(name)
        app.step(2)


def buttons(names, pressed, **options):
    return [Button(name, lambda name=name: pressed.append(name), **options) for name in names]


@pytest.mark.parametrize(
    "keys",
    ["down confirm", "down_arrow enter", "s space", "pad_down pad_a", "stick_down pad_a"],
)
def test_every_device_moves_and_chooses(keys):
    pressed = []
    app, _ = shown("Title", *buttons("abc", pressed))
    tap(app, keys)
    assert pressed == ["b"]


def test_the_focus_wraps_and_passes_over_what_is_disabled_or_hidden():
    a, b, c, d = buttons("abcd", [])
    a.enabled, c.visible = False, lambda: False
    app, menu = shown(Panel(a, b, c, d))
    path = [menu.focus]
    for key in ("down", "down", "up"):
        tap(app, key)
        path.append(menu.focus)
    assert path == [b, d, b, d]
    with pytest.raises(AssertionError, match="'a' cannot be chosen"):
        choose(app.world, "a")


def test_a_grid_is_walked_by_rows_and_columns():
    app, menu = shown(Row(*buttons("ab", [])), Row(*buttons("cd", [])))
    path = ""
    for key in ("right", "down", "left", "left", "up"):
        tap(app, key)
        path += menu.focus.text
    assert path == "bdcdb"


def test_a_held_direction_repeats():
    owner = SimpleNamespace(level=0)
    app, _ = shown(Slider("Level", owner, "level", 0, 100, 1))
    script(app.world, [(61, "right")])  # At once, after 0.35 s, and then every 0.08 s.
    assert owner.level == 2 + (1 - 0.35) // 0.08
    assert type(owner.level) is int


def test_sliders_and_toggles_set_their_attributes():
    owner = SimpleNamespace(volume=0.5, shake=False)
    app, _ = shown(Slider("Volume", owner, "volume"), Toggle("Shake", owner, "shake"))
    tap(app, "left left down confirm")
    assert vars(owner) == {"volume": 0.3, "shake": True}
    tap(app, "left up" + " right" * 9)
    assert vars(owner) == {"volume": 1, "shake": False}


def test_the_mouse_hovers_clicks_and_drags():
    pressed, owner = [], SimpleNamespace(volume=0.5)
    app, menu = shown(*buttons("ab", pressed), Slider("Volume", owner, "volume"))
    actions = app.world.input
    actions.mouse_screen = menu.find("b").center
    app.step()
    assert menu.focus.text == "b"
    tap(app, "up")  # A pointer that lies still does not take the focus back.
    assert menu.focus.text == "a"
    tap(app, "mouse_left")
    actions.mouse_screen = 0, 0
    tap(app, "mouse_left")
    assert pressed == ["b"]
    x, y = menu.find("Volume").center
    actions.mouse_screen = x - 80, y  # On its name.
    tap(app, "mouse_left")
    assert owner.volume == 0.5
    actions.mouse_screen = x + 50, y
    actions.press("mouse_left")
    app.step()
    actions.mouse_screen = 5000, 0
    app.step()
    assert owner.volume == 1


def rebinding():
    app = App(level := World())
    app.bind("dash", "shift", "pad_b")
    app.push(menu := Menu(KeyBinding("Jump", "jump"), KeyBinding("Dash", "dash"), on_back=app.pop))
    return app, level, menu


def test_a_new_key_reaches_every_scene_and_spares_the_gamepad():
    app, level, _ = rebinding()
    choose(app.world, "Jump")
    tap(app, "k escape")
    assert app.world is level
    assert level.input.bindings()["jump"] == ("k", "pad_a")
    level.input.press("k")
    app.step()
    assert level.input.held("jump")
    app.reset_bindings()
    app.step()
    assert not level.input.held("jump")


def test_a_key_that_is_taken_is_swapped():
    app, level, _ = rebinding()
    tap(app, "enter shift enter pad_b")
    bindings = level.input.bindings()
    assert (bindings["jump"], bindings["dash"]) == (("shift", "pad_b"), ("space", "pad_a"))


def test_escape_or_waiting_keeps_the_old_key_and_the_menu():
    app, level, menu = rebinding()
    tap(app, "enter escape enter")
    app.step(300)
    tap(app, "k down")
    assert app.world is not level
    assert menu.focus.text == "Dash"
    assert level.input.bindings()["jump"] == ("space", "pad_a")


def test_no_choice_of_keys_locks_the_player_out():
    pressed = []
    app, _ = shown(*buttons("abc", pressed))
    app.world.input.rebind("down", "enter", "j")
    app.world.input.rebind("confirm")
    tap(app, "down_arrow enter j enter")
    assert pressed == ["b", "c"]


def test_dialogue_types_completes_turns_and_ends():
    done = []
    talk = Dialogue(("Owl", "Who goes there?"), "Me.", on_done=lambda: done.append(1), speed=30)
    app, _ = shown(talk)
    app.step(11)
    assert (talk.speaker, talk.text) == ("Owl", "Who go")
    tap(app, "confirm")
    assert talk.text == "Who goes there?"
    tap(app, "mouse_left")
    app.step(10)
    assert (talk.speaker, talk.text, done) == ("", "Me.", [])
    tap(app, "confirm confirm")
    assert done == [1]
    assert not talk.visible


def test_a_long_speech_is_split_and_loses_no_word():
    speech = " ".join(f"word{n}" for n in range(90))
    app, _ = shown(talk := Dialogue(speech, speed=1e6))
    pages = []
    while talk.visible:
        pages.append(talk.text)
        tap(app, "confirm")
    assert len(pages) > 2
    assert " ".join(pages) == speech


def test_only_the_newest_menu_with_a_choice_hears_and_none_changes_the_hash():
    pressed, world = [], World([MenuSystem()])
    for widget in (*buttons("ab", pressed), Label("HUD")):
        world.spawn(Menu(widget))
    before = world.snapshot()
    script(world, [(1, "confirm")])
    world.restore(before)
    assert pressed == ["b"]
    assert len(world.query(Menu)) == 3


def test_the_theme_sounds():
    move, pick = Sound.tone(440, 0.01), Sound.tone(880, 0.01)
    app = App(Menu(*buttons("ab", [])), theme=Theme(move_sound=move, choose_sound=pick))
    tap(app, "down down confirm")
    assert (move.plays, pick.plays) == (2, 1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Button("Quit", None), "must be a function"),
        (lambda: Slider("V", SimpleNamespace(volume=1), "volum"), "Did you mean 'volume'"),
        (lambda: Slider("V", SimpleNamespace(v=1), "v", 2, 1), "low must be below"),
        (lambda: Menu([Label("a")]), "unpack a list"),
        (lambda: Menu(anchor=(320, 180)), "from 0 to 1"),
        (lambda: Dialogue(["a", "b", "c"]), "strings or"),
        (lambda: Theme(border=4), "leaves no middle"),
        (lambda: shown(KeyBinding("Jump", "jmp")), "Did you mean 'jump'"),
        (lambda: Menu(Label("Play")).find("play"), "Did you mean 'Play'"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_a_bar_is_anchored_and_filled_to_its_share(gl):
    health = SimpleNamespace(points=1)
    bar = Bar(lambda: health.points, 4, width=42, color="red")
    app = App(Menu(bar, anchor=(0, 1)), size=(320, 180))
    for health.points, width in ((1, 10), (3, 30), (9, 40)):
        rows, columns = np.nonzero((app.render() == (255, 0, 0)).all(axis=2))
        assert (rows.min(), columns.min(), columns.max()) == (7, 7, 6 + width)


def test_a_panel_keeps_its_corners_and_repeats_the_rest(gl):
    colors = {"a": "red", "b": "lime", "c": "blue", "e": "yellow", "m": "white"}
    theme = Theme(panel=Image.from_text(["aeb", "eme", "cea"], colors), border=1)
    world = World([MenuSystem(theme), RenderSystem((320, 180), background="black")])
    world.spawn(Menu(Panel(" ")))
    picture = App(world).render()
    rows, columns = np.nonzero(picture.any(axis=2))
    panel = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert panel[[0, 0, -1], [0, -1, 0]].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
    assert (panel[0, 1:-1] == (255, 255, 0)).all()
    assert (panel[1:-1, 1:-1] == 255).all()
