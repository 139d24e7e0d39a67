"""Enemies that run at a target."""

import math
from dataclasses import KW_ONLY, field

from ecs_dino import checked, component
from ecs_dino.checks import non_negative, positive, whole


@component(sealed=True)
class Chase:
    """Runs a Character at a target that it can see, jumping the gaps and steps that it can clear.

    It overrides a `Patrol` while it is active.

    Args:
        target: An entity.
        range: How far it sees, in px, from centre to centre.
        line_of_sight: Whether solids hide the target.
        memory: Seconds for which it keeps on after losing sight of the target.
        jumps: Whether it jumps at all.

    Attributes:
        active: It is giving chase.
    """

    target: int = checked(whole)
    range: float = checked(positive, default=300.0)
    _: KW_ONLY
    line_of_sight: bool = True
    memory: float = checked(non_negative, default=1.0)
    jumps: bool = True
    active: bool = field(default=False, init=False, repr=False)
    _unseen: float = field(default=math.inf, init=False, repr=False)  # Seconds.
    _leap: float = field(default=0.0, init=False, repr=False)  # The direction of a chosen jump.
    _takeoff: float = field(default=0.0, init=False, repr=False)  # The x of its front by then.
    _airborne: bool = field(default=False, init=False, repr=False)
