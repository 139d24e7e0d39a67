"""The labels on a level's entities. ecs_dino.levels exports LevelPart."""

from dataclasses import dataclass
from typing import Any, Self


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


class LevelLoading:
    """One loading of a map. Its entities share it, and so carry it through snapshots and saves.

    Attributes:
        map: Tells the map from others, on any machine.
        copy: Tells it from other loadings of that map that the world had at the time.
        ids: Those that it used up.
        entities: The very list that is `Level.entities`.
        made: The `entity` of each of the level's objects.
    """

    presentation = True

    def __init__(
        self, map: str, copy: int, ids: range, entities: list[int], made: list[int | None]
    ) -> None:
        self.map, self.copy, self.ids, self.entities, self.made = map, copy, ids, entities, made

    def _to_save(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def _from_save(cls, **fields: Any) -> Self:
        return cls(**fields)
