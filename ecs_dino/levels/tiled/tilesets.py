"""Tiled's tilesets, and the ids by which a map refers to their tiles."""

import math
from collections.abc import Callable
from functools import partial

from ecs_dino.checks import Point
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Fields, as_int
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.model import PlacedTile, Tile
from ecs_dino.levels.outlines import Outline
from ecs_dino.levels.pictures import placeholder
from ecs_dino.levels.problems import LevelError, inside
from ecs_dino.levels.tiled.source import Source, class_of, read_outline

_FLIP_X, _FLIP_Y, _TRANSPOSE = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1  # Bit 28 turns hexagons, and can linger in a map that was once hexagonal.
# It is inside the editor, not on disk. Its tiles are notes for automapping, and no part of a game.
_EDITORS_OWN = ":/automap-tiles.tsx"


class UnknownTile(LevelError):
    """An id that no tileset has."""


class Tileset:
    """A sheet or a collection of images. A tile is built when a map first uses it."""

    def __init__(self, fields: Fields, source: Source) -> None:
        self._fields, self._source = fields, source
        self._entries = _tile_entries(fields)
        self._size = fields.count("tilewidth", 0), fields.count("tileheight", 0)
        self._marks = source.describe(fields, fields.text("class"))[1]
        self._tiles: dict[int, Tile] = {}
        self._sheet = source.picture(fields)
        for entry in self._entries.values():
            source.picture(entry)  # Notes a missing image now, even if no layer uses it yet.
        if self._sheet is not None:
            self._measure_sheet(self._sheet.size or (0, 0))

    def _measure_sheet(self, on_disk: tuple[int, int]) -> None:
        """The saved size comes first: it is what the ids meant when the map was saved."""
        fields = self._fields
        self._size = fields.count("tilewidth", least=1), fields.count("tileheight", least=1)
        self._margin, self._spacing = fields.count("margin", 0), fields.count("spacing", 0)
        extent = (
            fields.count("imagewidth", 0) or on_disk[0],
            max(fields.count("imageheight", 0), on_disk[1]),
        )
        columns, rows = (
            max(side - self._margin + self._spacing, 0) // (tile + self._spacing)
            for side, tile in zip(extent, self._size, strict=True)
        )
        self._columns = fields.count("columns", 0) or columns or 1
        self._count = max(fields.count("tilecount", 0), self._columns * rows) or math.inf

    def __contains__(self, number: int) -> bool:
        return number in self._entries if self._sheet is None else 0 <= number < self._count

    def tile(self, number: int) -> Tile:
        if number not in self._tiles:
            with inside(f"tile {number} of the tileset {self._fields.text('name')!r}"):
                self._tiles[number] = self._build(number)
        return self._tiles[number]

    def _build(self, number: int) -> Tile:
        fields, entry = self._fields, self._entries.get(number, Fields({}))
        size, picture = self._picture(number)
        properties, marks = self._source.describe(entry, class_of(entry))
        shift, alignment = fields.child("tileoffset"), fields.text("objectalignment")
        return Tile(
            size,
            picture,
            class_of(entry),
            properties,
            marks.over(self._marks),
            hitboxes=self._hitboxes(entry.child("objectgroup"), size[1]),
            frames=[self._frame(frame) for frame in entry.children("animation")],
            offset=(shift.number("x"), -shift.number("y")),
            anchor=_anchor(alignment),
            fits_grid=fields.text("tilerendersize") == "grid",
            keeps_aspect=fields.text("fillmode") == "preserve-aspect-fit",
        )

    def _picture(self, number: int) -> tuple[Point, Callable[[], Array]]:
        if self._sheet is not None:
            (row, column), (width, height) = divmod(number, self._columns), self._size
            left = self._margin + column * (width + self._spacing)
            top = self._margin + row * (height + self._spacing)
            return self._size, partial(self._sheet.cut, left, top, width, height)
        entry = self._entries[number]
        picture = self._source.picture(entry)
        saved = entry.count("imagewidth", 0), entry.count("imageheight", 0)
        whole = (picture and picture.size) or saved
        width = entry.count("width", 0) or whole[0] or self._size[0] or 1
        height = entry.count("height", 0) or whole[1] or self._size[1] or 1
        if picture is None:
            return (width, height), partial(placeholder, width, height)
        left, top = entry.count("x", 0), entry.count("y", 0)
        return (width, height), partial(picture.cut, left, top, width, height)

    def _hitboxes(self, group: Fields, height: float) -> list[tuple[Outline, Marks]]:
        hitboxes = []
        for entry in group.children("objects"):
            outline = read_outline(entry).turned(-entry.number("rotation"))
            if len(outline.points) > 1:
                marks = self._source.describe(entry, class_of(entry))[1]
                x, y = entry.number("x"), height - entry.number("y")
                hitboxes.append((outline.moved(x, y), marks))
        return hitboxes

    def _frame(self, frame: Fields) -> tuple[Callable[[], Array], float]:
        if (number := frame.integer("tileid")) not in self:
            raise LevelError(
                f"bad tile id {number} in its animation: the tileset has no such tile."
            )
        return self._picture(number)[1], max(frame.number("duration"), 1) / 1000


