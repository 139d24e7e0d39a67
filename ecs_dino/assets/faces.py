"""One font file through HarfBuzz: what it covers, where its glyphs go, and their pixels."""

import abc
import functools
import math
import struct
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.assets.decoding import glyph_picture
from ecs_dino.assets.pixels import unpremultiplied
from ecs_dino.jit.records import Array

# Plain tuples, since there is one for each letter of each label.
Glyph = tuple[int, int, float, float, float]  # Its id, its place in the text, advance, x and y.
Metrics = tuple[int, int, int]  # Ascent, descent and the gap between lines, in px.

_EM = 2**16  # HarfBuzz counts in whole units.
_CONTEXT = 5  # The characters on each side of a run that HarfBuzz looks at.
_MAX_GLYPH_EMS = 32  # Only a damaged font has a glyph this wide or high.
_SIGNATURES = b"\0\1\0\0", b"OTTO", b"true", b"ttcf"
_PICTURE_TABLES = "COLR", "CBDT", "sbix"
_GLYPH_TABLES = "glyf", "CFF ", "CFF2", "CBDT", "sbix"
REGULAR, BOLD = 400, 700
_MIRRORED = str.maketrans("()<>[]{}«»‹›", ")(><][}{»«›‹")  # noqa: RUF001


class Raster(NamedTuple):
    """A glyph's RGBA pixels, and their bottom left corner from the pen."""

    pixels: Array
    left: int
    bottom: int
    has_color: bool


def is_invisible(character: str) -> bool:
    """Joiners, marks of direction and the like, which need no glyph."""
    is_selector = "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"
    return is_selector or unicodedata.category(character) == "Cf"


class PictureFace(abc.ABC):
    """A face whose glyphs are pictures. It answers the questions that a `Face` does."""

    @abc.abstractmethod
    def scale(self, size: float) -> float:
        """The side of one of its pixels."""

    @abc.abstractmethod
    def metrics(self, size: float) -> Metrics: ...

    @abc.abstractmethod
    def shape(
        self, line: str, start: int, end: int, backwards: bool, size: float
    ) -> list[Glyph]: ...

    @abc.abstractmethod
    def raster(self, glyph: int) -> Raster: ...

    def has(self, characters: str) -> bool:
        return False

    @staticmethod
    def letters(line: str, start: int, end: int, backwards: bool) -> list[tuple[int, str]]:
        """Those of a run from left to right, each with its place."""
        text = line[start:end].translate(_MIRRORED) if backwards else line[start:end]
        letters = list(enumerate(text, start)) if text.isascii() else _composed(text, start)
        return letters[::-1] if backwards else letters


def _composed(text: str, start: int) -> list[tuple[int, str]]:
    """The letters to draw and their places, with each accent joined to its letter."""
    letters: list[tuple[int, str]] = []
    for at, letter in enumerate(text, start):
        if letters and unicodedata.combining(letter):
            joined = unicodedata.normalize("NFC", letters[-1][1] + letter)
            letters[-1] = letters[-1][0], joined[0]
        elif not is_invisible(letter):
            letters.append((at, letter))
    return letters


def white(coverage: Array) -> Array:
    return np.dstack([np.full((*coverage.shape, 3), 255, np.uint8), coverage])


class FontFile:
    """A font as its file has it. A collection holds several."""

    def __init__(self, path: Path, blob: Any, index: int = 0) -> None:
        import uharfbuzz as hb

        self.path, self.face = path, hb.Face(blob, index)
        self.font = hb.Font(self.face)
        self.has_color = any(map(self.face.reference_table, _PICTURE_TABLES))
        self.is_drawable = any(map(self.face.reference_table, _GLYPH_TABLES))
        ids, style = hb.OTNameIdPredefined, hb.StyleTag
        kinds = ids.TYPOGRAPHIC_FAMILY, ids.FONT_FAMILY, ids.FULL_NAME
        self.names: list[str] = [name for kind in kinds if (name := self.face.get_name(kind))]
        self.weight, self.width = map(self.font.get_style_value, (style.WEIGHT, style.WIDTH))
        self.is_italic = any(map(self.font.get_style_value, (style.ITALIC, style.SLANT_ANGLE)))
        self.has_any_weight = any(axis.tag == "wght" for axis in self.face.axis_infos)

    def has(self, characters: str) -> bool:
        forms = characters, unicodedata.normalize("NFC", characters)
        return any(all(map(self.font.get_nominal_glyph, map(ord, form))) for form in forms)


