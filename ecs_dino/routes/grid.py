"""Grids and flow fields, as games use them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import (
    ALL_LAYERS,
    Point,
    finite_array,
    layer_bits,
    non_negative,
    optional,
    point,
    point_array,
    positive,
)
from ecs_dino.checks import bounds as checked_bounds
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array
from ecs_dino.routes.cells import (
    NO_CELL,
    UNREACHED,
    Cells,
    cell_at,
    center_of,
    find_path,
    flood,
    link_cells,
)
from ecs_dino.routes.flow import Flow, follow_flow, is_in_the_open
from ecs_dino.routes.solids import Layers, close_cells, list_solids, locate
from ecs_dino.routes.survey import GridSpec, Survey
from ecs_dino.world.world import World


@calls(close_cells, find_path, link_cells, list_solids, locate)
class RouteGrid:
    """Where a body fits among a world's Static colliders. It follows their changes by itself.

    Args:
        world: Its sensors, and any collider that is not Static, are left out.
        cell_size: In px. Cells are centred on its multiples, so with half a tile, or a quarter,
            they run down the middle of every corridor.
        radius: Half the width of a square that holds the body. It counts as at least half a cell.
        bounds: Left, bottom, right and top; nothing outside can be reached. By default the grid
            covers the solids, and the ground beyond them is open.
        layer: As in the body's `Collider`.
        collides_with: Likewise. Solids that the body would pass through are left out.

    Raises:
        ValueError: The grid would have over 4,000,000 cells.
    """

    def __init__(
        self, world: World, cell_size: float = 8.0, radius: float = 0.0, *,
        bounds: Sequence[float] | None = None, layer: int = ALL_LAYERS,
        collides_with: int = ALL_LAYERS,
    ) -> None:  # fmt: skip
        if not isinstance(world, World):
            raise TypeError(f"RouteGrid: the first argument must be a World, got {world!r:.60}.")
        size = positive("cell_size", cell_size)
        clearance = max(non_negative("radius", radius), size / 2)
        layers = layer_bits("layer", layer), layer_bits("collides_with", collides_with)
        # Plain data, since saves and hashes hold it.
        self._settings = size, clearance, optional(checked_bounds)("bounds", bounds), layers
        self._world = world
        self._cache: Survey | None = None
        self._survey.cells()

    @property
    def cell_count(self) -> int:
        """How many cells it has now, open or not. A flow field takes four bytes for each."""
        cells = self._survey.cells()
        return (cells.columns - 2) * (cells.rows - 2)

    def nearest(self, xy: Point) -> Point | None:
        """The point itself if its cell is open, or else the centre of an open cell beside it.

        None if it is in a solid, out of bounds, or deep in a gap that is too narrow.
        """
        xy = point("xy", xy)
        cells, [cell] = self._locate(xy)
        if cell == NO_CELL:
            return None
        return xy if cell == cell_at(cells, *xy) else center_of(cells, cell)

    def path(self, start: Point, goal: Point) -> list[Point] | None:
        """A shortest route in eight directions: the start, each turn and the goal. Or None."""
        start, goal = point("start", start), point("goal", goal)
        cells, (first, last) = self._locate(start, goal)
        if NO_CELL in (first, last):
            return None
        if first == last or is_in_the_open(cells, *start, *goal):
            return [start, goal]
        heap = np.empty(4 * len(cells.moves), np.int64)
        count = find_path(cells, first, last, _unreached(cells), heap)
        turns = [center_of(cells, cell) for cell in heap[:count].tolist()]
        return [start, *(xy for xy in turns if xy not in (start, goal)), goal] if count else None

    def flow_field(self, goal: Point) -> "FlowField":
        """The shortest routes to one goal from everywhere."""
        return FlowField(self, goal)

    def _locate(self, *points: Point) -> tuple[Cells, list[int]]:
        cells = self._survey.cells()
        return cells, self._survey.locate(cells, np.array(points)).tolist()

    @property
    def _survey(self) -> Survey:
        if self._cache is None:
            size, clearance, bounds, layers = self._settings
            spec = GridSpec(size, clearance, bounds, Layers(*layers))
            self._cache = Survey(self._world.resources, spec)
        return self._cache

    def __getstate__(self) -> dict[str, Any]:
        """The cells stay out of snapshots and hashes."""
        return vars(self) | {"_cache": None}


class Progress(NamedTuple):
    """What `FlowField.follow` gives, with a row for each point.

    Attributes:
        points: Where each gets to. One with no route stays where it was.
        distances: From the goal before the move, as `FlowField.distances` gives them.
    """

    points: Array
    distances: Array


@calls(flood, follow_flow)
class FlowField:
    """Routes to one goal. It searches again only when the goal changes cell or the solids change.

    Attributes:
        goal: A point. Set it as often as you like.
    """

    def __init__(self, grid: RouteGrid, goal: Point) -> None:
        if not isinstance(grid, RouteGrid):
            raise TypeError(f"FlowField: grid must be a RouteGrid, got {grid!r:.60}.")
        self._grid, self.goal = grid, goal
        self._flow: Flow | None = None

    @property
    def goal(self) -> Point:
        return self._goal

    @goal.setter
    def goal(self, goal: Point) -> None:
        self._goal = point("goal", goal)

    def distances(self, points: ArrayLike) -> Array:
        """In px along the route, for an (n, 2) array of points; inf where there is none."""
        return self.follow(points, 0.0).distances

    def directions(self, points: ArrayLike) -> Array:
        """An (n, 2) array of unit vectors; (0, 0) at the goal, and where there is no route.

        Each aims at the place on its route that is one `radius` of the grid ahead.
        """
        starts = point_array("points", points)
        # Aimed any nearer, a body would swing from side to side at a door, and never advance.
        moves = self.follow(starts, self._grid._survey.cells().clearance).points - starts
        sizes = lengths(*moves.T)[:, None]
        return np.asarray(moves / np.where(sizes > 0, sizes, 1.0))

    def follow(self, points: ArrayLike, length: ArrayLike) -> Progress:
        """Take points `length` px along their routes: one length for all, or one for each.

        Unlike a step along `directions`, this turns at corners and stops at the goal.
        """
        places, given = point_array("points", points).copy(), finite_array("length", length)
        if given.shape not in ((), (1,), (len(places),)) or (given < 0).any():
            raise ValueError(
                f"length must be 0 or more: one number, or {len(places)}, got {length!r:.60}."
            )
        flow, distances = self._current(), np.empty(len(places))
        starts = self._grid._survey.locate(flow.cells, places)
        follow_flow(flow, starts, np.full(len(places), given), places, distances)
        return Progress(places, distances)

    def _current(self) -> Flow:
        (cells, [cell]), last = self._grid._locate(self._goal), self._flow
        if last is not None and last.cells is cells and last.cell == cell:
            costs = last.costs
        else:
            costs = _unreached(cells)
            if cell != NO_CELL:
                flood(cells, cell, costs, np.empty_like(costs), np.empty_like(costs))
        self._flow = Flow(cells, costs, cell, *self._goal)
        return self._flow

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_flow": None}


def _unreached(cells: Cells) -> Array:
    return np.full(len(cells.moves), UNREACHED, np.int32)
