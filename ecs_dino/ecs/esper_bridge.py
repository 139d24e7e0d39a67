"""The only use of esper's private state: what restoring a snapshot needs and esper does not offer.

Each function acts on esper's current world.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import esper


def next_id() -> int:
    upcoming = next(esper._entity_count)
    set_next_id(upcoming)
    return upcoming


def set_next_id(entity: int) -> None:
    esper._entity_count = itertools.count(entity)


def create_with_id(entity: int, *components: Any) -> None:
    upcoming = next_id()
    set_next_id(entity)
    esper.create_entity(*components)
    set_next_id(upcoming)


def components_by_type(entity: int) -> dict[type, Any]:
    """Keyed as they were added: `add_component` can file one under an alias."""
    return dict(esper._entities[entity])


def clear_dead_entities() -> None:
    """As esper's, but a second deferred delete of one entity does not break every later step."""
    if esper._dead_entities:
        esper._dead_entities.difference_update(
            [entity for entity in esper._dead_entities if entity not in esper._entities]
        )
        esper.clear_dead_entities()


class _SortedEntities(set[int]):
    def __iter__(self) -> Iterator[int]:
        return iter(sorted(super().__iter__()))


class _ComponentIndex(dict[type, set[int]]):
    def __setitem__(self, component_type: type, entities: set[int]) -> None:
        super().__setitem__(component_type, _SortedEntities(entities))


def sort_queries() -> None:
    """Make queries run by entity. A set's order follows its history, which a restore loses."""
    esper._components = _ComponentIndex()


def processors() -> list[esper.Processor]:
    return list(esper._processors)
