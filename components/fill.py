"""Shapes in plain colours, so that a prototype needs no art."""

from typing import Any

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.images import optional_image
from ecs_dino.checks import as_is, optional
from ecs_dino.components._drawn import Drawn, Misnomer
from ecs_dino.components._looks import ColorField
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.table import Slot
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.records import Int32

# Values of `Fill._root` that are not a row in the pool of drawn shapes.
OF_COLLIDER, NOT_POOLED = -2, -1


@component(sealed=True)
class Fill(Drawn):
    """A shape at the entity's Position, in a colour.

    It also takes `z`, `opacity`, `parallax`, `hud` and `visible`, as a Sprite does.

    Args:
        color: A name such as "tomato", "#rrggbb", or 3 or 4 numbers from 0 to 255.
        shape: Any shape from `ecs_dino.geometry`; by default the Collider's.
        image: Repeats over the shape, tinted by `color`. The pattern starts at the world's origin,
            so neighbouring shapes join up.
    """

    color: Color = attribute(default="white", check=checked_color, using=ColorField)
    shape: Shape | None = attribute(default=None, check=optional(checked_shape))
    image: Any = attribute(default=None, check=optional_image, kw_only=True)
    _root: Int32 = column(default=OF_COLLIDER, check=as_is, init=False)
    _outline: float = column(default=0.0, init=False)  # A line's width, for overlay and canvas.
    colour, tint = Misnomer("color"), Misnomer("color")

    def _derived(self) -> dict[str, Any]:
        return self._look(self.image)

    def _changed(self, name: str) -> None:
        super()._changed(name)
        if name == "shape":
            self._forget_root()

    def _bind(self, slot: Slot) -> None:
        self._forget_root()
        super()._bind(slot)

    def _forget_root(self) -> None:
        self._root = OF_COLLIDER if self.shape is None else NOT_POOLED
