"""Finds a game's files, whatever the working directory."""

import difflib
import inspect
import os
import sys
from pathlib import Path

FilePath = str | os.PathLike[str]
BUILT_ICON = "ecs-dino-icon.png"  # Beside the script of a game that was built with an icon.


def find_asset(kind: str, name: FilePath) -> Path:
    """Look beside the calling file, beside the main script, then in the working directory.

    Each place is followed by its `assets` folder.
    """
    path = Path(name).expanduser()
    candidates = [path] if path.is_absolute() else [folder / path for folder in _folders()]
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    places = [candidate.parent for candidate in candidates]
    names = [entry for place in places if os.path.isdir(place) for entry in os.listdir(place)]
    nearest = difflib.get_close_matches(path.name, set(names) - {path.name}, n=1, cutoff=0.7)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise FileNotFoundError(
        f"There is no {kind} {os.fspath(name)!r}; looked in {', '.join(map(str, places))}.{hint}"
    )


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
