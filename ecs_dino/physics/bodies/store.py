"""Gives each entity that has a Position a body row, made up of its components."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ecs_dino.ecs.facets import Facet
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.stored import SpellChecked, Stored, set_slot
from ecs_dino.ecs.table import NO_ROW
from ecs_dino.ecs.tables import Held
from ecs_dino.geometry import Shape
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IS_STATIC, POSITION, SPINS, Body
from ecs_dino.physics.bodies.table import BodySlot, BodyTable


class BodyPart(Stored):
    """A component whose numbers lie in the body row."""

    _shared_dtype = Body.dtype
    _flag: ClassVar[int] = 0  # Its bit of `Body.has`, if kernels must tell that it is there.

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array | slice) -> Array | None:
        return table.columns["has"][rows] & cls._flag != 0 if cls._flag else None


class OnBody(SpellChecked):
    """A component with a table of its own, whose rows name the entity's body row."""

    _link_name = "body"
    _flag: ClassVar[int] = 0

    if TYPE_CHECKING:
        body: int


class Ducks(OnBody):
    """Makes its entity a character, which has a second, lower shape."""

    if TYPE_CHECKING:
        ducking: bool

    def _ducked(self, shape: Shape) -> Shape:
        raise NotImplementedError


class BodyStore(Resource):
    """The `SharedRows` of physics.

    Attributes:
        placed: The bodies.
        unplaced: Holds the values of the parts, such as an Acceleration, of other entities.
    """

    def __init__(self) -> None:
        self.placed, self.unplaced = BodyTable(), BodyTable()

    def candidates(self, kinds: Sequence[type], without: Sequence[type]) -> tuple[Array, Array]:
        """A level may have 100,000 statics, and most systems are about what moves."""
        no_statics = any(getattr(kind, "_flag", 0) == IS_STATIC for kind in without)
        if no_statics or any(issubclass(kind, Facet) for kind in kinds):
            return self.placed.movers_in_entity_order()
        return self.placed.in_entity_order()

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
            slot = table.add(entity, held, is_static=has & IS_STATIC != 0)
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
                _pool_shapes(collider, character, has)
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


def refresh_shapes(held: Held) -> None:
    """Put the shapes that an entity's Collider and Character call for into the pool."""
    flagged = {getattr(component, "_flag", 0): component for component in held.values()}
    if COLLIDER in flagged and POSITION in flagged:
        character = next((each for each in held.values() if isinstance(each, Ducks)), None)
        collider: Any = flagged[COLLIDER]
        _pool_shapes(collider, character, collider._slot.has)


def _pool_shapes(collider: Any, character: Ducks | None, has: int) -> None:
    shape, slot = collider._unturned() if has & SPINS else collider.placed_shape, collider._slot
    if character is None:
        slot.table.set_shapes(slot, shape, shape, False)
    else:
        slot.table.set_shapes(slot, shape, character._ducked(shape), character.ducking)
