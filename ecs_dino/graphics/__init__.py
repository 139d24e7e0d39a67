"""Images, immediate drawing, and pictures of a world. GL is loaded when something is drawn."""

from ecs_dino.assets.effects import Effect
from ecs_dino.assets.images import Clip, Image
from ecs_dino.assets.sheets import SpriteSheet
from ecs_dino.graphics.canvas import Canvas
from ecs_dino.graphics.context import DisplayError
from ecs_dino.graphics.output import render, render_image, save_gif, save_png

__all__ = [
    "Canvas",
    "Clip",
    "DisplayError",
    "Effect",
    "Image",
    "SpriteSheet",
    "render",
    "render_image",
    "save_gif",
    "save_png",
]
