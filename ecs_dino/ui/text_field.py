"""A line of text that the player writes."""

import itertools
import unicodedata
from typing import TYPE_CHECKING

from ecs_dino.assets.colors import Color
from ecs_dino.assets.rich_text import tr
from ecs_dino.assets.unicode import graphemes
from ecs_dino.checks import Point, function, positive, whole
from ecs_dino.input import Input
from ecs_dino.input.names import DIRECTIONS, TYPING_KEYS
from ecs_dino.ui.controls import Setting
from ecs_dino.ui.widget import BLINK, Action, Live, Look, Rect

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_LONGEST = 1000  # Characters.
_NOT_TEXT = "Cc", "Cs", "Zl", "Zp"


class TextField(Setting):
    """Sets a string: `TextField("Name", hero, "name")`. While it has the focus, typing goes to it.

    Left, right, Home, End, Delete and the mouse work its cursor. On a gamepad, A begins and ends
    spelling: up and down then change the letter at the cursor, and X deletes it.

    Args:
        text: As for `Toggle`, as are `owner`, `attribute`, `enabled` and `visible`.
        on_submit: A function for Enter, or for the end of spelling.
        max_length: In characters, up to 1,000. What is typed past it is dropped.
        width: Of the box, in px; by default that of about 14 letters. Longer text scrolls.

    Attributes:
        cursor: How many characters are before it.
    """

    def __init__(
        self, text: Live[str], owner: object, attribute: str, *, on_submit: Action | None = None,
        max_length: int = 20, width: float | None = None, enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(text, owner, attribute, enabled=enabled, visible=visible)
        if not isinstance(self.value, str):
            name = f"{type(owner).__name__}.{attribute}"
            raise TypeError(f"A TextField sets a string, but {name} is {self.value!r:.60}.")
        if not 0 < whole("max_length", max_length) <= _LONGEST:
            raise ValueError(f"max_length must be from 1 to {_LONGEST:,}, got {max_length}.")
        self.on_submit = on_submit and function("A TextField's on_submit", on_submit)
        self.max_length, self.cursor = max_length, len(self.value)
        self.width = None if width is None else positive("TextField width", width)
        self._is_spelling = self._is_clicked = self._has_focus = False
        self._seconds = self._shift = 0.0  # Since it changed; px by which it has scrolled.

    def _stops(self) -> list[int]:
        """Where the cursor may be: never between a letter and its accent."""
        return [*itertools.accumulate(map(len, graphemes(self.value)), initial=0)]

    def _beside(self, way: int) -> int:
        ahead = [each for each in self._stops()[::way] if (each - self.cursor) * way > 0]
        return ahead[0] if ahead else self.cursor

    def _replace(self, start: int, end: int, words: str) -> None:
        text = self.value[:start] + words + self.value[end:]
        if len(text) <= max(self.max_length, len(self.value)):
            before = self.value
            self._set(text)
            if self.value == text or self.value != before:  # A property may change or refuse it.
                self.cursor = max(end + len(self.value) - len(before), 0)
        self.cursor, self._seconds = min(self.cursor, len(self.value)), 0.0

    def handle_raw_input(self, actions: Input) -> None:
        self._is_clicked, self.cursor = False, min(self.cursor, len(self.value))
        if keys := TYPING_KEYS.intersection(actions.pressed_controls()):
            # Not by name, or the window would take these keys for the game's from then on.
            actions._presses.consume((key, 0) for key in keys)
            # Where WASD are labelled otherwise, the window presses their directions too.
            for name in DIRECTIONS:
                actions.consume(name, player=None)
        for character in actions.typed:
            self._is_spelling = False
            if character == "\b":
                self._replace(self._beside(-1), self.cursor, "")
            elif unicodedata.category(character) not in _NOT_TEXT:
                self._replace(self.cursor, self.cursor, character)
        if actions.consume("delete") or (self._is_spelling and actions.consume("pad_x", None)):
            at_end = self._is_spelling and self.cursor == len(self.value)
            self._replace(self._beside(-1) if at_end else self.cursor, self._beside(1), "")
        for name, place in (("home", 0), ("end", len(self.value))):
            self.cursor = place if actions.consume(name) else self.cursor
        if not self._is_spelling:
            self._is_spelling = actions.consume("pad_a", player=None)
        elif actions.consume("pad_b", player=None):
            self._is_spelling = False

    def handle_choose(self) -> None:
        self._is_spelling = False
        if self.on_submit is not None and not self._is_clicked:
            self.on_submit()

    def handle_adjust(self, way: int) -> bool:
        before, self.cursor, self._seconds = self.cursor, self._beside(way), 0.0
        return self._is_spelling or self.cursor != before

    def handle_vertical(self, way: int) -> bool:
        if self._is_spelling:
            letters = str(tr("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-' "))
            start, end = self.cursor, self._beside(1)
            now = letters.find(self.value[start:end] or "\0")
            self._replace(
                start, end, letters[(now - way) % len(letters) if now >= 0 else -(way > 0)]
            )
            self.cursor = min(start, len(self.value))
        return self._is_spelling

    def handle_pointer_held(self, pointer: Point, is_new: bool) -> None:
        x = pointer[0] - self._room.x + self._shift
        self.cursor = min(self._stops(), key=lambda stop: abs(self._reach(stop) - x))
        self._is_clicked, self._seconds = True, 0.0

    def tick_control(self, dt: float) -> None:
        self._seconds += dt

    def _reach(self, stop: int) -> float:
        return self._look.measure_text(self.value[:stop]).width if stop else 0

    def _value_width(self, look: Look) -> float:
        return self.width or 88 * look.unit

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._look, self._room = look, self._value_box.inset(3 * look.unit, 0)
        room = max(self._room.width - look.unit - self._is_spelling * look.text_size, 0)
        x, most = self._reach(self.cursor), max(self._reach(len(self.value)) - room, 0)
        self._shift = min(max(self._shift, x - room), x, most)

    def draw_widget(self, hud: "Canvas", look: Look, focus: object) -> None:
        self._has_focus = focus is self
        super().draw_widget(hud, look, self if self._has_focus else None)

    def _draw_value(self, hud: "Canvas", look: Look, box: Rect, color: Color) -> None:
        theme, unit, left = look.theme, look.unit, self._room.x - self._shift
        hud.box(*box, color if self._has_focus else theme.muted, filled=True)
        hud.box(*box.inset(unit, unit), theme.background, filled=True)
        with hud.clip(*box.inset(unit, unit)):
            look.draw_text(hud, self.value[:], box._replace(x=left), theme.text, "left")
            x = left + self._reach(self.cursor)
            if self._has_focus and self._is_spelling:
                hud.box(x, box.y + unit, 6 * unit, 2 * unit, color, filled=True)
            elif self._has_focus and self._seconds % BLINK < BLINK / 2:
                hud.box(x, box.y + 2 * unit, unit, box.height - 4 * unit, color, filled=True)
