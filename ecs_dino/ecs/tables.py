"""All of one world's tables, and the moving of components into and out of them."""

import copy
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from ecs_dino.ecs.decoration import FIRST_DECORATION, Decoration
from ecs_dino.ecs.esper_bridge import Components, Database
from ecs_dino.ecs.facets import Facet
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.stored import Layout, Stored, set_slot
from ecs_dino.ecs.table import ComponentTable, places_in
from ecs_dino.jit.records import Array

Held = dict[Layout, Stored]  # One entity's stored components.
Cast = Callable[[int, Sequence[Stored]], Held]  # Binds those of a new entity.
_S = TypeVar("_S", bound=Stored)
_set_attribute = object.__setattr__  # Past the spelling check.


class SharedRows(Protocol):
    """Keeps the components that share a row, and links the entity's other rows to that one.

    Attributes:
        placed: The table that the links name, with `rows_of(entities)`.
        unplaced: Holds the shared components of the entities that have no row there.
    """

    placed: Any
    unplaced: Any

    def candidates(self, kinds: Sequence[type], without: Sequence[type]) -> Any:
        """The part of `placed` that might match, with its `version` and `in_entity_order()`."""

    def part_with(self, rows: Array) -> Any:
        """A part of `placed` whose `version` goes up if any of these rows changes."""

    def mould(self, kinds: Sequence[Any], own_tables: dict[Layout, ComponentTable]) -> Cast | None:
        """A quicker way than `update` for new entities with these types, if there is one."""

    def update(self, entity: int, held: Held, released: Sequence[Stored]) -> None:
        """Bind those of its components that are free, and forget those that were released."""

    def replicate(self, original: int, entities: list[int], copies: list[Held]) -> None:
        """The fast twin of `update`, for copies of an entity."""

    def remove(self, entity: int) -> None: ...


class _ByLayout(dict[Layout, ComponentTable]):
    def __missing__(self, layout: Layout) -> ComponentTable:
        table = self[layout] = ComponentTable(layout.dtype)
        return table


class Tables(Resource):
    """Nothing here is saved: a restore spawns the components again, and they carry the values."""

    def __init__(self, database: Database) -> None:
        self.held: dict[int, Held] = {}
        self.shared: SharedRows | None = None
        # Each open selection keeps here the components that leave their entities.
        self.departures: dict[int, dict[int, Held]] = {}
        self._database, self.changed = database, database.changed
        self._tables = _ByLayout()
        self._joins: dict[tuple[type, ...], tuple[list[tuple[ComponentTable, int]], Array]] = {}

    def table(self, component_type: type[Stored]) -> ComponentTable:
        return self._tables[component_type._layout]

    def rows(self, component_type: type[Stored]) -> Array:
        return self._tables[component_type._layout].rows

    def count(self, component_type: type[Stored]) -> int:
        return len(self._tables[component_type._layout].slots)

    def component_at(self, component_type: type[_S], row: int) -> _S:
        found: _S = self.table(component_type).slots[row].components[component_type._layout]
        return found

    def every(self, component_type: type[_S]) -> list[_S]:
        """The components of a type and of its subclasses, in entity order."""
        if not (slots := self._tables[component_type._layout].slots):
            return []
        slots = sorted(slots, key=lambda slot: slot.entity)
        return [slot.components[component_type._layout] for slot in slots]

    def join(self, *types: type[Stored]) -> Array:
        """For each entity with all `types`, in entity order, its row in each of their tables."""
        if (cached := self._joins.get(types)) is not None:
            for table, version in cached[0]:
                if table.version != version:
                    break
            else:
                return cached[1]
        tables = [self.table(component_type) for component_type in types]
        joined = np.stack(intersect(tables)[1], axis=1)
        self._joins[types] = [(table, table.version) for table in tables], joined
        return joined

    def attach(
        self, entity: int, components: Sequence[Stored], gone: Sequence[Stored] = ()
    ) -> None:
        """Bind free components in place of those that are `gone`."""
        held = self.held.setdefault(entity, {})
        for departed in self.departures.values() if gone else ():
            departed[entity] = held | departed.get(entity, {})
        for component in gone:
            slot = held.pop(component._layout)._slot
            component._unbind()
            if slot is not None and not component._layout.is_shared:
                slot.table.delete(slot)
        # Of a class and its subclass, only the later has the row.
        for component in reversed(components):
            layout = component._layout
            if held.setdefault(layout, component) is component and not layout.is_shared:
                component._bind(self.table(type(component)).add(entity, held))
        if self.shared is not None:
            self.shared.update(entity, held, gone)

    def reconcile(self, entity: int, *, release_only: bool = False) -> None:
        """Make an entity's rows match the components that it has."""
        held, present = self.held.get(entity, {}), self._database.entities[entity].values()
        wanted = {each._layout: each for each in present if isinstance(each, Stored)}
        gone = [each for layout, each in held.items() if wanted.get(layout) is not each]
        new = [] if release_only else [each for each in wanted.values() if each._slot is None]
        if gone or new:
            self.attach(entity, new, gone)

    def replicate(self, original: int, entities: list[int]) -> list[Held]:
        """Give other entities copies of a new one's stored components."""
        copies: list[Held] = [{} for _ in entities]
        for layout, component in self.held[original].items():
            kind, state = type(component), dict(component.__dict__)
            if layout.is_shared:  # Its columns will be in the copied row.
                state = {name: value for name, value in state.items() if name not in layout.names}
            else:
                component._read_into(state)
            must_copy = not kind._is_built_in and any(
                copy.deepcopy(value) is not value for value in state.values()
            )
            for held in copies:
                clone = held[layout] = object.__new__(kind)
                if state:  # An object whose `__dict__` is never touched does without one.
                    _set_attribute(
                        clone, "__dict__", copy.deepcopy(state) if must_copy else state.copy()
                    )
            for entity, held in () if layout.is_shared else zip(entities, copies, strict=True):
                set_slot(held[layout], None)
                held[layout]._bind(self.table(kind).add(entity, held))
        self.held.update(zip(entities, copies, strict=True))
        if self.shared is not None:
            self.shared.replicate(original, entities, copies)
        return copies

    def remove(self, entity: int) -> None:
        held = self.held.pop(entity, None)
        if held is None:
            return
        for departed in self.departures.values():
            departed[entity] = held | departed.get(entity, {})
        slots: list[Any] = [held[layout]._slot for layout in held if not layout.is_shared]
        # Only components that the game still holds need their values back.
        survivors = [*map(weakref.ref, held.values())]
        held.clear()
        for survivor in survivors:
            if (component := survivor()) is not None:
                component._unbind()
        if self.shared is not None:
            self.shared.remove(entity)
        for slot in slots:
            slot.table.delete(slot)

    def catch_up(self) -> None:
        """Follow whatever plain esper calls have changed."""
        if not self.changed:
            return
        changed, present = self._database.take_changed(), self._database.entities
        # Release everything first: a component may have moved from one entity to another.
        for entity in changed:
            if entity in present:
                self.reconcile(entity, release_only=True)
            else:
                self.remove(entity)
        refusals = [self._adopt(entity) for entity in changed if entity in present]
        if refusal := next(filter(None, refusals), None):
            raise refusal

    def _adopt(self, entity: int) -> ValueError | None:
        """What is refused comes off the entity, so that the world stays whole."""
        held = self._database.entities[entity]
        if facets := [kind for kind, each in held.items() if isinstance(each, Facet)]:
            self._database.remove(entity, facets)
            advice = "it is only a view, so give it to world.spawn or world.add"
            refusal = f"Entity {entity} was left without its {facets[0].__name__}: {advice}."
            return self._adopt(entity) or ValueError(refusal)
        bound = {id(each) for each in self.held.get(entity, {}).values()}
        new = {k: v for k, v in held.items() if isinstance(v, Stored) and id(v) not in bound}
        if not new:
            return None
        before = {kind: component for kind, component in held.items() if kind not in new}
        grown = dict(held)
        try:
            admit(grown, [*new.values()], self._database, entity >= FIRST_DECORATION, before)
        except ValueError as error:
            self._database.remove(entity, new)
            names = ", ".join(kind.__name__ for kind in new)
            return ValueError(f"Entity {entity} was left without its {names}: {error}")
        self._database.create(entity, grown)
        self.reconcile(entity)
        return None


