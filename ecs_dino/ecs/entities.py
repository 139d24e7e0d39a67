"""The part of a World that owns entities, and keeps esper and the columns in step."""

import contextlib
import copy
import itertools
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar, overload

import esper

from ecs_dino.assets.images import Image
from ecs_dino.components import Collider, Decoration
from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.tables import Store
from ecs_dino.geometry import Shape

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")
FIRST_DECORATION = 1 << 48
_names = (f"ecs_dino-{number}" for number in itertools.count(1))


class _Sentinel:
    """Never on an entity. Its cached query is a new list exactly when esper has changed."""


def _forget(name: str) -> None:
    if esper.current_world == name:
        esper.switch_world("default")
    with contextlib.suppress(KeyError):
        esper.delete_world(name)


class Entities:
    def __init__(self) -> None:
        self._store = Store()
        self._name = next(_names)
        self._outer: list[str] = []
        self._decoration_ids = itertools.count(FIRST_DECORATION)
        self._finalizer = weakref.finalize(self, _forget, self._name)
        self._finalizer.atexit = False
        self._closed = False
        with self:
            esper_bridge.sort_queries()
            self._seen = esper.get_component(_Sentinel)

    def __enter__(self) -> Self:
        """Make plain `esper.*` calls address this world."""
        if self._closed:
            raise RuntimeError("This world is closed.")
        outer = esper.current_world
        self._outer.append(outer)
        if outer != self._name:
            esper.switch_world(self._name)
        return self

    def __exit__(self, *exception: object) -> None:
        outer = self._outer.pop()
        if outer != esper.current_world:
            esper.switch_world(outer)
        if self._closed and not self._outer:
            self._finalizer()

    def close(self) -> None:
        """Free the world now, not when it is garbage. Components keep their values."""
        self._closed = True
        if not self._outer:
            self._finalizer()

    def _spawn(self, components: tuple[Any, ...]) -> int:
        """Create an entity. The world must be current."""
        self._sync()
        held = {type(component): component for component in components}
        if len(held) != len(components):
            _refuse_repeats(components)
        stored = _adoptable(held, components)
        create = self._create_decoration if Decoration in held else esper.create_entity
        entity = create(*held.values())
        if stored:
            self._store.attach(entity, stored)
        self._seen = esper.get_component(_Sentinel)
        return entity

    def _replicate(self, original: int, count: int) -> list[int]:
        """Spawn copies of an entity that was spawned just now. The world must be current."""
        held: tuple[Any, ...] = esper.components_for_entity(original)
        plain = [component for component in held if not isinstance(component, Stored)]
        extras = [[copy.deepcopy(component) for component in plain] for _ in range(count)]
        slots = self._store.replicate(original, count)
        create = self._create_decoration if original >= FIRST_DECORATION else esper.create_entity
        entities = [
            create(*slot.components.values(), *extra)
            for slot, extra in zip(slots, extras, strict=True)
        ]
        self._store.register(slots, entities)
        self._seen = esper.get_component(_Sentinel)
        return entities

    def _create_decoration(self, *components: Any) -> int:
        entity = next(self._decoration_ids)
        esper_bridge.create_with_id(entity, *components)
        return entity

    def despawn(self, *entities: int) -> None:
        """Remove entities at once. Removing one that is already gone does nothing."""
        with self:
            self._sync()
            gone = []
            for entity in [e if type(e) is int else _checked_entity(e) for e in entities]:
                if esper.entity_exists(entity):
                    esper.delete_entity(entity, True)
                    gone.append(entity)
            self._seen = esper.get_component(_Sentinel)  # Also frees what cached queries held.
            for entity in gone:
                self._store.remove(entity)

    def exists(self, entity: int) -> bool:
        with self:
            return esper.entity_exists(entity)

    def has(self, entity: int, *component_types: type) -> bool:
        """Whether the entity exists and has all these components."""
        _check_types(component_types)
        with self:
            return esper.entity_exists(entity) and esper.has_components(entity, *component_types)

    def get(self, entity: int, component_type: type[_A]) -> _A:
        """An entity's component. Raises KeyError if it has none."""
        if not isinstance(component_type, type):
            _check_types([component_type])
        with self:
            component = esper.try_component(entity, component_type)
            if component is None:
                self._require(entity)
                raise KeyError(f"Entity {entity} has no {component_type.__name__}.")
        return component

    @overload
    def query(self, a: type[_A], /) -> list[tuple[int, _A]]: ...
    @overload
    def query(self, a: type[_A], b: type[_B], /) -> list[tuple[int, _A, _B]]: ...
    @overload
    def query(self, a: type[_A], b: type[_B], c: type[_C], /) -> list[tuple[int, _A, _B, _C]]: ...
    @overload
    def query(self, *component_types: type) -> list[tuple[Any, ...]]: ...
    def query(self, *component_types: Any) -> Any:
        """The entities with all these components, by id: `for entity, a, b in query(A, B)`."""
        _check_types(component_types)
        with self:
            return [(entity, *held) for entity, held in esper.get_components(*component_types)]

    def add(self, entity: int, *components: Any) -> None:
        """Give an entity more components, replacing any of the same types."""
        with self:
            self._sync()
            self._require(entity)
            _refuse_repeats(components)
            before = esper_bridge.components_by_type(entity)
            new = [part for part in components if before.get(type(part)) is not part]
            if any(isinstance(part, Decoration) for part in new) and entity < FIRST_DECORATION:
                raise ValueError("Decoration must be given to spawn, not added later.")
            held = before | {type(component): component for component in new}
            stored = _adoptable(held, new)
            for component_type, component in held.items():
                if before.get(component_type) is not component:
                    esper.add_component(entity, component)
            if stored:
                self._store.attach(entity, stored)
            self._seen = esper.get_component(_Sentinel)

    def remove(self, entity: int, component_type: type[_A]) -> _A:
        """Take a component off an entity, which lives on, and return it."""
        with self:
            self._sync()
            component = self.get(entity, component_type)
            esper.remove_component(entity, component_type)
            if isinstance(component, Stored) and component._slot is not None:
                self._store.detach(entity, component)
            self._seen = esper.get_component(_Sentinel)
        return component

    def _require(self, entity: int) -> None:
        if not esper.entity_exists(entity):
            raise KeyError(f"Entity {entity!r} does not exist.")

    def _synced(self) -> Store:
        with self:
            self._sync()
        return self._store

    def _sync(self) -> None:
        """Catch up with whatever plain esper calls have changed. The world must be current."""
        if esper.get_component(_Sentinel) is not self._seen:
            try:
                self._rescan()
            finally:
                self._seen = esper.get_component(_Sentinel)

    def _rescan(self) -> None:
        store, entities = self._store, esper.get_entities()
        present: dict[int, tuple[Any, ...]] = {e: esper.components_for_entity(e) for e in entities}
        # Release everything first: a component may have moved from one entity to another.
        for entity, slot in list(store.slots.items()):
            if entity not in present:
                store.remove(entity)
                continue
            still_held = set(map(id, present[entity]))
            for component in [c for c in slot.components.values() if id(c) not in still_held]:
                store.detach(entity, component)
        refusals = []
        for entity, components in present.items():
            try:
                self._adopt(entity, components)
            except ValueError as error:  # The rest of the world must stay usable.
                refusals.append(ValueError(f"Entity {entity}: {error}"))
        if refusals:
            raise refusals[0]

    def _adopt(self, entity: int, components: tuple[Any, ...]) -> None:
        slot = self._store.slots.get(entity)
        adopted = slot.components if slot else {}
        new = [c for c in components if isinstance(c, Stored) and adopted.get(c._layout) is not c]
        if new:
            held = {type(component): component for component in components}
            given = len(held)
            self._store.attach(entity, _adoptable(held, new))
            for companion in list(held.values())[given:]:
                esper.add_component(entity, companion)


