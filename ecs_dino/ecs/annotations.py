"""Annotations that are written as text."""

from collections.abc import Mapping
from typing import Any

from ecs_dino.jit.deferred import as_written


def resolved(hint: Any, global_names: dict[str, Any], local_names: Mapping[str, Any]) -> Any:
    """What an annotation names, or its text if that is not defined yet.

    `typing.get_type_hints` would fail for all of them if one is not.
    """
    hint = as_written(hint)
    try:
        for _ in range(2):  # Quoted, under `from __future__ import annotations`.
            hint = eval(hint, global_names, local_names) if isinstance(hint, str) else hint
    except (NameError, AttributeError, SyntaxError, TypeError):
        pass
    return hint
