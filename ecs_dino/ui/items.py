"""Lists and grids that scroll. They look only at the items that are on show."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ecs_dino.assets.images import Image
from ecs_dino.assets.rich_text import markup
from ecs_dino.checks import Point, function, point, positive, whole
from ecs_dino.input import Input
from ecs_dino.ui.widget import Control, Live, Look, Rect, Widget, current

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_BAR = 5  # Units, with its gap.
_PAGING = {"page_up": -1, "page_down": 1, "pad_left_shoulder": -1, "pad_right_shoulder": 1}
_OfItem = Callable[[Any], Any]


class _Items(Control):
    def __init__(
        self, items: Live[Sequence[Any]], on_choose: _OfItem | None, label: _OfItem,
        icon: _OfItem | None, detail: _OfItem | None, columns: int, rows: int, empty: Live[str],
        enabled: Live[bool], visible: Live[bool],
    ) -> None:  # fmt: skip
        super().__init__(enabled=enabled, visible=visible)
        name = type(self).__name__
        self.items, self.empty, self._label = items, empty, function(f"{name} label", label)
        self.on_choose = on_choose and function(f"{name} on_choose", on_choose)
        self._icon = icon and function(f"{name} icon", icon)
        self._detail = detail and function(f"{name} detail", detail)
        self._columns = int(positive("columns", whole("columns", columns)))
        self._rows = int(positive("rows", whole("rows", rows)))
        self._index = self._top = 0  # The second is the first row on show.
        self._scrolled = 0.0  # A touchpad turns the wheel by less than a click.
        self._is_dragging = self._has_missed = False
        self._cells, self._bar = Rect(0, 0, 0, 0), Rect(0, 0, 0, 0)
        if not callable(items):
            self._all()

    def _all(self) -> Sequence[Any]:
        items = current(self.items)
        if not hasattr(items, "__getitem__") or hasattr(items, "keys") or isinstance(items, str):
            raise TypeError(f"{type(self).__name__} items must be a list, got {items!r:.60}.")
        return items

    @property
    def value(self) -> int:
        """The index of the item that is picked. Set it to scroll there."""
        return max(min(self._index, len(self._all()) - 1), 0)

    @value.setter
    def value(self, index: int) -> None:
        self._index = whole("value", index)
        row = self.value // self._columns
        self._top = min(max(self._top, row - self._rows + 1), row)

    @property
    def item(self) -> Any:
        """The one that is picked, or None if there are none."""
        items = self._all()
        return items[self.value] if len(items) else None

    def _hidden_rows(self) -> int:
        return max(math.ceil(len(self._all()) / self._columns) - self._rows, 0)

    def _scroll_to(self, top: int) -> None:
        """What is picked stays on show."""
        self._top = top = min(max(top, 0), self._hidden_rows())
        row, column = divmod(self.value, self._columns)
        self._index = min(max(row, top), top + self._rows - 1) * self._columns + column

    def pick_option(self, text: str) -> bool:
        labels = (str(self._label(each)) for each in self._all())
        if (
            index := next((n for n, label in enumerate(labels) if label == text), None)
        ) is not None:
            self.value = index
        return index is not None

    def handle_choose(self) -> None:
        if self.on_choose is not None and len(self._all()) and not self._has_missed:
            self.on_choose(self.item)

    def handle_adjust(self, way: int) -> bool:
        index = self.value + way
        if index // self._columns != self.value // self._columns or index >= len(self._all()):
            return False
        self.value = index
        return True

    def handle_vertical(self, way: int) -> bool:
        index = self.value - way * self._columns
        if not 0 <= index // self._columns <= (len(self._all()) - 1) // self._columns:
            return False
        self.value = min(index, len(self._all()) - 1)
        return True

    def handle_raw_input(self, actions: Input) -> None:
        self._has_missed, last = False, max(len(self._all()) - 1, 0)
        for name, pages in (_PAGING | {"home": -last, "end": last}).items():
            if actions.consume(name, player=None):
                self.value = min(max(self.value + pages * self._rows * self._columns, 0), last)

    def handle_pointer_over(self, pointer: Point, scroll: float) -> None:
        self._scrolled, clicks = math.modf(self._scrolled + scroll)
        self._scroll_to(self._top - int(clicks))
        self._point_at(pointer)

    def handle_pointer_held(self, pointer: Point, is_new: bool) -> None:
        if is_new:
            self._is_dragging = pointer[0] >= self._bar.x and self._hidden_rows() > 0
            self._has_missed = not self._point_at(pointer)
        if self._is_dragging and self._hidden_rows():  # The items may have become fewer.
            thumb = self._thumb().height
            below_top = self._bar.y + self._bar.height - thumb / 2 - pointer[1]
            self._scroll_to(round(below_top / (self._bar.height - thumb) * self._hidden_rows()))

    def _point_at(self, pointer: Point) -> bool:
        index = next((n for n, box in self._on_show() if box.contains(*pointer)), None)
        is_item = index is not None and index < len(self._all())
        self._index = index if index is not None and is_item else self._index
        return is_item

    def _place_cells(self, look: Look, box: Rect) -> None:
        self._cells = box._replace(width=box.width - _BAR * look.unit * bool(self._hidden_rows()))
        self._bar = box.aligned((3 * look.unit, box.height), 1, 0)
        self._scroll_to(self._top)  # The items may have become fewer.

    def _on_show(self) -> list[tuple[int, Rect]]:
        """The index and the box of each cell, empty ones too."""
        x, y, width, height = self._cells
        width, height, top = width // self._columns, height // self._rows, y + height
        return [
            ((self._top + row) * self._columns + column,
             Rect(x + column * width, top - (row + 1) * height, width, height))
            for row in range(self._rows)
            for column in range(self._columns)
        ]  # fmt: skip

    def _thumb(self) -> Rect:
        bar, hidden = self._bar, self._hidden_rows()
        height = max(
            bar.height * self._rows // (hidden + self._rows), min(2 * bar.width, bar.height / 2)
        )
        return bar.aligned((bar.width, height), 0, 1 - self._top / max(hidden, 1))

    def _draw_bar(self, hud: "Canvas", look: Look, has_focus: bool) -> None:
        if self._hidden_rows():
            hud.box(*self._bar.inset(look.unit, 0), look.theme.muted, filled=True)
            hud.box(
                *self._thumb(), look.theme.accent if has_focus else look.theme.text, filled=True
            )


class ItemList(_Items):
    """A list that scrolls: `ItemList(wares, buy, label=lambda ware: ware.name)`.

    The arrows, Page Up and Down, Home, End, the shoulder buttons, the wheel and its bar all work.

    Args:
        items: A list of anything, or a function that gives one. Also an attribute.
        on_choose: Is called with the item that is confirmed or clicked.
        label: A function that gives an item's words.
        icon: One that gives its `Image`, or None.
        detail: One that gives words for the right of its row, such as a price.
        rows: How many show at once.
        width: In px; by default that of about 25 letters. Longer words are cut off.
        empty: What it says when there are no items.
        enabled: As for `Button`.
        visible: Likewise.
    """

    fills_column_width = True

    def __init__(
        self, items: Live[Sequence[Any]], on_choose: _OfItem | None = None, *, label: _OfItem = str,
        icon: _OfItem | None = None, detail: _OfItem | None = None, rows: int = 6,
        width: float | None = None, empty: Live[str] = "", enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(items, on_choose, label, icon, detail, 1, rows, empty, enabled, visible)
        self.width = None if width is None else positive("ItemList width", width)

    def _words(self, item: Any) -> str:
        words, icon = self._label(item), self._icon and self._icon(item)
        return markup("{icon} {words}", icon=icon, words=words) if icon else str(words)

    def measure_widget(self, look: Look) -> Point:
        # Rows are as tall as the first, so that they do not change as it scrolls.
        first = self._words(self._all()[0]) if len(self._all()) else "A"
        height = look.measure_text(first).height + 3 * look.unit
        return self.width or 150 * look.unit, self._rows * height

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._place_cells(look, box)

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        items, theme = self._all(), look.theme
        if not len(items):
            look.draw_text(hud, str(current(self.empty)), self.widget_box, theme.muted)
        for index, box in self._on_show()[: len(items) - self._top]:
            color = theme.text if current(self.enabled) else theme.muted
            if index == self.value and self is focus:
                color = look.draw_highlight(hud, box)
            box = box.inset(4 * look.unit, 0)
            if detail := str(self._detail(items[index])) if self._detail else "":
                look.draw_text(hud, detail, box, color, "right")
                taken = look.measure_text(detail).width + 4 * look.unit
                box = box._replace(width=max(box.width - taken, 0))
            with hud.clip(*box):
                look.draw_text(hud, self._words(items[index]), box, color, "left")
        self._draw_bar(hud, look, self is focus)


class ItemGrid(_Items):
    """Icons in a grid that scrolls, as for a bag. The label of the one that is picked is below.

    Args:
        items: As for `ItemList`, as are `on_choose`, `label`, `empty`, `enabled` and `visible`.
        icon: A function that gives an item's `Image`, or None for an empty place.
        detail: One that gives words for the corner of its cell, such as a count.
        columns: How many cells across.
        rows: How many show at once.
        cell: The width and height of one in px; by default three times the size of the text. An
            icon is enlarged by a whole number to fill it, or is shrunk.
    """

    def __init__(
        self, items: Live[Sequence[Any]], on_choose: _OfItem | None = None, *, icon: _OfItem,
        label: _OfItem = str, detail: _OfItem | None = None, columns: int = 5, rows: int = 3,
        cell: Point | None = None, empty: Live[str] = "", enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        function("ItemGrid icon", icon)
        super().__init__(
            items, on_choose, label, icon, detail, columns, rows, empty, enabled, visible
        )
        self.cell = None if cell is None else point("ItemGrid cell", cell)

    def _grid_size(self, look: Look) -> Point:
        width, height = (
            max(side, 6 * look.unit) // 1 for side in self.cell or [24 * look.unit] * 2
        )
        return self._columns * width, self._rows * height

    def measure_widget(self, look: Look) -> Point:
        (width, height), caption = self._grid_size(look), look.measure_text("A").height
        return width + _BAR * look.unit * bool(
            self._hidden_rows()
        ), height + caption + 5 * look.unit

    def place_widget(self, look: Look, box: Rect) -> None:
        super().place_widget(look, box)
        self._place_cells(look, box.aligned((box.width, self._grid_size(look)[1]), 0, 1))

    def draw_widget(self, hud: "Canvas", look: Look, focus: Widget | None) -> None:
        items, theme, unit = self._all(), look.theme, look.unit
        color = theme.text if current(self.enabled) else theme.muted
        for index, cell in self._on_show():
            box, is_picked = cell.inset(unit, unit), index == self.value and self is focus
            hud.box(*box, theme.accent if is_picked else theme.muted, filled=True)
            hud.box(*(box := box.inset(unit, unit)), theme.background, filled=True)
            if is_picked:
                look.draw_highlight(hud, box)
            if index < len(items) and self._icon and (icon := self._icon(items[index])):
                _draw_icon(hud, icon, box)
            if index < len(items) and self._detail:
                corner = box._replace(height=look.measure_text("A").height - unit)
                look.draw_text(hud, str(self._detail(items[index])), corner, color, "right")
        below = self.widget_box._replace(height=self._cells.y - self.widget_box.y - 2 * unit)
        words = self._label(self.item) if len(items) else current(self.empty)
        look.draw_text(hud, str(words), below, color if len(items) else theme.muted)
        self._draw_bar(hud, look, self is focus)


def _draw_icon(hud: "Canvas", icon: Image, box: Rect) -> None:
    if not isinstance(icon, Image):
        raise TypeError(f"An ItemGrid's icon function must give an Image, got {icon!r:.60}.")
    fit = min(box.width / icon.width, box.height / icon.height)
    hud.image(icon, *box.center, anchor=(0.5, 0.5), scale=fit // 1 or fit)
