"""A map's images. One that cannot be read becomes a note and a placeholder."""

import base64
import contextlib
import io
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from ecs_dino.assets.decoding import UnreadableImage, read_pixels, read_size
from ecs_dino.assets.files import locate
from ecs_dino.assets.pixels import MAX_IMAGE_SIDE, resized_by_nearest
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Fields

_PLACEHOLDER_SIDE = 256  # px, at most. It is stretched to the size of what it stands in for.
_MAGENTA, _DARK = (255, 0, 255, 255), (30, 30, 30, 255)
_CHECKS = (_MAGENTA, _DARK), (_DARK, _MAGENTA)


def placeholder(width: float, height: float) -> Array:
    columns, rows = (min(max(round(side), 2), _PLACEHOLDER_SIDE) for side in (width, height))
    return resized_by_nearest(np.array(_CHECKS, np.uint8), (columns, rows))


class MapImage:
    """The image of a tileset, a tile or an image layer. Its pixels are decoded on first use."""

    def __init__(self, fields: Fields, folder: Path, notes: list[str]) -> None:
        self._embedded = fields.text("imagedata")
        self._path = locate(folder, fields.text("image"))
        self._key = fields.color("transparentcolor")
        self._notes = notes
        self._name = "embedded in the file" if self._embedded else os.path.normpath(self._path)
        self._stated_size: tuple[int, int] | None = None
        with self._noting_faults():
            self._stated_size = read_size(self._file())

    @property
    def size(self) -> tuple[int, int] | None:
        """Only decoding tells which way up it is: a PNG may keep that at its end."""
        pixels = self._pixels
        return self._stated_size if pixels is None else (pixels.shape[1], pixels.shape[0])

    def _file(self) -> Path | io.BytesIO:
        if not (self._embedded or self._path.is_file()):
            raise FileNotFoundError
        return io.BytesIO(base64.b64decode(self._embedded)) if self._embedded else self._path

    @contextlib.contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            cause = error.cause if isinstance(error, UnreadableImage) else error
            is_missing = isinstance(error, FileNotFoundError)
            problem = "is missing" if is_missing else f"cannot be read ({cause})"
            self._notes.append(f"the image {self._name} {problem}; a placeholder is drawn instead.")

    @cached_property
    def _pixels(self) -> Array | None:
        if self._stated_size is not None:
            with self._noting_faults():
                pixels = read_pixels(self._file())
                if self._key is not None:
                    pixels = pixels * (pixels[..., :3] != self._key[:3]).any(axis=2, keepdims=True)
                return pixels
        return None

    def cut(self, left: int, top: int, width: int, height: int) -> Array:
        if (pixels := self._pixels) is not None:
            part = pixels[top : top + height, left : left + width]
            if part.size and max(width, height) <= MAX_IMAGE_SIDE:
                return np.pad(part, ((0, height - len(part)), (0, width - part.shape[1]), (0, 0)))
            self._notes.append(
                f"the image {self._name} is smaller than its tileset says; "
                "a placeholder is drawn for the tiles outside it."
            )
        return placeholder(width, height)
