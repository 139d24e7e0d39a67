"""Gives each entity that has a Position a body row, made up of its components."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_dino.ecs.facets import Facet
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.stored import Layout, Stored, set_slot
from ecs_dino.ecs.table import NO_ROW, ComponentTable
from ecs_dino.ecs.tables import Cast, Held
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IS_STATIC, POSITION
from ecs_dino.physics.bodies.mould import Mould
from ecs_dino.physics.bodies.parts import Ducks, OnBody, flag_of, pooled_shapes
from ecs_dino.physics.bodies.table import BodySlot, BodyTable


class BodyStore(Resource):
    """The `SharedRows` of physics.

    Attributes:
        placed: The bodies.
        unplaced: Holds the values of the parts, such as an Acceleration, of other entities.
    """

    def __init__(self) -> None:
        self.placed, self.unplaced = BodyTable(), BodyTable()

    def candidates(self, kinds: Sequence[type], without: Sequence[type]) -> Any:
        """A level may have 100,000 statics, and most systems are about what moves."""
        no_statics = any(flag_of(kind) == IS_STATIC for kind in without)
        if no_statics or any(issubclass(kind, Facet) for kind in kinds):
            return self.placed.roster
        return self.placed

    def part_with(self, rows: Array) -> Any:
        are_movers = not np.count_nonzero((rows < 0) | (rows >= self.placed.moving))
        return self.placed.roster if are_movers else self.placed

    def mould(self, kinds: Sequence[Any], own_tables: dict[Layout, ComponentTable]) -> Cast | None:
        is_placed = any(flag_of(kind) == POSITION for kind in kinds)
        return Mould(self.placed, kinds, own_tables).cast if is_placed else None

    def update(self, entity: int, held: Held, released: Sequence[Stored]) -> None:
        parts: list[Any] = []
        links: list[Any] = []
        has = 0
        character: Any = None
        collider: Any = None
        component: Any
        for layout, component in held.items():
            if layout.is_shared:
                parts.append(component)
                has |= component._flag
                collider = component if component._flag == COLLIDER else collider
            else:
                links.append(component._slot)
                if isinstance(component, OnBody):
                    has |= component._flag
                    character = component if isinstance(component, Ducks) else character
        table = self.placed if has & POSITION else self.unplaced if parts else None
        slot = self.placed.slot_of.get(entity) or self.unplaced.slot_of.get(entity)
        if slot is not None and slot.table is not table:
            self._vacate(slot, parts, links)
            slot = None
        if table is None:
            return
        if slot is None:
            slot = table.add_blank(entity, held, has & IS_STATIC != 0)
        for component in released:
            if (layout := component._layout).is_shared:
                table.blank_out(slot, layout.offset, layout.struct.size)
        for part in parts:
            if part._slot is None:
                part._bind(slot)
        if has & POSITION:
            slot.links = links
            for link in links:
                link.table.link(link, slot.row)
            if collider is not None:
                table.set_shapes(slot, pooled_shapes(table, collider, character, has))
        table.classify(slot, has, character is not None)

    def replicate(self, original: int, entities: list[int], copies: list[Held]) -> None:
        slots = self.placed.replicate(self.placed.slot_of[original], entities)
        for slot, held in zip(slots, copies, strict=True):
            slot.components = held
        for layout in copies[0]:
            for slot in slots if layout.is_shared else ():
                set_slot(slot.components[layout], slot)
            for slot in () if layout.is_shared else slots:
                slot.links.append(link := slot.components[layout]._slot)
                link.table.link(link, slot.row)

    def remove(self, entity: int) -> None:
        slot = self.placed.slot_of.get(entity) or self.unplaced.slot_of.get(entity)
        if slot is not None:
            slot.table.delete(slot)

    def _vacate(self, slot: BodySlot, parts: list[Any], links: list[Any]) -> None:
        for part in parts:
            part._unbind()
        for link in links:
            link.table.link(link, NO_ROW)
        slot.table.delete(slot)
