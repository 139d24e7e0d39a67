"""A press that a menu, a dialogue or a fade has used is not also the game's."""

from types import SimpleNamespace

import pytest

from ecs_dino import System, World
from ecs_dino.app import App
from ecs_dino.components import Controls, Intent, Position
from ecs_dino.systems import ControlSystem, MenuSystem
from ecs_dino.ui import Button, Dialogue, KeyBinding, Menu, Panel, Slider

ACTIONS = "left", "right", "up", "down", "jump", "fire", "confirm", "escape", "pad_b"


class Game(System):
    """Notes each action that reaches the level, in any way, and whose it is."""

    def __init__(self):
        self.heard = set()
        self.app = App(World([MenuSystem(), ControlSystem(), self]))
        self.hero = self.world.spawn(Position(0, 0), Controls())
        self.app.step()

    def process(self, dt):
        keys = self.world.input
        for ask in (keys.pressed, keys.held, keys.released, keys.value):
            self.heard |= {(name, n) for name in ACTIONS for n in (0, 1) if ask(name, n)}

    def report(self, control, value=1, player=0):
        """As the window does with a real key or button."""
        self.app._scenes.down[control, player] = value
        if not value:
            del self.app._scenes.down[control, player]
        self.app.world.input.press(control, player, value=value)

    def frames(self, count):
        for _ in range(count):
            self.app.advance(1 / 60)

    def stroke(self, control, player=0):
        for value in (1, 0):
            self.report(control, value, player)
            self.frames(6)

    def open(self, menu, where):
        if where == "scene":
            self.app.push(menu, overlay=True)
            self.close = self.app.pop
        else:
            entity = self.world.spawn(menu)
            self.close = lambda: self.world.despawn(entity)
        self.app.step()
        self.app.world.input.mouse_screen = menu.focus.center

    @property
    def has_menu(self):
        return bool(self.app.world.query(Menu))


class OnPress(System):
    def __init__(self, action, then):
        self.action, self.then = action, then

    def process(self, dt):
        if self.world.input.pressed(self.action):
            self.then()


@pytest.fixture
def game():
    return Game()


@pytest.mark.parametrize("where", ["scene", "level"])
@pytest.mark.parametrize("kind", ["button", "dialogue"])
@pytest.mark.parametrize(
    ("control", "player", "action"),
    [
        ("space", 0, "jump"),
        ("enter", 0, "confirm"),
        ("pad_a", 0, "jump"),
        ("pad_a", 1, "jump"),
        ("mouse_left", 0, "fire"),
        ("escape", 0, "escape"),
        ("pad_b", 1, "pad_b"),
        ("x", 0, "fire"),
    ],
)
def test_the_press_that_closes_a_menu_is_not_the_games(game, control, player, action, kind, where):
    def close():
        game.close()

    game.world.input.bind("confirm", "enter", "space", "x")
    widget = Button("Resume", close) if kind == "button" else Dialogue("!", on_done=close, speed=99)
    game.open(Menu(widget, on_back=close), where)
    game.stroke(control, player)
    assert (game.has_menu, game.heard) == (False, set())
    game.stroke(control, player)
    assert (action, player) in game.heard


@pytest.mark.parametrize("where", ["scene", "level"])
def test_what_the_menu_did_not_use_is_still_held(game, where):
    game.report("pad_a", player=0)  # In mid-jump.
    game.frames(2)
    game.open(Menu(Button("Resume", lambda: game.close())), where)
    game.report("right_arrow")
    game.frames(2)
    game.report("pad_a", player=1)
    game.frames(3)
    intent = game.world.get(game.hero, Intent)
    assert (game.has_menu, intent.jump, intent.move) == (False, True, 1)
    assert ("jump", 1) not in game.heard


