"""How the functions of a `GameEnv` reach another process."""

import functools
import inspect
import io
import pickle
import sys
from typing import Any, Self

import cloudpickle

from ecs_dino import System


class Maker(functools.partial[Any]):
    """An entry point whose pickle names the main script's classes, and does not copy them.

    Gymnasium would send copies. A component's class cannot be copied, and a `@system` goes by name,
    so it would look for the classes of the other process's own run of the script.
    """

    def __reduce__(self) -> Any:
        if not any(map(_is_the_scripts_own, vars(sys.modules["__main__"]).values())):
            return functools.partial, (self.func, *self.args)
        _Pickler(file := io.BytesIO()).dump(functools.partial(self.func, *self.args))
        return pickle.loads, (file.getvalue(),)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        is_scripts = isinstance(value, type) and value.__module__ == "__main__"
        if is_scripts and (_is_the_scripts_own(value) or _is_at_top_level(value)):
            return NotImplemented  # Which leaves it to pickle, and so to its name.
        return super().reducer_override(value)


def _is_the_scripts_own(value: Any) -> bool:
    """Whether it is a `@component` or a `@system` of the main script."""
    is_component = isinstance(value, type) and hasattr(value, "_layout")
    is_system = isinstance(value, System) and hasattr(value, "__wrapped__")
    return (is_component or is_system) and value.__module__ == "__main__"


def _is_at_top_level(kind: type) -> bool:
    """Not under `if __name__ == "__main__":`, which the other process skips, nor in a notebook."""
    try:
        return not inspect.getsource(kind)[0].isspace()
    except (OSError, TypeError):
        return False
