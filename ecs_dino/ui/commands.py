"""From what is pressed to what a menu should do."""

from ecs_dino.input import Input
from ecs_dino.input.names import DEFAULT_BINDINGS, DIRECTIONS

# These work however the game's actions are bound, so that no choice of keys locks a player out.
_FIXED = {name: DEFAULT_BINDINGS[name] for name in ("confirm", *DIRECTIONS)}
_FIXED["back"] = ("escape", "pad_b")
_FIRST_REPEAT, _NEXT_REPEAT = 0.35, 0.08  # Seconds.


class Commands:
    """Gives "confirm", "back" or a direction. A direction that is held repeats."""

    def __init__(self) -> None:
        self._held: tuple[str, str] | None = None  # A direction, and what gave it.
        self._wait = 0.0

    def read(self, actions: Input, dt: float) -> str | None:
        if fresh := _fresh(actions):
            self._held, self._wait = fresh if fresh[0] in DIRECTIONS else None, _FIRST_REPEAT
            return fresh[0]
        if self._held is None or not actions.held(self._held[1]):
            self._held = None
            return None
        self._wait -= dt
        if self._wait > 0:
            return None
        self._wait += _NEXT_REPEAT
        return self._held[0]

    def forget(self) -> None:
        self._held = None


def _fresh(actions: Input) -> tuple[str, str] | None:
    pressed = actions.pressed_controls()
    for command, controls in _FIXED.items():
        for control in pressed:
            if control in controls:
                return command, control
    if "mouse_left" in pressed:  # It points, whatever it is bound to.
        return None
    return next(((name, name) for name in ("confirm", *DIRECTIONS) if actions.pressed(name)), None)
