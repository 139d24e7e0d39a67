"""Turns a game into a folder that runs with no Python installed. It needs the `build` extra."""

from ecs_dino.shipping.building import build
from ecs_dino.shipping.errors import BuildError

__all__ = ["BuildError", "build"]