def _checked_entity(entity: Any) -> Any:
    if isinstance(entity, Iterable):
        raise TypeError(f"Expected entity ids, got {entity!r}; unpack a list with *.")
    return entity


def _check_types(component_types: Sequence[Any]) -> None:
    for component_type in component_types:
        if not isinstance(component_type, type):
            raise TypeError(
                f"Expected a component class, such as Position, got {component_type!r}."
            )


def _refuse_repeats(components: Sequence[Any]) -> None:
    types = [type(component) for component in components]
    for component in components:
        _refuse_non_component(component)
        if types.count(type(component)) > 1:
            raise ValueError(f"An entity can have only one {type(component).__name__}.")


def _refuse_non_component(component: Any) -> None:
    if isinstance(component, type):
        raise TypeError(f"Got the class {component.__name__}; write {component.__name__}().")
    if isinstance(component, Shape | Image):
        wrapper = "Collider" if isinstance(component, Shape) else "Sprite"
        raise TypeError(f"{component!r} is not a component; wrap it in {wrapper}(...).")
    if type(component) is tuple:
        raise TypeError("Got a tuple of components; unpack it, as in spawn(*body(...)).")


def _adoptable(held: dict[type, Any], new: Sequence[Any]) -> list[Stored]:
    """Check new components and return the stored ones. Adds to `held` whatever they need."""
    stored = []
    for component in new:
        if not isinstance(component, Stored):
            _refuse_non_component(component)
        elif component._slot is None:
            stored.append(component)
        else:
            raise ValueError(
                f"This {type(component).__name__} is already on entity {component._slot.entity}; "
                "give each entity an instance of its own."
            )
    if Decoration in held and Collider in held:
        raise ValueError("A Decoration cannot have a Collider: it would change the simulation.")
    for component in tuple(held.values()):
        if isinstance(component, Stored) and component._has_companions:
            for companion in component._companions(held):
                held[type(companion)] = companion
                stored.append(companion)
    return stored
