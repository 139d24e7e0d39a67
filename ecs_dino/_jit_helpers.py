"""Makes numba compile each helper once, and only as far as a kernel needs.

This leans on numba's internals, purely to shorten the first start. On a numba that it has not
been tried with, helpers compile in the ordinary way.
"""

from typing import Any

import numba

_TRIED = ("0.68.",)


def compile_helper(function: Any, **options: Any) -> Any:
    if numba.config.DISABLE_JIT or not numba.__version__.startswith(_TRIED):
        return numba.njit(**options)(function)
    compiled = numba.njit(pipeline_class=_LinkOnlyCompiler, **options)(function)
    # Left alone, numba compiles another copy for each constant and integer width passed in.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_widen, args)), kws)
    return compiled


def _widen(argument: Any) -> Any:
    argument = numba.types.unliteral(argument)
    return numba.int64 if isinstance(argument, numba.types.Integer) else argument


class _LinkOnlyLibrary(numba.core.codegen.JITCodeLibrary):  # type: ignore[misc]
    """Keeps a helper as LLVM code for kernels to link, and makes no machine code of it.

    Otherwise every helper is optimised and assembled again at each level above it.
    """

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        self._finalized = False
        # numba still writes to the function's environment slot, so that much must exist.
        slots = [str(v) for v in self._final_module.global_variables if "NumbaEnv" in v.name]
        empty = str(self._codegen._create_empty_module(self.name))
        self._final_module = numba.core.codegen.ll.parse_assembly("\n".join([empty, *slots]))


class _LinkOnlyCompiler(numba.core.compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
