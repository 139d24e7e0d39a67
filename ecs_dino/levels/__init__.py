"""Levels from Tiled, from LDtk and from text. Loading one needs no display."""

from ecs_dino.components.level_part import LevelPart
from ecs_dino.levels.ascii import ascii_level
from ecs_dino.levels.level import Level, LevelLayer
from ecs_dino.levels.load import LevelSet, load_level
from ecs_dino.levels.objects import LevelObject
from ecs_dino.levels.plan import LevelPlan
from ecs_dino.levels.problems import LevelError, LevelWarning

__all__ = [
    "Level",
    "LevelError",
    "LevelLayer",
    "LevelObject",
    "LevelPart",
    "LevelPlan",
    "LevelSet",
    "LevelWarning",
    "ascii_level",
    "load_level",
]
