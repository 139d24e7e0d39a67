"""Characters that run, jump and climb, and the buttons that drive them."""

import math
from dataclasses import KW_ONLY
from typing import Any

from ecs_dino.checks import accepts, between, fraction, non_negative, positive, truth, whole
from ecs_dino.components.motion import Acceleration, PrevPosition
from ecs_dino.ecs.component import column, component
from ecs_dino.geometry import Box, Shape
from ecs_dino.physics.bodies.body import LADDER, THROWN
from ecs_dino.physics.bodies.parts import BodyPart, CharacterBase, OnBody, refresh_shapes


@accepts(math.ulp(0), 1.0)
def _share(name: str, value: Any) -> float:
    return fraction(name, positive(name, value))


@component(sealed=True)
class Intent(OnBody):
    """The present state of a character's buttons. A keyboard, an AI or a test writes it.

    Args:
        move: From -1 (left) to 1 (right), as a share of the run speed.
        jump: A jump starts when this turns true, and is cut short if it turns false early.
        down: Duck, fall fast, drop through a one-way platform or climb down.
        up: Climb a ladder.
    """

    move: float = column(default=0.0)
    jump: bool = False
    down: bool = False
    up: bool = False


@component(requires=(Acceleration, Intent, PrevPosition), sealed=True)
class Character(CharacterBase):
    """A body that `CharacterSystem` moves as its `Intent` says. It needs a Collider.

    Spawning one adds the PrevPosition, Acceleration and Intent that its entity lacks.

    Args:
        run_speed: Horizontal speed in px/s, on slopes too.
        jump_height: How high a held jump goes, in px, at any gravity and time step.
        air_jumps: Jumps that it can make before landing again; 1 is a double jump.
        acceleration_time: Seconds from standing to full speed, and back. 0 is instant.
        air_control: The share of that acceleration that it has in the air.
        jump_cut: The share of upward speed kept when the button is let go; 1 makes all jumps full.
        coyote_time: Seconds after leaving a ledge in which it can still jump.
        jump_buffer: Seconds before landing in which a press still counts.
        fast_fall: Multiplies gravity while `down` is held in the air.
        max_fall_speed: In px/s.
        max_slope: The steepest slope that it walks, in degrees. It slides down steeper ones.
        step_height: The highest ledge that it walks over, in px.
        duck_height: Its height when ducking, as a share of the collider's; 1 never ducks.
        duck_speed: Its speed when ducking, as a share of `run_speed`.
        climb_speed: On ladders, in px/s; 0 never climbs.
        push_speed: Its speed when it pushes a dynamic body, in px/s; 0 never pushes.
        drop_through: Whether `down` drops it through one-way platforms.

    Attributes:
        grounded: It stands on something.
        ducking: Its collider is low.
        climbing: It is on a ladder.
        blocked: 1 or -1 if a wall on its right or left stopped it in the last step, else 0.
        facing: 1 or -1, the way that it last tried to move.
        crushed: A moving solid is pressing it into another.
        stunned: Seconds for which it ignores `Intent`, as after a knock-back.
    """

    run_speed: float = column(default=240.0, check=non_negative)
    jump_height: float = column(default=96.0, check=non_negative)
    air_jumps: int = column(default=0, check=whole)
    _: KW_ONLY
    acceleration_time: float = column(default=0.08, check=non_negative)
    air_control: float = column(default=0.7, check=fraction)
    jump_cut: float = column(default=0.5, check=fraction)
    coyote_time: float = column(default=0.1, check=non_negative)
    jump_buffer: float = column(default=0.1, check=non_negative)
    fast_fall: float = column(default=2.0, check=positive)
    max_fall_speed: float = column(default=1800.0, check=positive)
    max_slope: float = column(default=50.0, check=between(0, 85))
    step_height: float = column(default=6.0, check=non_negative)
    duck_height: float = column(default=0.5, check=_share, notify=True)
    duck_speed: float = column(default=0.5, check=non_negative)
    climb_speed: float = column(default=140.0, check=non_negative)
    push_speed: float = column(default=90.0, check=non_negative)
    drop_through: bool = True

    grounded: bool = column(default=False, check=truth, init=False)
    ducking: bool = column(default=False, check=truth, init=False)
    climbing: bool = column(default=False, check=truth, init=False)
    crushed: bool = column(default=False, check=truth, init=False)
    blocked: float = column(default=0.0, init=False)
    facing: float = column(default=1.0, init=False)
    stunned: float = column(default=0.0, check=non_negative, init=False)
    _jump_held: bool = column(default=False, init=False)
    _rising: bool = column(default=False, init=False)  # In a jump that letting go would cut short.
    _air_jumps_used: int = column(default=0, init=False)
    _since_ground: float = column(default=math.inf, init=False)
    _since_press: float = column(default=math.inf, init=False)
    _drift: float = column(default=0.0, init=False)  # The speed of its last platform.

    def _ducked(self, shape: Shape) -> Shape:
        if self.duck_height == 1:
            return shape
        left, bottom, right, top = shape.bounds
        return Box(right - left, (top - bottom) * self.duck_height, offset=(left, bottom))

    def _changed(self, name: str) -> None:
        if self._slot is not None:
            refresh_shapes(self._slot.components)


@component(sealed=True)
class Ladder(BodyPart):
    """Makes a sensor Collider climbable. Characters can stand on its top."""

    _flag = LADDER


@component(sealed=True)
class Thrown(BodyPart):
    """Lets a Character in the air keep its speed: `world.add(hero, Velocity(600, 300), Thrown())`.

    It can still steer a little. CharacterSystem takes this off as the character lands or climbs,
    and puts it on one that hangs from a joint.
    """

    _flag = THROWN
