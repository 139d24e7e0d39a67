"""The files that keep compiled code from one start to the next: a checksum, a stamp, the code."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from ecs_dino.jit.sources import Stamp, stamp_of
from ecs_dino.jit.targets import Target

_MOST_FILES = 2_000  # Each edit of a compiled system leaves one.
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def read(symbol: str, target: Target) -> bytes | None:
    """The code, if some folder has it whole, and made from the sources as they are now."""
    for folder in _folders():
        try:
            stored = (folder / _name(symbol, target)).read_bytes()
        except OSError:
            continue
        checksum, rest = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
        if _checksum(symbol, rest) == checksum:
            stamp, _, code = rest.partition(b"\n")
            if Stamp(*json.loads(stamp)).is_current():
                return code
    return None


def write(symbol: str, target: Target, modules: Iterable[str], code: bytes) -> None:
    """In the first folder that takes it, if any does."""
    if (stamp := stamp_of(modules)) is None:
        return
    rest = json.dumps(stamp).encode() + b"\n" + code
    for folder in _folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _name(symbol, target)).write_bytes(_checksum(symbol, rest) + rest)
            if len(files := list(folder.glob("*.o"))) > _MOST_FILES:
                min(files, key=os.path.getmtime).unlink()
            return


def _checksum(symbol: str, data: bytes) -> bytes:
    return hashlib.sha256(symbol.encode() + data).digest()


def _name(symbol: str, target: Target) -> str:
    """Short, since a path on Windows may have only 260 characters."""
    return hashlib.sha256(f"{symbol}{tuple(target)}".encode()).hexdigest()[:16] + ".o"


@functools.cache
def _folders() -> list[Path]:
    import platformdirs  # An installation with prebuilt kernels never gets here.

    package = Path(__file__).parents[1]
    installation = hashlib.sha256(os.fsencode(package)).hexdigest()[:12]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        with contextlib.suppress(OSError):
            folder = Path(chosen, "ecs_dino", installation).absolute()
            folder.mkdir(parents=True, exist_ok=True)
            return [folder]
    return [
        package / "__pycache__" / "kernels",
        platformdirs.user_cache_path("ecs_dino") / installation,
    ]
