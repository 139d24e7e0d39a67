"""Turns image files into pixels and names into colours, in a page, which has no Pillow.

The build has rewritten every picture as a plain PNG, but for Aseprite's: see shipping/web.
"""

import colorsys
import contextlib
import functools
import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ecs_dino.assets.aseprite.document import is_aseprite
from ecs_dino.assets.pixels import (
    MAX_IMAGE_SIDE,
    UnreadableImage,
    first_aseprite_frame,
    unpremultiplied,
)
from ecs_dino.assets.plain_png import PlainPng
from ecs_dino.jit.records import Array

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

_COLOR_NAMES = Path(__file__).with_name("color_names.json")  # The build writes it.
_WHOLE, _DECIMAL = r"\s*(\d+)\s*", r"\s*(\d+\.?\d*)"
_SHARE = r"\s*(\d+)%\s*"


def read_pixels(file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE) -> Array:
    return read_first_frame(file, largest_side)[0]


def read_first_frame(
    file: Path | BinaryIO, largest_side: int = MAX_IMAGE_SIDE
) -> tuple[Array, bool]:
    with _opened(file) as stream:
        if is_aseprite(stream):
            return first_aseprite_frame(stream, largest_side)
        png = PlainPng(stream.read(), largest_side)
        return png.pixels(), len(png.frames) > 1


def read_size(file: Path | BinaryIO) -> tuple[int, int]:
    with _opened(file) as stream:
        if not is_aseprite(stream):
            return PlainPng(stream.read()).size
        height, width, _ = first_aseprite_frame(stream, MAX_IMAGE_SIDE)[0].shape
        return width, height


@contextlib.contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[BinaryIO]:
    try:
        yield io.BytesIO(file.read_bytes()) if isinstance(file, Path) else file
    except (OSError, ValueError) as error:
        raise UnreadableImage(file, error) from None


def is_gif(stream: BinaryIO) -> bool:
    try:
        return bool(PlainPng(stream.read()).frames)
    except ValueError:
        return False
    finally:
        stream.seek(0)


def gif_frames(stream: BinaryIO) -> tuple[list[Array], list[int], int]:
    if not (png := PlainPng(stream.read())).frames:
        raise ValueError("it is not a GIF, or is cut short.")
    return png.animation()


def resized_by_average(pixels: Array, size: tuple[int, int]) -> Array:
    means: Array = pixels.astype(np.float32)
    means[..., :3] *= means[..., 3:] / 255
    for length in size:
        means = means.swapaxes(0, 1)
        scale = len(means) / length
        starts = (np.arange(length) * scale + min(scale, 1) / 2).astype(np.intp)
        counts = np.diff(starts, append=len(means)).clip(min=1).astype(np.float32)
        means = np.add.reduceat(means, starts) / counts[:, None, None]
    return unpremultiplied(np.rint(means).astype(np.uint8))


def glyph_picture(png: bytes, sides: tuple[int, int], font: Path) -> Array:
    raise ValueError(
        f"The font {font} holds its glyphs as PNG pictures, which a page cannot draw; "
        "use a font of outlines, such as a COLR one."
    )


@functools.cache
def color_names() -> Mapping[str, list[int]]:
    return dict(json.loads(_COLOR_NAMES.read_bytes()))


def parse_color(text: str) -> tuple[int, ...]:
    text = text.lower()
    if re.fullmatch("#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", text):
        digits = text[1:] if len(text) > 5 else "".join(digit * 2 for digit in text[1:])
        return tuple(bytes.fromhex(digits))
    for name, count in ("rgb", 3), ("rgba", 4):
        if found := re.fullmatch(rf"{name}\({','.join([_WHOLE] * count)}\)", text):
            return tuple(map(int, found.groups()))
    if found := re.fullmatch(rf"rgb\({_SHARE},{_SHARE},{_SHARE}\)", text):
        return tuple(int(int(percent) * 255 / 100 + 0.5) for percent in found.groups())
    if found := re.fullmatch(rf"hs[lvb]\({_DECIMAL}\s*,{_DECIMAL}%\s*,{_DECIMAL}%\s*\)", text):
        hue, saturation, level = float(found[1]) / 360, float(found[2]) / 100, float(found[3]) / 100
        if text.startswith("hsl"):
            shares = colorsys.hls_to_rgb(hue, level, saturation)
        else:
            shares = colorsys.hsv_to_rgb(hue, saturation, level)
        return tuple(int(share * 255 + 0.5) for share in shares)
    if text not in color_names():
        raise ValueError(f"Unknown colour {text!r}.")
    return tuple(color_names()[text])
