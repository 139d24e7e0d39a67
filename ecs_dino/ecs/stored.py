"""The base of components whose numbers live in a table while they are on an entity.

`@component` gives a class a table of its own, whose rows have `entity`, a link and its columns.
Kernels annotate that table as `Rows[TheClass]`.

Components that are always used together can instead lie side by side in one shared row, which a
`SharedRows` keeps. The link is the entity's row there, or NO_ROW.
"""

import difflib
import inspect
import operator
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ecs_dino.ecs.fields import CodedColumn, Column, Field
from ecs_dino.ecs.native import cells as native
from ecs_dino.ecs.table import ComponentTable, Slot, codec
from ecs_dino.jit.records import Array

SHARED_TABLES = "with_position", "without_position"


@dataclass(frozen=True)
class Options:
    """What `@component` was told, and the names of the methods that are hooks."""

    requires: tuple[Any, ...] | Callable[[], Iterable[Any]] = ()
    excludes: tuple[type, ...] = ()
    despawn_with: str | None = None
    attached_to: str | None = None
    is_sealed: bool = False
    on_add: tuple[str, ...] = ()
    on_remove: tuple[str, ...] = ()


class Layout:
    """Where one component type lies in its table."""

    def __init__(
        self, owner: Any, dtype: np.dtype[Any], columns: list[Column], options: Options
    ) -> None:
        self.owner, self.dtype, self.is_shared = owner, dtype, owner._shared_dtype is not None
        self.keys = SHARED_TABLES if self.is_shared else (owner,)  # Of the tables that may have it.
        self.options, self.has_hooks = options, bool(options.on_add or options.on_remove)
        self.has_requirements = bool(options.requires or options.excludes) or (
            owner._more_requirements is not Stored._more_requirements
        )
        self.names = names = tuple(column.name for column in columns)
        self.row_fields = tuple(column.column for column in columns)
        self.coded = [column for column in columns if isinstance(column, CodedColumn)]
        self.struct, self.offset = codec(dtype, *self.row_fields)
        # itemgetter returns a tuple only when given two names or more.
        self.values: Callable[[dict[str, Any]], Iterable[Any]] = (
            operator.itemgetter(*names) if len(names) > 1 else lambda held: [held[n] for n in names]
        )

    def encoded(self, held: dict[str, Any]) -> dict[str, Any]:
        return held | {column.name: column.encode(held[column.name]) for column in self.coded}

    def unpack_into(self, held: dict[str, Any], buffer: Any, start: int) -> None:
        values = self.struct.unpack_from(buffer, start + self.offset)
        held.update(zip(self.names, values))  # noqa: B905  A keyword would double the cost.
        for column in self.coded:
            held[column.name] = column.decode(held[column.name])


class Stored:
    """Base of the components that are backed by columns."""

    __slots__ = ("__dict__", "__weakref__", "_slot")  # Python finds a slot several times as fast.

    _layout: ClassVar[Layout]
    _fields: ClassVar[dict[str, Field]]
    _shared_dtype: ClassVar[np.dtype[Any] | None] = None  # Set for those in a shared row.
    _shared_names: ClassVar[dict[str, str]] = {}  # For the fields that have others in that row.
    _homes: ClassVar[tuple[type, type]] = Slot, ComponentTable  # The classes that hold it.
    _link_name: ClassVar[str] = "_link"
    _may_decorate: ClassVar[bool] = True  # Whether a Decoration may have it.
    _copies_share: ClassVar[bool] = False  # `spawn_many` need not copy its attributes.
    _names_entities: ClassVar[bool] = False
    _slot: Slot | None

    if TYPE_CHECKING:  # A field of the row that kernels see.
        entity: int

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        set_slot(component := object.__new__(cls), None)
        return component

    @classmethod
    def _is_in(cls, table: Any, rows: Array) -> Array | None:
        """Which of these shared rows have it, or None if they do not say."""
        return None

    def _changed(self, name: str) -> None:
        """Called after a notifying field is written."""

    def _more_requirements(self, present: dict[type, Any]) -> list[Any]:
        """Beyond `requires`: those that its own values call for, and that its entity lacks."""
        return []

    def _admitted(self, entities: dict[int, dict[type, Any]]) -> None:
        """If it `_names_entities`, it is shown them all before it goes on one. It may refuse."""

    def _restored(self, present: dict[type, Any]) -> None:
        """Called as a restore or a load puts it back on its entity."""

    def _bind(self, slot: Slot) -> None:
        layout = self._layout
        if layout.names:
            held = self.__dict__
            values = layout.values(layout.encoded(held) if layout.coded else held)
            layout.struct.pack_into(slot.table.buffer, slot.start + layout.offset, *values)
        set_slot(self, slot)

    def _unbind(self) -> None:
        self._read_into(self.__dict__)
        set_slot(self, None)

    def _read_into(self, held: dict[str, Any]) -> None:
        if (slot := self._slot) is not None:
            self._layout.unpack_into(held, slot.table.buffer, slot.start)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(self.__dict__)
        self._read_into(state)
        return state


set_slot = vars(Stored)["_slot"].__set__  # Past any `__setattr__`.


class SpellChecked(Stored):
    """Warns of a write to a misspelt field, which would otherwise do nothing and say nothing."""

    _setters: ClassVar[dict[str, Callable[[Any, Any], None]]]

    def __init_subclass__(cls) -> None:
        cls._setters = {}

    if not TYPE_CHECKING:  # Or type checkers would accept any name.

        def __setattr__(self, name: str, value: Any) -> None:
            if setter := self._setters.get(name):
                setter(self, value)
            else:
                self._set_unlisted(name, value)

        __setattr__ = native.set_listed if native else __setattr__

    def _set_unlisted(self, name: str, value: Any) -> None:
        def set_plainly(component: Any, value: Any) -> None:
            object.__setattr__(component, name, value)

        kind = type(self)
        known = [each for each in dir(kind) if not each.startswith("_")]
        fields = [each for each in known if isinstance(getattr(kind, each, None), property)]
        is_new = name not in known and not name.startswith("_")
        if nearest := is_new and difflib.get_close_matches(name.lower(), fields, 1, cutoff=0.75):
            warnings.warn(
                f"{kind.__name__} has no {name}, so this does nothing. Did you mean {nearest[0]}?",
                stacklevel=2 if native else 3,
            )
        else:
            member = inspect.getattr_static(kind, name, None)
            kind._setters[name] = (type(member) is property and member.fset) or set_plainly
        set_plainly(self, value)


def has_own_setattr(kind: Any) -> bool:
    return kind.__setattr__ not in (object.__setattr__, SpellChecked.__setattr__)
