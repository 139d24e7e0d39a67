"""What happened in a step, and the handlers that hear of it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import esper

from ecs_dino._checks import Point, unknown
from ecs_dino.jit.records import Array
from ecs_dino.physics.collision.broad import entities_of

CONTACT_KINDS = ("enter", "exit")
CHARACTER_KINDS = ("jumped", "landed", "crushed", "hurt", "stomped", "died")


@dataclass(frozen=True, slots=True)
class ContactEvent:
    """Two colliders began or ceased to touch.

    Attributes:
        kind: "enter" or "exit". Every enter gets one exit, even if a body is despawned.
        a: The lower entity, or in a handler with `between`, the one that matches the first.
        b: The other entity.
        normal: A unit vector from `b` towards `a`.
    """

    kind: str
    a: int
    b: int
    normal: Point = field(default=(0.0, 0.0), compare=False)

    def _swapped(self) -> "ContactEvent":
        return ContactEvent(self.kind, self.b, self.a, (0 - self.normal[0], 0 - self.normal[1]))


@dataclass(frozen=True, slots=True)
class CharacterEvent:
    """Something happened to one entity.

    Attributes:
        kind: "jumped", "landed", "crushed", "hurt", "stomped" or "died".
        entity: To whom.
        other: What it landed on, or who did it; None if nobody.
    """

    kind: str
    entity: int
    other: int | None = None


def _from_columns(kind: Any, *columns: list[Any]) -> list[Any]:
    """Make many events at once: a frozen dataclass's own `__init__` takes twice as long."""
    events = [object.__new__(kind) for _ in columns[0]]
    for name, column in zip(kind.__slots__, columns, strict=True):
        deque(map(vars(kind)[name].__set__, events, column), maxlen=0)
    return events


def _contact_events(kind: str, touches: Array) -> list[ContactEvent]:
    columns = *entities_of(touches["key"]), touches["nx"], touches["ny"]
    a, b, xs, ys = (column.tolist() for column in columns)
    rows = zip(a, b, xs, ys, strict=True)
    normals = [(x, y) if first < second else (0 - x, 0 - y) for first, second, x, y in rows]
    lows, highs = list(map(min, a, b)), list(map(max, a, b))
    return _from_columns(ContactEvent, [kind] * len(a), lows, highs, normals)


def _character_events(rows: Array) -> list[CharacterEvent]:
    """Each row has an index into CHARACTER_KINDS, an entity and another or 0."""
    numbers, entities, others = rows.T.tolist()
    kinds = [CHARACTER_KINDS[number] for number in numbers]
    return _from_columns(CharacterEvent, kinds, entities, [other or None for other in others])


@dataclass
class Step:
    """One step's events, as arrays until someone reads them."""

    contact_arrays: list[tuple[str, Array]] = field(default_factory=list)
    character_arrays: list[Array] = field(default_factory=list)

    def contacts(self) -> list[ContactEvent]:
        return [event for batch in self.contact_arrays for event in _contact_events(*batch)]

    def characters(self) -> list[CharacterEvent]:
        return [event for rows in self.character_arrays for event in _character_events(rows)]


def _matches(entity: int, wanted: Any) -> bool:
    if wanted is None:
        return True
    if isinstance(wanted, type):
        return esper.entity_exists(entity) and esper.has_component(entity, wanted)
    return bool(entity == wanted)


@dataclass(eq=False)
class Subscription:
    kind: str
    handler: Callable[[Any], object]
    between: tuple[Any, Any] | None
    # Pairs that matched on entering. By the exit, one of them may be gone.
    inside: set[tuple[int, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        if self.kind not in CONTACT_KINDS + CHARACTER_KINDS:
            raise unknown("event", self.kind, CONTACT_KINDS + CHARACTER_KINDS)
        if not callable(self.handler):
            raise TypeError(f"The handler must be callable, got {self.handler!r}.")
        between = self.between
        if between is not None and not (isinstance(between, tuple) and len(between) == 2):
            raise TypeError(f"between must be a pair of entities or types, got {between!r}.")

    def select(self, event: Any) -> Any:
        """The event as this handler should see it, or None."""
        if self.between is None:
            return event if event.kind == self.kind else None
        first, second = self.between
        if isinstance(event, CharacterEvent):
            wanted = event.kind == self.kind and _matches(event.entity, first)
            return event if wanted and _matches(event.other or 0, second) else None
        for turned in (event, event._swapped()):
            pair = turned.a, turned.b
            if event.kind == "exit" and pair in self.inside:
                self.inside.remove(pair)
                return turned
            if _matches(turned.a, first) and _matches(turned.b, second):
                if event.kind == self.kind:
                    return turned
                if self.kind == "exit":
                    self.inside.add(pair)
                return None
        return None


def dispatch(step: Step, subscriptions: list[Subscription]) -> None:
    """Call the handlers, event by event, in the order in which they were added."""
    for kinds, read in ((CONTACT_KINDS, step.contacts), (CHARACTER_KINDS, step.characters)):
        if listening := [entry for entry in subscriptions if entry.kind in kinds]:
            for event in read():
                for entry in listening:
                    if entry in subscriptions and (selected := entry.select(event)) is not None:
                        entry.handler(selected)
