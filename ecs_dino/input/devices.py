"""From pyglet's mouse buttons and gamepads to our names. Importing this loads GL."""

import contextlib
from collections.abc import Callable
from typing import Any

import pyglet
from pyglet.window import mouse

from ecs_dino.input.names import MOUSE_BUTTONS, PAD_BUTTONS
from ecs_dino.input.pads import Pads

MOUSE_NAMES = dict(zip((mouse.LEFT, mouse.MIDDLE, mouse.RIGHT), MOUSE_BUTTONS, strict=True))


class Gamepads(Pads):
    def __init__(self, report: Callable[[str, int, float], None]) -> None:
        super().__init__(report)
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
            self._admit(pad)

    def on_disconnect(self, pad: Any) -> None:
        if pad in self._players:
            self._dismiss(pad)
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
        self._tilt(pad, "stick" if stick == "leftstick" else "right_stick", *vector)

    def on_dpad_motion(self, pad: Any, vector: Any) -> None:
        self._steer(pad, "pad", *vector)
