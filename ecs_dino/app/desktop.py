"""Makes pyglet's window behave alike on Linux, Windows and macOS. Importing this loads GL."""

import contextlib
import ctypes
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import PIL.Image
import PIL.ImageOps
import pyglet

from ecs_dino.assets.images import Image

_SCREEN_SHARE = 0.85  # The most of the desktop that a new window takes.
_USUAL_RATE = 60
_ICON_SIDES = 16, 32, 128
_TERMINATE_CANCEL, _TERMINATE_NOW = 0, 1  # Cocoa's NSApplicationTerminateReply.


def place(window: Any, wanted: tuple[int, int] | None, scene: tuple[float, float]) -> None:
    """Give the window its size, by default a multiple of the scene's, and centre it."""
    screen, (width, height) = window.screen, wanted or scene
    room = min(screen.width / width, screen.height / height) * _SCREEN_SHARE
    if wanted is None:
        scale = int(room) or room
    elif sys.platform == "darwin" or pyglet.options.dpi_scaling in ("scaled", "stretch"):
        scale = 1  # Sizes are in points already, or the game has chosen how pyglet scales them.
    else:
        scale = max(min(window.scale, room), 1)
    width, height = round(width * scale), round(height * scale)
    window.set_size(width, height)
    if sys.platform in ("win32", "darwin"):  # On Linux, the window manager places it.
        left, top = max(screen.width - width, 0) // 2, max(screen.height - height, 64) // 2
        window.set_location(screen.x + left, screen.y + top)


def is_on(window: Any, screen: Any) -> bool:
    """Whether that monitor has the middle of the window."""
    if sys.platform == "darwin":  # There, pyglet measures a window from the top of its own monitor.
        return bool(window._nswindow.screen() is screen.get_nsscreen())
    (left, top), (width, height) = window.get_location(), window.get_framebuffer_size()
    x, y = left + width // 2 - screen.x, top + height // 2 - screen.y
    return bool(0 <= x < screen.width and 0 <= y < screen.height)


def screen_of(window: Any) -> Any:
    """Its monitor, or None. `window.screen` does not follow it. On X11, asking can be slow."""
    return next((each for each in window.display.get_screens() if is_on(window, each)), None)


def set_fullscreen(window: Any, fullscreen: bool, screen: Any) -> None:
    """Fill that monitor, or go back to where the window was."""
    if sys.platform == "linux":
        from pyglet.libs.x11 import xlib

        # pyglet makes a new window, which a window manager puts on a monitor of its own choice
        # unless it is told otherwise before the window shows.
        window.set_visible(False)
        window.set_fullscreen(fullscreen, screen)
        hints = xlib.XSizeHints(xlib.USPosition | xlib.PWinGravity, win_gravity=xlib.StaticGravity)
        xlib.XSetWMNormalHints(window._x_display, window._window, hints)
        window.set_visible(True)
    else:
        window.set_fullscreen(fullscreen, screen)
        if sys.platform == "darwin" and fullscreen:  # pyglet gives Cocoa a y that runs downwards.
            window._nswindow.setFrameOrigin_(screen.get_nsscreen().frame().origin)


def is_any_key_down(window: Any) -> bool:
    """On X11 only."""
    from pyglet.libs.x11 import xlib

    xlib.XQueryKeymap(window._x_display, keys := ctypes.create_string_buffer(32))
    return any(keys.raw)


def refresh_rate(screen: Any) -> float:
    try:
        return max(float(screen.get_mode().rate), _USUAL_RATE)
    except Exception:  # Virtual and remote displays have no mode, and each fails in its own way.
        return _USUAL_RATE


def keep_vsync(window: Any) -> None:
    """On Windows, pyglet turns it off for any window that is not fullscreen."""
    window.switch_to()
    window.context.set_vsync(window.vsync)


def set_icon(window: Any, icon: Image) -> None:
    sizes = []
    for side in _ICON_SIDES:
        is_enlarged = side >= max(icon.size)  # Pixel art stays sharp.
        method = PIL.Image.Resampling.NEAREST if is_enlarged else PIL.Image.Resampling.LANCZOS
        square = PIL.ImageOps.flip(PIL.ImageOps.pad(icon.to_pil(), (side, side), method))
        sizes.append(pyglet.image.ImageData(side, side, "RGBA", square.tobytes()))
    window.set_icon(*sizes)


@contextlib.contextmanager
def dropped_errors(module: str, keep: Callable[[BaseException], None]) -> Iterator[None]:
    """Hand `keep` each Ctrl+C, and each error out of `module`, that Python would only print.

    Windows and macOS run event handlers, and sometimes whole frames, in callbacks from C.
    """

    def hook(dropped: Any) -> None:
        frames = [frame for frame, _ in traceback.walk_tb(dropped.exc_traceback)]
        is_ours = any(frame.f_globals.get("__name__") == module for frame in frames)
        if is_ours or isinstance(dropped.exc_value, KeyboardInterrupt):
            keep(dropped.exc_value)
        else:
            usual(dropped)

    usual, sys.unraisablehook = sys.unraisablehook, hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


_quitters: list[Callable[[], None]] = []


@contextlib.contextmanager
def quitting_by(stop: Callable[[], None]) -> Iterator[None]:
    """On macOS, make Cmd+Q and the Dock's Quit call `stop`, and not end the process on the spot."""
    if sys.platform == "darwin":
        from pyglet.app.cocoa import _AppDelegate_Implementation

        delegate = _AppDelegate_Implementation._AppDelegate
        if "applicationShouldTerminate:" not in delegate._imp_table:
            delegate.method("Q@")(applicationShouldTerminate_)
    _quitters.append(stop)
    try:
        yield
    finally:
        _quitters.remove(stop)


def applicationShouldTerminate_(delegate: Any, sender: Any) -> int:
    for stop in _quitters:
        stop()
    return _TERMINATE_CANCEL if _quitters else _TERMINATE_NOW
