"""The folders that keep compiled kernels from one start to the next."""

import contextlib
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numba
import platformdirs

from ecs_dino.jit.sources import fingerprint, source_file

_NOTICE = "ecs_dino: compiling the physics for this machine; later starts skip this."


@functools.cache
def cache_root() -> Path | None:
    """The first writable place for this installation's compiled code, if there is one."""
    package = Path(__file__).parents[1]
    installation = hashlib.sha256(os.fsencode(package)).hexdigest()[:12]
    places = [
        package / "__pycache__" / "kernels",
        platformdirs.user_cache_path("ecs_dino") / installation,
    ]
    if numba.config.CACHE_DIR:
        places.insert(0, Path(numba.config.CACHE_DIR, "ecs_dino", installation))
    if numba.config.BOUNDSCHECK:  # numba's own key does not tell checked code from unchecked.
        places = [place / "boundscheck" for place in places]
    for place in places:
        with contextlib.suppress(OSError):
            place.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place).close()
            return place
    return None


@functools.cache
def cache_folder(module: str) -> Path | None:
    """Named after all that the module imports, since numba looks at one file only."""
    root = cache_root()
    if root is None or source_file(module) is None:  # A frozen application has no sources to hash.
        return None
    key = hashlib.sha256(f"{numba.__version__} {fingerprint(module)}".encode()).hexdigest()[:16]
    folder = root / f"{module}-{key}"
    for outdated in root.glob(f"{module}-*"):
        if outdated != folder:
            shutil.rmtree(outdated, ignore_errors=True)
            (root / "announced").unlink(missing_ok=True)
    return folder


def is_cached(compiled: Any) -> bool:
    """Whether a kernel has been compiled on this machine, for this Python."""
    folder = cache_folder(compiled.__module__)
    version = f"py{sys.version_info.major}{sys.version_info.minor}"
    return folder is not None and any(folder.glob(f"*/*.{compiled.__name__}-*.{version}*.nbi"))


@functools.cache
def announce_compiling() -> None:
    """Explain the wait on stderr, once for each installation."""
    root = cache_root()
    if root is not None:
        try:
            (root / "announced").touch(exist_ok=False)
        except OSError:
            return
    print(_NOTICE, file=sys.stderr, flush=True)
