"""The process's one GL context.

It belongs to a window that stays hidden until an App shows it. With no display it is an EGL
surface. Pictures and windows therefore share their textures, and can come in any order.
"""

import contextlib
import ctypes
import ctypes.util
import functools
import os
import re
import signal
import sys
from collections.abc import Iterator
from typing import Any

from ecs_dino.graphics.display_error import DisplayError

__all__ = ["DisplayError", "current", "explained", "has_display", "require_display", "window"]

_PACKAGES = {
    "GL": "libgl1",
    "EGL": "libegl1",
    "X11": "libx11-6",
    "Xrender": "libxrender1",
}


def has_display() -> bool:
    """Whether a window can open here. Asking loads no GL."""
    if sys.platform in ("win32", "darwin"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        x11 = ctypes.CDLL("libX11.so.6")
    except OSError:
        return True  # Opening the window will name the missing library.
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection = x11.XOpenDisplay(os.fsencode(os.environ["DISPLAY"]))
    if connection:
        # An X server resets when its last client leaves, and refuses connections meanwhile.
        while _connections:
            x11.XCloseDisplay(ctypes.c_void_p(_connections.pop()))
        _connections.append(connection)
    return bool(connection)


_connections: list[int] = []


def require_display() -> None:
    if not has_display():
        name = os.environ.get("DISPLAY")
        cause = f"the display {name} does not answer" if name else "DISPLAY is not set"
        raise DisplayError(
            f"There is no display ({cause}): run this on a desktop or under xvfb-run, "
            "or draw with ecs_dino.graphics.render."
        )


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turn pyglet's many ways of failing to start into one line that says what to install."""
    try:
        yield
    except (ValueError, DisplayError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # pyglet's ShaderException is no Exception.
        raise DisplayError(_explanation(error)) from error


def _explanation(error: BaseException) -> str:
    cause = " ".join(str(error).split()) or type(error).__name__
    if sys.platform in ("win32", "darwin"):
        return f"Cannot start OpenGL 3.3 ({cause}): update the graphics driver."
    needed = ["GL", *(["X11", "Xrender"] if has_display() else ["EGL"])]
    missing = [
        name for name in needed if f'"{name}"' in cause or not ctypes.util.find_library(name)
    ]
    if not missing:
        return (
            f"Cannot start OpenGL 3.3 ({cause}): install a driver, "
            "on Debian or Ubuntu with `sudo apt install libgl1 libegl1 libgl1-mesa-dri`."
        )
    return (
        f"Drawing needs {' and '.join(f'lib{name}' for name in missing)}: on Debian or Ubuntu, "
        f"run `sudo apt install {' '.join(_PACKAGES[name] for name in missing)}`."
    )


@contextlib.contextmanager
def _keeping_signals() -> Iterator[None]:
    """On macOS, pyglet would make Ctrl+C end the process on the spot, with no `finally` run."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) != handler:
                signal.signal(number, handler)


def window() -> Any:
    hidden, process = _open_window()
    if process != os.getpid():  # The driver's threads did not come along, so drawing would hang.
        raise DisplayError(
            "This process cannot draw, since it was forked from one that has: start it with "
            "multiprocessing's 'spawn' method."
        )
    return hidden


@functools.cache
def _open_window() -> tuple[Any, int]:
    with explained(), _keeping_signals():
        import pyglet

        if "pyglet.gl" not in sys.modules:  # Otherwise the game has set pyglet up itself.
            pyglet.options.shadow_window = False
            pyglet.options.debug_gl = False
            pyglet.options.headless = pyglet.options.headless or not has_display()
        import pyglet.gl
        import pyglet.window

        try:
            with explained():
                hidden = _hidden_window(major_version=3, minor_version=3)
        except DisplayError:
            hidden = _hidden_window()  # Of any version, to learn which the driver has.
        finally:
            # Even if pyglet's own shaders failed: the context lasts as long as their error.
            # Even if nothing failed: Windows gives what it has, whatever is asked for.
            _refuse_old_driver(pyglet.gl.current_context)
    return hidden, os.getpid()


def _hidden_window(**version: int) -> Any:
    import pyglet

    config = pyglet.gl.Config(
        red_size=8, green_size=8, blue_size=8, double_buffer=not pyglet.options.headless, **version
    )
    hidden = pyglet.window.Window(640, 360, resizable=True, visible=False, config=config)
    pyglet.app.windows.discard(hidden)  # A game's own pyglet loop must not wait for it.
    return hidden


def _refuse_old_driver(context: Any) -> None:
    if context is None:
        return
    driver = context.get_info()
    # Before 3.0, a driver gives its version only as text.
    found = re.match(r"(\d+)\.(\d+)", driver.get_version_string())
    if found and (int(found[1]), int(found[2])) < (3, 3):
        raise DisplayError(
            f"Drawing needs OpenGL 3.3, and the driver for {driver.get_renderer()} has only "
            f"{found[0]}: update the graphics driver, or use a newer graphics card."
        )


@contextlib.contextmanager
def current() -> Iterator[None]:
    """Use our context, then go back to that of a window that the game opened itself."""
    theirs = getattr(sys.modules.get("pyglet.gl"), "current_context", None)
    ours = window()
    ours.switch_to()
    try:
        yield
    finally:
        if theirs not in (None, ours.context) and theirs.canvas is not None:
            theirs.set_current()
