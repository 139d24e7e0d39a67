"""The arithmetic that a stored value comes from, as far as it gives an int for ints."""

import operator
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

from numba.core import ir
from numba.core.ir_utils import find_const, get_definition, guard

from ecs_dino.jit.user_code.overflow import GROWING

_REMAINDERS = operator.mod, operator.imod
_WHOLE = *GROWING, *_REMAINDERS, operator.floordiv, operator.ifloordiv, operator.neg


class Term(NamedTuple):
    """One value among the terms of another.

    Attributes:
        parts: The places of the terms that it is made from.
        is_choice: Whether it is one of those, chosen by `max` or `min`.
        attribute: Its name, if it is read from its only part.
    """

    parts: tuple[int, ...]
    is_choice: bool
    attribute: str


def terms_of(code: Any, variable: Any) -> tuple[list[Any], tuple[Term, ...]]:
    """The variables that one is made from, itself first, and a Term for each."""
    found = list(_walk(code, variable, lambda *_: False))
    places = {each.name: place for place, (each, _) in enumerate(found)}
    terms = tuple(
        Term(
            tuple(places[part.name] for part in _parts(code, definition)),
            _calls(code, definition, max, min),
            definition.attr if _operation(definition) == "getattr" else "",
        )
        for _, definition in found
    )
    return [each for each, _ in found], terms


def must_not_wrap(code: Any, variable: Any) -> Iterator[Any]:
    """The expressions whose overflow would make a variable wrong. A hash may rely on wrapping."""
    for _, definition in _walk(code, variable, _is_mask):
        if _operation(definition).endswith("binop") and definition.fn in GROWING:
            yield definition


def constant(code: Any, variable: Any) -> Any:
    """The value of a global, or of an attribute of one. None for anything else."""
    definition = guard(get_definition, code, variable)
    if isinstance(definition, ir.Global | ir.FreeVar):
        return definition.value
    if _operation(definition) == "getattr":
        owner = constant(code, definition.value)
        return getattr(owner, definition.attr, None) if isinstance(owner, ModuleType) else None
    return None


def _walk(code: Any, first: Any, stops_at: Callable[[Any, Any], bool]) -> Iterator[tuple[Any, Any]]:
    """Each variable comes with its definition, or None if it has several."""
    waiting, seen = [first], set()
    while waiting:
        if (each := waiting.pop()).name not in seen:
            seen.add(each.name)
            yield each, (definition := guard(get_definition, code, each))
            if not stops_at(code, definition):
                waiting += _parts(code, definition)


def _parts(code: Any, definition: Any) -> list[Any]:
    if _calls(code, definition, abs, max, min):
        return list(definition.args)
    if (operation := _operation(definition)) == "getattr":
        is_of_parameter = isinstance(guard(get_definition, code, definition.value), ir.Arg)
        return [definition.value] if is_of_parameter else []
    is_whole = operation in ("binop", "inplace_binop", "unary") and definition.fn in _WHOLE
    return definition.list_vars() if is_whole else []


def _operation(definition: Any) -> str:
    return definition.op if isinstance(definition, ir.Expr) else ""


def _calls(code: Any, definition: Any, *functions: Any) -> bool:
    is_call = _operation(definition) == "call"
    return is_call and any(constant(code, definition.func) is each for each in functions)


def _is_mask(code: Any, definition: Any) -> bool:
    """Whether it is `%` by a power of two, whose result is right even after a wrap."""
    if not (_operation(definition).endswith("binop") and definition.fn in _REMAINDERS):
        return False
    modulus = guard(find_const, code, definition.rhs) or constant(code, definition.rhs)
    return isinstance(modulus, int) and modulus.bit_count() == 1
