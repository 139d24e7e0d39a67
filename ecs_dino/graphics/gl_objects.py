"""GL objects, in what OpenGL 3.3 and WebGL 2 share. Import this only once there is a GL context."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from functools import partial

from ecs_dino.graphics.gl import GLSL_HEADER, gl
from ecs_dino.jit.records import Array

_LONGEST_LOG = 2**16  # Bytes.
# An object can be collected on any thread, or while the context of a game's own window is current.
_pending_deletes: list[Callable[[], None]] = []


class ShaderError(Exception):
    """The message is the driver's log."""


def delete_unused() -> None:
    """Free the textures, framebuffers and programs that Python has collected."""
    while _pending_deletes:
        _pending_deletes.pop()()


def generate(kind: str) -> int:
    """A new "Buffer", "Sampler" or "VertexArray", say. It lasts as long as the context."""
    getattr(gl, f"glGen{kind}s")(1, ctypes.byref(name := ctypes.c_uint()))
    return name.value


def _generate_for(owner: object, kind: str) -> int:
    name = generate(kind)
    delete = partial(getattr(gl, f"glDelete{kind}s"), 1, ctypes.byref(ctypes.c_uint(name)))
    weakref.finalize(owner, _pending_deletes.append, delete)
    return name


def instanced_array(inputs: int) -> int:
    """A vertex array whose inputs advance once for each instance."""
    gl.glBindVertexArray(array := generate("VertexArray"))
    for location in range(inputs):
        gl.glEnableVertexAttribArray(location)
        gl.glVertexAttribDivisor(location, 1)
    gl.glBindVertexArray(0)
    return array


class Texture:
    """RGBA, in bytes or floats. It is bound to the active unit when made or written."""

    def __init__(self, width: int, height: int, *, is_float: bool = False) -> None:
        self.id, self.size = _generate_for(self, "Texture"), (width, height)
        self._format = gl.GL_RGBA, gl.GL_FLOAT if is_float else gl.GL_UNSIGNED_BYTE
        stored = gl.GL_RGBA32F if is_float else gl.GL_RGBA8
        self.bind()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored, width, height, 0, *self._format, None)
        sample_by(gl.GL_NEAREST if is_float else gl.GL_LINEAR)  # WebGL does not filter floats.

    def bind(self) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.id)

    def write(self, x: int, y: int, width: int, height: int, texels: Array) -> None:
        """`texels` must be contiguous."""
        self.bind()
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        area = x, y, width, height
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, *area, *self._format, texels.ctypes.data)


def sample_by(shrinking: int, *, repeats: bool = False) -> None:
    """For the texture that is bound."""
    enlarging = gl.GL_NEAREST if shrinking == gl.GL_NEAREST else gl.GL_LINEAR
    edge = gl.GL_REPEAT if repeats else gl.GL_CLAMP_TO_EDGE
    for setting, value in (
        (gl.GL_TEXTURE_MIN_FILTER, shrinking),
        (gl.GL_TEXTURE_MAG_FILTER, enlarging),
        (gl.GL_TEXTURE_WRAP_S, edge),
        (gl.GL_TEXTURE_WRAP_T, edge),
    ):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, value)


class Framebuffer:
    def __init__(self, width: int, height: int) -> None:
        self.id, self.texture = _generate_for(self, "Framebuffer"), Texture(width, height)
        gl.glBindTexture(gl.GL_TEXTURE_2D, 0)  # WebGL will not draw on what a shader could read.
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.id)
        gl.glFramebufferTexture2D(
            gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self.texture.id, 0
        )


class Program:
    """Linked from the text of each stage, "vertex" and "fragment", with no version line."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.id: int = gl.glCreateProgram()
        self._locations: dict[str, int] = {}
        weakref.finalize(self, _pending_deletes.append, partial(gl.glDeleteProgram, self.id))
        for stage, text in texts.items():
            shader = gl.glCreateShader(getattr(gl, f"GL_{stage.upper()}_SHADER"))
            source = "\n".join((GLSL_HEADER + text).splitlines()).encode()
            start = ctypes.cast(ctypes.c_char_p(source), ctypes.POINTER(ctypes.c_char))
            gl.glShaderSource(shader, 1, ctypes.byref(start), None)
            gl.glCompileShader(shader)
            gl.glAttachShader(self.id, shader)
            try:
                _check("Shader", shader, gl.GL_COMPILE_STATUS)
            finally:
                gl.glDeleteShader(shader)  # It lasts until its program is deleted.
        gl.glLinkProgram(self.id)
        _check("Program", self.id, gl.GL_LINK_STATUS)

    def use(self) -> None:
        gl.glUseProgram(self.id)

    def location(self, uniform: str) -> int:
        """Negative if the driver has found no use for it."""
        if uniform not in self._locations:
            self._locations[uniform] = gl.glGetUniformLocation(self.id, uniform.encode())
        return self._locations[uniform]

    def set(self, uniform: str, values: Sequence[float]) -> None:
        """A float or a vector of them, while the program is in use."""
        getattr(gl, f"glUniform{len(values)}f")(self.location(uniform), *values)


def _check(kind: str, name: int, status: int) -> None:
    getattr(gl, f"glGet{kind}iv")(name, status, ctypes.byref(succeeded := ctypes.c_int()))
    if not succeeded.value:
        log = ctypes.create_string_buffer(_LONGEST_LOG)
        getattr(gl, f"glGet{kind}InfoLog")(name, len(log), None, log)
        raise ShaderError(log.value.decode(errors="replace"))
