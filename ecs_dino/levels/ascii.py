"""A level from a few lines of text."""

import textwrap
from collections.abc import Iterable
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from ecs_dino._checks import Point, positive
from ecs_dino.jit.records import Array
from ecs_dino.levels.level import Level, Plan, Spawners, check_arguments
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.model import Grid, Layer, Map, PlacedTile, Tile
from ecs_dino.levels.outlines import Outline
from ecs_dino.levels.problems import MAX_CELLS, LevelError, inside, refuse_past
from ecs_dino.world import World

_NAME = "ASCII level"
_EMPTY = " ."
_SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
_EARTH, _WOOD = "#5d6b82", "#b9874f"
# What each character collides as, its colour, and its outline in a cell of side 1.
_LEGEND: dict[str, tuple[str, str, list[tuple[float, float]]]] = {
    "#": ("solid", _EARTH, [*_SQUARE]),
    "/": ("solid", _EARTH, [(0, 0), (1, 0), (1, 1)]),
    "\\": ("solid", _EARTH, [(0, 0), (1, 0), (0, 1)]),
    "=": ("one_way", _WOOD, [(0, 0.75), (1, 0.75), (1, 1), (0, 1)]),
    "H": ("ladder", _WOOD, [*_SQUARE]),
}
_LADDER_BARS = [(1, 0, 2, 8), (6, 0, 7, 8), (1, 1, 7, 2), (1, 5, 7, 6)]  # In eighths of a cell.
_LARGEST_PICTURE = 128  # px


def ascii_level(
    world: World, text: str | Iterable[str], *, tile_size: float = 32, spawn: Spawners | None = None
) -> Level:
    r"""Put a level drawn in text into a world, with its bottom left at (0, 0).

    `#` is solid, `/` and `\` are slopes, `=` is a one-way platform, `H` is a ladder, and a space
    or `.` is empty. Any other character is an object of that class, one cell in size. `@` is
    the start.

    Args:
        world: It gains the level's colliders and plain art.
        text: The rows from top to bottom, as a list or as one string. A string loses its common
            indent and the blank lines at either end.
        tile_size: The side of a cell, in px.
        spawn: Functions of a world and a `LevelObject`, by character.
    """
    spawners, side = check_arguments(world, spawn), positive("tile_size", tile_size)
    with inside(_NAME):
        codes = _character_codes(text)
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=1)).tolist()
        characters = [chr(code) for code in used if code and chr(code) not in _EMPTY]
        numbers = np.zeros(max(used, default=0) + 1, np.min_scalar_type(len(characters)))
        numbers[[ord(character) for character in characters]] = range(1, len(characters) + 1)
        placed_tiles = [
            PlacedTile(_tile(character, side), (side, side)) for character in characters
        ]
        layer = Layer("ascii", "tiles", grid=Grid(numbers[codes], placed_tiles, 0.0, 0.0))
        bounds = (0.0, 0.0, codes.shape[1] * side, codes.shape[0] * side)
        plan = Plan(Map((side, side), bounds, [layer]), spawners, [])
    return plan.carry_out(world, _NAME)


def _character_codes(text: str | Iterable[str]) -> Array:
    if isinstance(text, str):
        lines = "\n".join(text.removeprefix("\ufeff").splitlines())
        rows = textwrap.dedent(lines).strip("\n").splitlines()
    else:
        rows = [row.rstrip("\r\n") for row in text]
    width = max(map(len, rows), default=0)
    refuse_past(MAX_CELLS, width * len(rows), "cells")
    for number, row in enumerate(rows, 1):
        if "\t" in row:
            raise LevelError(f"row {number} has a tab, which has no set width; use spaces.")
    padded = "".join(row.ljust(width) for row in rows).encode("utf-32-le")
    return np.frombuffer(padded, "<u4").reshape(len(rows), width)


def _tile(character: str, side: float) -> Tile:
    size: Point = side, side
    picture = partial(_picture, character, min(max(round(side), 1), _LARGEST_PICTURE))
    if character not in _LEGEND:
        return Tile(size, picture, character, is_marker=True)
    collision, _, outline = _LEGEND[character]
    hitbox = Outline("area", np.array(outline) * side), Marks()
    return Tile(size, picture, character, marks=Marks(collision), hitboxes=[hitbox])


def _picture(character: str, side: int) -> Image.Image:
    if character not in _LEGEND:
        return Image.new("RGBA", (side, side))
    _, color, outline = _LEGEND[character]
    # Drawn large and then shrunk, since Pillow fills a pixel past each outline.
    large = side * 8
    image = Image.new("RGBA", (large, large))
    pen = ImageDraw.Draw(image)
    if character == "H":
        for bar in _LADDER_BARS:
            pen.rectangle([eighths * side for eighths in bar], color)
    else:
        pen.polygon([(x * large, (1 - y) * large) for x, y in outline], color)
    return image.resize((side, side), Image.Resampling.NEAREST)
