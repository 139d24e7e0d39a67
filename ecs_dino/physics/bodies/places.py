"""The columns that say where a body is. The box trees must learn of each write to them."""

import sys
from typing import Any

import numpy as np

from ecs_dino.ecs.fields import Column, FieldRows, with_own_code
from ecs_dino.jit.records import Array
from ecs_dino.jit.user_code.access import SEVERAL, Access, Refused, assign_in_python
from ecs_dino.physics.bodies.body import IS_STATIC
from ecs_dino.physics.bodies.table import EVERY_TREE, BodySlot, BodyTable

_LARGEST = sys.float_info.max


class PlaceColumn(Column):
    """The fast twin of a notifying Column: one flag covers all the bodies that are not static."""

    is_watched = True

    def descriptor(self) -> property:
        general, index = super().descriptor(), self.index
        write_generally: Any = general.fset

        def write(component: Any, value: Any) -> None:
            slot = component._slot
            # A float is finite just if this difference is 0.
            if type(value) is not float or value - value or slot is None or slot.has & IS_STATIC:
                write_generally(component, value)
            else:
                table = slot.table
                table.cells[index][slot.row], table.stale_trees = value, EVERY_TREE

        return property(general.fget, with_own_code(write))

    def _watch(self) -> tuple[Any, ...]:
        return (BodySlot, "has"), IS_STATIC, (BodyTable, "stale_trees"), EVERY_TREE

    def scatter(self, matched: FieldRows, array: Array) -> None:
        table, rows, index = matched.table, matched.rows, matched.index
        table.columns[self.column][index] = array
        table.note_moves()
        if (index.stop - 1 if isinstance(index, slice) else rows.max()) >= table.moving:
            for row in rows[np.flatnonzero(rows >= table.moving)].tolist():
                table.touch(table.slots[row])

    def access(self) -> Access:
        column, name, label = self.column, self.name, self.label

        def write(view: Any, value: float) -> None:
            if not abs(value) <= _LARGEST:
                view.run_.refused = value
                raise Refused(label)
            body, run = view.row_, view.run_
            if body.has & IS_STATIC:
                if body[column] != value:
                    assign_in_python(view, name, value)
                return
            body[column] = value
            if run.queries and run.moved != body.entity:
                run.moved = SEVERAL if run.moved else body.entity

        return super().access()._replace(write=write)
