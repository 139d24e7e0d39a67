"""Reading and writing the player's files, with errors that say what is wrong."""

import codecs
import contextlib
import math
import os
from pathlib import Path

_TEMPORARY = ".ecs-dino-{}.tmp"


class BadFile(ValueError):
    """A file cannot be used. The message names it and says why."""


def read_text(path: str | os.PathLike[str], what: str, max_bytes: int) -> str:
    """A text file as editors save them: any byte order mark, any line ending."""
    from charset_normalizer import from_bytes  # Slow to import, and most runs read no file.

    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise BadFile(f"Cannot read the {what} {name}: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise BadFile(f"{name} is not a {what}: it is over the limit of {max_bytes:,} bytes.")
    # Only a comment can hold more than ASCII, so Latin-1 serves for every legacy encoding. With a
    # sample of one character, the choice rests on what decodes and not on how a comment reads.
    matches = from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=["utf_8", "utf_16", "utf_32", "latin_1"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    text = str(matches.best())
    if "\0" in text:
        raise BadFile(f"{name} is not a {what}: it is not a text file.")
    # Text pasted from a web page brings no-break spaces.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    """Leave either the old file or the whole new one, whatever happens."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # Such as /dev/null, which must not be replaced.
        target.write_text(text, encoding="utf-8")
        return
    for leftover in target.parent.glob(_TEMPORARY.format("*")):  # Of saves that were killed.
        with contextlib.suppress(OSError):
            leftover.unlink()
    temporary = target.with_name(_TEMPORARY.format(os.getpid()))
    try:
        while True:
            with open(temporary, "w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            try:
                os.replace(temporary, target)
                return
            except FileNotFoundError:
                if temporary.exists():  # Otherwise another process took it for a leftover.
                    raise
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
