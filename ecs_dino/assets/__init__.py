"""Images, sprite sheets, fonts and colours, and finding a game's files."""

from ecs_dino.assets.colors import Color, rgba

__all__ = ["Color", "rgba"]
