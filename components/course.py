"""Endless courses: a moving view, the terrain made ahead of it, and who runs along."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, ClassVar

from ecs_dino._checks import ALL_LAYERS, integer, layer_bits, non_negative, positive, whole
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.physics.bodies.parts import OnBody


def _generator(name: str, value: Any) -> Any:
    if value is not None and (isinstance(value, type) or not callable(value)):
        raise TypeError(f"{name} must be a function that takes a Chunk, got {value!r}.")
    return value


@component
class View(OnBody):
    """The part of a course that is in play. `ScrollSystem` moves it to the right.

    A world can hold any number of views, each with a course of its own.

    Args:
        x: Its left edge.
        y: Its bottom edge.
        width: In px.
        speed: In px/s.
        acceleration: In px/s².
        top_speed: Where the acceleration stops.
        behind: How far past the left edge a `Scrolling` entity lives on, in px.
    """

    x: float = column(default=0.0)
    y: float = column(default=0.0)
    width: float = column(default=800.0, check=positive)
    speed: float = column(default=300.0, check=non_negative)
    _: KW_ONLY
    acceleration: float = column(default=0.0, check=non_negative)
    top_speed: float = column(default=1000.0, check=non_negative)
    behind: float = column(default=100.0, check=non_negative)


@component
class Scrolling(OnBody):
    """Has `ScrollSystem` despawn this entity once a view has left it behind, or is gone.

    Args:
        course: The entity with the `View`.
        reach: How far this entity extends to the right of its Position, in px.
    """

    course: int = column(check=whole)
    reach: float = column(default=0.0)


@component
class AutoRun(OnBody):
    """Has `ScrollSystem` run this Character along with a view, by setting its speed and `move`.

    Args:
        course: The entity with the `View`.
        lead: Where it runs, in px from the view's left edge.
    """

    course: int = column(check=whole)
    lead: float = column(default=100.0)


@component
class Terrain(OnBody):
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

    generator: Callable[[Any], float] | None = attribute(default=None, check=_generator)
    seed: int = attribute(default=0, check=integer)
    _: KW_ONLY
    ahead: float = column(default=500.0, check=non_negative)
    cursor: float = column(default=0.0)
    chunks: int = column(default=0, check=whole, init=False)


@component
class JumpAI(OnBody):
    """Has `JumpAISystem` press this Character's jump button when an obstacle is near.

    It is a source of input, as a keyboard is, so hashes and snapshots leave it out.

    Args:
        window: How far ahead it looks, in seconds at its run speed.
        layers: The layers that obstacles are on.
    """

    presentation: ClassVar[bool] = True

    window: float = column(default=0.2, check=positive)
    layers: int = column(default=ALL_LAYERS, check=layer_bits)
