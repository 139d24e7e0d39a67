"""Makes numba compile each helper once, and leave optimising and assembling to `codegen`.

This leans on numba's internals, purely to shorten a compile. On a numba that it has not
been tried with, everything compiles in the ordinary way.
"""

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary, ll

_IS_TRIED = numba.__version__.startswith("0.68.")


def llvm_module(library: Any) -> Any:
    """A new module with the code of a compiled function, and of all that it calls."""
    if isinstance(library, _LinkOnlyLibrary):
        return library._get_module_for_linking().clone()
    return ll.parse_assembly(library.get_llvm_str())


def helper_compiler() -> Any:
    return _LinkOnlyCompiler if _IS_TRIED else numba.core.compiler.Compiler


def compile_helper(function: Any, **options: Any) -> Any:
    """A `pipeline_class` among the options must extend `helper_compiler()`."""
    compiled = numba.njit(**{"pipeline_class": helper_compiler(), **options})(function)
    if not _IS_TRIED:
        return compiled
    # Left alone, numba compiles another copy for each constant and integer width passed in.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_widen, args)), kws)
    return compiled


def _widen(argument: Any) -> Any:
    argument = numba.types.unliteral(argument)
    return numba.int64 if isinstance(argument, numba.types.Integer) else argument


_signatures: dict[Any, Any] = {}


@contextlib.contextmanager
def _remembering_signatures(context: Any) -> Iterator[None]:
    """numba works out afresh, for every use, what an operator or a builtin gives for its types."""
    resolve = context.resolve_function_type

    def remembered(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not (inspect.isbuiltin(function) or type(function) is numba.types.Function):
            return resolve(function, arguments, keywords)
        key = function, tuple(arguments)
        if _signatures.get(key) is None:
            _signatures[key] = resolve(function, arguments, keywords)
        return _signatures[key]

    is_outermost = "resolve_function_type" not in vars(context)
    vars(context).setdefault("resolve_function_type", remembered)
    try:
        yield
    finally:
        if is_outermost:
            del context.resolve_function_type


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Keeps a function as LLVM code for others to link, and makes no machine code of it.

    Otherwise every helper is optimised and assembled again at each level above it.
    """

    _final_module: Any
    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._own = self._final_module
        # numba still writes to the function's environment slot, so that much must exist.
        slots = [str(v) for v in self._own.global_variables if "NumbaEnv" in v.name]
        empty = str(self._codegen._create_empty_module(self.name))
        self._final_module = ll.parse_assembly("\n".join([empty, *slots]))
        for function in self._own.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        self._finalize_final_module()

    def _get_module_for_linking(self) -> Any:
        """Callers go before callees, or linking would drop those."""
        if self._shared_module is None:
            self._shared_module = self._own.clone()
            for library in reversed(self._below({})):
                is_helper = isinstance(library, _LinkOnlyLibrary)
                module = library._own if is_helper else library._get_module_for_linking()
                self._shared_module.link_in(module, preserve=True)
        return self._shared_module

    def _below(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                if isinstance(library, _LinkOnlyLibrary):
                    library._below(found)
                found[library] = None
        return found


class _LinkOnlyCompiler(numba.core.compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _LinkOnlyLibrary(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        with _remembering_signatures(self.state.typingctx):
            return super().compile_extra(function)
