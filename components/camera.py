"""What part of the world is on the screen."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY
from typing import Any, ClassVar

from ecs_dino._running import is_resimulating
from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.checks import Point, finite, integer, non_negative, optional, point, positive, truth
from ecs_dino.components._drawn import view_layers
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.physics.bodies.parts import OnBody

Bounds = tuple[float, float, float, float]


def _bounds(name: str, value: Any) -> Bounds | None:
    if value is None:
        return None
    edges = [finite(name, edge) for edge in value]
    if len(edges) != 4 or edges[0] > edges[2] or edges[1] > edges[3]:
        raise ValueError(f"{name} must be (left, bottom, right, top), got {value!r}.")
    return edges[0], edges[1], edges[2], edges[3]


def _entities(name: str, value: Any) -> int | tuple[int, ...]:
    is_several = isinstance(value, Iterable)
    return tuple(integer(name, each) for each in value) if is_several else integer(name, value)


def _viewport(name: str, value: Any) -> Bounds:
    numbers = [finite(name, each) for each in value] if isinstance(value, Iterable) else []
    x, y, width, height = numbers if len(numbers) == 4 else (0, 0, 0, 0)
    if min(width, height) <= 0 or min(x, y) < 0 or max(x + width, y + height) > 1 + 1e-9:
        raise ValueError(
            f"{name} must be (left, bottom, width, height) as shares of the screen, within it and "
            f"not empty, as in (0, 0, 0.5, 1), got {value!r}."
        )
    return x, y, width, height


@component(sealed=True)
class Camera(OnBody):
    """The view. Spawn one on any entity; each that has a `viewport` is drawn, in order.

    Of those with none, the newest entity's fills the screen, under the others.

    Args:
        x: The point of the world at the centre of the screen.
        y: Likewise.
        zoom: Screen pixels for each pixel of the world.
        follow: An entity to keep in view: the centre of its Collider, or else its Position. With
            a list of them, it zooms out as far as it must.
        offset: From that entity to the centre of the view.
        dead_zone: The width and height of a box in which the entity moves without the camera.
        smoothing: The seconds that the camera lags behind.
        bounds: Left, bottom, right and top of the world, past which it never shows.
        margin: The px of the world that it keeps round each of several that it follows.
        viewport: Its left, bottom, width and height, as shares of the screen.
        shows: Bits. It draws what has any of them in its `view_layers`. Particles are on the first.
        background: A colour to cover its viewport with first, as for a minimap.
        lit: False shows things in their own colours, whatever the ambient colour and the lights.
    """

    presentation: ClassVar[bool] = True

    x: float = column(default=0.0)
    y: float = column(default=0.0)
    _: KW_ONLY
    zoom: float = column(default=1.0, check=positive)
    follow: int | Sequence[int] | None = attribute(default=None, check=optional(_entities))
    offset: Point = attribute(default=(0.0, 0.0), check=point)
    dead_zone: Point = attribute(default=(0.0, 0.0), check=point)
    smoothing: float = column(default=0.0, check=non_negative)
    bounds: Bounds | None = attribute(default=None, check=_bounds)
    margin: float = column(default=48.0, check=non_negative)
    viewport: Bounds | None = attribute(default=None, check=optional(_viewport))
    shows: int = attribute(default=1, check=view_layers)
    background: Color | None = attribute(default=None, check=optional(checked_color))
    lit: bool = column(default=True, check=truth)
    _fit: float = column(default=1.0, init=False)  # The share of `zoom` that keeps all in view.

    def __post_init__(self) -> None:
        # Where the last two steps left it. None until it has been aimed.
        self._path: tuple[Point, Point] | None = None
        self._shake = self._calming = 0.0

    def shake(self, strength: float = 6, seconds: float = 0.3) -> None:
        """Jolt the view by up to `strength` px, dying away over `seconds`."""
        strength, seconds = non_negative("strength", strength), positive("seconds", seconds)
        if strength >= self._shake and not is_resimulating():
            self._shake, self._calming = strength, strength / seconds

    def snap(self) -> None:
        """Cut to the followed entity, or to x and y, with no glide."""
        self._path = None
