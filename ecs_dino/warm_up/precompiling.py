"""Loads or compiles what a game needs, and shows the progress."""

import contextlib
from collections.abc import Sequence

from ecs_dino.graphics.progress import show_in_window
from ecs_dino.jit.compiled_function import CompiledFunction, has_compiler
from ecs_dino.jit.progress import show_in_terminal
from ecs_dino.jit.targets import this_process
from ecs_dino.warm_up.catalogue import batch_of, engine_routines, loop_ahead_of_its_world
from ecs_dino.warm_up.needs import needed_by
from ecs_dino.world.function_system import compiled_functions
from ecs_dino.world.world import World


def precompile(world: World | None = None, *, window: str | None = None) -> None:
    """Compile kernels now, on all cores, or load them if that has been done.

    Args:
        world: Take only what its bodies need, its compiled systems, and each one's `precompiles`.
            Without it, take the whole engine. Whatever is left out is compiled on its first use.
        window: Show the progress in the game's window, with this title, and not in the terminal.
    """
    if world is None:
        _prepare(engine_routines(), window)
    else:
        _prepare(list(needed_by(world, in_window=window is not None)), window)


def precompile_game(scenes: Sequence[World], window: str | None, *, everything: bool) -> None:
    """Also take the game's compiled systems that no scene has yet."""
    if not has_compiler():
        return
    needed = [each for world in scenes for each in needed_by(world, in_window=True)]
    needed += engine_routines() if everything else ()
    later: list[CompiledFunction] = []
    for system in compiled_functions():
        with contextlib.suppress(NameError, TypeError):  # It is reported if it is ever used.
            later += loop_ahead_of_its_world(system, scenes)
    _prepare(needed, window, later)


def _prepare(
    needed: Sequence[CompiledFunction], window: str | None, later: Sequence[CompiledFunction] = ()
) -> None:
    missing = [each for each in (*needed, *later) if not each.load()]
    if not (missing and has_compiler()):
        return
    batch = batch_of(missing, [this_process()])
    with contextlib.closing(batch.run()) as progress:
        if window is None:
            show_in_terminal(progress)
        else:
            show_in_window(progress, window)
    for routine, [code] in batch.code.items():
        routine.install(code)
    for routine in needed:
        if routine.symbol in batch.errors:
            raise batch.errors[routine.symbol]
