"""What all widgets have in common."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from ecs_dino._checks import Point
from ecs_dino.assets.colors import Color
from ecs_dino.assets.text_layout import ALIGNMENTS
from ecs_dino.components.text import Text, TextSize
from ecs_dino.input import Input
from ecs_dino.ui.theme import Theme, nine_slice

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_T = TypeVar("_T")
# A value, or a function that is asked for it on every frame.
Live: TypeAlias = _T | Callable[[], _T]
Action = Callable[[], object]
_PIXEL_FONT, _LINES = 8, 22.5  # A screen holds about this many lines of the default text.


def now(value: Live[_T]) -> _T:
    return value() if callable(value) else value


def checked_action(name: str, action: Any) -> Any:
    if not callable(action):
        raise TypeError(f"{name} must be a function, such as app.quit with no (), got {action!r}.")
    return action


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def center(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    def inset(self, across: float, up: float) -> "Rect":
        return Rect(self.x + across, self.y + up, self.width - 2 * across, self.height - 2 * up)

    def placed(self, size: Point, across: float, up: float) -> "Rect":
        """A box of this size within it, at shares of the room to spare."""
        x, y = (self.width - size[0]) * across // 1, (self.height - size[1]) * up // 1
        return Rect(self.x + x, self.y + y, *size)


class Look:
    """A theme on a screen.

    Attributes:
        size: Of ordinary text.
        unit: One pixel of that text, as the pixel font would have it. Every gap is so many units.
    """

    def __init__(self, theme: Theme, screen: tuple[int, int]) -> None:
        self.theme, self.screen = theme, Rect(0, 0, *screen)
        self.size = theme.size or _PIXEL_FONT * max(round(screen[1] / _LINES / _PIXEL_FONT), 1)
        self.unit = max(round(self.size / _PIXEL_FONT), 1)
        self.padding = max(theme.border + 3, 10) * self.unit

    def measure(self, text: str, scale: float = 1, wrap: float | None = None) -> TextSize:
        font: Any = self.theme.font  # The Theme has made it hashable.
        return _measured(text, self.size * scale, font, wrap)

    def write(
        self, hud: "Canvas", text: str, box: Rect, color: Color, align: str = "center",
        scale: float = 1, **style: Any,
    ) -> None:  # fmt: skip
        size = self.measure(text, scale, style.get("wrap"))
        x, y, _, _ = box.placed(size[:2], ALIGNMENTS[align], 0.5)
        hud.text(
            text, x, y, color, self.size * scale, shadow=True, font=self.theme.font, align=align,
            **style,
        )  # fmt: skip

    def panel(self, hud: "Canvas", box: Rect) -> None:
        size = round(box.width), round(box.height)
        hud.image(nine_slice(self.theme._frame, self.theme.border, *size, self.unit), box.x, box.y)


@functools.lru_cache(maxsize=512)
def _measured(text: str, size: float, font: Any, wrap: float | None) -> TextSize:
    return Text(text, size=size, font=font, wrap=wrap, shadow=True).measure()


class Widget:
    """The type of every part of a Menu, for annotations. To draw your own, use a `Canvas`."""

    _stretches = False  # To the width of its Column.

    def __init__(self, *, visible: Live[bool] = True) -> None:
        self.visible = visible
        self._box = Rect(0, 0, 0, 0)

    @property
    def center(self) -> Point:
        """Where it is on the screen, once its Menu has had a step."""
        return self._box.center

    def _size(self, look: Look) -> Point:
        raise NotImplementedError

    def _place(self, look: Look, box: Rect) -> None:
        self._box = box

    def _draw(self, hud: "Canvas", look: Look, focus: "Widget | None") -> None:
        raise NotImplementedError

    def _shown(self) -> Iterator["Widget"]:
        """It, and all that shows within it."""
        yield self


class Control(Widget):
    """A widget that can have the focus."""

    _is_modal = False  # It takes all the input, and Escape too.

    def __init__(self, text: Live[str], enabled: Live[bool], visible: Live[bool]) -> None:
        super().__init__(visible=visible)
        self.text, self.enabled = text, enabled

    def _see(self, actions: Input, neighbours: list["Control"]) -> None:
        """Called before it is measured."""

    def _tick(self, dt: float) -> None:
        """Called on each step in which it has the focus."""

    def _take(self, pressed: list[str], command: str | None) -> None:
        """The step's input, while it is modal."""

    def _choose(self) -> None:
        """Confirm, or a click."""

    def _adjust(self, way: int) -> bool:
        """Left or right. Returns False if those move the focus."""
        return False

    def _drag(self, x: float, *, is_new: bool) -> None:
        """The mouse is held, and went down on it."""
