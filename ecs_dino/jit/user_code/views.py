"""Teaches numba a type that stands for a component or a resource: a view of its row."""

import difflib
import functools
from typing import Any

import numba
from numba import types
from numba.core import cgutils, errors
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
)

from ecs_dino.jit.user_code.access import CAUSE_MARKS, IS_INT, Access, ViewSpec, whole_twin
from ecs_dino.jit.user_code.terms import Term

_PARTS = "row_", "run_", "extras_"
_NUMBERS = types.Float, types.Integer, types.Boolean
_ACCEPTS = {float: _NUMBERS, int: _NUMBERS[1:], bool: _NUMBERS}
_TYPES = {float: types.float64, int: types.int64, bool: types.boolean}


def refusal(cause: str, where: Any = None) -> Exception:
    error: Exception = errors.TypingError(f"{CAUSE_MARKS[0]}{cause}{CAUSE_MARKS[1]}", where)
    return error


class View(types.IterableType):  # type: ignore[misc]
    def __init__(self, spec: ViewSpec, parts: tuple[Any, ...]) -> None:
        self.spec, self.parts = spec, parts
        super().__init__(spec.name)

    @property
    def key(self) -> Any:
        return self.spec, self.parts

    @property
    def iterator_type(self) -> Any:
        if "_unpacked" not in self.spec.methods:
            raise refusal(f"a {self.name} cannot be unpacked")
        return types.UniTupleIter(types.UniTuple(types.float64, 2))


@register_model(View)
class _ViewModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: View) -> None:
        super().__init__(manager, view, list(zip(_PARTS, view.parts, strict=True)))

    # numba would copy the rows into a result. A view must keep pointing at them.
    def get_data_type(self) -> Any:
        return self.get_value_type()

    def as_data(self, builder: Any, value: Any) -> Any:
        return value

    get_return_type, from_data, as_return, from_return = get_data_type, as_data, as_data, as_data


