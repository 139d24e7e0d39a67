"""Fonts in AngelCode's BMFont format, as text or as XML."""

import functools
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from ecs_dino.assets.decoding import read_pixels
from ecs_dino.assets.faces import Glyph, Metrics, PictureFace, Raster, white
from ecs_dino.assets.files import decoded_text, locate
from ecs_dino.assets.pixels import MAX_FRAME_PIXELS
from ecs_dino.jit.records import Array

SUFFIXES = ".fnt", ".xml"
MAX_BYTES, MAX_PAGES, MAX_NUMBER = 16 << 20, 256, 16_384
_LAST_CHARACTER = 0x10FFFF
_MISSING = -1  # The id of the glyph that stands for the characters that a font lacks.
_CHANNELS = {4: 0, 2: 1, 1: 2, 8: 3}  # In a packed font, a glyph is in one of these alone.
_PAIR = re.compile(r'\b(\w+)=(?:"([^"]*)"|(\S*))')
_Entries = defaultdict[str, list[dict[str, str]]]


@functools.cache
def read_bitmap_font(path: str) -> "BitmapFace":
    try:
        return BitmapFace(Path(path))
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read the font {path}: {str(error).rstrip('.')}.") from None


class BitmapFace(PictureFace):
    def __init__(self, path: Path) -> None:
        entries = _entries(path)
        [info], [common] = entries["info"][:1] or [{}], entries["common"][:1]
        self._height, self._base = _number(common, "lineHeight"), _number(common, "base")
        self._size = abs(_number(info, "size", 0)) or self._height
        if self._height <= 0:
            raise ValueError(f"its lineHeight is {self._height}")
        pages = _pages(path, entries["page"])
        self._glyphs = {
            _number(entry, "id", most=_LAST_CHARACTER): self._glyph(entry, pages)
            for entry in entries["char"]
        }
        self._kerning = {
            (_number(each, "first", most=2**32), _number(each, "second", most=2**32)):
                _number(each, "amount")
            for each in entries["kerning"]
        }  # fmt: skip

    def _glyph(self, entry: dict[str, str], pages: dict[int, Array]) -> tuple[int, Raster, int]:
        """Its advance, its part of a page, and its channels."""
        x, y, width, height = (_number(entry, key) for key in ("x", "y", "width", "height"))
        if (page := pages.get(_number(entry, "page", 0))) is None:
            raise ValueError(f"character {entry['id']} is on a page that the font does not have")
        pixels = page[y : y + height, x : x + width]
        if width and height and (min(x, y) < 0 or pixels.shape[:2] != (height, width)):
            raise ValueError(f"character {entry['id']} is outside its image; export them together")
        corner = _number(entry, "xoffset"), self._base - _number(entry, "yoffset") - height
        return (
            _number(entry, "xadvance"),
            Raster(pixels, *corner, False),
            _number(entry, "chnl", 15),
        )

    def scale(self, size: float) -> float:
        return size / self._size

    def has(self, characters: str) -> bool:
        return all(ord(each) in self._glyphs for each in unicodedata.normalize("NFC", characters))

    def metrics(self, size: float) -> Metrics:
        ascent = round(self._base * self.scale(size))
        return ascent, round(self._height * self.scale(size)) - ascent, 0

    def shape(self, line: str, start: int, end: int, backwards: bool, size: float) -> list[Glyph]:
        letters = [(at, ord(each)) for at, each in self.letters(line, start, end, backwards)]
        known = [(at, code if code in self._glyphs else _MISSING) for at, code in letters]
        known = [(at, code) for at, code in known if code in self._glyphs]
        glyphs: list[Glyph] = []
        for (at, code), (_, after) in zip(known, [*known[1:], (0, 0)], strict=False):
            advance = self._glyphs[code][0] + self._kerning.get((code, after), 0)
            glyphs.append((code, at, advance * self.scale(size), 0, 0))
        return glyphs

    def raster(self, glyph: int) -> Raster:
        _, raster, channels = self._glyphs[glyph]
        if channels not in _CHANNELS:
            return raster
        return raster._replace(pixels=white(raster.pixels[..., _CHANNELS[channels]]))


def _entries(path: Path) -> _Entries:
    """The attributes of each line or element, by its tag."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{size:,} bytes is past the limit of {MAX_BYTES:,}")
    if (data := path.read_bytes()).startswith(b"BMF"):
        raise ValueError("it is BMFont's binary form; export it as text or XML")
    entries: _Entries = defaultdict(list)
    if (text := decoded_text(data)).startswith("<"):
        try:
            for element in ElementTree.fromstring(text).iter():
                entries[element.tag].append(element.attrib)
        except ElementTree.ParseError as error:
            raise ValueError(f"the XML is cut short or damaged ({error})") from None
    else:
        for line in filter(str.strip, text.splitlines()):
            pairs = {key: quoted or bare for key, quoted, bare in _PAIR.findall(line)}
            entries[line.split()[0]].append(pairs)
    if not entries["common"]:
        raise ValueError("it is not a BMFont in text or XML; convert it to that, .ttf or .otf")
    for heading, tag in (("chars", "char"), ("kernings", "kerning")):
        stated = sum(_number(each, "count", 0, most=MAX_BYTES) for each in entries[heading])
        if len(entries[tag]) < stated - 1 or not entries["char"]:  # Some tools count one too many.
            raise ValueError(f"it is cut short, after {len(entries[tag]):,} of its {heading}")
    return entries


def _number(
    entry: dict[str, str], key: str, default: int | None = None, most: int = MAX_NUMBER
) -> int:
    if not (text := entry.get(key, "")) and default is not None:
        return default
    if not re.fullmatch(r"-?\d{1,10}(\.\d*)?", text) or abs(float(text)) > most:
        raise ValueError(f"it is cut short or damaged: {key} is {text!r:.30}, not within ±{most:,}")
    return round(float(text))


def _pages(path: Path, entries: list[dict[str, str]]) -> dict[int, Array]:
    if len(entries) > MAX_PAGES:
        raise ValueError(f"{len(entries):,} pages is past the limit of {MAX_PAGES}")
    pages, area = {}, 0
    for entry in entries:
        if not (file := locate(path.parent, entry.get("file", ""))).is_file():
            raise ValueError(f"its image {entry.get('file')!r} is missing; put it in {path.parent}")
        pixels = read_pixels(file)
        if (area := area + pixels.size // 4) > MAX_FRAME_PIXELS:
            raise ValueError(f"its pages are past the limit of {MAX_FRAME_PIXELS:,} px")
        is_on_black = pixels[..., 3].min() == 255 and (pixels[..., :1] == pixels[..., 1:3]).all()
        pages[_number(entry, "id", 0)] = white(pixels[..., 0]) if is_on_black else pixels
    return pages
