"""From pyglet's mouse buttons and gamepads to our names. Importing this loads GL."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import pyglet
from pyglet.window import mouse

from ecs_dino.input.names import MOUSE_BUTTONS, PAD_BUTTONS, PAD_CONTROLS

MOUSE_NAMES = dict(zip((mouse.LEFT, mouse.MIDDLE, mouse.RIGHT), MOUSE_BUTTONS, strict=True))
_DEAD_ZONE = 0.2  # A stick at rest drifts by less than this, in any direction.


class Gamepads:
    """Gives each gamepad the lowest free player, as they come and go.

    Args:
        report: Called with a control, its player, and how far it is pushed.
    """

    def __init__(self, report: Callable[[str, int, float], None]) -> None:
        self._report = report
        self._players: dict[Any, int] = {}
        self._manager: Any = None
        # With no gamepad support, each platform fails in its own way, as with no /dev/input.
        with contextlib.suppress(Exception):
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            for pad in self._manager.get_controllers():
                self.on_connect(pad)

    def close(self) -> None:
        if self._manager is not None:
            self._manager.remove_handlers(self)
        for pad in list(self._players):
            self.on_disconnect(pad)

    def on_connect(self, pad: Any) -> None:
        with contextlib.suppress(Exception):  # Another program may hold it.
            pad.open()
            pad.push_handlers(self)
            self._players[pad] = min(set(range(len(self._players) + 1)) - {*self._players.values()})

    def on_disconnect(self, pad: Any) -> None:
        if pad in self._players:
            for control in PAD_CONTROLS:
                self._send(pad, control, 0)
            del self._players[pad]
            pad.remove_handlers(self)
            with contextlib.suppress(Exception):
                pad.close()

    def on_button_press(self, pad: Any, button: str) -> None:
        self.on_trigger_motion(pad, button, 1)

    def on_button_release(self, pad: Any, button: str) -> None:
        self.on_trigger_motion(pad, button, 0)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        if trigger in PAD_BUTTONS:
            self._send(pad, PAD_BUTTONS[trigger], value)

    def on_stick_motion(self, pad: Any, stick: str, vector: Any) -> None:
        self._steer(pad, "stick" if stick == "leftstick" else "right_stick", *_tilt(*vector))

    def on_dpad_motion(self, pad: Any, vector: Any) -> None:
        self._steer(pad, "pad", *vector)

    def _steer(self, pad: Any, part: str, x: float, y: float) -> None:
        for way, push in (("left", -x), ("right", x), ("up", y), ("down", -y)):
            self._send(pad, f"{part}_{way}", push)

    def _send(self, pad: Any, control: str, value: float) -> None:
        if pad in self._players:
            self._report(control, self._players[pad], min(max(value, 0), 1))


def _tilt(x: float, y: float) -> tuple[float, float]:
    """The same direction, with a length from 0 at the dead zone's edge to 1 at the rim."""
    if (reach := math.hypot(x, y)) <= _DEAD_ZONE:
        return 0.0, 0.0
    scale = (min(reach, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / reach
    return x * scale, y * scale
