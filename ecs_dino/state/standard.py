"""The standard library's values that never change, as plain arguments that make them again."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

_AS_TEXT: Callable[[Any], Sequence[Any]] = lambda value: [str(value)]  # noqa: E731
_AS_PATH: Callable[[Any], Sequence[Any]] = lambda value: [value.as_posix()]  # noqa: E731
# By name, so that no module is imported until a game or a save has one of its values.
_ARGUMENTS: dict[str, Callable[[Any], Sequence[Any]]] = {
    "builtins.range": lambda value: [value.start, value.stop, value.step],
    "datetime.date": _AS_TEXT,
    "datetime.datetime": _AS_TEXT,
    "datetime.time": _AS_TEXT,
    "datetime.timedelta": lambda value: [value.days, value.seconds, value.microseconds],
    "decimal.Decimal": _AS_TEXT,
    "fractions.Fraction": lambda value: [value.numerator, value.denominator],
    "pathlib.Path": _AS_PATH,
    "pathlib.PurePosixPath": _AS_PATH,
    "pathlib.PureWindowsPath": _AS_PATH,
    "uuid.UUID": _AS_TEXT,
}


def _name(kind: type) -> str:
    own = "Path" if kind.__name__ in ("PosixPath", "WindowsPath") else kind.__name__
    return f"{kind.__module__.partition('.')[0]}.{own}"


def knows(kind: type) -> bool:
    return _name(kind) in _ARGUMENTS


def entry(value: Any) -> list[Any]:
    name = _name(type(value))
    return ["standard", name, *_ARGUMENTS[name](value)]


def made(name: str, arguments: list[Any]) -> Any:
    if name not in _ARGUMENTS:
        raise ValueError(f"{name!r:.60} is not a class that can be saved")
    module, own = name.split(".")
    kind = getattr(importlib.import_module(module), own)
    if own == "Fraction":  # Text such as "1e999999999" would take for ever.
        arguments = [int(each) for each in arguments]
    return getattr(kind, "fromisoformat", kind)(*arguments)
