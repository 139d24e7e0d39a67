"""The machines that code is compiled for."""

import functools
import platform
import sys
from typing import NamedTuple

# All that compiled code may call. Every platform's C library has these.
C_FUNCTIONS = (
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "cos", "cosh"),
    *("erf", "erfc", "exp", "exp2", "expm1", "floor", "fmax", "fmin", "fmod", "hypot", "log"),
    *("log10", "log1p", "log2", "nextafter", "pow", "rint", "round", "sin", "sinh", "sqrt"),
    *("tan", "tanh", "trunc"),
)
C_SYMBOLS = (
    *C_FUNCTIONS,
    *(f"{name}f" for name in C_FUNCTIONS if name != "hypot"),
    *("memcmp", "memcpy", "memmove", "memset"),
    *(("_hypot", "_hypotf") if sys.platform == "win32" else ("hypotf",)),
)


class Target(NamedTuple):
    """What LLVM is told. Code for this very process is loaded by LLVM, and other code is linked."""

    triple: str
    cpu: str
    features: str = ""
    is_this_process: bool = False
    word: int = 8  # The bytes of a pointer.
    object_header: int = 16  # Those of every object's header: two words, where Python has the GIL.


class Platform(NamedTuple):
    target: Target
    suffix: str
    wheel_tag: str
    zig_target: str


# Any x86-64 processor since 2009 has level v2, and numpy asks for the same.
PLATFORMS = {
    "linux-x86_64": Platform(
        Target("x86_64-unknown-linux-gnu", "x86-64-v2"),
        ".so",
        "manylinux_2_17_x86_64",
        "x86_64-linux-gnu.2.17",
    ),
    "linux-arm64": Platform(
        Target("aarch64-unknown-linux-gnu", "generic"),
        ".so",
        "manylinux_2_17_aarch64",
        "aarch64-linux-gnu.2.17",
    ),
    "windows-x86_64": Platform(
        Target("x86_64-pc-windows-msvc", "x86-64-v2"), ".dll", "win_amd64", "x86_64-windows-gnu"
    ),
    "macos-arm64": Platform(
        Target("arm64-apple-macosx11.0", "apple-m1"),
        ".dylib",
        "macosx_11_0_arm64",
        "aarch64-macos.11.0",
    ),
}

WEB = Platform(
    Target("wasm32-unknown-emscripten", "generic", "+simd128", word=4, object_header=8),
    ".wasm",
    "pyemscripten_2026_0_wasm32",
    "wasm32-wasi",  # Only its C headers are used, and Emscripten's agree with them.
)


def this_platform() -> str:
    """Its name, which may not be among `PLATFORMS`."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    return f"{system}-{ {'amd64': 'x86_64', 'aarch64': 'arm64'}.get(machine, machine) }"


@functools.cache
def this_process() -> Target:
    from llvmlite import binding as llvm

    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return Target(
        llvm.get_process_triple(), cpu, features, True, object_header=object.__basicsize__
    )
