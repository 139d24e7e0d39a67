"""A map's images. One that cannot be read becomes a note and a placeholder."""

import base64
import io
import os
import warnings
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from ecs_dino.levels.fields import Fields
from ecs_dino.levels.problems import MAX_IMAGE_SIDE
from ecs_dino.levels.tiled.files import locate

_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
_PLACEHOLDER_SIDE = 256  # px, at most. It is stretched to the size of what it stands in for.


def placeholder(width: float, height: float) -> Image.Image:
    columns, rows = (min(max(round(side), 2), _PLACEHOLDER_SIDE) for side in (width, height))
    checks = Image.new("RGBA", (2, 2), "magenta")
    for corner in ((1, 0), (0, 1)):
        checks.putpixel(corner, (30, 30, 30, 255))
    return checks.resize((columns, rows), Image.Resampling.NEAREST)


class MapImage:
    """The image of a tileset, a tile or an image layer. Its pixels are decoded on first use."""

    def __init__(self, fields: Fields, folder: Path, notes: list[str]) -> None:
        self._embedded = fields.text("imagedata")
        self._path = locate(folder, fields.text("image"))
        self._key = fields.color("transparentcolor")
        self._notes = notes
        self._name = "embedded in the file" if self._embedded else os.path.normpath(self._path)
        self.size: tuple[int, int] | None = None
        try:
            with self._open() as image:
                self.size = image.size
        except _UNREADABLE as error:
            self._note(error)

    def _open(self) -> Image.Image:
        if not (self._embedded or self._path.is_file()):
            raise FileNotFoundError
        source = io.BytesIO(base64.b64decode(self._embedded)) if self._embedded else self._path
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(source)
        if max(image.size) > MAX_IMAGE_SIDE:
            image.close()
            raise ValueError(f"it is past the limit of {MAX_IMAGE_SIDE:,} px a side")
        return image

    def _note(self, error: Exception) -> None:
        is_missing = isinstance(error, FileNotFoundError)
        problem = "is missing" if is_missing else f"cannot be read ({error})"
        self._notes.append(f"the image {self._name} {problem}; a placeholder is drawn instead.")

    @cached_property
    def _image(self) -> Image.Image | None:
        if self.size is None:
            return None
        try:
            with self._open() as opened:
                image = opened.convert("RGBA")
        except _UNREADABLE as error:
            self._note(error)
            return None
        if self._key is None:
            return image
        pixels = np.array(image)
        pixels[(pixels[..., :3] == self._key[:3]).all(axis=2)] = 0
        return Image.fromarray(pixels)

    def cut(self, left: int, top: int, width: int, height: int) -> Image.Image:
        if (image := self._image) is not None:
            if left < image.width and top < image.height and max(width, height) <= MAX_IMAGE_SIDE:
                return image.crop((left, top, left + width, top + height))
            self._notes.append(
                f"the image {self._name} is smaller than its tileset says; "
                "a placeholder is drawn for the tiles outside it."
            )
        return placeholder(width, height)
