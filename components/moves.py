"""More ways for a character to move: off walls, and in a dash."""

import math
from dataclasses import KW_ONLY

from ecs_dino._tolerances import TIME_TOLERANCE
from ecs_dino.checks import between, non_negative, positive, truth, whole
from ecs_dino.ecs.component import column, component
from ecs_dino.physics.bodies.parts import OnBody


@component(sealed=True)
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

    slide_speed: float = column(default=90.0, check=between(0, math.inf))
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


@component(sealed=True)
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

    def begin(self) -> None:
        """For a system that moves dashes: call it as the body first takes the dash's velocity."""
        self._begun = True

    def count_down(self, dt: float) -> bool:
        """For such a system: charge it for a step that it has moved. True if it is spent."""
        is_spent = self._begun and self.seconds - dt <= TIME_TOLERANCE
        if self._begun and not is_spent:
            self.seconds -= dt
        return is_spent
