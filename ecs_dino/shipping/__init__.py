"""Turns a game into a folder that runs with no Python installed, or in a browser."""

from ecs_dino.shipping.building import build
from ecs_dino.shipping.errors import BuildError

__all__ = ["BuildError", "build"]
