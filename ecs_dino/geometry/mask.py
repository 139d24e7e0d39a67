"""Pixel masks."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, Union, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_MASK_SIDE
from ecs_dino.assets.decoding import read_pixels
from ecs_dino.assets.files import find_asset
from ecs_dino.assets.images import Image
from ecs_dino.assets.pixels import is_pillow_image, pixels_of
from ecs_dino.checks import Point, finite, point
from ecs_dino.geometry.pieces import Baked, box_pieces, unite
from ecs_dino.geometry.shapes import ORIGIN, Shape, refuse_too_many_pieces
from ecs_dino.jit.records import Array

if TYPE_CHECKING:
    import PIL.Image


@runtime_checkable
class _ConvertsToPil(Protocol):
    """Such as `ecs_dino.graphics.Image`."""

    def to_pil(self) -> "PIL.Image.Image": ...


ImageSource = Union[str, os.PathLike[str], "PIL.Image.Image", _ConvertsToPil]


class Mask(Shape):
    """Solid pixels, 1 px each, that extend up and right from the position.

    Args:
        bool_array: Rows of truth values, row 0 on top, as in an image.
    """

    w: int
    h: int
    _bits: bytes  # Rows from the bottom up, each padded to whole 64-bit words.
    _is_small = _can_turn = False

    def __init__(self, bool_array: ArrayLike, *, offset: Point = ORIGIN) -> None:
        pixels = np.asarray(bool_array)
        if pixels.ndim != 2 or pixels.size == 0 or pixels.dtype.kind not in "biuf":
            raise ValueError(
                "Mask: expected a non-empty 2D array of truth values, "
                f"got {pixels.dtype} of shape {pixels.shape}."
            )
        h, w = pixels.shape
        if max(w, h) > MAX_MASK_SIDE:
            raise ValueError(
                f"Mask: {w} x {h} px is past the limit of {MAX_MASK_SIDE} a side; "
                "cut it into tiles."
            )
        if pixels.dtype.kind == "f" and np.isnan(pixels).any():
            raise ValueError("Mask: the array holds nan, which is neither solid nor empty.")
        padded = np.zeros((h, -(-w // 64) * 64), bool)
        padded[:, :w] = pixels[::-1]
        bits = np.packbits(padded, axis=1, bitorder="little").tobytes()
        offset = point("Mask offset", offset)
        vars(self).update(w=w, h=h, offset=offset, _bits=bits, _key=("Mask", w, bits, offset))

    @classmethod
    def from_image(cls, image: ImageSource, threshold: int = 0, *, offset: Point = ORIGIN) -> Self:
        """The pixels of a file or an image whose alpha is above `threshold` (0 to 255).

        A file is looked for and read as an `Image`'s is.
        """
        threshold_value = finite("Mask threshold", threshold)
        if isinstance(image, Image):
            pixels = image.pixels
        elif isinstance(image, _ConvertsToPil):
            pixels = pixels_of(image.to_pil())
        elif is_pillow_image(image):
            pixels = pixels_of(image)
        else:
            file = find_asset("image", image) if isinstance(image, str | os.PathLike) else image
            pixels = read_pixels(file, MAX_MASK_SIDE)
        return cls(pixels[..., 3] > threshold_value, offset=offset)

    @property
    def pixels(self) -> Array:
        """The mask as a new bool array, row 0 on top."""
        rows = np.frombuffer(self._bits, np.uint8).reshape(self.h, -1)
        return np.unpackbits(rows, axis=1, count=self.w, bitorder="little")[::-1].astype(bool)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The whole image, clear pixels included, so that a mask flips as its sprite does."""
        x, y = self.offset
        return x, y, x + self.w, y + self.h

    def _to_save(self) -> dict[str, Any]:
        return {"bool_array": self.pixels, "offset": self.offset}

    def _bake(self) -> Baked:
        return unite([box_pieces(rectangles(self.pixels[::-1], "Mask") + self.offset * 2)])

    def _at(self, offset: Point) -> Self:
        return type(self)(self.pixels, offset=offset)

    def _mapped(self, matrix: Array) -> Shape:
        if matrix[0, 1] != 0:
            raise ValueError("A Mask cannot be rotated; use fit_hull or fit_boxes on its image.")
        x, y = int(matrix[0, 0]), int(matrix[1, 1])
        left, bottom, right, top = self.bounds
        offset = (left if x > 0 else -right, bottom if y > 0 else -top)
        return Mask(self.pixels[::y, ::x], offset=offset)

    def __repr__(self) -> str:
        return self._describe(f"<{self.w} x {self.h} pixels>")


def rectangles(cells: Any, limited_as: str | None = None) -> Array:
    """Cover the true cells with few rectangles: runs along rows, joined where they stack.

    Returns an (n, 4) array of first column, first row, end column and end row. With
    `limited_as`, a count past the limit on pieces is refused under that name.
    """
    edges = np.diff(np.pad(np.asarray(cells, bool), ((0, 0), (1, 1))), axis=1)
    rows, columns = np.array(np.nonzero(edges), np.int64)
    row, start, end = rows[::2], columns[::2], columns[1::2]
    # One number for each run, consecutive where equal runs lie on consecutive rows.
    height, width = edges.shape[0] + 1, edges.shape[1]
    runs = np.sort((start * width + end) * height + row)
    firsts = runs[np.diff(runs, prepend=-2) != 1]
    lasts = runs[np.diff(runs, append=-2) != 1]
    if limited_as:
        refuse_too_many_pieces(limited_as, len(firsts))
    spans = firsts // height
    return np.stack([spans // width, firsts % height, spans % width, lasts % height + 1], axis=1)
