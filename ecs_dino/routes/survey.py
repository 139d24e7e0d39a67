"""Keeps a grid's cells up to date with a world's static solids."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.ecs.resources import Resources
from ecs_dino.ecs.tables import Tables
from ecs_dino.geometry.pieces import box_piece
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import STATICS
from ecs_dino.physics.queries.casts import RAY
from ecs_dino.routes.cells import Cells, link_cells
from ecs_dino.routes.solids import Layers, Sight, Solid, close_cells, list_solids, locate
from ecs_dino.spatial.box_tree import Aabb

MAX_CELLS = 4_000_000
_FURTHEST_CELL = 2.0**40  # From the origin. Much further, a float cannot tell its parts apart.
_RING = 2  # Open cells round the solids, when there are no bounds.
_NOWHERE = Aabb(math.inf, math.inf, -math.inf, -math.inf)


class GridSpec(NamedTuple):
    cell_size: float
    clearance: float
    bounds: tuple[float, float, float, float] | None
    layers: Layers


class Survey:
    """It compares the solids themselves, so its cells depend on nothing but the world's state."""

    def __init__(self, resources: Resources, spec: GridSpec) -> None:
        self._tables, self._colliders = resources[Tables], resources[Colliders]
        self._spec, self._solids = spec, Solid.zeros(1)
        self._statics, self._statics_at = np.empty(0, np.int64), -1
        self._cells: Cells | None = None
        self._made_for: tuple[int, object] = 0, None

    def cells(self) -> Cells:
        """The same object, for as long as the solids stay the same."""
        self._tables.sync_from_esper()
        table = self._colliders.bodies
        if self._statics_at != table.version:
            _, rows = table.in_entity_order()  # Spawning anything can reorder the rows.
            self._statics, self._statics_at = rows[rows >= table.moving], table.version
            self._solids = with_room(self._solids, len(self._statics))
        count, has_changed = list_solids(table.data, self._statics, self._spec.layers, self._solids)
        if self._cells is None or has_changed or self._made_for != (count, table.shapes.era):
            self._cells = None  # In case the new grid is refused.
            self._cells = self._cells_round(self._solids[:count])
            self._made_for = count, table.shapes.era
        return self._cells

    def locate(self, cells: Cells, points: Array) -> Array:
        """The cell through which each point joins the grid, or NO_CELL."""
        sight = Sight(self._colliders.space(STATICS), self._spec.layers, RAY)
        found = np.empty(len(points), np.int64)
        locate(cells, sight, points, found)
        return found

    def _cells_round(self, solids: Array) -> Cells:
        size, clearance, bounds, _ = self._spec
        space = self._colliders.space(STATICS)
        obstacles = _box_round(solids, np.asarray(space.pieces), clearance)
        if bounds is not None:
            left, bottom, columns, rows = _extent(Aabb(*bounds), size, 0)
        else:
            box = obstacles if len(solids) else Aabb(0.0, 0.0, 0.0, 0.0)
            left, bottom, columns, rows = _extent(box, size, _RING)
        is_open = np.pad(np.ones((rows - 2, columns - 2), bool), 1).ravel()
        moves, is_bounded = np.zeros(len(is_open), np.uint8), bounds is not None
        cells = Cells(
            is_open, moves, columns, rows, left, bottom, size, clearance, is_bounded, obstacles
        )
        close_cells(cells, space, solids, box_piece(-clearance, -clearance, clearance, clearance))
        link_cells(cells)
        return cells


def _box_round(solids: Array, pieces: Array, margin: float) -> Aabb:
    if not len(solids):
        return _NOWHERE
    shapes = pieces[solids["shape"]]
    x0, y0 = (float((solids[axis] + shapes[f"{axis}0"]).min()) - margin for axis in "xy")
    x1, y1 = (float((solids[axis] + shapes[f"{axis}1"]).max()) + margin for axis in "xy")
    return Aabb(x0, y0, x1, y1)


def _extent(box: Aabb, size: float, ring: int) -> tuple[int, int, int, int]:
    """The first column and row, and how many of each, with the closed border."""
    sides = [side / size for side in box]
    if max(map(abs, sides)) < _FURTHEST_CELL:
        left, bottom, right, top = (math.floor(side + 0.5) for side in sides)
        columns, rows = right - left + 1 + 2 * ring, top - bottom + 1 + 2 * ring
        if columns * rows <= MAX_CELLS:
            return left - ring - 1, bottom - ring - 1, columns + 2, rows + 2
    raise ValueError(
        f"A route grid from ({box.x0:g}, {box.y0:g}) to ({box.x1:g}, {box.y1:g}) with "
        f"cell_size={size:g} is too large: the limit is {MAX_CELLS:,} cells, within "
        f"{_FURTHEST_CELL:.0e} of the origin. Give it a larger cell_size or smaller bounds."
    )
