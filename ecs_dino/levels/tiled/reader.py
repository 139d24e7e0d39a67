"""Reads a Tiled map into the model, turning its y axis up."""

import dataclasses
import reprlib
from functools import partial

import numpy as np

from ecs_dino.checks import Point
from ecs_dino.jit.records import Array
from ecs_dino.levels.fields import Fields, Properties, is_number
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.model import Caption, Grid, Layer, Map, MapObject, PlacedTile, Tile
from ecs_dino.levels.outlines import Bounds
from ecs_dino.levels.problems import (
    MAX_CELLS,
    MAX_GROUP_DEPTH,
    MAX_OBJECTS,
    LevelError,
    inside,
    refuse_past,
)
from ecs_dino.levels.tiled.source import Source, class_of, read_outline
from ecs_dino.levels.tiled.tile_data import decode_cells
from ecs_dino.levels.tiled.tilesets import ID_BITS, Tilesets, UnknownTile

_KINDS = {"tilelayer": "tiles", "objectgroup": "objects", "imagelayer": "image", "group": "group"}
_OUTLINE_KEYS = ("polygon", "polyline", "ellipse", "capsule", "point")
_UNKNOWN_IMAGE_SIDE = 64  # px, for an image layer whose file is missing and whose size is unsaved.
_STRAY_SHARE, _STRAYS_NAMED = 0.01, 10  # Of a layer's cells; how many a warning lists.


def read_map(source: Source, corner: Point | None, notes: list[str]) -> Map:
    """`corner` is where its top left goes. With None, its bottom left is at (0, 0)."""
    source = dataclasses.replace(source, notes=notes)
    fields = source.read("map")
    if (orientation := fields.text("orientation", "orthogonal")) != "orthogonal":
        raise LevelError(f"the map's orientation is {orientation}; only orthogonal maps can load.")
    return _Reader(fields, source).read(corner)


