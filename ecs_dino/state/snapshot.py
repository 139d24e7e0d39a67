"""Saving a simulation in memory and going back to it.

A restore writes into the objects that the world still has, so references that the game holds stay
live. References between components, resources, systems and the world are kept as such.
"""

import copy
import operator
from dataclasses import dataclass
from typing import Any

from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.world import Core
from ecs_dino.state.columns import SavedColumns, SavedRows
from ecs_dino.state.scope import (
    all_entities,
    is_presentation,
    is_simulated,
    simulated_systems,
    system_state,
    uncopyable,
)

# How an object comes back: its state is written into an object, a value such as an int or a list
# is copied whole, and presentation is left as it is.
_BY_STATE, _BY_VALUE, _AS_IT_IS = range(3)
_RESOURCES = 0  # A game's own are saved as the components of this entity, which never exists.
_Memo = dict[int, Any]
_Objects = dict[int, dict[type, Any]]


class _Saved:
    """An object's state, and the stand-in for that object inside other saved state."""

    def __init__(self, original: Any, how: int = _BY_STATE) -> None:
        self.kind: Any = type(original)
        self.how = how
        self.state: Any = None
        self.original: Any = None  # If other saved state refers to that, and not to this.


@dataclass(frozen=True, repr=False)
class Snapshot:
    """The state of a world at one step. Only `World.restore` reads it."""

    _fixtures: list[_Saved]
    _world_name: str
    _clock: tuple[int, float]
    _next_id: int
    _doomed: frozenset[int]  # Those that await `esper.delete_entity`'s deferred removal.
    _objects: _Objects  # Each is a _Saved, or else the object itself until `_expand` is called.
    _columns: dict[type, SavedColumns | None]  # For the latter. None is for presentation.
    _systems: list[_Saved]
    _shown_by: list[_Saved]  # The presentation systems.
    _engine: dict[type, Any]

    def __repr__(self) -> str:
        return f"<Snapshot at step {self._clock[0]}>"

    def __getstate__(self) -> dict[str, Any]:
        self._expand()
        return vars(self)

    def _expand(self) -> None:
        """Most snapshots are never restored, so the work for each object waits until now."""
        states = {kind: dict(each.states()) for kind, each in self._columns.items() if each}
        for entity, parts in self._objects.items() if self._columns else ():
            for kind in parts.keys() & self._columns.keys() if entity != _RESOURCES else ():
                part = parts[kind]
                parts[kind] = saved = _Saved(part, _how(entity, part))
                saved.original = part
                saved.state = part if saved.how == _AS_IT_IS else states[kind][entity]
        self._columns.clear()


def _fixtures(world: Core) -> list[Any]:
    """What a game may refer to, and every world has its own of."""
    return [world, world.random, world.resources]


def _objects(world: Core) -> _Objects:
    return {_RESOURCES: dict(world.resources), **all_entities(world)}


def _how(entity: int, part: Any) -> int:
    kind: Any = type(part)
    if is_presentation(part) or not is_simulated(entity):
        return _AS_IT_IS
    is_plain = (
        kind.__new__ in (object.__new__, Stored.__new__) and kind.__reduce__ is object.__reduce__
    )
    return _BY_STATE if is_plain and not hasattr(kind, "__deepcopy__") else _BY_VALUE


def _between_steps(world: Core, action: str) -> None:
    if world._is_stepping:
        raise RuntimeError(f"Call world.{action}() between steps, not from a system or a handler.")


def _copied(owner: str, state: Any, memo: _Memo) -> Any:
    try:
        return copy.deepcopy(state, memo)
    except TypeError as error:
        raise uncopyable(owner, error) from None
    except RecursionError:
        raise ValueError(
            f"{owner} holds objects nested too deeply to copy; keep them in a list, or make each "
            "a component."
        ) from None


def take_snapshot(world: Core) -> Snapshot:
    _between_steps(world, "snapshot")
    systems, shown_by = simulated_systems(world), list(filter(is_presentation, world.systems))
    memo: _Memo = {id(owner): _Saved(owner) for owner in (*_fixtures(world), *systems, *shown_by)}
    objects = _objects(world)
    columns, one_by_one = _save_columns(world, objects, memo)
    originals = [(entity, kind, objects[entity][kind]) for entity, kind in one_by_one]
    for entity, kind, part in originals:
        saved = _Saved(part, _how(entity, part))
        is_value = saved.how == _BY_VALUE or isinstance(part, int | float | str | tuple)
        is_seen = not is_value and type(memo.get(id(part))) is _Saved
        objects[entity][kind] = memo[id(part)] if is_seen else saved
        if not (is_value or is_seen):
            memo[id(part)] = saved
    for entity, kind, part in originals:
        saved = objects[entity][kind]
        where = "in world.resources" if entity == _RESOURCES else f"of entity {entity}"
        state = part.__getstate__() if saved.how == _BY_STATE else part
        owner = f"{saved.kind.__name__} {where}"
        saved.state = state if saved.how == _AS_IT_IS else _copied(owner, state, memo)
    for system in systems:
        memo[id(system)].state = _copied(type(system).__name__, system_state(system), memo)
    for system in shown_by:
        memo[id(system)].state = system
    engine = world.resources._engine.items()
    return Snapshot(
        [memo[id(fixture)] for fixture in _fixtures(world)],
        world._database.name,
        (world.steps, world.dt),
        world._database.ids.upcoming,
        frozenset(filter(is_simulated, world._database.doomed)),
        objects,
        columns,
        [memo[id(system)] for system in systems],
        [memo[id(system)] for system in shown_by],
        {kind: _copied(f"The {kind.__name__}", part.save(), memo) for kind, part in engine},
    )


