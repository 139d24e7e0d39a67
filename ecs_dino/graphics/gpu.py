"""Sends quads to OpenGL. Import this only once `context.window()` has made a context."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyglet.image
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.graphics.vertexarray import VertexArray
from pyglet.graphics.vertexbuffer import BufferObject
from pyglet.math import Mat4

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_PAGE
from ecs_dino.graphics import context, quads, shaders
from ecs_dino.graphics.atlas import Atlas
from ecs_dino.graphics.kernels import NOT_SORTED, NOT_UPLOADED, arrange
from ecs_dino.graphics.ordering import sorted_by_y, usual_order
from ecs_dino.graphics.quads import Quad, Run
from ecs_dino.jit.records import Array, with_room

# The shader's inputs, in order: first field, count, type, and whether bytes mean 0 to 1.
_INPUTS = (
    ("x", 2, gl.GL_FLOAT, False),
    ("across_x", 4, gl.GL_FLOAT, False),
    ("u", 4, gl.GL_FLOAT, False),
    ("tile_x", 4, gl.GL_FLOAT, False),
    ("color", 4, gl.GL_UNSIGNED_BYTE, True),
    ("form", 3, gl.GL_UNSIGNED_BYTE, False),
    ("flash", 2, gl.GL_UNSIGNED_BYTE, True),
)
_CONSTANTS = ("TRIANGLE", "DISC", "RING", "SOLID", "REPEATED")
_ALIGNED = True, True, True, True  # Plain, textured, crisp and aligned.
_SURFACES_KEPT = 4


class Target(NamedTuple):
    """A rectangle of a framebuffer. Framebuffer 0 is the window."""

    framebuffer: int
    x: int
    y: int
    width: int
    height: int


class Device:
    def __init__(self) -> None:
        self.atlas = Atlas()
        self.draw_calls = 0  # Since the start.
        kinds = (True, True), (False, True), (False, False)
        usual = [(*kind, crisp, False) for kind in kinds for crisp in (False, True)]
        # Those with effects are compiled when a game first needs them.
        self._programs = {(*each, False): _program(*each, False) for each in (*usual, _ALIGNED)}
        self._nearest = _nearest_sampler()
        self._array, self._buffer = VertexArray(), BufferObject(1024)
        self._runs = Run.zeros(1024)
        self._surfaces: dict[tuple[str, int, int], tuple[Any, Any]] = {}
        with self._array:
            for location in range(len(_INPUTS)):
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribDivisor(location, 1)

    def surface(self, purpose: str, width: int, height: int) -> Target:
        """An offscreen target."""
        if max(width, height) > self.atlas.largest_side:
            raise ValueError(
                f"A picture of {width} x {height} px is past this GPU's limit of "
                f"{self.atlas.largest_side} a side; use a smaller size or scale."
            )
        surface = self._surfaces.pop((purpose, width, height), None)
        if surface is None:
            framebuffer = pyglet.image.Framebuffer()
            pixels = pyglet.image.Renderbuffer(width, height, gl.GL_RGBA8)
            framebuffer.attach_renderbuffer(pixels)
            surface = framebuffer, pixels
        self._surfaces[purpose, width, height] = surface
        if len(self._surfaces) > _SURFACES_KEPT:
            for part in self._surfaces.pop(next(iter(self._surfaces))):
                part.delete()
        return Target(surface[0].id, 0, 0, width, height)

    def aim(self, target: Target) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target.framebuffer)
        gl.glViewport(*target[1:])

    def clear(self, target: Target, color: Iterable[int]) -> None:
        self.aim(target)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*target[1:])
        gl.glClearColor(*(channel / 255 for channel in color))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def load(self, rows: Array, sort_ys: Array | None = None) -> Array:
        """Sort a frame's quads and send them, with any images that are new."""
        self._runs = with_room(self._runs, len(rows))
        while (count := arrange(rows, IMAGE_REGISTRY.regions, self._runs, False)) == NOT_UPLOADED:
            self.atlas.upload(rows["image"])
        order = usual_order(rows) if count == NOT_SORTED else None
        if sort_ys is not None and len(sort_ys):
            order = sorted_by_y(rows, sort_ys, np.arange(len(rows)) if order is None else order)
        if order is not None:
            rows = rows.take(order)
            count = arrange(rows, IMAGE_REGISTRY.regions, self._runs, True)
        self._buffer.bind()
        gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.ctypes.data, gl.GL_STREAM_DRAW)
        return self._runs[:count]

    def draw(self, runs: Array, target: Target, crisp: bool, ambient: Iterable[int]) -> None:
        self.aim(target)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self._array.bind()
        self._buffer.bind()
        fields: Any = Quad.dtype.fields
        stride, light = Quad.dtype.itemsize, [channel / 255 for channel in ambient][:3]
        for start, end, page, _, plain, aligned, effects in runs.tolist():
            variant = *(_ALIGNED if aligned else (plain, page != NO_PAGE, crisp, False)), effects
            if (program := self._programs.get(variant)) is None:
                program = self._programs[variant] = _program(*variant)
            program.use()
            gl.glBindSampler(0, self._nearest if aligned else 0)
            program["target"], program["ambient"] = (target.width, target.height), light
            if page != NO_PAGE:
                gl.glBindTexture(gl.GL_TEXTURE_2D, self.atlas.pages[page].texture.id)
            # OpenGL 3.3 cannot start from a given instance, so move the inputs instead.
            for location, (name, count, kind, scaled) in enumerate(_INPUTS):
                offset = start * stride + fields[name][1]
                gl.glVertexAttribPointer(location, count, kind, scaled, stride, offset)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, end - start)
            self.draw_calls += 1
        gl.glBindSampler(0, 0)
        self._array.unbind()

    def draw_pyglet(
        self, drawables: list[Any], target: Target, x: float, y: float, zoom: float
    ) -> None:
        """Draw pyglet's own objects, with their origin at the pixel (x, y)."""
        if drawables:
            self.aim(target)
            edges = -x, target.width - x, -y, target.height - y
            projection = Mat4.orthogonal_projection(*(edge / zoom for edge in edges), -8192, 8192)
            context.window().projection = projection
            for drawable in drawables:
                drawable.draw()

    def enlarge(self, source: Target, target: Target) -> None:
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.framebuffer)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target.framebuffer)
        corners = target.x, target.y, target.x + target.width, target.y + target.height
        gl.glBlitFramebuffer(*source[1:], *corners, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)

    def read(self, target: Target) -> Array:
        pixels = np.empty((target.height, target.width, 4), np.uint8)
        self.aim(target)
        gl.glReadPixels(*target[1:], gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        picture = np.empty((target.height, target.width, 3), np.uint8)
        for channel in range(3):  # Several times as fast as one strided copy.
            picture[:, :, channel] = pixels[::-1, :, channel]
        return picture


def _nearest_sampler() -> int:
    sampler = gl.GLuint()
    gl.glGenSamplers(1, sampler)
    for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
        gl.glSamplerParameteri(sampler, setting, gl.GL_NEAREST)
    for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glSamplerParameteri(sampler, setting, gl.GL_CLAMP_TO_EDGE)
    return int(sampler.value)


def _program(plain: bool, textured: bool, crisp: bool, aligned: bool, effects: bool) -> Any:
    constants = {name: getattr(quads, name) for name in _CONSTANTS}
    texts = shaders.sources(
        PLAIN=plain, TEXTURED=textured, CRISP=crisp, ALIGNED=aligned, EFFECTS=effects, **constants
    )
    with context.explained():
        return ShaderProgram(*(Shader(text, stage) for stage, text in texts.items()))


@functools.cache
def device() -> Device:
    with context.explained():
        return Device()
