"""Health, and what takes it away."""

from typing import Any

from ecs_dino._checks import non_negative
from ecs_dino.ecs.component import column, component
from ecs_dino.physics.bodies.store import OnBody


@component
class Health(OnBody):
    """Lets an entity be hurt. At 0 it gets a "died" event, and what follows is up to the game.

    Args:
        points: What is left.
        recovery: Seconds after a hit in which it neither takes nor deals damage.

    Attributes:
        invulnerable: The seconds of that time that remain.
    """

    points: float = column(default=3.0, check=non_negative)
    recovery: float = column(default=1.0, check=non_negative, kw_only=True)
    invulnerable: float = column(default=0.0, check=non_negative, init=False)


@component
class Damage(OnBody):
    """Hurts whatever touches it and has Health.

    Two entities that each have both Damage and Health are on one side, and spare each other.

    Args:
        amount: The points that a hit takes.
        knock_back: The speed at which it throws a dynamic body, away and up, in px/s.
        stun: Seconds for which a Character that it hits ignores its Intent.
    """

    amount: float = column(default=1.0, check=non_negative)
    knock_back: float = column(default=300.0, check=non_negative, kw_only=True)
    stun: float = column(default=0.25, check=non_negative, kw_only=True)


@component
class Stompable(OnBody):
    """A Character that falls on it hurts it, and bounces off unharmed.

    Spawning one adds `Health(1)` if it has none.

    Args:
        bounce: The upward speed that the stomper gets, in px/s.
        amount: The points that a stomp takes.
    """

    bounce: float = column(default=420.0, check=non_negative)
    amount: float = column(default=1.0, check=non_negative, kw_only=True)

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        return [] if Health in present else [Health(1)]
