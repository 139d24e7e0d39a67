"""A level from a few lines of text."""

import textwrap
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar

import numpy as np

from ecs_dino.assets.colors import rgba
from ecs_dino.assets.images import Clip, ImageSource, as_image
from ecs_dino.checks import Point, positive
from ecs_dino.jit.records import Array
from ecs_dino.levels.level import Level
from ecs_dino.levels.marks import Marks, check_kinds
from ecs_dino.levels.model import Grid, Layer, Map, PlacedTile, Tile
from ecs_dino.levels.outlines import Outline
from ecs_dino.levels.plan import LevelPlan, Spawners, check_world, checked_spawners
from ecs_dino.levels.problems import MAX_CELLS, LevelError, inside, refuse_past
from ecs_dino.world.world import World

_T = TypeVar("_T")
_NAME = "ASCII level"
_EMPTY = " ."
# By Unicode category: spaces, invisible characters such as a BOM, and marks left over.
_READ_AS = {"Zs": " ", "Cf": "", "Mn": "", "Me": ""}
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
_TYPICAL = {"solid": "#", "one_way": "=", "ladder": "H"}  # The character that has each kind's look.
_LADDER_BARS = [(1, 0, 2, 8), (6, 0, 7, 8), (1, 1, 7, 2), (1, 5, 7, 6)]  # In eighths of a cell.
_LARGEST_PICTURE = 128  # px


def ascii_level(
    world: World,
    text: str | Iterable[str],
    *,
    tile_size: float = 32,
    spawn: Spawners | None = None,
    art: Mapping[str, ImageSource | Clip] | None = None,
    collision: Mapping[str, str] | None = None,
) -> Level:
    r"""Put a level drawn in text into a world, with its bottom left at (0, 0).

    `#` is solid, `/` and `\` are slopes, `=` is a one-way platform, `H` is a ladder, and a space
    or `.` is empty. Any other character is an object of that class, one cell in size. `@` is
    the start.

    Args:
        world: It gains the level's colliders and art.
        text: The rows from top to bottom, as a list or as one string. A string loses its common
            indent and the blank lines at either end. Spaces at the end of a row do not count.
        tile_size: The side of a cell, in px.
        spawn: Functions of a world and a `LevelObject`, by character.
        art: An `Image`, a file or a `Clip`, by character. It is stretched to fill the cell.
        collision: "solid", "one_way", "ladder", "sensor" or "none", by character. Each of these
            is then a tile and not an object.
    """
    check_world(world)
    spawners = {_tidied(key): function for key, function in checked_spawners(spawn).items()}
    side = positive("tile_size", tile_size)
    looks = {
        character: look if isinstance(look, Clip) else as_image(f"art[{character!r}]", look)
        for character, look in _by_character("art", art).items()
    }
    kinds = dict.fromkeys(looks.keys() & _EMPTY, "none") | _by_character("collision", collision)
    check_kinds(kinds.values())
    with inside(_NAME):
        codes = _character_codes(text)
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=1)).tolist()
        characters = [each for each in map(chr, used) if each in kinds or each not in _EMPTY + "\0"]
        numbers = np.zeros(max(used, default=0) + 1, np.min_scalar_type(len(characters)))
        numbers[[ord(character) for character in characters]] = range(1, len(characters) + 1)
        tiles = [_tile(character, kinds.get(character), side) for character in characters]
        for tile in tiles:
            tile.look = looks.get(tile.class_name)
        placed_tiles = [PlacedTile(tile, tile.size) for tile in tiles]
        layer = Layer("ascii", "tiles", grid=Grid(numbers[codes], placed_tiles, 0.0, 0.0))
        bounds = (0.0, 0.0, codes.shape[1] * side, codes.shape[0] * side)
        label = f"{_NAME} {zlib.crc32(codes.tobytes()):08x}"
        plan = LevelPlan(Map((side, side), bounds, [layer]), spawners, [], _NAME, label)
    return plan.carry_out(world)


def _by_character(name: str, given: Mapping[str, _T] | None) -> dict[str, _T]:
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{name} must be a dict whose keys are characters, got {given!r}.")
    for key in given or ():
        if not (isinstance(key, str) and len(_tidied(key)) == 1):
            raise ValueError(f"Each key of {name} must be one character, got {key!r}.")
    return {_tidied(key): value for key, value in (given or {}).items()}


def _tidied(text: str) -> str:
    """One character for each that is seen: accents join their letters, and all spaces are alike."""
    if not isinstance(text, str) or text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    return text.translate({ord(c): _READ_AS.get(unicodedata.category(c), c) for c in set(text)})


def _character_codes(text: str | Iterable[str]) -> Array:
    if isinstance(text, str):
        lines = "\n".join(line.rstrip() for line in _tidied(text).splitlines())
        rows = textwrap.dedent(lines).strip("\n").splitlines()
    else:
        rows = [_tidied(row).rstrip() for row in text]
    width = max(map(len, rows), default=0)
    refuse_past(MAX_CELLS, width * len(rows), "cells")
    for number, row in enumerate(rows, 1):
        if "\t" in row:
            raise LevelError(f"row {number} has a tab, which has no set width; use spaces.")
    padded = "".join(row.ljust(width) for row in rows).encode("utf-32-le")
    return np.frombuffer(padded, "<u4").reshape(len(rows), width)


def _tile(character: str, kind: str | None, side: float) -> Tile:
    size: Point = side, side
    like = character if character in _LEGEND else _TYPICAL.get(kind or "", "")
    picture = partial(_picture, like, min(max(round(side), 1), _LARGEST_PICTURE))
    if not (like or kind):
        return Tile(size, picture, character, is_marker=True)
    usual_kind, _, outline = _LEGEND[like or "#"]
    hitbox = Outline("area", np.array(outline) * side), Marks()
    return Tile(size, picture, character, marks=Marks(kind or usual_kind), hitboxes=[hitbox])


def _picture(character: str, side: int) -> Array:
    """A pixel is coloured if its middle is inside the outline, or on it."""
    pixels = np.zeros((side, side, 4), np.uint8)
    if character not in _LEGEND:
        return pixels
    _, color, outline = _LEGEND[character]
    y, x = np.indices((side, side)) + 0.5
    if character == "H":
        bars = np.array(_LADDER_BARS) * side / 8
        in_bars = [(x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1) for x0, y0, x1, y1 in bars]
        covered = np.any(in_bars, axis=0)
    else:  # Each outline is convex and anticlockwise, with y up.
        corners, y = np.array(outline) * side, side - y
        edges = zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True)
        covered = np.all([dx * (y - y0) >= dy * (x - x0) for (x0, y0), (dx, dy) in edges], axis=0)
    pixels[covered] = rgba("color", color)
    return pixels