class _Reader:
    def __init__(self, fields: Fields, source: Source) -> None:
        self._fields, self._source = fields, source
        self._cell = fields.count("tilewidth", least=1), fields.count("tileheight", least=1)
        self._columns, self._rows = fields.count("width"), fields.count("height")
        self._top = float(self._rows * self._cell[1])
        self._tilesets = Tilesets(fields.children("tilesets"), source)
        self._templates: dict[str, tuple[Source, Fields, Tilesets]] = {}
        self._chunk_bounds: list[Bounds] = []
        self._cell_count = self._object_count = 0

    def read(self, corner: Point | None) -> Map:
        fields, source = self._fields, self._source
        left, top = corner or (0.0, self._top)
        layers = self._layers(fields, Layer(offset=(left, top - self._top)), ())
        bounds = left, top - self._top, left + self._columns * self._cell[0], top
        if self._chunk_bounds:
            lefts, bottoms, rights, tops = zip(*self._chunk_bounds, strict=True)
            bounds = min(lefts), min(bottoms), max(rights), max(tops)
        return Map(
            self._cell,
            bounds,
            layers,
            fields.properties(source.find),
            fields.color("backgroundcolor"),
            (left + fields.number("parallaxoriginx"), top - fields.number("parallaxoriginy")),
        )

    def _layers(self, holder: Fields, outer: Layer, groups: tuple[str, ...]) -> list[Layer]:
        if len(groups) > MAX_GROUP_DEPTH:
            raise LevelError(f"the nesting of groups is past the limit of {MAX_GROUP_DEPTH}.")
        layers = []
        for fields in holder.children("layers"):
            with inside(f"layer {fields.text('name')!r}"):
                layer = self._layer(fields, outer, groups)
            if layer.kind == "group":
                layers += self._layers(fields, layer, (layer.name, *groups))
            elif layer.kind:
                layers.append(layer)
        return layers

    def _layer(self, fields: Fields, outer: Layer, groups: tuple[str, ...]) -> Layer:
        properties, marks = self._source.describe(fields, fields.text("class"))
        tint = np.divide(fields.color("tintcolor") or (255,) * 4, 255) * outer.tint
        tint[3] *= min(max(fields.number("opacity", 1), 0), 1)
        (x, y), (parallax_x, parallax_y) = outer.offset, outer.parallax
        parallax_x *= fields.number("parallaxx", 1)
        parallax_y *= fields.number("parallaxy", 1)
        layer = Layer(
            name=fields.text("name"),
            kind=_KINDS.get(fields.text("type"), ""),
            groups=groups,
            properties=properties,
            marks=marks.over(outer.marks),
            offset=(x + fields.number("offsetx"), y - fields.number("offsety")),
            parallax=(parallax_x, parallax_y),
            tint=tuple(tint.tolist()),
            visible=outer.visible and fields.flag("visible", True),
            z=_depth(properties, outer.z),
        )
        if layer.kind == "tiles":
            layer.grid = self._grid(fields, layer)
        elif layer.kind == "objects":
            objects = fields.children("objects")
            self._object_count += len(objects)
            refuse_past(MAX_OBJECTS, self._object_count, "objects")
            layer.objects = [self._map_object(entry, layer) for entry in objects]
            layer.sorts_by_y = fields.text("draworder", "topdown") == "topdown"
        elif layer.kind == "image":
            layer.image = self._image(fields, layer)
            layer.repeat = fields.flag("repeatx"), fields.flag("repeaty")
        elif not layer.kind:
            self._source.notes.append(f"layer {layer.name!r} is of no known type, and is left out.")
        return layer

    def _grid(self, fields: Fields, layer: Layer) -> Grid:
        ids, column, row = self._ids(fields)
        (width, height), (dx, dy) = self._cell, layer.offset
        left, top = column * width + dx, self._top - row * height + dy
        bottom = top - len(ids) * height
        if "chunks" in fields and ids.size:
            self._chunk_bounds.append((left, bottom, left + ids.shape[1] * width, top))
        painted = (ids & ID_BITS) != 0
        placed_tiles = self._placed_tiles(ids, painted, (column, row), layer)
        used = np.array(list(placed_tiles), ids.dtype)
        painted[painted] = np.isin(ids[painted], used)
        cells = np.zeros(ids.shape, np.min_scalar_type(len(used)))
        cells[painted] = np.searchsorted(used, ids[painted]) + 1
        return Grid(cells, list(placed_tiles.values()), left, bottom)

    def _placed_tiles(
        self, ids: Array, painted: Array, start: tuple[int, int], layer: Layer
    ) -> dict[int, PlacedTile]:
        """By id, in order. A few cells that no tileset knows are litter, and more are damage."""

        def places(gids: list[int]) -> list[str]:
            cells = np.argwhere(np.isin(ids, gids))[:_STRAYS_NAMED, ::-1] + start
            return [f"column {column}, row {row}" for column, row in cells.tolist()]

        placed_tiles, strays, stray_cells = {}, list[int](), 0
        used, counts = np.unique(ids[painted], return_counts=True)
        for gid, count in zip(used.tolist(), counts.tolist(), strict=True):
            try:
                if not self._tilesets.is_editors_own(gid):
                    placed_tiles[gid] = self._tilesets.placed_tile(gid, self._cell)
            except ValueError as error:
                strays.append(gid)
                stray_cells += count
                if not isinstance(error, UnknownTile) or stray_cells >= ids.size * _STRAY_SHARE:
                    raise LevelError(f"{places([gid])[0]}: {error}") from None
        if strays:
            numbers = sorted({gid & ID_BITS for gid in strays})
            more = f"; {stray_cells - _STRAYS_NAMED:,} more" if stray_cells > _STRAYS_NAMED else ""
            self._source.notes.append(
                f"layer {layer.name!r}: no tileset has the tile ids {reprlib.repr(numbers)}, so "
                f"these cells are left empty: {'; '.join(places(strays))}{more}."
            )
        return placed_tiles

    def _ids(self, fields: Fields) -> tuple[Array, int, int]:
        """One array for the layer or all its chunks, and the column and row at which it starts."""
        chunks = fields.children("chunks")
        if "chunks" not in fields:
            data = fields.raw.get("data")
            if self._fields.flag("infinite") and not (data and str(data).strip()):
                return np.zeros((0, 0), np.uint32), 0, 0
            chunks = [fields]
        places = [
            (
                chunk.count("x", 0, least=-(10**9)),
                chunk.count("y", 0, least=-(10**9)),
                chunk.count("width", self._columns),
                chunk.count("height", self._rows),
            )
            for chunk in chunks
        ]
        column, row = (min((place[axis] for place in places), default=0) for axis in (0, 1))
        columns = max((x + width - column for x, _, width, _ in places), default=0)
        rows = max((y + height - row for _, y, _, height in places), default=0)
        self._cell_count += max(columns * rows, sum(place[2] * place[3] for place in places))
        refuse_past(MAX_CELLS, self._cell_count, "cells in the tile layers")
        ids = np.zeros((rows, columns), np.uint32)
        packing = fields.text("encoding"), fields.text("compression")
        for chunk, (x, y, width, height) in zip(chunks, places, strict=True):
            cells = decode_cells(chunk.raw.get("data", []), *packing, width, height)
            ids[y - row : y - row + height, x - column : x - column + width] = cells
        return ids, column, row

    def _map_object(self, own: Fields, layer: Layer) -> MapObject:
        with inside(f"object {own.text('id') or repr(own.text('name'))}"):
            home, template, tilesets = self._template(own.text("template"))
            inherited = template.raw
            if any(key in own for key in _OUTLINE_KEYS):
                inherited = {k: v for k, v in inherited.items() if k not in _OUTLINE_KEYS}
            fields = Fields(inherited | own.raw)
            pivot = self._place_of(fields, layer)
            if gid := fields.integer("gid", 0):
                holder = self._tilesets if "gid" in own else tilesets
                placed = holder.placed_tile(gid, self._cell)
                width, height = placed.tile.size
                size = abs(fields.number("width")) or width, abs(fields.number("height")) or height
                placed = placed._replace(size=size)
                map_object = MapObject.of_tile(placed, pivot, placed.tile.anchor)
            else:
                map_object = MapObject(pivot, read_outline(fields))
                if "text" in fields:
                    map_object.caption = _caption(fields.child("text"))
                else:
                    map_object.hitboxes = [(map_object.outline, Marks())]
            for source, part in ((home, template), (self._source, own)):
                properties, marks = source.describe(part, class_of(part))
                map_object.class_name = class_of(part) or map_object.class_name
                map_object.properties |= properties
                map_object.marks = marks.over(map_object.marks)
            map_object.id, map_object.name = own.integer("id", 0), fields.text("name")
            map_object.rotation = 0 - fields.number("rotation")
            map_object.visible = fields.flag("visible", True)
            map_object.opacity = min(max(fields.number("opacity", 1), 0), 1)
            return map_object

    def _template(self, written: str) -> tuple[Source, Fields, Tilesets]:
        if not written:
            return self._source, Fields({}), self._tilesets
        if written not in self._templates:
            source = self._source.other(written)
            with inside(f"template {source}"):
                fields = source.read("template")
                entries = [fields.child("tileset")] if "tileset" in fields else []
                self._templates[written] = source, fields.child("object"), Tilesets(entries, source)
        return self._templates[written]

    def _image(self, fields: Fields, layer: Layer) -> MapObject | None:
        if (picture := self._source.picture(fields)) is None:
            return None
        width, height = picture.size or (
            fields.count("imagewidth", 0) or _UNKNOWN_IMAGE_SIDE,
            fields.count("imageheight", 0) or _UNKNOWN_IMAGE_SIDE,
        )
        tile = Tile((width, height), partial(picture.cut, 0, 0, width, height))
        return MapObject.of_tile(PlacedTile(tile, tile.size), self._place_of(fields, layer), (0, 1))

    def _place_of(self, fields: Fields, layer: Layer) -> Point:
        x, y = layer.offset
        return x + fields.number("x"), y + self._top - fields.number("y")


def _depth(properties: Properties, otherwise: float | None) -> float | None:
    """A `z` that is no number is the game's own business."""
    return Fields(properties).number("z") if is_number(properties.get("z")) else otherwise


def _caption(fields: Fields) -> Caption:
    return Caption(
        fields.text("text"),
        fields.text("fontfamily"),
        fields.count("pixelsize", 16, least=1),
        fields.color("color") or (0, 0, 0, 255),
        fields.flag("bold"),
        fields.flag("italic"),
        fields.flag("wrap"),
        fields.text("halign", "left"),
        fields.text("valign", "top"),
    )
