"""The player's files: where they go, how they are written, and the error for a bad one."""

from ecs_dino.files.deck import data_folder
from ecs_dino.files.writing import BadFile, write_atomically

__all__ = ["BadFile", "data_folder", "write_atomically"]
