"""The objects of a level, as a game's spawn functions see them."""

from functools import cached_property
from typing import Any

from ecs_dino.checks import Point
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
        id: Tiled's id for it, or LDtk's iid; 0 for a tile.
        name: Its name in Tiled, or its field `name` in LDtk.
        class_name: Its class in Tiled, its identifier in LDtk, or its character in an ASCII level.
        kind: "tile", "text", "point", "line" for a polyline, or "area" for any closed outline.
        layer: The name of its layer.
        visible: False if it or its layer is hidden.
        properties: Its custom properties, over those of its template and its tile.
        x: The left of its bounds, once it is turned.
        y: The bottom of its bounds.
        width: Of its bounds; 0 for a point.
        height: Likewise.
        rotation: Degrees anticlockwise. `shape` and `points` are already turned.
        text: What a text object says; otherwise empty.
        entity: What its spawn function returned, if that was an entity; otherwise None.
    """

    saved = False  # It is a view of the map's file.

    def __init__(self, thing: MapObject, layer: Layer, art: Art) -> None:
        map_object = thing  # The parameter's name is public.
        self._map_object, self._layer, self._art = map_object, layer, art
        self.id: int | str = map_object.id
        self.name: str = map_object.name
        self.class_name: str = map_object.class_name
        self.kind: str = _kind(map_object)
        self.layer: str = layer.name
        self.visible: bool = map_object.visible and layer.visible
        self.properties: Properties = map_object.properties
        left, bottom, right, top = map_object.bounds
        self.x: float = left
        self.y: float = bottom
        self.width: float = right - left
        self.height: float = top - bottom
        self.rotation: float = map_object.rotation
        self.text: str = map_object.caption.text if map_object.caption else ""
        self.entity: int | None = None

    @property
    def points(self) -> list[Point]:
        """Its outline in the world, in the order drawn. A polyline's make a path."""
        outline = self._map_object.in_world(self._map_object.outline)
        return [(x, y) for x, y in outline.vertices.tolist()]

    @cached_property
    def shape(self) -> Shape | None:
        """Its outline or its tile's collision shapes, about (x, y). None for a point or text."""
        shapes = (self._map_object.shape_of(outline) for outline, _ in self._map_object.hitboxes)
        return united([shape for shape in shapes if shape])

    def components(self, shape: Shape | None = None, **collider: Any) -> tuple[Any, ...]:
        """Its Position, its Collider and its picture: `world.spawn(*coin.components(), Coin())`.

        Args:
            shape: Replaces its own. With neither, there is no Collider.
            collider: Keyword arguments for the Collider, over what its properties say.
        """
        parts: list[Any] = [Position(self.x, self.y)]
        if shape := shape or self.shape:
            marks = self._layer.marks_for(self._map_object.marks, self._map_object.placed_tile)
            parts.append(Collider(shape, **collider_options(marks) | collider))
        elif collider:
            raise ValueError(f"{self!r} has no area to collide with; give components() a shape.")
        return (*parts, *self._art.of(self._map_object, self._layer))

    def __repr__(self) -> str:
        label = " ".join(repr(word) for word in (self.class_name, self.name) if word) or self.id
        return f"<LevelObject {label} at ({self.x:g}, {self.y:g})>"


def _kind(map_object: MapObject) -> str:
    if map_object.placed_tile:
        return "tile"
    if map_object.caption:
        return "text"
    if len(map_object.outline.points) == 1:
        return "point"
    return "line" if map_object.outline.kind == "line" else "area"
