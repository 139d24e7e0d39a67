"""Functions that compiled code calls."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

_F = TypeVar("_F", bound=Callable[..., Any])


class Helper:
    """numba hears of it only when a caller is compiled. Called from Python, it runs as Python."""

    def __init__(self, function: Callable[..., Any], *, is_inlined: bool) -> None:
        self.py_func, self.is_inlined = function, is_inlined
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


def helper(function: _F) -> _F:
    """Compile a function that kernels call."""
    return cast(_F, Helper(function, is_inlined=False))


def inlined(function: _F) -> _F:
    """A `helper` for an inner loop, copied into each caller."""
    return cast(_F, Helper(function, is_inlined=True))
