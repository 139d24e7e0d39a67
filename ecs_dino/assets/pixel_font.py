"""The built-in font, which needs no library."""

import functools
import unicodedata

import numpy as np

from ecs_dino.assets.faces import Glyph, Metrics, PictureFace, Raster
from ecs_dino.assets.pixel_glyphs import ABOVE, BELOW, ROWS, TWINS
from ecs_dino.jit.records import Array

_NOMINAL_SIZE = 8
_ASCENT, _DESCENT, _LINE_GAP = 7, 2, 1
_MARGIN = 3  # Blank rows above and below each drawing, for accents.
_BASELINE = _MARGIN + _ASCENT


def _parts(letter: str) -> tuple[str, str] | None:
    """Its drawing's name and its accent, if the font has them."""
    if (letter := TWINS.get(letter, letter)) in ROWS:
        return letter, ""
    if letter == "ģ":  # Its cedilla goes on top.
        return "g", "\N{COMBINING ACUTE ACCENT}"
    base, accent = (parts := unicodedata.normalize("NFD", letter))[0], parts[1:]
    if not (base in ROWS and base.isalpha() and (accent in ABOVE or accent in BELOW)):
        return None
    dotless = {"i": "\N{LATIN SMALL LETTER DOTLESS I}", "j": "ȷ"}
    return dotless.get(base, base) if accent in ABOVE else base, accent


def _ink(rows: str) -> Array:
    return np.array([[mark == "#" for mark in row] for row in rows.split()])


@functools.cache
def _drawing(letter: str) -> Array:
    base, accent = _parts(letter) or ("\ufffd", "")
    body = _ink(ROWS[base])
    if accent in ABOVE and body[0].any():  # A row shorter, to keep clear of the line above.
        repeats = np.flatnonzero((body[1:] == body[:-1]).all(axis=1))
        body = np.pad(np.delete(body, repeats[0] if len(repeats) else 2, axis=0), ((1, 0), (0, 0)))
    mark = _ink(ABOVE.get(accent) or BELOW.get(accent) or ".")
    width = max(body.shape[1], mark.shape[1])
    top = _BASELINE
    if accent in ABOVE:
        top = _MARGIN + int(body.any(axis=1).argmax()) - min(len(mark) + 1, 3)
    drawing = np.zeros((_BASELINE + _MARGIN, width + 1), bool)
    for ink, y in ((body, _MARGIN), (mark, top)):
        x = (width + 1 - ink.shape[1]) // 2
        drawing[y : y + len(ink), x : x + ink.shape[1]] |= ink
    return drawing


class PixelFace(PictureFace):
    def scale(self, size: float) -> int:
        """The side of one of its pixels, which is also the gap after each letter."""
        return max(round(size / _NOMINAL_SIZE), 1)

    def has(self, characters: str) -> bool:
        return characters.isascii() or all(map(_parts, unicodedata.normalize("NFC", characters)))

    def metrics(self, size: float) -> Metrics:
        scale = self.scale(size)
        return _ASCENT * scale, _DESCENT * scale, _LINE_GAP * scale

    def shape(self, line: str, start: int, end: int, backwards: bool, size: float) -> list[Glyph]:
        letters, scale = self.letters(line, start, end, backwards), self.scale(size)
        return [(ord(each), at, _drawing(each).shape[1] * scale, 0, 0) for at, each in letters]

    def raster(self, glyph: int) -> Raster:
        pixels = np.full((*_drawing(chr(glyph)).shape, 4), 255, np.uint8)
        pixels[:, :, 3] *= _drawing(chr(glyph))
        return Raster(pixels, 0, -_MARGIN, False)


PIXEL_FACE = PixelFace()
