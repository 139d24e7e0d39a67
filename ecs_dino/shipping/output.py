"""Puts a finished build in its place, and replaces nothing but an earlier build."""

import contextlib
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ecs_dino.shipping.errors import BuildError

CONTENTS = "_internal"  # PyInstaller's folder, beside the program.
_MARK = "Made by ecs-dino build, which may replace it."
_MARK_FILE = "ecs-dino-build.txt"
_LONGEST_NAME = 100  # Bytes.
_DEVICES = r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?"


def check_name(name: str) -> None:
    """It names a folder and a program. Any text that can do so here is taken as it is."""
    is_bad = name.strip(". ") == "" or name == CONTENTS or not name.isprintable()
    if os.name == "nt":
        is_bad |= bool(re.search(rf'(?i)[<>:"|?*]|[. ]$|^{_DEVICES}$', name))
    if is_bad or re.search(r"[/\\]", name) or len(name.encode()) > _LONGEST_NAME:
        raise BuildError(f"A file cannot be called {name!r}; give the game another name.")


def is_built(folder: Path) -> bool:
    return any((each / _MARK_FILE).is_file() for each in (folder, folder / CONTENTS))


def check_free(folder: Path, archive: Path | None) -> None:
    is_empty = folder.is_dir() and not any(folder.iterdir())
    taken = [folder] * (os.path.lexists(folder) and not (is_empty or is_built(folder)))
    if archive is not None and os.path.lexists(archive) and not _is_our_zip(archive):
        taken.append(archive)
    if taken:
        raise BuildError(
            f"{taken[0]} exists, and is no earlier build; move it, or choose another place."
        )


def _is_our_zip(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return archive.comment == _MARK.encode()


@contextlib.contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    """On the same disk, so that a build can be moved from there at a stroke."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".building", dir=folder.parent) as staging:
        yield Path(staging)


def deliver(built: Path, folder: Path, archive: Path | None, *, zip_from: Path) -> None:
    """`built` is in a staging folder. The names in the archive start from `zip_from`."""
    home = built / CONTENTS if (built / CONTENTS).is_dir() else built
    (home / _MARK_FILE).write_text(_MARK + "\n", encoding="ascii")
    _move_into(built, folder, built.with_name("earlier"))
    if archive is not None:
        _write_zip(folder, zip_from, built.with_name("zip"))
        built.with_name("zip").replace(archive)


def _move_into(built: Path, folder: Path, spare: Path) -> None:
    """Files that the user has put beside the program, such as a licence, stay."""
    folder.mkdir(exist_ok=True)
    spare.mkdir()
    for entry in sorted(built.iterdir(), key=lambda each: each.name != CONTENTS):
        if os.path.lexists(folder / entry.name):
            (folder / entry.name).rename(spare / entry.name)
        entry.rename(folder / entry.name)


def _write_zip(folder: Path, root: Path, file: Path) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = _MARK.encode()
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(root).as_posix()
            if path.is_symlink():  # Python for macOS is full of them.
                link = zipfile.ZipInfo(name)
                link.external_attr = path.lstat().st_mode << 16
                archive.writestr(link, os.readlink(path))
            else:
                archive.write(path, name)
