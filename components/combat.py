"""Health, and what takes it away."""

from dataclasses import field
from typing import Any

from ecs_dino._checks import integer, non_negative, truth
from ecs_dino.components._optional import optional
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.ecs.fields import Column
from ecs_dino.physics.bodies.parts import OnBody

USUAL_STUN = 0.25  # Seconds.


class _Points(Column):
    """Revives as it is assigned, so one that is healed and killed between two steps dies again."""

    def descriptor(self) -> property:
        plain: Any = super().descriptor()

        def write(health: "Health", value: Any) -> None:
            plain.fset(health, value)
            if value > 0:
                health._has_died = False

        return property(plain.fget, write)


def _team_name(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, such as 'heroes', got {value!r}.")
    return value


@component
class Health(OnBody):
    """Lets an entity be hurt. However it reaches 0, it gets one "died" event.

    What follows is up to the game. Once healed, it can die again.

    Args:
        points: What is left.
        recovery: Seconds after a hit in which it neither takes nor deals damage.

    Attributes:
        invulnerable: The seconds of that time that remain.
    """

    points: float = column(default=3.0, check=non_negative, using=_Points)
    recovery: float = column(default=1.0, check=non_negative, kw_only=True)
    invulnerable: float = column(default=0.0, check=non_negative, init=False)
    _has_died: bool = column(default=False, init=False)


@component
class Damage(OnBody):
    """Hurts whatever touches it and has Health.

    It spares its own `Team`. Two entities with no Team spare each other if each has both Damage
    and Health.

    Args:
        amount: The points that a hit takes.
        knock_back: The speed at which it throws a dynamic body, away and up, in px/s. A TopDown
            goes straight away.
        stun: Seconds for which a Character or a TopDown that it hits cannot steer.
        owner: The entity that wields it. That one is spared, and victims are knocked away from it.
        once: It hurts each victim only once, as a swing of a sword does.

    Attributes:
        struck: With `once`, the entities that it has hurt. Set it to `()` to swing again.
    """

    amount: float = column(default=1.0, check=non_negative)
    knock_back: float = column(default=300.0, check=non_negative, kw_only=True)
    stun: float = column(default=USUAL_STUN, check=non_negative, kw_only=True)
    owner: int | None = attribute(default=None, check=optional(integer), kw_only=True)
    once: bool = column(default=False, check=truth, kw_only=True)
    struck: tuple[int, ...] = field(default=(), init=False, repr=False)


@component
class Team(OnBody):
    """Entities of one team neither hurt nor stomp each other. They still collide.

    Args:
        name: Any string.
    """

    name: str = attribute(check=_team_name)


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