def test_a_menu_in_the_level_takes_only_what_it_has_a_use_for(game):
    slider = Slider("Level", SimpleNamespace(level=0.5), "level")
    game.open(Menu(panel := Panel(slider, Button("Buy", int))), "level")
    for control in ("d", "stick_left", "down_arrow", "space"):
        game.stroke(control)
    game.world.input.mouse_screen = panel.widget_box.x + 1, panel.widget_box.y + 1
    game.stroke("mouse_left")
    assert game.heard == set()
    game.world.input.mouse_screen = 0, 0
    for control in ("mouse_left", "left_arrow", "escape"):
        game.stroke(control)
    assert {name for name, _ in game.heard} == {"fire", "left", "escape"}


def test_the_hero_walks_while_a_dialogue_in_the_level_is_read(game):
    game.open(Menu(Dialogue("One", "Two", "Three")), "level")
    for control in ("space", "right_arrow", "space"):
        game.stroke(control)
    assert game.heard == {("right", 0)}


def test_the_key_that_is_chosen_for_an_action_does_not_do_it(game):
    game.open(Menu(KeyBinding("Jump", "jump")), "level")
    game.stroke("enter")
    game.stroke("k")
    assert (game.world.input.bindings()["jump"][0], game.heard) == ("k", set())


def test_a_press_stays_consumed_through_several_scenes(game):
    game.app.push(World())
    game.app.push(Menu(Button("Play", lambda: game.app.push(World()))))
    game.report("space")
    game.frames(3)
    assert not game.app.world.input.held("jump")
    for _ in range(3):
        game.app.pop()
    game.frames(3)
    assert (game.app.world, game.heard) == (game.world, set())


def test_the_press_that_ends_a_scene_of_the_games_own_goes_with_it(game):
    game.app.push(World([OnPress("confirm", game.app.pop)]))
    game.report("right_arrow")  # In the same step, but the scene did not ask about it.
    game.stroke("space")
    assert game.heard == {("right", 0)}


def test_the_key_that_opens_a_scene_is_held_there(game):
    game.world.add_system(OnPress("tab", lambda: game.app.push(chart)))
    chart = World()
    game.report("tab")
    game.frames(3)
    assert chart.input.held("tab")


@pytest.mark.parametrize("control", ["enter", "pad_a", "mouse_left"])
@pytest.mark.parametrize("frame", [0, 10, 29, 31, 44, 46, 70])
def test_a_fade_takes_presses_until_the_new_scene_is_half_bright(game, control, frame):
    chosen = []
    game.app.switch(Menu(Button("Erase my save", lambda: chosen.append(1))), fade=1)
    game.app.world.input.mouse_screen = 320, 180
    game.frames(frame)
    game.app.world.input.tap(control)
    game.app.world.input.tap(control)
    game.frames(90)
    assert len(chosen) == (2 if frame > 45 else 0)


@pytest.mark.parametrize("frame", [5, 35])
def test_of_what_is_held_through_a_fade_only_directions_count(game, frame):
    game.app.push(World())
    game.app.pop(fade=1)
    game.frames(frame)
    game.report("space")
    game.report("stick_left", 0.8, player=1)
    game.frames(60)
    assert game.heard == {("left", 1)}
    game.report("space", 0)
    game.stroke("space")
    assert ("jump", 0) in game.heard


def test_a_direction_that_is_held_through_a_fade_moves_no_focus(game):
    game.app.switch(menu := Menu(Button("a", int), Button("b", int)), fade=1)
    game.report("down_arrow")
    game.frames(90)
    assert menu.focus.text == "a"


def test_escape_in_a_fade_does_not_quit(game):
    game.app.switch(World(), fade=1)
    assert game.app._scenes.take_escape
    game.frames(50)
    assert not game.app._scenes.take_escape


def test_steps_with_no_window_lose_no_press_to_a_fade(game):
    game.app.push(World())
    game.app.pop(fade=1)
    game.world.input.tap("jump")
    game.app.step()
    assert game.heard == {("jump", 0)}
