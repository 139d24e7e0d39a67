"""Menus are laid out, get their input, and are drawn."""

from typing import TYPE_CHECKING

from ecs_dino import System
from ecs_dino.audio import Sound
from ecs_dino.input import Input
from ecs_dino.systems import RenderSystem
from ecs_dino.ui import Control, Look, Rect, Theme

from ..components.menu import Menu

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_PLAIN = Theme()
_MARGIN = 6  # Units, from the edge of the screen.
_WAYS = {"up": (1, 1), "down": (1, -1), "left": (0, -1), "right": (0, 1)}  # Axis and sign.
_ACTIONS = ("confirm", *_WAYS)
# The default controls work however the actions are bound, so that no choice locks a player out.
_FIXED = {name: Input().bindings()[name] for name in _ACTIONS} | {"back": ("escape", "pad_b")}
_FIRST_REPEAT, _NEXT_REPEAT = 0.35, 0.08  # Seconds.


class MenuSystem(System):
    """Gives the input to the newest `Menu` that has any use for it, and draws them all on the HUD.

    It consumes the presses that it uses, so list it before the systems that read input.

    Args:
        theme: By default the App's, or else a plain dark one.
    """

    runs = (Menu,)
    presentation = True

    def __init__(self, theme: Theme | None = None) -> None:
        if not isinstance(theme, Theme | None):
            raise TypeError(f"theme must be a Theme(...), got {theme!r}.")
        self.theme = theme

    def process(self, dt: float) -> None:
        if (menu := self._active()) is not None:
            _lay_out(menu, look := self._look(), self.world.input)
            _respond(menu, look.theme, self.world.input, dt)

    def draw(self, canvas: "Canvas") -> None:
        """Called once a frame."""
        for _, menu in self.world.query(Menu):
            _lay_out(menu, look := self._look(), self.world.input)
            if menu.background:
                canvas.hud.box(*look.screen, menu.background, filled=True)
            focus = menu.focus if menu is self._active() else None
            menu._column.draw_widget(canvas.hud, look, focus)

    def _active(self) -> Menu | None:
        for _, menu in reversed(self.world.query(Menu)):
            if menu.on_back is not None or menu.choosable_controls():
                return menu
        return None

    def _look(self) -> Look:
        return Look(self.theme or _PLAIN, RenderSystem.of(self.world).size)


def _lay_out(menu: Menu, look: Look, actions: Input) -> None:
    """Give every widget its box, and keep the focus on a control that can have it."""
    controls = [each for each in menu.widgets_on_show() if isinstance(each, Control)]
    for control in controls:
        control.prepare_control(actions, controls)
    _keep_focus(menu, controls)
    room = look.screen.inset(_MARGIN * look.unit, _MARGIN * look.unit)
    x, y, width, height = room.aligned(look.size_of(menu._column), *menu.anchor)
    menu._column.place_widget(look, Rect(x + menu.offset[0], y + menu.offset[1], width, height))


def _keep_focus(menu: Menu, controls: list[Control]) -> None:
    """A modal control borrows the focus. Any other that loses it leaves it to a neighbour."""
    focus, choices = menu.focus, menu.choosable_controls()
    if focus is not None and focus.is_modal_control:
        focus = menu._focus_before_modal
    if focus not in choices:
        neighbours = _neighbours(focus, controls if focus in controls else menu._controls)
        focus = next((each for each in (*neighbours, *choices) if each in choices), None)
    menu._controls, menu._focus_before_modal = controls, focus
    menu.focus = next((each for each in choices if each.is_modal_control), focus)


def _neighbours(focus: Control | None, controls: list[Control]) -> list[Control]:
    """Those after it, and then those before it, with the nearest first."""
    if focus is None or focus not in controls:
        return []
    place = controls.index(focus)
    return controls[place:] + controls[place::-1]


