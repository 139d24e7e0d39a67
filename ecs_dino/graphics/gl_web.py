"""WebGL 2, through the OpenGL ES 3 in Pyodide, which takes the same pointers as the desktop's."""

import ctypes
from typing import Any

import js

from ecs_dino.graphics.shaders import EMBEDDED as GLSL_HEADER

__all__ = ["GLSL_HEADER", "draw_pyglet", "gl"]

# Unless it is told the types, ctypes passes pointers and Python's ints, but no other numbers.
_ARGUMENTS: dict[str, list[Any]] = {
    "glClearColor": [ctypes.c_float] * 4,
    "glScissor": [ctypes.c_int] * 4,
    "glViewport": [ctypes.c_int] * 4,
    **{f"glUniform{n}f": [ctypes.c_int, *[ctypes.c_float] * n] for n in range(1, 5)},
}


class _Library:
    """Looks up each function or constant on its first use."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("GL_"):
            found = getattr(js.WebGL2RenderingContext, name.removeprefix("GL_"))
        else:
            found = ctypes.pythonapi[name]
            if name in _ARGUMENTS:
                found.argtypes = _ARGUMENTS[name]
        setattr(self, name, found)
        return found


gl = _Library()


def draw_pyglet(drawables: list[Any], edges: list[float]) -> None:
    raise RuntimeError(
        f"canvas.pyglet cannot draw {drawables[0]!r:.60} in a browser, which has no pyglet; "
        "use the canvas's own shapes, images and text."
    )
