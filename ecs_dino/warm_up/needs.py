"""What a world needs compiled: what its systems say that they call."""

from collections.abc import Iterator

from ecs_dino.audio import playhead
from ecs_dino.components import Light
from ecs_dino.ecs.system import declared
from ecs_dino.graphics import kernels as drawing
from ecs_dino.graphics import lights
from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.compiler import kernels_of
from ecs_dino.physics.bodies import begin
from ecs_dino.physics.collision import colliders
from ecs_dino.systems import RenderSystem
from ecs_dino.world.function_system import programs_of
from ecs_dino.world.world import World


def needed_by(world: World, *, in_window: bool = False) -> Iterator[CompiledFunction]:
    used: list[object] = [begin, colliders]  # Every world's.
    if in_window or any(isinstance(each, RenderSystem) for each in world.systems):
        used += drawing, World.contacts  # The F3 overlay shows those.
    if world.query(Light):
        used.append(lights)
    if in_window:
        used.append(playhead)
    world._adopt_systems()
    for system in world.systems:
        said = getattr(system, "precompiles", ())
        # One that does not say may still read the `Pairs` or the `Contacts` that it is handed.
        used += said or [*declared(system, "needs"), *declared(system, "provides")]
    for program in programs_of(world):
        used += (getattr(World, name) for name in program.world_methods)
        yield program.loop
    for each in used:
        yield from kernels_of(each)
