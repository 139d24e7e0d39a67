"""The page's one WebGL 2 context. It belongs to the canvas whose id is "game"."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import js

from ecs_dino.graphics.display_error import DisplayError

__all__ = ["DisplayError", "current", "explained", "has_display", "require_display", "window"]


class _Attributes(ctypes.Structure):
    """EmscriptenWebGLContextAttributes. Zeros turn off alpha, depth, stencil and antialiasing."""

    _fields_ = (
        ("before", ctypes.c_int * 4),
        ("major_version", ctypes.c_int),
        ("after", ctypes.c_int * 11),
    )


def has_display() -> bool:
    """Whether a window can open here. Asking loads no GL."""
    return hasattr(js, "document")


def require_display() -> None:
    if not has_display():
        raise DisplayError("There is no page to draw on: open this game in a browser.")


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turn a failure to start into one line."""
    try:
        yield
    except (ValueError, DisplayError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise DisplayError(f"Cannot start WebGL 2 ({cause}): update the browser.") from error


@functools.cache
def window() -> Any:
    """The canvas element. Its context is current from the first call on."""
    require_display()
    if not (canvas := js.document.getElementById("game")):
        raise DisplayError('The page has nothing to draw on: add <canvas id="game"></canvas>.')
    attributes = ctypes.byref(_Attributes(major_version=2))
    if not (handle := ctypes.pythonapi.emscripten_webgl_create_context(b"#game", attributes)):
        raise DisplayError(
            "Drawing needs WebGL 2, which this browser lacks or has turned off: update the "
            "browser, or turn on its graphics acceleration."
        )
    ctypes.pythonapi.emscripten_webgl_make_context_current(handle)
    return canvas


@contextlib.contextmanager
def current() -> Iterator[None]:
    """Use our context. A page has no other to go back to."""
    window()
    yield
