"""Finds room for rectangles on a page.

pyglet's allocator puts short images on the first shelf with room, however tall: a changing score
fills its page when two thirds of it are still empty.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class _Shelf:
    y: int
    height: int
    filled: int = 0


class Shelves:
    def __init__(self, width: int, height: int) -> None:
        self.used_area = 0
        self._width, self._height, self._top = width, height, 0
        self._shelves: list[_Shelf] = []

    def place(self, width: int, height: int) -> tuple[int, int] | None:
        """The corner of a free rectangle, which is then taken, or None."""
        room = self._width - width
        fitting = (s for s in self._shelves if s.filled <= room and s.height >= height)
        shelf = min(fitting, key=lambda shelf: shelf.height, default=None)
        is_snug = shelf is not None and shelf.height <= 1.5 * height
        if not is_snug and room >= 0 and self._top + height <= self._height:
            self._shelves.append(shelf := _Shelf(self._top, height))
            self._top += height
        if shelf is None:
            return None
        shelf.filled += width
        self.used_area += width * height
        return shelf.filled - width, shelf.y
