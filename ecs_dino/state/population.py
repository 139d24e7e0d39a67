"""A world's entities at one moment: which there are, and their rows."""

import copy
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.records import Array
from ecs_dino.state.attributes import blank, write_state
from ecs_dino.state.census import Census, Record, Roll, are_same
from ecs_dino.state.forms import FORMS, is_presentation
from ecs_dino.state.graph import Twins, kind_of
from ecs_dino.state.scope import Objects, is_simulated

SIMULATION, DECORATIONS = 0, 1  # The two sides of a world, which go back apart.


class _Rows(NamedTuple):
    words: Array
    entities: Array  # In order, with the row of each.
    rows: Array
    era: Any


class Population:
    def __init__(self, world: Core, roll: Roll, side: int) -> None:
        self.roll, self._side = roll, side
        self._tables = {
            key: _Rows(table.words[: len(table.slots)].copy(), listed[0], listed[1], table.era)
            for key, table in world._tables.simulated()
            if len((listed := table.sides()[side])[0])
        }

    def match(self, world: Core, twins: Twins) -> None:
        """In another world, an entity's component of the same class lives on."""
        taken, present = set(), world._database.entities
        for entity, record in self.roll.records.items():
            for kind, part in record.parts.items():
                live = present.get(entity, {}).get(kind)
                if id(part) in twins or not is_twinned(part):
                    continue
                if type(live) is kind_of(part) and id(live) not in taken and not is_frozen(live):
                    taken.add(id(twins.setdefault(id(part), live)))
                elif is_presentation(part):
                    twins[id(part)] = copy.copy(part)
                elif kind in record.settled:
                    twins[id(part)] = blank(kind_of(part))

    def changed(self, world: Core, twins: Twins) -> list[Record]:
        """Those that are not as they were, or are gone."""
        now, then = world.resources[Census].forget_stale(world), self.roll.records
        if not twins and then.items() <= now.items():
            return []
        return [
            record
            for entity, record in then.items()
            if now.get(entity) is not record
            or (twins and any(twins.of(part) is not part for part in record.walked))
        ]

    def make_room(self, world: Core, changed: list[Record], twins: Twins) -> None:
        """Take away the entities that have changed or come since, but not their Decorations."""
        present, then = world._database.entities, self.roll.records
        newer = (e for e in present.keys() - then.keys() if is_simulated(e) != bool(self._side))
        world._lifecycle.discard([*newer, *(record.entity for record in changed)])
        for record in changed:
            for part in record.parts.values():
                if isinstance(part, Stored) and twins.get(id(part), part)._slot is not None:
                    twins[id(part)] = copy.copy(part)  # Another world has it by now.

    def put_back(self, world: Core, changed: list[Record], twins: Twins) -> None:
        """After `make_room`, and once the components that are not settled are as they were."""
        entities: Objects = {}
        for record in changed:
            parts = entities[record.entity] = {k: twins.of(p) for k, p in record.parts.items()}
            for kind, part in parts.items():
                if isinstance(part, Stored) and not is_presentation(part):
                    columns = self._columns(record.entity, part)
                    if kind in record.settled:
                        write_state(part, record.settled[kind] | columns)
                    else:
                        vars(part).update(columns)
        put_back_entities(world, entities)
        for key, table in world._tables.simulated():
            if (saved := self._tables.get(key)) is not None:
                table.put_rows(saved.words, saved.rows, table.sides()[self._side][1], saved.era)
        if all(are_same(entities[each.entity].values(), each.parts.values()) for each in changed):
            world._database.records.update((record.entity, record) for record in changed)
            world.resources[Census].rolls[self._side] = self.roll
            if changed or self.roll.walked:
                self.roll.grown()

    def _columns(self, entity: int, part: Stored) -> dict[str, Any]:
        layout, columns = part._layout, dict[str, Any]()
        for key in layout.keys:
            if (saved := self._tables.get(key)) is not None:
                at = saved.entities.searchsorted(entity)
                if at < len(saved.entities) and saved.entities[at] == entity:
                    layout.unpack_into(columns, saved.words[saved.rows[at]], 0)
        return columns

    def detached(self, twins: Twins) -> "Population":
        """With stand-ins in place of the components, for a pickle."""
        other, records = copy.copy(self), {}
        for entity, record in self.roll.records.items():
            twin = records[entity] = copy.copy(record)
            twin.parts = {kind: twins.of(part) for kind, part in record.parts.items()}
            twin.walked, twin.watched = (), []
        other.roll = Roll(records)
        other._tables = {key: rows._replace(era=None) for key, rows in self._tables.items()}
        return other


def is_twinned(part: Any) -> bool:
    """Whether another world needs an object of its own for this component, and can fill one."""
    kind = kind_of(part)
    return is_presentation(part) or (FORMS[kind].is_mutable and kind is not np.ndarray)


def is_frozen(part: Any) -> bool:
    """It may be a shared constant."""
    return bool(getattr(getattr(part, "__dataclass_params__", None), "frozen", False))


def put_back_entities(world: Core, entities: Objects) -> None:
    """Spawn them with their ids, and with no checks or hooks."""
    for entity, components in entities.items():
        stored = [each for each in components.values() if isinstance(each, Stored)]
        for component in stored:
            component._restored(components)
        world._database.create(entity, components)
        world._tables.bind(entity, stored)
