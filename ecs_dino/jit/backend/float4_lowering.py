"""The LLVM code of each operation in `float4`."""

import inspect
import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ecs_dino.jit import float4
from ecs_dino.jit.float4 import WIDTH
from ecs_dino.jit.records import CACHE_LINE


class _Float4Type(types.Type):  # type: ignore[misc]
    pass


_FLOAT4, _INDEX = _Float4Type("Float4"), ir.IntType(32)
_FOUR, _TWO = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.DoubleType(), 2)
_BITS, _ZEROS = ir.IntType(WIDTH), _FOUR([0.0] * WIDTH)
register_model(_Float4Type)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FOUR))


class _Emitter:
    """Writes the LLVM code of one call. Arrays among `arguments` have become their addresses."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.arguments, self.lengths = list(values), {}
        for n, kind in enumerate(signature.args):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, values[n])
                self.arguments[n] = array.data
                self.lengths[n] = builder.extract_value(array.shape, 0)

    def shuffle(self, a: Any, b: Any, *picks: int) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_INDEX, len(picks))(list(picks)))

    def lanes(self) -> list[Any]:
        """The arguments, with each float repeated across the lanes."""
        return [value if value.type == _FOUR else self._repeat(value) for value in self.arguments]

    def _repeat(self, value: Any) -> Any:
        first = self.builder.insert_element(_FOUR(ir.Undefined), value, _INDEX(0))
        return self.shuffle(first, first, 0, 0, 0, 0)

    def four_at(self, address: Any) -> Any:
        return self.builder.bitcast(address, _FOUR.as_pointer())

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)

    def vectors(self, kind: Any = _TWO) -> list[Any]:
        """The address of each lane's row."""
        builder, (rows, indices, *_) = self.builder, self.arguments
        rows = builder.bitcast(rows, kind.as_pointer())
        picked = [builder.load(builder.gep(indices, [_INDEX(lane)])) for lane in range(WIDTH)]
        picked = [builder.zext(row, cgutils.intp_t) for row in picked]
        if self.context.enable_boundscheck:
            for row in picked:
                cgutils.do_boundscheck(self.context, builder, row, self.lengths[0])
        return [builder.gep(rows, [row]) for row in picked]

    def bits(self, a: Any, relation: str, b: Any) -> Any:
        return self.builder.bitcast(self.builder.fcmp_ordered(relation, a, b), _BITS)

    def pick(self, a: Any, relation: str, b: Any, then: Any, otherwise: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(relation, a, b), then, otherwise)


def _define(function: Any, result: Any, emit: Callable[[_Emitter], Any], *kinds: Any) -> None:
    """`overload` would do the same, but compile a function for each use."""

    def typer(*arguments: Any) -> Any:
        return result if not kinds or arguments[0] == _FLOAT4 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = emit(_Emitter(context, builder, signature, values))
        if isinstance(result, types.UniTuple):
            return context.make_tuple(builder, result, value)
        return context.get_dummy_value() if result == types.none else value

    cast(Any, typer).pysig = inspect.signature(function)
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *kinds or [types.VarArg(types.Any)])(lower)


_define(operator.add, _FLOAT4, lambda e: e.builder.fadd(*e.lanes()), _FLOAT4, types.Any)
_define(operator.sub, _FLOAT4, lambda e: e.builder.fsub(*e.lanes()), _FLOAT4, types.Any)
_define(operator.mul, _FLOAT4, lambda e: e.builder.fmul(*e.lanes()), _FLOAT4, types.Any)
_define(operator.truediv, _FLOAT4, lambda e: e.builder.fdiv(*e.lanes()), _FLOAT4, types.Any)
_define(operator.neg, _FLOAT4, lambda e: e.builder.fneg(*e.lanes()), _FLOAT4)


def _extreme(e: _Emitter, relation: str) -> Any:
    a, b = e.lanes()
    return e.pick(b, relation, a, b, a)


def _where_positive(e: _Emitter) -> Any:
    test, then, otherwise = e.lanes()
    return e.pick(test, ">", _ZEROS, then, otherwise)


def _gather(e: _Emitter) -> Any:
    a, b, c, d = (e.builder.load(address, align=8) for address in e.vectors())
    even, odd = e.shuffle(a, c, 0, 1, 2, 3), e.shuffle(b, d, 0, 1, 2, 3)
    return e.shuffle(even, odd, 0, 4, 2, 6), e.shuffle(even, odd, 1, 5, 3, 7)


