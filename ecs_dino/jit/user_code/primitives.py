"""The LLVM code of each `Primitive`: calling Python, and making views and lists."""

import functools
import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    typeof_impl,
)

from ecs_dino.jit.calling import CALLBACK_API
from ecs_dino.jit.helpers import inlined
from ecs_dino.jit.user_code.access import Attribute, Construction, Primitive, Reference
from ecs_dino.jit.user_code.views import View, call_helper, refusal

_POINTER, _INT64 = cgutils.voidptr_t, ir.IntType(64)
_NUMBERS = {
    types.Boolean: ("PyBool_FromLong", types.int64),
    types.Integer: ("PyLong_FromLongLong", types.int64),
    types.Float: ("PyFloat_FromDouble", types.float64),
}
_OTHERS = types.NoneType, types.Omitted, types.EnumMember, types.UnicodeType, types.StringLiteral


class ReferenceType(types.Dummy):  # type: ignore[misc]
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        super().__init__(getattr(reference.value, "__name__", type(reference.value).__name__))

    @property
    def key(self) -> Any:
        return self.reference


class EntityList(types.IterableType):  # type: ignore[misc]
    """Unlike an array, it is true if it has anything in it."""

    array = types.Array(types.int64, 1, "C")
    iterator_type = types.ArrayIterator(array)


_LIST, _INTRINSICS = EntityList("list"), list[Any]()
register_model(ReferenceType)(models.OpaqueModel)
register_model(EntityList)(lambda m, kind: models.StructModel(m, kind, [("array", kind.array)]))
typeof_impl.register(Reference)(lambda reference, _: ReferenceType(reference))


@functools.cache
def _intrinsic_type(name: str, *settings: Any) -> Any:
    typed = globals()[f"_{name}"]
    made = intrinsic(prefer_literal=True)(typed(*settings) if settings else typed)
    _INTRINSICS.append(made)  # numba holds it weakly.
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(made)


typeof_impl.register(Primitive)(lambda each, _: _intrinsic_type(each.name, *each.settings))


def _number_of(typing: Any, reference: Any) -> Any:
    number = _referred(reference).number
    return types.int64(reference), lambda *_: _INT64(number)


def _referred(kind: Any) -> Reference:
    if not (isinstance(kind, ReferenceType) and isinstance(kind.reference.value, type)):
        raise refusal(f"it expected a component's class, got {types.unliteral(kind)}")
    return kind.reference


def _view_at(typing: Any, kind: Any, address: Any, run: Any) -> Any:
    reference = _referred(kind)
    if reference.spec is None:
        raise refusal(f"{kind} has no columns; put @component on its class")
    view = View(reference.spec, (numba.from_dtype(reference.dtype), run, types.Tuple(())))

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made = cgutils.create_struct_proxy(view)(context, builder)
        made.row_, made.run_ = builder.inttoptr(values[1], made.row_.type), values[2]
        return made._getvalue()

    return view(kind, types.int64, run), build


