"""All of one world's tables, and the moving of components into and out of them."""

import copy
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.esper_bridge import Database
from ecs_dino.ecs.requirements import admit
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.stored import SHARED_TABLES, Layout, Stored, set_slot
from ecs_dino.ecs.table import ComponentTable
from ecs_dino.jit.records import Array

Held = dict[Layout, Stored]  # One entity's stored components.
Binder = Callable[[int, Sequence[Stored]], Held]  # Binds those of a new entity.
_S = TypeVar("_S", bound=Stored)
_set_attribute = object.__setattr__  # Past the spelling check.


class SharedRows(Protocol):
    """Keeps the components that share a row, and links the entity's other rows to that one.

    Attributes:
        with_position: The table that the links name, with `rows_of(entities)`.
        without_position: Holds the shared components of the entities with no row there.
    """

    with_position: Any
    without_position: Any

    def candidates(self, kinds: Sequence[type], without: Sequence[type]) -> Any:
        """The part of `with_position` that might match. It has `version` and `in_entity_order`."""

    def part_with(self, rows: Array) -> Any:
        """A part of `with_position` whose `version` goes up if any of these rows changes."""

    def binder(
        self, kinds: Sequence[Any], own_tables: dict[Layout, ComponentTable]
    ) -> Binder | None:
        """A quicker way than `update` for new entities with these types, if there is one."""

    def update(self, entity: int, held: Held, released: Sequence[Stored]) -> None:
        """Bind those of its components that are free, and forget those that were released."""

    def replicate(self, original: int, entities: list[int], copies: list[Held]) -> None:
        """The fast twin of `update`, for copies of an entity."""

    def remove(self, entity: int) -> None: ...


class _ByLayout(dict[Layout, ComponentTable]):
    def __init__(self, records: dict[int, Any]) -> None:
        self.watched: list[Layout] = []
        self.simulated: list[tuple[Any, Any]] = []
        self._records = records

    def __missing__(self, layout: Layout) -> ComponentTable:
        table = self[layout] = ComponentTable(layout.dtype)
        table.records = self._records
        if getattr(layout.owner, "presentation", False) is not True:
            self.simulated.append((layout.owner, table))
        if layout.options.on_remove or layout.options.despawn_with or layout.options.attached_to:
            self.watched.append(layout)
        return table


class Tables(EngineResource):
    """A snapshot copies each table whole, and a save has the values under their components' names.

    Attributes:
        watched: The types in use that have `on_remove`, `despawn_with` or `attached_to`.
        after_esper: Hears what each entity that plain esper calls have changed had before.
    """

    def __init__(self, database: Database) -> None:
        self.held: dict[int, Held] = {}
        self.shared: SharedRows | None = None
        # Each open selection keeps here the components that leave their entities.
        self.departures: dict[int, dict[int, Held]] = {}
        self._database, self.changed = database, database.changed
        self._tables = _ByLayout(database.records)
        self._binders: dict[tuple[type, ...], Binder | None] = {}
        self.watched = self._tables.watched
        self.after_esper: Callable[[dict[int, Held]], None] = lambda before: None

    def table(self, component_type: type[Stored]) -> ComponentTable:
        return self._tables[component_type._layout]

    def simulated(self) -> list[tuple[Any, Any]]:
        """Each that has rows and is not presentation, by one of `Layout.keys`."""
        shared = [(key, getattr(self.shared, key)) for key in SHARED_TABLES if self.shared]
        return [pair for pair in self._tables.simulated + shared if pair[1].slots]

    def rows(self, component_type: type[Stored]) -> Array:
        return self._tables[component_type._layout].rows

    def count(self, component_type: type[Stored]) -> int:
        return len(self._tables[component_type._layout].slots)

    def component_at(self, component_type: type[_S], row: int) -> _S:
        found: _S = self.table(component_type).slots[row].components[component_type._layout]
        return found

    def every(self, component_type: type[_S]) -> list[_S]:
        """The components of a type and of its subclasses, in entity order."""
        layout = component_type._layout
        if len(slots := self._tables[layout].slots) < 2:
            return [slots[0].components[layout]] if slots else []
        return [slot.components[layout] for slot in sorted(slots, key=lambda slot: slot.entity)]

    def binder(self, kinds: tuple[Any, ...]) -> Binder | None:
        """A quicker way than `attach` for new entities with these stored types, if there is one."""
        if kinds not in self._binders:
            own = {k._layout: self.table(k) for k in kinds if not k._layout.is_shared}
            # Of a class and its subclass, only one can have the row.
            fits = len({kind._layout for kind in kinds}) == len(kinds)
            self._binders[kinds] = self.shared.binder(kinds, own) if self.shared and fits else None
        return self._binders[kinds]

    def bind(self, entity: int, components: Sequence[Stored]) -> None:
        """All the stored components of a new entity."""
        if (binder := self.binder(tuple(map(type, components)))) is not None:
            self.held[entity] = binder(entity, components)
        elif components:
            self.attach(entity, components)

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
            must_copy = not kind._copies_share and any(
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

    def sync_from_esper(self) -> None:
        """Follow whatever plain esper calls have changed."""
        if not self.changed:
            return
        changed, present = self._database.take_changed(), self._database.entities
        before = {entity: dict(self.held.get(entity, ())) for entity in changed}
        # Release everything first: a component may have moved from one entity to another.
        for entity in changed:
            if entity in present:
                self.reconcile(entity, release_only=True)
            else:
                self.remove(entity)
        refusals = [self._adopt(entity) for entity in changed if entity in present]
        self.after_esper(before)
        if refusal := next(filter(None, refusals), None):
            raise refusal

    def _adopt(self, entity: int) -> ValueError | None:
        """What is refused comes off the entity, so that the world stays whole."""
        held = self._database.entities[entity]
        if derived := [kind for kind, each in held.items() if isinstance(each, DerivedComponent)]:
            self._database.remove(entity, derived)
            advice = "it is only a view, so give it to world.spawn or world.add"
            refusal = f"Entity {entity} was left without its {derived[0].__name__}: {advice}."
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
