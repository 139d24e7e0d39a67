"""A game's own fragment shader, and the values of its uniforms. Nothing here needs OpenGL."""

import functools
import re
from typing import Any, NamedTuple, Self

import numpy as np

from ecs_dino.assets.colors import rgba
from ecs_dino.assets.images import Image, as_image
from ecs_dino.checks import unknown
from ecs_dino.jit.records import Array

GIVEN = {"screen": "sampler2D", "resolution": "vec2", "time": "float"}
MAX_IMAGES = 8
SHAPES: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("float", "int", "bool"), ()),
    **{f"{kind}vec{n}": (n,) for kind in ("", "i", "b") for n in (2, 3, 4)},
    **{f"mat{n}": (n, n) for n in (2, 3, 4)},
}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARATION = re.compile(r"\buniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s*(\[[^\]]*\])?([^;]*);")
_NAME = re.compile(r"(?:^|,)\s*(\w+)\s*(\[[^\]]*\])?")


class Uniform(NamedTuple):
    kind: str
    length: str | None  # Of an array, as it is written.


class Effect:
    """A fragment shader for `RenderSystem.effects`, `App.effects` or a Sprite's `shader`.

    Args:
        source: GLSL, with no version line, that defines `vec4 effect(vec2 uv)`. `uv` goes from 0
            at the bottom left to 1 at the top right. It can read `screen`, the picture so far;
            `resolution`, its size in pixels; and `time`, in seconds.
        uniforms: A value for each that it declares: a number or nested lists of them, a colour for
            a vec3 or a vec4, or an Image for a sampler2D. One that has none is zero.

    Attributes:
        uniforms: A dict, which can change at any time.

    Raises:
        ValueError: A uniform is unknown or has the wrong shape. Drawing raises this too, and also
            if the source does not compile.
    """

    presentation = True

    def __init__(self, source: str, /, **uniforms: Any) -> None:
        if not isinstance(source, str):
            raise TypeError(f"An Effect's source is GLSL in a str, got {source!r:.60}.")
        self._source, self.uniforms = source, uniforms
        self._values()

    @property
    def source(self) -> str:
        """As it was given."""
        return self._source

    def _values(self) -> list[tuple[str, str, Array | Image]]:
        """Each uniform's name, its type in GLSL and its checked value."""
        declared = declared_in(self._source)
        for name in self.uniforms.keys() - declared.keys():
            raise unknown("uniform", name, declared)
        values = [
            (n, declared[n].kind, _checked(n, declared[n], v)) for n, v in self.uniforms.items()
        ]
        if sum(isinstance(value, Image) for *_, value in values) > MAX_IMAGES:
            raise ValueError(f"An Effect can have up to {MAX_IMAGES} images.")
        return values

    def _to_save(self) -> dict[str, Any]:
        return {"source": self._source, "uniforms": self.uniforms}

    @classmethod
    def _from_save(cls, source: str, uniforms: dict[str, Any]) -> Self:
        return cls(source, **uniforms)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Effect with {', '.join(declared_in(self._source)) or 'no uniforms'}>"


def checked_effect(name: str, value: Any) -> Effect:
    if not isinstance(value, Effect):
        raise TypeError(f"{name} must be an Effect, as in Effect(source), got {value!r:.60}.")
    return value


def code_of(source: str) -> str:
    """On the same lines, less comments and a byte order mark, since GLSL is ASCII."""
    return _COMMENT.sub(lambda found: " " + "\n" * found[0].count("\n"), source.lstrip("\ufeff"))


@functools.lru_cache(maxsize=256)
def declared_in(source: str) -> dict[str, Uniform]:
    """From the text, since a driver forgets the uniforms that it finds no use for."""
    return {
        name: Uniform(kind, (length or of_all)[1:-1].strip() if length or of_all else None)
        for kind, of_all, names in _DECLARATION.findall(code_of(source))
        for name, length in _NAME.findall(re.sub(r"\(.*?\)", "", names))
    }


def _checked(name: str, uniform: Uniform, value: Any) -> Array | Image:
    kind, length = uniform
    label = f"The uniform {kind} {name}" + ("" if length is None else f"[{length}]")
    if kind == "sampler2D" and length is None:
        return as_image(label, value)
    if kind not in SHAPES:
        raise ValueError(f"{label} is of a type that an Effect cannot set.")
    if isinstance(value, str) and kind in ("vec3", "vec4"):
        value = np.divide(rgba(label, value), 255)[: SHAPES[kind][0]]
    try:
        array = np.array(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{label} takes numbers, got {value!r:.60}.") from None
    count = () if length is None else (int(length),) if length.isdecimal() else array.shape[:1]
    is_whole = kind[0] not in "ib" or (array == np.floor(array)).all()
    if array.shape != (*count, *SHAPES[kind]) or not (is_whole and np.isfinite(array).all()):
        wanted = " x ".join(map(str, (*count, *SHAPES[kind]))) or "one"
        numbers = f"{'whole' if kind[0] in 'ib' else 'finite'} number{'s' * (wanted != 'one')}"
        raise ValueError(f"{label} takes {wanted} {numbers}, got {value!r:.60}.")
    return array
