"""Reads one level into the model, turning its y axis up."""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ecs_dino.assets.files import locate
from ecs_dino.assets.pixels import check_size
from ecs_dino.checks import Point
from ecs_dino.graphics import Image
from ecs_dino.levels.fields import Fields, ObjectIid, Properties, as_color
from ecs_dino.levels.ldtk import pictures
from ecs_dino.levels.ldtk.tiles import cells_of, sheets_of
from ecs_dino.levels.ldtk.tilesets import Tileset, fitted
from ecs_dino.levels.marks import Marks, read_marks
from ecs_dino.levels.model import Grid, Layer, LdtkLayer, Map, MapObject, PlacedTile, Tile
from ecs_dino.levels.outlines import Bounds, Outline
from ecs_dino.levels.pictures import MapImage
from ecs_dino.levels.problems import MAX_CELLS, MAX_OBJECTS, LevelError, inside, refuse_past

MAX_PICTURE_PIXELS = 1 << 26  # Of a level's background image and its entities' pictures.


class _Project(Protocol):
    folder: Path
    fields: Fields

    def definition(self, kind: str, uid: int) -> Fields: ...
    def tileset(self, uid: int) -> Tileset: ...
    def name_of(self, level_iid: str) -> str | None: ...


class LevelReader:
    def __init__(self, project: _Project, level: Fields, bounds: Bounds, notes: list[str]) -> None:
        self._project, self._level, self._bounds, self._notes = project, level, bounds, notes
        self._cell_count = self._object_count = self._pixel_count = 0
        self._pictures: dict[object, PlacedTile] = {}

    def read(self) -> Map:
        level, (left, bottom, right, top) = self._level, self._bounds
        if "layerInstances" not in level:
            raise LevelError("it has no layers; save the file again from LDtk.")
        layers, sides = self._background(), []
        for fields in reversed(level.children("layerInstances")):
            with inside(f"layer {fields.text('__identifier')!r}"):
                layers += self._layers(fields)
                sides += [fields.count("__gridSize")] * (fields.text("__type") != "Entities")
        if any(each.grid and not each.is_int_grid and each.grid.cells.any() for each in layers):
            for layer in layers:  # As in the editor's own pictures, the colours are not art.
                layer.visible &= not layer.is_int_grid
        usual = self._project.fields.count("defaultGridSize", 16, least=1)
        side, middle = min(sides, default=usual), ((left + right) / 2, (bottom + top) / 2)
        properties = self._properties(level, (left, top), usual)
        return Map((side, side), self._bounds, layers, properties, level.color("__bgColor"), middle)

    def _layers(self, fields: Fields) -> list[Layer]:
        """The layer itself, and then its overlays."""
        definition = self._project.definition("layers", fields.integer("layerDefUid"))
        cell, kind = fields.count("__gridSize", least=1), fields.text("__type")
        left = self._bounds[0] + fields.number("__pxTotalOffsetX")
        top = self._bounds[3] - fields.number("__pxTotalOffsetY")
        across, up = (1 - definition.number(f"parallaxFactor{axis}") for axis in "XY")
        layer = LdtkLayer(
            name=(name := fields.text("__identifier")),
            kind="objects" if kind == "Entities" else "tiles",
            marks=read_marks(name, {}, self._notes),
            parallax=(across, up),
            tint=(1.0, 1.0, 1.0, min(max(fields.number("__opacity", 1), 0), 1)),
            visible=fields.flag("visible", True),
            cell_size=(cell, cell),
        )
        if kind == "Entities":
            self._object_count += len(entities := fields.children("entityInstances"))
            refuse_past(MAX_OBJECTS, self._object_count, "objects")
            layer.objects = [self._entity(each, (left, top), cell) for each in entities]
            return [layer]
        if kind not in ("IntGrid", "Tiles", "AutoLayer"):
            self._notes.append(f"layer {name!r} is of no known type, and is left out.")
            return []
        shape = fields.count("__cHei"), fields.count("__cWid")
        self._count_cells(shape)
        contents = [_values(fields, definition, shape, cell)] if kind == "IntGrid" else []
        uid = fields.integer("__tilesetDefUid", -1)
        if uid >= 0 and (tileset := self._project.tileset(uid)).has_image:
            for sheet in sheets_of(fields, definition, tileset, shape, cell):
                self._count_cells(shape)
                contents.append(cells_of(sheet, tileset, shape))
        first, *rest = (Grid(*each, left, top - shape[0] * cell) for each in contents or [_NOTHING])
        overlay = partial(dataclasses.replace, layer, marks=Marks(), is_overlay=True)
        own = dataclasses.replace(layer, grid=first, is_int_grid=kind == "IntGrid")
        return [own, *(overlay(grid=grid) for grid in rest)]

    def _count_cells(self, shape: tuple[int, int]) -> None:
        self._cell_count += max(shape[0] * shape[1], *shape)
        refuse_past(MAX_CELLS, self._cell_count, "cells in the tile layers")

    def _count_pixels(self, width: int, height: int) -> None:
        check_size(width, height)
        self._pixel_count += width * height
        refuse_past(MAX_PICTURE_PIXELS, self._pixel_count, "px of pictures")

    def _entity(self, fields: Fields, corner: Point, cell: int) -> MapObject:
        class_name, iid = fields.text("__identifier"), fields.text("iid")
        with inside(f"entity {class_name} {iid}"):
            (x, y), (across, down) = fields.numbers("px", 2), fields.numbers("__pivot", 2)
            width, height = fields.count("width"), fields.count("height")
            properties = self._properties(fields, corner, cell)
            tags = [str(tag) for tag in fields.items("__tags")]
            outline = Outline.rectangle(0, 0, width, height)
            return MapObject(
                (corner[0] + x - across * width, corner[1] - y - (1 - down) * height),
                outline,
                iid,
                next(
                    (v for k, v in properties.items() if k.lower() == "name" and type(v) is str), ""
                ),
                class_name,
                {"tags": tags} | properties if tags else properties,
                read_marks(class_name, dict.fromkeys(tags, True) | properties, self._notes),
                placed_tile=self._picture(fields, (width, height), (across, down)),
                hitboxes=[(outline, Marks())],
            )

    def _picture(self, entity: Fields, size: tuple[int, int], pivot: Point) -> PlacedTile | None:
        image = self._cut(entity.child("__tile")) if "__tile" in entity else None
        if image is None or not all(size):
            return None
        if (key := (image, size, pivot, entity.integer("defUid"))) not in self._pictures:
            self._count_pixels(*size)
            look = fitted(image, size, pivot, self._project.definition("entities", key[3]))
            tile = Tile(look.size, partial(pictures.whole, look), look=look)
            self._pictures[key] = PlacedTile(tile, look.size)
        return self._pictures[key]

    def _cut(self, fields: Fields) -> Image | None:
        tileset = self._project.tileset(fields.integer("tilesetUid"))
        x, y = fields.count("x"), fields.count("y")
        check_size(width := fields.count("w"), height := fields.count("h"))
        return tileset.image((x, y, width, height)) if tileset.has_image else None

    def _properties(self, owner: Fields, corner: Point, cell: int) -> Properties:
        properties = {}
        for field in owner.children("fieldInstances"):
            name, kind = field.text("__identifier"), field.text("__type")
            convert = partial(self._value, kind.removeprefix("Array<").rstrip(">"), corner, cell)
            with inside(f"field {name!r}"):
                if kind.startswith("Array<"):
                    properties[name] = [*map(convert, field.items("__value"))]
                else:
                    properties[name] = convert(field.raw.get("__value"))
        return properties

    def _value(self, kind: str, corner: Point, cell: int, value: Any) -> Any:
        match kind if value is not None else None:
            case "Color":
                return as_color(value)
            case "FilePath":
                return locate(self._project.folder, str(value))
            case "Point":
                column, row = Fields(value).number("cx") + 0.5, Fields(value).number("cy") + 0.5
                return corner[0] + column * cell, corner[1] - row * cell
            case "Tile":
                return self._cut(Fields(value))
            case "EntityRef":
                level, iid = Fields(value).text("levelIid"), Fields(value).text("entityIid")
                is_here = level == self._level.text("iid")
                return ObjectIid(iid) if is_here else (self._project.name_of(level) or level, iid)
        return value

    def _background(self) -> list[Layer]:
        level = self._level
        if not ("bgRelPath" in level and "__bgPos" in level):
            return []
        with inside("the background image"):
            place, said = level.child("__bgPos"), Fields({"image": level.text("bgRelPath")})
            (x, y), (across, down) = place.numbers("topLeftPx", 2), place.numbers("scale", 2)
            left, top, width, height = (max(round(n), 0) for n in place.numbers("cropRect", 4))
            size = max(round(width * across), 1), max(round(height * down), 1)
            self._count_pixels(*size)
            image = MapImage(said, self._project.folder, self._notes).cut(left, top, width, height)
        tile = Tile(size, partial(pictures.resized, Image(image), size, min(across, down) >= 1))
        is_repeated = level.text("bgPos") == "Repeat"
        corner = self._bounds[0] + x, self._bounds[3] - y
        picture = MapObject.of_tile(PlacedTile(tile, size), corner, (0, 1))
        return [Layer("Background image", "image", image=picture, repeat=(is_repeated,) * 2)]


