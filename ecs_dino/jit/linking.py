"""Makes a prebuilt library or an extension module, for any platform, with `ziglang`."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.loading import checksum_of, target_machine
from ecs_dino.jit.sources import stamp_of
from ecs_dino.jit.targets import C_SYMBOLS, Platform

# In place of this machine's own. It is all that the limited API's headers ask about.
_PYCONFIG = """\
#include <stdio.h>
#include <sys/types.h>
#define HAVE_SSIZE_T 1
#define SIZEOF_INT 4
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG 8
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#ifdef _WIN32
#define HAVE_DECLSPEC_DLL 1
#define MS_WINDOWS 1
#define Py_ENABLE_SHARED 1
#endif
"""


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
        _link(folder, objects, [each.library_symbol for each in code], platform)
        library.write_bytes((folder / "library").read_bytes())
    index = library.name, checksum_of(library), stamp
    stem.with_suffix(".json").write_text(json.dumps(index), encoding="ascii")


def write_extension(source: Path, platform: Platform, folder: Path) -> Path:
    """Compile a module of C for Python's stable ABI, which is the same on every platform."""
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").is_file():
        raise RuntimeError(f"{headers} has no Python.h; install Python's development files.")
    is_windows = platform.suffix == ".dll"
    module = folder / (source.stem + (".pyd" if is_windows else ".abi3.so"))
    with tempfile.TemporaryDirectory() as name:
        work = Path(shutil.copytree(headers, Path(name, "work")))
        (work / "pyconfig.h").write_text(_PYCONFIG, encoding="ascii")
        options = "-target", platform.zig_target, "-O2", "-g0", "-fno-stack-protector", "-I."
        cpu = ["-mcpu=generic"] * (platform.suffix == ".wasm")  # zig's own is too new for node 20.
        _zig(work, "cc", *options, *cpu, "-fPIC", "-c", str(source.absolute()), "-o", "module.o")
        # Only Windows needs to be told what the module takes from Python.
        wanted = re.findall(rb"__imp_(_?Py\w+)", (work / "module.o").read_bytes())
        _link(work, ["module.o"], [f"PyInit_{source.stem}"], platform, {*map(bytes.decode, wanted)})
        shutil.copy(work / "library", module)
    return module


def _link(
    folder: Path, objects: list[str], symbols: list[str], platform: Platform,
    from_python: Iterable[str] = (),
) -> None:  # fmt: skip
    """None of zig's runtime is linked: a system must get the `sin` that Python has."""
    if platform.suffix == ".dll":
        _link_for_windows(folder, objects, symbols, platform, sorted(from_python))
    elif platform.suffix == ".dylib":
        options = "-dynamic", "-fno-compiler-rt", "-OReleaseFast", "-fallow-shlib-undefined"
        target = "-target", platform.zig_target
        _zig(folder, "build-lib", *target, *options, "-femit-bin=library", *objects)
    elif platform.suffix == ".wasm":
        imports = "--experimental-pic", "--unresolved-symbols=import-dynamic"
        exports = (f"--export={name}" for name in symbols)
        _zig(folder, "wasm-ld", "-shared", "-s", *imports, *exports, "-o", "library", *objects)
    else:
        _zig(folder, "ld.lld", "-shared", "--strip-all", "-o", "library", *objects)


def _link_for_windows(
    folder: Path, objects: list[str], symbols: list[str], platform: Platform, from_python: list[str]
) -> None:
    """`zig cc` would first build all of MinGW."""
    from llvmlite import binding as llvm

    uses_floats = llvm.parse_assembly("@_fltused = global i32 0")  # The linker asks for it.
    (folder / "floats.o").write_bytes(target_machine(platform.target).emit_object(uses_floats))
    imports = {"ucrtbase": [*C_SYMBOLS, "ldexp"], "ntdll": ["__chkstk"], "python3": from_python}
    for dll, names in imports.items():
        (folder / f"{dll}.def").write_text("\n".join([f"LIBRARY {dll}.dll", "EXPORTS", *names]))
        _zig(folder, "dlltool", "-m", "i386:x86-64", "-d", f"{dll}.def", "-l", f"{dll}.lib")
    (folder / "exports.def").write_text("\n".join(["EXPORTS", *symbols]))
    options = "-dll", "-noentry", "-nodefaultlib", "-noimplib", "-def:exports.def"
    inputs = *objects, "floats.o", *(f"{dll}.lib" for dll in imports)
    _zig(folder, "lld-link", *options, "-out:library.dll", *inputs)
    (folder / "library.dll").rename(folder / "library")


def _zig(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "ziglang", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"The linker failed: {done.stderr.strip()}")
