"""Sorts a layer's tiles into grids. LDtk may stack tiles in a cell, and put them between cells."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Fields
from ecs_dino.levels.ldtk.tilesets import Tileset
from ecs_dino.levels.model import PlacedTile
from ecs_dino.levels.problems import MAX_NUMBER, LevelError, refuse_past

MAX_TILES, MAX_STACK = 1 << 21, 256  # In one layer; on top of one another.
_MOST_OVERLAP = 4  # Cells. Past these, a large tile's order among its neighbours is not kept.
Sheet = dict[tuple[int, int], tuple[Any, ...]]  # By row and column, what tells its kind of tile.


def sheets_of(
    layer: Fields, definition: Fields, tileset: Tileset, shape: tuple[int, int], cell: int
) -> list[Sheet]:
    """From the bottom up. No sheet has two tiles in a cell."""
    sheets: list[Sheet] = []
    covered: dict[tuple[int, ...], int] = {}  # By the rules so far: how many sheets deep.
    pivot = [(cell - tileset.side) * definition.number(f"tilePivot{axis}") for axis in "XY"]
    tiles = [*_rows(layer.items("autoLayerTiles"), [0, 0]), *_rows(layer.items("gridTiles"), pivot)]
    for _, of_one_rule in itertools.groupby(tiles if all(shape) else (), lambda tile: tile[0]):
        added = []
        for _, x, y, *look in of_one_rule:
            row, column = (min(max(round(at / cell), 0), n - 1) for at, n in zip((y, x), shape))  # noqa: B905
            under = [*itertools.product(*(_span(at, tileset.side, cell) for at in (y, x)))]
            depth = max(covered.get(each, 0) for each in under)
            while depth < len(sheets) and (row, column) in sheets[depth]:
                depth += 1
            if depth == len(sheets):
                refuse_past(MAX_STACK, depth + 1, "tiles on top of one another")
                sheets.append({})
            sheets[depth][row, column] = (
                *look,
                x - column * cell,
                (row + 1) * cell - y - tileset.side,
            )
            added.append((under, depth + 1))
        for under, depth in added:
            covered.update((each, max(covered.get(each, 0), depth)) for each in under)
    return sheets


def cells_of(
    sheet: Sheet, tileset: Tileset, shape: tuple[int, int]
) -> tuple[Array, list[PlacedTile]]:
    """As a `Grid` has them."""
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(sheet.values()), 1)}
    cells = np.zeros(shape, np.min_scalar_type(len(numbers)))
    if sheet:
        cells[tuple(np.array(list(sheet)).T)] = [numbers[kind] for kind in sheet.values()]
    placed_tiles = []
    for left, top, flips, number, opacity, dx, dy in numbers:
        tile = tileset.tile(int(number), (int(left), int(top)), opacity, (dx, dy))
        placed_tiles.append(PlacedTile(tile, tile.size, bool(int(flips) & 1), bool(int(flips) & 2)))
    return cells, placed_tiles


def _span(start: float, side: int, cell: int) -> range:
    first = math.floor(start / cell)
    return range(first, min(math.ceil((start + side) / cell), first + _MOST_OVERLAP))


def _rows(tiles: list[Any], shift: list[float]) -> Iterator[list[float]]:
    """Each tile's rule, place, corner in the tileset, flips, id and opacity."""
    refuse_past(MAX_TILES, len(tiles), "tiles in a layer")
    try:
        listed = [
            (t["d"][0] if len(t.get("d", ())) > 1 else 0, *t["px"], *t["src"], t["f"], t["t"],
             t.get("a", 1))
            for t in tiles
        ]  # fmt: skip
        rows = np.array(listed, float).reshape(len(tiles), 8)
        if not ((abs(rows) <= MAX_NUMBER).all() and (rows[:, 3:] >= 0).all()):
            raise ValueError
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise LevelError("a tile is damaged; save the file again from LDtk.") from None
    rows[:, 1:3] += shift
    yield from rows.tolist()
