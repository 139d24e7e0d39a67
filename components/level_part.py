"""The label on a level's colliders. ecs_dino.levels exports it."""

from dataclasses import dataclass
from typing import Any


@dataclass
class LevelPart:
    """A component on each collider that a level makes, which says where it came from.

    It is only a label, so `state_hash` leaves it out.

    Attributes:
        layer: The name of its layer.
        name: The object's name; empty for tiles.
        class_name: The class of the object or the tiles.
        properties: The layer's custom properties, under those of the object or the tiles.
    """

    presentation = True
    layer: str
    name: str
    class_name: str
    properties: dict[str, Any]
