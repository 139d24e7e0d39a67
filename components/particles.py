"""Sparks, dust and smoke."""

from collections import deque
from dataclasses import KW_ONLY
from typing import Any

from ecs_dino._running import is_resimulating
from ecs_dino.assets.colors import WHITE, Color, checked_color, packed
from ecs_dino.assets.images import NO_IMAGE, optional_image
from ecs_dino.checks import Point, as_is, fraction, non_negative, optional, point, positive, whole
from ecs_dino.components._drawn import Mirrored
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.jit.records import Int32, UInt32

_MAX_WAITING_BURSTS = 1024  # A world with no RenderSystem never collects them.


@component(sealed=True)
class Particles(Mirrored):
    """Emits particles from the entity's Position. They touch nothing, and outlive the entity.

    Args:
        rate: Particles a second. Leave it at 0 to emit only by `burst`.
        lifetime: Each lasts from half of this to all of it, in seconds.
        speed: Each starts at from half of this to all of it, in px/s.
        angle: The direction, in degrees anticlockwise from the right.
        spread: The width of the fan about that direction, in degrees.
        gravity: Their acceleration, in px/s².
        size: The width at birth, in px.
        end_size: The width at death; by default the same.
        color: The colour at birth.
        end_color: The colour at death; by default they fade out.
        image: Drawn in place of a square.
        offset: From the Position to where they start.
        area: The width and height of a box about that point, over which they start.
        z: Higher draws on top.
        glow: From 0 to 1, how far they keep their own colours in the dark.
    """

    _: KW_ONLY
    rate: float = column(default=0.0, check=non_negative)
    lifetime: float = column(default=0.5, check=positive)
    speed: float = column(default=60.0)
    angle: float = column(default=90.0)
    spread: float = column(default=360.0, check=non_negative)
    gravity: Point = attribute(default=(0.0, 0.0), check=point)
    size: float = column(default=3.0, check=non_negative, notify=True)
    end_size: float | None = attribute(default=None, check=optional(non_negative))
    color: Color = attribute(default="white", check=checked_color)
    end_color: Color | None = attribute(default=None, check=optional(checked_color))
    image: Any = attribute(default=None, check=optional_image)
    offset: Point = attribute(default=(0.0, 0.0), check=point)
    area: Point = attribute(default=(0.0, 0.0), check=point)
    z: float = column(default=0.0)
    glow: float = column(default=0.0, check=fraction)
    _gravity_x: float = column(default=0.0, init=False)
    _gravity_y: float = column(default=0.0, init=False)
    _offset_x: float = column(default=0.0, init=False)
    _offset_y: float = column(default=0.0, init=False)
    _area_x: float = column(default=0.0, init=False)
    _area_y: float = column(default=0.0, init=False)
    _end_size: float = column(default=0.0, init=False)
    _owed: float = column(default=0.0, init=False)  # The fraction of a particle still to emit.
    _color: UInt32 = column(default=WHITE, check=as_is, init=False)
    _end_color: UInt32 = column(default=WHITE, check=as_is, init=False)
    _image: Int32 = column(default=NO_IMAGE, check=as_is, init=False)
    _has_bursts: bool = column(default=False, check=as_is, init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._bursts: deque[tuple[int, Point | None]] = deque(maxlen=_MAX_WAITING_BURSTS)

    def _derived(self) -> dict[str, Any]:
        color = packed("color", self.color)
        faded = color & 0xFF_FFFF if self.end_color is None else packed("color", self.end_color)
        pairs = {"gravity": self.gravity, "offset": self.offset, "area": self.area}
        return {
            **{f"_{name}_x": pair[0] for name, pair in pairs.items()},
            **{f"_{name}_y": pair[1] for name, pair in pairs.items()},
            "_end_size": self.size if self.end_size is None else self.end_size,
            "_color": color,
            "_end_color": faded,
            "_image": NO_IMAGE if self.image is None else self.image._number,
        }

    def burst(self, count: int, at: Point | None = None) -> None:
        """Emit `count` particles at once: from the entity, or from a point of the world."""
        burst = whole("count", count), None if at is None else point("at", at)
        if not is_resimulating():
            self._bursts.append(burst)
            self._has_bursts = True
