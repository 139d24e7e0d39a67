"""Ground that is made as a view comes near."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any

from ecs_dino import checked, component
from ecs_dino.checks import finite, integer, non_negative, whole


def _generator(name: str, value: Any) -> Any:
    if value is not None and (isinstance(value, type) or not callable(value)):
        raise TypeError(f"{name} must be a function that takes a Chunk, got {value!r}.")
    return value


@component(sealed=True)
class Terrain:
    """Has `TerrainSystem` fill this entity's `View` with chunks.

    Args:
        generator: Called with each `Chunk` in turn. It spawns the chunk's entities and returns
            its width. None stands for `PerlinChunks()`.
        seed: Decides the course.
        ahead: How far past the view's right edge the terrain is ready, in px.
        cursor: Where the next chunk begins.

    Attributes:
        chunks: How many have been made.
    """

    generator: Callable[[Any], float] | None = checked(_generator, default=None)
    seed: int = checked(integer, default=0, column=False)
    _: KW_ONLY
    ahead: float = checked(non_negative, default=500.0)
    cursor: float = checked(finite, default=0.0)
    chunks: int = checked(whole, default=0, init=False)
