"""Where a grid meets a world's static solids: which cells they close, and what they hide."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING, WALL_SINK
from ecs_dino.geometry.convex import Path
from ecs_dino.geometry.pieces import Pool
from ecs_dino.geometry.unions import PieceTree, first_hit, overlap
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array1, Array2, Record, Rows
from ecs_dino.physics.bodies.body import COLLIDER, Body
from ecs_dino.physics.collision.space import STATICS, Space, layers_agree, shape_of, swept_box
from ecs_dino.routes.cells import (
    NO_CELL,
    Cells,
    cell_at,
    center_of,
    column_at,
    is_in_square,
    row_at,
)
from ecs_dino.spatial.box_tree import begin_walk, next_in_box


class Layers(NamedTuple):
    """Those of the body that a grid is for."""

    layer: int
    collides_with: int


class Solid(Record):
    x: float
    y: float
    shape: int


class Sight(NamedTuple):
    """What it takes to cast a ray at the solids."""

    space: Space
    layers: Layers
    ray: Pool


@inlined
def _blocks(body: Body, layers: Layers) -> bool:
    return body.has & COLLIDER != 0 and not body.sensor and layers_agree(body, layers)


@kernel
def list_solids(
    bodies: Rows[Body], statics: Array1[np.int64], layers: Layers, solids: Rows[Solid]
) -> tuple[int, bool]:
    """Write over the last list. Returns how many there are, and whether any row has changed."""
    count, has_changed = 0, False
    for n in range(len(statics)):
        body, solid = bodies[statics[n]], solids[count]
        if _blocks(body, layers):
            has_changed |= (solid.x != body.x) | (solid.y != body.y) | (solid.shape != body.shape)
            solid.x, solid.y, solid.shape = body.x, body.y, body.shape
            count += 1
    return count, has_changed


@kernel
def close_cells(cells: Cells, space: Space, solids: Rows[Solid], square: Pool) -> None:
    """Close each cell at which the square would overlap a solid."""
    pieces, vertices = square
    probe = PieceTree(pieces, vertices, 0)
    for n in range(len(solids)):
        x, y = solids[n].x, solids[n].y
        shape = PieceTree(space.pieces, space.vertices, solids[n].shape)
        box = swept_box(space.pieces[shape.root], x, y, x, y, cells.clearance)
        for row in range(row_at(cells, box.y0), row_at(cells, box.y1) + 1):
            for column in range(column_at(cells, box.x0), column_at(cells, box.x1) + 1):
                cell = row * cells.columns + column
                at_x, at_y = center_of(cells, cell)
                if cells.is_open[cell] and overlap(probe, shape, at_x - x, at_y - y):
                    cells.is_open[cell] = False


@helper
def _sees(sight: Sight, path: Path) -> bool:
    """Whether a ray meets no solid. Its end may touch one, or sink in as far as a body can."""
    (space, layers, (pieces, vertices)), (x, y, mx, my) = sight, path
    ray = PieceTree(pieces, vertices, 0)
    share = max(1 - WALL_SINK / math.sqrt(mx * mx + my * my), 0.0)
    box = swept_box(pieces[0], x, y, x + mx, y + my, ROUNDING)
    depth = begin_walk(space.nodes, space.stack, STATICS)
    while True:
        row, depth = next_in_box(space.nodes, space.stack, depth, box)
        if row == NO_ROW:
            return True
        body = space.bodies[row]
        relative = Path(x - body.x, y - body.y, mx * share, my * share)
        if _blocks(body, layers):
            hit = first_hit(ray, shape_of(space, body), relative, -ROUNDING, False)
            if hit.piece_a != NO_ROW:
                return False


@helper
def _nearest_open(cells: Cells, sight: Sight, x: float, y: float, reach: float) -> int:
    """The nearest open cell within `reach` on both axes, and not behind a wall; or NO_CELL."""
    rows = range(row_at(cells, y - reach), row_at(cells, y + reach) + 1)
    columns = range(column_at(cells, x - reach), column_at(cells, x + reach) + 1)
    hidden = -1.0, NO_CELL
    while True:  # Nearest first, since a ray costs far more than this search.
        nearest, least = NO_CELL, math.inf
        for row in rows:
            dy = y - (cells.bottom + row) * cells.size
            for column in columns:
                dx, cell = x - (cells.left + column) * cells.size, row * cells.columns + column
                squared = dx * dx + dy * dy
                if cells.is_open[cell] and squared < least and (squared, cell) > hidden:
                    nearest, least = cell, squared
        if nearest == NO_CELL:
            return NO_CELL
        at_x, at_y = center_of(cells, nearest)
        dx, dy = x - at_x, y - at_y
        if is_in_square(cells, dx, dy) or _sees(sight, Path(at_x, at_y, dx, dy)):
            return nearest
        hidden = least, nearest


@inlined
def _is_outside(cells: Cells, x: float, y: float) -> bool:
    column, row = x / cells.size - cells.left, y / cells.size - cells.bottom
    return not (0.5 <= column <= cells.columns - 1.5 and 0.5 <= row <= cells.rows - 1.5)


@kernel
def locate(cells: Cells, sight: Sight, points: Array2[np.float64], found: Array1[np.int64]) -> None:
    """The open cell through which each point joins the grid, or NO_CELL."""
    for n in range(len(points)):
        x, y = points[n, 0], points[n, 1]
        found[n] = cell_at(cells, x, y)
        if cells.is_bounded and _is_outside(cells, x, y):
            found[n] = NO_CELL
        elif not cells.is_open[found[n]]:
            # The short search serves the many in a crowd that are pressed against a wall.
            found[n] = _nearest_open(cells, sight, x, y, cells.size)
            if found[n] == NO_CELL:
                found[n] = _nearest_open(cells, sight, x, y, cells.clearance + cells.size)