def viewer(spec: ViewSpec) -> Any:
    """A function for compiled code, that makes a view from its three parts."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        view.row_, view.run_, view.extras_ = values
        return view._getvalue()

    return intrinsic(lambda _, a, b, c: (View(spec, (a, b, c))(a, b, c), build))


def _type_of(view: View, kind: Any) -> Any:
    if isinstance(kind, ViewSpec):
        return View(kind, view.parts)
    return _TYPES.get(kind) or numba.typeof(next(iter(whole_twin(kind))))


def _signature(typing: Any, function: Any, *arguments: Any) -> Any:
    return typing.resolve_function_type(numba.typeof(function), arguments, {})


def call_helper(
    context: Any, builder: Any, function: Any, kinds: Any, values: Any
) -> tuple[Any, Any]:
    """Returns the result and its type."""
    signature = _signature(context.typing_context, function, *kinds)
    values = [
        context.cast(builder, *each) for each in zip(values, kinds, signature.args, strict=True)
    ]
    result = context.get_function(numba.typeof(function), signature)(builder, values)
    return result, signature.return_type


def _access(view: View, name: str) -> Access:
    if name not in view.spec.attributes:
        nearest = difflib.get_close_matches(name, view.spec.known, n=1, cutoff=0.5)
        hint = f" (did you mean {nearest[0]}?)" if nearest else ""
        raise refusal(f"{view.name} has no {name} that compiled code can use{hint}")
    return view.spec.attributes[name]


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = View

    def generic_resolve(self, view: View, name: str) -> Any:
        if name in _PARTS:
            return view.parts[_PARTS.index(name)]
        if name in view.spec.methods:
            return types.BoundFunction(_method_template(name), view)
        access = _access(view, name)
        if access.read is None and not isinstance(access.kind, ViewSpec):
            raise refusal(access.refusal)
        if access.kind is None:
            return _signature(self.context, access.read, view).return_type
        return _type_of(view, access.kind)


@lower_getattr_generic(View)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, view: View, value: Any, name: str) -> Any:
    if name in _PARTS:
        return builder.extract_value(value, _PARTS.index(name))
    access = view.spec.attributes[name]
    if access.read is None:
        return value
    result, kind = call_helper(context, builder, access.read, [view], [value])
    # An enum's member is its code.
    return context.cast(builder, result, kind, _TYPES.get(access.kind, kind))


def _check_value(view: View, name: str, kind: Any, value: Any) -> None:
    if kind is tuple:
        fits = isinstance(value, types.BaseTuple) and len(value) == 3
        fits, wanted = fits and all(isinstance(each, _NUMBERS) for each in value), "(r, g, b)"
    elif kind in _ACCEPTS:
        fits, wanted = isinstance(value, _ACCEPTS[kind]), kind.__name__
    else:
        fits, wanted = value == _type_of(view, kind), kind.__name__
    if not fits:
        raise refusal(f"{view.name}.{name} takes {wanted}, got {types.unliteral(value)}")


def _is_int(context: Any, builder: Any, terms: tuple[Term, ...], kinds: Any, values: Any) -> Any:
    """Whether Python would make an int of the first term. A hash tells 3 from 3.0."""
    values = cgutils.unpack_tuple(builder, values)

    def as_float(place: int) -> Any:
        return context.cast(builder, values[place], kinds[place], types.float64)

    @functools.cache
    def is_int(place: int) -> Any:
        parts, is_choice, attribute = terms[place]
        if not (parts and isinstance(kinds[place], types.Float)):
            return context.get_constant(types.boolean, isinstance(kinds[place], _ACCEPTS[int]))
        if attribute:
            owner, flag = kinds[parts[0]], IS_INT.format(attribute)
            if isinstance(owner, View) and flag in owner.spec.attributes:
                return _read(context, builder, owner, values[parts[0]], flag)
            return cgutils.false_bit
        if not is_choice:
            return functools.reduce(builder.and_, map(is_int, parts))
        result = is_int(parts[-1])
        for part in reversed(parts[:-1]):  # Of equal ones, Python takes the first.
            is_chosen = builder.fcmp_ordered("==", as_float(part), as_float(place))
            result = builder.select(is_chosen, is_int(part), result)
        return result

    return is_int(0)


@functools.cache
def assigner(name: str, terms: tuple[Term, ...]) -> Any:
    """It takes the view, the value, and a tuple of the values of its terms."""

    def typed(typing: Any, view: Any, value: Any, inputs: Any) -> Any:
        if isinstance(view, types.Record):
            return types.none(view, view.typeof(name), inputs), store
        if not isinstance(view, View):
            raise refusal(f"compiled code cannot set .{name} of a global; make that a resource")
        access = _access(view, name)
        if access.write is None:
            raise refusal(access.refusal or f"compiled code cannot set {view.name}.{name}")
        _check_value(view, name, access.kind, value)
        return types.none(view, _TYPES.get(access.kind, types.unliteral(value)), inputs), write

    def store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.get_setattr(name, types.none(*signature.args[:2]))(builder, values[:2])
        return context.get_dummy_value()

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view, value, inputs = signature.args
        value = types.int64 if isinstance(value, types.EnumMember) else value
        call_helper(context, builder, view.spec.attributes[name].write, [view, value], values[:2])
        if flag := view.spec.attributes.get(IS_INT.format(name)):
            is_int = _is_int(context, builder, terms, inputs, values[2])
            call_helper(context, builder, flag.write, [view, types.boolean], [values[0], is_int])
        return context.get_dummy_value()

    return intrinsic(typed)


@functools.cache
def _method_template(name: str) -> Any:
    class Template(AbstractTemplate):  # type: ignore[misc]
        key = f"ecs_dino.{name}"

        def generic(self, arguments: Any, keywords: Any) -> Any:
            method = numba.typeof(self.this.spec.methods[name])
            return method.get_call_type(self.context, (self.this, *arguments), keywords).as_method()

    @lower_builtin(Template.key, View, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        method = numba.typeof(signature.args[0].spec.methods[name])
        return context.get_function(method, signature)(builder, values)

    return Template


@lower_builtin("getiter", View)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    [view] = signature.args
    pair, kind = call_helper(context, builder, view.spec.methods["_unpacked"], [view], values)
    return context.get_function("getiter", signature.return_type(kind))(builder, [pair])
