"""What counts as the simulation: the one rule behind both hashes and snapshots."""

from typing import TYPE_CHECKING, Any

import esper

from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.entities import FIRST_DECORATION

if TYPE_CHECKING:
    from ecs_dino.world import World

# Set on a system by esper and by World, not by its author.
_WIRING = ("priority", "_home")


def is_presentation(part: Any) -> bool:
    return getattr(type(part), "presentation", False) is True


def is_simulated(entity: int) -> bool:
    return entity < FIRST_DECORATION


def all_entities(world: "World") -> dict[int, dict[type, Any]]:
    """The components of each living entity, in id order."""
    with world:
        world._sync()
        return {
            entity: esper_bridge.components_by_type(entity)
            for entity in sorted(esper.get_entities())
            if esper.entity_exists(entity)
        }


def simulated_systems(world: "World") -> list[Any]:
    with world:
        every = [*world.systems, *esper_bridge.processors()]
    return [system for system in every if not is_presentation(system)]


def system_state(system: Any) -> Any:
    state = system.__getstate__()
    if isinstance(state, dict):
        return {name: value for name, value in state.items() if name not in _WIRING} or None
    return state


def uncopyable(owner: str, error: Exception) -> TypeError:
    return TypeError(
        f"{owner} holds something that is not plain data ({error}). Give its class __getstate__ "
        "and __setstate__, or set `presentation = True` on it to leave it out of the simulation."
    )
