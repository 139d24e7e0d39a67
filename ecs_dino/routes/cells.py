"""A grid of the places where a body fits, and the two searches over it.

A cell is open if a square at its centre, at least one cell wide, overlaps no solid. Those squares
leave no gaps, so the body also fits all the way between open neighbours, however thin the walls.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import WALL_SINK
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import Array, Array1
from ecs_dino.spatial.box_tree import Aabb

NO_CELL = -1
UNREACHED = 2**31 - 1
# The cost of a move. Whole numbers compare exactly, and 99 / 70 is within 0.006% of √2.
STRAIGHT, DIAGONAL = 70, 99
# The eight moves, anticlockwise from the right. The odd ones are diagonal.
MOVE_X, MOVE_Y = (1, 1, 0, -1, -1, -1, 0, 1), (0, 1, 1, 1, 0, -1, -1, -1)
EVERY_MOVE = 255
_CELL_BITS = 32  # An entry in A*'s heap is an estimate, and then a cell.


class Cells(NamedTuple):
    """Row by row from the bottom left. A closed border spares the searches any check of bounds."""

    is_open: Array1[np.bool_]
    moves: Array1[np.uint8]  # Bit n is set if move n may be made from the cell.
    columns: int
    rows: int
    left: int  # The first cell's centre, in cells from the origin.
    bottom: int
    size: float
    clearance: float  # Half the side of the square.
    is_bounded: bool  # Otherwise there is open ground all round.
    obstacles: Aabb  # Outside this box, the body fits anywhere.


@inlined
def center_of(cells: Cells, cell: int) -> tuple[float, float]:
    row, column = divmod(cell, cells.columns)
    return (cells.left + column) * cells.size, (cells.bottom + row) * cells.size


@inlined
def column_at(cells: Cells, x: float) -> int:
    """The nearest one inside the border."""
    return math.floor(min(max(x / cells.size - cells.left + 0.5, 1.0), cells.columns - 2.0))


@inlined
def row_at(cells: Cells, y: float) -> int:
    return math.floor(min(max(y / cells.size - cells.bottom + 0.5, 1.0), cells.rows - 2.0))


@inlined
def cell_at(cells: Cells, x: float, y: float) -> int:
    return row_at(cells, y) * cells.columns + column_at(cells, x)


@inlined
def is_in_square(cells: Cells, dx: float, dy: float) -> bool:
    """Whether a point this far from an open cell's centre surely has no wall between."""
    return max(abs(dx), abs(dy)) <= cells.clearance + WALL_SINK


@inlined
def neighbor(cells: Cells, cell: int, move: int) -> int:
    return cell + MOVE_Y[move] * cells.columns + MOVE_X[move]


@inlined
def _cost_of(move: int) -> int:
    return DIAGONAL if move & 1 else STRAIGHT


@inlined
def leads_down(cells: Cells, costs: Array, cell: int, move: int) -> bool:
    """Whether a move begins a shortest route to the goal."""
    is_allowed = cells.moves[cell] >> move & 1 != 0
    return bool(is_allowed & (costs[neighbor(cells, cell, move)] == costs[cell] - _cost_of(move)))


@inlined
def way_down(cells: Cells, costs: Array, cell: int, preferred: int) -> int:
    """The first move that `leads_down`, counting from `preferred`."""
    found = preferred
    for n in range(7, -1, -1):  # Stopping early is slower: in a crowd, no branch can be foreseen.
        move = (preferred + n) & 7
        found = move if leads_down(cells, costs, cell, move) else found
    return found


@kernel
def link_cells(cells: Cells) -> None:
    """Fill `moves`. A diagonal needs both cells beside it, so that it cuts no corner."""
    is_open, columns = cells.is_open, cells.columns
    for cell in range(len(is_open)):
        for move in range(8 if is_open[cell] else 0):
            across, up = MOVE_X[move], MOVE_Y[move] * columns
            if is_open[cell + across] & is_open[cell + up] & is_open[cell + across + up]:
                cells.moves[cell] |= 1 << move


@inlined
def _relax(cells: Cells, costs: Array, cell: int, move: int) -> int:
    """The neighbour, if this move is the cheapest way to it so far; else NO_CELL."""
    other, cost = neighbor(cells, cell, move), costs[cell] + _cost_of(move)
    if cells.moves[cell] >> move & 1 and cost < costs[other]:
        costs[other] = cost
        return other
    return NO_CELL


@kernel
def flood(
    cells: Cells, goal: int, costs: Array1[np.int32], straights: Array1[np.int32],
    diagonals: Array1[np.int32],
) -> None:  # fmt: skip
    """Dijkstra's search from the goal, over `costs` that are all UNREACHED.

    It needs no heap: with a plain queue for each of the two costs, both stay sorted.
    """
    costs[goal], straights[0] = 0, goal
    straight, straight_end, diagonal, diagonal_end = 0, 1, 0, 0
    while straight < straight_end or diagonal < diagonal_end:
        if diagonal == diagonal_end or (
            straight < straight_end and costs[straights[straight]] <= costs[diagonals[diagonal]]
        ):
            cell, straight = straights[straight], straight + 1
        else:
            cell, diagonal = diagonals[diagonal], diagonal + 1
        for move in range(0, 8, 2):
            other = _relax(cells, costs, cell, move)
            if other != NO_CELL:
                straights[straight_end], straight_end = other, straight_end + 1
            other = _relax(cells, costs, cell, move + 1)
            if other != NO_CELL:
                diagonals[diagonal_end], diagonal_end = other, diagonal_end + 1


@helper
def _push(heap: Array, count: int, entry: int) -> int:
    at = count
    while at and heap[(at - 1) >> 1] > entry:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = entry
    return count + 1


@helper
def _pop(heap: Array, count: int) -> int:
    """Drop the first entry."""
    count, at, last = count - 1, 0, heap[count - 1]
    while 2 * at + 1 < count:
        child = 2 * at + 1
        if child + 1 < count and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= last:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return count


@inlined
def _least_cost(cells: Cells, a: int, b: int) -> int:
    """The octile distance: the cost if nothing is in the way."""
    across = abs(a % cells.columns - b % cells.columns)
    up = abs(a // cells.columns - b // cells.columns)
    return STRAIGHT * max(across, up) + (DIAGONAL - STRAIGHT) * min(across, up)


@helper
def _list_turns(cells: Cells, costs: Array, start: int, turns: Array) -> int:
    cell, count, heading = start, 0, 0
    while costs[cell]:
        move = way_down(cells, costs, cell, heading)
        if cell == start or move != heading:
            turns[count], count = cell, count + 1
        cell, heading = neighbor(cells, cell, move), move
    turns[count] = cell
    return count + 1


@kernel
def find_path(
    cells: Cells, start: int, goal: int, costs: Array1[np.int32], heap: Array1[np.int64]
) -> int:
    """A* from the goal, over `costs` that are all UNREACHED. The heap needs four rows a cell.

    It then writes over the heap the start, each cell at which the path turns, and the goal.
    Returns how many, or 0 if there is no path.
    """
    costs[goal], heap[0], count = 0, goal, 1
    while count:
        cell, count = heap[0] & (1 << _CELL_BITS) - 1, _pop(heap, count)
        if cell == start:
            return _list_turns(cells, costs, start, heap)
        for move in range(8):
            other = _relax(cells, costs, cell, move)
            if other != NO_CELL:
                estimate = costs[other] + _least_cost(cells, other, start)
                count = _push(heap, count, estimate << _CELL_BITS | other)
    return 0
