"""What a widget is written on, whether it is ours or a game's."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from ecs_dino.assets.colors import Color, rgba
from ecs_dino.assets.rich_text import Styles, in_theme, styles_of
from ecs_dino.assets.text_layout import ALIGNMENTS
from ecs_dino.checks import Point, non_negative, point, unknown
from ecs_dino.components.text import Text, TextSize
from ecs_dino.input import Input
from ecs_dino.ui.theme import Theme, nine_slice

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_T = TypeVar("_T")
# A value, or a function that is asked for it on every frame.
Live: TypeAlias = _T | Callable[[], _T]
Action = Callable[[], object]
BLINK = 0.8  # Seconds.
_GLOW = 48  # The alpha of the accent behind what has the focus.
_PIXEL_FONT, _LINES = 8, 22.5  # A screen holds about this many lines of the default text.


def current(value: Live[_T]) -> _T:
    """Read an argument that may be a function, as `text`, `visible` and `enabled` may."""
    return value() if callable(value) else value


class Rect(NamedTuple):
    """A rectangle on the screen, in px. `hud.box(*rect)` draws it.

    Args:
        x: Its left edge.
        y: Its bottom edge.
        width: To the right from there.
        height: Up from there.
    """

    x: float
    y: float
    width: float
    height: float

    @property
    def center(self) -> Point:
        """Its middle."""
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is in it. Its right and top edges are not."""
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    def inset(self, across: float, up: float) -> "Rect":
        """Without a margin of `across` at the left and right, and `up` at the bottom and top."""
        return Rect(self.x + across, self.y + up, self.width - 2 * across, self.height - 2 * up)

    def aligned(self, size: Point, across: float, up: float) -> "Rect":
        """A Rect of this size within it: (0, 0) is at the bottom left, and (1, 1) the top right."""
        x, y = (self.width - size[0]) * across // 1, (self.height - size[1]) * up // 1
        return Rect(self.x + x, self.y + y, *size)


class Look:
    """A theme on a screen. A widget is handed one, to measure and draw as the others do.

    Args:
        theme: Also an attribute.
        screen: Its width and height. As an attribute, it is a `Rect`.

    Attributes:
        text_size: Of ordinary text, in px.
        unit: One pixel of that text, as the pixel font would have it. Gaps and borders that are
            so many units suit any screen.
        padding: From the edge of a panel to what it holds, in px.
    """

    def __init__(self, theme: Theme, screen: tuple[int, int]) -> None:
        self.theme, self.screen = theme, Rect(0, 0, *screen)
        self.text_size = theme.size or _PIXEL_FONT * max(round(screen[1] / _LINES / _PIXEL_FONT), 1)
        self.unit = max(round(self.text_size / _PIXEL_FONT), 1)
        self.padding = max(theme.border + 3, 10) * self.unit

    def size_of(self, widget: "Widget") -> Point:
        """What a widget's `measure_widget` gives, checked."""
        name = f"The size from {type(widget).__name__}.measure_widget"
        width, height = point(name, widget.measure_widget(self))
        return non_negative(name, width), non_negative(name, height)

    def measure_text(self, text: str, scale: float = 1, wrap: float | None = None) -> TextSize:
        """The `width`, `height` and `lines` of what `draw_text` would draw."""
        font: Any = self.theme.font  # The Theme has made it hashable.
        return _measured(text := str(text), styles_of(text), self.text_size * scale, font, wrap)

    def draw_text(
        self, hud: "Canvas", text: str, box: Rect, color: Color, align: str = "center",
        scale: float = 1, *, wrap: float | None = None, shown: float | None = None,
    ) -> None:  # fmt: skip
        """Words in the theme's font, halfway up a box. The rest is as for `Label` and `Text`."""
        size = self.measure_text(text, scale, wrap)
        x, y, _, _ = box.aligned(size[:2], ALIGNMENTS[checked_alignment(align)], 0.5)
        hud.text(
            in_theme(str(text), self.theme), x, y, color, self.text_size * scale, shadow=True,
            font=self.theme.font, align=align, wrap=wrap, shown=shown,
        )  # fmt: skip

    def draw_highlight(self, hud: "Canvas", box: Rect) -> Color:
        """The glow behind what has the focus. It returns the colour for the words on it."""
        hud.box(*box, (*rgba("accent", self.theme.accent)[:3], _GLOW), filled=True)
        return self.theme.accent

    def draw_panel(self, hud: "Canvas", box: Rect) -> None:
        """The theme's nine-slice panel."""
        size = round(box.width), round(box.height)
        hud.image(nine_slice(self.theme._frame, self.theme.border, *size, self.unit), box.x, box.y)


