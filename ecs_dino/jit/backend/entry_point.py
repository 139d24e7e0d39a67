"""Writes the function through which CPython calls compiled code. `calling` is its other half.

It checks and unpacks the arguments, calls the code, and boxes the result. Arguments that do not
fit go to `on_mismatch`. numba's own would need numba's runtime, and takes 20 times as long.
"""

import enum
from typing import Any

from llvmlite import ir
from numba.core import callconv, cgutils

from ecs_dino.jit.backend.numba_types import numba_type
from ecs_dino.jit.calling import API, OBJECTS, ArrayFields
from ecs_dino.jit.signatures import ArrayKind, Kind, Signature, TupleKind
from ecs_dino.jit.targets import Target

_POINTER, _VOID, _DOUBLE = cgutils.voidptr_t, ir.VoidType(), ir.DoubleType()
_BOOL, _INT, _INT64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_NULL = _POINTER(None)
_C_CONTIGUOUS, _ALIGNED, _PY_EQ = 0x1, 0x100, 2


def entry_point(compiled: Any, signature: Signature, symbol: str, target: Target) -> Any:
    """An LLVM module, to link with that of `compiled`, one of numba's results."""
    if list(callconv.excinfo_t.elements[:2]) != [_POINTER, _INT]:
        raise RuntimeError("This numba passes exceptions in a way that ecs_dino does not know.")
    module = compiled.target_context.create_module(symbol)
    fits = _ArrayCheck(module, target).function
    entry = _EntryPoint(module, symbol, target, compiled.target_context, fits)
    entry.write(compiled, signature)
    return module


class _Function:
    """Writes an LLVM function that can read objects, and call Python through the table."""

    table: Any

    def __init__(self, module: Any, name: str, kind: Any, target: Target) -> None:
        self.function, self.header = ir.Function(module, kind, name), target.object_header
        self.word, self.size = target.word, ir.IntType(8 * target.word)  # That is Py_ssize_t.
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.mismatch = self.function.append_basic_block()

    def require(self, condition: Any) -> None:
        passed = self.function.append_basic_block()
        self.builder.cbranch(condition, passed, self.mismatch).set_weights([99, 1])
        self.builder.position_at_end(passed)

    def equal(self, a: Any, b: Any) -> Any:
        return self.builder.icmp_unsigned("==", a, a.type(b) if isinstance(b, int) else b)

    def at(self, address: Any, offset: int, kind: Any = _POINTER) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [_INT64(offset)]), kind.as_pointer())

    def load(self, address: Any, offset: int, kind: Any = _POINTER) -> Any:
        return self.builder.load(self.at(address, offset, kind))

    def field(self, array: Any, name: str, kind: Any = _POINTER) -> Any:
        words = [each[0] for each in ArrayFields._fields_].index(name)  # Each field takes one.
        return self.load(array, self.header + words * self.word, kind)

    def known(self, name: str) -> Any:
        return self.load(self.table, self.word * (*API, *OBJECTS).index(name))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in arguments])
        function = self.builder.bitcast(self.known(name), kind.as_pointer())
        return self.builder.call(function, arguments)


class _ArrayCheck(_Function):
    """Whether an object is an array with the given rank and flags, and the dtype in a slot."""

    def __init__(self, module: Any, target: Target) -> None:
        kind = ir.FunctionType(_BOOL, [_POINTER, _POINTER, _POINTER.as_pointer(), _INT, _INT])
        super().__init__(module, "ecs_dino_fits", kind, target)
        self.function.attributes.add("noinline")
        builder, (self.table, array, slot, ndim, flags) = self.builder, self.function.args
        its_type, ndarray = self.load(array, self.header - self.word), self.known("ndarray")
        with builder.if_then(builder.not_(self.equal(its_type, ndarray)), likely=False):
            self.require(self.equal(self.call("PyType_IsSubtype", _INT, its_type, ndarray), 1))
        self.require(self.equal(self.field(array, "ndim", _INT), ndim))
        self.require(self.equal(builder.and_(self.field(array, "flags", _INT), flags), flags))
        has, wanted = self.field(array, "dtype"), builder.load(slot)
        with builder.if_then(builder.not_(self.equal(has, wanted)), likely=False):
            is_equal = self.call("PyObject_RichCompareBool", _INT, has, wanted, _INT(_PY_EQ))
            self.require(self.equal(is_equal, 1))
            # Comparing is slow, and the next call will most likely bring this very object.
            self.call("Py_IncRef", _VOID, has)
            self.call("Py_DecRef", _VOID, builder.load(slot))
            builder.store(has, slot)
        builder.ret(_BOOL(1))
        builder.position_at_end(self.mismatch)
        builder.ret(_BOOL(0))


