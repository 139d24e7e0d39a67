"""From a browser's keys, mouse buttons and gamepads to our names."""

import re
from collections.abc import Mapping, Sequence

from ecs_dino.input.names import KEYS, MARKS, Key
from ecs_dino.input.pads import Pads

BUTTON_BITS = {"mouse_left": 1, "mouse_right": 2, "mouse_middle": 4}
_RENAMED = {
    **{f"arrow_{way}": f"{way}_arrow" for way in ("left", "right", "up", "down")},
    **{f"{name}_{side}": name for name in ("shift", "alt") for side in ("left", "right")},
    **{"control_left": "ctrl", "control_right": "ctrl", "quote": "apostrophe"},
    **{"backquote": "grave", "add": "plus", "subtract": "minus"},
}
_LABELS = {**{name: name for name in KEYS if len(name) == 1}, **MARKS, "+": "plus"}
# In the order of the W3C's standard layout.
_PAD_BUTTONS = (
    *("a", "b", "x", "y", "left_shoulder", "right_shoulder", "left_trigger", "right_trigger"),
    *("back", "start", "left_stick", "right_stick", "up", "down", "left", "right"),
)


def key_of(code: str, label: str, is_shifted: bool) -> Key:
    """From a KeyboardEvent's `code`, `key` and `shiftKey`. Its name follows the player's layout."""
    words = re.sub(r"\B([A-Z])", r"_\1", re.sub("^(Key|Digit|Numpad)", "", code)).lower()
    place = _RENAMED.get(words, words)
    if place not in KEYS:
        return Key(_LABELS.get(label.lower()), code)
    if code.startswith("Numpad") or not (len(place) == 1 or place in MARKS.values()):
        return Key(place, code)
    is_its_own = not place.isdigit() and (label.isalpha() or not is_shifted)
    return Key(_LABELS.get(label.lower(), place) if is_its_own else place, place)


class PolledPads(Pads):
    def update(self, pads: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
        """Each that is plugged in has its buttons and its axes, whose y points down."""
        for gone in [each for each in self._players if each not in pads]:
            self._dismiss(gone)
        for pad, (buttons, axes) in pads.items():
            if pad not in self._players:
                self._admit(pad)
            for name, value in zip(_PAD_BUTTONS, buttons, strict=False):
                self._send(pad, f"pad_{name}", value)
            for stick, x, y in zip(("stick", "right_stick"), axes[::2], axes[1::2], strict=False):
                self._tilt(pad, stick, x, -y)
