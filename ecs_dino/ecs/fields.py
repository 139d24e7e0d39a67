"""A component's fields. Each knows how to be read and written: on one object, in bulk, compiled."""

import enum
import math
import sys
from collections.abc import Sequence
from typing import Any, Protocol, Self

import numpy as np

from ecs_dino.checks import Check, Limits, accepts, int64, layer_bits, not_nan, optional, truth
from ecs_dino.ecs.native import cells as native
from ecs_dino.jit.records import Array, scalar_type
from ecs_dino.jit.user_code.access import Access, Refused, assign_in_python, enum_codes, enum_kind

_LARGEST = sys.float_info.max
_NATIVE_CODES = {np.dtype(float): "d", np.dtype(np.int64): "q", np.dtype(bool): "?"}
SCALAR_CHECKS: dict[Any, Check] = {float: not_nan, int: int64, bool: truth}


class FieldRows(Protocol):
    """Where one type's components lie, for some entities."""

    table: Any
    rows: Array
    dt: float

    @property
    def index(self) -> Array | slice: ...
    def read(self, column: str, dtype: Any = ...) -> Array: ...
    def components(self) -> list[Any]: ...
    def subset(self, chosen: Array) -> Self: ...


def dtype_for(hint: Any) -> Any:
    """The dtype for an annotation, if it has one."""
    kinds = (kind for kind in (float, int, bool) if hint in (kind, kind.__name__))
    return next((np.dtype(scalar_type(kind)) for kind in kinds), None)


def with_own_code(function: Any) -> Any:
    """Python tunes code to the classes that it meets, and closures would share that tuning."""
    function.__code__ = function.__code__.replace()
    return function


class Field:
    """A field that stays on the object. Bulk access then goes object by object.

    Attributes:
        label: Its name in messages.
        check: Takes the label and a value, and returns the clean value.
        notifies: Writing it calls the component's `_changed`.
        notifies_in_bulk: So do `select` and compiled code, if they change its value.
        is_watched: The bodies are told when compiled code may have written it.
        dtype: Of its array in a selection; None for objects.
    """

    is_in_table = is_watched = False
    dtype: Any = None

    def __init__(self, owner: str, name: str, check: Check | None = None, notifies: bool = False):
        self.name, self.label, self.check, self.notifies = name, f"{owner}.{name}", check, notifies
        self.notifies_in_bulk = notifies

    def descriptor(self) -> property | None:
        name, label, check = self.name, self.label, self.check
        if check is None:
            return None

        def read(component: Any) -> Any:
            return component.__dict__[name]

        def write(component: Any, value: Any) -> None:
            held = component.__dict__
            before, held[name] = held.get(name), check(label, value)
            if (slot := component._slot) is not None:
                slot.table.records.pop(slot.entity, None)
            try:
                component._changed(name)
            except Exception:
                held[name] = before
                raise

        return property(read, write)

    def in_machine_code(self, general: property, owner: Any) -> Any:
        """What stands in front of its descriptor, on a class."""
        return general

    def quick_test(self, name: str) -> str | None:
        """For `__init__`: source that is true of a value which `check` would leave as it is."""
        return None

    def to_array(self, values: Sequence[Any]) -> Array:
        """From the values that objects have."""
        return np.fromiter(values, object if self.dtype is None else self.dtype, len(values))

    def to_values(self, array: Array) -> list[Any]:
        values: list[Any] = array.tolist()
        return values

    def assign(self, array: Array, value: Any) -> None:
        """Set all of a selection's array."""
        if array.dtype == object:
            array[...] = value
        else:
            np.copyto(array, value, casting="same_kind")

    def is_acceptable(self, array: Array) -> bool:
        """False if `check_value` must be asked about each."""
        return self.check is None and array.dtype.kind != "f"

    def check_value(self, label: str, value: Any) -> None:
        if self.check is not None:
            self.check(label, value)
        elif isinstance(value, float):
            not_nan(label, value)

    def gather(self, matched: FieldRows) -> Array:
        """Only if it `is_in_table`."""
        raise NotImplementedError

    def scatter(self, matched: FieldRows, array: Array) -> None:
        raise NotImplementedError

    def access(self) -> Access:
        """How compiled code reaches it."""
        return Access(refusal=f"{self.label} is not a float, int, bool or enum column")


