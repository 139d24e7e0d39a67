"""Gives each entity that has a Position a body row, made up of its components."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.stored import Layout, Stored, set_slot
from ecs_dino.ecs.table import NO_ROW, ComponentTable
from ecs_dino.ecs.tables import Binder, Held
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IS_KINEMATIC, IS_STATIC, POSITION
from ecs_dino.physics.bodies.parts import (
    CharacterBase,
    OnBody,
    flag_of,
    pooled_shapes,
    refresh_shapes,
)
from ecs_dino.physics.bodies.row_writer import BodyRowWriter
from ecs_dino.physics.bodies.table import BodySlot, BodyTable


class BodyStore(EngineResource):
    """The `SharedRows` of physics.

    Attributes:
        with_position: The bodies.
        without_position: Holds the values of the parts, such as an Acceleration, of other entities.
    """

    def __init__(self, records: dict[int, Any]) -> None:
        self.with_position = BodyTable(records, refresh_shapes)
        self.without_position = BodyTable(records, refresh_shapes)

    def candidates(self, kinds: Sequence[type], without: Sequence[type]) -> Any:
        """A level may have 100,000 statics, and most systems are about what moves."""
        no_statics = any(flag_of(kind) == IS_STATIC for kind in without)
        if no_statics or any(issubclass(kind, DerivedComponent) for kind in kinds):
            return self.with_position.roster
        return self.with_position

    def part_with(self, rows: Array) -> Any:
        # Unsigned, NO_ROW is past them all.
        are_movers = not np.count_nonzero(rows.view(np.uint64) >= self.with_position.moving)
        return self.with_position.roster if are_movers else self.with_position

    def binder(
        self, kinds: Sequence[Any], own_tables: dict[Layout, ComponentTable]
    ) -> Binder | None:
        is_placed = any(flag_of(kind) == POSITION for kind in kinds)
        return BodyRowWriter(self.with_position, kinds, own_tables).bind if is_placed else None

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
                    character = component if isinstance(component, CharacterBase) else character
        table = self.with_position if has & POSITION else self.without_position if parts else None
        slot = self.with_position.slot_of.get(entity) or self.without_position.slot_of.get(entity)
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
            # What a lost Collider or Character left goes, so the row is as a restore makes it.
            if collider is None:
                table.set_shapes(slot, (0, 0, 0))
            else:
                table.set_shapes(slot, pooled_shapes(table, collider, character, has))
            if character is None and not has & IS_KINEMATIC:
                table.columns["vx"][slot.row] = table.columns["vy"][slot.row] = 0
        table.classify(slot, has, character is not None)

    def replicate(self, original: int, entities: list[int], copies: list[Held]) -> None:
        slots = self.with_position.replicate(self.with_position.slot_of[original], entities)
        for slot, held in zip(slots, copies, strict=True):
            slot.components = held
        for layout in copies[0]:
            for slot in slots if layout.is_shared else ():
                set_slot(slot.components[layout], slot)
            for slot in () if layout.is_shared else slots:
                slot.links.append(link := slot.components[layout]._slot)
                link.table.link(link, slot.row)

    def remove(self, entity: int) -> None:
        slot = self.with_position.slot_of.get(entity) or self.without_position.slot_of.get(entity)
        if slot is not None:
            slot.table.delete(slot)

    def _vacate(self, slot: BodySlot, parts: list[Any], links: list[Any]) -> None:
        for part in parts:
            part._unbind()
        for link in links:
            link.table.link(link, NO_ROW)
        slot.table.delete(slot)