class _EntryPoint(_Function):
    """`PyObject *symbol(PyObject *table, PyObject **arguments, Py_ssize_t count)`"""

    def __init__(self, module: Any, symbol: str, target: Target, context: Any, fits: Any) -> None:
        kind = ir.FunctionType(_POINTER, [_POINTER, _POINTER, ir.IntType(8 * target.word)])
        super().__init__(module, symbol, kind, target)
        self.context, self.fits = context, fits
        self.table = self.field(self.function.args[0], "data")
        self.next_dtype = len(API) + len(OBJECTS)

    def write(self, compiled: Any, signature: Signature) -> None:
        builder, (_, arguments, count) = self.builder, self.function.args
        kinds, types = signature.parameters.items, compiled.signature
        self.require(self.equal(count, len(kinds)))
        values = [
            self.unbox(self.load(arguments, self.word * n), kind) for n, kind in enumerate(kinds)
        ]
        with builder.if_then(cgutils.is_not_null(builder, self.call("PyErr_Occurred", _POINTER))):
            builder.ret(_NULL)
        inner = self.context.declare_function(builder.module, compiled.fndesc)
        status, result = self.context.call_conv.call_function(
            builder, inner, types.return_type, types.args, values
        )
        with builder.if_then(status.is_error, likely=False):
            self.pass_on_error(status)
        builder.ret(self.box(result, signature.result))
        builder.position_at_end(self.mismatch)
        self.call("PyErr_Clear", _VOID)
        builder.ret(self.call_back("on_mismatch", arguments, count))

    def call_back(self, name: str, arguments: Any, count: Any) -> Any:
        return self.call("PyObject_Vectorcall", _POINTER, self.known(name), arguments, count, _NULL)

    def pass_on_error(self, status: Any) -> None:
        builder = self.builder
        with builder.if_then(status.is_user_exc):
            details = builder.load(status.excinfoptr)
            start, size = (builder.extract_value(details, n) for n in (0, 1))
            size = builder.sext(size, self.size)
            pickled = self.call("PyBytes_FromStringAndSize", _POINTER, start, size)
            with builder.if_then(cgutils.is_not_null(builder, pickled)):
                self.call_back(
                    "on_raise", cgutils.alloca_once_value(builder, pickled), self.size(1)
                )
                self.call("Py_DecRef", _VOID, pickled)
        builder.ret(_NULL)

    def unbox(self, value: Any, kind: Kind) -> Any:
        """A number that cannot be read leaves an error set, which is looked for at the end."""
        if isinstance(kind, ArrayKind):
            return self.unbox_array(value, kind)
        if isinstance(kind, TupleKind):
            self.require(self.equal(self.call("PyTuple_Size", self.size, value), len(kind.items)))
            items = [
                self.unbox(self.call("PyTuple_GetItem", _POINTER, value, self.size(n)), item)
                for n, item in enumerate(kind.items)
            ]
            return self.context.make_tuple(self.builder, numba_type(kind), items)
        if issubclass(kind, enum.Enum):
            code = self.call("PyObject_GetAttr", _POINTER, value, self.known("value"))
            self.require(cgutils.is_not_null(self.builder, code))
            number = self.unbox(code, int)
            self.call("Py_DecRef", _VOID, code)
            return number
        if kind is bool:
            return self.equal(self.call("PyObject_IsTrue", _INT, value), 1)
        if kind is int:
            return self.call("PyLong_AsLongLong", _INT64, value)
        if kind is float:
            return self.call("PyFloat_AsDouble", _DOUBLE, value)
        return self.context.get_dummy_value()

    def unbox_array(self, value: Any, kind: ArrayKind) -> Any:
        slot, self.next_dtype = (
            self.at(self.table, self.word * self.next_dtype),
            self.next_dtype + 1,
        )
        flags = _INT(_ALIGNED | _C_CONTIGUOUS * kind.is_contiguous)
        self.require(
            self.builder.call(self.fits, [self.table, value, slot, _INT(kind.ndim), flags])
        )
        array = self.context.make_array(numba_type(kind))(self.context, self.builder)
        shape, strides = (
            [self.extent(self.field(value, name), axis) for axis in range(kind.ndim)]
            for name in ("shape", "strides")
        )
        data = self.builder.bitcast(self.field(value, "data"), array.data.type)
        self.context.populate_array(
            array, data=data, shape=shape, strides=strides,
            itemsize=kind.dtype.itemsize, meminfo=None,
        )  # fmt: skip
        return array._getvalue()

    def extent(self, extents: Any, axis: int) -> Any:
        return self.builder.sext(self.load(extents, self.word * axis, self.size), _INT64)

    def box(self, value: Any, kind: Kind) -> Any:
        if isinstance(kind, TupleKind):
            boxed = self.call("PyTuple_New", _POINTER, self.size(len(kind.items)))
            with self.builder.if_then(cgutils.is_not_null(self.builder, boxed)):
                for n, item in enumerate(kind.items):
                    part = self.box(self.builder.extract_value(value, n), item)
                    self.call("PyTuple_SetItem", _INT, boxed, self.size(n), part)
            return boxed
        if kind is bool:
            return self.call("PyBool_FromLong", _POINTER, self.builder.zext(value, self.size))
        if kind is int:
            return self.call("PyLong_FromLongLong", _POINTER, value)
        if kind is float:
            return self.call("PyFloat_FromDouble", _POINTER, value)
        if kind is not type(None):
            raise TypeError("A kernel can return only numbers, or a tuple of them.")
        self.call("Py_IncRef", _VOID, self.known("None"))
        return self.known("None")
