"""Where numba would quietly do otherwise than Python, these steps of the compile mend or refuse."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import intrinsic, typeof_impl

from ecs_dino.jit.backend.numba_tuning import helper_compiler
from ecs_dino.jit.backend.numba_types import dispatcher
from ecs_dino.jit.user_code.access import Construction, OutOfRange, Raised, Reference, Twin
from ecs_dino.jit.user_code.overflow import GROWING, overflow_checker
from ecs_dino.jit.user_code.power import power
from ecs_dino.jit.user_code.primitives import EntityList
from ecs_dino.jit.user_code.terms import constant, must_not_wrap, terms_of
from ecs_dino.jit.user_code.translation import Checked
from ecs_dino.jit.user_code.unset import guard_unset_locals
from ecs_dino.jit.user_code.views import assigner, refusal

_UNCHECKED = types.NumpyFlatType, types.ArrayCTypes


def _as_index(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.Tuple(list(map(_as_index, kind)))
    return kind.dtype if isinstance(kind, types.IntEnumMember) else kind


def _index_checker(*place: int) -> Any:
    """Gives back an index, with an IntEnum as its int. numba's own check would name no line."""

    def check(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (container, index), kind = signature.args, signature.return_type
        is_tuple = isinstance(kind, types.BaseTuple)
        indices = cgutils.unpack_tuple(builder, values[1]) if is_tuple else [values[1]]
        kinds, lengths = list(kind) if is_tuple else [kind], []
        if isinstance(container, types.Array):
            shape = context.make_array(container)(context, builder, values[0]).shape
            lengths = cgutils.unpack_tuple(builder, shape)
        elif isinstance(container, types.BaseTuple):
            lengths = [cgutils.intp_t(len(container))]
        for each, of_kind, length in zip(indices, kinds, lengths, strict=False):
            if not isinstance(of_kind, types.Integer):
                break
            at = context.cast(builder, each, of_kind, types.intp)
            too_low = builder.icmp_signed("<", at, builder.neg(length))
            too_high = builder.icmp_signed(">=", at, length)
            with builder.if_then(builder.or_(too_low, too_high), likely=False):
                context.call_conv.return_user_exc(builder, OutOfRange, place)
        if is_tuple and kind != index:
            return context.make_tuple(builder, kind, indices)
        return values[1]

    return intrinsic(lambda _, container, index: (_as_index(index)(container, index), check))


@intrinsic  # type: ignore[untyped-decorator]
def _indexable(typing: Any, container: Any) -> Any:
    """A list as its array, and a tuple such as (1, 2.5) as floats, which numba can look into."""
    if isinstance(container, EntityList):
        return container.array(container), lambda _, builder, __, v: builder.extract_value(v[0], 0)
    kind = container
    if type(kind) is types.Tuple and all(isinstance(each, types.Number) for each in kind):
        kind = types.UniTuple(typing.unify_types(*kind), len(kind))
    return kind(kind), lambda context, builder, signature, values: values[0]


@register_pass(mutates_CFG=False, analysis_only=False)
class _UseOurOperators(FunctionPass):  # type: ignore[misc]
    """Makes calls of `**`, of `a[i]`, and of `a.b = c`, where numba would quietly convert c."""

    _name = "ecs_dino_operators"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, is_checked = state.func_ir, state.func_id.func.is_checked
        code._definitions = build_definitions(code.blocks)
        writes = [each for block in code.blocks.values() for each in block.find_insts(ir.SetAttr)]
        stored = {id(part) for each in writes for part in must_not_wrap(code, each.value)}
        for block in code.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                _rewrite(statement, block, state, stored)
        if is_checked:
            guard_unset_locals(code)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        state.typingctx.refresh()  # Some of those functions were made just now.
        return True


def _rewrite(statement: Any, block: Any, state: Any, stored: set[int]) -> None:
    function, where, value = state.func_id.func, statement.loc, getattr(statement, "value", None)
    operation = value.op if isinstance(value, ir.Expr) else ""
    expression: Any = value

    def variable(content: Any) -> Any:
        block.body.append(ir.Assign(content, name := block.scope.make_temp(where), where))
        return name

    def call(callee: Any, *arguments: Any) -> Any:
        name = variable(ir.Global("ours", callee, where))
        return variable(ir.Expr.call(name, list(arguments), (), where))

    def unwrapped(argument: Any) -> Any:
        reference = _reference_in(state.func_ir, argument)
        return argument if reference is None else variable(ir.Global("ours", reference, where))

    if operation == "call":
        expression.args = list(map(unwrapped, expression.args))
        if _reference_in(state.func_ir, expression.func) and expression.vararg is None:
            names = [variable(ir.Const(name, where)) for name, _ in expression.kws]
            parts = expression.args, names, [each for _, each in expression.kws]
            tuples = [variable(ir.Expr.build_tuple(each, where)) for each in parts]
            statement.value = call(Construction, unwrapped(expression.func), *tuples)
    if isinstance(statement, ir.SetAttr):
        inputs, terms = terms_of(state.func_ir, value)
        inputs = variable(ir.Expr.build_tuple(inputs, where))
        call(assigner(statement.attr, terms), statement.target, value, inputs)
        return
    if function.is_checked and id(value) in stored:
        call(overflow_checker(GROWING[expression.fn]), expression.lhs, expression.rhs)
    if function.is_checked and (operation == "getitem" or isinstance(statement, ir.SetItem)):
        checker = _index_checker(function.number, where.line - function.__code__.co_firstlineno)
        if operation:
            expression.value = call(_indexable, expression.value)
            expression.index = call(checker, expression.value, expression.index)
        else:
            statement.index = call(checker, statement.target, statement.index)
    elif operation.endswith("binop") and expression.fn in (operator.pow, operator.ipow):
        statement.value = call(power, expression.lhs, expression.rhs)
    block.body.append(statement)


def _reference_in(code: Any, variable: Any) -> Reference | None:
    value = constant(code, variable)
    value = getattr(value, "__reference__", value)
    return value if isinstance(value, Reference) else None


@register_pass(mutates_CFG=True, analysis_only=False)
class _InferTypes(NopythonTypeInference):  # type: ignore[misc]
    _name = "ecs_dino_types"

    def run_pass(self, state: Any) -> Any:
        # This lets a function return part of an array. None is made, so each outlives the loop.
        state.targetctx.enable_nrt = True
        try:
            super().run_pass(state)
        finally:
            state.targetctx.enable_nrt = False
            state.targetctx.refresh()  # For the methods that it has just met.
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if getattr(statement.value, "op", "") == "getattr":
                    _refuse_unsafe(statement, state.typemap)
            for statement in block.find_insts(ir.StaticRaise):
                _raise_by_number(statement, state.func_id.func.exceptions)
        return True


def _raise_by_number(statement: Any, exceptions: list[type]) -> None:
    """numba would pickle the class, and a later start would raise a copy that nothing catches."""
    if statement.exc_class in exceptions:
        arguments = exceptions.index(statement.exc_class), *(statement.exc_args or ())
        statement.exc_class, statement.exc_args = Raised, arguments


def _refuse_unsafe(statement: Any, kinds: Any) -> None:
    name, owner = statement.value.attr, kinds[statement.value.value.name]
    if isinstance(kinds[statement.target.name], _UNCHECKED):
        raise refusal(
            f"indices into .{name} are not checked; index the array itself", statement.loc
        )
    if name == "value" and issubclass(getattr(owner, "instance_class", object), Twin):
        raise refusal("it can read the .value of an enum only if all are ints", statement.loc)


class _SystemCompiler(helper_compiler()):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UseOurOperators, InlineClosureLikes)
        place = [each for each, _ in passes.passes].index(NopythonTypeInference)
        passes.passes[place] = _InferTypes, "type inference"
        passes.finalize()
        return [passes]


@typeof_impl.register(Checked)  # type: ignore[untyped-decorator]
def _type_of_checked(function: Checked, context: Any) -> Any:
    checks = {"boundscheck": True, "error_model": "python", "pipeline_class": _SystemCompiler}
    return types.Dispatcher(dispatcher(function, **checks))