def checked_alignment(align: str) -> str:
    if align not in ALIGNMENTS:
        raise unknown("alignment", align, ALIGNMENTS)
    return align


@functools.lru_cache(maxsize=512)
def _measured(text: str, styles: Styles, size: float, font: Any, wrap: float | None) -> TextSize:
    return Text(text, size=size, font=font, wrap=wrap, shadow=True).measure()


# Games subclass our widgets. The hooks have long names so that none is taken for a game's own
# `draw`, `size` or `box`.
class Widget:
    """A part of a Menu. For one of your own, define `measure_widget` and `draw_widget`.

    One that holds others also defines `child_widgets` and `place_widget`.

    Args:
        visible: A truth, or a function that gives one. Also an attribute.

    Attributes:
        widget_box: The `Rect` that it has been given.
        fills_column_width: Set it on the class, to be as wide as the Column that holds it.
    """

    widget_box = Rect(0, 0, 0, 0)
    fills_column_width = False

    def __init__(self, *, visible: Live[bool] = True) -> None:
        self.visible = visible

    @property
    def center(self) -> Point:
        """Where it is on the screen, once its Menu has had a step."""
        return self.widget_box.center

    def measure_widget(self, look: Look) -> Point:
        """The width and height that it needs, in px. It may be asked many times in a frame."""
        raise _missing(self, "measure_widget(self, look), which returns its width and height")

    def place_widget(self, look: Look, box: Rect) -> None:
        """Keep `box` as `widget_box`. Extend it to call the `place_widget` of each child."""
        if type(self).place_widget is Widget.place_widget and self.child_widgets():
            raise _missing(self, "place_widget(self, look, box), which places its children")
        self.widget_box = box

    def draw_widget(self, hud: "Canvas", look: Look, focus: "Widget | None") -> None:
        """Draw it in `widget_box`, and then any children. `focus` is the control to highlight."""
        raise _missing(self, "draw_widget(self, hud, look, focus)")

    def child_widgets(self) -> Sequence["Widget"]:
        """Those directly within it that are visible now. The Menu finds its controls this way."""
        return ()


def _missing(widget: Widget, hook: str) -> NotImplementedError:
    return NotImplementedError(f"{type(widget).__name__} must define {hook}.")


class Control(Widget):
    """A widget that can have the focus. Define the hooks for the input that it takes.

    If it has a `value`, the theme's `move_sound` plays when a key or the pointer changes that.

    Args:
        text: What `Menu.find` and `testing.choose` know it by. Like the next two, it may be a
            function, and is also an attribute.
        enabled: The focus passes over what is disabled.
        visible: Whether it shows.

    Attributes:
        is_modal_control: While this is true it holds the focus, and all input, Escape included,
            goes to `handle_modal_input`. Confirm, back and a click are consumed for it.
    """

    is_modal_control = False

    def __init__(
        self, text: Live[str] = "", *, enabled: Live[bool] = True, visible: Live[bool] = True
    ) -> None:
        super().__init__(visible=visible)
        self.text, self.enabled = text, enabled

    def prepare_control(self, actions: Input, controls: Sequence["Control"]) -> None:
        """Called before it is measured, with `world.input` and all its Menu's visible controls."""

    def handle_choose(self) -> None:
        """Confirm, or a click."""

    def handle_adjust(self, way: int) -> bool:
        """Left (-1) or right (1). Return True if it was used, or else it moves the focus."""
        return False

    def handle_vertical(self, way: int) -> bool:
        """Up (1) or down (-1), likewise."""
        return False

    def handle_raw_input(self, actions: Input) -> None:
        """Called before the Menu reads a step's input. What this consumes is not a command."""

    def handle_pointer_over(self, pointer: Point, scroll: float) -> None:
        """The pointer has moved over it, or the wheel has turned there by `scroll` clicks."""

    def pick_option(self, text: str) -> bool:
        """For `testing.choose`, if it holds several choices: point at this one, or return False."""
        return False

    def handle_pointer_held(self, pointer: Point, is_new: bool) -> None:
        """The mouse button went down on it, in this step if `is_new`, and is still held."""

    def handle_modal_input(self, pressed: list[str], command: str | None) -> None:
        """A step's `Input.pressed_controls()`, and its "confirm", "back" or direction, if any."""

    def tick_control(self, dt: float) -> None:
        """Called after the input, on each step in which it has the focus."""
