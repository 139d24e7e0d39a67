"""An image in a line of text, as a face with one glyph."""

import functools
import math

from ecs_dino.assets.faces import Glyph, Metrics, PictureFace, Raster
from ecs_dino.assets.images import Image

# As shares of the size of the text.
_HEIGHT, _TALLEST, _MIDDLE, _GAP = 1.25, 2.0, 0.4, 0.125


class IconFace(PictureFace):
    def __init__(self, image: Image) -> None:
        self._image = image

    def scale(self, size: float) -> float:
        """Pixel art is enlarged by a whole number, and a large picture is shrunk."""
        fit = _HEIGHT * size / self._image.height
        return fit if self._image.height > _TALLEST * size else max(math.floor(fit), 1)

    def _bottom(self, size: float) -> int:
        return round(_MIDDLE * size - self._image.height * self.scale(size) / 2)

    def metrics(self, size: float) -> Metrics:
        top = self._bottom(size) + math.ceil(self._image.height * self.scale(size))
        return top, max(-self._bottom(size), 0), 0

    def shape(self, line: str, start: int, end: int, backwards: bool, size: float) -> list[Glyph]:
        advance = self._image.width * self.scale(size) + round(_GAP * size)
        return [(0, start, advance, 0, self._bottom(size))] if start < end else []

    def raster(self, glyph: int) -> Raster:
        return Raster(self._image.pixels, 0, 0, True)


icon_face = functools.lru_cache(maxsize=256)(IconFace)
