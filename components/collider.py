"""What an entity collides as."""

from typing import Any

from ecs_dino.checks import ALL_LAYERS, Point, layer_bits, non_negative, positive, truth
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.fields import Field
from ecs_dino.ecs.stored import SpellChecked
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.user_code.access import Access, as_object
from ecs_dino.physics.bodies.body import COLLIDER, SPINS
from ecs_dino.physics.bodies.parts import BodyPart, refresh_shapes
from ecs_dino.physics.bodies.spin import refuse_unturnable


class _ShapeField(Field):
    def access(self) -> Access:
        return as_object(self.name)


@component(sealed=True)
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
        rotation: Degrees anticlockwise about the Position. A `Spin` changes it. A Mask cannot turn.
        flip_x: Mirror the shape left to right within its bounds, before it turns.
        flip_y: Likewise, top to bottom.
    """

    _flag, _may_decorate = COLLIDER, False

    shape: Shape = attribute(check=checked_shape, using=_ShapeField)
    layer: int = column(default=1, check=layer_bits, kw_only=True)
    collides_with: int = column(default=ALL_LAYERS, check=layer_bits, kw_only=True)
    sensor: bool = column(default=False, check=truth, kw_only=True, notify=True)
    one_way: bool = column(default=False, check=truth, kw_only=True)
    continuous: bool = column(default=False, check=truth, kw_only=True)
    friction: float = column(default=0.0, check=non_negative, kw_only=True)
    restitution: float = column(default=0.0, check=non_negative, kw_only=True)
    mass: float = column(default=1.0, check=positive, kw_only=True)
    rotation: float = column(default=0.0, kw_only=True, notify=True)
    flip_x: bool = attribute(default=False, check=truth, kw_only=True)
    flip_y: bool = attribute(default=False, check=truth, kw_only=True)

    def __post_init__(self) -> None:
        held = self.__dict__
        self._place(held["shape"], held["rotation"])

    def _place(self, shape: Shape, rotation: float) -> None:
        held = self.__dict__
        if rotation or held["flip_x"] or held["flip_y"]:
            shape = self._unturned().rotated(rotation)
        if not shape._is_small:
            shape._baked  # noqa: B018  A shape past the limits is refused here, not in mid-spawn.
        held["_placed"], held["_placed_at"] = shape, rotation

    def _unturned(self) -> Shape:
        return self.shape.flipped(self.flip_x, self.flip_y)

    @property
    def placed_shape(self) -> Shape:
        """The shape as it collides: flipped and turned."""
        if (rotation := self.rotation) != (held := self.__dict__)["_placed_at"]:
            self._place(self.shape, rotation)
        placed: Shape = held["_placed"]
        return placed

    @property
    def center_of_mass(self) -> Point:
        """From the Position, at the present rotation. A dynamic `Spin` turns about it."""
        x, y, _ = self._unturned()._balance
        return turned(x, y, *cos_sin(self.rotation))

    @property
    def inertia(self) -> float:
        """That of a uniform solid about its centre of mass, in mass * px²."""
        return self.mass * self._unturned()._balance.gyration

    def _changed(self, name: str) -> None:
        held, slot = self.__dict__, self._slot
        if slot is not None and slot.has & SPINS:  # type: ignore[attr-defined]
            refuse_unturnable(self.shape)
            if name == "rotation":
                slot.table.columns["last_rotation"][slot.row] = self.rotation
        if "_placed" in held:
            self._place(self.shape, self.rotation)
        if slot is not None:
            refresh_shapes(slot.components)
            slot.table.touch_collider(slot)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        del state["_placed"], state["_placed_at"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()
