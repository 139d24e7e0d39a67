"""Compiles Effects and gives them their uniforms. Import this only once there is a GL context."""

import ctypes
import functools
import re
import weakref
from typing import Any

import numpy as np

from ecs_dino.assets.effects import SHAPES, Effect
from ecs_dino.assets.images import Image
from ecs_dino.graphics import shaders
from ecs_dino.graphics.gl import gl
from ecs_dino.graphics.gl_objects import Program, ShaderError, Texture, sample_by

SCREEN_UNIT = 2  # After the atlas and the light map. An Effect's own images follow.
_COMPLAINT = re.compile(r"\b\d+[:(](\d+)(?:\)|\(\d+\))?\s*:\s*(?:error\b[^:]*:)?\s*(.*)", re.I)
_textures = weakref.WeakKeyDictionary[Image, Texture]()


@functools.lru_cache(maxsize=64)
def _compiled(source: str, named: frozenset[str], variant: tuple[bool, ...]) -> Program:
    """Effects that set other uniforms get another, so that none sees a value that was left."""
    texts = shaders.for_quads(source, variant) if variant else shaders.for_screen(source)
    try:
        return Program(texts)
    except ShaderError as error:
        raise ValueError(_explanation(source, str(error))) from None


def _explanation(source: str, log: str) -> str:
    lines = source.splitlines()
    errors = [each for each in log.splitlines() if "error" in each.lower() and "|" not in each[:8]]
    found = next(filter(None, map(_COMPLAINT.search, errors)), None)
    if found and 0 < int(found[1]) <= len(lines):
        line = lines[int(found[1]) - 1].strip()
        return f"An Effect does not compile. Line {found[1]}, `{line[:120]}`: {found[2][:200]}"
    cause = found[2] if found else errors[-1] if errors else " ".join(log.split())
    return (
        f"An Effect does not compile. It must define `vec4 effect(vec2 uv)`, whole: {cause[:200]}"
    )


def use(
    effect: Effect,
    size: tuple[int, int],
    time: float,
    is_crisp: bool,
    variant: tuple[bool, ...] = (),
) -> Program:
    """Returns its program, in use. The caller binds `screen`."""
    values = effect._values()
    program = _compiled(effect.source, frozenset(effect.uniforms), variant)
    program.use()
    ours = [("screen", "int", SCREEN_UNIT), ("resolution", "vec2", size)]
    unit = SCREEN_UNIT
    for name, kind, value in [*ours, ("time", "float", time), *values]:
        if isinstance(value, Image):
            bind(value, unit := unit + 1, is_crisp=is_crisp, repeats=True)
            kind, value = "int", unit
        _set(program.location(name), kind, value)
    gl.glActiveTexture(gl.GL_TEXTURE0)
    return program


def _set(location: int, kind: str, value: Any) -> None:
    if location < 0:
        return
    shape, is_whole = SHAPES[kind], kind[0] in "ib"
    array = np.ascontiguousarray(value, np.int32 if is_whole else np.float32)
    count = array.size // int(np.prod(shape))
    data = array.ctypes.data_as(ctypes.POINTER(ctypes.c_int if is_whole else ctypes.c_float))
    if len(shape) == 2:
        getattr(gl, f"glUniformMatrix{shape[0]}fv")(location, count, True, data)
    else:
        getattr(gl, f"glUniform{(*shape, 1)[0]}{'i' if is_whole else 'f'}v")(location, count, data)


def bind(image: Image, unit: int, *, is_crisp: bool, repeats: bool) -> None:
    """In a texture of its own, so that a shader can reach all of it and nothing else."""
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    if (texture := _textures.get(image)) is None:
        height, width, _ = image.pixels.shape
        texture = _textures[image] = Texture(width, height)
        texture.write(0, 0, width, height, np.ascontiguousarray(image.pixels[::-1]))
    texture.bind()
    sample_by(gl.GL_NEAREST if is_crisp else gl.GL_LINEAR, repeats=repeats)
