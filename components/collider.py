"""What an entity collides as."""

from typing import Any

from ecs_dino._checks import ALL_LAYERS, finite, layer_bits, non_negative, positive, truth
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.stored import SpellChecked
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.physics.bodies.body import COLLIDER
from ecs_dino.physics.bodies.store import BodyPart, refresh_shapes


@component
class Collider(BodyPart, SpellChecked):
    """A shape at the entity's Position, and how it responds.

    Args:
        shape: Any shape from `ecs_dino.geometry`.
        layer: The bits of the layers that it is on.
        collides_with: The bits of the layers that it meets. Both sides of a pair must agree.
        sensor: It reports contacts and blocks nothing.
        one_way: It blocks only what lands on it from above.
        continuous: It cannot skip over other dynamic bodies, at any speed. Nothing ever skips
            over a static or kinematic body.
        friction: A pair takes the geometric mean.
        restitution: The share of speed kept in a bounce. A pair takes the larger.
        mass: Decides how dynamic bodies share a push.
        rotation: Degrees anticlockwise about the Position. A Mask cannot turn.
        flip_x: Mirror the shape left to right within its bounds, before it turns.
        flip_y: Likewise, top to bottom.
    """

    _flag, _may_decorate = COLLIDER, False

    shape: Shape = attribute(check=checked_shape)
    layer: int = column(default=1, check=layer_bits, kw_only=True)
    collides_with: int = column(default=ALL_LAYERS, check=layer_bits, kw_only=True)
    sensor: bool = column(default=False, check=truth, kw_only=True, notify=True)
    one_way: bool = column(default=False, check=truth, kw_only=True)
    continuous: bool = column(default=False, check=truth, kw_only=True)
    friction: float = column(default=0.0, check=non_negative, kw_only=True)
    restitution: float = column(default=0.0, check=non_negative, kw_only=True)
    mass: float = column(default=1.0, check=positive, kw_only=True)
    rotation: float = attribute(default=0.0, check=finite, kw_only=True)
    flip_x: bool = attribute(default=False, check=truth, kw_only=True)
    flip_y: bool = attribute(default=False, check=truth, kw_only=True)

    def __post_init__(self) -> None:
        held = self.__dict__
        shape = held["shape"]
        if held["rotation"] or held["flip_x"] or held["flip_y"]:
            shape = shape.flipped(self.flip_x, self.flip_y).rotated(self.rotation)
        if not shape._is_small:
            shape._baked  # noqa: B018  A shape past the limits is refused here, not in mid-spawn.
        held["_placed"] = shape

    @property
    def placed_shape(self) -> Shape:
        """The shape as it collides: flipped and turned."""
        placed: Shape = self.__dict__["_placed"]
        return placed

    def _changed(self, name: str) -> None:
        if "_placed" in self.__dict__:
            self.__post_init__()
        if (slot := self._slot) is not None:
            refresh_shapes(slot.components)
            slot.table.touch_collider(slot)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        del state["_placed"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()