def _save_columns(
    world: Core, objects: _Objects, memo: _Memo
) -> tuple[dict[type, SavedColumns | None], list[tuple[int, type]]]:
    """Save what can be saved a class at a time, and list the rest."""
    columns: dict[type, SavedColumns | None] = {}
    rest = [(_RESOURCES, kind) for kind in objects[_RESOURCES]]
    copies: dict[Any, SavedRows] = {}
    for kind, entities in world._database.by_type():
        parts = list(map(operator.itemgetter(kind), map(objects.__getitem__, entities)))
        how = _how(_RESOURCES, parts[0])
        if how == _AS_IT_IS and issubclass(kind, Stored) and set(map(type, parts)) == {kind}:
            columns[kind] = None
        elif how == _BY_STATE and (saved := SavedColumns.of(kind, entities, parts, copies)):
            columns[kind] = saved
        else:
            rest += [(entity, kind) for entity in entities]
            continue
        memo.update(zip(map(id, parts), parts, strict=True))  # Each stands for itself.
    return columns, sorted(rest, key=operator.itemgetter(0))


def restore(world: Core, snapshot: Snapshot) -> None:
    _between_steps(world, "restore")
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore takes what world.snapshot() returned, got {snapshot!r}.")
    snapshot._expand()
    systems = list(zip(snapshot._systems, _matching_systems(world, snapshot), strict=True))
    memo: _Memo = {id(saved): live for saved, live in systems}
    memo |= zip(map(id, snapshot._fixtures), _fixtures(world), strict=True)
    for saved in snapshot._shown_by:
        same_kind = [system for system in world.systems if type(system) is saved.kind]
        memo[id(saved)] = same_kind[0] if len(same_kind) == 1 else saved.state
    world._delete_doomed()
    present = _objects(world)
    unwritten = _find_objects(snapshot, present, world._database.name == snapshot._world_name, memo)
    # Copy everything before changing anything, in case a copy fails.
    states = [(live, copy.deepcopy(saved.state, memo)) for saved, live in systems + unwritten]
    objects = {
        entity: {kind: _brought_back(saved, memo) for kind, saved in parts.items()}
        for entity, parts in snapshot._objects.items()
        if is_simulated(entity)
    }
    engine = copy.deepcopy(snapshot._engine, memo)
    world.despawn(*filter(is_simulated, present))
    for live, state in states:
        _write_state(live, state)
    _put_back_resources(world, objects.pop(_RESOURCES))
    _put_back_entities(world, objects)
    world._database.ids.upcoming, world.steps = snapshot._next_id, snapshot._clock[0]
    world._database.doomed.update(snapshot._doomed)
    for kind, resource in world.resources._engine.items():
        resource.restore(engine[kind])
    world._adopt_systems()


def _brought_back(saved: _Saved, memo: _Memo) -> Any:
    return copy.deepcopy(saved.state, memo) if saved.how == _BY_VALUE else memo[id(saved)]


def _put_back_resources(world: Core, resources: dict[type, Any]) -> None:
    for kind in world.resources:
        if not is_presentation(world.resources[kind]):
            del world.resources[kind]
    world.resources.update(resources)
    world.resources._empty_stage_data()


def _put_back_entities(world: Core, entities: _Objects) -> None:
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
    snapshot: Snapshot, present: _Objects, is_same_world: bool, memo: _Memo
) -> list[tuple[_Saved, Any]]:
    """Choose the object for each stand-in. Returns those whose state is yet to be written."""
    taken: set[int] = set()
    unwritten = []
    # A restore takes these off their entities, and so may put them on others.
    freed = {id(part) for e, parts in present.items() if is_simulated(e) for part in parts.values()}
    for entity, parts in snapshot._objects.items():
        for kind, saved in parts.items():
            if saved.how == _BY_VALUE or id(saved) in memo:
                continue
            live = present.get(entity, {}).get(kind)
            if type(live) is not saved.kind or id(live) in taken:
                live = _replacement(saved, is_same_world and id(saved.state) not in taken, freed)
            taken.add(id(live))
            memo[id(saved)] = live
            if saved.original is not None:
                memo.setdefault(id(saved.original), live)
            if saved.how == _BY_STATE:
                unwritten.append((saved, live))
    return unwritten


def _replacement(saved: _Saved, may_reuse: bool, freed: set[int]) -> Any:
    """The object for a component whose entity has lost it, or is gone."""
    if saved.how == _BY_STATE:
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
        for name in vars(target).keys() - {"priority"}:
            del vars(target)[name]
    if attributes:
        vars(target).update(attributes)
    for name, value in (slots or {}).items():
        object.__setattr__(target, name, value)