def intersect(tables: Sequence[ComponentTable]) -> tuple[Array, list[Array]]:
    """The entities that are in all the tables, sorted, and their rows in each."""
    listed = [table.in_entity_order() for table in tables]
    entities = min((theirs for theirs, _ in listed), key=len)
    rows, has_all = [], None
    for theirs, order in listed:
        if theirs is entities or (len(theirs) == len(entities) and (theirs == entities).all()):
            rows.append(order)
        else:
            places, is_there = places_in(theirs, entities)
            rows.append(order[places])
            has_all = is_there if has_all is None else has_all & is_there
    if has_all is None or has_all.all():
        return entities, rows
    return entities[has_all], [each[has_all] for each in rows]


def admit(
    held: Components, new: Sequence[Any], database: Database, is_decoration: bool,
    before: Components | None = None,
) -> list[Stored]:  # fmt: skip
    """Check an entity's new components, and add to `held` whatever they need.

    Returns the stored ones among both. What the game took off the entity `before` stays off.
    """
    stored = []
    for component in new:
        if not isinstance(component, Stored):
            refuse_non_component(component)
        elif not component._is_built_in and type(component) is not component._layout.owner:
            name, base = type(component).__name__, component._layout.owner.__name__
            raise ValueError(f"{name} extends the @component {base}, so it needs @component too.")
        elif component._slot is None:
            stored.append(component)
            if component._names_entities:
                component._admitted(database.entities)
        else:
            raise ValueError(
                f"This {type(component).__name__} is already on entity {component._slot.entity}; "
                "give each entity an instance of its own."
            )
    for component in stored if is_decoration or Decoration in held else ():
        if not component._may_decorate:
            name = type(component).__name__
            raise ValueError(f"A Decoration cannot have a {name}: it would change the simulation.")
    for component in tuple(held.values()):
        if isinstance(component, Stored) and component._has_companions:
            is_old = before is not None and component._slot is not None
            declined = list(map(type, component._companions(before or {}))) if is_old else []
            for companion in component._companions(held):
                if type(companion) not in declined:
                    held[type(companion)] = companion
                    stored.append(companion)
    return stored


def refuse_non_component(component: Any) -> None:
    if isinstance(component, type):
        raise TypeError(f"Got the class {component.__name__}; write {component.__name__}().")
    if wrapper := getattr(type(component), "_belongs_in", None):
        raise TypeError(f"{component!r} is not a component; wrap it in {wrapper}(...).")
    if type(component) is tuple:
        raise TypeError("Got a tuple of components; unpack it with *.")
