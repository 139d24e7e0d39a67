"""All the code that can be compiled ahead. Run as a script, this is a worker that compiles it."""

import contextlib
import dataclasses
import functools
import inspect
from collections.abc import Iterable, Iterator, Sequence

import ecs_dino.audio.playhead
import ecs_dino.graphics.kernels
import ecs_dino.graphics.lights  # noqa: F401  Importing a kernel lists it.
from ecs_dino import systems
from ecs_dino.ecs.parameters import Role
from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.compiler import KERNELS
from ecs_dino.jit.targets import Target
from ecs_dino.jit.workers import Batch, serve
from ecs_dino.world.function_system import FunctionSystem, programs_of
from ecs_dino.world.system import System
from ecs_dino.world.world import World


@functools.cache
def engine_routines() -> list[CompiledFunction]:
    """Every kernel, and the compiled parts of the systems that come with the engine."""
    listed = (getattr(systems, name) for name in systems.__all__)
    kinds = [kind for kind in listed if isinstance(kind, type) and issubclass(kind, System)]
    made = [kind() for kind in kinds if not _needs_arguments(kind)]
    with contextlib.closing(World(made)) as world:
        ours = (each for each in KERNELS if each.module.startswith("ecs_dino."))  # Tests have more.
        return [*ours, *(program.loop for program in programs_of(world))]


def _needs_arguments(kind: type) -> bool:
    parameters = inspect.signature(kind).parameters.values()
    return any(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters)


def loop_ahead_of_its_world(
    system: FunctionSystem[...], others: Iterable[World]
) -> Iterator[CompiledFunction]:
    """That of a system whose scene is yet to be made, if the types of its resources can be told.

    They are taken from the other worlds, or else from a dataclass's defaults.
    """
    with contextlib.closing(World()) as world:
        for _, role, kind in system._declared():
            if role is Role.OTHER_CLASS:
                found = [other.resources[kind] for other in others if kind in other.resources]
                if not found and dataclasses.is_dataclass(kind):
                    with contextlib.suppress(TypeError):
                        found = [kind()]  # type: ignore[operator]
                if not found:
                    return
                world.resources[kind] = found[0]
        if program := system._program(system, world):
            yield program.loop


def batch_of(routines: Iterable[CompiledFunction], targets: Sequence[Target]) -> Batch:
    known = {routine.symbol for routine in engine_routines()}
    distinct = {routine.symbol: routine for routine in routines}.values()
    shared = [routine for routine in distinct if routine.symbol in known]
    return Batch(__name__, shared, (each for each in distinct if each not in shared), targets)


if __name__ == "__main__":
    serve(engine_routines())
