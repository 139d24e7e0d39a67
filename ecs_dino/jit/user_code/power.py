"""`**`, as Python computes it."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def power(typing: Any, base: Any, exponent: Any) -> Any:
    """`base ** exponent`. LLVM would make a product or a root of it, which rounds otherwise."""
    if not (isinstance(base, types.Number) and isinstance(exponent, types.Number)):
        return None
    if isinstance(base, types.Integer) and isinstance(exponent, types.Integer):

        def whole(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return context.compile_internal(builder, _whole_power, signature, values)

        return types.int64(types.int64, types.int64), whole

    def real(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "pow")
        function.attributes.add("nobuiltin")
        result = builder.call(function, values)
        checked = types.float64(*[types.float64] * 3)
        return context.compile_internal(builder, _checked_power, checked, (*values, result))

    return types.float64(types.float64, types.float64), real


def _checked_power(base: float, exponent: float, result: float) -> float:
    if not math.isfinite(result) and math.isfinite(base) and math.isfinite(exponent):
        if base == 0:
            raise ZeroDivisionError("0.0 to a negative power")
        if math.isnan(result):
            raise ValueError("a negative number to a fractional power is not a real number")
        raise OverflowError("the result of a power is too large for a float")
    return result


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("compiled code cannot raise an int to a negative power; make it a float")
    return int(base**exponent)
