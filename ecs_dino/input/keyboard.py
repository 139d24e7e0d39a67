"""Names the keys of any layout. Importing this loads GL.

pyglet tells only what a key is labelled, and has no symbol for most alphabets. So each platform is
also asked for the key's *place*: the name that it would have on a US keyboard.
"""

import ctypes
import functools
import string
import sys
from collections.abc import Callable
from typing import Any

from pyglet.window import key

from ecs_dino.input.names import KEYS, MARKS, Key

_NAMES = {getattr(key, symbol): name for name, symbols in KEYS.items() for symbol in symbols}
_LETTERS = frozenset(string.ascii_lowercase)


def _places(keys_by_code: str) -> dict[int, str]:
    return {code: MARKS.get(mark, mark) for code, mark in enumerate(keys_by_code) if mark != " "}


_SCAN_CODES = _places("  1234567890-=  qwertyuiop[]  asdfghjkl;'` \\zxcvbnm,./")
_MAC_CODES = _places("asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `")
_X_OFFSET = 8  # From a scan code to X's keycode.
_X_KEY_EVENTS = 2, 3  # KeyPress and KeyRelease.
_X_GROUP = 0x6000  # The bits of an event's state that say which of several layouts is in use.
_X_KEY_A = 38
_WINDOWS_KEY_MESSAGES = 0x100, 0x101, 0x104, 0x105  # WM_KEYDOWN, WM_KEYUP, and those with Alt.


class Keyboard:
    """Listens in on a pyglet window's key events, until `close`."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self._event: Any = None  # While pyglet handles one: Windows' lParam, or an XKeyEvent.
        self._replaced: list[tuple[dict[int, Any], int, Any]] = []
        window._enable_event_queue = False  # A queued event would come without the platform's.
        if sys.platform == "win32":
            self._listen(window._event_handlers, _WINDOWS_KEY_MESSAGES)
        elif sys.platform != "darwin":
            self._listen(window._event_handlers, _X_KEY_EVENTS)
            self._listen(window._view_event_handlers, _X_KEY_EVENTS)
            window._event_text_symbol = functools.partial(_x_text_and_symbol, window)

    def close(self) -> None:
        for handlers, kind, handler in self._replaced:
            handlers[kind] = handler

    def _listen(self, handlers: dict[int, Any], kinds: tuple[int, ...]) -> None:
        for kind in kinds:
            self._replaced.append((handlers, kind, handlers[kind]))
            handlers[kind] = functools.partial(self._handle, handlers[kind])

    def _handle(self, handler: Callable[..., Any], *event: Any) -> Any:
        # A copy on X, which wipes the code of a key that completes an accent.
        self._event = event[-1] if sys.platform == "win32" else _copy(event[0].xkey)
        try:
            return handler(*event)
        finally:
            self._event = None

    def identify(self, symbol: int) -> Key:
        """The key of the event that is being handled, which pyglet calls `symbol`."""
        label, place = _NAMES.get(symbol), None
        if sys.platform == "darwin":
            from pyglet.libs.darwin.cocoapy import ObjCClass

            event = ObjCClass("NSApplication").sharedApplication().currentEvent()
            place = _MAC_CODES.get(event.keyCode())
        elif self._event is None:
            pass  # Windows sends Shift another way.
        elif sys.platform == "win32":
            place = _SCAN_CODES.get(self._event >> 16 & 0x1FF)  # Media keys set the ninth bit.
        else:
            event = self._event
            place = _SCAN_CODES.get(event.keycode - _X_OFFSET)
            if place in _LETTERS and _x_unshifted(event, _X_KEY_A) is None:
                label = None  # Greek and Hebrew have punctuation where Q and W are.
            elif place is not None:
                label = label or _x_unshifted(event, event.keycode)
        if label is None or (place is not None and place.isdigit()):
            label = place
        return Key(label, place or symbol)


def _copy(structure: Any) -> Any:
    return type(structure).from_buffer_copy(structure)


def _x_text_and_symbol(window: Any, event: Any) -> Any:
    """pyglet's own look-up, without its faults."""
    from pyglet.libs.x11 import xlib

    window.pressed_keys.clear()  # After a release that it missed, it would drop the next press.
    try:
        return type(window)._event_text_symbol(window, event)
    except UnicodeDecodeError as error:  # An accent, in a locale without UTF-8.
        return error.object.decode("latin-1"), key.user_key(event.xkey.keycode)
    except TypeError:  # Two characters from one key, as in Arabic.
        text = ctypes.create_string_buffer(128)
        xlib.Xutf8LookupString(window._x_ic, event.xkey, text, len(text) - 1, None, None)
        return text.value.decode(), None


def _x_unshifted(event: Any, keycode: int) -> str | None:
    """The name of what an X key types by itself, in the layout that is in use."""
    from pyglet.libs.x11 import xlib

    plain, symbol = _copy(event), xlib.KeySym()
    plain.keycode, plain.state = keycode, event.state & _X_GROUP
    xlib.XLookupString(plain, None, 0, ctypes.byref(symbol), None)
    return _NAMES.get(symbol.value)