def _array_at(dtype: Any) -> Any:
    kind = types.Array(numba.from_dtype(dtype), 1, "C")

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, size = context.make_array(kind)(context, builder), cgutils.intp_t(dtype.itemsize)
        data = builder.inttoptr(values[0], array.data.type)
        context.populate_array(
            array, data=data, shape=[values[1]], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return lambda typing, address, length: (kind(types.int64, types.int64), build)


def _entity_list(typing: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, values)

    return _LIST(_LIST.array), build


def _teach_lists(operation: Any, result: Any, function: Any, *others: Any) -> None:
    helper = inlined(function)

    def typer(context: Any) -> Any:
        if others:
            return lambda a, b: result if a == _LIST and isinstance(b, others[0]) else None
        return lambda a: result if a == _LIST else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds, array = [_LIST.array, *signature.args[1:]], builder.extract_value(values[0], 0)
        return call_helper(context, builder, helper, kinds, [array, *values[1:]])[0]

    type_callable(operation)(typer)
    lower_builtin(operation, EntityList, *others)(lower)


def _contains(entities: Any, wanted: int) -> bool:
    for entity in entities:
        if entity == wanted:
            return True
    return False


_teach_lists(len, types.intp, lambda entities: len(entities))
_teach_lists(bool, types.boolean, lambda entities: len(entities) > 0)
_teach_lists(operator.not_, types.boolean, lambda entities: len(entities) == 0)
_teach_lists(operator.contains, types.boolean, _contains, types.Integer)


@lower_builtin("getiter", EntityList)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterate = context.get_function("getiter", _LIST.iterator_type(_LIST.array))
    return iterate(builder, [builder.extract_value(values[0], 0)])


def _call_python(typing: Any, run: Any, owner: Any, method: Any, arguments: Any) -> Any:
    if not isinstance(method, types.StringLiteral):
        return None
    _require_boxable(arguments)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = _Python(context, builder, run, values[0])
        boxed = map(python.box, arguments, cgutils.unpack_tuple(builder, values[3]))
        result = python.call_method(values[1], method.literal_value, *boxed)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        number = cgutils.alloca_once_value(builder, _INT64(0))
        with builder.if_then(builder.icmp_unsigned("!=", result, python.known(len(CALLBACK_API)))):
            builder.store(python.api("PyLong_AsLongLong", _INT64, result), number)
        python.api("Py_DecRef", ir.VoidType(), result)
        return builder.load(number)

    return types.int64(run, types.int64, method, arguments), build


def _require_boxable(kind: Any) -> None:
    if isinstance(kind, types.BaseTuple | types.Optional):
        for each in [kind.type] if isinstance(kind, types.Optional) else kind:
            _require_boxable(each)
    elif not (
        isinstance(kind, (*_NUMBERS, *_OTHERS, ReferenceType))
        or (isinstance(kind, View) and kind.spec.source)
    ):
        raise refusal(f"it cannot hand Python a {kind}, only numbers, strings and tuples of them")


class _Python:
    """Writes calls of Python's C functions. A failed call gives NULL, and then so do the rest."""

    def __init__(self, context: Any, builder: Any, kind: Any, run: Any) -> None:
        self.context, self.builder = context, builder
        api, self._host = (
            builder.load(cgutils.get_record_member(builder, run, kind.offset(name), _INT64))
            for name in ("api", "host")
        )
        self._table = builder.inttoptr(api, _POINTER.as_pointer())

    def known(self, index: int) -> Any:
        return self.builder.load(self.builder.gep(self._table, [_INT64(index)]))

    def api(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in arguments]).as_pointer()
        function = self.builder.bitcast(self.known(CALLBACK_API.index(name)), kind)
        return self.builder.call(function, arguments)

    def call_method(self, owner: Any, name: str, *objects: Any) -> Any:
        builder, arguments = self.builder, self._tuple(objects)
        result = cgutils.alloca_once_value(builder, _POINTER(None))
        with builder.if_then(cgutils.is_null(builder, self.api("PyErr_Occurred", _POINTER))):
            text = self.context.insert_const_string(builder.module, name)
            owner = builder.inttoptr(owner, _POINTER)
            method = self.api("PyObject_GetAttrString", _POINTER, owner, text)
            with builder.if_then(cgutils.is_not_null(builder, method)):
                builder.store(self.api("PyObject_CallObject", _POINTER, method, arguments), result)
                self.api("Py_DecRef", ir.VoidType(), method)
        self.api("Py_DecRef", ir.VoidType(), arguments)
        return builder.load(result)

    def _tuple(self, objects: Any) -> Any:
        made = self.api("PyTuple_New", _POINTER, self._word(_INT64(len(objects))))
        with self.builder.if_then(cgutils.is_not_null(self.builder, made)):
            for n, each in enumerate(objects):
                self.api("PyTuple_SetItem", ir.IntType(32), made, self._word(_INT64(n)), each)
        return made

    def _word(self, number: Any) -> Any:
        """A Py_ssize_t is as wide as a pointer, whichever machine this is compiled for."""
        return self.builder.inttoptr(number, _POINTER)

    def _constant(self, value: Any) -> Any:
        kind = numba.typeof(value)
        return self.box(kind, self.context.get_constant_generic(self.builder, kind, value))

    def box(self, kind: Any, value: Any) -> Any:
        """A new reference to the object that plain Python would have had."""
        context, builder = self.context, self.builder
        for number, (function, widened) in _NUMBERS.items():
            if isinstance(kind, number):
                value = context.cast(builder, value, kind, widened)
                return self.api(
                    function, _POINTER, self._word(value) if number is types.Boolean else value
                )
        if isinstance(kind, types.NoneType):
            self.api("Py_IncRef", ir.VoidType(), none := self.known(len(CALLBACK_API)))
            return none
        if isinstance(kind, types.Omitted):
            return self._constant(kind.value)
        if isinstance(kind, types.Optional):
            return self._box_optional(kind, context.make_helper(builder, kind, value))
        if isinstance(kind, types.UnicodeType | types.StringLiteral):
            value = context.cast(builder, value, kind, types.unicode_type)
            text = context.make_helper(builder, types.unicode_type, value)
            return self.api(
                "PyUnicode_FromKindAndData", _POINTER, text.kind, text.data, self._word(text.length)
            )
        return self._box_through_host(kind, value)

    def _box_optional(self, kind: Any, optional: Any) -> Any:
        builder, result = self.builder, cgutils.alloca_once(self.builder, _POINTER)
        with builder.if_else(cgutils.as_bool_bit(builder, optional.valid)) as (given, absent):
            with given:
                builder.store(self.box(kind.type, optional.data), result)
            with absent:
                builder.store(self.box(types.none, None), result)
        return builder.load(result)

    def _box_through_host(self, kind: Any, value: Any) -> Any:
        ask = functools.partial(self.call_method, self._host)
        if isinstance(kind, ReferenceType):
            return ask("reference", self._constant(kind.reference.number))
        if isinstance(kind, View):
            assert kind.spec.source
            (method, number), row = kind.spec.source, self.builder.extract_value(value, 0)
            address = self.box(types.int64, self.builder.ptrtoint(row, _INT64))
            return ask(method, self._constant(number), address)
        made_by = getattr(kind, "instance_class", None)
        if isinstance(kind, types.EnumMember):
            return ask("member", self._constant(made_by.__name__), self.box(kind.dtype, value))  # type: ignore[union-attr]
        items = list(map(self.box, kind, cgutils.unpack_tuple(self.builder, value)))
        if made_by in (Construction, Attribute):
            return ask(made_by.__name__.lower(), *items)
        if made_by is None:
            return self._tuple(items)
        return ask("named_tuple", self._constant(made_by.__name__), *items)
