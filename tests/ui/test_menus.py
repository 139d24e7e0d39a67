from types import SimpleNamespace

import numpy as np
import pytest
from tapping import tap

from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.graphics import Image
from ecs_dino.systems import MenuSystem, RenderSystem
from ecs_dino.testing import choose
from ecs_dino.ui import (
    Bar,
    Button,
    Dialogue,
    KeyBinding,
    Menu,
    Panel,
    Slider,
    Theme,
    Toggle,
)


def shown(*widgets, **options):
    app = App(menu := Menu(*widgets, **options))
    app.step()
    return app, menu


def buttons(names, pressed, **options):
    return [Button(name, lambda name=name: pressed.append(name), **options) for name in names]


def test_choose_refuses_what_is_disabled():
    app, _ = shown(Panel(*buttons("a", [], enabled=False), *buttons("b", [])))
    with pytest.raises(AssertionError, match="'a' cannot be chosen"):
        choose(app.world, "a")


def test_sliders_and_toggles_set_their_attributes():
    owner = SimpleNamespace(volume=0.5, shake=False)
    app, _ = shown(Slider("Volume", owner, "volume"), Toggle("Shake", owner, "shake"))
    tap(app, "left left down confirm")
    assert vars(owner) == {"volume": 0.3, "shake": True}
    tap(app, "left up" + " right" * 9)
    assert vars(owner) == {"volume": 1, "shake": False}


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
        (lambda: Dialogue(["a", "b", "c"]), "strings or"),
        (lambda: Theme(border=4), "leaves no middle"),
        (lambda: shown(KeyBinding("Jump", "jmp")), "Did you mean 'jump'"),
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
