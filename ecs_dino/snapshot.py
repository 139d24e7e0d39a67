"""Saving a simulation in memory and going back to it.

A restore writes into the component objects that the world still has, so references that the
game holds stay live. References between components, systems and the world are kept as such.
"""

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import esper

from ecs_dino import _esper_state
from ecs_dino._records import Array
from ecs_dino.events import Step
from ecs_dino.simulation_state import (
    is_presentation,
    simulated_entities,
    simulated_systems,
    system_state,
    uncopyable,
)
from ecs_dino.storage.stored import Stored

if TYPE_CHECKING:
    from ecs_dino.world import World


class _Saved:
    """An object's state, and the stand-in for that object inside other saved state."""

    def __init__(self, original: Any, *, by_state: bool) -> None:
        self.kind: Any = type(original)
        self.by_state = by_state  # False for a value such as an int or a list: copied whole.
        self.state: Any = None


@dataclass(frozen=True, repr=False)
class Snapshot:
    """The state of a world at one step. Only `World.restore` reads it."""

    _world: _Saved
    _clock: tuple[int, float]
    _next_id: int
    _random: Any
    _entities: dict[int, dict[type, _Saved]]
    _systems: list[_Saved]
    _contacts: Array
    _touches: Array
    _events: tuple[list[Step], Step]
    _subscriptions: list[set[tuple[int, int]]]

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._entities)} entities at step {self._clock[0]}>"


def _has_plain_state(component: Any) -> bool:
    kind: Any = type(component)
    return (
        kind.__new__ is object.__new__
        and kind.__reduce__ is object.__reduce__
        and not (hasattr(kind, "__deepcopy__") or is_presentation(component))
    )


def _between_steps(world: "World", action: str) -> None:
    if world._stepping:
        raise RuntimeError(f"Call world.{action}() between steps, not from a system or a handler.")


def take_snapshot(world: "World") -> Snapshot:
    _between_steps(world, "snapshot")
    entities, systems = simulated_entities(world), simulated_systems(world)
    itself = _Saved(world, by_state=True)
    memo: dict[int, Any] = {id(world): itself}
    for system in world.systems:
        memo[id(system)] = system
    for system in systems:
        memo[id(system)] = _Saved(system, by_state=True)
    for components in entities.values():
        for component in filter(_has_plain_state, components.values()):
            memo[id(component)] = _Saved(component, by_state=True)

    def save(owner: str, original: Any, saved: _Saved, state: Any) -> _Saved:
        try:
            # Presentation may hold textures, and matters only to an entity that is brought back.
            shallow = is_presentation(original)
            saved.state = copy.copy(state) if shallow else copy.deepcopy(state, memo)
        except TypeError as error:
            raise uncopyable(owner, error) from None
        return saved

    def save_component(entity: int, component: Any) -> _Saved:
        owner = f"{type(component).__name__} of entity {entity}"
        if _has_plain_state(component):
            return save(owner, component, memo[id(component)], component.__getstate__())
        return save(owner, component, _Saved(component, by_state=False), component)

    with world:
        next_id = _esper_state.next_id()
    return Snapshot(
        itself,
        (world.steps, world.dt),
        next_id,
        world.random.getstate(),
        {
            entity: {kind: save_component(entity, part) for kind, part in components.items()}
            for entity, components in entities.items()
        },
        [save(type(s).__name__, s, memo[id(s)], system_state(s)) for s in systems],
        world._physics.contacts.copy(),
        world._physics.touches.copy(),
        (list(world._log), world._current),
        [set(entry.inside) for entry in world._subscriptions],
    )


def restore(world: "World", snapshot: Snapshot) -> None:
    _between_steps(world, "restore")
    systems = _matching_systems(world, snapshot)
    with world:
        _esper_state.clear_dead_entities()
        present = simulated_entities(world)
        for entity in present:
            world.despawn(entity)
        memo: dict[int, Any] = {id(system): system for system in world.systems}
        memo[id(snapshot._world)] = world
        memo.update(zip(map(id, snapshot._systems), systems, strict=True))
        written = list(zip(snapshot._systems, systems, strict=True))
        reused: set[int] = set()
        for entity, components in snapshot._entities.items():
            for kind, saved in components.items():
                if saved.by_state and id(saved) not in memo:
                    live = present.get(entity, {}).get(kind)
                    if type(live) is not saved.kind or id(live) in reused:
                        live = saved.kind.__new__(saved.kind)
                    reused.add(id(live))
                    memo[id(saved)] = live
                    written.append((saved, live))
        for saved, live in written:
            _write_state(live, copy.deepcopy(saved.state, memo))
        for entity, components in snapshot._entities.items():
            _recreate(entity, components, present.get(entity, {}), memo)
        _esper_state.set_next_id(snapshot._next_id)
        world._sync()
    world._adopt_systems()
    world.steps = snapshot._clock[0]
    world.random.setstate(snapshot._random)
    world._physics.contacts, world._physics.touches = snapshot._contacts, snapshot._touches
    world._log, world._current = list(snapshot._events[0]), snapshot._events[1]
    for entry, inside in zip(world._subscriptions, snapshot._subscriptions, strict=False):
        entry.inside = set(inside)


def _matching_systems(world: "World", snapshot: Snapshot) -> list[Any]:
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore takes what world.snapshot() returned, got {snapshot!r}.")
    systems = simulated_systems(world)
    here = [type(system).__name__ for system in systems], world.dt
    there = [saved.kind.__name__ for saved in snapshot._systems], snapshot._clock[1]
    if here != there:
        raise ValueError(f"The snapshot has the systems and dt {there}, but this world has {here}.")
    return systems


def _recreate(
    entity: int, components: dict[type, _Saved], present: dict[type, Any],
    memo: dict[int, Any],
) -> None:  # fmt: skip
    _esper_state.create_with_id(entity)
    for kind, saved in components.items():
        if saved.by_state:
            component = memo[id(saved)]
        elif is_presentation(saved.state):
            component = present[kind] if kind in present else copy.copy(saved.state)
        else:
            component = copy.deepcopy(saved.state, memo)
        esper.add_component(entity, component, kind)


def _write_state(target: Any, state: Any) -> None:
    """What unpickling does, over an object that may already have attributes."""
    if hasattr(target, "__setstate__"):
        if state is not None:
            target.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    kind: Any = type(target)
    is_whole = kind.__getstate__ in (object.__getstate__, Stored.__getstate__)
    if is_whole and hasattr(target, "__dict__"):
        for name in vars(target).keys() - {"priority"}:
            del vars(target)[name]
    if attributes:
        vars(target).update(attributes)
    for name, value in (slots or {}).items():
        object.__setattr__(target, name, value)
