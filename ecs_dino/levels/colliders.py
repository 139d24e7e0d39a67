"""Works out a layer's static colliders, merging tiles into few boxes."""

import hashlib
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from ecs_dino.checks import Point
from ecs_dino.components import Collider, Ladder, Position, Static
from ecs_dino.components.level_part import LevelPart
from ecs_dino.geometry import Box, Compound, Shape
from ecs_dino.geometry.mask import rectangles
from ecs_dino.geometry.pieces import Baked, box_pieces, unite
from ecs_dino.jit.records import Array
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.model import Grid, Layer, MapObject
from ecs_dino.levels.outlines import united
from ecs_dino.levels.problems import MAX_COLLIDERS, refuse_past

# Past this many boxes, those in a block of cells share an entity: quicker to load, slower to step.
_MANY_BOXES = 100_000
_BLOCK = 32
_Placed = tuple[float, float, Shape]


class Solid(NamedTuple):
    """A collider that is yet to be spawned."""

    x: float
    y: float
    shape: Shape
    marks: Marks
    part: LevelPart

    def components(self) -> list[Any]:
        collider = Collider(self.shape, **collider_options(self.marks))
        parts = [Position(self.x, self.y), collider, Static(), self.part]
        return [*parts, Ladder()] if self.marks.collision == "ladder" else parts


def collider_options(marks: Marks) -> dict[str, Any]:
    return {
        "sensor": marks.collision in ("sensor", "ladder"),
        "one_way": marks.collision == "one_way",
        "friction": marks.friction or 0.0,
        "restitution": marks.restitution or 0.0,
    }


def object_solids(map_object: MapObject, layer: Layer) -> list[Solid]:
    """One collider for each kind of hitbox that an object has."""
    x, y = map_object.corner
    shapes: dict[Marks, list[Shape]] = {}
    for outline, own in map_object.hitboxes:
        marks = layer.marks_for(own.over(map_object.marks), map_object.placed_tile)
        if marks.collides and (shape := map_object.shape_of(outline)):
            shapes.setdefault(marks, []).append(shape)
    properties = layer.properties | map_object.properties
    part = LevelPart(layer.name, map_object.name, map_object.class_name, properties)
    return [
        Solid(x, y, shape, marks, part)
        for marks, parts in shapes.items()
        if (shape := united(parts))
    ]


def grid_solids(grid: Grid, layer: Layer, cell: Point, already: int) -> list[Solid]:
    """Tiles merge where they have the same box, marks, class and properties."""
    groups: dict[tuple[Shape, Marks, str], tuple[LevelPart, list[int]]] = {}
    for number, placed_tile in enumerate(grid.placed_tiles):
        tile = placed_tile.tile
        for outline, own in placed_tile.hitboxes:
            marks = layer.marks_for(own.over(tile.marks), placed_tile)
            if marks.collides and (shape := outline.shape()):
                properties = layer.properties | tile.properties
                part = LevelPart(layer.name, "", tile.class_name, properties)
                label = repr((tile.class_name, sorted(tile.properties.items())))
                groups.setdefault((shape, marks, label), (part, []))[1].append(number)
    solids: list[Solid] = []
    count = already
    for (shape, marks, _), (part, numbers) in groups.items():
        cells = grid.holding(numbers)[::-1]
        # Each outer corner needs a box of its own, and they are far quicker to count.
        corners = np.count_nonzero(cells[1:, 1:] & ~cells[1:, :-1] & ~cells[:-1, 1:])
        refuse_past(MAX_COLLIDERS, count + int(corners), "or more colliders")
        spans = _spans(cells, *_joins(shape, marks, cell), marks)
        count += len(spans)
        refuse_past(MAX_COLLIDERS, count, "colliders")
        if isinstance(shape, Box) and marks.collision == "solid" and len(spans) > _MANY_BOXES:
            placed = _place_in_blocks(spans, shape, grid, cell)
        else:
            placed = _place(spans, shape, grid, cell)
        solids += [Solid(*where, marks, part) for where in placed]
    return solids


def _joins(shape: Shape, marks: Marks, cell: Point) -> tuple[bool, bool]:
    """Whether copies of a shape in cells side by side, and one above another, make one box."""
    if not isinstance(shape, Box):
        return False, False
    # Each row of one-way tiles is a platform of its own.
    return shape.w >= cell[0], shape.h >= cell[1] and marks.collision != "one_way"


def _spans(cells: Array, across: bool, upward: bool, marks: Marks) -> Array:
    """Rows of first column, first row, end column and end row."""
    # A ladder has a top to stand on, so it is never cut part of the way up.
    if upward and (marks.collision == "ladder" or not across):
        return _spans(cells.T, True, across, Marks())[:, [1, 0, 3, 2]]
    if across and upward:
        return rectangles(cells)
    if across:
        rows, columns = np.nonzero(np.diff(np.pad(cells, ((0, 0), (1, 1))), axis=1))
        return np.stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1], axis=1)
    rows, columns = np.nonzero(cells)
    return np.stack([columns, rows, columns + 1, rows + 1], axis=1)


def _place(spans: Array, shape: Shape, grid: Grid, cell: Point) -> list[_Placed]:
    @cache
    def stretched(columns: int, rows: int) -> Shape:
        if not isinstance(shape, Box):
            return shape
        width, height = shape.w + (columns - 1) * cell[0], shape.h + (rows - 1) * cell[1]
        return Box(width, height, offset=shape.offset)

    return [
        (grid.left + x0 * cell[0], grid.bottom + y0 * cell[1], stretched(x1 - x0, y1 - y0))
        for x0, y0, x1, y1 in spans.tolist()
    ]


def _place_in_blocks(spans: Array, box: Box, grid: Grid, cell: Point) -> list[_Placed]:
    blocks = spans[:, 1] // _BLOCK * grid.cells.shape[1] + spans[:, 0] // _BLOCK
    order = np.argsort(blocks, kind="stable")
    corners = (spans[order] - (0, 0, 1, 1)) * np.tile(cell, 2) + box.bounds
    starts = np.flatnonzero(np.diff(blocks[order])) + 1
    return [(grid.left, grid.bottom, _Boxes(part)) for part in np.split(corners, starts)]


class _Boxes(Shape):
    """A Compound of boxes that is made from an array, with no object for each."""

    _corners: Array

    def __init__(self, corners: Array, offset: Point = (0.0, 0.0)) -> None:
        key = ("Boxes", hashlib.sha256(corners.tobytes()).hexdigest(), offset)
        vars(self).update(_corners=corners, offset=offset, _key=key)

    def _bake(self) -> Baked:
        return unite([box_pieces(self._corners + np.tile(self.offset, 2))])

    def _at(self, offset: Point) -> Self:
        return type(self)(self._corners, offset)

    def _mapped(self, matrix: Array) -> Shape:
        boxes = [Box(x1 - x0, y1 - y0, offset=(x0, y0)) for x0, y0, x1, y1 in self._corners]
        return Compound(boxes, offset=self.offset)._mapped(matrix)

    def __repr__(self) -> str:
        return self._describe(f"<{len(self._corners)} boxes>")
