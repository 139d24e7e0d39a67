"""A project: its levels and their places, and the definitions that they share."""

import os
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from ecs_dino.assets.files import locate
from ecs_dino.levels.documents import LDTK_LEVEL, read_document
from ecs_dino.levels.fields import Fields
from ecs_dino.levels.ldtk.reader import LevelReader
from ecs_dino.levels.ldtk.tilesets import Tileset
from ecs_dino.levels.model import Map, MapEntry
from ecs_dino.levels.problems import LevelError, inside

_OLDEST, _NEWEST = (1, 0), (1, 5)


class Project:
    def __init__(self, path: Path, fields: Fields) -> None:
        self.folder, self.fields, self._path = path.parent, fields, path
        self.notes: list[str] = []  # About all its levels. Tilesets add to it as they are read.
        said = fields.text("jsonVersion")
        version = tuple(map(int, re.findall(r"\d{1,9}", said)[:2]))
        if version < _OLDEST:
            raise LevelError(f"it is from LDtk {said:.20}; open it in LDtk 1 and save it again.")
        if version[0] > _NEWEST[0]:
            raise LevelError(f"it is from LDtk {said:.20}, and only version 1 can be read.")
        if version > _NEWEST:
            self.notes.append(f"it is from LDtk {said:.20}; what is newer than 1.5 is left out.")
        self._definitions = {
            kind: {each.integer("uid"): each for each in fields.child("defs").children(kind)}
            for kind in ("layers", "entities", "tilesets")
        }
        self._tilesets: dict[int, Tileset] = {}

    def definition(self, kind: str, uid: int) -> Fields:
        if uid not in self._definitions[kind]:
            raise LevelError(f"the project's {kind} have no uid {uid}; save it again from LDtk.")
        return self._definitions[kind][uid]

    def tileset(self, uid: int) -> Tileset:
        if uid not in self._tilesets:
            self._tilesets[uid] = Tileset(self.definition("tilesets", uid), self.folder, self.notes)
        return self._tilesets[uid]

    def name_of(self, level_iid: str) -> str | None:
        return self._names.get(level_iid)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {level.text("iid"): name for name, _, level in self._levels}

    @cached_property
    def _levels(self) -> list[tuple[str, Fields, Fields]]:
        """Each with its name and its world. A name that comes again gets its world's in front."""
        levels: dict[str, tuple[str, Fields, Fields]] = {}
        for world in self.fields.children("worlds") or [self.fields]:
            for level in world.children("levels"):
                name = level.text("identifier")
                name = f"{world.text('identifier')}/{name}" if name in levels else name
                levels[name] = name, world, level
        return list(levels.values())

    def entries(self) -> Iterator[MapEntry]:
        for name, world, level in self._levels:
            with inside(f"level {name!r}"):
                width, height = level.count("pxWid"), level.count("pxHei")
                is_placed = not world.text("worldLayout").startswith("Linear")
                left, top = level.number("worldX"), 0 - level.number("worldY")
                left, top = (left, top) if is_placed else (0.0, float(height))
                plane = self._path, world.text("iid"), level.integer("worldDepth", 0)
            bounds = left, top - height, left + width, top
            read = partial(self._read, name, level, bounds)
            yield MapEntry(name, self._path, read, (plane, bounds) if is_placed else None)

    def _read(
        self, name: str, level: Fields, bounds: tuple[float, float, float, float], notes: list[str]
    ) -> Map:
        with inside(f"level {name!r}"):
            if "layerInstances" not in level and level.text("externalRelPath"):
                file = locate(self.folder, level.text("externalRelPath"))
                with inside(os.path.normpath(file)):
                    level = read_document(file, LDTK_LEVEL)
            model = LevelReader(self, level, bounds, notes).read()
        notes += self.notes
        return model
