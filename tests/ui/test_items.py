"""Lists, grids, text fields and choices, by each way of working them."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import GREEN, solid
from tapping import tap

from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.testing import choose
from ecs_dino.ui import Button, Dialogue, ItemGrid, ItemList, Menu, TextField, Theme


def shown(*widgets, theme=None, **options):
    app = App(menu := Menu(*widgets, **options), size=(320, 180), theme=theme)
    app.step()
    return app, menu


def point(app, box, across, down):
    app.world.input.mouse_screen = box.x + across * box.width, box.y + (1 - down) * box.height
    app.step()


@pytest.mark.parametrize(
    ("keys", "index"),
    [
        ("down_arrow s pad_down stick_down up_arrow", 3),
        ("page_down pad_right_shoulder pad_right_shoulder page_up", 10),
        ("end up", 9998),
        ("end home page_up", 0),
    ],
)
def test_keys_and_pads_move_through_a_list(keys, index):
    chosen = []
    app, _ = shown(ItemList(range(10_000), chosen.append, rows=5))
    tap(app, f"{keys} pad_a")
    assert chosen == [index]


def test_the_focus_leaves_at_the_ends_and_each_move_sounds():
    tick, back = Sound.tone(440, 0.01), Button("Back", print)
    app, menu = shown(items := ItemList([1, 2]), back, theme=Theme(move_sound=tick))
    for key, focus in (("down", items), ("down", back), ("up", items), ("up", items), ("up", back)):
        tap(app, key)
        assert menu.focus is focus
    assert tick.plays == 5


def test_the_mouse_hovers_scrolls_drags_and_clicks():
    chosen = []
    app, _ = shown(items := ItemList(range(105), chosen.append, rows=5))
    point(app, items.widget_box, 0.5, 0.5)
    assert items.value == 2
    for _ in range(6):
        app.world.input.move_mouse(0, 0, scroll=-0.5)
        app.step()
    tap(app, "mouse_left")
    point(app, items.widget_box, 0.99, 0.5)
    app.world.input.press("mouse_left")
    app.step()
    assert (items._top, chosen) == (50, [5])
    point(app, items.widget_box, 3, 2)
    assert (items._top, items.value) == (100, 100)
    app.world.input.release_all()
    tap(app, "enter")
    assert chosen == [5, 100]


def test_a_list_can_shrink_to_nothing_and_a_click_on_no_item_chooses_none(gl):
    bag = list("abcdefgh")
    app, _ = shown(items := ItemList(bag, bag.remove, rows=4, empty="Nothing"))
    choose(app.world, "h")
    tap(app, "enter " * 5)
    assert (bag, items.item) == (["a", "b"], "b")
    point(app, items.widget_box, 0.5, 0.9)
    tap(app, "mouse_left")
    assert bag == ["a", "b"]
    tap(app, "enter enter enter down end")
    assert (bag, items.item) == ([], None)
    assert app.render().std() > 0


@pytest.mark.parametrize("kind", [ItemList, ItemGrid])
def test_a_frame_looks_only_at_the_items_on_show(gl, kind):
    asked, icon = set(), solid(GREEN)
    items = kind(
        range(10**9), label=lambda n: asked.add(n) or n, icon=lambda n: asked.add(n) or icon
    )
    app, _ = shown(items)
    tap(app, "end")
    greens = (app.render() == GREEN).all(axis=2).sum()
    assert 6 <= len(asked) <= 16
    assert greens == (6 * 8 * 8 if kind is ItemList else 15 * 20 * 20)


def test_a_long_label_stays_in_its_row(gl):
    app, _ = shown(items := ItemList(["W" * 99], detail=lambda _: "5", width=100))
    columns = np.flatnonzero((app.render() != app.render()[0, 0]).any(axis=(0, 2)))
    assert (columns[0], columns[-1]) == (items.widget_box.x, items.widget_box.x + 99)


@given(
    st.integers(0, 30),
    st.integers(1, 5),
    st.lists(st.sampled_from(["left", "right", "up", "down"]), max_size=14),
)
def test_a_grid_moves_as_its_rows_and_columns_say(count, columns, ways):
    app, _ = shown(grid := ItemGrid(range(count), icon=lambda _: None, columns=columns, rows=2))
    cells, row, column = (
        [range(count)[n : n + columns] for n in range(0, count, columns)] or [[0]],
        0,
        0,
    )
    for way in ways:
        tap(app, way)
        row = min(max(row + (way == "down") - (way == "up"), 0), len(cells) - 1)
        column = min(max(column + (way == "right") - (way == "left"), 0), len(cells[row]) - 1)
        assert grid.value == cells[row][column]
        assert grid._top <= row < grid._top + 2


@pytest.fixture
def field():
    hero, done = SimpleNamespace(name=""), []
    field = TextField("Name", hero, "name", max_length=8, on_submit=lambda: done.append(hero.name))
    app, menu = shown(field, Button("OK", print), on_back=lambda: done.append("back"))
    return SimpleNamespace(app=app, menu=menu, field=field, hero=hero, done=done)


def write(app, text):
    """With the presses that a window would send too."""
    for letter in text:
        app.world.input.type_text(letter)
        if (
            key := {" ": "space", "\b": "backspace"}.get(letter, letter * letter.isascii())
            .lower()
            .strip()
        ):
            app.world.input.tap(key if key.isalnum() else "minus")
        app.step(2)


def test_letters_that_steer_or_confirm_are_only_typed(field):
    write(field.app, "wasd x\n\b")
    assert (field.hero.name, field.menu.focus, field.done) == ("wasd ", field.field, [])
    write(field.app, "123456")
    tap(field.app, "enter down_arrow")
    write(field.app, "\b")
    assert (field.done, field.hero.name) == (["wasd 123"], "wasd 123")


def test_the_cursor_moves_by_whole_letters(field):
    write(field.app, "ae\N{COMBINING ACUTE ACCENT}bc")
    tap(field.app, "left_arrow left_arrow")
    write(field.app, "\bX")
    tap(field.app, "home delete")
    write(field.app, "\b<")
    tap(field.app, "end")
    write(field.app, ">")
    assert field.hero.name == "<Xbc>"


def test_a_click_puts_the_cursor_and_does_not_submit(field):
    write(field.app, "WWWW")
    room = field.field._room
    point(field.app, room, 2 * field.field._reach(1) / room.width, 0.5)
    tap(field.app, "mouse_left")
    write(field.app, "i")
    assert (field.hero.name, field.done) == ("WWiWW", [])


def test_a_gamepad_spells(field):
    tap(
        field.app,
        "pad_a pad_down pad_down pad_right pad_down pad_right pad_up pad_right pad_x pad_b",
    )
    assert (field.hero.name, field.done) == ("BA", [])
    tap(field.app, "pad_a pad_left pad_down pad_a pad_down pad_b")
    assert (field.done, field.menu.focus.text) == (["BB", "back"], "OK")


def test_the_cursor_stays_in_the_box_and_the_owner_may_change_the_text(gl):
    hero = SimpleNamespace(name="W" * 60)
    app, _ = shown(field := TextField("Name", hero, "name"))
    write(app, "a\b")
    app.render()
    assert len(hero.name) == 59
    assert 0 <= field._reach(field.cursor) - field._shift <= field._room.width
    hero.name = "x"
    write(app, "y")
    assert hero.name == "xy"


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        ("escape escape enter", "yes"),
        ("enter enter enter down pad_a", "no"),
        ("escape up enter", None),
    ],
)
def test_a_dialogue_ends_with_a_choice_that_escape_cannot_dodge(keys, answer):
    log = []
    choices = {"Yes": lambda: log.append("yes"), "No": lambda: log.append("no"), "Later": None}
    app, _ = shown(
        Dialogue("Well.", "Will you?", on_done=lambda: log.append("done"), choices=choices, speed=1)
    )
    tap(app, keys)
    assert log == ["done", answer][: 1 + bool(answer)]


@pytest.mark.parametrize("anchor", [(0.5, 0), (0.5, 1)])
def test_choices_are_on_the_screen_and_can_be_clicked_or_chosen(anchor):
    for by_mouse in (True, False):
        log = []
        speech = Dialogue(
            "Which?", choices={str(n): lambda n=n, log=log: log.append(n) for n in range(9)}
        )
        app, _ = shown(speech, anchor=anchor)
        with pytest.raises(ValueError, match="Unknown widget '4'"):
            choose(app.world, "4")
        app.step(20)
        box = speech._answers.widget_box
        assert 0 <= box.y <= 180 - box.height
        if by_mouse:
            tap(app, "mouse_left")  # Not on any of them.
            point(app, box, 0.3, 0.9)
            tap(app, "mouse_left")
        else:
            choose(app.world, "4")
        assert log == [4]
