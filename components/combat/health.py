"""What can be hurt, and what a hit does to it."""

from dataclasses import field
from typing import TYPE_CHECKING, Any

from ecs_dino import CharacterEvent, checked, component, on_change
from ecs_dino.checks import integer, non_negative

from .knock_back import USUAL_STUN, stagger

if TYPE_CHECKING:
    from ecs_dino import World


def _team_name(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, such as 'heroes', got {value!r}.")
    return value


@component(sealed=True)
class Team:
    """Entities of one team neither hurt nor stomp each other. They still collide.

    Args:
        name: Any string.
    """

    name: str = checked(_team_name)


def are_allies(world: "World", a: int, b: int) -> bool:
    both = world.has(a, Team) and world.has(b, Team)
    return both and world.get(a, Team).name == world.get(b, Team).name


@component(sealed=True)
class Health:
    """Lets an entity be hurt. However it reaches 0, it gets one "died" event.

    What follows is up to the game. Once healed, it can die again.

    Args:
        points: What is left.
        recovery: Seconds after a hit in which it neither takes nor deals damage.

    Attributes:
        invulnerable: The seconds of that time that remain.
    """

    points: float = checked(non_negative, default=3.0)
    recovery: float = checked(non_negative, default=1.0, kw_only=True)
    invulnerable: float = checked(non_negative, default=0.0, init=False)
    _has_died: bool = field(default=False, init=False, repr=False)

    @on_change("points", bulk=False)
    def _revive(self) -> None:
        """At once, so that one that is healed and killed between two steps dies again."""
        self._has_died &= self.points == 0

    @property
    def _is_active(self) -> bool:
        """Whether it can take and deal damage: it is neither dead nor recovering."""
        return self.points > 0 and self.invulnerable == 0

    def _wound(self, world: "World", victim: int, amount: float, by: int | None) -> None:
        self.points, self.invulnerable = max(self.points - amount, 0), self.recovery
        world.emit(CharacterEvent("hurt", victim, by))
        if self.points == 0:
            self._has_died = True
            world.emit(CharacterEvent("died", victim, by))

    def __hurt__(
        self, world: "World", victim: int, amount: float, by: int | None, knock_back: float,
        stun: float | None,
    ) -> bool:  # fmt: skip
        """What `world.hurt` calls."""
        amount, knock_back = non_negative("amount", amount), non_negative("knock_back", knock_back)
        stun = USUAL_STUN * (knock_back > 0) if stun is None else non_negative("stun", stun)
        by = None if by is None else integer("by", by)
        if knock_back and by is None:
            raise ValueError(
                f"knock_back={knock_back} needs by=, an entity to be thrown away from."
            )
        if not self._is_active or (by is not None and are_allies(world, victim, by)):
            return False
        self._wound(world, victim, amount, by)
        stagger(world, victim, by, knock_back, stun)
        return True
