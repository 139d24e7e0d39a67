"""Makes reading a local that has no value raise, as in Python. numba would read 0."""

import functools
from typing import Any

from numba import types
from numba.core import analysis, ir
from numba.extending import intrinsic


def guard_unset_locals(code: Any) -> None:
    """Give a flag to each local that some path reads before it is set."""
    blocks, first = code.blocks, min(code.blocks)
    scope, start = blocks[first].scope, blocks[first].loc
    flags = {name: scope.redefine("$is_set", start) for name in sorted(_read_before_set(blocks))}
    if not flags:
        return
    for block in blocks.values():
        statements, block.body = block.body, []
        for statement in statements:
            where = statement.loc
            target = statement.target.name if isinstance(statement, ir.Assign) else None
            read = [each.name for each in statement.list_vars()]
            if target:
                read.remove(target)
            for name in sorted(flags.keys() & read):
                checker, function = _checker(name.partition(".")[0]), scope.make_temp(where)
                call = ir.Expr.call(function, [flags[name]], (), where)
                block.append(ir.Assign(ir.Global("ours", checker, where), function, where))
                block.append(ir.Assign(call, scope.make_temp(where), where))
            block.append(statement)
            if target in flags:
                block.append(ir.Assign(ir.Const(True, where), flags[target], where))
    blocks[first].body[:0] = [ir.Assign(ir.Const(False, start), f, start) for f in flags.values()]


def _read_before_set(blocks: dict[int, Any]) -> set[str]:
    """Those that are live at the start. numba's own live map leaves out just these."""
    uses = analysis.compute_use_defs(blocks)
    live, before = dict(uses.usemap), None
    while live != before:
        before = dict(live)
        for label, block in reversed(blocks.items()):
            for successor in block.terminator.get_targets():
                live[label] = live[label] | (live[successor] - uses.defmap[label])
    return {name for name in live[min(blocks)] if not name.startswith("$")}


@functools.cache
def _checker(name: str) -> Any:
    message = f"cannot access local variable {name!r} where it is not associated with a value"

    def check(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.if_then(builder.not_(values[0]), likely=False):
            context.call_conv.return_user_exc(builder, UnboundLocalError, (message,))
        return context.get_dummy_value()

    return intrinsic(lambda _, is_set: (types.none(types.boolean), check))
