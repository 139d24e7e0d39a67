"""The player's files: where they go, how they are written, and the error for a bad one."""

import contextlib
import os
from pathlib import Path

__all__ = ["BadFile", "data_folder", "write_atomically"]

_TEMPORARY = ".ecs-dino-{}.tmp"


class BadFile(ValueError):
    """A file cannot be used. The message names it and says why."""


def data_folder(name: str) -> Path:
    """Where this user's files for the program `name` belong. It may not exist yet."""
    import platformdirs  # Most runs read no such file.

    return platformdirs.user_data_path(name, appauthor=False)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Leave either the old file or the whole new one, whatever happens. Text becomes UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # Such as /dev/null, which must not be replaced.
        target.write_bytes(data)
        return
    for leftover in target.parent.glob(_TEMPORARY.format("*")):  # Of saves that were killed.
        with contextlib.suppress(OSError):
            leftover.unlink()
    temporary = target.with_name(_TEMPORARY.format(os.getpid()))
    try:
        while True:
            with open(temporary, "wb") as file:
                file.write(data)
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
