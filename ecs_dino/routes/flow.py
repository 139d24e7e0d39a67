"""Reading a flow field: how far its goal is from any point, and which way to go."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.geometry.unions import path_meets_box
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import Array1, Array2
from ecs_dino.routes.cells import (
    EVERY_MOVE,
    MOVE_X,
    MOVE_Y,
    NO_CELL,
    STRAIGHT,
    UNREACHED,
    Cells,
    cell_at,
    center_of,
    is_in_square,
    leads_down,
    neighbor,
    way_down,
)


class Flow(NamedTuple):
    cells: Cells
    costs: Array1[np.int32]  # From each cell to the goal's.
    cell: int  # The goal's, or NO_CELL.
    x: float
    y: float


@inlined
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def is_in_the_open(cells: Cells, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a line passes outside all the obstacles. Python and kernels both call it."""
    x0, y0, x1, y1 = cells.obstacles
    return x0 > x1 or not path_meets_box(x0 - x, y0 - y, x1 - x, y1 - y, to_x - x, to_y - y, 0.0)


@inlined
def _distance(flow: Flow, cell: int, x: float, y: float) -> float:
    cells = flow.cells
    if cell == NO_CELL or flow.costs[cell] == UNREACHED:
        return math.inf
    if cell == flow.cell or is_in_the_open(cells, x, y, flow.x, flow.y):
        return _length(flow.x - x, flow.y - y)
    (first_x, first_y), (last_x, last_y) = center_of(cells, cell), center_of(cells, flow.cell)
    ends = _length(first_x - x, first_y - y) + _length(flow.x - last_x, flow.y - last_y)
    return float(flow.costs[cell] * cells.size / STRAIGHT + ends)


@inlined
def _moves_towards(dx: float, dy: float) -> tuple[int, int]:
    """The straight move and the diagonal one between which a direction lies."""
    straight = (0 if dx > 0 else 4) if abs(dx) > abs(dy) else (2 if dy > 0 else 6)
    return straight, (1 if dx > 0 else 3) if dy > 0 else (7 if dx > 0 else 5)


@inlined
def _would_clip(cells: Cells, cell: int, offset: float, sideways: int, forwards: int) -> bool:
    """Whether a body `offset` px to one side of a cell has a corner in front of it.

    `sideways` and `forwards` are steps between cells.
    """
    beside = cell + (sideways if offset > 0 else -sideways)
    is_at_opening = cells.is_open[beside] | cells.is_open[beside - forwards]
    return bool((abs(offset) > ROUNDING) & is_at_opening & ~cells.is_open[beside + forwards])


@inlined
def _waypoint(flow: Flow, cell: int, x: float, y: float) -> tuple[float, float]:
    """The next place to make for, from a point that has a route."""
    cells, costs = flow.cells, flow.costs
    if cell == flow.cell or is_in_the_open(cells, x, y, flow.x, flow.y):
        return flow.x, flow.y
    at_x, at_y = center_of(cells, cell)
    if not is_in_square(cells, x - at_x, y - at_y):  # A wall may hide the next cell.
        return at_x, at_y
    # From the centre, or a body could dither between two equal routes as it crosses the cell.
    dx, dy = flow.x - at_x, flow.y - at_y
    straight, diagonal = _moves_towards(dx, dy)
    move = way_down(cells, costs, cell, straight)
    # If both moves are shortest then so is any line between, and the direct one looks best.
    has_room = cells.moves[cell] == EVERY_MOVE
    if has_room & (move == straight) & leads_down(cells, costs, cell, diagonal):
        share = cells.size / max(abs(dx), abs(dy))
        return x + dx * share, y + dy * share
    if _would_clip(cells, cell, x - at_x, 1, MOVE_Y[move] * cells.columns):
        return at_x, y
    if _would_clip(cells, cell, y - at_y, cells.columns, MOVE_X[move]):
        return x, at_y
    return center_of(cells, neighbor(cells, cell, move))


@inlined
def _walk(flow: Flow, cell: int, x: float, y: float, length: float) -> tuple[float, float]:
    """Where `length` px along the route leads."""
    cells = flow.cells
    for _ in range(3 * len(flow.costs)):  # No route has more legs.
        to_x, to_y = _waypoint(flow, cell, x, y)
        leg = _length(to_x - x, to_y - y)
        if leg > length:
            return x + (to_x - x) * (length / leg), y + (to_y - y) * (length / leg)
        x, y, length = to_x, to_y, length - leg
        if x == flow.x and y == flow.y:
            break
        if flow.costs[cell_at(cells, x, y)] != UNREACHED:
            cell = cell_at(cells, x, y)
    return x, y


@kernel
def follow_flow(
    flow: Flow, starts: Array1[np.int64], lengths: Array1[np.float64], points: Array2[np.float64],
    distances: Array1[np.float64],
) -> None:  # fmt: skip
    """Note each point's distance from the goal, and then move it. `starts` are their cells."""
    for n in range(len(points)):
        x, y = points[n, 0], points[n, 1]
        distances[n] = _distance(flow, starts[n], x, y)
        if lengths[n] > 0 and distances[n] < math.inf:
            points[n, 0], points[n, 1] = _walk(flow, starts[n], x, y, lengths[n])
