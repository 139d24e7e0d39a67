"""The log of what has happened, which systems read and handlers hear."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import make_dataclass
from typing import Any, ClassVar

from ecs_dino.ecs.resources import EngineResource

Kind = type | str


class Batch(ABC):
    """Many events of one class, kept as arrays until someone reads them. It never changes.

    Attributes:
        kinds: Every class and name that one of its events may answer to.
        is_urgent: Handlers hear of it before the step's other events.
    """

    kinds: ClassVar[tuple[Kind, ...]]
    is_urgent: ClassVar[bool] = False

    @abstractmethod
    def events(self, name: str | None = None) -> list[Any]:
        """All of them, or those with one name."""


def quick_maker(kind: Any) -> Callable[..., Any]:
    """Calls to it make a frozen dataclass with slots, in a third of the time of its `__init__`."""
    thawed = make_dataclass(kind.__name__, kind.__slots__, bases=kind.__bases__, slots=True)

    def make(*values: Any) -> Any:
        event = thawed(*values)
        event.__class__ = kind
        return event

    return make


def name_of(event: Any) -> str | None:
    """A string is its own name, and any other event's is its `kind`."""
    name = event if isinstance(event, str) else getattr(event, "kind", None)
    return name if isinstance(name, str) else None


def is_of_kind(event: Any, kind: Kind) -> bool:
    return name_of(event) == kind if isinstance(kind, str) else isinstance(event, kind)


def checked_kind(kind: Any) -> Kind:
    if not isinstance(kind, type | str):
        raise TypeError(f"A kind of event is a class or a name, such as 'enter', got {kind!r}.")
    return kind


class EventLog(EngineResource):
    """Events and batches, numbered in the order emitted.

    Attributes:
        end: The number that the next entry will get.
        window: The numbers, from and up to, that whoever is now running may read.
        unheard: The number of the first that the handlers have not been given.
    """

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self.end = self.unheard = 0
        self.window = 0, 0

    def emit(self, entry: Any) -> None:
        self.entries.append(entry)
        self.end += 1

    def between(self, start: int, end: int) -> list[Any]:
        first = self.end - len(self.entries)
        return self.entries[max(start - first, 0) : max(end - first, 0)]

    def read(self, kind: Kind) -> list[Any]:
        found: list[Any] = []
        start, end = self.window
        for entry in self.between(start, end) if start != end else ():
            if not isinstance(entry, Batch):
                if is_of_kind(entry, kind):
                    found.append(entry)
            elif kind in entry.kinds:
                found += entry.events(kind if isinstance(kind, str) else None)
        return found

    def take_unheard(self) -> list[Any]:
        start, self.unheard = self.unheard, self.end
        return self.between(start, self.end)

    def forget_before(self, number: int) -> None:
        self.entries = self.between(min(number, self.unheard), self.end)

    def save(self) -> tuple[Any, ...]:
        return self.entries, self.end, self.unheard, self.window

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.entries, self.end, self.unheard, self.window = saved

    def digest(self) -> Iterator[tuple[str, Any]]:
        if waiting := self.between(self.unheard, self.end):
            events = [entry.events() if isinstance(entry, Batch) else entry for entry in waiting]
            yield "the events that await their handlers", events
