"""Turns image files into pixels and names into colours, through Pillow.

Pillow is slow to import, and a world with no pictures does without it.
"""

import contextlib
import io
import struct
import threading
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ecs_dino.assets.aseprite.document import is_aseprite
from ecs_dino.assets.pixels import (
    MAX_FRAME_PIXELS,
    MAX_IMAGE_SIDE,
    UnreadableImage,
    check_size,
    first_aseprite_frame,
    pixels_of,
)
from ecs_dino.jit.records import Array

if TYPE_CHECKING:
    import PIL.Image

__all__ = [
    "UnreadableImage",
    "color_names",
    "gif_frames",
    "glyph_picture",
    "is_gif",
    "parse_color",
    "read_first_frame",
    "read_pixels",
    "read_size",
    "resized_by_average",
]

MAX_GIF_FRAMES = 65_535
_GIF_END, _GIF_TAIL = b"\0;", 1024  # Some programs leave a few bytes after it.
_changing_pillow = threading.RLock()


def read_pixels(file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE) -> Array:
    """A file's RGBA bytes, turned as its EXIF data says."""
    return read_first_frame(file, largest_side)[0]


def read_first_frame(
    file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE
) -> tuple[Array, bool]:
    """Likewise, and whether a sprite sheet would find more frames in it."""
    import PIL.ImageOps

    with _opened(file, largest_side) as picture:
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        pixels = pixels_of(picture)
        return pixels, picture.format in ("GIF", None) and getattr(picture, "is_animated", False)


def read_size(file: Path | BinaryIO) -> tuple[int, int]:
    """The width and height in its header, which EXIF data may yet swap."""
    with _opened(file) as picture:
        return picture.size


@contextlib.contextmanager
def _opened(
    file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE
) -> "Iterator[PIL.Image.Image]":
    """A file whose header has been read and checked."""
    import PIL.Image

    try:
        with (
            # Given a path, Pillow maps some files into memory, and then garbles a turned TIFF.
            file.open("rb") if isinstance(file, Path) else contextlib.nullcontext(file) as stream,
            _our_size_limit(),
            _first_frame(stream, largest_side)
            if is_aseprite(stream)
            else PIL.Image.open(stream) as picture,
        ):
            check_size(*picture.size, largest_side)
            yield picture
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        raise UnreadableImage(file, f"it is past the limit of {largest_side:,} px a side") from None
    except PIL.UnidentifiedImageError:
        raise UnreadableImage(file, "it is damaged or of no known format; use PNG") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UnreadableImage(file, error) from None


def _first_frame(stream: BinaryIO, largest_side: int) -> "PIL.Image.Image":
    import PIL.Image

    pixels, is_animated = first_aseprite_frame(stream, largest_side)
    picture = PIL.Image.fromarray(pixels)
    vars(picture)["is_animated"] = is_animated  # As Pillow says of a GIF.
    return picture


def is_gif(stream: BinaryIO) -> bool:
    start = stream.read(4)
    stream.seek(0)
    return start == b"GIF8"


def gif_frames(stream: BinaryIO) -> tuple[list[Array], list[int], int]:
    """Each frame's RGBA bytes and milliseconds, and how often they play, with 0 for ever."""
    import PIL.ImageSequence

    if not is_gif(stream):
        raise ValueError("it is not a GIF.")
    stream.seek(max(stream.seek(0, 2) - _GIF_TAIL, 0))
    if _GIF_END not in stream.read():  # Pillow would give the frames that are left.
        raise ValueError("it is cut short.")
    stream.seek(0)
    pictures, delays = [], []
    try:
        with _opened(stream) as gif:
            count, extra_plays = getattr(gif, "n_frames", 1), gif.info.get("loop")
            for frame in PIL.ImageSequence.Iterator(gif):  # A frame can enlarge the picture.
                if count > MAX_GIF_FRAMES or count * frame.width * frame.height > MAX_FRAME_PIXELS:
                    raise ValueError(
                        f"{count:,} frames of {frame.width} x {frame.height} px is past the limit "
                        f"of {MAX_GIF_FRAMES:,} frames and {MAX_FRAME_PIXELS:,} px."
                    )
                pictures.append(pixels_of(frame))
                delays.append(int(frame.info.get("duration", 0)))
    except UnreadableImage as error:
        raise ValueError(str(error.cause)) from None
    except (IndexError, struct.error):
        raise ValueError("it is cut short or damaged.") from None
    return pictures, delays, 0 if extra_plays == 0 else 1 + (extra_plays or 0)


@contextlib.contextmanager
def _our_size_limit() -> Iterator[None]:
    """Pillow's own is lower, and is one setting for the whole process."""
    import PIL.Image

    too_large = PIL.Image.DecompressionBombWarning
    with _changing_pillow, warnings.catch_warnings(action="error", category=too_large):
        usual, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE**2
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = usual


def resized_by_average(pixels: Array, size: tuple[int, int]) -> Array:
    """Each pixel is the mean of those that it covers, weighted by their alpha."""
    import PIL.Image

    return np.asarray(PIL.Image.fromarray(pixels).resize(size, PIL.Image.Resampling.BOX))


def glyph_picture(png: bytes, sides: tuple[int, int], font: Path) -> Array:
    """A glyph that its font holds as a PNG, at the size to draw it."""
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(png), formats=["PNG"]) as picture:
            return np.array(picture.convert("RGBA").resize(sides, PIL.Image.Resampling.LANCZOS))
    except (OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"The font {font} is damaged: {error}.") from None


def color_names() -> Collection[str]:
    from PIL import ImageColor

    return ImageColor.colormap


def parse_color(text: str) -> tuple[int, ...]:
    """Three or four channels, from a name or a form such as "#f80". Raises ValueError."""
    from PIL import ImageColor

    return ImageColor.getrgb(text)
