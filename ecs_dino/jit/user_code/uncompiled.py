"""Methods that stay plain Python when compiled code calls them."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_args, get_origin

from ecs_dino.jit.deferred import annotations_of, signature
from ecs_dino.jit.user_code.access import MOST_RESULTS, CannotCompile, Reference, call_python

_F = TypeVar("_F", bound=Callable[..., Any])
_STUB = """\
def {name}({parameters}):
    _run = {first}.run_
    _call_python(_run, _run.host, "call", (_function, ({names},)))
    return {result}
"""


def uncompiled(method: _F) -> _F:
    """Let a compiled system call this method as plain Python, as for a sound or a list.

    It takes numbers, strings, tuples, components and the world. It returns None, or what its
    annotation says: a float, an int, a bool or a tuple of those. It cannot spawn, despawn, add or
    remove. It may also be a function whose first parameter is the world or a component.
    """
    if not inspect.isfunction(method) or not method.__code__.co_argcount:
        raise TypeError(f"@uncompiled goes on a method, got {method!r}.")
    vars(method)["_is_uncompiled"] = True
    return method


def is_uncompiled(function: Any) -> bool:
    return hasattr(function, "_is_uncompiled")


@functools.lru_cache(maxsize=1024)
def result_of(function: Callable[..., Any]) -> Any:
    """None, float, int, bool, or a tuple of the last three."""
    hint = annotations_of(function).get("return")
    hint = eval(hint, function.__globals__) if isinstance(hint, str) else hint
    kinds = get_args(hint) if get_origin(hint) is tuple else (hint,)
    if hint is not None and not (set(kinds) <= {float, int, bool} and len(kinds) <= MOST_RESULTS):
        raise CannotCompile(
            f"{function.__name__} must return None, a number or a tuple of up to {MOST_RESULTS}"
        )
    return kinds if get_origin(hint) is tuple else hint


@functools.lru_cache(maxsize=1024)
def stub_for(function: Callable[..., Any]) -> Callable[..., Any]:
    """What is compiled in its place."""
    parameters = list(signature(function).parameters.values())
    if any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in parameters):
        raise CannotCompile(f"{function.__name__} has a * or a / among its parameters")
    names, result = ", ".join(each.name for each in parameters), result_of(function)
    values = list(_readers(result if isinstance(result, tuple) else filter(None, [result])))
    source = _STUB.format(
        name=function.__name__, parameters=names, first=parameters[0].name, names=names,
        result=f"({', '.join(values)},)" if isinstance(result, tuple) else "".join(values),
    )  # fmt: skip
    scope = {"__name__": __name__, "_call_python": call_python, "_function": Reference(0, function)}
    exec(source, scope)
    stub: Any = scope[function.__name__]
    stub.__defaults__, stub.source = function.__defaults__, source
    return stub  # type: ignore[no-any-return]


def _readers(kinds: Any) -> Iterator[str]:
    for n, kind in enumerate(kinds):
        cell = f"_run.float_results[{n}]" if kind is float else f"_run.int_results[{n}]"
        yield f"{cell} != 0" if kind is bool else cell
