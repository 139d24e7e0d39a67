"""A countdown."""

from dataclasses import field

from ecs_dino import checked, component
from ecs_dino.checks import non_negative, positive


@component(sealed=True)
class Timer:
    """A countdown that `TimerSystem` runs.

    Args:
        seconds: Its length.
        repeat: Whether it starts again each time, without drift.

    Attributes:
        fired: True for the one step in which it runs out.
        remaining: The seconds left; 0 once it has stopped.
    """

    seconds: float = checked(positive)
    repeat: bool = False
    fired: bool = field(default=False, init=False, repr=False)
    remaining: float = checked(non_negative, default=0.0, init=False)

    def __post_init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Count down from `seconds` again."""
        self.remaining = self.seconds
