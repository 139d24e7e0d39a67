"""A project's tilesets, and the pictures that its entities take from them."""

from functools import partial
from pathlib import Path

import numpy as np

from ecs_dino.assets.pixels import check_size
from ecs_dino.checks import Point
from ecs_dino.graphics import Image
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Fields, Properties, as_int
from ecs_dino.levels.ldtk import pictures
from ecs_dino.levels.marks import read_marks
from ecs_dino.levels.model import Tile
from ecs_dino.levels.pictures import MapImage

Rectangle = tuple[int, int, int, int]


class Tileset:
    """Attributes:
    has_image: False for the icons that are built into the editor.
    """

    def __init__(self, fields: Fields, folder: Path, notes: list[str]) -> None:
        self.side, self.has_image = fields.count("tileGridSize", least=1), "relPath" in fields
        if self.has_image:
            self._sheet = MapImage(Fields({"image": fields.text("relPath")}), folder, notes)
        self._images: dict[tuple[Rectangle, float], Image] = {}
        self._data = {each.integer("tileId"): each for each in fields.children("customData")}
        self._tags: dict[int, list[str]] = {}
        for tag in fields.children("enumTags"):
            for number in tag.items("tileIds"):
                self._tags.setdefault(as_int(number), []).append(tag.text("enumValueId"))

    def image(self, rectangle: Rectangle, opacity: float = 1.0) -> Image:
        if (rectangle, opacity) not in self._images:
            pixels = self._sheet.cut(*rectangle)
            pixels[..., 3] = np.rint(pixels[..., 3] * min(max(opacity, 0), 1))
            self._images[rectangle, opacity] = Image(pixels)
        return self._images[rectangle, opacity]

    def tile(self, number: int, corner: tuple[int, int], opacity: float, offset: Point) -> Tile:
        """Its first enum tag is its class."""
        look, tags = (
            self.image((*corner, self.side, self.side), opacity),
            self._tags.get(number, []),
        )
        properties: Properties = {"tags": list(tags)} if tags else {}
        if number in self._data:
            properties["data"] = self._data[number].text("data")
        marks = read_marks("", dict.fromkeys(tags, True), [])
        size, class_name = (self.side, self.side), next(iter(tags), "")
        picture = partial(pictures.whole, look)
        return Tile(size, picture, class_name, properties, marks, offset=offset, look=look)


def fitted(image: Image, size: tuple[int, int], pivot: Point, definition: Fields) -> Image:
    """An entity's picture, by its `tileRenderMode`. The middle of it is the entity's middle."""
    mode = definition.text("tileRenderMode")
    ratios = [whole / part for whole, part in zip(size, image.size, strict=True)]
    uniform = {"FitInside": min(ratios), "Cover": max(ratios), "Stretch": None}.get(mode, 1)
    top, right, bottom, left = map(as_int, definition.items("nineSliceBorders") or [0] * 4)
    borders = [(left, right), (top, bottom)] if mode == "NineSlice" else [(0, 0)] * 2
    sources = []
    for axis, (length, own) in enumerate(zip(size, image.size, strict=True)):
        if mode in ("Repeat", "NineSlice"):
            sources.append(_repeated(length, own, *borders[axis]))
        else:
            spill = max(own - length, 0) if mode == "FullSizeUncropped" else 0
            sources.append(_scaled(length, own, uniform or ratios[axis], pivot[axis], spill))
    check_size(*map(len, sources))
    padded = np.pad(image.pixels, ((0, 1), (0, 1), (0, 0)))  # An index of -1 is clear.
    return Image(padded[np.ix_(*sources[::-1])])


def _scaled(length: int, own: int, scale: float, pivot: float, spill: int) -> Array:
    """For each pixel along one side, that of the tile which it shows."""
    start = (length - own * scale) * pivot
    sources = np.floor((np.arange(-spill, length + spill) + 0.5 - start) / scale).astype(np.int64)
    return np.where((sources >= 0) & (sources < own), sources, -1)


def _repeated(length: int, own: int, first: int, last: int) -> Array:
    places, middle = np.arange(length), max(own - first - last, 1)
    sources = np.where(places < first, places, first + (places - first) % middle)
    return np.where(places >= length - last, places - length + own, sources).clip(0, own - 1)
