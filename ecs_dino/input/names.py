"""The names of controls. pyglet's own cannot be imported without a GL library."""

import re
import string
from typing import NamedTuple

DIRECTIONS = ("left", "right", "up", "down")
STEERING_KEYS = dict(zip("adws", DIRECTIONS, strict=True))

# Each key, with the names of its symbols in `pyglet.window.key`.
KEYS: dict[str, tuple[str, ...]] = {
    **{letter: (letter.upper(),) for letter in string.ascii_lowercase},
    **{digit: (f"_{digit}", f"NUM_{digit}") for digit in string.digits},
    **{f"f{number}": (f"F{number}",) for number in range(1, 13)},
    **{f"{way}_arrow": (way.upper(),) for way in DIRECTIONS},
    **{
        name: (name.replace("_", "").upper(),)
        for name in (
            *("space", "escape", "tab", "backspace", "delete", "insert", "home", "end"),
            *("page_up", "page_down", "comma", "period", "slash", "backslash", "semicolon"),
            *("apostrophe", "grave", "equal", "bracket_left", "bracket_right"),
        )
    },
    **{name: (f"L{name.upper()}", f"R{name.upper()}") for name in ("shift", "ctrl")},
    "alt": ("LALT", "RALT", "LOPTION", "ROPTION"),
    "enter": ("ENTER", "NUM_ENTER"),
    "minus": ("MINUS", "NUM_SUBTRACT"),
    "plus": ("PLUS", "NUM_ADD"),
}
MARKS = {
    "-": "minus", "=": "equal", "[": "bracket_left", "]": "bracket_right", ";": "semicolon",
    "'": "apostrophe", "`": "grave", "\\": "backslash", ",": "comma", ".": "period", "/": "slash",
}  # fmt: skip
_TYPE_NOTHING = "escape", "tab", "delete", "insert", "home", "end", "shift", "ctrl", "alt", "enter"
TYPING_KEYS = frozenset(
    name
    for name in KEYS
    if name not in _TYPE_NOTHING and not re.search(r"^f\d|^page_|_arrow", name)
)
MOUSE_BUTTONS = ("mouse_left", "mouse_middle", "mouse_right")

# By pyglet's name for each.
PAD_BUTTONS = {
    **{name: f"pad_{name}" for name in ("a", "b", "x", "y", "start", "back")},
    "leftshoulder": "pad_left_shoulder",
    "rightshoulder": "pad_right_shoulder",
    "leftstick": "pad_left_stick",
    "rightstick": "pad_right_stick",
    "lefttrigger": "pad_left_trigger",
    "righttrigger": "pad_right_trigger",
}
PAD_CONTROLS = (
    *PAD_BUTTONS.values(),
    *(f"{part}_{way}" for part in ("pad", "stick", "right_stick") for way in DIRECTIONS),
)

CONTROLS: tuple[str, ...] = (*KEYS, *MOUSE_BUTTONS, *PAD_CONTROLS)
"""The name of every key, mouse button and gamepad control."""

DEFAULT_BINDINGS = {
    **{
        way: (f"{way}_arrow", letter, f"pad_{way}", f"stick_{way}")
        for letter, way in STEERING_KEYS.items()
    },
    "jump": ("space", "pad_a"),
    "fire": ("x", "mouse_left", "pad_x"),
    "confirm": ("enter", "space", "pad_a"),
    "pause": ("p", "pad_start"),
}


class Key(NamedTuple):
    name: str | None
    identity: str | int  # Its place, or else its symbol. Shift and the layout do not change this.
