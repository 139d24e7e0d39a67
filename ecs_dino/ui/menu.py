"""Widgets on the screen, and the focus that moves among them."""

from typing import TYPE_CHECKING, Any, Self

from ecs_dino._checks import Point, fraction, point, unknown
from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.audio import Sound
from ecs_dino.input import Input
from ecs_dino.ui.commands import Commands
from ecs_dino.ui.groups import Column
from ecs_dino.ui.widget import Action, Control, Look, Rect, Widget, checked_action, now

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_WAYS = {"left": (0, -1), "right": (0, 1), "down": (1, -1), "up": (1, 1)}  # Axis and sign.
_MARGIN = 6  # Units, from the edge of the screen.


class Menu:
    """A column of widgets on the screen. Spawn it as a component, or give it to an App as a scene.

    One with nothing to choose is a HUD. Of a world's other Menus, the newest gets the input.
    Hashes, snapshots and saves leave it out.

    Args:
        widgets: From top to bottom. A string stands for a `Label`.
        anchor: Where it is, as shares of the screen: (0, 1) is the top left corner.
        offset: Moves it from there, in px.
        background: A colour for the whole screen behind it. One with an alpha veils the game.
        on_back: A function for Escape and the gamepad's B, such as `app.pop`.

    Attributes:
        focus: The control that Confirm would choose, or None. It can be set.
    """

    presentation, saved = True, False

    def __init__(
        self, *widgets: Widget | str, anchor: Point = (0.5, 0.5), offset: Point = (0, 0),
        background: Color | None = None, on_back: Action | None = None,
    ) -> None:  # fmt: skip
        across, up = (fraction("Menu anchor", share) for share in point("Menu anchor", anchor))
        align = "left" if across == 0 else "right" if across == 1 else "center"
        self._column = Column(*widgets, align=align)
        self.anchor, self.offset = (across, up), point("Menu offset", offset)
        self.background = background and checked_color("Menu background", background)
        self.on_back = on_back and checked_action("A Menu's on_back", on_back)
        self.focus: Control | None = None
        self._commands = Commands()
        self._pointer: Point | None = None
        self._gripped: Control | None = None

    def find(self, text: str) -> Any:
        """The widget on show that has this text."""
        shown = [each for each in self._column._shown() if hasattr(each, "text")]
        texts = [str(now(each.text)) for each in shown]
        if text not in texts:
            raise unknown("widget", text, texts)
        return shown[texts.index(text)]

    def _controls(self) -> list[Control]:
        return [each for each in self._column._shown() if isinstance(each, Control)]

    def _choices(self) -> list[Control]:
        return [each for each in self._controls() if now(each.enabled)]

    @property
    def _takes_escape(self) -> bool:
        return self.on_back is not None or any(each._is_modal for each in self._choices())

    def _lay_out(self, look: Look, actions: Input) -> None:
        controls, choices = self._controls(), self._choices()
        for control in controls:
            control._see(actions, controls)
        if self.focus not in choices:
            self.focus = choices[0] if choices else None
        self.focus = next((each for each in choices if each._is_modal), self.focus)
        room = look.screen.inset(_MARGIN * look.unit, _MARGIN * look.unit)
        x, y, width, height = room.placed(self._column._size(look), *self.anchor)
        self._column._place(look, Rect(x + self.offset[0], y + self.offset[1], width, height))

    def _draw(self, hud: "Canvas", look: Look, *, has_input: bool) -> None:
        if self.background:
            hud.box(*look.screen, self.background, filled=True)
        self._column._draw(hud, look, self.focus if has_input else None)

    def _respond(self, look: Look, actions: Input, dt: float) -> None:
        focus, command = self.focus, self._commands.read(actions, dt)
        before = focus, getattr(focus, "value", None)
        if focus is not None and focus._is_modal:
            self._commands.forget()
            focus._take(actions.pressed_controls(), command)
        elif command == "back" and self.on_back is not None:
            self.on_back()
        elif focus is not None and (command == "confirm" or self._is_clicked(actions)):
            _play(look.theme.choose_sound)
            (self.focus or focus)._choose()
        elif focus is not None:
            if command in _WAYS:
                self._steer(focus, *_WAYS[command])
            if before != (self.focus, getattr(self.focus, "value", None)):
                _play(look.theme.move_sound)
        if focus is not None:
            focus._tick(dt)

    def _is_clicked(self, actions: Input) -> bool:
        """Also hovers and drags. A pointer that lies still leaves the focus to the keys."""
        pointer, is_new = actions.mouse_screen, actions.pressed("mouse_left")
        has_moved, self._pointer = self._pointer not in (None, pointer), pointer
        under = next((each for each in self._choices() if each._box.holds(*pointer)), None)
        self._gripped = under if is_new else self._gripped if actions.held("mouse_left") else None
        if self._gripped is not None:
            self.focus = self._gripped
            self._gripped._drag(pointer[0], is_new=is_new)
        elif has_moved and under is not None:
            self.focus = under
        return is_new and under is not None

    def _steer(self, focus: Control, axis: int, sign: int) -> None:
        """To the nearest control that way, or else round to the farthest the other way."""
        if axis == 0 and focus._adjust(sign):
            return
        ranked = []
        for place, other in enumerate(self._choices()):
            ahead = sign * (other.center[axis] - focus.center[axis])
            aside = abs(other.center[1 - axis] - focus.center[1 - axis])
            is_level = abs(other.center[1] - focus.center[1]) < focus._box.height / 2
            if other is not focus and is_level == (axis == 0):
                ranked.append((ahead < 0, ahead, aside, place, other))
        self.focus = min(ranked)[-1] if ranked else focus

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _play(sound: Sound | None) -> None:
    if sound is not None:
        sound.play()
