"""Arithmetic on four floats at once, and a hint to fetch a row early. Only kernels can call these.

LLVM vectorises no loop that writes through an index, and the solver does little else. Each lane
gets exactly the result of the same scalar arithmetic, on any processor.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Annotated, Any, Protocol, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ecs_dino.jit.compiler import inlined
from ecs_dino.jit.records import CACHE_LINE, Array, Record, Rows

WIDTH = 4
AHEAD = 16  # Turns of a loop between a prefetch and its use.
Floats = Annotated[Array, (np.float64, WIDTH)]  # Fields of a Record, with a value for each lane.
Indices = Annotated[Array, (np.uint32, WIDTH)]


class Vector(Record):
    x: float
    y: float


class Float4(Protocol):
    """Four floats in a register. A float on the right of an operator counts for every lane."""

    def __add__(self, other: "Float4 | float") -> "Float4": ...
    def __sub__(self, other: "Float4 | float") -> "Float4": ...
    def __mul__(self, other: "Float4 | float") -> "Float4": ...
    def __truediv__(self, other: "Float4 | float") -> "Float4": ...
    def __neg__(self) -> "Float4": ...


class _Float4Type(types.Type):  # type: ignore[misc]
    pass


_F = TypeVar("_F", bound=Callable[..., Any])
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

    def vectors(self) -> list[Any]:
        """The address of each lane's Vector."""
        builder, (rows, indices, *_) = self.builder, self.arguments
        rows = builder.bitcast(rows, _TWO.as_pointer())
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


def _builtin(result: Any, emit: Callable[[_Emitter], Any]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        _define(function, result, emit)
        return function

    return decorate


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


@_builtin(_FLOAT4, lambda e: e.builder.load(e.four_at(e.arguments[0]), align=8))
def load(field: Array) -> Float4:
    raise NotImplementedError


@_builtin(_FLOAT4, lambda e: e.lanes()[0])
def repeated(value: float) -> Float4:
    raise NotImplementedError


@_builtin(types.none, lambda e: e.builder.store(e.arguments[1], e.four_at(e.arguments[0]), align=8))
def store(field: Array, value: Float4) -> None:
    raise NotImplementedError


@_builtin(_FLOAT4, lambda e: _extreme(e, ">"))
def maximum(a: Float4, b: Float4 | float) -> Float4:
    raise NotImplementedError


@_builtin(_FLOAT4, lambda e: _extreme(e, "<"))
def minimum(a: Float4, b: Float4 | float) -> Float4:
    raise NotImplementedError


@_builtin(_FLOAT4, _sqrt)
def sqrt(a: Float4) -> Float4:
    raise NotImplementedError


@_builtin(types.boolean, _any_positive)
def any_positive(a: Float4) -> bool:
    raise NotImplementedError


@_builtin(types.boolean, _meet)
def meet(a: Any, b: Any) -> bool:
    """Whether two rows that start with x0, y0, x1 and y1 overlap or touch."""
    raise NotImplementedError


@_builtin(_FLOAT4, _where_positive)
def where_positive(test: Float4, then: Float4, otherwise: Float4) -> Float4:
    raise NotImplementedError


@_builtin(types.UniTuple(_FLOAT4, 2), _gather)
def gather(vectors: Rows[Any], rows: Array) -> tuple[Float4, Float4]:
    """The x and the y of four Vectors, or of other rows of two floats."""
    raise NotImplementedError


@_builtin(types.none, _scatter)
def scatter(vectors: Rows[Vector], rows: Array, x: Float4, y: Float4) -> None:
    raise NotImplementedError


@_builtin(types.none, _prefetch)
def prefetch(rows: Rows[Any], row: int, line: int) -> None:
    """Start to load one 64-byte line of a row. A row past the end is harmless."""
    raise NotImplementedError


@inlined
def ahead(n: int, count: int) -> np.uint64:
    """The turn of a loop to prefetch for, in turn `n` of `count`."""
    return np.uint64(min(n + AHEAD, count - 1))
