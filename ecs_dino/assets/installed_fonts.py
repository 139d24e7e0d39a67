"""The fonts on this machine. They are looked through once, when one is first wanted."""

import contextlib
import functools
import os
import sys
from pathlib import Path

from ecs_dino.assets.faces import BOLD, REGULAR, FontFile

SUFFIXES = ".ttf", ".otf", ".ttc", ".otc"
# What Windows, macOS and Linux come with.
_GENERIC = {
    "sans-serif": ("Segoe UI", "Helvetica Neue", "DejaVu Sans", "Noto Sans", "Liberation Sans",
                   "Arial"),
    "serif": ("Times New Roman", "Times", "DejaVu Serif", "Noto Serif", "Liberation Serif"),
    "monospace": ("Consolas", "Menlo", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono",
                  "Courier New"),
}  # fmt: skip
_FIRST_FALLBACKS = (
    *_GENERIC["sans-serif"],
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    *("PingFang SC", "Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Geeza Pro"),
    "Noto Sans CJK SC",
)


def folders() -> list[Path]:
    home, setting = Path(os.path.expanduser("~")), os.environ.get
    if sys.platform == "win32":
        own = Path(setting("LOCALAPPDATA") or home / "AppData/Local") / "Microsoft/Windows"
        return [Path(setting("WINDIR") or "C:/Windows") / "Fonts", own / "Fonts"]
    if sys.platform == "darwin":
        libraries = Path("/System/Library"), Path("/Library"), home / "Library"
        downloaded = libraries[0].glob("Assets*/com_apple_MobileAsset_Font*")
        return [*(library / "Fonts" for library in libraries), *downloaded]
    shared = (setting("XDG_DATA_DIRS") or "").split(":")
    data = setting("XDG_DATA_HOME") or home / ".local/share", "/usr/local/share", "/usr/share"
    sandbox = "/run/host"  # Where Flatpak and Steam's runtime show the machine's fonts.
    return [home / ".fonts", *(Path(each, "fonts") for each in (*data, *shared, sandbox) if each)]


@functools.cache
def installed() -> list[FontFile]:
    """A file that cannot be used is passed over: it is no fault of the game's."""
    walks = (os.walk(folder, followlinks=True) for folder in dict.fromkeys(folders()))
    paths = {Path(folder, name) for walk in walks for folder, _, names in walk for name in names}
    files = []
    for path in sorted(path for path in paths if path.suffix.lower() in SUFFIXES):
        import uharfbuzz as hb  # A page has no installed fonts, and often no HarfBuzz.

        with contextlib.suppress(hb.HarfBuzzError, ValueError):
            blob = hb.Blob.from_file_path(path)
            files += [FontFile(path, blob, index) for index in range(hb.Face(blob).count)]
    # macOS's LastResort claims every character, and draws a box for each.
    return [f for f in files if f.is_drawable and f.names and "LastResort" not in f.path.name]


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "").replace("-", "")


def _mismatch(file: FontFile, bold: bool, italic: bool) -> tuple[float, ...]:
    weight = 0 if file.has_any_weight else abs(file.weight - (BOLD if bold else REGULAR))
    return abs(file.width - 100), file.is_italic != italic, weight


@functools.lru_cache(maxsize=256)
def named(name: str, bold: bool, italic: bool) -> FontFile | None:
    """The nearest style of a family, such as "Arial", or of a face, such as "Arial Bold"."""
    generic = name.lower().replace(" ", "-")  # Tiled writes "Sans Serif".
    for wanted in map(_plain, _GENERIC.get(generic, [name])):
        if family := [file for file in installed() if wanted in map(_plain, file.names)]:
            return min(family, key=lambda file: _mismatch(file, bold, italic))
    return None


@functools.cache
def fallbacks(bold: bool, italic: bool, in_color: bool) -> list[FontFile]:
    """Every font, in the order to try them."""
    ranks = {name: rank for rank, name in enumerate(_FIRST_FALLBACKS)}

    def order(file: FontFile) -> tuple[float, ...]:
        rank = ranks.get(file.names[0], len(ranks) + ("Sans" not in file.names[0]))
        return file.has_color != in_color, rank, *_mismatch(file, bold, italic)

    return sorted(installed(), key=order)