@functools.cache
def read_font(path: str) -> FontFile:
    """HarfBuzz takes any bytes and draws nothing for what is wrong, so this looks first."""
    import uharfbuzz as hb

    try:
        with open(path, "rb") as opened:
            if (signature := opened.read(4)) not in _SIGNATURES:
                raise ValueError("it is not TrueType or OpenType; convert it to .ttf or .otf")
            data = signature + opened.read()
        if _is_cut_short(data):
            raise ValueError("the file is cut short")
        file = FontFile(Path(path), hb.Blob(data))
        if not file.is_drawable:
            raise ValueError("it has no outlines; convert it to a scalable font")
        glyphs = filter(None, map(file.font.get_nominal_glyph, file.face.unicodes))
        boxes = filter(None, map(file.font.get_glyph_extents, glyphs))
        if not any(box.width for box in boxes) or not file.face.reference_table("hhea"):
            raise ValueError("it is damaged: no character has a shape")
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read the font {path}: {error}.") from None
    return file


def _is_cut_short(data: bytes) -> bool:
    try:
        start = struct.unpack_from(">I", data, 12)[0] if data.startswith(b"ttcf") else 0
        [count] = struct.unpack_from(">H", data, start + 4)
        tables = (struct.unpack_from(">8xII", data, start + 12 + 16 * n) for n in range(count))
        return any(offset + length > len(data) for offset, length in tables)
    except struct.error:
        return True


class Face:
    """A font in one style. It is thickened or slanted if its file is not bold or italic enough."""

    def __init__(self, file: FontFile, bold: bool, italic: bool) -> None:
        import uharfbuzz as hb

        self.file, self._font, self._hb = file, hb.Font(file.face), hb
        self._font.scale = _EM, _EM
        if file.has_any_weight:
            self._font.set_variations({"wght": BOLD if bold else REGULAR})
        elif bold and file.weight < 600 and not file.has_color:
            self._font.synthetic_bold = 0.02
        if italic and not file.is_italic and not file.has_color:
            self._font.synthetic_slant = 0.2
        extents = self._font.get_font_extents("ltr")
        self._extents = extents.ascender, -extents.descender, extents.line_gap
        self.has = file.has

    def metrics(self, size: float) -> Metrics:
        ascent, descent, gap = self._extents
        unit = size / _EM
        return max(round(ascent * unit), 1), max(round(descent * unit), 0), round(gap * unit)

    def shape(self, line: str, start: int, end: int, backwards: bool, size: float) -> list[Glyph]:
        """The glyphs of a run, from left to right. The rest of the line decides how it joins."""
        buffer, first, unit = self._hb.Buffer(), max(start - _CONTEXT, 0), size / _EM
        buffer.add_str(line[first : end + _CONTEXT], start - first, end - start)
        buffer.direction = "rtl" if backwards else "ltr"
        buffer.guess_segment_properties()
        self._hb.shape(self._font, buffer)
        return [
            (info.codepoint, first + info.cluster, at.x_advance * unit,
             at.x_offset * unit, at.y_offset * unit)
            for info, at in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        ]  # fmt: skip

    def raster(self, glyph: int, size: float, shift: float) -> Raster | None:
        """`shift` moves it right by part of a pixel. A glyph with no ink gives None."""
        box, unit, hb = self._font.get_glyph_extents(glyph), size / _EM, self._hb
        if not (box and box.width and box.height):
            return None
        if max(abs(box.width), abs(box.height)) > _MAX_GLYPH_EMS * _EM:
            raise ValueError(f"The font {self.file.path} is damaged: glyph {glyph} is huge.")
        if png := self.file.has_color and self._font.get_glyph_color_png(glyph).data:
            sides = math.ceil(box.width * unit), math.ceil(-box.height * unit)
            corner = round(box.x_bearing * unit), round(box.y_bearing * unit) - sides[1]
            return Raster(glyph_picture(png, sides, self.file.path), *corner, True)
        face = self.file.face
        has_color = bool(face.glyph_has_color_paint(glyph) or face.get_glyph_color_layers(glyph))
        pen = hb.RasterPaint() if has_color else hb.RasterDraw()
        pen.transform = unit, 0, 0, unit, shift, 0
        if has_color:
            pen.set_glyph_extents(box)
        (pen.paint_glyph if has_color else pen.draw_glyph)(self._font, glyph)
        if (image := pen.render()) is None or not image.buffer:
            return None
        left, bottom, width, height, stride = image.extents
        rows = np.frombuffer(image.buffer, np.uint8, height * stride).reshape(height, stride)[::-1]
        if not has_color:
            return Raster(white(rows[:, :width]), left, bottom, False)
        bgra = rows[:, : width * 4].reshape(height, width, 4)
        return Raster(unpremultiplied(bgra[..., [2, 1, 0, 3]]), left, bottom, True)
