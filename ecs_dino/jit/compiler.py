"""The two decorators that compile kernels, and the cache that keeps the result.

Kernels never allocate and never raise: the caller passes every buffer and reads a count back.
That lets numba drop reference counting, which shortens both the compile and the step.
"""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from ecs_dino.jit.numba_tuning import compile_helper, compile_kernel

_F = TypeVar("_F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_NOTICE = "ecs_dino: compiling the physics for this machine; later starts skip this."


def kernel(function: _F) -> _F:
    """Compile a function that Python calls, and keep the result on disk."""
    folder = _cache_folder(function.__module__)
    if folder is None:
        return cast(_F, compile_kernel(function, **_OPTIONS))
    # numba reads this setting once, while it decorates.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(_F, compile_kernel(function, cache=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = previous


def helper(function: _F) -> _F:
    """Compile a function that only kernels call. It has no entry point for Python."""
    # Left unset, forceinline is inherited from an inlined caller, which triples the compile.
    return cast(
        _F, compile_helper(function, no_cpython_wrapper=True, forceinline=False, **_OPTIONS)
    )


def inlined(function: _F) -> _F:
    """A `helper` for an inner loop, copied into each caller."""
    return cast(_F, compile_helper(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


@functools.cache
def _source(module: str) -> str | None:
    """Found by path, so that the result does not depend on what has been imported so far."""
    package, *parts = module.split(".")
    home = Path(cast(str, sys.modules[package].__file__)).parent
    # In a checkout without symlinks, components/ and systems/ are only beside the package.
    for folder in (home, home.parent) if parts[:1] in (["components"], ["systems"]) else (home,):
        path = folder.joinpath(*parts)
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.is_file():
                return file.read_text(encoding="utf-8")
    return None


@functools.cache
def _imports(module: str) -> list[str]:
    package, found = module.partition(".")[0], []
    for origin, names in _IMPORT.findall(_source(module) or ""):
        if origin.partition(".")[0] == package:
            found += [origin, *(f"{origin}.{name}" for name in re.findall(r"\b[a-z_]+\b", names))]
    return [name for name in found if _source(name) is not None]


def _fingerprint(module: str) -> str:
    """Hash a module and all that it imports from its package; numba looks at one file only."""
    found, waiting = {module}, [module]
    while waiting:
        unseen = set(_imports(waiting.pop())) - found
        found |= unseen
        waiting += unseen
    sources = [_source(name) or "" for name in sorted(found)]
    return hashlib.sha256("".join([numba.__version__, *sources]).encode()).hexdigest()[:16]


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
    for place in places:
        with contextlib.suppress(OSError):
            place.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place).close()
            return place
    return None


@functools.cache
def _cache_folder(module: str) -> Path | None:
    root = cache_root()
    if root is None or _source(module) is None:  # A frozen application has no sources to hash.
        return None
    folder = root / f"{module}-{_fingerprint(module)}"
    for outdated in root.glob(f"{module}-*"):
        if outdated != folder:
            shutil.rmtree(outdated, ignore_errors=True)
            (root / "announced").unlink(missing_ok=True)
    return folder


def is_cached(compiled: Any) -> bool:
    """Whether a kernel has been compiled on this machine, for this Python."""
    folder = _cache_folder(compiled.__module__)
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


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("ecs_dino."):
            announce_compiling()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
