"""A map as plain data, in world coordinates, whichever format it came from.

A game may keep a Level in its state, so the attributes here are in hashes that must not change.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecs_dino.assets import images
from ecs_dino.checks import Point
from ecs_dino.geometry import Shape
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Properties, Rgba
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.outlines import Bounds, Outline
from ecs_dino.levels.problems import inside


@dataclass(eq=False)
class Tile:
    """A picture, and what the tileset says about it. Hitboxes start from its bottom left."""

    size: Point
    picture: Callable[[], Array]
    class_name: str = ""
    properties: Properties = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)
    hitboxes: list[tuple[Outline, Marks]] = field(default_factory=list)
    silhouette: Outline | None = None  # Stands in for the whole rectangle where it has no hitboxes.
    frames: list[tuple[Callable[[], Array], float]] = field(default_factory=list)
    offset: Point = (0.0, 0.0)
    anchor: Point = (0.0, 0.0)  # Of a tile object, as shares of its size from the bottom left.
    fits_grid: bool = False
    keeps_aspect: bool = False
    is_marker: bool = False  # It is an object wherever it is painted, and `picture` is not drawn.
    look: images.Image | images.Clip | None = None  # Ready made, in place of `picture`.
    # The frame and hitboxes of each way that it is put down as an object, to be shared.
    placed: dict[object, tuple[Outline, list[tuple[Outline, Marks]]]] = field(default_factory=dict)


class PlacedTile(NamedTuple):
    """A tile as it is put down: transposed first, then flipped, then stretched to `size`."""

    tile: Tile
    size: Point
    flip_x: bool = False
    flip_y: bool = False
    transposed: bool = False

    @property
    def scale(self) -> Point:
        """Along the tile's own axes, before it is transposed."""
        x, y = (self.size[axis] / self.tile.size[axis] for axis in (0, 1))
        return (min(x, y), min(x, y)) if self.tile.keeps_aspect else (x, y)

    @property
    def drawn_size(self) -> Point:
        return self.tile.size[0] * self.scale[0], self.tile.size[1] * self.scale[1]

    def place(self, outline: Outline) -> Outline:
        """From the tile's coordinates to ones that start at the bottom left of its cell."""
        (width, height), (scale_x, scale_y) = self.tile.size, self.scale
        outline = outline.moved(-width / 2, -height / 2).scaled(scale_x, scale_y)
        width, height = self.size
        if self.transposed:
            outline, width, height = outline.transposed().scaled(-1, -1), height, width
        outline = outline.scaled(-1 if self.flip_x else 1, -1 if self.flip_y else 1)
        dx, dy = self.tile.offset
        return outline.moved(width / 2 + dx * scale_x, height / 2 + dy * scale_y)

    @property
    def frame(self) -> Outline:
        """Where the picture goes."""
        return self.place(Outline.rectangle(0, 0, *self.tile.size))

    @property
    def hitboxes(self) -> list[tuple[Outline, Marks]]:
        placed = [(self.place(outline), marks) for outline, marks in self.tile.hitboxes]
        silhouette = self.tile.silhouette
        return placed or [(self.place(silhouette) if silhouette else self.frame, Marks())]


@dataclass(eq=False)
class Grid:
    """Cells that hold 0, or 1 more than an index into `placed_tiles`. Row 0 is on top."""

    cells: Array
    placed_tiles: list[PlacedTile]
    left: float
    bottom: float

    def holding(self, numbers: list[int]) -> Array:
        """Which cells hold any of these placed tiles."""
        wanted = np.zeros(len(self.placed_tiles) + 1, bool)
        wanted[1:][numbers] = True
        return np.asarray(wanted[self.cells])

    def placements(self, chosen: Array, cell_size: Point) -> list[tuple[PlacedTile, Point]]:
        """The placed tile and the bottom left of each chosen cell, in reading order."""
        rows, columns = np.nonzero(chosen)
        xs = self.left + columns * cell_size[0]
        ys = self.bottom + (len(self.cells) - 1 - rows) * cell_size[1]
        held = zip(self.cells[chosen].tolist(), xs.tolist(), ys.tolist(), strict=True)
        return [(self.placed_tiles[number - 1], (x, y)) for number, x, y in held]


class Caption(NamedTuple):
    text: str
    font: str
    size: float
    color: Rgba
    bold: bool
    italic: bool
    wraps: bool
    align_x: str
    align_y: str


