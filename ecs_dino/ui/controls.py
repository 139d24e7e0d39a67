"""Buttons, toggles and sliders."""

from typing import TYPE_CHECKING, Any

from ecs_dino.assets.colors import Color
from ecs_dino.checks import Point, finite, function, positive, unknown
from ecs_dino.ui.widget import Action, Control, Live, Look, Rect, Widget, current

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_TRACK = 60  # Units.


class Line(Control):
    """Words, and to their right a value if it has one."""

    fills_column_width = True

    def _value_width(self, look: Look) -> float:
        return 0

    def _draw_value(self, hud: "Canvas", look: Look, box: Rect, color: Color) -> None:
        pass

    def measure_widget(self, look: Look) -> Point:
        width, height, _ = look.measure_text(str(current(self.text)))
        value = self._value_width(look)
        return width + value + (24 if value else 12) * look.unit, height + 3 * look.unit

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._inner = box.inset(6 * look.unit, 0)
        self._value_box = self._inner.aligned((self._value_width(look), box.height), 1, 0)

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        theme, has_value = look.theme, self._value_box.width > 0
        color = theme.text if current(self.enabled) else theme.muted
        if self is focus:
            color = look.draw_highlight(hud, self.widget_box)
        align = "left" if has_value else "center"
        look.draw_text(hud, str(current(self.text)), self._inner, color, align)
        self._draw_value(hud, look, self._value_box, color)


class Button(Line):
    """Calls a function: `Button("Quit", app.quit)`.

    Args:
        text: A string, or a function that gives one.
        on_press: Takes no arguments.
        enabled: A truth, or a function that gives one. The focus passes over what is disabled.
        visible: Likewise.
    """

    def __init__(
        self, text: Live[str], on_press: Action, *, enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(text, enabled=enabled, visible=visible)
        self.on_press = function("A Button's on_press", on_press)

    def handle_choose(self) -> None:
        self.on_press()


class Setting(Line):
    """A line whose value is an attribute of some object."""

    def __init__(
        self, text: Live[str], owner: object, attribute: str, *, enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(text, enabled=enabled, visible=visible)
        if not hasattr(owner, attribute):
            known = [name for name in dir(owner) if not name.startswith("_")]
            raise unknown(f"attribute of {type(owner).__name__}:", attribute, known)
        self._owner, self._attribute = owner, attribute

    @property
    def value(self) -> Any:
        """That of the owner's attribute."""
        return getattr(self._owner, self._attribute)

    def _set(self, value: Any) -> None:
        if value != self.value:
            setattr(self._owner, self._attribute, value)


class Toggle(Setting):
    """Turns an attribute on and off: `Toggle("Fullscreen", app, "fullscreen")`.

    Args:
        text: As for `Button`, as are `enabled` and `visible`.
        owner: Any object. To act on a change, make the attribute a property.
        attribute: Its name.
    """

    def handle_choose(self) -> None:
        self._set(not self.value)

    def handle_adjust(self, way: int) -> bool:
        self._set(way > 0)
        return True

    def _value_width(self, look: Look) -> float:
        return 16 * look.unit

    def _draw_value(self, hud: "Canvas", look: Look, box: Rect, color: Color) -> None:
        theme, unit, is_on = look.theme, look.unit, bool(self.value)
        well = box.aligned((box.width, 7 * unit), 0, 0.5)
        hud.box(*well, theme.accent if is_on else theme.muted, filled=True)
        knob = well.inset(unit, unit).aligned((6 * unit, 5 * unit), is_on, 0)
        hud.box(*knob, theme.background, filled=True)


class Slider(Setting):
    """Sets a number: `Slider("Music", mixer, "music_volume")`.

    Args:
        text: As for `Toggle`, as are `owner`, `attribute`, `enabled` and `visible`.
        low: The value at the left.
        high: The value at the right.
        step: The values are this far apart; by default a tenth of the range. If `low` and `step`
            are ints, so is the value.
    """

    def __init__(
        self, text: Live[str], owner: object, attribute: str, low: float = 0.0, high: float = 1.0,
        step: float | None = None, *, enabled: Live[bool] = True, visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(text, owner, attribute, enabled=enabled, visible=visible)
        if finite("Slider low", low) >= finite("Slider high", high):
            raise ValueError(f"A Slider's low must be below its high, got {low} and {high}.")
        self._low, self._high, self._step = low, high, (high - low) / 10 if step is None else step
        positive("Slider step", self._step)
        finite(f"{type(owner).__name__}.{attribute}", self.value)
        self._is_gripped = False

    def _snap(self, value: float) -> None:
        snapped = round(self._low + round((value - self._low) / self._step) * self._step, 12)
        self._set(min(max(snapped, self._low), self._high))

    def handle_adjust(self, way: int) -> bool:
        self._snap(self.value + way * self._step)
        return True

    def handle_pointer_held(self, pointer: Point, is_new: bool) -> None:
        x, track = pointer[0], self._value_box
        if is_new:  # A click on its name must not turn the sound off.
            self._is_gripped = x >= track.x - track.height / 2
        if self._is_gripped:
            self._snap(self._low + (x - track.x) / track.width * (self._high - self._low))

    def _value_width(self, look: Look) -> float:
        return _TRACK * look.unit

    def _draw_value(self, hud: "Canvas", look: Look, box: Rect, color: Color) -> None:
        share = min(max((self.value - self._low) / (self._high - self._low), 0), 1)
        track = box.aligned((box.width, 3 * look.unit), 0, 0.5)
        hud.box(*track, look.theme.muted, filled=True)
        hud.box(*track._replace(width=track.width * share), look.theme.accent, filled=True)
        hud.box(*box.aligned((3 * look.unit, 7 * look.unit), share, 0.5), color, filled=True)