class Column(Field):
    """A float, an int or a bool that lies in the table while its component is on an entity."""

    is_in_table = True
    check: Check

    def place(self, dtype: np.dtype[Any], column: str) -> None:
        self.column, self.index = column, list(dtype.names or ()).index(column)
        self.kind = {"f": float, "b": bool}.get(dtype[column].kind, int)
        self.dtype = np.dtype(scalar_type(self.kind))
        self.has_limits = hasattr(self.check, "_limits")
        self.limits: Limits = getattr(self.check, "_limits", Limits())
        self._is_unsigned = dtype[column].kind == "u"
        self._code, self._offset = _NATIVE_CODES.get(dtype[column]), dtype.fields[column][1]  # type: ignore[index]

    def quick_test(self, name: str) -> str | None:
        if not self.has_limits:
            return None
        low = max(self.limits.low, 0 if self.check is layer_bits else -_LARGEST)
        high = min(self.limits.high, _LARGEST)
        return f"__type({name}) is __{self.kind.__name__} and {low!r} <= {name} <= {high!r}"

    def descriptor(self) -> property:
        name, label, check, index, kind = self.name, self.label, self.check, self.index, self.kind
        low, high, _ = self.limits
        low, is_always_checked = max(low, 0) if self._is_unsigned else low, not self.has_limits

        def read(component: Any) -> Any:
            slot = component._slot
            if slot is None:
                return component.__dict__[name]
            return slot.table.cells[index][slot.row]

        def write(component: Any, value: Any) -> None:
            if type(value) is not kind or not low <= value <= high or is_always_checked:
                value = check(label, value)
            slot = component._slot
            if slot is None:
                component.__dict__[name] = value
            else:
                slot.table.cells[index][slot.row] = value

        return self._property(with_own_code(read), with_own_code(write))

    def in_machine_code(self, general: property, owner: Any) -> Any:
        if native is None or self._code is None:
            return general
        low, high, _ = self.limits
        watch = self._watch()
        if not self.has_limits or (self.notifies and not watch):
            low, high = math.inf, -math.inf  # Every write is left to Python.
        elif self.check is layer_bits:
            low = 0
        slot, table = owner._homes
        route = (owner, "_slot"), (slot, "start"), (slot, "table"), (table, "memory")
        return native.Cell(general, self._code, self._offset, low, high, *route, *watch)

    def _watch(self) -> tuple[Any, ...]:
        """How machine code notifies, if it can.

        That is a member of the slot, the bits of it that leave a write to Python, a member of the
        table, and what to set that to.
        """
        return ()

    def _property(self, read: Any, write: Any) -> property:
        name = self.name

        def write_and_notify(component: Any, value: Any) -> None:
            try:
                before = read(component)
            except KeyError:  # An `__init__` of the game's own is setting it.
                before = value
            write(component, value)
            try:
                component._changed(name)
            except Exception:
                write(component, before)
                raise

        return property(read, write_and_notify if self.notifies else write)

    def is_acceptable(self, array: Array) -> bool:
        low, high, _ = self.limits
        if not self.has_limits:
            return False
        if self.kind is bool:
            return True
        if high == math.inf == -low:
            return not np.count_nonzero(np.isnan(array))
        if high == _LARGEST == -low:
            return bool(np.count_nonzero(np.isfinite(array)) == len(array))
        return bool(low <= array.min() and array.max() <= high)

    def gather(self, matched: FieldRows) -> Array:
        return matched.read(self.column, self.dtype)

    def scatter(self, matched: FieldRows, array: Array) -> None:
        if self.notifies_in_bulk or not self.has_limits:
            for component, value in zip(matched.components(), array.tolist(), strict=True):
                setattr(component, self.name, self.decode(value))
        else:
            matched.table.columns[self.column][matched.index] = array

    def decode(self, code: Any) -> Any:
        """The value on the object, from the number in the table."""
        return code

    def access(self) -> Access:
        column, name, label, (low, high, _) = self.column, self.name, self.label, self.limits

        def read(view: Any) -> Any:
            return view.row_[column]

        def write(view: Any, value: Any) -> None:
            if not low <= value <= high:
                view.run_.refused = value
                raise Refused(label)
            view.row_[column] = value

        def write_in_python(view: Any, value: Any) -> None:
            if view.row_[column] != value:
                assign_in_python(view, name, value)

        if self.notifies_in_bulk or not self.has_limits:
            return Access(self.kind, read, write_in_python)
        return Access(self.kind, read, write)


