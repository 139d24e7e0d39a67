"""Lights, and what stands in their way."""

from dataclasses import KW_ONLY
from typing import Any

from ecs_dino.assets.colors import WHITE, Color, checked_color, packed
from ecs_dino.checks import (
    Point,
    as_is,
    between,
    fraction,
    non_negative,
    optional,
    point,
    truth,
    whole,
)
from ecs_dino.components._drawn import Mirrored, Misnomer
from ecs_dino.components._looks import ColorField
from ecs_dino.components.fill import NOT_POOLED, OF_COLLIDER
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.table import Slot
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.records import Int32, UInt32


@component(sealed=True)
class Light(Mirrored):
    """Shines from the entity's Position. It adds to `RenderSystem.ambient`, so darken that.

    At a distance d it adds `color * strength * (1 - d / radius) ** falloff`. In a light of 1,
    things have their own colours. All the lights together add at most 2.

    Args:
        radius: Where it ends, in px.
        color: Any colour.
        shadows: Whether solid static colliders, and those with a `Shadow`, block it.
        strength: At its centre.
        falloff: 0 is even out to the radius, 1 fades steadily, and more gathers it in the middle.
        angle: Of a cone, in degrees anticlockwise from the right. A `Spin` turns it too.
        spread: The cone's width in degrees; 360 is all round.
        softness: The radius of its flame, in px. With 0, shadows have hard edges.
        seep: How far it reaches into a wall, in px, so that the face shows. It never gets through.
        haze: The share of it that also hangs in the air, over everything, as in fog.
        bands: For pixel art, the number of steps in which it fades; 0 is smooth.
        offset: From the Position, in px.
        visible: False puts it out.
    """

    radius: float = column(check=non_negative)
    color: Color = attribute(default="white", check=checked_color, using=ColorField)
    _: KW_ONLY
    shadows: bool = column(default=False, check=truth)
    strength: float = column(default=1.0, check=non_negative)
    falloff: float = column(default=1.0, check=between(0, 100))
    angle: float = column(default=0.0)
    spread: float = column(default=360.0, check=between(0, 360))
    softness: float = column(default=0.0, check=non_negative)
    seep: float = column(default=8.0, check=non_negative)
    haze: float = column(default=0.0, check=fraction)
    bands: int = column(default=0, check=whole)
    offset: Point = attribute(default=(0.0, 0.0), check=point)
    visible: bool = column(default=True, check=truth)
    _offset_x: float = column(default=0.0, init=False)
    _offset_y: float = column(default=0.0, init=False)
    _color: UInt32 = column(default=WHITE, check=as_is, init=False)
    intensity, colour = Misnomer("strength"), Misnomer("color")

    def __post_init__(self) -> None:
        self.__dict__["_color"] = packed("color", self.__dict__["color"])
        super().__post_init__()

    def _derived(self) -> dict[str, Any]:
        return dict(zip(("_offset_x", "_offset_y"), self.offset, strict=True))


@component(sealed=True)
class Shadow(Mirrored):
    """Makes any entity block the lights that have `shadows`, or lets them through a wall.

    Args:
        shape: Any shape from `ecs_dino.geometry`; by default the Collider's, turned as that is.
        casts: False for glass.
    """

    shape: Shape | None = attribute(default=None, check=optional(checked_shape))
    casts: bool = column(default=True, check=truth, kw_only=True)
    _root: Int32 = column(default=OF_COLLIDER, check=as_is, init=False)  # As a Fill's.

    def _derived(self) -> dict[str, Any]:
        return {"_root": OF_COLLIDER if self.shape is None else NOT_POOLED}

    def _bind(self, slot: Slot) -> None:
        self.__dict__.update(self._derived())
        super()._bind(slot)
