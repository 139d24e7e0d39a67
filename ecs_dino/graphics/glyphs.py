"""The images of one glyph: its shadow, its outline and its ink. Labels share them."""

import math
import weakref
from typing import Any

import numpy as np

from ecs_dino.assets.faces import PictureFace, Raster, white
from ecs_dino.assets.fonts import AnyFace
from ecs_dino.assets.images import Image
from ecs_dino.components.text import MAX_OUTLINE
from ecs_dino.jit.records import Array

SHADOW, OUTLINE, INK = range(3)


class GlyphImages:
    """Its layers are all one rectangle, given in the game's pixels from the pen."""

    def __init__(
        self, face: AnyFace, glyph: int, size: float, density: float, shift: float,
        outline: float, drop: int,
    ) -> None:  # fmt: skip
        raster: Raster | None
        if isinstance(face, PictureFace):
            raster, density = face.raster(glyph), 1 / face.scale(size)
            reach: float = outline and min(max(round(outline * density), 1), MAX_OUTLINE)
        else:
            raster, reach = face.raster(glyph, size * density, shift), outline * density
        self.layers: dict[int, Image] = {}
        self.uncounted_bytes = 0  # The first label to use it counts them as its own.
        if raster is None or not raster.pixels[:, :, 3].any():
            return
        drop = drop and max(round(drop * density), 1)
        rows = np.flatnonzero(raster.pixels[:, :, 3].any(axis=1))
        inked, bottom = raster.pixels[rows[0] : rows[-1] + 1], len(raster.pixels) - 1 - rows[-1]
        edge = math.ceil(reach) + 1  # A clear border gives it a soft edge when turned or scaled.
        pixels = np.pad(inked, ((edge, edge + drop), (edge, edge + drop), (0, 0)))
        self.layers[INK], self.has_color = Image(pixels), raster.has_color
        # Nothing is put under solid ink, where it would show through as the label fades.
        shape = pixels[:, :, 3]
        if reach:
            grown = _grown(shape, reach, is_round=not isinstance(face, PictureFace))
            self.layers[OUTLINE], shape = Image(white(grown * (shape < 255))), grown
        if drop:
            self.layers[SHADOW] = Image(white(np.roll(shape, (drop, drop), (0, 1)) * (shape < 255)))
        self.uncounted_bytes = pixels.nbytes * len(self.layers)
        self.left = (raster.left - edge) / density
        self.bottom = float(raster.bottom + bottom - edge - drop) / density
        self.width, self.height = pixels.shape[1] / density, len(pixels) / density


_living: weakref.WeakValueDictionary[Any, GlyphImages] = weakref.WeakValueDictionary()


def glyph_images(*arguments: Any) -> GlyphImages:
    if (images := _living.get(arguments)) is None:
        images = _living[arguments] = GlyphImages(*arguments)
    return images


def _grown(coverage: Array, reach: float, is_round: bool) -> Array:
    """The greatest coverage within `reach` of each texel, taken a row of the brush at a time."""
    grown = np.zeros(coverage.shape, np.float32)
    spread, wider, spread_by = coverage, _wider(coverage), 0
    for rise in range(math.ceil(reach), -1, -1):
        half = math.sqrt(max(reach**2 - max(rise - 0.25, 0) ** 2, 0)) if is_round else reach
        while spread_by + 1 <= half:
            spread, wider, spread_by = wider, _wider(wider), spread_by + 1
        row = spread + (wider - spread) * np.float32(half - spread_by)
        row *= min(reach + 1 - rise, 1)
        for way in (-rise, rise):
            np.maximum(grown, np.roll(row, way, axis=0), out=grown)
    return np.rint(grown).astype(np.uint8)


def _wider(coverage: Array) -> Array:
    left, right = np.roll(coverage, -1, axis=1), np.roll(coverage, 1, axis=1)
    wider: Array = np.maximum(coverage, np.maximum(left, right))
    return wider
