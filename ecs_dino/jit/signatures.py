"""The types that compiled code takes and gives, described without numba."""

import enum
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from ecs_dino.jit.records import Rows


class ArrayKind(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int
    is_contiguous: bool = True
    is_writable: bool = True


class TupleKind(NamedTuple):
    items: tuple["Kind", ...]
    named: type | None = None  # The class of a NamedTuple.


# A class is bool, int, float, NoneType or an enum.
Kind = ArrayKind | TupleKind | type


class Signature(NamedTuple):
    parameters: TupleKind
    result: Kind


def signature_of(function: Callable[..., Any]) -> Signature:
    hints = inspect.get_annotations(function)
    kinds = []
    for name in (*function.__code__.co_varnames[: function.__code__.co_argcount], "return"):
        try:
            kinds.append(_declared(hints[name]))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise TypeError(
                f"Kernel {function.__name__}: annotate `{name}` with bool, int, float, Rows[...], "
                "Array1[...] to Array3[...], or a tuple or a NamedTuple of those."
            ) from None
    return Signature(TupleKind(tuple(kinds[:-1])), kinds[-1])


@functools.cache
def _declared(hint: Any) -> Kind:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint in (bool, int, float, None):
        return hint or type(None)
    if origin is Rows:
        [row] = arguments  # A Record, or a component.
        return ArrayKind(getattr(row, "_layout", row).dtype, 1)
    if origin is np.ndarray and Any not in get_args(arguments[1]):
        shape, dtype = arguments
        [scalar] = get_args(dtype)
        return ArrayKind(np.dtype(scalar), len(get_args(shape)))
    if origin is tuple:
        return TupleKind(tuple(map(_declared, arguments)))
    fields = map(get_type_hints(origin).__getitem__, origin._fields)
    filled = (each[arguments] if getattr(each, "__parameters__", ()) else each for each in fields)
    return TupleKind(tuple(map(_declared, filled)), origin)


def kind_of(value: Any) -> Kind:
    if isinstance(value, np.ndarray):
        return ArrayKind(value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable)
    if isinstance(value, tuple):
        named = type(value) if hasattr(value, "_fields") else None
        return TupleKind(tuple(map(kind_of, value)), named)
    if isinstance(value, enum.Enum) and not isinstance(value, enum.IntFlag):
        return type(value)
    value = value.item() if isinstance(value, np.generic) else value
    return next((kind for kind in (bool, int, float) if isinstance(value, kind)), type(value))


def arrays_in(kind: Kind) -> Iterator[ArrayKind]:
    if isinstance(kind, ArrayKind):
        yield kind
    elif isinstance(kind, TupleKind):
        for item in kind.items:
            yield from arrays_in(item)


def described(kind: Kind) -> str:
    """All that the code depends on, in the same words for any Python and any numpy."""
    if isinstance(kind, ArrayKind):
        return f"{_layout(kind.dtype)}{kind[1:]}"
    if isinstance(kind, TupleKind):
        return f"{getattr(kind.named, '_fields', '')}({', '.join(map(described, kind.items))})"
    if issubclass(kind, enum.Enum):
        return str([(member.name, member.value) for member in kind])
    return kind.__name__


@functools.cache
def _layout(dtype: np.dtype[Any]) -> str:
    fields = [
        (name, _layout(field.base), field.shape, offset)
        for name, (field, offset, *_) in (dtype.fields or {}).items()
    ]
    return f"{dtype.str}{fields or ''}"
