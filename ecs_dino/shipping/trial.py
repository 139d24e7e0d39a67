"""Runs a game with no window, in a process of its own, and prebuilds its compiled systems."""

import contextlib
import importlib
import json
import os
import sys
import types
from pathlib import Path

from ecs_dino.graphics.context import DisplayError
from ecs_dino.jit.user_code.loops import LOOPS
from ecs_dino.shipping.errors import BuildError
from ecs_dino.shipping.libraries import write_libraries
from ecs_dino.shipping.survey import Module, compiled_systems, modules_of
from ecs_dino.warm_up.catalogue import engine_routines, loop_ahead_of_its_world
from ecs_dino.world.function_system import compiled_functions


def main() -> None:
    """The arguments are the script, a platform, the library's folder, and a file for findings."""
    script, platform, folder, found = sys.argv[1:]
    modules = modules_of(Path(script))
    cannot_draw = _play(modules)
    try:
        _prebuild(platform, Path(folder, "game"))
    except (BuildError, NameError, TypeError) as error:
        sys.exit(str(error))
    Path(found).write_text(json.dumps([_left_out(modules), cannot_draw]), encoding="ascii")


def _play(modules: list[Module]) -> str:
    """Returns why this machine cannot draw, if the game ended for that reason."""
    cannot_draw = ""
    script, game = modules[0].file, types.ModuleType("__main__")
    game.__file__, sys.modules["__main__"], sys.argv = str(script), game, [str(script)]
    sys.path.insert(0, str(script.parent))
    try:
        exec(compile(modules[0].tree, script, "exec"), vars(game))
    except DisplayError as error:
        cannot_draw = str(error)
    except SystemExit as ended:
        if isinstance(ended.__context__, DisplayError):  # As `run` ends.
            cannot_draw = str(ended.__context__)
        elif ended.code:
            raise
    for module in modules[1:]:
        if any(compiled_systems(module)):  # The game may import it only for a later level.
            importlib.import_module(module.name)
    return cannot_draw


def _prebuild(platform: str, stem: Path) -> None:
    ran = {loop.code for loop in LOOPS.values()}
    for system in compiled_functions():
        if system._function.__code__ not in ran:
            with contextlib.suppress(StopIteration):
                next(loop_ahead_of_its_world(system, ()))
    ours = {routine.symbol for routine in engine_routines()}
    if loops := [loop for symbol, loop in LOOPS.items() if symbol not in ours]:
        write_libraries(loops, {platform: stem})


def _left_out(modules: list[Module]) -> list[str]:
    built = {
        (os.path.realpath(loop.code.co_filename), loop.code.co_firstlineno)
        for loop in LOOPS.values()
    }
    return [
        f"{module.place(node)}: {node.name} cannot be prebuilt, since no world had it and its "
        "resources when the game started. It will run as plain Python. To prebuild it, call "
        "precompile(world) with such a world before the game runs."
        for module in modules
        for node in compiled_systems(module)
        if (os.path.realpath(module.file), node.decorator_list[0].lineno) not in built
    ]
