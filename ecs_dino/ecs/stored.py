"""Components whose numbers live in a table while they are on an entity.

    @stored()
    class Wind(Stored):
        strength: float = column(default=1.0, check=positive)

makes a dataclass with a table of its own, whose rows have `entity`, a link and `strength`. Kernels
annotate that table as `Rows[Wind]`.

Components that are always used together can instead lie side by side in one shared row, which a
`SharedRows` keeps. The link is the entity's row there, or NO_ROW.
"""

import dataclasses
import difflib
import operator
import warnings
from collections.abc import Callable, Iterable
from dataclasses import MISSING
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform, get_type_hints

import numpy as np

from ecs_dino._checks import finite
from ecs_dino.ecs.table import Slot, codec
from ecs_dino.jit.records import scalar_type

Check = Callable[[str, Any], Any]
_S = TypeVar("_S", bound="Stored")


def column(
    default: Any = MISSING,
    check: Check = finite,
    *,
    init: bool = True,
    kw_only: Any = MISSING,
    notify: bool = False,
) -> Any:
    """A number in the table. With `notify`, writing it calls the component's `_changed`."""
    metadata = {"check": check, "notify": notify, "column": True}
    return dataclasses.field(
        default=default, init=init, repr=init, kw_only=kw_only, metadata=metadata
    )


def attribute(default: Any = MISSING, *, check: Check, kw_only: Any = MISSING) -> Any:
    """A checked value that stays on the component. Writing it calls `_changed`."""
    metadata = {"check": check, "notify": True, "column": False}
    return dataclasses.field(default=default, kw_only=kw_only, metadata=metadata)


class Layout:
    """Where one component type lies in its table."""

    def __init__(self, dtype: np.dtype[Any], fields: dict[str, str], is_shared: bool) -> None:
        self.dtype, self.is_shared = dtype, is_shared
        self.names = tuple(fields)
        self.struct, self.offset = codec(dtype, *fields.values())
        # itemgetter returns a tuple only when given two names or more.
        self.values: Callable[[dict[str, Any]], Iterable[Any]] = (
            operator.itemgetter(*fields)
            if len(fields) > 1
            else lambda held: [held[name] for name in fields]
        )


class Stored:
    """Base of the components that are backed by columns."""

    _layout: ClassVar[Layout]
    _shared_dtype: ClassVar[np.dtype[Any] | None] = None  # Set for those in a shared row.
    _link_name: ClassVar[str] = "link"
    _may_decorate: ClassVar[bool] = True  # Whether a Decoration may have it.
    _has_companions: ClassVar[bool] = False
    _slot: Slot | None = None

    if TYPE_CHECKING:  # A field of the row that kernels see.
        entity: int

    def _changed(self, name: str) -> None:
        """Called after a notifying field is written, while the component is on an entity."""

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        """The components that this one needs and its entity lacks."""
        return []

    def _restored(self, present: dict[type, Any]) -> None:
        """Called as a snapshot puts it back on its entity."""

    def _bind(self, slot: Slot) -> None:
        layout, held = self._layout, self.__dict__
        if layout.names:
            values = layout.values(held)
            layout.struct.pack_into(slot.table.buffer, slot.start + layout.offset, *values)
        held["_slot"] = slot

    def _unbind(self) -> None:
        self._read_into(self.__dict__)
        self.__dict__["_slot"] = None

    def _read_into(self, held: dict[str, Any]) -> None:
        layout, slot = self._layout, self._slot
        if slot is not None:
            values = layout.struct.unpack_from(slot.table.buffer, slot.start + layout.offset)
            held.update(zip(layout.names, values))  # noqa: B905  A keyword would double the cost.

    def __getstate__(self) -> dict[str, Any]:
        state = dict(self.__dict__)
        state.pop("_slot", None)
        self._read_into(state)
        return state


class SpellChecked(Stored):
    """Warns of a write to a misspelt field, which would otherwise do nothing and say nothing."""

    _accepted: ClassVar[set[str]]

    def __init_subclass__(cls) -> None:
        cls._accepted = set()

    if not TYPE_CHECKING:  # Or type checkers would accept any name.

        def __setattr__(self, name: str, value: Any) -> None:
            if name not in self._accepted:
                _check_spelling(type(self), name)
            object.__setattr__(self, name, value)


