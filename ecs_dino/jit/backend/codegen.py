"""Compiles one function, with all that it calls, to object code that stands by itself."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from ecs_dino.jit.backend import float4_lowering  # noqa: F401  Importing it tells numba.
from ecs_dino.jit.backend.entry_point import entry_point
from ecs_dino.jit.backend.numba_tuning import llvm_module
from ecs_dino.jit.backend.numba_types import dispatcher, numba_type
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.loading import target_machine
from ecs_dino.jit.signatures import Signature
from ecs_dino.jit.targets import C_SYMBOLS, Target

_machine = functools.cache(target_machine)


class NeedsRuntime(RuntimeError):
    """The code calls into numba or Python, which it would not find when it is loaded."""


def object_code(
    function: Helper, signature: Signature, symbols: Sequence[str], targets: Sequence[Target]
) -> list[bytes]:
    parameters = tuple(map(numba_type, signature.parameters.items))
    with global_compiler_lock, _jit_enabled():
        compiler = dispatcher(function)
        compiler.compile(numba_type(signature.result)(*parameters))
        compiled, results = compiler.overloads[parameters], []
        for symbol, target in zip(symbols, targets, strict=True):
            machine, module = _machine(target), llvm_module(compiled.library)
            entry = entry_point(compiled, signature, symbol, target)
            module.link_in(llvm.parse_assembly(str(entry)))
            module.triple, module.data_layout = machine.triple, str(machine.target_data)
            _optimise(module, symbol, machine)
            _check_that_it_stands_alone(module)
            results.append(machine.emit_object(module))
    return results


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """Kernels cannot run as Python, so NUMBA_DISABLE_JIT is left to a game's own functions."""
    before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = before


def _optimise(module: Any, symbol: str, machine: Any) -> None:
    """One pass at -O2, where numba makes two at -O3. Unrolling these loops only bloats them."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"  # Lets LLVM drop the arguments that go unused.
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _check_that_it_stands_alone(module: Any) -> None:
    """LLVM would end the process at a missing symbol, and a stored address would be stale."""
    foreign = [
        value.name
        for value in (*module.functions, *module.global_variables)
        if value.name.startswith("numba.dynamic.globals")
        or (value.is_declaration and not value.name.startswith("llvm."))
    ]
    # LLVM adds these itself, and only where the platform has them.
    if missing := sorted(set(foreign) - {*C_SYMBOLS, "bcmp", "ldexp", "exp10", "memset_pattern16"}):
        raise NeedsRuntime(f"numba {numba.__version__} compiles it to call {', '.join(missing)}")