def _scatter(e: _Emitter) -> None:
    x, y = e.arguments[2:]
    for lane, address in enumerate(e.vectors()):
        e.builder.store(e.shuffle(x, y, lane, WIDTH + lane), address, align=8)


def _transposed(e: _Emitter, a: Any, b: Any, c: Any, d: Any) -> list[Any]:
    zipped = [[e.shuffle(*two, n, n + 4, n + 2, n + 6) for two in ((a, b), (c, d))] for n in (0, 1)]
    return [e.shuffle(*zipped[n % 2], *(k + n // 2 * 2 for k in (0, 1, 4, 5))) for n in range(4)]


def _gather_three(e: _Emitter) -> Any:
    return _transposed(e, *(e.builder.load(address, align=8) for address in e.vectors(_FOUR)))[:3]


def _scatter_three(e: _Emitter) -> None:
    x, y, z = e.arguments[2:]
    for row, address in zip(_transposed(e, x, y, z, _ZEROS), e.vectors(_FOUR), strict=True):
        e.builder.store(row, address, align=8)


def _total(e: _Emitter) -> Any:
    a, b, c, d = (e.builder.extract_element(e.arguments[0], _INDEX(n)) for n in range(WIDTH))
    return e.builder.fadd(e.builder.fadd(a, c), e.builder.fadd(b, d))


def _greatest(e: _Emitter) -> Any:
    most = e.arguments[0]
    for order in ((2, 3, 0, 1), (1, 0, 3, 2)):
        other = e.shuffle(most, most, *order)
        most = e.pick(other, ">", most, other, most)
    return e.builder.extract_element(most, _INDEX(0))


def _any_positive(e: _Emitter) -> Any:
    return e.builder.icmp_unsigned("!=", e.bits(e.arguments[0], ">", _ZEROS), _BITS(0))


def _meet(e: _Emitter) -> Any:
    a, b = (e.builder.load(e.four_at(row), align=8) for row in e.arguments)
    lows, highs = e.shuffle(a, b, 0, 1, 4, 5), e.shuffle(a, b, 6, 7, 2, 3)
    return e.builder.icmp_unsigned("==", e.bits(lows, "<=", highs), _BITS(-1))


def _sqrt(e: _Emitter) -> Any:
    return e.call("llvm.sqrt.v4f64", _FOUR, *e.lanes())


def _prefetch(e: _Emitter) -> None:
    builder, (rows, row, line) = e.builder, e.arguments
    row = row if row.type == cgutils.intp_t else builder.zext(row, cgutils.intp_t)
    # Fetching from unmapped memory does no harm, but takes a walk of the page tables.
    row = builder.select(builder.icmp_unsigned("<", row, e.lengths[0]), row, row.type(0))
    address = builder.bitcast(builder.gep(rows, [row]), cgutils.voidptr_t)
    address = builder.gep(address, [builder.mul(line, line.type(CACHE_LINE))])
    to_read, to_keep, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    e.call("llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, as_data)


_define(float4.load, _FLOAT4, lambda e: e.builder.load(e.four_at(e.arguments[0]), align=8))
_define(float4.repeated, _FLOAT4, lambda e: e.lanes()[0])
_define(
    float4.store,
    types.none,
    lambda e: e.builder.store(e.arguments[1], e.four_at(e.arguments[0]), align=8),
)
_define(float4.maximum, _FLOAT4, lambda e: _extreme(e, ">"))
_define(float4.minimum, _FLOAT4, lambda e: _extreme(e, "<"))
_define(float4.sqrt, _FLOAT4, _sqrt)
_define(float4.any_positive, types.boolean, _any_positive)
_define(float4.meet, types.boolean, _meet)
_define(float4.where_positive, _FLOAT4, _where_positive)
_define(float4.gather, types.UniTuple(_FLOAT4, 2), _gather)
_define(float4.scatter, types.none, _scatter)
_define(float4.gather_three, types.UniTuple(_FLOAT4, 3), _gather_three)
_define(float4.scatter_three, types.none, _scatter_three)
_define(float4.total, types.float64, _total)
_define(float4.greatest, types.float64, _greatest)
_define(float4.prefetch, types.none, _prefetch)
