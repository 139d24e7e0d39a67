"""Finds the files that a map names, and reads XML and JSON ones into the same kind of tree."""

import codecs
import contextlib
import json
import math
import os
import unicodedata
from pathlib import Path

from ecs_dino.levels.fields import Fields
from ecs_dino.levels.problems import MAX_DEPTH, MAX_FILE_BYTES, LevelError
from ecs_dino.levels.tiled.tmx import parse_xml

_UNICODE = "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"
_WESTERN = "cp1252", "latin_1"  # The second takes the five bytes that the first leaves undefined.
_TELLTALE_KEYS = {"map": "layers", "template": "object", "tileset": "tilewidth"}


def locate(folder: Path, written: str) -> Path:
    """The file that a path in a map means, allowing for its having been saved on another system."""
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


def read_document(path: Path, kind: str) -> Fields:
    """A map, a tileset or a template. Its content, not its name, says which format it is in."""
    text = _decode(_read(path, kind)).lstrip("\ufeff \t\r\n").rstrip("\x1a\0")
    if text.startswith("<"):
        found, content = parse_xml(text)
    elif text.startswith("{"):
        content = _parse_json(text)
        found = next((name for name, key in _TELLTALE_KEYS.items() if key in content), "")
        found = str(content.get("type") or found)
    else:
        problem = "is neither XML nor JSON" if text else "is empty"
        raise LevelError(f"the file {problem}; give a {kind} saved by Tiled.")
    if found != kind:
        instead = f"a {found}, " if found in _TELLTALE_KEYS else ""
        raise LevelError(f"this is {instead}not a Tiled {kind}; give a {kind} saved by Tiled.")
    return Fields(content)


def _read(path: Path, kind: str) -> bytes:
    try:
        if not path.exists():
            raise LevelError(f"there is no such {kind} file (looked for {os.path.abspath(path)}).")
        if not path.is_file():
            raise LevelError(f"this is not a file; give a {kind} saved by Tiled.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise LevelError(
                f"{size:,} bytes is past the limit of {MAX_FILE_BYTES:,}; "
                "save it with compressed layers, or split the level."
            )
        return path.read_bytes()
    except OSError as error:
        raise LevelError(f"cannot read the {kind}: {error.strerror}.") from None


def _decode(data: bytes) -> str:
    from charset_normalizer import from_bytes, utils  # Slow to import, and few games need it.

    declared = utils.any_specified_encoding(data, search_zone=200) or "utf_8"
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
        raise LevelError(f"the text is not in {declared}, as it declares; save it as UTF-8.")
    return str(best)


def _parse_json(text: str) -> dict[str, object]:
    try:
        content: dict[str, object] = json.loads(text)
    except json.JSONDecodeError as error:
        raise LevelError(
            f"the JSON is cut short or damaged at line {error.lineno}, column {error.colno} "
            f"({error.msg.removesuffix(' at')}); save it again from Tiled."
        ) from None
    except RecursionError:
        raise LevelError(f"the JSON's nesting is past the limit of {MAX_DEPTH}.") from None
    return content
