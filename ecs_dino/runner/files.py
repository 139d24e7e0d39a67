"""Reading the player's files, with errors that say what is wrong."""

import codecs
import math
import os

from ecs_dino.files import BadFile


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
