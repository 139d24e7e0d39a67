"""Our helpers and kinds, as numba knows them."""

import enum
from typing import Any

import numba
from numba import types
from numba.extending import typeof_impl

from ecs_dino.jit.backend.numba_tuning import compile_helper
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.signatures import ArrayKind, Kind, TupleKind

_SCALARS = {bool: types.boolean, int: types.int64, float: types.float64, type(None): types.none}
_OPTIONS = {"error_model": "numpy", "no_rewrites": True}


def dispatcher(helper: Helper, **options: Any) -> Any:
    """numba's own object for the function. It is made once, and with the options given then."""
    if "dispatcher" not in vars(helper):
        # Left unset, forceinline is inherited from an inlined caller, which triples the compile.
        vars(helper)["dispatcher"] = compile_helper(
            helper.py_func, forceinline=helper.is_inlined, _nrt=False,
            no_cpython_wrapper=True, no_cfunc_wrapper=True, **(options or _OPTIONS),
        )  # fmt: skip
    return vars(helper)["dispatcher"]


typeof_impl.register(Helper)(lambda helper, context: types.Dispatcher(dispatcher(helper)))


def numba_type(kind: Kind) -> Any:
    if isinstance(kind, ArrayKind):
        layout = "C" if kind.is_contiguous else "A"
        return types.Array(numba.from_dtype(kind.dtype), kind.ndim, layout, not kind.is_writable)
    if isinstance(kind, TupleKind):
        return types.BaseTuple.from_types([numba_type(item) for item in kind.items], kind.named)
    return numba.typeof(next(iter(kind))) if issubclass(kind, enum.Enum) else _SCALARS[kind]