class CodedColumn(Column):
    """Its value on the object is not the number in the table."""

    in_machine_code = Field.in_machine_code

    def encode(self, value: Any) -> Any:
        raise NotImplementedError

    def descriptor(self) -> property:
        name, index = self.name, self.index

        def read(component: Any) -> Any:
            if (slot := component._slot) is None:
                return component.__dict__[name]
            return self.decode(slot.table.cells[index][slot.row])

        def write(component: Any, value: Any) -> None:
            value = self.check(self.label, value)
            if (slot := component._slot) is None:
                component.__dict__[name] = value
            else:
                slot.table.cells[index][slot.row] = self.encode(value)

        return self._property(read, write)


class OptionalColumn(CodedColumn):
    """A float or None. In a selection and in compiled code, None reads as NaN."""

    def __init__(self, owner: str, name: str, check: Check, notifies: bool) -> None:
        super().__init__(owner, name, check, notifies)
        self.check = optional(check)
        vars(self.check).update(vars(check))  # Its limits.

    def encode(self, value: Any) -> Any:
        return math.nan if value is None else value

    def decode(self, code: Any) -> Any:
        return None if math.isnan(code) else code

    def check_value(self, label: str, value: Any) -> None:
        self.check(label, self.decode(value))


class EnumColumn(CodedColumn):
    """In a selection an IntEnum is an array of ints, and any other an array of its members."""

    def __init__(self, owner: str, name: str, members: type[enum.Enum]) -> None:
        @accepts(-math.inf, math.inf)  # Compiled code has no other code than a member's.
        def check(label: str, value: Any) -> enum.Enum:
            if isinstance(value, members):
                return value
            try:
                return members(value)
            except ValueError:
                raise ValueError(f"{label} must be a {members.__name__}, got {value!r}.") from None

        super().__init__(owner, name, check)
        self.members, self._codes = members, enum_codes(members)
        self._by_code = {code: member for member, code in self._codes.items()}

    def quick_test(self, name: str) -> None:
        return None

    def encode(self, member: Any) -> int:
        return self._codes[member] if member in self._codes else int(member.value)

    def decode(self, code: int) -> Any:
        """Flags that are combined have no entry of their own."""
        return self._by_code[code] if code in self._by_code else self.check(self.label, code)

    def place(self, dtype: np.dtype[Any], column: str) -> None:
        super().place(dtype, column)
        self.dtype = np.dtype(np.int64 if issubclass(self.members, int) else object)

    def is_acceptable(self, array: Array) -> bool:
        if array.dtype == object:
            return set(map(type, array)) <= {self.members}
        return set(np.unique(array).tolist()) <= self._by_code.keys()

    def gather(self, matched: FieldRows) -> Array:
        codes = matched.read(self.column, np.int64)
        if self.dtype != object:
            return codes
        distinct, which = np.unique(codes, return_inverse=True)
        return np.fromiter(map(self.decode, distinct.tolist()), object, len(distinct))[which]

    def scatter(self, matched: FieldRows, array: Array) -> None:
        if array.dtype == object:
            array = np.array(
                [self.encode(self.check(self.label, each)) for each in array], np.int64
            )
        super().scatter(matched, array)

    def access(self) -> Access:
        return super().access()._replace(kind=enum_kind(self.members))
