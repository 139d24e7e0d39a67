"""From what a game gives as `font` to the face that draws each character."""

import contextlib
import difflib
import functools
import os
import unicodedata
import warnings
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from ecs_dino.assets import bitmap_font
from ecs_dino.assets.faces import Face, PictureFace, is_invisible, read_font
from ecs_dino.assets.files import FilePath, find_asset, origins
from ecs_dino.assets.installed_fonts import SUFFIXES, fallbacks, installed, named
from ecs_dino.assets.pixel_font import PIXEL_FACE

FontSource = FilePath | Sequence[FilePath | None] | None
Font = str | tuple[str | None, ...] | None  # Checked: each file is a whole path.
AnyFace = Face | PictureFace
# Formats that we refuse are files too, or they would pass for the names of missing fonts.
_FILES = (
    *SUFFIXES,
    *bitmap_font.SUFFIXES,
    ".woff",
    ".woff2",
    ".fon",
    ".bdf",
    ".pcf",
    ".pfb",
    ".dfont",
)

_styled = functools.cache(Face)


def checked_font(name: str, value: Any) -> Font:
    """Reads each file, and warns if the machine has none of the fonts."""
    if value is None:
        return None
    is_list = isinstance(value, list | tuple) and len(value) > 0
    fonts = tuple(_located(name, each) for each in (value if is_list else [value]))
    if not any(_face(font, False, False) for font in fonts):
        missing, hint = " or ".join(map(repr, fonts)), _hint(str(fonts[0]))
        warnings.warn(f"No font {missing} is installed, so another is used. {hint}", stacklevel=3)
    return fonts if is_list else fonts[0]


@functools.lru_cache(maxsize=256)
def _hint(name: str) -> str:
    families = {file.names[0] for file in installed()}
    nearest = difflib.get_close_matches(name, families, n=1, cutoff=0.8)
    return f"Did you mean {nearest[0]!r}?" if nearest else "Ship a font file with the game."


def _relocated(font: Any) -> Any:
    """A saved game's font: the game may have moved, and its files with it."""
    if isinstance(font, tuple):
        return tuple(map(_relocated, font))
    if font is None or not font.lower().endswith(_FILES) or os.path.isfile(font):
        return font
    parts = PureWindowsPath(font).parts  # Which splits at either kind of slash.
    for start in range(1, len(parts)):
        with contextlib.suppress(FileNotFoundError):
            return _font_file.__wrapped__(os.path.join(*parts[start:]), None)
    warnings.warn(f"The saved game's font {font} is gone, so the default is used.", stacklevel=2)
    return None


vars(checked_font)["for_saves"] = lambda name, font: checked_font(name, _relocated(font))


def _located(name: str, font: Any) -> str | None:
    if not isinstance(font, str | os.PathLike | None):
        raise TypeError(f"{name} must be a font's name, a file or a list of those, got {font!r}.")
    if font is None:
        return None
    if not (given := str(os.fspath(font))).lower().endswith(_FILES):
        return given
    return _font_file(given, origins())


@functools.lru_cache(maxsize=256)
def _font_file(given: str, origins: object) -> str:
    """Each label of each frame asks. From other `origins`, the name may be another file's."""
    try:
        path = find_asset("font", given)
    except FileNotFoundError:
        paths = [file.path for file in installed() if file.path.name.lower() == given.lower()]
        if not paths:
            raise
        path = paths[0]
    _face(str(path), False, False)
    return str(path)


def _face(font: str | None, bold: bool, italic: bool) -> AnyFace | None:
    if font is None:
        return PIXEL_FACE
    if font.lower().endswith(bitmap_font.SUFFIXES):
        return bitmap_font.read_bitmap_font(font)
    file = read_font(font) if font.lower().endswith(_FILES) else named(font, bold, italic)
    return _styled(file, bold, italic) if file else None


@functools.lru_cache(maxsize=256)
def own_faces(font: Font, bold: bool, italic: bool) -> tuple[AnyFace, ...]:
    """Those that the game asked for and the machine has, or else one to stand in."""
    fonts = font if isinstance(font, tuple) else (font,)
    faces = tuple(face for each in fonts if (face := _face(each, bold, italic)))
    return faces or (_face("sans-serif", bold, italic) or PIXEL_FACE,)


@functools.lru_cache(maxsize=16_384)
def face_for(grapheme: str, own: tuple[AnyFace, ...], bold: bool, italic: bool) -> AnyFace | None:
    """The first face with a whole letter and its marks, or else with the letter alone.

    None means that any will do: it is invisible, or no font has it.
    """
    if not (visible := "".join(dict.fromkeys(c for c in grapheme if not is_invisible(c)))):
        return None
    first = visible[0]
    is_wide_symbol = unicodedata.category(first) + unicodedata.east_asian_width(first) == "SoW"
    is_emoji = is_wide_symbol or "\ufe0f" in grapheme or "\U0001f000" <= first <= "\U0001faff"
    for needed in dict.fromkeys([visible, first]):
        for face in own:
            if face.has(needed):
                return face
        for file in fallbacks(bold, italic, is_emoji):
            if file.has(needed):
                return _styled(file, bold, italic)
    return None
