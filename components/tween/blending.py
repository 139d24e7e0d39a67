"""Values part of the way between two numbers, tuples or colours."""

import numbers
from typing import Any

from ecs_dino.assets import rgba
from ecs_dino.checks import finite, limits_of, unknown


def blendable(label: str, value: Any) -> Any:
    """A number or a tuple of numbers. A colour's name becomes four."""
    if isinstance(value, str):
        return rgba(label, value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | tuple | list):
        raise TypeError(f"A Tween blends numbers, tuples and colours; {label} is {value!r:.60}.")
    if isinstance(value, tuple | list):
        return tuple(finite(label, each) for each in value)
    return int(value) if isinstance(value, numbers.Integral) else finite(label, value)


def present_value(target: Any, name: str, end: Any) -> Any:
    kind = type(target).__name__
    if not hasattr(target, name):
        known = [each for each in dir(target) if not each.startswith("_")]
        raise unknown(f"field of {kind} to tween:", name, known)
    start = blendable(f"{kind}.{name}", getattr(target, name))
    sizes = {len(each) for each in (start, end) if isinstance(each, tuple)}
    if len(sizes) > 1 and sizes != {3, 4}:
        raise ValueError(f"{kind}.{name} is {start}, which cannot be blended with {end}.")
    return start


def blended(kind: Any, name: str, start: Any, end: Any, share: float) -> Any:
    """An overshoot stops at the limits of its field."""
    if isinstance(start, tuple) or isinstance(end, tuple):
        size = max(len(each) for each in (start, end) if isinstance(each, tuple))
        ends = _widened(start, size), _widened(end, size)
        mixed = [_between(a, b, share) for a, b in zip(*ends, strict=True)]
        is_color = size in (3, 4) and all(0 <= channel <= 255 for channel in ends[0] + ends[1])
        return tuple(min(max(each, 0), 255) for each in mixed) if is_color else tuple(mixed)
    low, high, is_whole = limits_of(kind, name)
    value = _between(start, end, share)
    value = value if 0 <= share <= 1 else min(max(value, low), high)
    return round(value) if is_whole else value


def _between(start: float, end: float, share: float) -> float:
    return end if share == 1 else start + (end - start) * share


def _widened(value: Any, size: int) -> tuple[float, ...]:
    """One number stands for all, as a scale does. A colour with no alpha is opaque."""
    return (*value, 255)[:size] if isinstance(value, tuple) else (value,) * size
