"""Compiling the kernels before a game starts, so that none compiles in mid-game."""

from ecs_dino.components import Character, Collider, Path, Position, Static, body
from ecs_dino.geometry import Box
from ecs_dino.systems import platformer_systems
from ecs_dino.world import World


def precompile(world: World | None = None) -> None:
    """Compile or load the kernels that `world` needs, or with None, all that a world can."""
    scratch = World(platformer_systems())
    scratch.spawn(Position(0, 0), Collider(Box(99, 1)), Static())
    scratch.spawn(*body(0, 1, Box(1, 1)))
    scratch.spawn(Position(9, 1), Collider(Box(1, 1)), Character())
    scratch.spawn(Path([(0, 0)]))
    scratch.step()
    scratch.close()
