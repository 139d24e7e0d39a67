"""The functions that give an LDtk tile its pixels.

A Level's hash holds their names and arguments, so those cannot change, though they are Pillow's.
"""

import enum

import numpy as np

from ecs_dino.assets.decoding import resized_by_average
from ecs_dino.assets.pixels import resized_by_nearest
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Rgba


class Resampling(enum.Enum):
    NEAREST = enum.auto()
    BOX = enum.auto()


class Image:
    presentation = True

    def __init__(self, pixels: Array) -> None:
        self._pixels = pixels

    def to_pil(self) -> Array:
        return self._pixels

    def resize(self, size: tuple[int, int], way: Resampling) -> Array:
        resized = resized_by_nearest if way is Resampling.NEAREST else resized_by_average
        return resized(self._pixels, size)


def new(mode: str, size: tuple[int, int], color: Rgba) -> Array:
    return np.full((*size[::-1], len(mode)), color, np.uint8)
