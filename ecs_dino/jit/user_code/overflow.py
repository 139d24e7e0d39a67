"""Checks of int arithmetic, which has 64 bits in compiled code and no limit in Python."""

import functools
import operator
from typing import Any

from numba import types
from numba.extending import intrinsic

_MESSAGE = "an int grew past the 64 bits that it has in compiled code; make it a float"
# Each operator that can overflow, with the method of LLVM's builder that tells.
GROWING = {
    **dict.fromkeys((operator.add, operator.iadd), "sadd_with_overflow"),
    **dict.fromkeys((operator.sub, operator.isub), "ssub_with_overflow"),
    **dict.fromkeys((operator.mul, operator.imul), "smul_with_overflow"),
    **dict.fromkeys((operator.pow, operator.ipow), ""),
}


@functools.cache
def overflow_checker(method: str) -> Any:
    """A function of an operator's two operands. For any but ints, it compiles to nothing."""

    def check(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if all(isinstance(each, types.Integer) and each.signed for each in signature.args):
            a, b = (
                context.cast(builder, *each, types.int64)
                for each in zip(values, signature.args, strict=True)
            )
            if method:
                is_over = builder.extract_value(getattr(builder, method)(a, b), 1)
            else:
                asked = types.boolean(types.int64, types.int64)
                is_over = context.compile_internal(builder, _power_overflows, asked, (a, b))
            with builder.if_then(is_over, likely=False):
                context.call_conv.return_user_exc(builder, OverflowError, (_MESSAGE,))
        return context.get_dummy_value()

    return intrinsic(lambda _, a, b: (types.none(a, b), check))


def _power_overflows(base: int, exponent: int) -> bool:
    return bool(abs(float(base)) ** float(exponent) >= 2.0**63)
