"""The decorators that compile kernels, and the list of all kernels.

Kernels never allocate and never raise: the caller passes every buffer and reads a count back.
That lets numba drop reference counting, which shortens both the compile and the step.
To debug one, set NUMBA_BOUNDSCHECK=1: an index out of range is then an IndexError.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.helpers import Helper, helper, inlined
from ecs_dino.jit.signatures import Signature, signature_of

__all__ = ["KERNELS", "Kernel", "calls", "helper", "inlined", "kernel", "kernels_of"]

_F = TypeVar("_F", bound=Callable[..., Any])


class Kernel(CompiledFunction):
    """It is compiled for the types that its annotations give, and for no others."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.module, self._function = function.__module__, function
        super().__init__(f"{self.module}.{function.__name__}", {self.module})

    @functools.cached_property
    def signature(self) -> Signature:  # type: ignore[override]
        return signature_of(self._function)

    def function(self) -> Helper:
        return Helper(self._function, is_inlined=False)


KERNELS: list[Kernel] = []


def kernel(function: _F) -> _F:
    """Compile a function that Python calls."""
    KERNELS.append(Kernel(function))
    return cast(_F, KERNELS[-1])


def calls(*used: object) -> Callable[[_F], _F]:
    """Say which kernels a public function or class needs, for a system's `precompiles`."""

    def mark(caller: _F) -> _F:
        caller._kernels = used  # type: ignore[attr-defined]
        return caller

    return mark


def kernels_of(used: object) -> list[Kernel]:
    """Those of a kernel, a module, a package, or whatever has `calls`."""
    if isinstance(used, Kernel):
        return [used]
    if inspect.ismodule(used):
        return [each for each in KERNELS if f"{each.module}.".startswith(f"{used.__name__}.")]
    return [kernel for each in getattr(used, "_kernels", ()) for kernel in kernels_of(each)]
