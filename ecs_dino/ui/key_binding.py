"""Lets the player choose a key."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecs_dino.assets.colors import Color
from ecs_dino.assets.rich_text import tr
from ecs_dino.checks import unknown, whole
from ecs_dino.input import Input
from ecs_dino.input.names import PAD_CONTROLS
from ecs_dino.ui.controls import Line
from ecs_dino.ui.widget import Control, Live, Look, Rect

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_PROMPT = tr("press a key")
_PATIENCE = 5.0  # Seconds. A gamepad has no Escape.


class KeyBinding(Line):
    """Shows an action's controls, and when chosen, takes the next one that is pressed.

    A key or a mouse button replaces the action's keys and mouse buttons, and a gamepad's control
    those of the gamepad. If another KeyBinding of the Menu had it, that one gives it up, and gets
    the old one if it would have none. Escape, or five seconds, leaves things as they were.

    Args:
        text: As for `Button`, as are `enabled` and `visible`.
        action: Its name, as in `bind`.
        player: Whose.
    """

    def __init__(
        self, text: Live[str], action: str, player: int = 0, *, enabled: Live[bool] = True,
        visible: Live[bool] = True,
    ) -> None:  # fmt: skip
        super().__init__(text, enabled=enabled, visible=visible)
        self.action, self.player = action, whole("player", player)
        self._patience = 0.0

    @property
    def is_modal_control(self) -> bool:  # type: ignore[override]
        return self._patience > 0

    def prepare_control(self, actions: Input, controls: Sequence[Control]) -> None:
        if self.action not in (bindings := actions.bindings()):
            raise unknown("action for a KeyBinding:", self.action, list(bindings))
        self._input, self._neighbours = actions, controls

    def _controls(self, *, on_pad: bool) -> list[str]:
        bound = self._input.bindings(self.player)[self.action]
        return [each for each in bound if (each in PAD_CONTROLS) == on_pad]

    def _replace(self, controls: list[str], *, on_pad: bool) -> None:
        kept = self._controls(on_pad=not on_pad)
        both = kept + controls if on_pad else controls + kept
        self._input.rebind(self.action, *both, player=self.player)

    def handle_choose(self) -> None:
        self._patience = _PATIENCE

    def tick_control(self, dt: float) -> None:
        self._patience = max(self._patience - dt, 0)

    def handle_modal_input(self, pressed: list[str], command: str | None) -> None:
        for name in pressed:
            self._patience = 0
            self._input.consume(name, player=None)
        if not pressed or "escape" in pressed:
            return
        control, on_pad = pressed[0], pressed[0] in PAD_CONTROLS
        spare = [each for each in self._controls(on_pad=on_pad) if each != control][:1]
        for other in self._neighbours:
            if not isinstance(other, KeyBinding) or (on_pad and other.player != self.player):
                continue
            if control in (theirs := other._controls(on_pad=on_pad)):
                theirs.remove(control)
                other._replace(theirs or spare, on_pad=on_pad)
        self._replace([control], on_pad=on_pad)

    def _caption(self) -> str:
        first = self._controls(on_pad=False)[:1] + self._controls(on_pad=True)[:1]
        return " / ".join(str(tr(each.replace("_", " ").upper())) for each in first) or "-"

    def _value_width(self, look: Look) -> float:
        return max(look.measure_text(words).width for words in (self._caption(), _PROMPT))

    def _draw_value(self, hud: "Canvas", look: Look, box: Rect, color: Color) -> None:
        words = _PROMPT if self.is_modal_control else self._caption()
        look.draw_text(hud, words, box, color, "right")
