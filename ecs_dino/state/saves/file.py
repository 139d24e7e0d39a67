"""The file around a saved game: gzipped JSON with a version, and its limits."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from ecs_dino.files import write_atomically

FORMAT, VERSION = "ecs-dino save", 2
MAX_BYTES = 256 << 20  # Of the JSON.
MAX_DEPTH = 100  # Of tuples and hashable objects. Each costs a few of Python's 1,000 frames.


class IncompatibleSave(Exception):
    """Why a file cannot be loaded, as the end of a sentence."""


def write(path: Path, content: dict[str, Any]) -> None:
    content = {"format": FORMAT, "version": VERSION, **content}
    data = json.dumps(content, separators=(",", ":"), check_circular=False).encode()
    if len(data) > MAX_BYTES:
        raise ValueError(
            f"Cannot save {path}: its {len(data):,} bytes are past the limit of {MAX_BYTES:,}; "
            "set `saved = False` on what the game can make again."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, gzip.compress(data, compresslevel=3, mtime=0))


def read(path: Path) -> dict[str, Any]:
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_BYTES + 1)
    except EOFError:
        raise IncompatibleSave("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise IncompatibleSave(f"it is damaged, or is not a saved game ({error})") from None
    if len(data) > MAX_BYTES:
        raise IncompatibleSave(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise IncompatibleSave(
            f"it is not a saved game ({error})" if data else "it is empty"
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise IncompatibleSave("it is not a saved game")
    if type(version := content.get("version")) is not int:
        raise IncompatibleSave(f"its version is {version!r:.20}, which is not a whole number")
    if version > VERSION:
        raise IncompatibleSave(
            f"it is version {version}, and this game reads {VERSION}; update the game"
        )
    return content
