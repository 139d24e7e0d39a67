from types import SimpleNamespace

import pytest

from ecs_dino import World
from ecs_dino.audio import Sound
from ecs_dino.systems import MenuSystem
from ecs_dino.testing import script
from ecs_dino.ui import Bar, Button, Control, Dialogue, Label, Menu, Panel, Row, Slider, Theme


def shown(*widgets, theme=None, **options):
    world = World([MenuSystem(theme)])
    world.spawn(menu := Menu(*widgets, **options))
    world.step()
    return world, menu


def tap(world, names):
    for name in names.split():
        world.input.tap(name)
        world.step(2)


def buttons(names, pressed, **options):
    return [Button(name, lambda name=name: pressed.append(name), **options) for name in names]


@pytest.mark.parametrize(
    "keys",
    ["down confirm", "down_arrow enter", "s space", "pad_down pad_a", "stick_down pad_a"],
)
def test_every_device_moves_and_chooses(keys):
    pressed = []
    world, _ = shown("Title", *buttons("abc", pressed))
    tap(world, keys)
    assert pressed == ["b"]


def test_the_focus_wraps_and_passes_over_what_is_disabled_or_hidden():
    a, b, c, d = buttons("abcd", [])
    a.enabled, c.visible = False, lambda: False
    world, menu = shown(Panel(a, b, c, d))
    path = [menu.focus]
    for key in ("down", "down", "up"):
        tap(world, key)
        path.append(menu.focus)
    assert path == [b, d, b, d]


@pytest.mark.parametrize("how", ["enabled", "visible", "removed"])
@pytest.mark.parametrize(("lost", "heir"), [("c", "d"), ("cd", "e"), ("e", "d"), ("cde", "b")])
def test_a_control_that_loses_the_focus_leaves_it_to_its_neighbour(lost, heir, how):
    world, menu = shown(panel := Panel(*buttons("abcde", [])))
    menu.focus = menu.find(lost[0])
    for button in map(menu.find, lost):
        panel.widgets.remove(button) if how == "removed" else setattr(button, how, False)
    world.step()
    assert menu.focus.text == heir


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("had_it", [None, "b", "d"])
def test_a_dialogue_gives_the_focus_back(place, had_it):
    world, menu = shown(panel := Panel(*buttons("abcd", [])))
    menu.focus = had_it and menu.find(had_it)
    panel.widgets.insert(place, talk := Dialogue("Hello"))
    world.step(2)
    assert menu.focus is talk
    script(world, [(1, "escape"), (1, "")])
    assert menu.focus.text == (had_it or "a")


def test_one_unsteady_push_at_a_slant_moves_one_row_and_no_slider():
    owner = SimpleNamespace(level=5)
    world, menu = shown(*[Slider(name, owner, "level", 0, 10, 1) for name in "abcd"])
    for level in (0.3, 0.51, 0.47, 0.53, 0.48, 0.8, 0.7, 0.8, 0.2, 0):
        world.input.press("stick_down", value=level)
        world.input.press("stick_right", value=0.7 * level)
        world.step()
    assert (menu.focus.text, owner.level) == ("b", 5)


def test_a_grid_is_walked_by_rows_and_columns():
    world, menu = shown(Row(*buttons("ab", [])), Row(*buttons("cd", [])))
    path = ""
    for key in ("right", "down", "left", "left", "up"):
        tap(world, key)
        path += menu.focus.text
    assert path == "bdcdb"


@pytest.mark.parametrize(("name", "player"), [("right", 0), ("pad_right", 1), ("stick_right", 3)])
def test_a_held_direction_repeats(name, player):
    owner = SimpleNamespace(level=0)
    world, _ = shown(Slider("Level", owner, "level", 0, 100, 1))
    script(world, [(61, name)], player)  # At once, after 0.35 s, and then every 0.08 s.
    assert owner.level == 2 + (1 - 0.35) // 0.08
    assert type(owner.level) is int


