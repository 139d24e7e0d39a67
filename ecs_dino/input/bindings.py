"""Which controls trigger which actions."""

from collections.abc import Sequence
from typing import Any

from ecs_dino.checks import unknown, whole
from ecs_dino.input.names import CONTROLS, DIRECTIONS

KNOWN = frozenset(CONTROLS)
Source = tuple[str, int]  # A control or an action, and whose it is.


def unknown_name(what: str, name: Any, known: tuple[str, ...]) -> ValueError:
    if str(name).lower() in known:
        return ValueError(f"Unknown {what} {name!r}. Did you mean {str(name).lower()!r}?")
    return unknown(what, name, known)


class Bindings(dict[Source, tuple[str, ...]]):
    """The controls of each action and player.

    Attributes:
        version: Goes up at each change.
    """

    version = 0

    def bind(self, action: str, controls: Sequence[str], player: int) -> None:
        if not isinstance(action, str) or action in KNOWN:
            raise ValueError(
                f"An action needs a name that is not a control's, got {action!r}: "
                "write, for example, bind('dash', 'shift')."
            )
        for control in controls:
            if isinstance(control, list | tuple):
                raise TypeError(f"Unpack the controls: bind({action!r}, *{control!r}).")
            if control in DIRECTIONS:
                raise unknown("control", control, [f"{control}_arrow", f"pad_{control}"])
            if not isinstance(control, str) or control not in KNOWN:
                raise unknown_name("control", control, CONTROLS)
        self[action, whole("player", player)] = tuple(controls)
        self.version += 1

    def clear(self) -> None:
        super().clear()
        self.version += 1
