"""A component's fields. Each knows how to be read and written: on one object, in bulk, compiled."""

import enum
import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecs_dino import _checks
from ecs_dino.jit.records import Array
from ecs_dino.jit.rules.access import NOTIFY, Access, Refused, enum_codes, enum_kind

if TYPE_CHECKING:
    from ecs_dino.ecs.matching import Located

Check = Callable[[str, Any], Any]
_LARGEST = sys.float_info.max


class Limits(NamedTuple):
    """The numbers that a check accepts, so that loops need not call it."""

    low: float
    high: float
    ends_only: bool = False


LIMITS: dict[Check, Limits] = {
    _checks.not_nan: Limits(-math.inf, math.inf),
    _checks.finite: Limits(-_LARGEST, _LARGEST),
    _checks.positive: Limits(math.ulp(0), _LARGEST),
    _checks.non_negative: Limits(0.0, _LARGEST),
    _checks.fraction: Limits(0.0, 1.0),
    _checks.int64: Limits(1 - 2**63, 2**63 - 1),
    _checks.whole: Limits(0, 2**63 - 1),
    _checks.layer_bits: Limits(-(2**32), 2**32 - 1),
    _checks.truth: Limits(False, True),
}


def dtype_for(hint: Any) -> Any:
    """The dtype for an annotation, if it has one."""
    return next(
        (np.dtype(kind) for kind in (float, int, bool) if hint in (kind, kind.__name__)), None
    )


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
        dtype: Of its array in a selection; None for objects.
    """

    is_in_table = False
    dtype: Any = None

    def __init__(self, owner: str, name: str, check: Check | None = None, notifies: bool = False):
        self.name, self.label, self.check, self.notifies = name, f"{owner}.{name}", check, notifies

    def descriptor(self) -> property | None:
        name, label, check = self.name, self.label, self.check
        if check is None:
            return None

        def read(component: Any) -> Any:
            return component.__dict__[name]

        def write(component: Any, value: Any) -> None:
            held = component.__dict__
            before, held[name] = held.get(name), check(label, value)
            try:
                component._changed(name)
            except Exception:
                held[name] = before
                raise

        return property(read, write)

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
            _checks.not_nan(label, value)

    def gather(self, located: "Located") -> Array:
        """Only if it `is_in_table`."""
        raise NotImplementedError

    def scatter(self, located: "Located", array: Array) -> None:
        raise NotImplementedError

    def access(self) -> Access:
        """How compiled code reaches it."""
        return Access(refusal=f"{self.label} is not a float, int, bool or enum column")

    def note_writes(self, table: Any) -> None:
        """Called after compiled code that may have written it."""


class Column(Field):
    """A float, an int or a bool that lies in the table while its component is on an entity."""

    is_in_table = True
    check: Check

    def place(self, dtype: np.dtype[Any], column: str) -> None:
        self.column, self.index = column, list(dtype.names or ()).index(column)
        self.kind = {"f": float, "b": bool}.get(dtype[column].kind, int)
        self.dtype = np.dtype(self.kind)
        self.limits = LIMITS.get(self.check, Limits(-math.inf, math.inf))
        self._is_unsigned = dtype[column].kind == "u"

    def quick_test(self, name: str) -> str | None:
        if self.check not in LIMITS or self.limits.ends_only:
            return None
        low = max(self.limits.low, 0 if self.check is _checks.layer_bits else -_LARGEST)
        high = min(self.limits.high, _LARGEST)
        return f"__type({name}) is __{self.kind.__name__} and {low!r} <= {name} <= {high!r}"

    def descriptor(self) -> property:
        name, label, check, index, kind = self.name, self.label, self.check, self.index, self.kind
        (low, high, ends_only), notifies = self.limits, self.notifies
        low = math.inf if ends_only else max(low, 0) if self._is_unsigned else low

        def read(component: Any) -> Any:
            slot = component._slot
            if slot is None:
                return component.__dict__[name]
            return slot.table.cells[index][slot.row]

        def write(component: Any, value: Any) -> None:
            if type(value) is not kind or not low <= value <= high:
                value = check(label, value)
            slot = component._slot
            if slot is None:
                component.__dict__[name] = value
                return
            slot.table.cells[index][slot.row] = value
            if notifies:
                component._changed(name)

        return property(with_own_code(read), with_own_code(write))

    def is_acceptable(self, array: Array) -> bool:
        low, high, ends_only = self.limits
        if ends_only:
            return bool(((array == low) | (array == high)).all())
        if self.kind is bool:
            return True
        if high == math.inf == -low:
            return not np.count_nonzero(np.isnan(array))
        if high == _LARGEST == -low:
            return bool(np.count_nonzero(np.isfinite(array)) == len(array))
        return bool(low <= array.min() and array.max() <= high)

    def gather(self, located: "Located") -> Array:
        return located.read(self.column, self.dtype)

    def scatter(self, located: "Located", array: Array) -> None:
        located.table.columns[self.column][located.index] = array
        for component in located.components() if self.notifies else ():
            component._changed(self.name)

    def access(self) -> Access:
        column, label, notifies = self.column, self.label, self.notifies
        low, high, ends_only = self.limits

        def read(view: Any) -> Any:
            return view.row_[column]

        def write(view: Any, value: Any) -> None:
            if not low <= value <= high or (ends_only and low < value < high):
                view.run_.refused = value
                raise Refused(label)
            if notifies and view.row_[column] != value:
                view.run_.marks |= NOTIFY
            view.row_[column] = value

        return Access(self.kind, read, write)


class CodedColumn(Column):
    """Its value on the object is not the number in the table."""

    def encode(self, value: Any) -> Any:
        raise NotImplementedError

    def decode(self, code: Any) -> Any:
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
                return
            slot.table.cells[index][slot.row] = self.encode(value)
            if self.notifies:
                component._changed(name)

        return property(read, write)


class OptionalColumn(CodedColumn):
    """A float or None. In a selection and in compiled code, None reads as NaN."""

    def __init__(self, owner: str, name: str, check: Check, notifies: bool) -> None:
        super().__init__(owner, name, check, notifies)
        self._check_number = check
        self.check = lambda label, value: None if value is None else check(label, value)

    def place(self, dtype: np.dtype[Any], column: str) -> None:
        super().place(dtype, column)
        self.limits = LIMITS[self._check_number]

    def encode(self, value: Any) -> Any:
        return math.nan if value is None else value

    def decode(self, code: Any) -> Any:
        return None if math.isnan(code) else code

    def check_value(self, label: str, value: Any) -> None:
        self.check(label, self.decode(value))


class EnumColumn(CodedColumn):
    """In a selection an IntEnum is an array of ints, and any other an array of its members."""

    def __init__(self, owner: str, name: str, members: type[enum.Enum]) -> None:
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

    def encode(self, member: Any) -> int:
        return self._codes[member] if member in self._codes else int(member.value)

    def decode(self, code: int) -> Any:
        """Flags that are combined have no entry of their own."""
        return self._by_code[code] if code in self._by_code else self.check(self.label, code)

    def place(self, dtype: np.dtype[Any], column: str) -> None:
        super().place(dtype, column)
        self.dtype = np.dtype(int if issubclass(self.members, int) else object)

    def is_acceptable(self, array: Array) -> bool:
        if array.dtype == object:
            return set(map(type, array)) <= {self.members}
        return set(np.unique(array).tolist()) <= self._by_code.keys()

    def gather(self, located: "Located") -> Array:
        codes = located.read(self.column, np.int64)
        if self.dtype != object:
            return codes
        distinct, which = np.unique(codes, return_inverse=True)
        return np.fromiter(map(self.decode, distinct.tolist()), object, len(distinct))[which]

    def scatter(self, located: "Located", array: Array) -> None:
        if array.dtype == object:
            array = np.array([self.encode(self.check(self.label, each)) for each in array], int)
        super().scatter(located, array)

    def access(self) -> Access:
        return super().access()._replace(kind=enum_kind(self.members))
