"""Puts the prebuilt kernels and fields in a frozen game, and leaves numba and LLVM out."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import copy_metadata, get_hook_config, get_package_paths

import ecs_dino
from ecs_dino.ecs import native
from ecs_dino.jit.targets import this_platform

_OTHER_PLATFORMS = {
    "linux": ("cocoa", "darwin", "macos", "quartz", "agl", "win32", "wgl", "dwrite", "gdiplus"),
    "darwin": ("xlib", "x11", "glx", "linux", "win32", "wgl", "dwrite", "gdiplus"),
    "win32": ("xlib", "x11", "glx", "linux", "cocoa", "darwin", "macos", "quartz", "agl"),
}

excludedimports = [
    *("llvmlite", "numba", "ecs_dino.jit.backend", "ecs_dino.jit.user_code.passes"),
    *("ecs_dino.jit.user_code.primitives", "ecs_dino.jit.user_code.views"),
    *("ecs_dino.shipping.building", "ray"),
]
# Both packages import by name, where PyInstaller cannot follow.
hiddenimports = [f"ecs_dino.{home}" for home in ecs_dino._HOMES.values()]
_site, _pyglet = get_package_paths("pyglet")
for _file in Path(_pyglet).rglob("*.py"):
    _name = ".".join(_file.relative_to(_site).with_suffix("").parts)
    if not any(word in _name for word in (*_OTHER_PLATFORMS.get(sys.platform, ()), "experimental")):
        hiddenimports.append(_name.removesuffix(".__init__"))
# python-bidi is under the LGPL, so it goes with its licence, as files that can be replaced.
datas = [*copy_metadata("ecs-dino"), *copy_metadata("python-bidi")]
module_collection_mode = {"bidi": "py"}


def hook(hook_api: Any) -> None:
    from ecs_dino.shipping.libraries import write_engine_library, write_fields_module

    if folder := get_hook_config(hook_api, "ecs_dino", "libraries"):
        libraries = Path(folder)
    else:
        write_engine_library(libraries := Path(CONF["workpath"], "ecs_dino_libraries"))
    hook_api.add_datas([(str(file), "ecs_dino/jit/prebuilt") for file in libraries.iterdir()])
    if importlib.util.find_spec(native.MODULE):
        hook_api.add_imports(native.MODULE)
    else:
        module = write_fields_module(this_platform(), Path(CONF["workpath"], "ecs_dino_fields"))
        hook_api.add_binaries([(str(module), "ecs_dino/ecs")])
