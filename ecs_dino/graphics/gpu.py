"""Sends quads to OpenGL. Import this only once `context.window()` has made a context."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.assets.effects import Effect
from ecs_dino.assets.images import IMAGE_REGISTRY, NO_PAGE
from ecs_dino.assets.pixels import unpremultiplied
from ecs_dino.graphics import context, shaders, user_shaders
from ecs_dino.graphics.atlas import Atlas
from ecs_dino.graphics.gl import draw_pyglet, gl
from ecs_dino.graphics.gl_objects import (
    Framebuffer,
    Program,
    delete_unused,
    generate,
    instanced_array,
    sample_by,
)
from ecs_dino.graphics.kernels import NOT_SORTED, NOT_UPLOADED, arrange
from ecs_dino.graphics.ordering import sorted_by_y, usual_order
from ecs_dino.graphics.quads import Pen, Quad, Run
from ecs_dino.graphics.user_shaders import SCREEN_UNIT
from ecs_dino.jit.records import Array, with_room

# The shader's inputs, in order: first field, count, type, and whether bytes mean 0 to 1.
_INPUTS = (
    ("x", 2, gl.GL_FLOAT, False),
    ("across_x", 4, gl.GL_FLOAT, False),
    ("u", 4, gl.GL_UNSIGNED_SHORT, False),
    ("tile_x", 4, gl.GL_FLOAT, False),
    ("color", 4, gl.GL_UNSIGNED_BYTE, True),
    ("form", 3, gl.GL_UNSIGNED_BYTE, False),
    ("flash", 2, gl.GL_UNSIGNED_BYTE, True),
)
_ALIGNED = True, True, True, True  # Plain, textured, crisp and aligned.
_SURFACES_KEPT = 16  # More than one frame uses.
_LIGHT_UNIT = 1


class Target(NamedTuple):
    """A rectangle of a framebuffer. Framebuffer 0 is the window."""

    framebuffer: int
    x: int
    y: int
    width: int
    height: int
    texture: int = 0  # That of an offscreen one.

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.width, self.height


class Device:
    def __init__(self) -> None:
        self.atlas = Atlas()
        self.draw_calls = 0  # Since the start.
        kinds = (True, True), (False, True), (False, False)
        usual = [(*kind, crisp, False) for kind in kinds for crisp in (False, True)]
        # Those with effects or lights are compiled when a game first needs them.
        for each in (*usual, _ALIGNED):
            _program(*each, False, False)
        self._nearest = _nearest_sampler()
        self._array, self._buffer = instanced_array(len(_INPUTS)), generate("Buffer")
        self._runs, self._bare = Run.zeros(1024), generate("VertexArray")
        self.loaded, self._depth = self._runs[:0], 0
        self._surfaces: dict[tuple[str, int, int, int], Framebuffer] = {}

    @contextlib.contextmanager
    def frame(self) -> Iterator[None]:
        """One that is drawn in the midst of another has surfaces of its own."""
        delete_unused()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def surface(self, purpose: str, width: int, height: int) -> Target:
        """An offscreen target."""
        if max(width, height) > self.atlas.largest_side:
            raise ValueError(
                f"A picture of {width} x {height} px is past this GPU's limit of "
                f"{self.atlas.largest_side} a side; use a smaller size or scale."
            )
        key = purpose, width, height, self._depth
        surface = self._surfaces.pop(key, None) or Framebuffer(width, height)
        self._surfaces[key] = surface
        if len(self._surfaces) > _SURFACES_KEPT:
            del self._surfaces[next(iter(self._surfaces))]
        return Target(surface.id, 0, 0, width, height, surface.texture.id)

    def aim(self, target: Target) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target.framebuffer)
        gl.glViewport(*target.box)

    def clear(self, target: Target, color: Iterable[float]) -> None:
        self.aim(target)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*target.box)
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
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.ctypes.data, gl.GL_STREAM_DRAW)
        self.loaded = self._runs[:count]
        return self.loaded

    def draw(
        self, runs: Array, target: Target, crisp: bool, ambient: Iterable[int],
        light_map: Target | None = None, pens: Sequence[Pen] = (), time: float = 0.0,
    ) -> None:  # fmt: skip
        self.aim(target)
        if is_lit := light_map is not None:
            gl.glActiveTexture(gl.GL_TEXTURE0 + _LIGHT_UNIT)
            gl.glBindTexture(gl.GL_TEXTURE_2D, light_map.texture)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        fields: Any = Quad.dtype.fields
        stride, light = Quad.dtype.itemsize, [channel / 255 for channel in ambient][:3]
        for start, end, page, pen, image, _, plain, aligned, effects in runs.tolist():
            clip, shader = pens[pen] if pen else Pen()
            kind = _ALIGNED if aligned and not shader else (plain, page != NO_PAGE, crisp, False)
            variant = *kind, effects, is_lit
            if shader is not None:
                user_shaders.bind(
                    shown := IMAGE_REGISTRY.images[image], SCREEN_UNIT, is_crisp=True, repeats=False
                )
                program = user_shaders.use(shader, shown.size, time, crisp, variant)
            else:
                program = _program(*variant)
            program.use()
            gl.glBindSampler(0, self._nearest if aligned else 0)
            program.set("dino_target", (target.width, target.height))
            program.set("dino_ambient", light)
            if is_lit:
                gl.glUniform1i(program.location("dino_lights"), _LIGHT_UNIT)
                program.set("dino_corner", (target.x, target.y))
            if clip is not None:
                gl.glEnable(gl.GL_SCISSOR_TEST)
                size = max(clip[2] - clip[0], 0), max(clip[3] - clip[1], 0)
                gl.glScissor(target.x + clip[0], target.y + clip[1], *size)
            if page != NO_PAGE:
                self.atlas.pages[page].texture.bind()
            # OpenGL 3.3 cannot start from a given instance, so move the inputs instead.
            for location, (name, count, kind, scaled) in enumerate(_INPUTS):
                offset = start * stride + fields[name][1]
                gl.glVertexAttribPointer(location, count, kind, scaled, stride, offset)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, end - start)
            self.draw_calls += 1
            if clip is not None:
                gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glBindSampler(0, 0)
        gl.glBindVertexArray(0)

    def apply(
        self, effect: Effect, source: Target, target: Target, time: float, crisp: bool, *,
        is_over: bool,
    ) -> None:  # fmt: skip
        """Draw one surface on another through an Effect: over what is there, or in its place."""
        user_shaders.use(effect, (source.width, source.height), time, crisp)
        gl.glActiveTexture(gl.GL_TEXTURE0 + SCREEN_UNIT)
        gl.glBindTexture(gl.GL_TEXTURE_2D, source.texture)
        if blurs := "textureLod" in effect.source:
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
        sample_by(gl.GL_LINEAR_MIPMAP_LINEAR if blurs else gl.GL_LINEAR)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self.aim(target)
        (gl.glEnable if is_over else gl.glDisable)(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glBindVertexArray(self._bare)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        gl.glBindVertexArray(0)
        self.draw_calls += 1

    def draw_pyglet(
        self, drawables: list[Any], target: Target, x: float, y: float, zoom: float
    ) -> None:
        """Draw pyglet's own objects, with their origin at the pixel (x, y)."""
        if drawables:
            self.aim(target)
            edges = -x, target.width - x, -y, target.height - y
            draw_pyglet(drawables, [edge / zoom for edge in edges])

    def enlarge(self, source: Target, target: Target) -> None:
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.framebuffer)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target.framebuffer)
        corners = target.x, target.y, target.x + target.width, target.y + target.height
        gl.glBlitFramebuffer(*source.box, *corners, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)

    def read(self, target: Target, *, has_alpha: bool = False) -> Array:
        pixels = np.empty((target.height, target.width, 4), np.uint8)
        self.aim(target)
        gl.glReadPixels(*target.box, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        if has_alpha:
            return unpremultiplied(pixels[::-1])
        colors = np.empty((target.height, target.width, 3), np.uint8)
        for channel in range(3):  # Several times as fast as one strided copy.
            colors[:, :, channel] = pixels[::-1, :, channel]
        return colors


def _nearest_sampler() -> int:
    sampler = generate("Sampler")
    for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
        gl.glSamplerParameteri(sampler, setting, gl.GL_NEAREST)
    for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glSamplerParameteri(sampler, setting, gl.GL_CLAMP_TO_EDGE)
    return sampler


@functools.cache
def _program(*variant: bool) -> Program:
    return linked(shaders.for_quads(None, variant))


def linked(texts: dict[str, str]) -> Program:
    with context.explained():
        return Program(texts)


@functools.cache
def device() -> Device:
    with context.explained():
        return Device()
