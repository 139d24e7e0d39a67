"""Plays tweens and scripts."""

import copy
import math
from typing import TYPE_CHECKING, Any

import esper

from ecs_dino._checks import unknown
from ecs_dino.components import Cue, Script, Tween
from ecs_dino.components._easing import EASES
from ecs_dino.components.tween import blendable
from ecs_dino.ecs.decoration import Decoration
from ecs_dino.ecs.system import System
from ecs_dino.systems.timer import DUE

if TYPE_CHECKING:
    from ecs_dino.world import World


class TweenSystem(System):
    """Plays every `Tween`. Between Verlet and characters, a tweened Kinematic carries them."""

    runs = (Tween,)

    def process(self, dt: float) -> None:
        world = self.world
        for entity, tween in world.query(Tween):
            has_ended = True  # One that raises must not do so on every step.
            try:
                tween.elapsed += dt
                has_ended = _play(world, entity, tween)
            finally:
                if has_ended:
                    _retire(world, entity, tween)


class ScriptSystem(System):
    """Plays every `Script`. Time left over from one of its steps goes to the next."""

    runs = (Script,)

    def process(self, dt: float) -> None:
        world = self.world
        for entity, script in world.query(Script):
            script._waited += dt
            for _ in script.steps:  # At most one lap, however short its waits.
                if not (_holds(world, entity, script) and self._advance(entity, script)):
                    break
            else:
                script._waited = min(script._waited, dt)

    def _advance(self, entity: int, script: Script) -> bool:
        """Returns whether its present step has ended."""
        step = script.steps[script.index]
        seconds = step if isinstance(step, float) else 0.0
        if isinstance(step, tuple):
            seconds = max(tween.delay + tween.seconds for tween in step)
            self._play_tweens(entity, script, step)
        if script._waited < seconds - DUE:
            return False
        script._waited, script._playing = max(script._waited - seconds, 0.0), []
        script.index = (script.index + 1) % len(script.steps)
        if isinstance(step, str):
            self.world.emit(Cue(step, entity))
        elif callable(step):
            step()
        if not (script.index or script.loop):
            _retire(self.world, entity, script)
        return True

    def _play_tweens(self, entity: int, script: Script, tweens: tuple[Tween, ...]) -> None:
        script._playing = script._playing or list(map(copy.copy, tweens))
        for tween in script._playing:
            if tween._start is None or tween.elapsed < tween.delay + tween.seconds - DUE:
                tween.elapsed = script._waited
                _play(self.world, entity, tween)


def _holds(world: "World", entity: int, part: Any) -> bool:
    return world.has(entity, type(part)) and world.get(entity, type(part)) is part


def _retire(world: "World", entity: int, part: Any) -> None:
    if not _holds(world, entity, part):
        return
    if set(map(type, esper.components_for_entity(entity))) <= {type(part), Decoration}:
        world.despawn(entity)
    else:
        world.remove(entity, type(part))


def _play(world: "World", owner: int, tween: Tween) -> bool:
    """Write the values for its `elapsed`. Returns whether it has ended."""
    running = tween.elapsed - tween.delay
    has_ended = running >= tween.seconds - DUE
    if running <= DUE and not has_ended:
        return False
    if (target := _target(world, owner, tween)) is None:
        return True
    if tween._start is None:
        tween._start = {name: _present(target, name, end) for name, end in tween.to.items()}
    ease = tween.ease if callable(tween.ease) else EASES[tween.ease]
    share = ease(1.0 if has_ended else running / tween.seconds)
    share = round(share, 12) if has_ended else share  # Curves may miss 1 by a rounding.
    for name, end in tween.to.items():
        setattr(target, name, _blended(tween.kind, name, tween._start[name], end, share))
    return has_ended


def _target(world: "World", owner: int, tween: Tween) -> Any:
    """None if it has gone."""
    kind, entity = tween.kind, owner if tween.of is None else tween.of
    if world.has(entity, kind):
        return world.get(entity, kind)
    if tween.of is None:
        if kind in world.resources:
            return world.resources[kind]
        for system in world.systems:
            if isinstance(system, kind):
                return system
    if tween._start is None and world.exists(entity):
        advice = "give it one" if tween.of is not None else "name the entity that has it with `of`"
        raise ValueError(f"Entity {entity} has no {kind.__name__} to tween; {advice}.")
    return None


def _present(target: Any, name: str, end: Any) -> Any:
    kind = type(target).__name__
    if not hasattr(target, name):
        known = [each for each in dir(target) if not each.startswith("_")]
        raise unknown(f"field of {kind} to tween:", name, known)
    start = blendable(f"{kind}.{name}", getattr(target, name))
    sizes = {len(each) for each in (start, end) if isinstance(each, tuple)}
    if len(sizes) > 1 and sizes != {3, 4}:
        raise ValueError(f"{kind}.{name} is {start}, which cannot be blended with {end}.")
    return start


def _blended(kind: Any, name: str, start: Any, end: Any, share: float) -> Any:
    """An overshoot stops at the limits of its field."""
    if isinstance(start, tuple) or isinstance(end, tuple):
        size = max(len(each) for each in (start, end) if isinstance(each, tuple))
        ends = _widened(start, size), _widened(end, size)
        mixed = [_between(a, b, share) for a, b in zip(*ends, strict=True)]
        is_color = size in (3, 4) and all(0 <= channel <= 255 for channel in ends[0] + ends[1])
        return tuple(min(max(each, 0), 255) for each in mixed) if is_color else tuple(mixed)
    field = getattr(kind, "_fields", {}).get(name)
    low, high, *_ = getattr(field, "limits", (-math.inf, math.inf))
    value = _between(start, end, share)
    value = value if 0 <= share <= 1 else min(max(value, low), high)
    return round(value) if _is_whole(kind, name, field) else value


def _between(start: float, end: float, share: float) -> float:
    return end if share == 1 else start + (end - start) * share


def _widened(value: Any, size: int) -> tuple[float, ...]:
    """One number stands for all, as a scale does. A colour with no alpha is opaque."""
    return (*value, 255)[:size] if isinstance(value, tuple) else (value,) * size


def _is_whole(kind: Any, name: str, field: Any) -> bool:
    declared = getattr(kind, "__dataclass_fields__", {}).get(name)
    return getattr(field, "kind", getattr(declared, "type", None)) in (int, "int")