_NOTHING: tuple[Any, list[PlacedTile]] = np.zeros((0, 0), np.uint8), []


def _values(
    layer: Fields, definition: Fields, shape: tuple[int, int], cell: int
) -> tuple[Any, list[PlacedTile]]:
    """An IntGrid's cells. Each value is a tile of one colour, whose class is the value's name."""
    values = layer.items("intGridCsv")
    if len(values) != shape[0] * shape[1] or not {int}.issuperset(map(type, values)):
        raise LevelError(f"intGridCsv is not {shape[1]} x {shape[0]} whole numbers.")
    defined = {each.integer("value"): each for each in definition.children("intGridValues")}
    numbers = {value: number for number, value in enumerate(sorted({*values} - {0}), 1)}
    placed_tiles = []
    for value in numbers:
        said = defined.get(value, Fields({}))
        name = said.text("identifier") or str(value)
        picture = partial(pictures.swatch, said.color("color") or (0, 0, 0, 255))
        tile = Tile((cell, cell), picture, name, {"value": value}, read_marks(name, {}, []))
        placed_tiles.append(PlacedTile(tile, tile.size))
    cells = np.array(
        [*map((numbers | {0: 0}).__getitem__, values)], np.min_scalar_type(len(numbers))
    )
    return cells.reshape(shape), placed_tiles
