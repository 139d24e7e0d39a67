"""Fits a value to a Gymnasium space, or says just what is wrong with it.

A space's own `contains` takes several times as long, and says only yes or no.
"""

import copy
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Check = Callable[[Any], Any]
_INTEGERS = int, np.int64


def check_for(space: spaces.Space[Any], name: str, rule: str) -> Check:
    """A function that returns its argument in the space's own types, and never the same array.

    Args:
        space: What is allowed.
        name: What an error calls the value, such as "observe(world)".
        rule: What it calls the space.
    """
    if isinstance(space, spaces.Discrete):
        return _Choice(int(space.start), int(space.start + space.n - 1), name, rule)
    if isinstance(space, spaces.Box):
        return _Numbers(space.low, space.high, name, rule)
    if isinstance(space, spaces.MultiDiscrete):
        return _Numbers(space.start, space.start + space.nvec - 1, name, rule)
    if isinstance(space, spaces.MultiBinary):
        return _Numbers(np.zeros(space.shape, np.int8), np.ones(space.shape, np.int8), name, rule)
    if isinstance(space, spaces.Dict):
        return _Keyed(space, name, rule)
    if isinstance(space, spaces.Tuple):
        return _Ordered(space, name, rule)
    return _Member(space, name, rule)


def as_numbers(value: Any, name: str) -> NDArray[Any]:
    try:
        numbers = np.array(value)
    except ValueError:
        raise ValueError(
            f"{name} has parts of different lengths: {reprlib.repr(value)}. Give one flat list, as "
            "in [*position, speed]."
        ) from None
    if numbers.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be real numbers, got {reprlib.repr(value)}.")
    return numbers


class _Numbers:
    def __init__(self, low: NDArray[Any], high: NDArray[Any], name: str, rule: str) -> None:
        self._low, self._high, self._name, self._rule = low, high, name, rule
        self._shape, self._dtype, self._is_whole = low.shape, low.dtype, low.dtype.kind != "f"

    def __call__(self, value: Any) -> NDArray[Any]:
        numbers = as_numbers(value, self._name)
        if numbers.shape != self._shape:
            raise ValueError(
                f"{self._name} has the shape {numbers.shape}, but {self._rule} has {self._shape}."
            )
        # Floats are rounded before the test, as the bounds were. Integers would wrap round.
        if not self._is_whole:
            numbers = numbers.astype(self._dtype, copy=False)
        elif numbers.dtype.kind == "f":
            raise TypeError(
                f"{self._name} has the dtype {numbers.dtype}, but {self._rule} takes whole "
                f"numbers: {reprlib.repr(value)}."
            )
        is_inside = (numbers >= self._low) & (numbers <= self._high)  # NaN is neither.
        if b"\0" in is_inside.tobytes():  # Much quicker than `all` for a few numbers.
            raise self._outside(numbers, np.unravel_index(is_inside.argmin(), self._shape))
        return numbers.astype(self._dtype, copy=False) if self._is_whole else numbers

    def _outside(self, numbers: NDArray[Any], at: tuple[Any, ...]) -> ValueError:
        name = f"{self._name}[{', '.join(map(str, at))}]" if at else self._name
        if np.isnan(numbers[at]):
            return ValueError(f"{name} is NaN.")
        return ValueError(
            f"{name} is {numbers[at]!s}, but {self._rule} allows {self._low[at]!s} to "
            f"{self._high[at]!s}."
        )


class _Choice:
    def __init__(self, low: int, high: int, name: str, rule: str) -> None:
        self._low, self._high = low, high
        self._thorough = _Numbers(np.array(low), np.array(high), name, rule)

    def __call__(self, value: Any) -> int:
        if type(value) in _INTEGERS and self._low <= (number := int(value)) <= self._high:
            return number
        return int(self._thorough(value))


class _Keyed:
    def __init__(self, space: spaces.Dict, name: str, rule: str) -> None:
        self._name, self._rule = name, rule
        self._parts = {
            key: check_for(part, f"{name}[{key!r}]", rule) for key, part in space.spaces.items()
        }

    def __call__(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) or value.keys() != self._parts.keys():
            found = f"the keys {list(value)}" if isinstance(value, Mapping) else reprlib.repr(value)
            raise ValueError(
                f"{self._name} must be a dict with the keys {list(self._parts)}, as in "
                f"{self._rule}, got {found}."
            )
        return {key: check(value[key]) for key, check in self._parts.items()}


class _Ordered:
    def __init__(self, space: "spaces.Tuple[Any]", name: str, rule: str) -> None:
        self._name, self._rule = name, rule
        self._parts = [check_for(part, f"{name}[{n}]", rule) for n, part in enumerate(space.spaces)]

    def __call__(self, value: Any) -> tuple[Any, ...]:
        parts = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(parts, tuple | list) or len(parts) != len(self._parts):
            raise ValueError(
                f"{self._name} must be a tuple of {len(self._parts)}, as in {self._rule}, got "
                f"{reprlib.repr(value)}."
            )
        return tuple(check(part) for check, part in zip(self._parts, parts, strict=True))


class _Member:
    def __init__(self, space: spaces.Space[Any], name: str, rule: str) -> None:
        self._space, self._name, self._rule = space, name, rule

    def __call__(self, value: Any) -> Any:
        if value not in self._space:
            raise ValueError(
                f"{self._name} is {reprlib.repr(value)}, which is not in {self._rule}, "
                f"{self._space}."
            )
        return copy.deepcopy(value)
