"""Links object code into a prebuilt library, for any platform, with the linkers in `ziglang`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.loading import checksum_of, target_machine
from ecs_dino.jit.sources import stamp_of
from ecs_dino.jit.targets import C_SYMBOLS, Platform


def write_library(code: Mapping[CompiledFunction, bytes], platform: Platform, stem: Path) -> None:
    """Write the library, and beside it the index that `loading` looks for."""
    stamp = stamp_of({module for routine in code for module in routine.library_modules})
    if stamp is None:
        raise RuntimeError("The engine's source changed while it was compiled; try again.")
    library = stem.with_suffix(platform.suffix).absolute()
    library.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder, objects = Path(name), [f"{n}.o" for n in range(len(code))]
        for file, each in zip(objects, code.values(), strict=True):
            (folder / file).write_bytes(each)
        # None of zig's runtime is linked: a system must get the `sin` that Python has.
        if platform.suffix == ".dll":
            _link_for_windows(folder, objects, [each.library_symbol for each in code], platform)
        elif platform.suffix == ".dylib":
            options = "-dynamic", "-fno-compiler-rt", "-OReleaseFast", "-femit-bin=library"
            _zig(folder, "build-lib", "-target", "aarch64-macos.11.0", *options, *objects)
        else:
            _zig(folder, "ld.lld", "-shared", "--strip-all", "-o", "library", *objects)
        library.write_bytes((folder / "library").read_bytes())
    index = library.name, checksum_of(library), stamp
    stem.with_suffix(".json").write_text(json.dumps(index), encoding="ascii")


def _link_for_windows(
    folder: Path, objects: list[str], symbols: list[str], platform: Platform
) -> None:
    """`zig cc` would first build all of MinGW."""
    from llvmlite import binding as llvm

    uses_floats = llvm.parse_assembly("@_fltused = global i32 0")  # The linker asks for it.
    (folder / "floats.o").write_bytes(target_machine(platform.target).emit_object(uses_floats))
    for dll, names in (("ucrtbase", (*C_SYMBOLS, "ldexp")), ("ntdll", ("__chkstk",))):
        (folder / f"{dll}.def").write_text("\n".join([f"LIBRARY {dll}.dll", "EXPORTS", *names]))
        _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", f"{dll}.def", "-l", f"{dll}.lib")
    (folder / "exports.def").write_text("\n".join(["EXPORTS", *symbols]))
    options = "-dll", "-noentry", "-nodefaultlib", "-noimplib", "-def:exports.def"
    inputs = *objects, "floats.o", "ucrtbase.lib", "ntdll.lib"
    _zig(folder, "lld-link", *options, "-out:library.dll", *inputs)
    (folder / "library.dll").rename(folder / "library")


def _zig(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "ziglang", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"The linker failed: {done.stderr.strip()}")
