"""Makes the prebuilt libraries: the engine's, and that of a game's own compiled systems."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ecs_dino.ecs import native
from ecs_dino.jit import loading
from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.linking import write_extension, write_library
from ecs_dino.jit.progress import show_in_terminal
from ecs_dino.jit.targets import PLATFORMS, WEB, this_platform
from ecs_dino.shipping.errors import BuildError, require
from ecs_dino.warm_up.catalogue import batch_of, engine_routines

_KNOWN = PLATFORMS | {"web": WEB}


def write_libraries(routines: Sequence[CompiledFunction], stems: Mapping[str, Path]) -> None:
    """One for each platform that `stems` names."""
    require("ziglang")
    if unknown := stems.keys() - _KNOWN.keys():
        raise BuildError(f"Cannot build for {min(unknown)}; only for {', '.join(PLATFORMS)}.")
    targets = [_KNOWN[name].target for name in stems]
    cached = {each: list(filter(None, map(each.cached, targets))) for each in routines}
    batch = batch_of((each for each in routines if len(cached[each]) < len(targets)), targets)
    show_in_terminal(batch.run(), "Compiling")
    if batch.errors:
        raise BuildError("\n\n".join(map(str, batch.errors.values())))
    for n, (name, stem) in enumerate(stems.items()):
        code = {routine: each[n] for routine, each in (cached | batch.code).items()}
        write_library(code, _KNOWN[name], stem)


def write_fields_module(platform: str, folder: Path) -> Path:
    require("ziglang")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return write_extension(native.SOURCE, _KNOWN[platform], folder)
    except RuntimeError as error:
        raise BuildError(str(error)) from None


def write_engine_library(folder: Path) -> None:
    """For this platform. An installation that has one copies it."""
    if all(loading.prebuilt_address(routine.library_symbol) for routine in engine_routines()):
        shutil.copytree(loading.LIBRARIES, folder, dirs_exist_ok=True)
    else:
        write_libraries(engine_routines(), {this_platform(): folder / "engine"})
