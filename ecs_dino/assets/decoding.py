"""Turns image files into pixels. Images, masks and levels all read theirs through here."""

import contextlib
import struct
import sys
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ecs_dino.assets.aseprite.compositing import Compositor
from ecs_dino.assets.aseprite.document import Document, is_aseprite
from ecs_dino.jit.records import Array

if TYPE_CHECKING:  # Pillow is slow to import, and a world with no pictures does without it.
    import PIL.Image
    from typing_extensions import TypeIs

MAX_IMAGE_SIDE = 16_384
MAX_FRAME_PIXELS, MAX_GIF_FRAMES = 1 << 27, 65_535  # In all the frames of an animation.
_GIF_END, _GIF_TAIL = b"\0;", 1024  # Some programs leave a few bytes after it.
_changing_pillow = threading.RLock()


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


def read_pixels(file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE) -> Array:
    """A file's RGBA bytes, turned as its EXIF data says."""
    with opened(file, largest_side) as picture:
        return upright_pixels(picture)


def upright_pixels(picture: "PIL.Image.Image") -> Array:
    import PIL.ImageOps

    PIL.ImageOps.exif_transpose(picture, in_place=True)
    return pixels_of(picture)


@contextlib.contextmanager
def opened(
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

    document = Document(stream)
    check_size(*document.size, largest_side)
    picture = PIL.Image.fromarray(Compositor(document).picture(document.frames[0]))
    vars(picture)["is_animated"] = len(document.frames) > 1  # As Pillow says of a GIF.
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
        with opened(stream) as gif:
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