def test_the_mouse_hovers_clicks_and_drags():
    pressed, owner = [], SimpleNamespace(volume=0.5)
    world, menu = shown(*buttons("ab", pressed), Slider("Volume", owner, "volume"))
    actions = world.input
    actions.mouse_screen = menu.find("b").center
    world.step()
    assert menu.focus.text == "b"
    tap(world, "up")  # A pointer that lies still does not take the focus back.
    assert menu.focus.text == "a"
    tap(world, "mouse_left")
    actions.mouse_screen = 0, 0
    tap(world, "mouse_left")
    assert pressed == ["b"]
    x, y = menu.find("Volume").center
    actions.mouse_screen = x - 80, y  # On its name.
    tap(world, "mouse_left")
    assert owner.volume == 0.5
    actions.mouse_screen = x + 50, y
    actions.press("mouse_left")
    world.step()
    actions.mouse_screen = 5000, 0
    world.step()
    assert owner.volume == 1


def test_no_choice_of_keys_locks_the_player_out():
    pressed = []
    world, _ = shown(*buttons("abc", pressed))
    world.input.rebind("down", "enter", "j")
    world.input.rebind("confirm")
    tap(world, "down_arrow enter j enter")
    assert pressed == ["b", "c"]


def test_only_the_newest_menu_with_a_choice_hears_and_none_changes_the_hash():
    pressed, world = [], World([MenuSystem()])
    for widget in (*buttons("ab", pressed), Label("HUD")):
        world.spawn(Menu(widget))
    before = world.snapshot()
    script(world, [(1, "confirm")])
    world.restore(before)
    assert pressed == ["b"]
    assert len(world.query(Menu)) == 3


def test_escape_goes_back_or_to_a_modal_control():
    left = []
    world, menu = shown(talk := Dialogue("Hello"), on_back=lambda: left.append(1))
    tap(world, "escape")
    assert (talk.visible, left) == (False, [])
    tap(world, "escape pad_b")
    assert left == [1, 1]
    menus = menu, Menu(Dialogue("Hello")), Menu(*buttons("a", []))
    assert [each.has_use_for_escape() for each in menus] == [True, True, False]


def test_moving_and_choosing_make_the_themes_sounds():
    move, pick = Sound.tone(440, 0.01), Sound.tone(880, 0.01)
    slider = Slider("Level", SimpleNamespace(level=1), "level", 0, 2, 1)
    world, _ = shown(slider, *buttons("a", []), theme=Theme(move_sound=move, choose_sound=pick))
    tap(world, "right right down confirm")  # The second changes nothing.
    assert (move.plays, pick.plays) == (2, 1)


def test_a_menu_is_anchored_within_a_margin_and_then_offset():
    # On the default screen of 640 x 360 a unit is 2 px, so the margin is 12 and a Bar is 14 high.
    shown(bar := Bar(1, width=40), *buttons("a", []), anchor=(0, 1), offset=(3, -5))
    assert bar.widget_box == (12 + 3, 360 - 12 - 14 - 5, 40, 14)


def test_each_is_drawn_on_its_background_and_only_the_newest_shows_its_focus():
    drawn = []

    class Spot(Control):
        def measure_widget(self, look):
            return 4, 4

        def draw_widget(self, hud, look, focus):
            drawn.append((self.text, focus is self))

    world, _ = shown(Spot("old"))
    world.spawn(Menu(Spot("new"), background="red"))
    hud = SimpleNamespace(box=lambda *arguments, filled: drawn.append(arguments))
    world.systems[0].draw(SimpleNamespace(hud=hud))
    assert drawn == [("old", False), (0, 0, 640, 360, "red"), ("new", True)]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Menu([Label("a")]), "unpack a list"),
        (lambda: Menu(anchor=(320, 180)), "from 0 to 1"),
        (lambda: Menu(background="blakc"), "Did you mean 'black'"),
        (lambda: Menu(on_back="quit"), "on_back must be a function"),
        (lambda: Menu(Label("Play")).find("play"), "Did you mean 'Play'"),
        (lambda: MenuSystem("dark"), "must be a Theme"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()