def _respond(menu: Menu, theme: Theme, actions: Input, dt: float) -> None:
    """A press is consumed before the game's function is called, which may change the scene."""
    before = (focus := menu.focus), getattr(focus, "value", None)
    if focus is not None:
        focus.handle_raw_input(actions)
    command, names = _read_command(menu, actions, pressed := actions.pressed_controls(), dt)
    if focus is not None and focus.is_modal_control:
        menu._repeating = None
        _consume(actions, ["mouse_left"] if command in _WAYS else ["mouse_left", *names])
        focus.handle_modal_input(pressed, command)
    elif command == "back" and menu.on_back is not None:
        _consume(actions, names)
        menu.on_back()
    elif focus is not None and (command == "confirm" or _follow_pointer(menu, actions)):
        _consume(actions, names if command == "confirm" else [])
        _play(theme.choose_sound)
        (menu.focus or focus).handle_choose()
    elif focus is not None:
        if command in _WAYS and _steer(menu, focus, *_WAYS[command]):
            _consume(actions, names)
        if before != (menu.focus, getattr(menu.focus, "value", None)):
            _play(theme.move_sound)
    if focus is not None:
        focus.tick_control(dt)


def _consume(actions: Input, names: list[str]) -> None:
    for name in names:
        actions.consume(name, player=None)


def _read_command(
    menu: Menu, actions: Input, pressed: list[str], dt: float
) -> tuple[str | None, list[str]]:
    """This step's "confirm", "back" or direction, and the presses that gave it.

    A direction that the menu has used repeats while it is held.
    """
    if menu._repeating is not None and not actions.is_consumed(menu._repeating[1], player=None):
        menu._repeating = None
    # A stick that is pushed at a slant must not go sideways too.
    is_tilted = menu._repeating is not None and menu._repeating[1].startswith("stick_")
    command, names = _new_press(actions, pressed)
    if command is not None and not (is_tilted and names[0].startswith("stick_")):
        menu._repeating = (command, names[0]) if command in _WAYS else None
        menu._until_repeat = _FIRST_REPEAT
        return command, names
    if menu._repeating is None:
        return None, []
    menu._until_repeat -= dt
    if menu._until_repeat > 0:
        return None, []
    menu._until_repeat += _NEXT_REPEAT
    return menu._repeating[0], []


def _new_press(actions: Input, pressed: list[str]) -> tuple[str | None, list[str]]:
    """A command that was given in this step, and the controls or the action that gave it."""
    for command, controls in _FIXED.items():
        if names := [control for control in pressed if control in controls]:
            return command, names
    if "mouse_left" in pressed:  # It points, whatever it is bound to.
        return None, []
    return next(((name, [name]) for name in _ACTIONS if actions.pressed(name)), (None, []))


def _follow_pointer(menu: Menu, actions: Input) -> bool:
    """Hover and drag, and return whether a control was clicked."""
    pointer = actions.mouse_screen
    has_moved, menu._pointer = menu._pointer not in (None, pointer), pointer
    choices = menu.choosable_controls()
    under = next((each for each in choices if each.widget_box.contains(*pointer)), None)
    is_over_menu = under is not None or menu._column.widget_box.contains(*pointer)
    if is_new := is_over_menu and actions.consume("mouse_left"):
        menu._gripped = under
    elif not actions.is_consumed("mouse_left"):
        menu._gripped = None
    if menu._gripped is not None:
        menu.focus = menu._gripped
        menu._gripped.handle_pointer_held(pointer, is_new)
    elif under is not None and (has_moved or actions.scroll):  # Else the keys keep the focus.
        menu.focus = under
        under.handle_pointer_over(pointer, actions.scroll)
    return is_new and under is not None


def _steer(menu: Menu, focus: Control, axis: int, sign: int) -> bool:
    """Focus the nearest control that way, or else wrap round. False if it did nothing."""
    if focus.handle_vertical(sign) if axis else focus.handle_adjust(sign):
        return True
    ranked = []
    for place, other in enumerate(menu.choosable_controls()):
        ahead = sign * (other.center[axis] - focus.center[axis])
        aside = abs(other.center[1 - axis] - focus.center[1 - axis])
        is_level = abs(other.center[1] - focus.center[1]) < focus.widget_box.height / 2
        if other is not focus and is_level == (axis == 0):
            ranked.append((ahead < 0, ahead, aside, place, other))
    menu.focus = min(ranked)[-1] if ranked else focus
    return bool(ranked)


def _play(sound: Sound | None) -> None:
    if sound is not None:
        sound.play()
