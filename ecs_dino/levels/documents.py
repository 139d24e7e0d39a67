"""Reads a map's XML and JSON files into the same kind of tree."""

import json
import os
from pathlib import Path

from ecs_dino.assets.files import decoded_text
from ecs_dino.levels.fields import Fields
from ecs_dino.levels.problems import MAX_DEPTH, MAX_FILE_BYTES, LevelError
from ecs_dino.levels.tmx import parse_xml

LDTK_PROJECT, LDTK_LEVEL = "project", "level"
_TELLTALE_KEYS = {
    "jsonVersion": LDTK_PROJECT,
    "layerInstances": LDTK_LEVEL,
    "layers": "map",
    "object": "template",
    "tilewidth": "tileset",
    "maps": "world",
    "patterns": "world",
}


def read_document(path: Path, kind: str) -> Fields:
    return read_any(path, kind)[1]


def read_any(path: Path, kind: str, *other_kinds: str) -> tuple[str, Fields]:
    """What it is, and what it holds. Its content, not its name, says which format it is in."""
    editor = "LDtk" if kind == LDTK_LEVEL else "Tiled"
    advice = f"give a {kind} saved by {editor}" + ", its .world, or an LDtk project" * bool(
        other_kinds
    )
    text = decoded_text(_read(path, kind, advice))
    if text.startswith("<"):
        found, content = parse_xml(text)
    elif text.startswith("{"):
        content = _parse_json(text)
        found = next((name for key, name in _TELLTALE_KEYS.items() if key in content), "")
        found = str(content.get("type") or found)
    else:
        raise LevelError(f"the file {'is neither XML nor JSON' if text else 'is empty'}; {advice}.")
    if found != kind and found not in other_kinds:
        instead = f"a {found}, " if found in _TELLTALE_KEYS.values() else ""
        wanted = f"an LDtk {kind}" if editor == "LDtk" else f"a Tiled {kind}"
        raise LevelError(f"this is {instead}not {wanted}; {advice}.")
    return found, Fields(content)


def _read(path: Path, kind: str, advice: str) -> bytes:
    try:
        if not path.exists():
            raise LevelError(f"there is no such {kind} file (looked for {os.path.abspath(path)}).")
        if not path.is_file():
            raise LevelError(f"this is not a file; {advice}.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise LevelError(
                f"{size:,} bytes is past the limit of {MAX_FILE_BYTES:,}; "
                "save it with compressed layers, or split the level."
            )
        return path.read_bytes()
    except OSError as error:
        raise LevelError(f"cannot read the {kind}: {error.strerror}.") from None


def _parse_json(text: str) -> dict[str, object]:
    try:
        content: dict[str, object] = json.loads(text)
    except json.JSONDecodeError as error:
        raise LevelError(
            f"the JSON is cut short or damaged at line {error.lineno}, column {error.colno} "
            f"({error.msg.removesuffix(' at')}); save it again from its editor."
        ) from None
    except RecursionError:
        raise LevelError(f"the JSON's nesting is past the limit of {MAX_DEPTH}.") from None
    return content
