"""Public names for course."""

from ecs_dino.components.course import AutoRun, JumpAI, Scrolling, Terrain, View

__all__ = ["AutoRun", "JumpAI", "Scrolling", "Terrain", "View"]
