"""Saving a simulation in memory and going back to it.

A restore writes into the component objects that the world still has, so references that the
game holds stay live. References between components, systems and the world are kept as such.
"""

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import esper

from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.events import Step
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.records import Array
from ecs_dino.state.scope import (
    all_entities,
    is_presentation,
    is_simulated,
    simulated_systems,
    system_state,
    uncopyable,
)

if TYPE_CHECKING:
    from ecs_dino.world import World

# How a component comes back: its state is written into an object, a value such as an int or a
# list is copied whole, and presentation is left as it is.
_BY_STATE, _BY_VALUE, _AS_IT_IS = range(3)
_Memo = dict[int, Any]


class _Saved:
    """An object's state, and the stand-in for that object inside other saved state."""

    def __init__(self, original: Any, how: int = _BY_STATE) -> None:
        self.kind: Any = type(original)
        self.how = how
        self.state: Any = None


@dataclass(frozen=True, repr=False)
class Snapshot:
    """The state of a world at one step. Only `World.restore` reads it."""

    _world: _Saved
    _world_name: str
    _clock: tuple[int, float]
    _next_id: int
    _random: Any
    _entities: dict[int, dict[type, _Saved]]
    _systems: list[_Saved]
    _shown_by: list[_Saved]  # The presentation systems.
    _contacts: Array
    _touches: Array
    _events: tuple[list[Step], Step]
    _subscriptions: list[set[tuple[int, int]]]

    def __repr__(self) -> str:
        return f"<Snapshot at step {self._clock[0]}>"


def _how(entity: int, component: Any) -> int:
    kind: Any = type(component)
    if is_presentation(component) or not is_simulated(entity):
        return _AS_IT_IS
    is_plain = kind.__new__ is object.__new__ and kind.__reduce__ is object.__reduce__
    return _BY_STATE if is_plain and not hasattr(kind, "__deepcopy__") else _BY_VALUE


def _between_steps(world: "World", action: str) -> None:
    if world._stepping:
        raise RuntimeError(f"Call world.{action}() between steps, not from a system or a handler.")


def _copied(owner: str, state: Any, memo: _Memo) -> Any:
    try:
        return copy.deepcopy(state, memo)
    except TypeError as error:
        raise uncopyable(owner, error) from None


def take_snapshot(world: "World") -> Snapshot:
    _between_steps(world, "snapshot")
    systems, shown_by = simulated_systems(world), list(filter(is_presentation, world.systems))
    memo: _Memo = {id(owner): _Saved(owner) for owner in (world, *systems, *shown_by)}
    present = all_entities(world)
    entities: dict[int, dict[type, _Saved]] = {entity: {} for entity in present}
    for entity, components in present.items():
        for kind, component in components.items():
            saved = _Saved(component, _how(entity, component))
            is_value = saved.how == _BY_VALUE or isinstance(component, int | float | str | tuple)
            entities[entity][kind] = saved if is_value else memo.setdefault(id(component), saved)
    for entity, components in present.items():
        for kind, component in components.items():
            saved = entities[entity][kind]
            state = component.__getstate__() if saved.how == _BY_STATE else component
            owner = f"{saved.kind.__name__} of entity {entity}"
            saved.state = state if saved.how == _AS_IT_IS else _copied(owner, state, memo)
    for system in systems:
        memo[id(system)].state = _copied(type(system).__name__, system_state(system), memo)
    for system in shown_by:
        memo[id(system)].state = system
    with world:
        next_id = esper_bridge.next_id()
    return Snapshot(
        memo[id(world)],
        world._name,
        (world.steps, world.dt),
        next_id,
        world.random.getstate(),
        entities,
        [memo[id(system)] for system in systems],
        [memo[id(system)] for system in shown_by],
        world._physics.contacts.copy(),
        world._physics.touches.copy(),
        (list(world._log), world._current),
        [set(entry.inside) for entry in world._subscriptions],
    )


def restore(world: "World", snapshot: Snapshot) -> None:
    _between_steps(world, "restore")
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore takes what world.snapshot() returned, got {snapshot!r}.")
    systems = list(zip(snapshot._systems, _matching_systems(world, snapshot), strict=True))
    memo: _Memo = {id(snapshot._world): world, **{id(saved): live for saved, live in systems}}
    for saved in snapshot._shown_by:
        same_kind = [system for system in world.systems if type(system) is saved.kind]
        memo[id(saved)] = same_kind[0] if len(same_kind) == 1 else saved.state
    with world:
        esper_bridge.clear_dead_entities()
        present = all_entities(world)
        world.despawn(*filter(is_simulated, present))
        components = _find_objects(snapshot, present, world._name == snapshot._world_name, memo)
        for saved, live in systems + components:
            _write_state(live, copy.deepcopy(saved.state, memo))
        for entity in filter(is_simulated, snapshot._entities):
            esper_bridge.create_with_id(entity)
            for kind, saved in snapshot._entities[entity].items():
                by_value = saved.how == _BY_VALUE
                component = copy.deepcopy(saved.state, memo) if by_value else memo[id(saved)]
                esper.add_component(entity, component, kind)
        esper_bridge.set_next_id(snapshot._next_id)
        world._sync()
    world._adopt_systems()
    world.steps = snapshot._clock[0]
    world.random.setstate(snapshot._random)
    world._physics.contacts, world._physics.touches = snapshot._contacts, snapshot._touches
    world._log, world._current = list(snapshot._events[0]), snapshot._events[1]
    for entry, inside in zip(world._subscriptions, snapshot._subscriptions, strict=False):
        entry.inside = set(inside)


def _matching_systems(world: "World", snapshot: Snapshot) -> list[Any]:
    systems = simulated_systems(world)
    here = [type(system).__name__ for system in systems], world.dt
    there = [saved.kind.__name__ for saved in snapshot._systems], snapshot._clock[1]
    if here != there:
        raise ValueError(f"The snapshot has the systems and dt {there}, but this world has {here}.")
    return systems


def _find_objects(
    snapshot: Snapshot, present: dict[int, dict[type, Any]], is_same_world: bool, memo: _Memo
) -> list[tuple[_Saved, Any]]:
    """Choose the object for each stand-in. Returns those whose state is yet to be written."""
    taken: set[int] = set()
    unwritten = []
    for entity, components in snapshot._entities.items():
        for kind, saved in components.items():
            if saved.how == _BY_VALUE or id(saved) in memo:
                continue
            live = present.get(entity, {}).get(kind)
            if type(live) is not saved.kind or id(live) in taken:
                live = _replacement(saved, is_same_world and id(saved.state) not in taken)
            taken.add(id(live))
            memo[id(saved)] = live
            if saved.how == _BY_STATE:
                unwritten.append((saved, live))
    return unwritten


def _replacement(saved: _Saved, may_reuse: bool) -> Any:
    """The object for a component whose entity has lost it, or is gone."""
    if saved.how == _BY_STATE:
        return saved.kind.__new__(saved.kind)
    is_free = not isinstance(saved.state, Stored) or saved.state._slot is None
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
        for name in vars(target).keys() - {"priority"}:
            del vars(target)[name]
    if attributes:
        vars(target).update(attributes)
    for name, value in (slots or {}).items():
        object.__setattr__(target, name, value)
