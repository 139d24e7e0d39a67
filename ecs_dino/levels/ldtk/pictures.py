"""What gives an LDtk tile its pixels. They take Images, which are no part of a Level's hash."""

import numpy as np

from ecs_dino.assets.decoding import resized_by_average
from ecs_dino.assets.images import Image
from ecs_dino.assets.pixels import resized_by_nearest
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Rgba


def whole(image: Image) -> Array:
    return image.pixels


def resized(image: Image, size: tuple[int, int], is_enlarged: bool) -> Array:
    return (resized_by_nearest if is_enlarged else resized_by_average)(image.pixels, size)


def swatch(color: Rgba) -> Array:
    return np.full((2, 2, 4), color, np.uint8)
