"""Typed, checked access to one node of a map file, and to its custom properties."""

import copy
import math
import re
import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

from ecs_dino.levels.problems import MAX_DEPTH, MAX_NUMBER, LevelError, inside

_T = TypeVar("_T")
Rgba = tuple[int, int, int, int]
Properties = dict[str, Any]
_TRUTHS = {"true": True, "1": True, "false": False, "0": False, "": False}


class ObjectId(int):
    """The value of an object property, until every object has been read."""


class ObjectIid(str):
    """Likewise, in LDtk."""


def _expected(what: str, value: object) -> LevelError:
    return LevelError(f"expected {what}, got {reprlib.repr(value)}.")


def as_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise _expected("a number", value) from None


def is_number(value: Any) -> bool:
    """Text counts if it spells one, since old saves have no types."""
    try:
        return isinstance(value, int | float) or math.isfinite(as_float(value))
    except LevelError:
        return False


def as_int(value: Any) -> int:
    if isinstance(value, int):
        return int(value)
    if not (number := as_float(value)).is_integer():
        raise _expected("a whole number", value)
    return int(number)


def as_bool(value: Any) -> bool:
    if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
        raise _expected("true or false", value)
    return truth


def as_color(value: Any) -> Rgba | None:
    """Tiled writes #RRGGBB or #AARRGGBB, at times with no #, and nothing for an unset colour."""
    if value == "":
        return None
    if not re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", str(value)):
        raise _expected("a colour such as #3080ff", value)
    alpha, red, green, blue = bytes.fromhex(str(value).removeprefix("#").rjust(8, "f"))
    return red, green, blue, alpha


def typed(kind: str, value: Any) -> Any:
    """A property's value as JSON would hold it."""
    if kind in ("int", "object"):
        return as_int(value or 0)
    if kind == "float":
        return as_float(value or 0)
    return as_bool(value) if kind == "bool" else value


def _measure(value: Any) -> float:
    if math.isnan(number := as_float(value)) or abs(number) > MAX_NUMBER:
        raise _expected(f"a number within ±{MAX_NUMBER:,.0f}", value)
    return number


class Fields:
    """A JSON object. Each getter takes a key, and a default unless the key is required."""

    def __init__(self, content: object) -> None:
        if not isinstance(content, dict):
            raise _expected("an object with named fields", content)
        self.raw: dict[str, Any] = content

    def __contains__(self, key: str) -> bool:
        return self.raw.get(key) is not None

    def _get(self, key: str, convert: Callable[[Any], _T], default: _T | None) -> _T:
        if (value := self.raw.get(key)) is None:
            if default is None:
                raise LevelError(f"{key!r} is missing; save the file again from its editor.")
            return default
        try:
            return convert(value)
        except LevelError as error:
            raise LevelError(f"{key}: {error}") from None

    def text(self, key: str, default: str = "") -> str:
        return self._get(key, str, default)

    def number(self, key: str, default: float = 0.0) -> float:
        return self._get(key, _measure, default)

    def integer(self, key: str, default: int | None = None) -> int:
        return self._get(key, as_int, default)

    def count(self, key: str, default: int | None = None, *, least: int = 0) -> int:
        if not least <= (number := self.integer(key, default)) <= MAX_NUMBER:
            raise LevelError(f"{key} must be from {least} to {MAX_NUMBER:,.0f}, got {number}.")
        return number

    def flag(self, key: str, default: bool = False) -> bool:
        return self._get(key, as_bool, default)

    def color(self, key: str) -> Rgba | None:
        with inside(key):
            return as_color(self.text(key))

    def items(self, key: str) -> list[Any]:
        return self._get(key, _listed, [])

    def numbers(self, key: str, count: int) -> list[float]:
        numbers = self._get(key, lambda value: [*map(_measure, _listed(value))], None)
        if len(numbers) != count:
            raise LevelError(f"{key} must be {count} numbers, got {reprlib.repr(numbers)}.")
        return numbers

    def child(self, key: str) -> "Fields":
        return self._get(key, Fields, Fields({}))

    def children(self, key: str) -> list["Fields"]:
        return self._get(key, lambda value: [Fields(entry) for entry in _listed(value)], [])

    def properties(self, find_file: Callable[[str], object]) -> Properties:
        """Custom properties as Python values."""
        entries = self.raw.get("properties")
        if isinstance(entries, dict):  # As JSON had them before Tiled 1.2.
            kinds = self.child("propertytypes")
            listed = [
                Fields({"name": name, "type": kinds.text(name), "value": value})
                for name, value in entries.items()
            ]
        else:
            listed = self.children("properties")
        values = {}
        for entry in listed:
            with inside(f"property {entry.text('name')!r}"):
                values[entry.text("name")] = entry._value(find_file, 0)
        return values

    def _value(self, find_file: Callable[[str], object], depth: int) -> Any:
        kind = self.text("type")
        value = typed(kind, self.raw.get("value", ""))
        if depth > MAX_DEPTH:
            raise LevelError(f"its nesting is past the limit of {MAX_DEPTH}.")
        if kind == "list":
            return [Fields(item)._value(find_file, depth + 1) for item in _listed(value)]
        if kind == "file":
            return find_file(str(value)) if value else None
        if kind == "object":
            return ObjectId(value)
        return as_color(value) if kind == "color" else _unshared(value)


def _unshared(value: Any) -> Any:
    """A game may change a class's members, and the file may be read into another level."""
    try:
        return copy.deepcopy(value) if isinstance(value, dict) else value
    except RecursionError:
        raise LevelError(f"its nesting is past the limit of {MAX_DEPTH}.") from None


def _listed(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise _expected("a list", value)
    return value
