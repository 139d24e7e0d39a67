"""Widgets that only show something."""

from typing import TYPE_CHECKING

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.checks import Point, finite, positive
from ecs_dino.ui.widget import Live, Look, Widget, current

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas


class Label(Widget):
    """Words, on one line or several. Those too wide for the screen are wrapped.

    Args:
        text: A string, or a function that gives what to show: `lambda: f"{score.points} points"`.
        scale: Multiplies the theme's size of text. Above 1 it is a heading, in the accent colour.
        color: By default the theme's.
        visible: A truth, or a function that gives one.
    """

    def __init__(
        self, text: Live[object], *, scale: float = 1, color: Color | None = None,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(visible=visible)
        self.text, self.scale = text, positive("Label scale", scale)
        self.color = None if color is None else checked_color("Label color", color)

    def _wrap(self, look: Look) -> float | None:
        room = max(look.screen.width - 4 * look.padding, look.text_size)
        return room if look.measure_text(str(current(self.text)), self.scale).width > room else None

    def measure_widget(self, look: Look) -> Point:
        width, height, _ = look.measure_text(str(current(self.text)), self.scale, self._wrap(look))
        return width, height + (4 * look.unit if self.scale > 1 else 0)

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        color = self.color or (look.theme.accent if self.scale > 1 else look.theme.text)
        text = str(current(self.text))
        look.draw_text(hud, text, self.widget_box, color, scale=self.scale, wrap=self._wrap(look))


class Bar(Widget):
    """How full something is: `Bar(lambda: health.points, 5)`.

    Args:
        value: A number, or a function that gives one.
        maximum: Likewise.
        width: In px; by default that of about ten letters.
        color: By default the theme's accent.
        visible: A truth, or a function that gives one.
    """

    def __init__(
        self, value: Live[float], maximum: Live[float] = 1.0, *, width: float | None = None,
        color: Color | None = None, visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(visible=visible)
        self.value, self.maximum = value, maximum
        self.width = None if width is None else positive("Bar width", width)
        self.color = None if color is None else checked_color("Bar color", color)

    @property
    def share(self) -> float:
        """From 0 to 1."""
        value = finite("Bar value", current(self.value))
        most = finite("Bar maximum", current(self.maximum))
        return min(max(value / most, 0.0), 1.0) if most > 0 else 0.0

    def measure_widget(self, look: Look) -> Point:
        return self.width or 60 * look.unit, 7 * look.unit

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        well = self.widget_box.inset(look.unit, look.unit)
        hud.box(*self.widget_box, look.theme.muted, filled=True)
        hud.box(*well, look.theme.background, filled=True)
        filled = well._replace(width=well.width * self.share)
        hud.box(*filled, self.color or look.theme.accent, filled=True)
