"""Speech that types itself out."""

from typing import TYPE_CHECKING

from ecs_dino.checks import Point, function, positive, whole
from ecs_dino.ui.widget import Action, Control, Look, Rect, Widget

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_WIDEST = 280  # Units. A longer line is hard to read.
_BLINK = 0.8  # Seconds.


class Dialogue(Control):
    """A box that types its pages. Confirm or a click completes one, and then turns it.

    Escape skips to the end. It then hides itself.

    Args:
        pages: Each is a string, or a (speaker, string) pair. One that is too long is split.
        on_done: A function to call after the last, such as `app.pop`.
        speed: Characters a second.
        lines: How many the box holds, below the speaker's name.

    Attributes:
        text: What shows of the present page.
        speaker: Whose it is, or "".
    """

    is_modal_control = True

    def __init__(
        self, *pages: str | tuple[str, str], on_done: Action | None = None, speed: float = 45,
        lines: int = 3,
    ) -> None:  # fmt: skip
        super().__init__()
        self._pages = [("", page) if isinstance(page, str) else page for page in pages]
        if not pages or not all(map(_is_page, self._pages)):
            raise TypeError(
                f"A Dialogue takes strings or (speaker, string) pairs, got {pages!r:.80}."
            )
        self.on_done = on_done and function("A Dialogue's on_done", on_done)
        self.speed, self._lines = positive("speed", speed), whole("lines", lines)
        positive("lines", lines)
        self._has_names = any(speaker for speaker, _ in self._pages)
        self._seconds, self.speaker = 0.0, self._pages[0][0]

    def measure_widget(self, look: Look) -> Point:
        width = min(look.screen.width - 2 * look.padding, _WIDEST * look.unit)
        height = look.measure_text("\n".join("A" * (self._lines + self._has_names))).height
        return width, height + 2 * look.padding

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._inner = box.inset(look.padding, look.padding - look.unit)
        speaker, words = self._pages[0]
        lines = look.measure_text(words, wrap=self._inner.width).lines
        if rest := "".join(lines[self._lines :]):
            self._pages[:1] = (speaker, "".join(lines[: self._lines]).rstrip()), (speaker, rest)

    def tick_control(self, dt: float) -> None:
        self._seconds += dt
        self.speaker, words = self._pages[0]
        self.text = words[: int(self._seconds * self.speed + 1e-9)]

    def handle_modal_input(self, pressed: list[str], command: str | None) -> None:
        is_confirmed, words = command == "confirm" or "mouse_left" in pressed, self._pages[0][1]
        if is_confirmed and self.text != words:
            self._seconds = len(words) / self.speed
        elif is_confirmed and len(self._pages) > 1:
            self._pages, self._seconds = self._pages[1:], 0.0
        elif is_confirmed or command == "back":
            self.visible = False
            if self.on_done is not None:
                self.on_done()

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        (speaker, words), theme, inner, unit = self._pages[0], look.theme, self._inner, look.unit
        look.draw_panel(hud, self.widget_box)
        name = inner.aligned((inner.width, look.measure_text("A").height), 0, 1)
        look.draw_text(hud, speaker, name, theme.accent, "left")
        below = inner._replace(height=inner.height - self._has_names * (name.height + 3 * unit))
        height, typed = look.measure_text(words, wrap=inner.width).height, len(str(self.text))
        box = below.aligned((inner.width, height), 0, 1)
        look.draw_text(hud, words, box, theme.text, "left", wrap=inner.width, shown=typed)
        if self.text == words and self._seconds % _BLINK < _BLINK / 2:
            for row in range(3):
                x, y = inner.x + inner.width - (row + 1) * unit, inner.y + (row - 3) * unit
                hud.box(x, y, (2 * row + 1) * unit, unit, theme.accent, filled=True)


def _is_page(page: object) -> bool:
    return isinstance(page, tuple) and len(page) == 2 and all(isinstance(p, str) for p in page)
