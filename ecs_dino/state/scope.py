"""What counts as the simulation: the one rule behind both hashes and snapshots."""

from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.esper_bridge import Components

# Set on a system by esper and by World, not by its author.
ENGINE_ATTRIBUTES = ("priority", "_home")


def engine_attributes_of(target: Any) -> tuple[str, ...]:
    """The attributes that a restore or a load leaves alone. Only a system has any."""
    return ENGINE_ATTRIBUTES if hasattr(type(target), "process") else ()


def is_presentation(part: Any) -> bool:
    return getattr(type(part), "presentation", False) is True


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


def all_systems(world: Core) -> list[Any]:
    """Those of the list, and then those that `esper.add_processor` added."""
    return [*world.systems, *world._database.processors]


def simulated_systems(world: Core) -> list[Any]:
    return [system for system in all_systems(world) if not is_presentation(system)]


def system_state(system: Any) -> Any:
    state = system.__getstate__()
    if isinstance(state, dict):
        return {
            name: value for name, value in state.items() if name not in ENGINE_ATTRIBUTES
        } or None
    return state


def uncopyable(owner: str, error: Exception) -> TypeError:
    return TypeError(
        f"{owner} holds something that is not plain data ({error}). Give its class __getstate__ "
        "and __setstate__, or set `presentation = True` on it to leave it out of the simulation."
    )
