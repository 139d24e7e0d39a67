"""Calling a game's handlers after each step."""

import operator
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Self

from ecs_dino.checks import integer
from ecs_dino.ecs.esper_bridge import Database
from ecs_dino.ecs.events import Batch, EventLog, Kind, checked_kind, name_of
from ecs_dino.ecs.resources import EngineResource, Shallow

MAX_FOLLOW_UPS = 100_000  # Events that handlers may emit in one step. More is surely a loop.
Handler = Callable[[Any], object]
_Filter = int | type | None
_Types = dict[int | None, Collection[type]]  # Of the components of a pair's two entities.


class PairEvent:
    """Base of an event about two entities, which `world.on(..., between=)` can filter.

    In a dataclass, they are the first two fields. The second may be None.
    """

    __slots__ = ()

    def entity_pair(self) -> tuple[int, int | None]:
        """The two, in the order that `between` goes by. Override it if they are other fields."""
        names = list(getattr(self, "__dataclass_fields__", ""))
        if len(names) < 2:
            name = type(self).__name__
            raise TypeError(f"{name} must be a dataclass of two entities, or define entity_pair.")
        return getattr(self, names[0]), getattr(self, names[1])

    def swapped_pair(self) -> Self | None:
        """If the two play the same part, override this to give the event from the other side."""
        return None

    def _begins(self) -> bool:
        """Whether the pair is now in a state that a later event ends."""
        return False

    def _ends(self) -> bool:
        return False


@dataclass(eq=False, slots=True)
class _Subscription:
    number: int
    handler: Handler
    between: tuple[_Filter, _Filter] | None
    is_on: bool = True


class Handlers(EngineResource):
    """Filed by kind and by the entity that they name, so an event visits only its own."""

    def __init__(self, log: EventLog, database: Database) -> None:
        self._log, self._database = log, database
        self._filed: dict[Kind, dict[int | None, list[_Subscription]]] = {}
        self._added = 0
        self._filters_by_type = False
        # Events leave the queue once all have heard them, so one that raises loses none.
        self._queue: deque[Any] = deque()
        self._last_called = 0  # The number of the subscription, for the first in the queue.
        # Kept from "enter": one may be despawned before "exit".
        self._began_as: dict[tuple[int, int | None], _Types] = {}

    @property
    def are_listening(self) -> bool:
        return bool(self._filed or self._queue)

    def add(self, kind: Kind, handler: Handler, between: Any) -> None:
        kind = checked_kind(kind)
        if not callable(handler):
            raise TypeError(f"The handler must be callable, got {handler!r}.")
        filters = None if between is None else _checked_filters(kind, between)
        entity = next((each for each in filters or () if isinstance(each, int)), None)
        self._filters_by_type |= any(isinstance(each, type) for each in filters or ())
        self._added += 1
        subscription = _Subscription(self._added, handler, filters)
        self._filed.setdefault(kind, {}).setdefault(entity, []).append(subscription)

    def remove(self, kind: Kind, handler: Handler) -> None:
        by_entity = self._filed.get(kind, {})
        for entity, listed in list(by_entity.items()):
            for subscription in [each for each in listed if each.handler == handler]:
                subscription.is_on = False
                listed.remove(subscription)
            if not listed:
                del by_entity[entity]
        if not by_entity:
            self._filed.pop(kind, None)

    def dispatch(self) -> None:
        """Give out every event so far, and then those that the handlers emit."""
        log, queue, limit = self._log, self._queue, self._log.end + MAX_FOLLOW_UPS
        while queue or log.unheard != log.end:
            self._enqueue(log.take_unheard())
            newest = self._added  # A handler added from here on does not hear of what is past.
            while queue:
                self._deliver(queue[0], newest)
                queue.popleft()
                self._last_called = 0
                if log.end > limit:
                    raise RuntimeError(
                        f"Handlers emitted over {MAX_FOLLOW_UPS:,} events in one step, the last "
                        f"being {log.take_unheard()[-1]!r:.80}. Does one emit what it handles?"
                    )

    def _enqueue(self, entries: list[Any]) -> None:
        if not self._filed:
            return
        entries.sort(key=lambda entry: not (isinstance(entry, Batch) and entry.is_urgent))
        for entry in entries:
            if not isinstance(entry, Batch):
                self._queue.append(entry)
            elif not self._filed.keys().isdisjoint(entry.kinds):
                self._queue += entry.events()

    def _deliver(self, event: Any, newest: int) -> None:
        pair = event.entity_pair() if isinstance(event, PairEvent) else None
        then: _Types = {}
        if pair is not None and self._filters_by_type:
            if event._begins() and not self._last_called:
                self._began_as[pair] = {entity: tuple(self._types(entity)) for entity in pair}
            elif event._ends():
                then = self._began_as.get(pair, then)
        for subscription in self._listening(event, pair):
            if subscription.is_on and self._last_called < subscription.number <= newest:
                self._last_called = subscription.number
                if subscription.between is None:
                    subscription.handler(event)
                elif pair:
                    seen = self._as_seen(event, subscription.between, then)
                    if seen is not None:
                        subscription.handler(seen)
        if then and pair is not None:
            del self._began_as[pair]

    def _listening(self, event: Any, pair: tuple[int, int | None] | None) -> list[_Subscription]:
        found: list[_Subscription] = []
        for kind in (name_of(event) or (), *type(event).__mro__):
            if by_entity := self._filed.get(kind):  # type: ignore[arg-type]
                for entity in {None, *(pair or ())}:
                    found += by_entity.get(entity, ())
        found.sort(key=_NUMBER)
        return found

    def _as_seen(self, event: PairEvent, between: tuple[_Filter, _Filter], then: _Types) -> Any:
        """The event with its entities in the order of the filters, or None if they do not match."""
        (a, b), (first, second) = event.entity_pair(), between
        if self._matches(a, first, then) and self._matches(b, second, then):
            return event
        if self._matches(b, first, then) and self._matches(a, second, then):
            return event.swapped_pair()
        return None

    def _matches(self, entity: int | None, wanted: _Filter, then: _Types) -> bool:
        if isinstance(wanted, type):
            return wanted in self._types(entity) or wanted in then.get(entity, ())
        return wanted is None or entity == wanted

    def _types(self, entity: int | None) -> Collection[type]:
        database = self._database
        return database.entities[entity] if entity is not None and database.exists(entity) else ()

    def save(self) -> tuple[Any, ...]:
        return self._queue, self._last_called, Shallow(self._began_as)

    def restore(self, saved: tuple[Any, ...]) -> None:
        self._queue, self._last_called, began_as = saved
        self._began_as = dict(began_as)


_NUMBER = operator.attrgetter("number")


def _checked_filters(kind: Kind, between: Any) -> tuple[_Filter, _Filter]:
    if not (isinstance(between, tuple) and len(between) == 2):
        raise TypeError(f"between must be a pair of entities or types, got {between!r}.")
    if isinstance(kind, type) and not issubclass(kind, PairEvent):
        raise TypeError(
            f"between filters events about two entities; make {kind.__name__} a PairEvent."
        )
    first, second = (
        each if each is None or isinstance(each, type) else integer("An entity in between", each)
        for each in between
    )
    return first, second
