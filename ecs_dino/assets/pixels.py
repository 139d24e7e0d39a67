"""Pictures as (h, w, 4) arrays of RGBA bytes: their limits, and how to make and resize them."""

import sys
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ecs_dino.assets.aseprite.compositing import Compositor
from ecs_dino.assets.aseprite.document import Document
from ecs_dino.jit.records import Array

if TYPE_CHECKING:  # Pillow is slow to import, and a page has none.
    import PIL.Image
    from typing_extensions import TypeIs

MAX_IMAGE_SIDE = 16_384
MAX_FRAME_PIXELS = 1 << 27  # In all the frames of an animation.


class UnreadableImage(ValueError):
    """`cause` is the message without the file's name."""

    def __init__(self, file: object, cause: object) -> None:
        super().__init__(file, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"Cannot read the image {self.args[0]}: {self.cause}"


def is_pillow_image(value: object) -> "TypeIs[PIL.Image.Image]":
    """Without importing Pillow: whoever has one of its images has done that."""
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def check_size(width: int, height: int, largest_side: int = MAX_IMAGE_SIDE) -> None:
    if min(width, height) < 1:
        raise ValueError(f"An image must be at least 1 px a side, got {width} x {height}.")
    if max(width, height) > largest_side:
        raise ValueError(
            f"{width} x {height} px is past the limit of {largest_side:,} a side; "
            "cut it into pieces."
        )


def pixels_of(picture: "PIL.Image.Image") -> Array:
    """A read-only (h, w, 4) copy, whatever the mode."""
    import PIL.Image

    check_size(*picture.size)
    if picture.mode.startswith("I;16"):  # Pillow would clip these to white, not scale them.
        grey = np.asarray(picture)
        alpha = (grey != picture.info.get("transparency", -1)) * np.uint8(255)
        picture = PIL.Image.fromarray(np.dstack([(grey >> 8).astype(np.uint8), alpha]))
    return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))


def first_aseprite_frame(stream: BinaryIO, largest_side: int) -> tuple[Array, bool]:
    """Its pixels, and whether more frames follow."""
    document = Document(stream)
    check_size(*document.size, largest_side)
    return Compositor(document).picture(document.frames[0]), len(document.frames) > 1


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


def resized_by_nearest(pixels: Array, size: tuple[int, int]) -> Array:
    for axis, length in zip((1, 0), size, strict=True):
        steps = np.full(length, pixels.shape[axis] / length)
        steps[0] /= 2  # To the middle of the first pixel.
        pixels = pixels.take(steps.cumsum().astype(np.intp), axis)
    return pixels
