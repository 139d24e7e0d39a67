"""Doors between maps, those who go through them, and what a map remembers."""

from dataclasses import dataclass

from ecs_dino import component
from ecs_dino.components import Position


@component(requires=(Position,), sealed=True)
class Traveller:
    """It goes from map to map as it is, with all that hangs on it by `Parent`.

    Args:
        leads: Whether it takes doors and edges. One that does not is brought along.

    Attributes:
        is_clear: False from its arrival until it has stepped off every door.
    """

    leads: bool = True
    is_clear: bool = True


@component(sealed=True)
class Door:
    """Takes a `Traveller` that overlaps this entity's collider to another map.

    An object of a map gets one if it has the property `leads_to`, and perhaps the other two.

    Args:
        leads_to: The name of the map.
        arrives_at: The name, class or id of an object there. By default the door that leads back,
            or else that map's start.
        action: One that must be pressed, such as "up". By default it is enough to walk in.
    """

    leads_to: str
    arrives_at: str = ""
    action: str = ""


@dataclass(init=False)
class Remembered:
    """The map remembers whether this entity is gone, and its components of these classes.

    `Remembered()` suits a coin, and `Remembered(Chest, Position)` a chest that can be pushed. Its
    spawn function must return it. One that the game spawns later, such as a dropped sword, is
    remembered whole. All else is made afresh on each visit.

    Args:
        kinds: Classes of components.
    """

    kinds: tuple[type, ...]

    def __init__(self, *kinds: type) -> None:
        if strangers := [kind for kind in kinds if not isinstance(kind, type)]:
            raise TypeError(
                f"Remembered takes classes, such as Position, got {strangers[0]!r:.60}."
            )
        self.kinds = kinds
