"""Finds the address of compiled code: in a prebuilt library, or by having LLVM load it."""

import contextlib
import ctypes
import functools
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from ecs_dino.jit.sources import Stamp
from ecs_dino.jit.targets import C_SYMBOLS, Target, this_process

# A wheel or a built game has libraries here. Beside each is an index, in JSON.
LIBRARIES = Path(__file__).parent / "prebuilt"


@functools.cache
def libraries() -> dict[Path, ctypes.PyDLL]:
    """Those that this machine can load, and that were built from the sources as they are now."""
    found = {}
    has_usual_objects = object.__basicsize__ == 2 * ctypes.sizeof(ctypes.c_void_p)
    for index in sorted(LIBRARIES.glob("*.json")) if has_usual_objects else ():
        with contextlib.suppress(OSError, ValueError):
            name, checksum, stamp = json.loads(index.read_bytes())
            file = LIBRARIES / name
            # A frozen game has no sources, and signing it changes its libraries.
            if getattr(sys, "frozen", False) or (
                Stamp(*stamp).is_current() and checksum_of(file) == checksum
            ):
                found[file] = ctypes.PyDLL(str(file))
    return found


def checksum_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def prebuilt_address(symbol: str) -> int | None:
    for library in libraries().values():
        if hasattr(library, symbol):
            return ctypes.cast(library[symbol], ctypes.c_void_p).value
    return None


def loaded_address(symbol: str, code: bytes) -> int:
    from llvmlite import binding as llvm

    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return int(engine.get_function_address(symbol))


def target_machine(target: Target) -> Any:
    from llvmlite import binding as llvm

    if target.is_this_process:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        is_x86 = target.triple.startswith("x86")
        model = {"reloc": "static" if is_x86 else "default", "codemodel": "jitdefault", "jit": True}
    else:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        model = {"reloc": "pic", "codemodel": "default"}
    maker = llvm.Target.from_triple(target.triple)
    return maker.create_target_machine(target.cpu, target.features, opt=3, **model)


@functools.cache
def _engine() -> Any:
    from llvmlite import binding as llvm

    if sys.platform == "win32":  # LLVM might find msvcrt's, which round otherwise than Python's.
        for name in C_SYMBOLS:
            if function := getattr(ctypes.cdll.ucrtbase, name, None):
                llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(this_process()))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))  # Its code may run while Python exits.
    return engine
