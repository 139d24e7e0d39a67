"""Waits, cues and tweens, one after another."""

import copy
import dataclasses
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ecs_dino.checks import non_negative
from ecs_dino.components import Tween


@dataclass(frozen=True)
class Cue:
    """The event for a name in a `Script`. Listen with `world.on(name, handler)`.

    Attributes:
        kind: The name.
        entity: The one that has the Script.
    """

    kind: str
    entity: int


Step = float | str | Tween | Sequence[Tween] | Callable[[], object]


@dataclass(init=False)
class Script:
    """Wait, then do: `Script(1.0, "roar", Tween(Position, 0.5, y=20), "slam", loop=True)`.

    `ScriptSystem` takes it off its entity when it ends, and despawns an entity that has nothing
    else. To stop or change it, remove or replace it. Like a Tween, it can be used again.

    Args:
        steps: In order. A number waits for that many seconds, and a name emits a `Cue`. A `Tween`,
            or a list of them at once, plays to its end. A function is called, with no arguments;
            a world that holds one cannot be saved.
        loop: Start again at the end.

    Attributes:
        index: Of the step that it is on.
    """

    steps: tuple[Any, ...]
    loop: bool
    index: int
    _waited: float = dataclasses.field(repr=False)
    _playing: list[Tween] = dataclasses.field(repr=False)  # Copies, so that a loop starts afresh.

    def __init__(self, *steps: Step, loop: bool = False) -> None:
        if not steps:
            raise ValueError('A Script needs steps, as in Script(1.5, "open").')
        self.steps, self.loop = tuple(map(_checked_step, steps)), bool(loop)
        self.index, self._waited, self._playing = 0, 0.0, []

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.index not in range(len(self.steps)):
            raise ValueError(f"Script.index is {self.index!r}, with {len(self.steps)} steps.")

    def __rewound__(self) -> Self:
        twin = copy.copy(self)
        twin.index, twin._waited, twin._playing = 0, 0.0, []
        return twin


def _checked_step(step: Any) -> Any:
    if isinstance(step, numbers.Real):
        return non_negative("A Script's wait", step)
    if isinstance(step, str) or (callable(step) and not isinstance(step, type)):
        return step
    tweens = tuple(step) if isinstance(step, list | tuple) else (step,)
    if not tweens or not all(isinstance(each, Tween) for each in tweens):
        raise TypeError(
            "A Script's step is seconds, a name, a function, a Tween or a list of Tweens, "
            f"got {step!r:.60}."
        )
    return tweens
