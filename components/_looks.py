"""A colour and a scale. Their columns hold the truth, so that they can be written in bulk.

The object also keeps what it was last given, such as "red", and reads back as that while it holds.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_dino.assets.colors import packed, rgba
from ecs_dino.ecs.fields import Field, FieldRows
from ecs_dino.jit.records import Array
from ecs_dino.jit.user_code.access import Access, Refused

_OPAQUE = 0xFF00_0000
_SHIFTS = np.array([0, 8, 16])


def as_pair(value: Any) -> Any:
    return value if isinstance(value, tuple) else (value, value)


class ColorField(Field):
    """In a selection, an (n, 3) array of red, green and blue."""

    is_in_table = True

    def descriptor(self) -> property:
        name, label = self.name, self.label

        def read(drawn: Any) -> Any:
            given, now = drawn.__dict__[name], drawn._color
            if now == packed(label, given):
                return given
            return tuple(now.to_bytes(4, "little")[: 3 if now >= _OPAQUE else 4])

        def write(drawn: Any, value: Any) -> None:
            value = value if type(value) in (str, tuple) else self.check(label, value)  # type: ignore[misc]
            type(drawn)._color.fset(drawn, packed(label, value))
            drawn.__dict__[name] = value

        return property(read, write)

    def to_array(self, values: Sequence[Any]) -> Array:
        return np.array([rgba(self.label, value)[:3] for value in values], float).reshape(-1, 3)

    def assign(self, array: Array, value: Any) -> None:
        super().assign(array, rgba(self.label, value)[:3] if isinstance(value, str) else value)

    def is_acceptable(self, array: Array) -> bool:
        return bool(array.min() >= 0 and array.max() <= 255)

    def gather(self, matched: FieldRows) -> Array:
        channels = matched.read("_color", np.uint32).view(np.uint8).reshape(-1, 4)
        return channels[:, :3].astype(np.float64)

    def scatter(self, matched: FieldRows, array: Array) -> None:
        colors = np.rint(array).astype(np.int64) @ (1 << _SHIFTS)
        matched.table.columns["_color"][matched.index] = colors | _OPAQUE

    def access(self) -> Access:
        label = self.label

        def channel(view: Any, value: float) -> int:
            if not 0 <= value <= 255:
                view.run_.refused = value
                raise Refused(label)
            return round(value)

        def write(view: Any, color: Any) -> None:
            red, green, blue = color
            value = channel(view, red) | channel(view, green) << 8 | channel(view, blue) << 16
            view.row_._color = value | _OPAQUE

        return Access(tuple, None, write, f"compiled code can set {label} but not read it")


class ScaleField(Field):
    """In bulk it is one number: the scale along x. Setting that keeps the proportions."""

    is_in_table = True
    dtype = np.float64

    def descriptor(self) -> property:
        name, label = self.name, self.label

        def read(drawn: Any) -> Any:
            given, x, y = drawn.__dict__[name], drawn._scale_x, drawn._scale_y
            return given if as_pair(given) == (x, y) else x if x == y else (x, y)

        def write(drawn: Any, value: Any) -> None:
            value = drawn.__dict__[name] = self.check(label, value)  # type: ignore[misc]
            drawn._scale_x, drawn._scale_y = as_pair(value)

        return property(read, write)

    def to_array(self, values: Sequence[Any]) -> Array:
        return np.array([as_pair(value)[0] for value in values], float)

    def is_acceptable(self, array: Array) -> bool:
        return bool(np.isfinite(array).all())

    def gather(self, matched: FieldRows) -> Array:
        return matched.read("_scale_x")

    def scatter(self, matched: FieldRows, array: Array) -> None:
        x, y, columns = matched.read("_scale_x"), matched.read("_scale_y"), matched.table.columns
        columns["_scale_x"][matched.index] = array
        columns["_scale_y"][matched.index] = array * np.divide(y, x, np.ones(len(x)), where=x != 0)

    def access(self) -> Access:
        label = self.label

        def read(view: Any) -> Any:
            return view.row_._scale_x

        def write(view: Any, value: float) -> None:
            if not math.isfinite(value):
                view.run_.refused = value
                raise Refused(label)
            row = view.row_
            row._scale_y = value * (row._scale_y / row._scale_x if row._scale_x else 1.0)
            row._scale_x = value

        return Access(float, read, write)
