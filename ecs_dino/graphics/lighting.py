"""Draws lights. Import this only once there is a GL context.

They are added up in a map, at half strength so that it can hold twice full light. The quads' shader
reads that. So what glows, and the HUD, keep their places in the order.
"""

import functools
import warnings

from ecs_dino.graphics import shaders
from ecs_dino.graphics.gl import gl
from ecs_dino.graphics.gl_objects import Program, Texture, generate, instanced_array
from ecs_dino.graphics.gpu import Device, Target, linked
from ecs_dino.graphics.lights import MAX_LIGHTS, MAX_SHADOWED, Lamp, Ray, Scene, list_lamps
from ecs_dino.graphics.quads import ViewTransform
from ecs_dino.jit.records import Array

_INPUTS = Lamp.dtype.itemsize // 16


class Lighting:
    def __init__(self, gpu: Device) -> None:
        self._gpu, self._lamps, self._count = gpu, Lamp.zeros(MAX_LIGHTS), 0
        self._array, self._buffer = instanced_array(_INPUTS), generate("Buffer")
        self._make_room(1)

    def _make_room(self, rays: int) -> None:
        height = 2 * rays // shaders.RAYS_A_ROW + 1
        self._rays = Ray.zeros(height * shaders.RAYS_A_ROW)
        self._texture = Texture(shaders.RAYS_A_ROW, height, is_float=True)

    def make_map(self, scene: Scene, transform: ViewTransform, screen: Target) -> Target | None:
        """None if no light reaches the view. The map's corner is the view's."""
        while (found := list_lamps(scene, transform, self._lamps, self._rays))[1] > len(self._rays):
            self._make_room(found[1])
        self._count, rays, left_out = found
        if left_out:
            warnings.warn(
                f"Only {MAX_LIGHTS:,} lights, and {MAX_SHADOWED} with shadows, can be on the "
                "screen at once. The newest are left out.",
                stacklevel=1,
            )
        if not self._count:
            return None
        if rays:
            height = -(-rays // shaders.RAYS_A_ROW)
            self._texture.write(0, 0, shaders.RAYS_A_ROW, height, self._rays)
        whole = self._gpu.surface("light", screen.width, screen.height)
        light_map = whole._replace(width=int(transform.width), height=int(transform.height))
        self._gpu.clear(light_map, (0, 0, 0, 255))
        self._draw(self._lamps[: self._count], light_map, is_haze=False)
        return light_map

    def add_haze(self, target: Target) -> None:
        """Of the lights in the last map."""
        lamps = self._lamps[: self._count]
        self._draw(lamps.compress(lamps["haze"] > 0), target, is_haze=True)

    def _draw(self, lamps: Array, target: Target, *, is_haze: bool) -> None:
        if not len(lamps):
            return
        self._gpu.aim(target)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        self._texture.bind()
        is_shaped = (
            (lamps["half_spread"] < 3.14159) | (lamps["bands"] > 0) | (lamps["falloff"] != 1)
        )
        kinds = is_shaped + 2 * (lamps["rays"] > 0) * (1 + (lamps["softness"] > 0))
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        for kind in set(kinds.tolist()):
            alike, program = lamps.compress(kinds == kind), _program(kind % 2, kind // 2)
            gl.glBufferData(gl.GL_ARRAY_BUFFER, alike.nbytes, alike.ctypes.data, gl.GL_STREAM_DRAW)
            for n in range(_INPUTS):
                gl.glVertexAttribPointer(n, 4, gl.GL_FLOAT, False, alike.itemsize, 16 * n)
            program.use()
            program.set("target", (target.width, target.height))
            program.set("is_haze", [is_haze])
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(alike))
            self._gpu.draw_calls += 1
        gl.glBindVertexArray(0)


@functools.cache
def _program(is_shaped: int, shadows: int) -> Program:
    return linked(shaders.for_lights(is_shaped, shadows))


lighting = functools.cache(Lighting)
