"""Which entities a world has, and what each is made of. Only those that change are read again."""

import bisect
import functools
import operator
from collections.abc import Iterable
from itertools import chain
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.esper_bridge import Components
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.stored import Stored
from ecs_dino.state.attributes import has_own_state
from ecs_dino.state.forms import FORMS, is_constant, is_presentation
from ecs_dino.state.scope import all_systems, named_systems


class Record:
    """One entity, until it gains or loses a component, or a checked attribute is written.

    Attributes:
        parts: Its components.
        settled: For each stored component that cannot change unnoticed, but for its columns: the
            attributes that stay on the object.
        walked: Its other components, by name, apart from presentation.
        watched: The `__dict__` of each stored one. A game may add anything to those.
        digest: For the checksum, once that has been asked for.
    """

    __slots__ = ("digest", "entity", "parts", "settled", "walked", "watched")

    def __init__(self, entity: int, parts: Components) -> None:
        self.entity, self.parts, self.digest = entity, parts.copy(), 0
        self.settled: dict[type, dict[str, Any]] = {}
        self.watched: list[dict[str, Any]] = []
        walked = []
        for kind, part in parts.items():
            if is_presentation(part):
                continue
            if isinstance(part, Stored) and part._slot is not None:
                self.watched.append(part.__dict__)
                if (attributes := _settled(part)) is not None:
                    self.settled[kind] = attributes
                    continue
            walked.append(kind)
        self.walked = [parts[kind] for kind in sorted(walked, key=name_of)] if walked else ()


name_of = operator.attrgetter("__qualname__")


@functools.lru_cache(maxsize=1024)
def _names(kind: Any) -> tuple[frozenset[str], frozenset[str] | None]:
    """Those of its columns; and of its other fields, if all are checked, and so tell of writes."""
    columns = frozenset(kind._layout.names)
    others = frozenset(kind._fields.keys() - columns)
    are_checked = all(kind._fields[name].check for name in others)
    return columns, others if are_checked and not has_own_state(kind) else None


def _settled(part: Any) -> dict[str, Any] | None:
    kind: Any = type(part)
    columns, others = _names(kind)
    if others is None or not FORMS[kind].is_mutable:
        return None
    if columns.issuperset(part.__dict__):
        return {}
    state = part.__getstate__()
    attributes = {name: state[name] for name in state.keys() - columns}
    is_known = attributes.keys() == others
    return attributes if is_known and all(map(is_constant, attributes.values())) else None


class Roll:
    """The records of the simulation's entities, or else of the Decorations, in id order."""

    def __init__(self, records: dict[int, Record]) -> None:
        self.records = records
        self.walked, self.watched = self._all("walked"), self._all("watched")
        self.lengths = list(map(len, self.watched))

    def _all(self, name: str) -> list[Any]:
        return list(chain.from_iterable(map(operator.attrgetter(name), self.records.values())))

    def parts(self) -> Iterable[Any]:
        return chain.from_iterable(record.parts.values() for record in self.records.values())

    @functools.cached_property
    def ids(self) -> set[int]:
        return set(map(id, self.parts()))

    def grown(self) -> list[int]:
        """The entities with a stored component that has gained or lost an attribute."""
        before, self.lengths = self.lengths, list(map(len, self.watched))
        if before == self.lengths:
            return []
        owners = (e for e, record in self.records.items() for _ in record.watched)
        return [e for e, a, b in zip(owners, before, self.lengths, strict=True) if a != b]


class Cast:
    """A world's systems, and all else that a game may refer to and every world has its own of.

    Attributes:
        fixtures: Those, by names that hold in any world with the same systems.
        simulated: The systems that are not presentation.
    """

    def __init__(self, world: Core, members: list[Any]) -> None:
        self.members, systems = members, named_systems(world)
        self.fixtures = {f"world {n}": each for n, each in enumerate(world_singletons(world))}
        self.fixtures |= systems | {f"class {name}": type(each) for name, each in systems.items()}
        self.simulated = [each for each in systems.values() if not is_presentation(each)]
        self.names = [type(each).__name__ for each in self.simulated]
        self.outside = set(map(id, world_singletons(world)))


def world_singletons(world: Core) -> list[Any]:
    return [world, world.random, world.resources]


class Census(EngineResource):
    """Keeps a world's rolls and cast from one snapshot or checksum to the next.

    Attributes:
        rolls: The latest, of the simulation and of the Decorations.
    """

    def __init__(self) -> None:
        self.rolls = [Roll({}), Roll({})]
        self._cast: Cast | None = None

    def forget_stale(self, world: Core) -> dict[int, Record]:
        """Returns the records that still hold."""
        world._database.require_open()
        world._tables.sync_from_esper()
        records: dict[int, Record] = world._database.records
        for roll in self.rolls:
            for entity in roll.grown() if roll.watched else ():
                records.pop(entity, None)
        return records

    def take(self, world: Core) -> list[Roll]:
        records, entities = self.forget_stale(world), world._database.entities
        if not len(records) == len(entities) == sum(len(roll.records) for roll in self.rolls):
            for entity in entities.keys() - records.keys():
                records[entity] = Record(entity, entities[entity])
            ordered = sorted(records)
            cut = bisect.bisect_left(ordered, FIRST_DECORATION)
            for side, listed in enumerate((ordered[:cut], ordered[cut:])):
                now = dict(zip(listed, map(records.__getitem__, listed), strict=True))
                if now != self.rolls[side].records:
                    self.rolls[side] = Roll(now)
        return self.rolls.copy()

    def cast(self, world: Core) -> Cast:
        members, cast = [world.random, *all_systems(world)], self._cast
        if cast is None or not are_same(cast.members, members):
            cast = self._cast = Cast(world, members)
        return cast


def are_same(these: Any, those: Any) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))
