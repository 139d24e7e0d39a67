"""Makes the rows of a new body in one go."""

import operator
from collections.abc import Sequence
from typing import Any

from ecs_dino.ecs.stored import Layout, Stored, set_slot
from ecs_dino.ecs.table import ComponentTable, codec
from ecs_dino.ecs.tables import Held
from ecs_dino.physics.bodies.body import COLLIDER, IS_STATIC, PREV_POSITION, SPINS, Body
from ecs_dino.physics.bodies.parts import CharacterBase, flag_of, pooled_shapes
from ecs_dino.physics.bodies.table import KINDS, SHAPE_FIELDS, BodyTable

_FIELDS = Body.dtype.names or ()
_ROW = codec(Body.dtype, *_FIELDS)[0]
_NO_SHAPES = 0, 0, 0


class BodyRowWriter:
    """The fast twin of `Tables.attach`, for new entities with a Position and the same types.

    Args:
        table: The bodies.
        kinds: The types of the stored components, in the order in which they will be given.
        own_tables: Those of the types that have one.
    """

    def __init__(
        self, table: BodyTable, kinds: Sequence[Any], own_tables: dict[Layout, ComponentTable]
    ) -> None:
        self._table, self._has = table, 0
        self._layouts: list[Layout] = [kind._layout for kind in kinds]
        self._own_tables = list(own_tables.items())
        self._parts = [layout for layout in self._layouts if layout.is_shared]
        self._with_numbers = [(layout, layout.values) for layout in self._parts if layout.names]
        self._collider = self._character = None
        for kind in kinds:
            flag = flag_of(kind)
            self._has |= flag
            self._collider = kind._layout if flag == COLLIDER else self._collider
            self._character = kind._layout if issubclass(kind, CharacterBase) else self._character
        self._plan_row()

    def _plan_row(self) -> None:
        """A row is picked from a list: the entity, its shapes, the usual values, and its parts'."""
        has, usual = self._has, dict(zip(_FIELDS, _ROW.unpack(self._table.blank), strict=True))
        usual |= {"has": has, "kind": KINDS[has], "is_character": self._character is not None}
        given = [field for layout in self._parts for field in layout.row_fields]
        place = {name: n for n, name in enumerate(["entity", *SHAPE_FIELDS, *usual, *given])}
        place |= {name: n for n, name in enumerate(["entity", *SHAPE_FIELDS])}
        place["last_x"], place["last_y"] = place["x"], place["y"]
        if not has & PREV_POSITION:
            place["prev_x"], place["prev_y"] = place["x"], place["y"]
        if has & SPINS:
            place["last_rotation"] = place["rotation"]
        self._usual = tuple(usual.values())
        self._pick = operator.itemgetter(*map(place.get, _FIELDS))

    def bind(self, entity: int, components: Sequence[Stored]) -> Held:
        table, has, shapes = self._table, self._has, _NO_SHAPES
        held = dict(zip(self._layouts, components))  # noqa: B905  A keyword would add to the cost.
        if self._collider is not None:
            shapes = pooled_shapes(table, held[self._collider], held.get(self._character), has)  # type: ignore[arg-type]
        numbers = [entity, *shapes, *self._usual]
        for layout, values in self._with_numbers:
            numbers += values(held[layout].__dict__)
        slot = table.add(entity, held, has & IS_STATIC != 0)
        _ROW.pack_into(table.buffer, slot.start, *self._pick(numbers))
        slot.has = has
        for layout in self._parts:
            set_slot(held[layout], slot)
        for layout, own_table in self._own_tables:
            slot.links.append(link := own_table.add(entity, held, slot.row))
            held[layout]._bind(link)
        table.touch_collider(slot)
        return held