def _tile_entries(fields: Fields) -> dict[int, Fields]:
    if not isinstance(fields.raw.get("tiles"), dict) and "tileproperties" not in fields:
        return {entry.count("id"): entry for entry in fields.children("tiles")}
    # Before Tiled 1.2, JSON had three tables, keyed by id.
    tiles, values, kinds = map(fields.child, ("tiles", "tileproperties", "tilepropertytypes"))
    return {
        as_int(key): Fields(
            tiles.child(key).raw
            | {"properties": values.child(key).raw, "propertytypes": kinds.child(key).raw}
        )
        for key in tiles.raw | values.raw
    }


def _anchor(alignment: str) -> Point:
    if alignment in ("", "unspecified"):
        return 0.0, 0.0
    x = 0.0 if "left" in alignment else 1.0 if "right" in alignment else 0.5
    return x, 0.0 if "bottom" in alignment else 1.0 if "top" in alignment else 0.5


class Tilesets:
    """The tilesets of a map or a template, each of which takes a range of its ids."""

    def __init__(self, entries: list[Fields], source: Source) -> None:
        self._ranges = [(entry.count("firstgid", 1), _load(entry, source)) for entry in entries]
        self._ranges.sort(key=lambda entry: -entry[0])

    def _holder(self, number: int) -> tuple[int, Tileset | None]:
        """The first id of the range that a number falls in, or 0, and that range's tileset."""
        return next((entry for entry in self._ranges if entry[0] <= number), (0, None))

    def is_editors_own(self, gid: int) -> bool:
        first, tileset = self._holder(gid & ID_BITS)
        return first > 0 and tileset is None

    def placed_tile(self, gid: int, cell_size: Point) -> PlacedTile:
        number = gid & ID_BITS if -(2**31) <= gid < 2**32 else gid
        first, tileset = self._holder(number)
        if tileset is None or number - first not in tileset:
            raise UnknownTile(
                f"bad tile id {number}: no tileset has that tile; "
                "erase it in Tiled, or put it back in its tileset."
            )
        tile = tileset.tile(number - first)
        size = cell_size if tile.fits_grid else tile.size
        return PlacedTile(
            tile, size, bool(gid & _FLIP_X), bool(gid & _FLIP_Y), bool(gid & _TRANSPOSE)
        )


def _load(entry: Fields, source: Source) -> Tileset | None:
    if entry.text("source").endswith(_EDITORS_OWN):
        return None
    if not entry.text("source"):
        with inside(f"tileset {entry.text('name')!r}"):
            return Tileset(entry, source)
    file = source.other(entry.text("source"))
    with inside(f"tileset {file}"):
        return Tileset(file.read("tileset"), file)
