"""What hurts by touch, and what is hurt by a stomp."""

from dataclasses import KW_ONLY

from ecs_dino import checked, component
from ecs_dino.checks import integer, non_negative, optional

from .health import Health
from .knock_back import USUAL_STUN


@component(sealed=True)
class Damage:
    """Hurts whatever touches it and has Health.

    It spares its own `Team`. Two entities with no Team spare each other if each has both Damage
    and Health.

    Args:
        amount: The points that a hit takes.
        knock_back: The speed at which it throws a dynamic body, away and up, in px/s. One that
            gravity does not pull goes straight away.
        stun: Seconds for which a Character, a TopDown or a FollowRoute that it hits cannot steer.
        owner: The entity that wields it. That one is spared, and victims are knocked away from it.
        once: It hurts each victim only once, as a swing of a sword does.

    Attributes:
        struck: With `once`, the entities that it has hurt. Set it to `()` to swing again.
    """

    amount: float = checked(non_negative, default=1.0)
    _: KW_ONLY
    knock_back: float = checked(non_negative, default=300.0)
    stun: float = checked(non_negative, default=USUAL_STUN)
    owner: int | None = checked(optional(integer), default=None)
    once: bool = False
    struck: tuple[int, ...] = checked(lambda _, victims: tuple(victims), default=(), init=False)


@component(requires=(Health(1),), sealed=True)
class Stompable:
    """A Character that falls on it hurts it, and bounces off unharmed.

    Spawning one adds `Health(1)` if it has none.

    Args:
        bounce: The upward speed that the stomper gets, in px/s.
        amount: The points that a stomp takes.
    """

    bounce: float = checked(non_negative, default=420.0)
    amount: float = checked(non_negative, default=1.0, kw_only=True)