@dataclass(eq=False)
class MapObject:
    """An object. Its outlines are relative to `pivot`, and not yet turned by `rotation`."""

    pivot: Point
    outline: Outline
    id: int | str = 0
    name: str = ""
    class_name: str = ""
    properties: Properties = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)
    rotation: float = 0.0  # Degrees anticlockwise.
    opacity: float = 1.0
    visible: bool = True
    placed_tile: PlacedTile | None = None
    hitboxes: list[tuple[Outline, Marks]] = field(default_factory=list)
    caption: Caption | None = None

    @classmethod
    def of_tile(
        cls, placed_tile: PlacedTile, pivot: Point, anchor: Point = (0.0, 0.0)
    ) -> "MapObject":
        tile = placed_tile.tile
        if (key := (placed_tile[1:], anchor)) not in tile.placed:
            corner = -anchor[0] * placed_tile.size[0], -anchor[1] * placed_tile.size[1]
            hitboxes = [(outline.moved(*corner), marks) for outline, marks in placed_tile.hitboxes]
            tile.placed[key] = placed_tile.frame.moved(*corner), hitboxes
        frame, hitboxes = tile.placed[key]
        return cls(
            pivot,
            frame,
            class_name=tile.class_name,
            properties=dict(tile.properties),
            marks=tile.marks,
            placed_tile=placed_tile,
            hitboxes=hitboxes,
        )

    def in_world(self, outline: Outline) -> Outline:
        return outline.turned(self.rotation).moved(*self.pivot)

    @cached_property
    def bounds(self) -> Bounds:
        return self.in_world(self.outline).bounds

    @property
    def corner(self) -> Point:
        """The bottom left of its bounds, which is the Position of whatever is made from it."""
        return self.bounds[:2]

    def shape_of(self, outline: Outline) -> Shape | None:
        """One of its outlines as a shape about `corner`."""
        left, bottom, _, _ = self.outline.turned(self.rotation).bounds
        with inside(f"object {self.id or repr(self.name)}"):
            return outline.turned(self.rotation).moved(-left, -bottom).shape()


@dataclass(eq=False)
class Layer:
    """A layer, with the offsets, looks and marks of the groups around it folded in."""

    name: str = ""
    kind: str = "group"
    groups: tuple[str, ...] = ()  # Innermost first.
    properties: Properties = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)
    only_hitboxes: bool = False  # Its marks apply only to tiles that have collision shapes.
    offset: Point = (0.0, 0.0)
    parallax: Point = (1.0, 1.0)
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # Opacity is part of its alpha.
    visible: bool = True
    z: float | None = None
    grid: Grid | None = None
    objects: list[MapObject] = field(default_factory=list)
    sorts_by_y: bool = False
    repeat: tuple[bool, bool] = (False, False)
    image: MapObject | None = None

    def cells_in(self, model: "Map") -> Point:
        """The size of its cells."""
        return model.tile_size

    @property
    def is_int_grid(self) -> bool:
        return False

    @property
    def is_overlay(self) -> bool:
        return False

    def marks_for(self, own: Marks, placed_tile: PlacedTile | None) -> Marks:
        """A layer marked "none" is scenery, even if it is painted with solid tiles."""
        if self.marks.collision == "none":
            return self.marks
        is_exempt = self.only_hitboxes and not (placed_tile and placed_tile.tile.hitboxes)
        return own if is_exempt else own.over(self.marks)


@dataclass(eq=False)
class LdtkLayer(Layer):
    """Attributes:
    is_int_grid: Its tiles stand for numbers.
    is_overlay: It has more of the tiles of the layer before it. Only their own marks count.
    """

    cell_size: Point = (0.0, 0.0)
    is_int_grid: bool = False
    is_overlay: bool = False

    def cells_in(self, model: "Map") -> Point:
        return self.cell_size


@dataclass(eq=False)
class Map:
    tile_size: Point
    bounds: Bounds
    layers: list[Layer]
    properties: Properties = field(default_factory=dict)
    background: Rgba | None = None
    parallax_origin: Point = (0.0, 0.0)


class MapEntry(NamedTuple):
    """A map of a file, yet to be read. Its place is a plane that it may share, and its bounds."""

    name: str
    file: Path
    read: Callable[[list[str]], Map]
    place: tuple[object, Bounds] | None = None
    is_one_of_many: bool = True
