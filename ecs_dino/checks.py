"""Checks for arguments, and for fields through `checked`.

Each takes the name to blame and a value. It returns the clean value, or raises.
"""

import difflib
import math
import operator
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ecs_dino.jit.records import Array

__all__ = [
    "ALL_LAYERS",
    "Point",
    "between",
    "bounds",
    "finite",
    "fraction",
    "function",
    "integer",
    "layer_bits",
    "limits_of",
    "non_negative",
    "optional",
    "point",
    "point_array",
    "positive",
    "unknown",
    "whole",
]

Point = tuple[float, float]
Check = Callable[[str, Any], Any]
ALL_LAYERS = 0xFFFF_FFFF
_LARGEST = sys.float_info.max
_C = TypeVar("_C", bound=Check)


class Limits(NamedTuple):
    """The least and the most that a number may be, and whether it must be an int."""

    low: float = -math.inf
    high: float = math.inf
    is_whole: bool = False


def accepts(low: float, high: float) -> Callable[[_C], _C]:
    """Say that a check passes just these numbers, unchanged, so that loops need not call it."""

    def mark(check: _C) -> _C:
        vars(check)["_limits"] = Limits(low, high)
        return check

    return mark


def limits_of(kind: type, name: str) -> Limits:
    """The `low`, `high` and `is_whole` of a field of a component, or of any other class."""
    field = getattr(kind, "_fields", None) if hasattr(kind, "_layout") else None
    if limits := field and getattr(field.get(name), "limits", None):
        return Limits(limits.low, limits.high, field[name].kind is int)
    declared = getattr(kind, "__dataclass_fields__", {}).get(name)
    return Limits(is_whole=getattr(declared, "type", None) in (int, "int"))


def between(low: float, high: float) -> Check:
    """Make a check for numbers from `low` to `high`. An infinite end is itself allowed."""
    if not not_nan("low", low) <= not_nan("high", high):
        raise ValueError(f"between: low must not be above high, got {low!r} and {high!r}.")

    @accepts(low, high)
    def check(name: str, value: Any) -> float:
        if not low <= not_nan(name, value) <= high:
            wanted = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
            raise ValueError(f"{name} must be {wanted}, got {value!r}.")
        return float(value)

    return check


def optional(check: Check) -> Check:
    """Make a check that also passes None."""
    return lambda name, value: None if value is None else check(name, value)


@accepts(-math.inf, math.inf)
def as_is(name: str, value: Any) -> Any:
    return value


@accepts(-_LARGEST, _LARGEST)
def finite(name: str, value: Any) -> float:
    """A float that is neither infinite nor NaN."""
    if type(value) is float and not value - value:  # The usual case, without two calls.
        return value
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        raise TypeError(f"{name} must be a number, got {value!r}.") from None
    except OverflowError:
        pass
    raise ValueError(f"{name} must be finite, got {value!r}.")


@accepts(-math.inf, math.inf)
def not_nan(name: str, value: Any) -> float:
    try:
        if not math.isnan(value):
            return float(value)
    except TypeError:
        raise TypeError(f"{name} must be a number, got {value!r}.") from None
    except OverflowError:
        pass
    raise ValueError(f"{name} must be a number, got {value!r}.")


@accepts(math.ulp(0), _LARGEST)
def positive(name: str, value: Any) -> float:
    """A finite float above 0."""
    number = finite(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be greater than 0, got {value!r}.")
    return number


@accepts(0.0, _LARGEST)
def non_negative(name: str, value: Any) -> float:
    """A finite float of 0 or more."""
    number = finite(name, value)
    if number < 0:
        raise ValueError(f"{name} must be 0 or more, got {value!r}.")
    return number


@accepts(0.0, 1.0)
def fraction(name: str, value: Any) -> float:
    """A float from 0 to 1."""
    number = finite(name, value)
    if not 0 <= number <= 1:
        raise ValueError(f"{name} must be from 0 to 1, got {value!r}.")
    return number


def integer(name: str, value: Any) -> int:
    """An int of any size."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, got {value!r}.") from None


@accepts(0, 2**63 - 1)
def whole(name: str, value: Any) -> int:
    """An int of 0 or more, such as a count or an entity."""
    number = integer(name, value)
    if not 0 <= number < 2**63:
        raise ValueError(f"{name} must be 0 or more, and below 2**63, got {value!r}.")
    return number


@accepts(1 - 2**63, 2**63 - 1)
def int64(name: str, value: Any) -> int:
    number = integer(name, value)
    if number == -(2**63):
        raise ValueError(f"{name} got {number}, which is what numpy makes of a NaN as an int.")
    if abs(number) >= 2**63:
        raise ValueError(f"{name} must fit in 64 bits, got {value!r}.")
    return number


@accepts(-(2**32), ALL_LAYERS)
def layer_bits(name: str, value: Any) -> int:
    """A mask of 32 layers. Negative values, such as `~BULLETS`, keep their low bits."""
    number = integer(name, value)
    if not -ALL_LAYERS - 1 <= number <= ALL_LAYERS:
        raise ValueError(f"{name} must be a mask of at most 32 bits, got {value!r}.")
    return number & ALL_LAYERS


@accepts(False, True)
def truth(name: str, value: Any) -> bool:
    return bool(value)


def point(name: str, value: Any) -> Point:
    """A tuple of two finite floats."""
    try:
        x, y = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an (x, y) pair, got {value!r}.") from None
    return finite(name, x), finite(name, y)


def bounds(name: str, value: Any) -> tuple[float, float, float, float]:
    """Left, bottom, right and top, of a box that is not empty."""
    try:
        x0, y0, x1, y1 = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be (left, bottom, right, top), got {value!r}.") from None
    if finite(name, x0) >= finite(name, x1) or finite(name, y0) >= finite(name, y1):
        raise ValueError(f"{name} must have left < right and bottom < top, got {value!r}.")
    return float(x0), float(y0), float(x1), float(y1)


def function(name: str, value: Any) -> Any:
    """Anything that can be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, such as app.quit with no (), got {value!r}.")
    return value


def finite_array(name: str, value: Any) -> Array:
    """A writable, contiguous float64 array: the one kind that kernels are compiled for."""
    try:
        array = np.require(value, np.float64, ["C", "W", "E"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a regular array of numbers: {error}") from None
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{name} must be finite, got {array[tuple(where)]} at index {where}.")
    return array


def point_array(name: str, value: Any) -> Array:
    """An (n, 2) array of finite floats."""
    array = finite_array(name, value)
    if array.size == 0:
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must be a list of (x, y) pairs, got shape {array.shape}.")
    return array


def unknown(what: str, value: Any, known: Iterable[str]) -> ValueError:
    """The error for a name that is not among `known`, with the nearest match."""
    names = list(known)
    nearest = difflib.get_close_matches(str(value), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from {', '.join(names)}." if 0 < len(names) <= 12 else ""
    return ValueError(f"Unknown {what} {value!r}.{hint}{choices}")
