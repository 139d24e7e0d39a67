"""Saves all the components of one class at once: the fast twin of copying each one's state."""

import copy
import enum
import operator
from collections.abc import Iterator
from typing import Any, Self

_ATOMS = bool, int, float, str, bytes, type(None), enum.Enum
_TABLE = operator.attrgetter("_slot.table")


class SavedRows:
    """A copy of a table."""

    def __init__(self, table: Any) -> None:
        self.entities, self.row_size = table.entities.copy(), table.data.itemsize
        self.memory = bytes(table.buffer[: len(self.entities) * self.row_size])


class SavedColumns:
    """The components' rows, and a list for each attribute that stays on the objects."""

    def __init__(self, kind: Any, entities: list[int], tables: list[SavedRows]) -> None:
        self._kind, self._entities, self._tables = kind, entities, tables
        self._attributes: dict[str, list[Any]] = {}

    @classmethod
    def of(
        cls, kind: Any, entities: list[int], objects: list[Any], copies: dict[Any, SavedRows]
    ) -> Self | None:
        """None unless they all have the same attributes, and none of those needs copying."""
        held = list(map(operator.attrgetter("__dict__"), objects))
        names = set[str]().union(*held) - set(kind._layout.names)
        try:
            tables = set(map(_TABLE, objects))
            attributes = {name: list(map(operator.itemgetter(name), held)) for name in names}
        except (KeyError, AttributeError):
            return None
        if not all(map(_never_change, attributes.values())):
            return None
        for table in tables - copies.keys():
            copies[table] = SavedRows(table)
        saved = cls(kind, entities, [copies[table] for table in tables])
        saved._attributes = attributes
        return saved

    def states(self) -> Iterator[tuple[int, Any]]:
        """Each entity, and what its component's `__getstate__` would have given."""
        rows = {
            entity: (table.memory, row * table.row_size)
            for table in self._tables
            for row, entity in enumerate(table.entities.tolist())
        }
        for n, entity in enumerate(self._entities):
            twin = self._kind.__new__(self._kind)
            twin.__dict__.update({name: values[n] for name, values in self._attributes.items()})
            self._kind._layout.unpack_into(twin.__dict__, *rows[entity])
            yield entity, twin.__getstate__()


def _never_change(values: list[Any]) -> bool:
    kinds = set(map(type, values))
    if all(issubclass(kind, _ATOMS) or hasattr(kind, "_never_changes") for kind in kinds):
        return True
    try:
        distinct = dict(zip(map(id, values), values, strict=True)).values()
        return all(copy.deepcopy(value) is value for value in distinct)
    except (TypeError, RecursionError):
        return False
