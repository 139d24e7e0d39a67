"""Levels from Tiled maps and from text. Loading one needs no display."""

from ecs_dino.components.level_part import LevelPart
from ecs_dino.levels.ascii import ascii_level
from ecs_dino.levels.level import Level, LevelLayer
from ecs_dino.levels.objects import LevelObject
from ecs_dino.levels.problems import LevelError, LevelWarning
from ecs_dino.levels.tiled.load import load_level

__all__ = [
    "Level",
    "LevelError",
    "LevelLayer",
    "LevelObject",
    "LevelPart",
    "LevelWarning",
    "ascii_level",
    "load_level",
]
