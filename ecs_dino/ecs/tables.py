"""All of one world's tables, and the moving of components into and out of them."""

import weakref
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from ecs_dino.ecs.stored import Layout, Stored
from ecs_dino.ecs.table import Table
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IS_CHARACTER, IS_STATIC
from ecs_dino.physics.bodies.table import LINK, LINK_AT, BodySlot, BodyTable, LinkedSlot


class Store:
    def __init__(self) -> None:
        self.bodies = BodyTable()
        self.slots: dict[int, BodySlot] = {}
        self._tables: dict[Layout, Table] = {}
        self._joins: dict[tuple[type, ...], tuple[list[int], Array]] = {}

    def table(self, component_type: type[Stored]) -> Table:
        layout = component_type._layout
        if layout not in self._tables:
            self._tables[layout] = Table(layout.dtype)
        return self._tables[layout]

    def rows(self, component_type: type[Stored]) -> Array:
        return self.table(component_type).rows

    def join(self, *types: type[Stored]) -> Array:
        """For each entity with all `types`, in entity order, its row in each of their tables."""
        tables = [self.table(component_type) for component_type in types]
        versions = [table.version for table in tables]
        cached = self._joins.get(types)
        if cached is None or cached[0] != versions:
            owners = [table.rows["entity"].copy() for table in tables]
            wanted = np.sort(min(owners, key=len))
            rows = np.empty((len(wanted), len(types)), np.int64)
            has_all = np.ones(len(wanted), bool)
            for n, entities in enumerate(owners):
                order = entities.argsort()
                rows[:, n] = order.take(entities[order].searchsorted(wanted), mode="clip")
                has_all &= entities[rows[:, n]] == wanted
            cached = self._joins[types] = versions, rows.compress(has_all, axis=0)
        return cached[1]

    def attach(self, entity: int, components: Sequence[Stored]) -> None:
        """Adopt free components, replacing any of the same types."""
        slot = self.slots.get(entity)
        is_new, added = slot is None, 0
        for component in components:
            added |= component._layout.flag
        if slot is None:
            slot = self.slots[entity] = self.bodies.add(entity, is_static=added & IS_STATIC != 0)
        held = slot.components
        for component in components:
            layout = component._layout
            if layout in held:
                self._release(slot, held[layout])
            held[layout] = component
            component._bind(slot if layout.in_body else self._link(slot, type(component)))
        if added & (COLLIDER | IS_CHARACTER):
            refresh_shapes(slot)
        self.bodies.classify(slot, slot.has | added, is_new=is_new)

    def replicate(self, entity: int, count: int) -> list[BodySlot]:
        """Copies of a new entity's rows and stored components, which `register` then gives ids."""
        original = self.slots[entity]
        copies = self.bodies.replicate(original, count)
        for layout, component in original.components.items():
            kind, state = type(component), dict(component.__dict__)
            del state["_slot"]
            if layout.in_body:  # Its columns are in the copied row.
                state = {name: value for name, value in state.items() if name not in layout.names}
            else:
                component._read_into(state)
            for slot in copies:
                clone = slot.components[layout] = kind.__new__(kind)
                if state:  # An object whose `__dict__` is never touched does without one.
                    clone.__dict__ = state.copy()
                clone._slot = slot
        return copies

    def register(self, slots: list[BodySlot], entities: list[int]) -> None:
        self.bodies.data["entity"][slots[0].row : slots[-1].row + 1] = entities
        linked = [layout for layout in slots[0].components if not layout.in_body]
        for slot, entity in zip(slots, entities, strict=True):
            slot.entity, self.slots[entity] = entity, slot
            for layout in linked:
                component = slot.components[layout]
                component._bind(self._link(slot, type(component)))

    def detach(self, entity: int, component: Stored) -> None:
        slot, layout = self.slots[entity], component._layout
        if len(slot.components) == 1:
            self.remove(entity)
            return
        self._release(slot, component)
        del slot.components[layout]
        if layout.in_body:
            span, start = layout.struct.size, layout.offset
            blank = self.bodies.blank[start : start + span]
            self.bodies.buffer[slot.start + start : slot.start + start + span] = blank
        refresh_shapes(slot)
        self.bodies.classify(slot, slot.has & ~layout.flag)

    def remove(self, entity: int) -> None:
        slot = self.slots.pop(entity, None)
        if slot is not None:
            # Only components that the game still holds need their values back.
            survivors = list(map(weakref.ref, slot.components.values()))
            slot.components.clear()
            for survivor in survivors:
                if (component := survivor()) is not None:
                    component._unbind()
            for link in slot.links:
                link.table.delete(link)
            slot.links = ()
            self.bodies.delete(slot)

    def _link(self, slot: BodySlot, component_type: type[Stored]) -> LinkedSlot:
        link, table = LinkedSlot(), self.table(component_type)
        table.insert(link, slot.entity, len(table.slots))
        LINK.pack_into(table.buffer, link.start + LINK_AT, slot.row)
        link.body = slot
        slot.links += (link,)
        return link

    def _release(self, slot: BodySlot, component: Stored) -> None:
        link = component._slot
        component._unbind()
        if link is not None and link is not slot:
            slot.links = tuple(other for other in slot.links if other is not link)
            link.table.delete(link)


def body_of(component: Stored) -> BodySlot | None:
    """The body of the entity that a component is on, from which to reach its siblings."""
    slot = component._slot
    return slot.body if isinstance(slot, LinkedSlot) else cast("BodySlot | None", slot)


def refresh_shapes(slot: BodySlot) -> None:
    """Put the shapes that a body's Collider and Character call for into the pool."""
    collider: Any = None
    character: Any = None
    for layout, component in slot.components.items():
        if layout.flag == COLLIDER:
            collider = component
        elif layout.flag == IS_CHARACTER:
            character = component
    if collider is not None:
        shape = collider._placed
        if character is None:
            slot.table.set_shapes(slot, shape, shape, False)
        else:
            slot.table.set_shapes(slot, shape, character._ducked(shape), character.ducking)
