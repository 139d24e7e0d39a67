"""The component that lets a body turn."""

from typing import Any

from ecs_dino.checks import fraction
from ecs_dino.ecs.component import column, component
from ecs_dino.geometry import Shape
from ecs_dino.physics.bodies.body import COLLIDER, SPINS
from ecs_dino.physics.bodies.parts import CharacterBase, OnBody, flag_of


@component(sealed=True)
class Spin(OnBody):
    """Lets a body turn. Its angle is `Collider.rotation`, and its Sprite or Fill turns with it.

    A dynamic body turns about its centre of mass, as contacts and joints make it. A kinematic one
    turns about its Position, and nothing stops it.

    Args:
        speed: In degrees a second, anticlockwise.
        damping: The share of a dynamic body's speed that is left after one second.
        torque: For the next step, in mass * px²/s², anticlockwise. Add to it; Verlet clears it.
    """

    _flag = SPINS

    speed: float = column(default=0.0)
    damping: float = column(default=1.0, check=fraction, kw_only=True)
    torque: float = column(default=0.0, kw_only=True)

    def _more_requirements(self, present: dict[type, Any]) -> list[Any]:
        for each in present.values():
            if isinstance(each, CharacterBase):
                raise ValueError("A Character cannot have a Spin; turn its Sprite instead.")
            if flag_of(type(each)) == COLLIDER:
                refuse_unturnable(each.shape)
        return []


def refuse_unturnable(shape: Shape) -> None:
    if not shape._can_turn:
        raise ValueError("A Mask cannot have a Spin; use fit_hull(mask) or fit_boxes(mask, n).")
