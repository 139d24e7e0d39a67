"""More ways to move: off walls, in a dash, and seen from above."""

import math
from dataclasses import KW_ONLY
from typing import Any

from ecs_dino._checks import non_negative, positive, truth, whole
from ecs_dino.components.character import Character
from ecs_dino.components.motion import (
    Acceleration,
    GravityScale,
    Kinematic,
    Position,
    PrevPosition,
    Static,
)
from ecs_dino.ecs.component import column, component
from ecs_dino.ecs.fields import LIMITS, Limits
from ecs_dino.physics.bodies.parts import OnBody


def _speed_limit(name: str, value: Any) -> float:
    return math.inf if value == math.inf else non_negative(name, value)


LIMITS[_speed_limit] = Limits(0.0, math.inf)


@component
class WallMoves(OnBody):
    """Lets a Character feel walls, slide down them and jump off them.

    A wall jump uses none of its `air_jumps`. Its "jumped" event has the wall as `other`.

    Args:
        slide_speed: The fastest that it falls while it pushes at a wall, in px/s. 0 clings, and
            `math.inf` never slides.
        jump_height: How high a held wall jump goes, in px; 0 never jumps.
        jump_speed: How fast that jump leaves the wall, in px/s.
        steering_delay: Seconds after it in which `Intent.move` is ignored.

    Attributes:
        side: 1 or -1 if it touches a wall on its right or left, pushing at it or not; else 0.
        wall: That wall's entity, or 0.
        sliding: It is falling, and pushing at that wall.
    """

    slide_speed: float = column(default=90.0, check=_speed_limit)
    jump_height: float = column(default=80.0, check=non_negative)
    jump_speed: float = column(default=240.0, check=non_negative)
    _: KW_ONLY
    steering_delay: float = column(default=0.15, check=non_negative)

    side: float = column(default=0.0, init=False)
    wall: int = column(default=0, check=whole, init=False)
    sliding: bool = column(default=False, check=truth, init=False)
    _last_side: float = column(default=0.0, init=False)  # These two outlast the touch.
    _last_wall: int = column(default=0, init=False)
    _since_wall: float = column(default=math.inf, init=False)
    _delay_left: float = column(default=0.0, init=False)


@component
class Dash(OnBody):
    """Holds a Character or a TopDown at a velocity for a time: `world.add(hero, Dash(600, 0))`.

    It cannot steer or jump meanwhile. The Dash then comes off, and leaves it no faster than it
    runs, unless it is `Thrown`. A knock-back or a stomp ends it early.

    Args:
        vx: In px/s.
        vy: In px/s.
        seconds: The time left.
        gravity: If true, a Character only starts at `vy`, and then falls as usual.
    """

    vx: float = column()
    vy: float = column(default=0.0)
    seconds: float = column(default=0.15, check=positive)
    gravity: bool = column(default=False, check=truth, kw_only=True)
    _begun: bool = column(default=False, init=False)


@component
class TopDown(OnBody):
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

    speed: float = column(default=160.0, check=non_negative)
    _: KW_ONLY
    acceleration_time: float = column(default=0.08, check=non_negative)
    move_x: float = column(default=0.0)
    move_y: float = column(default=0.0)

    facing_x: float = column(default=1.0, init=False)
    facing_y: float = column(default=0.0, init=False)
    stunned: float = column(default=0.0, check=non_negative, init=False)

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        for rival in (Character, Kinematic, Static):
            if rival in present:
                raise ValueError(
                    f"TopDown cannot go with {rival.__name__}: each decides how the body moves. "
                    "Remove one of them."
                )
        wanted = [Acceleration(), GravityScale(0)]
        if Position in present:
            wanted.append(PrevPosition(*present[Position]))
        return [each for each in wanted if type(each) not in present]
