"""Packs images into shared textures as they are first drawn, and reuses the room of dead ones."""

import ctypes
import weakref
from typing import Any

import numpy as np

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_PAGE, Sheet
from ecs_dino.assets.pixels import premultiplied
from ecs_dino.graphics.gl import gl
from ecs_dino.graphics.gl_objects import Texture
from ecs_dino.graphics.rect_packer import Shelves

PAGE_SIDE = 2048
_LARGEST_SHARED = PAGE_SIDE * PAGE_SIDE // 2  # Texels. A larger image gets a page to itself.


class Page:
    def __init__(self, size: tuple[int, int], texture: Texture | None) -> None:
        self.texture = texture or Texture(*size)
        self.shelves = Shelves(*size)
        self.sheets: weakref.WeakKeyDictionary[Sheet, tuple[int, int]] = weakref.WeakKeyDictionary()

    @property
    def is_mostly_dead(self) -> bool:
        living = sum(sheet.pixels.size // 4 for sheet in self.sheets)
        return bool(living < self.shelves.used_area / 2)

    def add(self, sheet: Sheet) -> bool:
        height, width, _ = sheet.pixels.shape
        if (corner := self.shelves.place(width, height)) is None:
            return False
        x, y = self.sheets[sheet] = corner
        # Premultiplied, so that filtering puts no dark fringe around a shape.
        self.texture.write(x, y, width, height, premultiplied(sheet.pixels))
        return True


class Atlas:
    def __init__(self) -> None:
        self.pages: dict[int, Page] = {}
        gl.glGetIntegerv(gl.GL_MAX_TEXTURE_SIZE, ctypes.byref(side := ctypes.c_int()))
        self.largest_side = side.value

    def upload(self, numbers: Any) -> None:
        """Find room for these images. That may evict others, so look for missing ones again."""
        numbers = np.unique(numbers[numbers >= 0])
        missing = numbers[IMAGE_REGISTRY.regions["page"][numbers] == NO_PAGE].tolist()
        images = [IMAGE_REGISTRY.images[number] for number in missing]
        for image in sorted(images, key=lambda image: -image._sheet.pixels.shape[0]):
            page = self._page_of(image._sheet)
            x, y = self.pages[page].sheets[image._sheet]
            region = IMAGE_REGISTRY.regions[image._number]
            region["u"], region["v"] = x + image._corner[0], y + image._corner[1]
            region["page"] = page

    def _page_of(self, sheet: Sheet) -> int:
        for number, page in self.pages.items():
            if sheet in page.sheets:
                return number
        height, width, _ = sheet.pixels.shape
        if max(width, height) > self.largest_side:
            raise ValueError(
                f"An image of {width} x {height} px is past this GPU's limit of "
                f"{self.largest_side} a side; cut it into pieces."
            )
        shares = max(width, height) <= PAGE_SIDE and width * height <= _LARGEST_SHARED
        for number, page in self.pages.items():
            if shares and page.add(sheet):
                return number
        size = (PAGE_SIDE, PAGE_SIDE) if shares else (width, height)
        spare = self._drop_dead_pages(keeping=size)
        number = min(set(range(len(self.pages) + 1)) - self.pages.keys())
        self.pages[number] = Page(size, spare)
        self.pages[number].add(sheet)
        return number

    def _drop_dead_pages(self, keeping: tuple[int, int]) -> Texture | None:
        """Returns one of their textures with this size, if any: making one can take a frame."""
        spare = None
        for number in [number for number, page in self.pages.items() if page.is_mostly_dead]:
            texture = self.pages.pop(number).texture
            IMAGE_REGISTRY.regions["page"][IMAGE_REGISTRY.regions["page"] == number] = NO_PAGE
            if texture.size == keeping:
                spare = texture
        return spare
