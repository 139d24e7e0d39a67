"""Changes over time, and sequences of them."""

import dataclasses
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ecs_dino._checks import finite, non_negative, unknown, whole
from ecs_dino.assets.colors import rgba
from ecs_dino.components._easing import EASES, Ease


@dataclass(init=False)
class Tween:
    """Takes fields from their present values to new ones: `Tween(Sprite, 0.3, opacity=0)`.

    `TweenSystem` takes it off its entity when it ends, and despawns an entity that has nothing
    else. It also ends if its target goes.

    Args:
        kind: The class of the component to change, or that of a resource or a system.
        seconds: How long it takes.
        of: The entity that has the component; by default the Tween's own.
        ease: "linear", "in", "out", "in_out", "back", "bounce", or a function from 0..1 to 0..1.
        delay: Seconds before it starts.
        to: Each field's last value: a number, a tuple of numbers or a colour.

    Attributes:
        elapsed: Seconds so far, with the delay.
    """

    kind: type
    seconds: float
    of: int | None
    ease: str | Ease
    delay: float
    to: dict[str, Any]
    elapsed: float
    _start: dict[str, Any] | None = dataclasses.field(repr=False)  # Read when the delay ends.

    def __init__(
        self, kind: type, seconds: float, /, *, of: int | None = None, ease: str | Ease = "linear",
        delay: float = 0.0, **to: Any,
    ) -> None:  # fmt: skip
        if not isinstance(kind, type):
            raise TypeError(
                f"A Tween takes a class, as in Tween(Sprite, 1, ...), got {kind!r:.60}."
            )
        if not to:
            raise ValueError("A Tween needs a field to change, as in Tween(Position, 1, x=90).")
        if not callable(ease) and ease not in EASES:
            raise unknown("ease", ease, EASES)
        for name in to if dataclasses.is_dataclass(kind) else ():
            _require_field(kind, name)
        self.kind, self.seconds = kind, non_negative("Tween.seconds", seconds)
        self.of = None if of is None else whole("Tween.of", of)
        self.ease, self.delay = ease, non_negative("Tween.delay", delay)
        self.to = {name: blendable(f"{kind.__name__}.{name}", end) for name, end in to.items()}
        self.elapsed, self._start = 0.0, None

    def _hashed(self) -> dict[str, Any]:
        """What it read from a Sprite or a Camera is no part of the simulation."""
        return vars(self) | ({"_start": None} if getattr(self.kind, "presentation", False) else {})


def _require_field(kind: Any, name: str) -> None:
    known = [each.name for each in dataclasses.fields(kind) if not each.name.startswith("_")]
    if name not in known and not hasattr(kind, name):
        raise unknown(f"field of {kind.__name__} to tween:", name, known)


def blendable(label: str, value: Any) -> Any:
    """A number or a tuple of numbers. A colour's name becomes four."""
    if isinstance(value, str):
        return rgba(label, value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | tuple | list):
        raise TypeError(f"A Tween blends numbers, tuples and colours; {label} is {value!r:.60}.")
    if isinstance(value, tuple | list):
        return tuple(finite(label, each) for each in value)
    return int(value) if isinstance(value, numbers.Integral) else finite(label, value)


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
    else. To stop or change it, remove or replace it.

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
