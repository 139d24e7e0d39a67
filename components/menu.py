"""Widgets on the screen."""

from collections.abc import Callable, Iterator
from typing import Any, Self

from ecs_dino.assets import Color, rgba
from ecs_dino.checks import Point, fraction, function, point, unknown
from ecs_dino.ui import Column, Control, Widget, current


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
        background: Color | None = None, on_back: Callable[[], object] | None = None,
    ) -> None:  # fmt: skip
        across, up = (fraction("Menu anchor", share) for share in point("Menu anchor", anchor))
        align = "left" if across == 0 else "right" if across == 1 else "center"
        self._column = Column(*widgets, align=align)
        self.anchor, self.offset = (across, up), point("Menu offset", offset)
        if background:
            rgba("Menu background", background)
            background = background if isinstance(background, str) else tuple(background)
        self.background = background
        self.on_back = on_back and function("A Menu's on_back", on_back)
        self.focus: Control | None = None
        # What MenuSystem remembers between steps.
        self._controls: list[Control] = []  # Those that were on show.
        self._focus_before_modal: Control | None = None
        self._repeating: tuple[str, str] | None = None  # A held direction, and what gave it.
        self._until_repeat = 0.0  # Seconds.
        self._pointer: Point | None = None
        self._gripped: Control | None = None  # The mouse button went down on it.

    def find(self, text: str) -> Any:
        """The widget on show that has this text."""
        shown = [each for each in self.widgets_on_show() if hasattr(each, "text")]
        texts = [str(current(each.text)) for each in shown]
        if (text := str(text)) not in texts:
            raise unknown("widget", text, texts)
        return shown[texts.index(text)]

    def widgets_on_show(self) -> list[Widget]:
        """Every visible widget, at any depth, each before those that it holds."""
        return list(_within(self._column))

    def choosable_controls(self) -> list[Control]:
        """The controls that are visible and enabled."""
        shown = self.widgets_on_show()
        return [each for each in shown if isinstance(each, Control) and current(each.enabled)]

    def has_use_for_escape(self) -> bool:
        """Whether it has `on_back` or a modal control. An App does not then quit on that key."""
        choices = self.choosable_controls()
        return self.on_back is not None or any(each.is_modal_control for each in choices)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _within(widget: Widget) -> Iterator[Widget]:
    for child in widget.child_widgets():
        yield child
        yield from _within(child)
