"""Saving a simulation in memory and going back to it.

A restore writes into the objects that the world still has, so references that the game holds stay
live. References between components, resources, systems and the world are kept as such.
"""

import copy
from dataclasses import dataclass
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.stored import Stored
from ecs_dino.state.saved import (
    BY_STATE,
    BY_VALUE,
    RESOURCES,
    Memo,
    Objects,
    Saved,
    SavedObjects,
    copied,
)
from ecs_dino.state.scope import (
    all_entities,
    engine_attributes_of,
    is_presentation,
    is_simulated,
    simulated_systems,
    system_state,
)


@dataclass(frozen=True, repr=False)
class Snapshot:
    """The state of a world at one step. Only `World.restore` reads it."""

    _singletons: list[Saved]
    _world_name: str
    _clock: tuple[int, float]
    _next_id: int
    _pending_delete: frozenset[int]  # Those that await `esper.delete_entity`'s deferred removal.
    _objects: SavedObjects
    _systems: list[Saved]
    _presentation_systems: list[Saved]
    _engine: dict[type, Any]

    def __repr__(self) -> str:
        return f"<Snapshot at step {self._clock[0]}>"


def world_singletons(world: Core) -> list[Any]:
    """What a game may refer to, and every world has its own of."""
    return [world, world.random, world.resources]


def objects_of(world: Core) -> Objects:
    return {RESOURCES: dict(world.resources), **all_entities(world)}


def _require_between_steps(world: Core, action: str) -> None:
    if world._is_stepping:
        raise RuntimeError(f"Call world.{action}() between steps, not from a system or a handler.")


def take_snapshot(world: Core) -> Snapshot:
    _require_between_steps(world, "snapshot")
    systems, presentation_systems = (
        simulated_systems(world),
        list(filter(is_presentation, world.systems)),
    )
    memo: Memo = {
        id(owner): Saved(type(owner))
        for owner in (*world_singletons(world), *systems, *presentation_systems)
    }
    objects = SavedObjects(world, memo)
    for system in systems:
        memo[id(system)].state = copied(type(system).__name__, system_state(system), memo)
    for system in presentation_systems:
        memo[id(system)].state = system
    engine = world.resources._engine.items()
    return Snapshot(
        [memo[id(each)] for each in world_singletons(world)],
        world._database.name,
        (world.steps, world.dt),
        world._database.ids.upcoming,
        frozenset(filter(is_simulated, world._database.pending_delete)),
        objects,
        [memo[id(system)] for system in systems],
        [memo[id(system)] for system in presentation_systems],
        {kind: copied(f"The {kind.__name__}", part.save(), memo) for kind, part in engine},
    )


def restore(world: Core, snapshot: Snapshot) -> None:
    _require_between_steps(world, "restore")
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore takes what world.snapshot() returned, got {snapshot!r}.")
    systems = list(zip(snapshot._systems, _matching_systems(world, snapshot), strict=True))
    memo: Memo = {id(saved): live for saved, live in systems}
    memo |= zip(map(id, snapshot._singletons), world_singletons(world), strict=True)
    for saved in snapshot._presentation_systems:
        same_kind = [system for system in world.systems if type(system) is saved.kind]
        memo[id(saved)] = same_kind[0] if len(same_kind) == 1 else saved.state
    world._delete_pending()
    present, saved_objects = objects_of(world), snapshot._objects.by_entity()
    is_same_world = world._database.name == snapshot._world_name
    unwritten = _find_objects(saved_objects, present, is_same_world, memo)
    # Copy everything before changing anything, in case a copy fails.
    states = [(live, copy.deepcopy(saved.state, memo)) for saved, live in systems + unwritten]
    objects = {
        entity: {kind: _brought_back(saved, memo) for kind, saved in parts.items()}
        for entity, parts in saved_objects.items()
        if is_simulated(entity)
    }
    engine = copy.deepcopy(snapshot._engine, memo)
    world._lifecycle.discard(filter(is_simulated, present))  # Their Decorations stay.
    for live, state in states:
        _write_state(live, state)
    _put_back_resources(world, objects.pop(RESOURCES))
    put_back_entities(world, objects)
    world._database.ids.upcoming, world.steps = snapshot._next_id, snapshot._clock[0]
    world._database.pending_delete.update(snapshot._pending_delete)
    for kind, resource in world.resources._engine.items():
        resource.restore(engine[kind])
    world._restored()


def _brought_back(saved: Saved, memo: Memo) -> Any:
    return copy.deepcopy(saved.state, memo) if saved.how == BY_VALUE else memo[id(saved)]


def _put_back_resources(world: Core, resources: dict[type, Any]) -> None:
    for kind in world.resources:
        if not is_presentation(world.resources[kind]):
            del world.resources[kind]
    world.resources.update(resources)
    world.resources._empty_stage_data()


def put_back_entities(world: Core, entities: Objects) -> None:
    for entity, components in entities.items():
        for component in components.values():
            if isinstance(component, Stored):
                component._restored(components)
        world._database.create(entity, components)
        world._tables.reconcile(entity)


def _matching_systems(world: Core, snapshot: Snapshot) -> list[Any]:
    systems = simulated_systems(world)
    here = [type(system).__name__ for system in systems], world.dt
    there = [saved.kind.__name__ for saved in snapshot._systems], snapshot._clock[1]
    if here != there:
        raise ValueError(f"The snapshot has the systems and dt {there}, but this world has {here}.")
    return systems


def _find_objects(
    saved_objects: Objects, present: Objects, is_same_world: bool, memo: Memo
) -> list[tuple[Saved, Any]]:
    """Choose the object for each stand-in. Returns those whose state is yet to be written."""
    taken: set[int] = set()
    unwritten = []
    # A restore takes these off their entities, and so may put them on others.
    freed = {id(part) for e, parts in present.items() if is_simulated(e) for part in parts.values()}
    for entity, parts in saved_objects.items():
        for kind, saved in parts.items():
            if saved.how == BY_VALUE or id(saved) in memo:
                continue
            live = present.get(entity, {}).get(kind)
            if type(live) is not saved.kind or id(live) in taken:
                live = _replacement(saved, is_same_world and id(saved.state) not in taken, freed)
            taken.add(id(live))
            memo[id(saved)] = live
            if saved.how == BY_STATE:
                unwritten.append((saved, live))
    return unwritten


def _replacement(saved: Saved, may_reuse: bool, freed: set[int]) -> Any:
    """The object for a component whose entity has lost it, or is gone."""
    if saved.how == BY_STATE:
        return saved.kind.__new__(saved.kind)
    is_bound = isinstance(saved.state, Stored) and saved.state._slot is not None
    is_free = not is_bound or id(saved.state) in freed
    return saved.state if may_reuse and is_free else copy.copy(saved.state)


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
        for name in vars(target).keys() - set(engine_attributes_of(target)):
            del vars(target)[name]
    if attributes:
        vars(target).update(attributes)
    for name, value in (slots or {}).items():
        object.__setattr__(target, name, value)
