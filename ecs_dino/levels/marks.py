"""How a map says what collides: the classes and properties that the loader understands."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ecs_dino.checks import unknown
from ecs_dino.levels.fields import Properties, as_float, is_number

# Where several are set, the first wins: a ladder is often marked as a sensor too.
KINDS = ("ladder", "sensor", "one_way", "solid", "none")
_WORDS = {kind.replace("_", ""): kind for kind in KINDS}
_FLAGS = _WORDS | dict.fromkeys(("collides", "collidable", "collision"), "solid")
del _FLAGS["none"]
# Old saves have no types: every value is text, and a property with no value is a flag that is set.
_YES, _NO = ("true", "yes", "1", ""), ("false", "no", "0")


class Marks(NamedTuple):
    """What one part of a map says about collision. None leaves it to the part around it."""

    collision: str | None = None
    friction: float | None = None
    restitution: float | None = None

    @property
    def collides(self) -> bool:
        return self.collision not in (None, "none")

    def over(self, outer: "Marks") -> "Marks":
        merged: list[Any] = [b if a is None else a for a, b in zip(self, outer, strict=True)]
        return Marks(*merged)


def check_kinds(kinds: Iterable[str]) -> None:
    for kind in kinds:
        if kind not in KINDS:
            raise unknown("collision", kind, KINDS)


def plain(name: object) -> str:
    """Makes "One way", "one-way" and "oneWay" the same word."""
    return re.sub(r"[\s_-]", "", str(name)).lower()


def read_marks(class_name: str, properties: Properties, notes: list[str]) -> Marks:
    said = {plain(name): value for name, value in properties.items()}
    collision = _collision(said, notes) or _WORDS.get(plain(class_name))
    return Marks(collision, _amount(said, "friction", notes), _amount(said, "restitution", notes))


def _collision(said: Properties, notes: list[str]) -> str | None:
    if "collision" in said and plain(word := said["collision"]) not in _YES + _NO:
        if plain(word) in _WORDS:
            return _WORDS[plain(word)]
        notes.append(f"a property is ignored. {unknown('collision', word, KINDS)}")
    flags = [(_FLAGS[name], plain(value)) for name, value in said.items() if name in _FLAGS]
    raised = {kind for kind, value in flags if value in _YES}
    if any(kind == "solid" and value in _NO for kind, value in flags):
        raised.add("none")
    return next((kind for kind in KINDS if kind in raised), None)


def _amount(said: Properties, name: str, notes: list[str]) -> float | None:
    if name not in said:
        return None
    value = said[name]
    if is_number(value) and 0 <= as_float(value) < math.inf:
        return as_float(value)
    # The game may have its own use for the name.
    fault = "is not a finite number from 0" if is_number(value) else "is not a number"
    notes.append(f"the property {name!r} is ignored, since {value!r:.40} {fault}.")
    return None
