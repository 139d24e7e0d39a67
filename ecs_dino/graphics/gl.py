"""OpenGL 3.3, from pyglet. Import this only once there is a GL context."""

from typing import Any

from pyglet import gl
from pyglet.math import Mat4

from ecs_dino.graphics import context
from ecs_dino.graphics.shaders import DESKTOP as GLSL_HEADER

__all__ = ["GLSL_HEADER", "draw_pyglet", "gl"]


def draw_pyglet(drawables: list[Any], edges: list[float]) -> None:
    """`edges` are the viewport's left, right, bottom and top, in the drawables' coordinates."""
    context.window().projection = Mat4.orthogonal_projection(*edges, -8192, 8192)
    for drawable in drawables:
        drawable.draw()
