"""A change over time."""

import copy
import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ecs_dino import TIME_TOLERANCE
from ecs_dino.checks import non_negative, unknown, whole
from ecs_dino.components import Motion, Position, Velocity

from .blending import blendable, blended, present_value
from .claims import Claims
from .easing import EASES, Ease

if TYPE_CHECKING:
    from ecs_dino import World


@dataclass(init=False)
class Tween:
    """Takes fields from their present values to new ones: `Tween(Sprite, 0.3, opacity=0)`.

    `TweenSystem` takes it off its entity when it ends, and despawns an entity that has nothing
    else. It also ends if its target goes. One that starts takes its fields from any other.

    It can be used any number of times: each use after the first is a copy that starts afresh.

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
    _start: dict[str, Any] | None = dataclasses.field(repr=False)  # Of the fields that it holds.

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

    def apply_to_world(self, world: "World", owner: int) -> bool:
        """Write the values for its `elapsed`, as `TweenSystem` does. Returns whether it has ended.

        `owner` is the entity that it changes if it has no `of`.
        """
        running = self.elapsed - self.delay
        has_ended = running >= self.seconds - TIME_TOLERANCE
        if running <= TIME_TOLERANCE and not has_ended:
            return False
        if (target := self._target(world, owner)) is None:
            return True
        if Claims not in world.resources:
            world.resources[Claims] = Claims()
        claims, entity = world.resources[Claims], owner if self.of is None else self.of
        if self._start is None:
            self._start = {name: present_value(target, name, end) for name, end in self.to.items()}
            if self.kind is Position and world.has(entity, Velocity):
                for axis in self._start:  # Undo Verlet's move: this step is already the tween's.
                    if (id(target), axis) not in claims.holders:
                        self._start[axis] -= getattr(world.get(entity, Velocity), axis) * world.dt
        ease = self.ease if callable(self.ease) else EASES[self.ease]
        share = ease(1.0 if has_ended else running / self.seconds)
        share = round(share, 12) if has_ended else share  # Curves may miss 1 by a rounding.
        for name, start in list(self._start.items()):
            if self._claim(claims, target, name):
                setattr(target, name, blended(self.kind, name, start, self.to[name], share))
                if self.kind is Position and world.has(entity, Motion):
                    world.get(entity, Motion).drive(name == "x", name == "y")
                    claims.arrivals += [(entity, name)] * has_ended
        return has_ended

    def _claim(self, claims: Claims, target: Any, name: str) -> bool:
        """Of two that want a field, the one that started first gives it up for good."""
        rival = claims.holders.setdefault((id(target), name), self)
        if rival is self:
            return True
        is_newer = self.elapsed - self.delay <= rival.elapsed - rival.delay + TIME_TOLERANCE
        older: Any = rival if is_newer else self
        claims.holders[id(target), name] = self if is_newer else rival
        del older._start[name]
        return bool(is_newer)

    def __rewound__(self) -> Self:
        twin = copy.copy(self)
        twin.to, twin.elapsed, twin._start = dict(self.to), 0.0, None
        return twin

    @property
    def is_played_out(self) -> bool:
        """Whether it has played to its end."""
        return (
            self._start is not None and self.elapsed >= self.delay + self.seconds - TIME_TOLERANCE
        )

    def _target(self, world: "World", owner: int) -> Any:
        """None if it has gone."""
        kind, entity = self.kind, owner if self.of is None else self.of
        if world.has(entity, kind):
            return world.get(entity, kind)
        if self.of is None:
            if kind in world.resources:
                return world.resources[kind]
            for system in world.systems:
                if isinstance(system, kind):
                    return system
        if self._start is None and world.exists(entity):
            advice = (
                "give it one" if self.of is not None else "name the entity that has it with `of`"
            )
            raise ValueError(f"Entity {entity} has no {kind.__name__} to tween; {advice}.")
        return None

    def __hashed__(self) -> dict[str, Any]:
        """What it read from a Sprite or a Camera is no part of the simulation."""
        return vars(self) | ({"_start": None} if getattr(self.kind, "presentation", False) else {})


def _require_field(kind: Any, name: str) -> None:
    known = [each.name for each in dataclasses.fields(kind) if not each.name.startswith("_")]
    if name not in known and not hasattr(kind, name):
        raise unknown(f"field of {kind.__name__} to tween:", name, known)