def _check_spelling(kind: Any, name: str) -> None:
    known = [each for each in dir(kind) if not each.startswith("_")]
    fields = [each for each in known if isinstance(getattr(kind, each, None), property)]
    is_new = name not in known and not name.startswith("_")
    if nearest := is_new and difflib.get_close_matches(name.lower(), fields, n=1, cutoff=0.75):
        message = f"{kind.__name__} has no {name}, so this does nothing. Did you mean {nearest[0]}?"
        warnings.warn(message, stacklevel=3)
    else:
        kind._accepted.add(name)


@dataclass_transform(field_specifiers=(column, attribute))
def stored(**shared_names: str) -> Callable[[type[_S]], type[_S]]:
    """Make a `Stored` subclass a dataclass over a table.

    Args:
        shared_names: The name in the shared row, for each field that has another there.
    """

    def decorate(cls: type[_S]) -> type[_S]:
        fields = dataclasses.fields(dataclasses.dataclass(cls, init=False))  # type: ignore[arg-type]
        names = {f.name: shared_names.get(f.name, f.name) for f in fields if f.metadata["column"]}
        dtype = cls._shared_dtype
        if dtype is None:
            hints = get_type_hints(cls, include_extras=True)
            own = [(name, scalar_type(hints[name])) for name in names]
            dtype = np.dtype([("entity", np.int64), (cls._link_name, np.int64), *own], align=True)
        cls._layout = Layout(dtype, names, cls._shared_dtype is not None)
        cls._has_companions = cls._companions is not Stored._companions
        for field in fields:
            place = codec(dtype, names[field.name]) if field.name in names else None
            setattr(cls, field.name, _property(cls.__name__, field, place))
        cls.__init__ = _initialiser(cls, fields)  # type: ignore[method-assign]
        return cls

    return decorate


def _property(owner: str, field: dataclasses.Field[Any], place: Any) -> property:
    name, label = field.name, f"{owner}.{field.name}"
    check, notify = field.metadata["check"], field.metadata["notify"]

    def get_attribute(self: Stored) -> Any:
        return self.__dict__[name]

    def set_attribute(self: Stored, value: Any) -> None:
        before, self.__dict__[name] = self.__dict__.get(name), check(label, value)
        try:
            self._changed(name)
        except Exception:
            self.__dict__[name] = before
            raise

    if place is None:
        return property(get_attribute, set_attribute)
    pack, unpack, offset = place[0].pack_into, place[0].unpack_from, place[1]

    def get_column(self: Stored) -> Any:
        slot = self._slot
        if slot is None:
            return self.__dict__[name]
        return unpack(slot.table.buffer, slot.start + offset)[0]

    def set_column(self: Stored, value: Any) -> None:
        slot = self._slot
        if slot is None:
            self.__dict__[name] = check(label, value)
            return
        pack(slot.table.buffer, slot.start + offset, check(label, value))
        if notify:
            self._changed(name)

    return property(get_column, set_column)


def _initialiser(cls: type, fields: tuple[dataclasses.Field[Any], ...]) -> Any:
    """Write the `__init__` that dataclasses would, but bypassing properties and default checks.

    That makes a component a third as costly to build, which is most of the cost of a spawn.
    """
    scope: dict[str, Any] = {}
    keywords: list[str] = []
    positional, lines = ["self"], ["held = self.__dict__" if fields else "pass"]
    for field in fields:
        name = field.name
        scope[f"check_{name}"], scope[f"default_{name}"] = field.metadata["check"], field.default
        value = f"check_{name}('{cls.__name__}.{name}', {name})"
        if not field.init:
            value = f"default_{name}"
        elif field.default is MISSING:
            (keywords if field.kw_only else positional).append(name)
        else:
            (keywords if field.kw_only else positional).append(f"{name}=default_{name}")
            value = f"{name} if {name} is default_{name} else {value}"
        lines.append(f"held['{name}'] = {value}")
    if hasattr(cls, "__post_init__"):
        lines.append("self.__post_init__()")
    parameters = ", ".join([*positional, "*", *keywords] if keywords else positional)
    exec(f"def __init__({parameters}):\n " + "\n ".join(lines), scope)
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    return scope["__init__"]
