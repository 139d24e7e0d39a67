"""Multiplies (h, w, 4) bytes by their alpha, and divides them again. Both round as Pillow does."""

import numpy as np

from ecs_dino.jit.records import Array


def premultiplied(pixels: Array) -> Array:
    pixels = np.ascontiguousarray(pixels)
    # Alpha three times and then 255, since numpy is slow to broadcast along so short an axis.
    factors = (pixels.view(np.uint32) >> 24) * 0x01_0101 | 0xFF00_0000
    products: Array = np.multiply(pixels, factors.view(np.uint8), dtype=np.uint16)
    products += 127
    products //= 255
    return products.astype(np.uint8)


def unpremultiplied(pixels: Array) -> Array:
    pixels = pixels.copy()
    is_translucent = (pixels[:, :, 3] > 0) & (pixels[:, :, 3] < 255)
    some = pixels[is_translucent].astype(np.uint16)
    pixels[is_translucent, :3] = np.minimum(some[:, :3] * 255 // some[:, 3:], 255)
    return pixels
