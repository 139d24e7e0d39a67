"""What newer Pythons evaluate late: annotations since 3.14, and `lazy import` since 3.15."""

import inspect
import sys
import types
from collections.abc import Callable
from typing import Any, ForwardRef

if sys.version_info >= (3, 14):
    from annotationlib import Format

    _FOR_ANNOTATIONS: dict[str, Any] = {"format": Format.FORWARDREF}
    _FOR_SIGNATURES: dict[str, Any] = {"annotation_format": Format.FORWARDREF}
else:
    _FOR_ANNOTATIONS: dict[str, Any] = {}
    _FOR_SIGNATURES: dict[str, Any] = {}


def as_written(hint: Any) -> Any:
    """An annotation that names something undefined becomes text, as if it had been quoted."""
    return hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint


def annotations_of(owner: Any) -> dict[str, Any]:
    hints = inspect.get_annotations(owner, **_FOR_ANNOTATIONS)
    return {name: as_written(hint) for name, hint in hints.items()}


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """As `inspect.signature`, but an annotation may name something undefined."""
    return inspect.signature(function, **_FOR_SIGNATURES)


def finish_import(names: dict[str, Any], name: str) -> None:
    """If a global is a lazy import, replace it as its first use in Python would."""
    if isinstance(names.get(name), getattr(types, "LazyImportType", ())):
        names[name] = names[name].resolve()
