import math
from types import SimpleNamespace

import pytest
from pictures import RED, at, lit_box, stage
from scripts import python

from ecs_dino import ui
from ecs_dino.graphics import render
from ecs_dino.systems import MenuSystem
from ecs_dino.testing import choose, script


class Block(ui.Widget):
    def __init__(self, size, **options):
        super().__init__(**options)
        self.size = size

    def measure_widget(self, look):
        return self.size

    def draw_widget(self, hud, look, focus):
        hud.box(*self.widget_box, RED, filled=True)


class Recorder(ui.Control):
    def __init__(self, text):
        super().__init__(text)
        self.heard, self.seconds = [], 0

    def measure_widget(self, look):
        return 20, 10

    def draw_widget(self, hud, look, focus):
        hud.box(*self.widget_box, RED if focus is self else "blue", filled=True)

    def handle_choose(self):
        self.heard.append("chosen")

    def handle_adjust(self, way):
        self.heard.append(way)
        return way < 0

    def handle_pointer_held(self, pointer, is_new):
        self.heard.append((pointer, is_new))

    def handle_modal_input(self, pressed, command):
        if pressed:
            self.heard.append((pressed, command))

    def tick_control(self, dt):
        self.seconds += dt


class Frame(ui.Widget):
    """Keeps 5 px clear around one widget."""

    def __init__(self, child):
        super().__init__()
        self.child = child

    def child_widgets(self):
        return [self.child]

    def measure_widget(self, look):
        width, height = look.size_of(self.child)
        return width + 10, height + 10

    def place_widget(self, look, box):
        super().place_widget(look, box)
        self.child.place_widget(look, box.inset(5, 5))

    def draw_widget(self, hud, look, focus):
        self.child.draw_widget(hud, look, focus)


def shown(*widgets):
    """At the bottom left of a screen whose unit is 1 px, so within a margin of 6 px."""
    world = stage(MenuSystem(), size=(320, 180))
    world.spawn(menu := ui.Menu(*widgets, anchor=(0, 0)))
    world.step()
    return world, menu


def test_a_widget_is_drawn_in_the_box_that_it_asked_for(gl):
    world, _ = shown(ui.Row(Block((9, 9), visible=lambda: False), Block((30, 12))))
    assert lit_box(render(world)) == (6, 6, 6 + 30, 6 + 12)


def test_a_widget_can_fill_its_column():
    narrow, wide = Recorder("a"), Recorder("b")
    wide.fills_column_width = True
    shown(Block((50, 1)), narrow, wide)
    assert (narrow.widget_box.width, wide.widget_box.width) == (20, 50)


def test_a_control_hears_the_keys_and_time_while_it_has_the_focus():
    world, menu = shown(ui.Row(first := Recorder("a"), second := Recorder("b")))
    script(world, [(1, "left"), (1, "confirm"), (1, "right"), (6, "")])
    assert (first.heard, second.heard, menu.focus) == ([-1, "chosen", 1], [], second)
    assert (first.seconds, second.seconds) == pytest.approx((4 / 60, 6 / 60))


def test_a_control_is_dragged_beyond_its_box():
    world, _ = shown(control := Recorder("a"))
    world.input.press("mouse_left")
    for world.input.mouse_screen in (7, 8), (200, 90):
        world.step()
    assert control.heard == [((7, 8), True), "chosen", ((200, 90), False)]


def test_a_modal_control_takes_the_focus_and_all_the_input():
    world, menu = shown(Recorder("a"), modal := Recorder("b"))
    modal.is_modal_control = True
    script(world, [(1, "k"), (1, "up_arrow"), (1, "escape")])
    assert modal.heard == [(["k"], None), (["up_arrow"], "up"), (["escape"], "back")]
    assert menu.focus is modal


def test_a_control_in_a_container_is_placed_found_and_chosen(gl):
    world, _ = shown(Recorder("outer"), Frame(inner := Recorder("inner")))
    choose(world, "inner")
    assert (inner.heard, inner.widget_box) == (["chosen"], (11, 11, 20, 10))
    assert at(render(world), 11, 11) == RED


def without(kind, hook):
    return type("Gauge", (kind,), {hook: getattr(ui.Widget, hook)})


@pytest.mark.parametrize(
    ("widget", "words"),
    [
        (without(Block, "measure_widget")((1, 1)), "Gauge must define measure_widget"),
        (without(Block, "draw_widget")((1, 1)), "Gauge must define draw_widget"),
        (without(Frame, "place_widget")(Block((1, 1))), "Gauge must define place_widget"),
        (Block(None), "Block.measure_widget must be an .* pair, got None"),
        (Block((4, -1)), "Block.measure_widget must be 0 or more, got -1"),
        (Frame(Block((math.nan, 4))), "Block.measure_widget must be finite, got nan"),
    ],
)
def test_a_missing_hook_or_a_bad_size_is_named(widget, words, gl):
    with pytest.raises((NotImplementedError, TypeError, ValueError), match=words):
        render(shown(ui.Panel(widget))[0])


GAMES_OWN = """
    draw paint render update tick step size measure layout place box rect bounds children members
    choose on_choose adjust on_adjust drag on_drag handle_drag handle_input handle_click prepare
    look modal is_modal stretch stretches controls choices shown pointer
"""


def test_the_names_that_a_games_subclass_may_already_have_are_left_alone(gl):
    def refuse(self):
        raise AssertionError("A game's own attribute was read.")

    def as_a_games(kind):
        return type("Own", (kind,), dict.fromkeys(GAMES_OWN.split(), property(refuse)))

    def play(vary):
        owner, pressed = SimpleNamespace(level=0.5, on=False), []
        row = vary(ui.Row)(vary(ui.Label)("Life"), vary(ui.Bar)(0.5))
        panel = vary(ui.Panel)(
            vary(ui.Button)("Go", lambda: pressed.append(1)),
            vary(ui.Toggle)("On", owner, "on"),
            slider := vary(ui.Slider)("Level", owner, "level"),
            vary(ui.KeyBinding)("Jump", "jump"),
        )
        talk = vary(ui.Dialogue)("Hello")
        world, menu = shown(vary(ui.Column)(row, panel), talk)
        frames = [render(world).tobytes()]
        for key in ("escape", "enter", "down", "right", "down", "down", "enter", "k"):
            script(world, [(1, key), (1, "")])
        x, y, width, _ = slider.widget_box
        world.input.mouse_screen = x + width - 1, y  # Past the end of its track.
        script(world, [(1, "mouse_left")])
        assert (pressed, owner.on, owner.level, menu.focus) == ([1], True, 1, slider)
        assert world.input.bindings()["jump"][0] == "k"
        return [*frames, render(world).tobytes()]

    assert play(as_a_games) == play(lambda kind: kind)


@pytest.mark.parametrize("first", ["ui", "components.menu", "systems"])
def test_menu_is_one_class_whichever_module_is_imported_first(first, tmp_path):
    code = f"""
import ecs_dino.{first}
from ecs_dino.ui import *
from ecs_dino.systems import MenuSystem
assert MenuSystem.runs == (Menu,)
"""
    python("-c", code, cwd=tmp_path)
