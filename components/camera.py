"""What part of the world is on the screen."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

from ecs_dino._running import is_resimulating
from ecs_dino.checks import Point, finite, integer, non_negative, optional, point, positive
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


@component(sealed=True)
class Camera(OnBody):
    """The view. Spawn one on any entity; if there are several, the newest entity's is used.

    Args:
        x: The point of the world at the centre of the screen.
        y: Likewise.
        zoom: Screen pixels for each pixel of the world.
        follow: An entity to keep in view: the centre of its Collider, or else its Position.
        offset: From that entity to the centre of the view.
        dead_zone: The width and height of a box in which the entity moves without the camera.
        smoothing: The seconds that the camera lags behind.
        bounds: Left, bottom, right and top of the world, past which it never shows.
    """

    presentation: ClassVar[bool] = True

    x: float = column(default=0.0)
    y: float = column(default=0.0)
    _: KW_ONLY
    zoom: float = column(default=1.0, check=positive)
    follow: int | None = attribute(default=None, check=optional(integer))
    offset: Point = attribute(default=(0.0, 0.0), check=point)
    dead_zone: Point = attribute(default=(0.0, 0.0), check=point)
    smoothing: float = column(default=0.0, check=non_negative)
    bounds: Bounds | None = attribute(default=None, check=_bounds)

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
