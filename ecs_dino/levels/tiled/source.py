"""What the readers of maps, tilesets and templates have in common."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ecs_dino.assets.files import locate
from ecs_dino.levels.documents import read_document
from ecs_dino.levels.fields import Fields, Properties
from ecs_dino.levels.marks import Marks, read_marks
from ecs_dino.levels.outlines import Outline
from ecs_dino.levels.pictures import MapImage


@dataclass(frozen=True)
class Source:
    """One file of a map. The paths in it start from its folder."""

    path: Path
    notes: list[str] = field(default_factory=list)
    _loaded: dict[object, Any] = field(default_factory=dict)  # Shared by a set's files.

    def __str__(self) -> str:
        return os.path.normpath(self.path)

    def find(self, written: str) -> Path:
        return locate(self.path.parent, written)

    def other(self, written: str) -> Self:
        return replace(self, path=self.find(written))

    def has_read(self, kind: str, document: Fields) -> None:
        self._loaded[kind, self.path] = document

    def read(self, kind: str) -> Fields:
        if (key := (kind, self.path)) not in self._loaded:
            self._loaded[key] = read_document(self.path, kind)
        document: Fields = self._loaded[key]
        return document

    def picture(self, fields: Fields) -> MapImage | None:
        said = tuple(fields.text(key) for key in ("image", "imagedata", "transparentcolor"))
        if not (said[0] or said[1]):
            return None
        if (key := (self.path.parent, said)) not in self._loaded:
            self._loaded[key] = MapImage(fields, self.path.parent, self.notes)
        picture: MapImage = self._loaded[key]
        return picture

    def describe(self, fields: Fields, class_name: str) -> tuple[Properties, Marks]:
        properties = fields.properties(self.find)
        return properties, read_marks(class_name, properties, self.notes)


def class_of(fields: Fields) -> str:
    """A tile's or an object's class, which every Tiled but 1.9 saves as its type."""
    return fields.text("class") or fields.text("type")


def read_outline(fields: Fields) -> Outline:
    """An object's outline about its own x and y, before it is turned."""
    for key in ("polygon", "polyline"):
        if key in fields:
            points = [(point.number("x"), -point.number("y")) for point in fields.children(key)]
            return Outline("area" if key == "polygon" else "line", np.array(points or [(0.0, 0.0)]))
    width, height = fields.number("width"), fields.number("height")
    if fields.flag("point") or width == height == 0:
        return Outline("line", np.zeros((1, 2)))
    if fields.flag("capsule") and min(width, height) > 0:
        return Outline.capsule(width, height)
    rectangle = Outline.rectangle(0, -height, width, 0)
    return replace(rectangle, kind="ellipse") if fields.flag("ellipse") else rectangle
