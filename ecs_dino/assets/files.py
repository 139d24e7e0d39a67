"""Finds a game's files, whatever the working directory."""

import codecs
import contextlib
import difflib
import inspect
import math
import os
import sys
import unicodedata
from pathlib import Path

FilePath = str | os.PathLike[str]
BUILT_ICON = "ecs-dino-icon.png"  # Beside the script of a game that was built with an icon.
_UNICODE = "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"
_WESTERN = "cp1252", "latin_1"  # The second takes the five bytes that the first leaves undefined.
_named: dict[str, Path] = {}


def find_asset(kind: str, name: FilePath, *, is_folder: bool = False) -> Path:
    """Look beside the calling file, beside the main script, then in the working directory.

    Each place is followed by its `assets` folder.
    """
    path = Path(name).expanduser()
    candidates = [path] if path.is_absolute() else [folder / path for folder in _folders()]
    for candidate in candidates:
        if os.path.isdir(candidate) if is_folder else os.path.isfile(candidate):
            return candidate
    places = [candidate.parent for candidate in candidates]
    names = [entry for place in places if os.path.isdir(place) for entry in os.listdir(place)]
    nearest = difflib.get_close_matches(path.name, set(names) - {path.name}, n=1, cutoff=0.7)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise FileNotFoundError(
        f"There is no {kind} {os.fspath(name)!r}; looked in {', '.join(map(str, places))}.{hint}"
    )


def name_for_saves(path: Path) -> str:
    """A name by which `find_named` finds the file again, wherever the game is installed."""
    caller, main, working = origins()
    homes = [*(Path(script).resolve().parent for script in (main, caller) if script), Path(working)]
    name = next((path.relative_to(home) for home in homes if path.is_relative_to(home)), path)
    _named[name.as_posix()] = path
    return name.as_posix()


def find_named(kind: str, name: str) -> Path:
    """Where the game last read it, which may be beside another of its modules."""
    return _named[name] if name in _named and _named[name].is_file() else find_asset(kind, name)


def locate(folder: Path, written: str) -> Path:
    """The file that a path in another file means, though that was saved on another system."""
    relative = written.replace("\\", "/")
    exact = folder / relative
    if os.path.exists(exact):
        return exact
    found = folder
    for part in Path(relative).parts:
        found = _entry(found, part)
    return found if os.path.exists(found) else Path(os.path.normpath(exact))


def _entry(folder: Path, name: str) -> Path:
    """Windows and macOS ignore case, and macOS stores accents apart from their letters."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFC", text).casefold()

    if not os.path.exists(folder / name):
        with contextlib.suppress(OSError, ValueError):
            for entry in sorted(os.listdir(folder)):
                if folded(entry) == folded(name):
                    return folder / entry
    return folder / name


def decoded_text(data: bytes, header_bytes: int = 200) -> str:
    """That of a file from an editor, whose header may declare an encoding."""
    from charset_normalizer import from_bytes, utils  # Slow to import, and few games need it.

    declared = utils.any_specified_encoding(data, search_zone=header_bytes) or "utf_8"
    legacy = _WESTERN if declared.startswith(("utf", "ascii")) else (declared,)
    matches = from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=[*_UNICODE, *legacy],
        # An editor that saves as UTF-8 leaves the declaration alone, so UTF-8 comes first.
        preemptive_behaviour=False,
        # Names and tile data do not read like prose: judge by the markup that a file starts with.
        # A longer sample reaches the first name, and a shorter one passes for UTF-16.
        steps=1,
        chunk_size=12,
        threshold=math.inf,
    )
    if (best := matches.best()) is None:
        raise ValueError(f"the text is not in {declared}, as it declares; save it as UTF-8.")
    return str(best).lstrip("\ufeff \t\r\n").rstrip("\x1a\0")


def built_icon() -> Path | None:
    home = getattr(sys, "_MEIPASS", None)  # Where PyInstaller has put the script.
    return Path(home, BUILT_ICON) if home and Path(home, BUILT_ICON).is_file() else None


def origins() -> tuple[str | None, str | None, str]:
    """All that decides where `find_asset` looks. It does not touch the disk."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "ecs_dino.").startswith("ecs_dino."):
        frame = frame.f_back
    caller = frame.f_globals.get("__file__") if frame else None
    return caller, getattr(sys.modules.get("__main__"), "__file__", None), os.getcwd()


def _folders() -> list[Path]:
    *scripts, working = origins()
    homes = [*(Path(script).resolve().parent for script in scripts if script), Path(working)]
    return list(dict.fromkeys(folder for home in homes for folder in (home, home / "assets")))
