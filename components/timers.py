"""Things that happen after a while."""

from ecs_dino._checks import non_negative, positive, truth
from ecs_dino.ecs.component import column, component
from ecs_dino.physics.bodies.parts import OnBody


@component
class Lifetime(OnBody):
    """`LifetimeSystem` despawns the entity when this runs out.

    Args:
        seconds: What is left.
    """

    seconds: float = column(check=non_negative)


@component
class Timer(OnBody):
    """A countdown that `TimerSystem` runs.

    Args:
        seconds: Its length.
        repeat: Whether it starts again each time, without drift.

    Attributes:
        fired: True for the one step in which it runs out.
        remaining: The seconds left; 0 once it has stopped.
    """

    seconds: float = column(check=positive)
    repeat: bool = False
    fired: bool = column(default=False, check=truth, init=False)
    remaining: float = column(default=0.0, check=non_negative, init=False)

    def __post_init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Count down from `seconds` again."""
        self.remaining = self.seconds
