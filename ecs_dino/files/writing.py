"""Writing a file safely, and the error for a bad one."""

import contextlib
import os
import time
from pathlib import Path

_TEMPORARY = ".ecs-dino-{}.tmp"
_in_use: set[str] = set()  # The temporary files that this process's threads are writing.
# Windows refuses to replace a file while a scanner, a sync client or a reader has it open.
_BUSY = 5, 32, 33  # Access denied, a sharing violation and a lock violation.
_WAITS = 0.001, 0.004, 0.015, 0.03, 0.05, 0.1, 0.2, 0.3, 0.3  # Seconds, and one in all.


class BadFile(ValueError):
    """A file cannot be used. The message names it and says why."""


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Leave either the old file or the whole new one, whatever happens. Text becomes UTF-8.

    Any thread may call it. On Windows it waits up to a second for a file that is open elsewhere.
    """
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # Such as /dev/null, which must not be replaced.
        target.write_bytes(data)
        return
    for leftover in target.parent.glob(_TEMPORARY.format("*")):  # Of saves that were killed.
        if leftover.name not in _in_use:
            with contextlib.suppress(OSError):
                leftover.unlink()
    temporary = target.with_name(_TEMPORARY.format(os.urandom(8).hex()))
    _in_use.add(temporary.name)
    try:
        while True:
            with open(temporary, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            try:
                _replace(temporary, target)
                return
            except FileNotFoundError:
                if temporary.exists():  # Otherwise another process took it for a leftover.
                    raise
    finally:
        _in_use.discard(temporary.name)
        with contextlib.suppress(OSError):
            temporary.unlink()


def _replace(source: Path, target: Path) -> None:
    for seconds in _WAITS:
        try:
            return os.replace(source, target)
        except OSError as error:
            if getattr(error, "winerror", None) not in _BUSY:
                raise
        time.sleep(seconds)
    return os.replace(source, target)
