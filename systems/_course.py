"""Public names for course."""

from ecs_dino.systems.jump_ai import JumpAISystem
from ecs_dino.systems.scroll import ScrollSystem
from ecs_dino.systems.terrain import Chunk, PerlinChunks, TerrainSystem

__all__ = ["Chunk", "JumpAISystem", "PerlinChunks", "ScrollSystem", "TerrainSystem"]
