"""Packs images into shared textures as they are first drawn, and reuses the room of dead ones."""

import weakref
from typing import Any

import numpy as np
import PIL.Image
import pyglet.image
from pyglet import gl

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_PAGE, Sheet
from ecs_dino.graphics.rect_packer import Shelves

PAGE_SIDE = 2048
_LARGEST_SHARED = PAGE_SIDE * PAGE_SIDE // 2  # Texels. A larger image gets a page to itself.


class Page:
    def __init__(self, size: tuple[int, int], texture: Any = None) -> None:
        self.texture = texture or pyglet.image.Texture.create(*size, blank_data=False)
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
        data = PIL.Image.fromarray(sheet.pixels).convert("RGBa").tobytes()
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.texture.id)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        gl.glTexSubImage2D(
            gl.GL_TEXTURE_2D, 0, x, y, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, data
        )
        return True


class Atlas:
    def __init__(self) -> None:
        self.pages: dict[int, Page] = {}
        self.largest_side: int = pyglet.image.get_max_texture_size()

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

    def _drop_dead_pages(self, keeping: tuple[int, int]) -> Any:
        """Returns one of their textures with this size, if any: making one can take a frame."""
        spare = None
        for number in [number for number, page in self.pages.items() if page.is_mostly_dead]:
            texture = self.pages.pop(number).texture
            IMAGE_REGISTRY.regions["page"][IMAGE_REGISTRY.regions["page"] == number] = NO_PAGE
            if spare is None and (texture.width, texture.height) == keeping:
                spare = texture
            else:
                texture.delete()
        return spare
