"""Widgets that arrange others."""

from typing import TYPE_CHECKING

from ecs_dino.assets.text_layout import ALIGNMENTS
from ecs_dino.checks import Point, non_negative
from ecs_dino.ui.readouts import Label
from ecs_dino.ui.widget import Live, Look, Rect, Widget, checked_alignment, current

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas


class _Group(Widget):
    _usual_gap = 2  # Units.

    def __init__(
        self, *widgets: Widget | str, gap: float | None = None, visible: Live[bool] = True
    ) -> None:
        super().__init__(visible=visible)
        self.widgets = [Label(each) if isinstance(each, str) else each for each in widgets]
        for each in self.widgets:
            if not isinstance(each, Widget):
                advice = "; unpack a list with *" if isinstance(each, list | tuple) else ""
                raise TypeError(f"Expected a widget or a string, got {each!r:.60}{advice}.")
        self.gap = None if gap is None else non_negative("gap", gap)

    def child_widgets(self) -> list[Widget]:
        return [each for each in self.widgets if current(each.visible)]

    def _spacing(self, look: Look) -> float:
        return self._usual_gap * look.unit if self.gap is None else self.gap

    def _extent(self, look: Look, axis: int) -> tuple[float, float]:
        """Along the line, and across it."""
        sizes = [look.size_of(each) for each in self.child_widgets()] or [(0, 0)]
        along = sum(size[axis] for size in sizes) + self._spacing(look) * (len(sizes) - 1)
        return along, max(size[1 - axis] for size in sizes)

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        for each in self.child_widgets():
            each.draw_widget(hud, look, focus)


class Row(_Group):
    """Widgets from left to right. A string stands for a `Label`.

    Args:
        widgets: Also an attribute: a list that may change.
        gap: Between them, in px; by default the theme's.
        visible: A truth, or a function that gives one.
    """

    _usual_gap = 5

    def measure_widget(self, look: Look) -> Point:
        return self._extent(look, 0)

    def place_widget(self, look: Look, box: Rect) -> None:
        self.widget_box, x = box, box.x
        for each in self.child_widgets():
            size = look.size_of(each)
            each.place_widget(look, box._replace(x=x).aligned(size, 0, 0.5))
            x += size[0] + self._spacing(look)


class Column(_Group):
    """Widgets from top to bottom. Its controls are all as wide as it is.

    Args:
        widgets: As for `Row`.
        gap: Likewise.
        align: Of the other widgets: "left", "center" or "right".
        visible: Likewise.
    """

    fills_column_width = True

    def __init__(
        self, *widgets: Widget | str, gap: float | None = None, align: str = "center",
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(*widgets, gap=gap, visible=visible)
        self.align = checked_alignment(align)

    def measure_widget(self, look: Look) -> Point:
        height, width = self._extent(look, 1)
        return width, height

    def place_widget(self, look: Look, box: Rect) -> None:
        self.widget_box, top = box, box.y + box.height
        for each in self.child_widgets():
            width, height = look.size_of(each)
            line = Rect(box.x, top - height, box.width, height)
            size = box.width if each.fills_column_width else width, height
            each.place_widget(look, line.aligned(size, ALIGNMENTS[self.align], 0))
            top -= height + self._spacing(look)


class Panel(Column):
    """A `Column` on the theme's nine-slice panel."""

    fills_column_width = False

    def measure_widget(self, look: Look) -> Point:
        width, height = super().measure_widget(look)
        return width + 3 * look.padding, height + 2 * look.padding

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box.inset(1.5 * look.padding, look.padding))
        self.widget_box = box

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        look.draw_panel(hud, self.widget_box)
        super().draw_widget(hud, look, focus)
