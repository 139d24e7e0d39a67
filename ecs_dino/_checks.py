"""Argument checks. Each takes the name to blame and the value, and returns the clean value."""

import difflib
import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array

Point = tuple[float, float]
ALL_LAYERS = 0xFFFF_FFFF


def finite(name: str, value: Any) -> float:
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


def not_nan(name: str, value: Any) -> float:
    try:
        if not math.isnan(value):
            return float(value)
    except TypeError:
        raise TypeError(f"{name} must be a number, got {value!r}.") from None
    except OverflowError:
        pass
    raise ValueError(f"{name} must be a number, got {value!r}.")


def positive(name: str, value: Any) -> float:
    number = finite(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be greater than 0, got {value!r}.")
    return number


def non_negative(name: str, value: Any) -> float:
    number = finite(name, value)
    if number < 0:
        raise ValueError(f"{name} must be 0 or more, got {value!r}.")
    return number


def fraction(name: str, value: Any) -> float:
    number = finite(name, value)
    if not 0 <= number <= 1:
        raise ValueError(f"{name} must be from 0 to 1, got {value!r}.")
    return number


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, got {value!r}.") from None


def whole(name: str, value: Any) -> int:
    number = integer(name, value)
    if not 0 <= number < 2**63:
        raise ValueError(f"{name} must be 0 or more, and below 2**63, got {value!r}.")
    return number


def int64(name: str, value: Any) -> int:
    number = integer(name, value)
    if number == -(2**63):
        raise ValueError(f"{name} got {number}, which is what numpy makes of a NaN as an int.")
    if abs(number) >= 2**63:
        raise ValueError(f"{name} must fit in 64 bits, got {value!r}.")
    return number


def layer_bits(name: str, value: Any) -> int:
    """A mask of 32 layers. Negative values, such as `~BULLETS`, keep their low bits."""
    number = integer(name, value)
    if not -ALL_LAYERS - 1 <= number <= ALL_LAYERS:
        raise ValueError(f"{name} must be a mask of at most 32 bits, got {value!r}.")
    return number & ALL_LAYERS


def truth(name: str, value: Any) -> bool:
    return bool(value)


def point(name: str, value: Any) -> Point:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an (x, y) pair, got {value!r}.") from None
    return finite(name, x), finite(name, y)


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
