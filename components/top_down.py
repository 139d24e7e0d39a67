"""Walking, seen from above."""

from dataclasses import KW_ONLY

from ecs_dino import checked, component
from ecs_dino.checks import finite, non_negative
from ecs_dino.components import (
    Acceleration,
    Character,
    GravityScale,
    Kinematic,
    PrevPosition,
    Static,
)


@component(
    requires=(Acceleration, GravityScale(0), PrevPosition),
    excludes=(Character, Kinematic, Static),
    sealed=True,
)
class TopDown:
    """A dynamic body that `TopDownSystem` walks in any direction, for a game seen from above.

    Spawning one adds the PrevPosition, Acceleration and `GravityScale(0)` that its entity lacks.

    Args:
        speed: In px/s, on diagonals too.
        acceleration_time: Seconds from standing to full speed, and back. 0 is instant.
        move_x: With `move_y`, where it wants to go, as a share of `speed`. A vector longer than 1
            counts as 1. `Controls` writes them, or the game does.
        move_y: Up is positive.

    Attributes:
        facing_x: With `facing_y`, a unit vector: the way that it last tried to move.
        facing_y: Up is positive.
        stunned: Seconds for which it coasts, as after a knock-back.
    """

    speed: float = checked(non_negative, default=160.0)
    _: KW_ONLY
    acceleration_time: float = checked(non_negative, default=0.08)
    move_x: float = checked(finite, default=0.0)
    move_y: float = checked(finite, default=0.0)

    facing_x: float = checked(finite, default=1.0, init=False)
    facing_y: float = checked(finite, default=0.0, init=False)
    stunned: float = checked(non_negative, default=0.0, init=False)
