"""Multiplies (h, w, 4) bytes by their alpha, and divides them again. Both round as Pillow does."""

import numpy as np

from ecs_dino.jit.records import Array


def premultiplied(pixels: Array) -> Array:
    products: Array = np.multiply(pixels, _factors(pixels), dtype=np.uint16)
    products += 127
    products //= 255
    return products.astype(np.uint8, order="C")


def unpremultiplied(pixels: Array) -> Array:
    factors = _factors(pixels)
    factors[factors == 0] = 255  # A clear pixel stays as it is.
    levels: Array = pixels * np.float32(255)
    levels /= factors
    return levels.clip(max=255, out=levels).astype(np.uint8)


def _factors(pixels: Array) -> Array:
    """Alpha three times and then 255, since numpy is slow to broadcast along so short an axis."""
    words: Array = np.ascontiguousarray(pixels).view(np.uint32) >> 24
    words *= 0x01_0101
    words |= 0xFF00_0000
    return words.view(np.uint8)
