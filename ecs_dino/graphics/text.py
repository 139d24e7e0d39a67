"""Turns text into images: white letters, for a tint to colour."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import PIL.ImageFont

from ecs_dino.assets.images import IMAGE_REGISTRY, MAX_IMAGE_SIDE, Image
from ecs_dino.components.text import ALIGNMENTS, FONT_FILES
from ecs_dino.graphics import context
from ecs_dino.graphics.pixel_font import GLYPHS, HEIGHT, LINE_SPACING, NOMINAL_SIZE
from ecs_dino.jit.records import Array


class Look(NamedTuple):
    """The arguments of `Text` that change its image."""

    size: float
    font: str | None = None
    align: str = "left"
    shadow: bool = False
    wrap: float | None = None
    bold: bool = False
    italic: bool = False


@functools.lru_cache(maxsize=256)
def lettered(text: str, look: Look, density: int) -> Image:
    """`density` is how many texels a scalable font gets for each screen pixel."""
    lines, limit = text.replace("\r", "").expandtabs(4).split("\n"), look.wrap or math.inf
    if look.font is None and GLYPHS.keys() >= set("".join(lines)):
        scale, drop = float(max(round(look.size / NOMINAL_SIZE), 1)), 1
        coverage = _in_pixel_font(_wrapped(lines, limit / scale, _width), ALIGNMENTS[look.align])
    else:
        scale, drop = 1 / density, max(round(look.size * density / 16), 1)
        coverage = _in_scalable_font(lines, look._replace(size=look.size * density), limit / scale)
    white, alpha = np.full_like(coverage, 255), coverage
    if look.shadow:
        coverage = np.pad(coverage, ((0, 0), (0, drop)))
        behind = np.pad(coverage, ((drop, 0), (drop, 0)))[:-drop, :-drop]
        alpha = coverage + (behind * (1 - coverage / 255) * 0.75).astype(np.uint8)
        white = (coverage * 255.0 / np.maximum(alpha, 1)).astype(np.uint8)
    image = Image(np.stack([white, white, white, alpha], axis=2))
    region = IMAGE_REGISTRY.regions[image._number]
    region["width"], region["height"] = image.width * scale, image.height * scale
    return image


def _blank(lines: list[str], width: int, height: int) -> Array:
    if max(width, height) > MAX_IMAGE_SIDE:
        raise ValueError(
            f"The text {lines[0][:20]!r}... needs {width:,} x {height:,} px, past the limit of "
            f"{MAX_IMAGE_SIDE:,} a side; split it into several labels."
        )
    return np.zeros((max(height, 1), max(width, 1)), np.uint8)


def _wrapped(lines: list[str], limit: float, width: Callable[[str], float]) -> list[str]:
    if limit == math.inf:
        return lines
    wrapped = []
    for line in lines:
        first, *words = line.split(" ")
        wrapped.append(first)
        for word in words:
            if width(longer := f"{wrapped[-1]} {word}") <= limit:
                wrapped[-1] = longer
            else:
                wrapped.append(word)
    return wrapped


def _width(line: str) -> int:
    return sum(GLYPHS[letter].shape[1] + 1 for letter in line) - 1


def _in_pixel_font(lines: list[str], align: float) -> Array:
    widths = [_width(line) for line in lines]
    coverage = _blank(lines, max(widths), (len(lines) - 1) * LINE_SPACING + HEIGHT)
    for number, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x, y = int((max(widths) - width) * align), number * LINE_SPACING
        for glyph in map(GLYPHS.__getitem__, line):
            coverage[y : y + HEIGHT, x : x + glyph.shape[1]] = glyph
            x += glyph.shape[1] + 1
    return coverage


def _in_scalable_font(lines: list[str], look: Look, limit: float) -> Array:
    import pyglet

    from ecs_dino.graphics.gpu import device

    def label_of(line: str) -> Any:
        return pyglet.text.Label(
            line or " ",
            font_name=_family(look.font),
            font_size=look.size,
            dpi=72,  # Makes a point a pixel.
            weight="bold" if look.bold else "normal",
            italic=look.italic,
            anchor_y="top",
        )

    gpu, align = device(), ALIGNMENTS[look.align]
    _blank(lines, 1, round(look.size))
    with context.explained():
        lines = _wrapped(lines, limit, lambda line: label_of(line).content_width)
        labels = [label_of(line) for line in lines]
    margin = 1 + round(look.size / 4) * look.italic  # Italics lean past their advance.
    widest, spacing = max(label.content_width for label in labels), labels[0].content_height
    height, width = _blank(lines, widest + margin, spacing * len(lines)).shape
    for number, label in enumerate(labels):
        label.position = round((widest - label.content_width) * align), height - number * spacing, 0
    coverage = gpu.picture_of(labels, width, height)[:, :, 0]
    for label in labels:
        label.delete()
    return coverage


@functools.cache
def _family(font: str | None) -> str | None:
    if font is None or not font.lower().endswith(FONT_FILES):
        return font
    import pyglet

    try:
        family = PIL.ImageFont.truetype(font).getname()[0]
    except OSError as error:
        raise ValueError(f"Cannot read the font {font}: {error}") from None
    pyglet.font.add_file(font)
    return family
