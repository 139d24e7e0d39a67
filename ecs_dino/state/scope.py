"""What counts as the simulation: the one rule behind hashes, snapshots and saves."""

from collections import Counter
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.esper_bridge import Components
from ecs_dino.state.attributes import ENGINE_ATTRIBUTES
from ecs_dino.state.forms import is_presentation

RESOURCES = 0  # A game's own are listed as the components of this entity, which never exists.
Objects = dict[int, Components]


def is_simulated(entity: int) -> bool:
    return entity < FIRST_DECORATION


def all_entities(world: Core) -> dict[int, Components]:
    """The components of each entity, in id order."""
    database = world._database
    database.require_open()
    world._tables.sync_from_esper()
    entities = sorted(database.entities)
    copies = map(dict.copy, map(database.entities.__getitem__, entities))
    return dict(zip(entities, copies, strict=True))


def objects_of(world: Core) -> Objects:
    return {RESOURCES: world.resources._own(), **all_entities(world)}


def place_of(entity: int) -> str:
    return "in world.resources" if entity == RESOURCES else f"of entity {entity}"


def all_systems(world: Core) -> list[Any]:
    """Those of the list, and then those that `esper.add_processor` added."""
    return [*world.systems, *world._database.processors]


def named_systems(world: Core) -> dict[str, Any]:
    """Each by its class's name. A second of the same name is "Name 2"."""
    named, counts = {}, Counter[str]()
    for system in all_systems(world):
        counts[name := type(system).__name__] += 1
        named[name if counts[name] == 1 else f"{name} {counts[name]}"] = system
    return named


def simulated_systems(world: Core) -> list[Any]:
    return [system for system in all_systems(world) if not is_presentation(system)]


def system_state(system: Any) -> Any:
    state = system.__getstate__()
    if isinstance(state, dict):
        if state.keys() <= ENGINE_ATTRIBUTES:
            return None
        return {name: value for name, value in state.items() if name not in ENGINE_ATTRIBUTES}
    return state
