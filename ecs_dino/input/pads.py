"""From gamepads, wherever they are read, to players and controls."""

import math
from collections.abc import Callable, Hashable

from ecs_dino.input.names import PAD_CONTROLS

_DEAD_ZONE = 0.2  # A stick at rest drifts by less than this, in any direction.


class Pads:
    """Gives each gamepad the lowest free player, as they come and go.

    Args:
        report: Called with a control, its player, and how far it is pushed.
    """

    def __init__(self, report: Callable[[str, int, float], None]) -> None:
        self._report = report
        self._players: dict[Hashable, int] = {}

    def _admit(self, pad: Hashable) -> None:
        self._players[pad] = min(set(range(len(self._players) + 1)) - {*self._players.values()})

    def _dismiss(self, pad: Hashable) -> None:
        for control in PAD_CONTROLS:
            self._send(pad, control, 0)
        del self._players[pad]

    def _tilt(self, pad: Hashable, stick: str, x: float, y: float) -> None:
        """The push grows from 0 at the dead zone's edge to 1 at the rim."""
        reach = max(math.hypot(x, y), _DEAD_ZONE)
        scale = (min(reach, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / reach
        self._steer(pad, stick, x * scale, y * scale)

    def _steer(self, pad: Hashable, part: str, x: float, y: float) -> None:
        for way, push in (("left", -x), ("right", x), ("up", y), ("down", -y)):
            self._send(pad, f"{part}_{way}", push)

    def _send(self, pad: Hashable, control: str, value: float) -> None:
        if pad in self._players:
            self._report(control, self._players[pad], min(max(0, value), 1))
