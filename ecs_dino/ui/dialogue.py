"""Speech that types itself out."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ecs_dino.assets.rich_text import part_of
from ecs_dino.checks import Point, function, positive, whole
from ecs_dino.input import Input
from ecs_dino.ui.items import ItemList
from ecs_dino.ui.widget import BLINK, Action, Control, Look, Rect, Widget

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_WIDEST = 280  # Units. A longer line is hard to read.
_MOST_ROWS = 5  # Of choices.
_WAYS = {"up": 1, "down": -1}


class Dialogue(Control):
    """A box that types its pages. Confirm or a click completes one, and then turns it.

    Escape skips to the end, or to the choices. It then hides itself.

    Args:
        pages: Each is a string, or a (speaker, string) pair. One that is too long is split.
        on_done: A function to call after the last, such as `app.pop`.
        speed: Characters a second.
        lines: How many the box holds, below the speaker's name.
        choices: The answers to the last page, each with a function or None. That of the one that
            is chosen is called after `on_done`.

    Attributes:
        text: What shows of the present page.
        speaker: Whose it is, or "".
    """

    is_modal_control = True

    def __init__(
        self, *pages: str | tuple[str, str], on_done: Action | None = None, speed: float = 45,
        lines: int = 3, choices: Mapping[str, Action | None] | None = None,
    ) -> None:  # fmt: skip
        super().__init__()
        self._pages = [("", page) if isinstance(page, str) else page for page in pages]
        if not pages or not all(map(_is_page, self._pages)):
            raise TypeError(
                f"A Dialogue takes strings or (speaker, string) pairs, got {pages!r:.80}."
            )
        if not isinstance(choices, Mapping | None):
            raise TypeError(
                f"choices must be a dict from answers to functions, got {choices!r:.80}."
            )
        self.on_done = on_done and function("A Dialogue's on_done", on_done)
        self.speed, self._lines = positive("speed", speed), whole("lines", lines)
        positive("lines", lines)
        answers = [(k, f and function(f"choices[{k!r}]", f)) for k, f in (choices or {}).items()]
        rows = min(len(answers), _MOST_ROWS) or 1
        self._answers = ItemList(answers, label=lambda answer: answer[0], rows=rows)
        self._has_names = any(speaker for speaker, _ in self._pages)
        self._seconds, self.speaker = 0.0, self._pages[0][0]
        # The box holds `_whole[_start:_end]`, of the first page.
        self._whole, self._start, self._end, self._words = "", 0, 0, ""
        self._pointer = 0.0, 0.0

    @property
    def _is_last(self) -> bool:
        return len(self._pages) == 1 and self._end == len(self._whole)

    @property
    def _is_asking(self) -> bool:
        return self._answers.item is not None and self._is_last and self.text == self._words

    def prepare_control(self, actions: Input, controls: Sequence[Control]) -> None:
        self._input = actions

    def pick_option(self, text: str) -> bool:
        return self._is_asking and self._answers.pick_option(text)

    def measure_widget(self, look: Look) -> Point:
        width = min(look.screen.width - 2 * look.padding, _WIDEST * look.unit)
        height = look.measure_text("\n".join("A" * (self._lines + self._has_names))).height
        return width, height + 2 * look.padding

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._inner, self._look = box.inset(look.padding, look.padding - look.unit), look
        self._fill()
        if isinstance(answers := self._answers.items, list) and answers:
            widest = max(look.measure_text(str(answer)).width for answer, _ in answers)
            edge, height = look.padding // 2, look.size_of(self._answers)[1]
            width = min(widest + 13 * look.unit, box.width - 2 * edge)
            y = box.y + box.height + look.unit + edge  # Above the box, if there is room.
            y = y if y + height + edge <= look.screen.height else box.y - look.unit - edge - height
            self._answers.place_widget(
                look, Rect(box.x + box.width - width - edge, y, width, height)
            )

    def _fill(self) -> None:
        """Take as much of the page as the box holds. In a new language, the page starts again."""
        if (whole := str(self._pages[0][1])) != self._whole:
            self._whole, self._start = whole, 0
        rest = part_of(whole, self._start, len(whole))
        lines = self._look.measure_text(rest, wrap=self._inner.width).lines
        self._end = self._start + len(held := "".join(lines[: self._lines]))
        self._words = part_of(rest, 0, len(held if self._end == len(whole) else held.rstrip()))

    def _turn(self) -> None:
        is_spent = self._end == len(self._whole)
        self._pages, self._start = self._pages[is_spent:], 0 if is_spent else self._end
        self._seconds = 0.0
        self._fill()

    def tick_control(self, dt: float) -> None:
        self._seconds += dt
        self.speaker = str(self._pages[0][0])
        self.text = self._words[: int(self._seconds * self.speed + 1e-9)]

    def handle_modal_input(self, pressed: list[str], command: str | None) -> None:
        is_confirmed = command == "confirm" or "mouse_left" in pressed
        if self._is_asking:
            self._ask(command, "mouse_left" in pressed)
        elif is_confirmed and self.text != self._words:
            self._seconds = len(self._words) / self.speed
        elif is_confirmed and not self._is_last:
            self._turn()
        elif command == "back" and self._answers.item is not None:
            while not self._is_last:
                self._turn()
            self._seconds = len(self._words) / self.speed
        elif is_confirmed or command == "back":
            self._close(None)
        self._pointer = self._input.mouse_screen

    def _ask(self, command: str | None, is_clicked: bool) -> None:
        answers, actions = self._answers, self._input
        pointer, is_over = actions.mouse_screen, answers.widget_box.contains(*actions.mouse_screen)
        answers.handle_raw_input(actions)
        if is_over and (pointer != self._pointer or actions.scroll or is_clicked):
            answers.handle_pointer_over(pointer, actions.scroll)
        if command in _WAYS:
            actions.consume(command, player=None)
            answers.value = (answers.value - _WAYS[command]) % len(answers._all())
        elif command == "confirm" or (is_clicked and answers._point_at(pointer)):
            self._close(answers.item[1])

    def _close(self, answer: Action | None) -> None:
        self.visible = False
        for action in filter(None, (self.on_done, answer)):
            action()

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        words, theme, inner, unit = self._words, look.theme, self._inner, look.unit
        look.draw_panel(hud, self.widget_box)
        name = inner.aligned((inner.width, look.measure_text("A").height), 0, 1)
        look.draw_text(hud, str(self._pages[0][0]), name, theme.accent, "left")
        below = inner._replace(height=inner.height - self._has_names * (name.height + 3 * unit))
        height, typed = look.measure_text(words, wrap=inner.width).height, len(str(self.text))
        box = below.aligned((inner.width, height), 0, 1)
        look.draw_text(hud, words, box, theme.text, "left", wrap=inner.width, shown=typed)
        if self._is_asking:
            look.draw_panel(hud, self._answers.widget_box.inset(*[-(look.padding // 2)] * 2))
            self._answers.draw_widget(hud, look, self._answers)
        elif self.text == words and self._seconds % BLINK < BLINK / 2:
            for row in range(3):
                x, y = inner.x + inner.width - (row + 1) * unit, inner.y + (row - 3) * unit
                hud.box(x, y, (2 * row + 1) * unit, unit, theme.accent, filled=True)


def _is_page(page: object) -> bool:
    return isinstance(page, tuple) and len(page) == 2 and all(isinstance(p, str) for p in page)
