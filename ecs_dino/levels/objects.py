"""The objects of a level, as a game's spawn functions see them."""

from functools import cached_property
from typing import Any

from ecs_dino._checks import Point
from ecs_dino.components import Collider, Position
from ecs_dino.geometry import Shape
from ecs_dino.levels.art import Art
from ecs_dino.levels.colliders import collider_options
from ecs_dino.levels.fields import Properties
from ecs_dino.levels.model import Layer, MapObject
from ecs_dino.levels.outlines import united


class LevelObject:
    """An object of a map, or a tile that a spawn function takes, in world coordinates.

    Attributes:
        id: Tiled's id for it; 0 for a tile.
        name: Its name in Tiled.
        class_name: Its class in Tiled, or its character in an ASCII level.
        layer: The name of its layer.
        properties: Its custom properties, over those of its template and its tile.
        x: The left of its bounds, once it is turned.
        y: The bottom of its bounds.
        width: Of its bounds; 0 for a point.
        height: Likewise.
        rotation: Degrees anticlockwise. `shape` and `points` are already turned.
        text: What a text object says; otherwise empty.
        entity: What its spawn function returned, if that was an entity; otherwise None.
    """

    def __init__(self, thing: MapObject, layer: Layer, art: Art) -> None:
        self._thing, self._layer, self._art = thing, layer, art
        self.id: int = thing.id
        self.name: str = thing.name
        self.class_name: str = thing.class_name
        self.layer: str = layer.name
        self.properties: Properties = thing.properties
        left, bottom, right, top = thing.bounds
        self.x: float = left
        self.y: float = bottom
        self.width: float = right - left
        self.height: float = top - bottom
        self.rotation: float = thing.rotation
        self.text: str = thing.caption.text if thing.caption else ""
        self.entity: int | None = None

    @property
    def points(self) -> list[Point]:
        """Its outline in the world, in the order drawn. A polyline's make a path."""
        return [(x, y) for x, y in self._thing.in_world(self._thing.figure).outline.tolist()]

    @cached_property
    def shape(self) -> Shape | None:
        """Its outline or its tile's collision shapes, about (x, y). None for a point or text."""
        shapes = (self._thing.shape_of(figure) for figure, _ in self._thing.hitboxes)
        return united([shape for shape in shapes if shape])

    def components(self, shape: Shape | None = None, **collider: Any) -> tuple[Any, ...]:
        """Its Position, its Collider and its picture: `world.spawn(*coin.components(), Coin())`.

        Args:
            shape: Replaces its own. With neither, there is no Collider.
            collider: Keyword arguments for the Collider, over what its properties say.
        """
        parts: list[Any] = [Position(self.x, self.y)]
        if shape := shape or self.shape:
            marks = self._layer.marks_for(self._thing.marks, self._thing.stamp)
            parts.append(Collider(shape, **collider_options(marks) | collider))
        elif collider:
            raise ValueError(f"{self!r} has no area to collide with; give components() a shape.")
        return (*parts, *self._art.of(self._thing, self._layer))

    def __repr__(self) -> str:
        label = " ".join(repr(word) for word in (self.class_name, self.name) if word) or self.id
        return f"<LevelObject {label} at ({self.x:g}, {self.y:g})>"
