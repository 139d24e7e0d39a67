"""The decorators that compile kernels.

Kernels never allocate and never raise: the caller passes every buffer and reads a count back.
That lets numba drop reference counting, which shortens both the compile and the step.
To debug one, set NUMBA_BOUNDSCHECK=1: an index out of range is then an IndexError.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ecs_dino.jit.cache import announce_compiling, cache_folder
from ecs_dino.jit.numba_tuning import compile_helper, compile_kernel

_F = TypeVar("_F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}


def kernel(function: _F) -> _F:
    """Compile a function that Python calls, and keep the result on disk."""
    return kernel_in(cache_folder(function.__module__), function)


def kernel_in(folder: Path | None, function: _F) -> _F:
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


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("ecs_dino."):
            announce_compiling()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
