"""A .world file: which maps it has, and where each one lies."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PureWindowsPath

from ecs_dino.levels.fields import Fields
from ecs_dino.levels.model import Map, MapEntry
from ecs_dino.levels.problems import LevelError, inside
from ecs_dino.levels.tiled.reader import read_map
from ecs_dino.levels.tiled.source import Source


def entries_of(world: Source, fields: Fields) -> Iterator[MapEntry]:
    """A name that comes again gets its folders in front."""
    names = set()
    for entry in (*fields.children("maps"), *_matches(world.path.parent, fields)):
        written = PureWindowsPath(entry.text("fileName"))
        name = (
            written.stem
            if written.stem not in names
            else (written.parent / written.stem).as_posix()
        )
        names.add(name)
        source = world.other(entry.text("fileName"))
        with inside(source):
            left, top = entry.number("x"), 0 - entry.number("y")
            width, height = entry.number("width"), entry.number("height")
            if not (width and height):  # Older versions of Tiled do not save these.
                header = source.read("map")
                width = header.count("width") * header.count("tilewidth")
                height = header.count("height") * header.count("tileheight")
        place = world.path, (left, top - height, left + width, top)
        yield MapEntry(name, world.path, partial(_read, source, (left, top)), place)


def _read(source: Source, corner: tuple[float, float], notes: list[str]) -> Map:
    with inside(source):
        return read_map(source, corner, notes)


def _matches(folder: Path, world: Fields) -> Iterator[Fields]:
    """The maps that its patterns find, as if they were listed."""
    for pattern in world.children("patterns"):
        try:
            expression = re.compile(said := pattern.text("regexp"))
        except (re.error, OverflowError, RecursionError) as error:
            raise LevelError(f"a pattern is not a regular expression ({error}).") from None
        if expression.groups != 2:
            raise LevelError(f"the pattern {said!r:.80} must capture two numbers, for x and y.")
        across, down = pattern.number("multiplierX", 1), pattern.number("multiplierY", 1)
        for match in filter(None, map(expression.search, sorted(os.listdir(folder)))):
            found = Fields(dict(zip("xy", match.groups(), strict=True)))
            with inside(match.string):
                x = found.number("x") * across + pattern.number("offsetX")
                y = found.number("y") * down + pattern.number("offsetY")
            size = pattern.number("mapWidth", abs(across)), pattern.number("mapHeight", abs(down))
            yield Fields(
                {"fileName": match.string, "x": x, "y": y, "width": size[0], "height": size[1]}
            )
