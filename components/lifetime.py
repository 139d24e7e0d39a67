"""Entities that expire."""

from ecs_dino import checked, component
from ecs_dino.checks import non_negative


@component(sealed=True)
class Lifetime:
    """`LifetimeSystem` despawns the entity when this runs out.

    Args:
        seconds: What is left.
    """

    seconds: float = checked(non_negative)
