"""Loading maps from files."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from ecs_dino._garbage import without_collection
from ecs_dino.assets.files import FilePath, find_asset
from ecs_dino.checks import unknown
from ecs_dino.levels.documents import LDTK_PROJECT, read_any
from ecs_dino.levels.guess import guess_collision
from ecs_dino.levels.ldtk.project import Project
from ecs_dino.levels.level import Level
from ecs_dino.levels.marks import check_kinds
from ecs_dino.levels.model import Layer, MapEntry
from ecs_dino.levels.outlines import Bounds
from ecs_dino.levels.plan import LevelPlan, Spawners, check_world, checked_spawners
from ecs_dino.levels.problems import MAX_MAPS, LevelError, inside, refuse_past
from ecs_dino.levels.tiled.reader import read_map
from ecs_dino.levels.tiled.source import Source
from ecs_dino.levels.tiled.worlds import entries_of
from ecs_dino.world.world import World

_Entries = dict[str, MapEntry]


def load_level(
    world: World,
    path: str | os.PathLike[str],
    *,
    spawn: Spawners | None = None,
    collision: Mapping[str, str] | None = None,
    level: str | None = None,
) -> Level:
    """Put a map from Tiled or LDtk into a world. It needs no display.

    Args:
        world: It gains the map's colliders and art.
        path: An orthogonal Tiled map as TMX or JSON, a Tiled `.world`, or an LDtk project. It is
            looked for as an `Image` is.
        spawn: Functions of a world and a `LevelObject`, by an object's class, its name or its
            layer's name. A tile's class or layer counts too. Each is called for whatever it
            matches, which the loader then leaves to it. They run in the dict's order.
        collision: "solid", "one_way", "ladder", "sensor" or "none", by the name of a layer, a
            group or a value of an IntGrid. It replaces what the map says of that. If this is left
            out and nothing in the map is marked solid, the names decide.
        level: The name of one of a project's levels, or the stem of the file of one of a world's
            maps. By default the first. It is put at its place in that world.

    Raises:
        LevelError: The map cannot be loaded. After any error, the world has no new entities.
    """
    check_world(world)
    _check_options(spawn, collision)
    entries = _entries(file := _find_map(Path(path)))
    with inside(file):
        entry = _named(entries, next(iter(entries)) if level is None else level)
    plan = _plan(entry, spawn, collision)
    if entry.is_one_of_many:
        plan._named = entry.name, _neighbours(entry, entries)
    return plan.carry_out(world)


class LevelSet:
    """The maps of a game, by name, for a `MapSystem`. It reads each file once.

    Args:
        paths: LDtk projects, Tiled worlds and single maps, as for `load_level`.

    Attributes:
        names: Of the maps, in file order.

    Raises:
        LevelError: A file cannot be used, or two have a map of one name.
    """

    presentation, saved = True, False

    def __init__(self, *paths: FilePath) -> None:
        if not paths:
            raise TypeError('LevelSet needs a file, as in LevelSet("world.ldtk").')
        self._entries: _Entries = {}
        for path in paths:
            entries = _entries(_find_map(Path(path)).absolute())
            if twice := [name for name in entries if name in self._entries]:
                first = self._entries[twice[0]].file
                raise LevelError(f"{first} and {path} both have a map {twice[0]!r}; rename one.")
            self._entries |= entries
        self.names = list(self._entries)

    def read(
        self, name: str, *, spawn: Spawners | None = None,
        collision: Mapping[str, str] | None = None,
    ) -> LevelPlan:  # fmt: skip
        """Do all of `load_level` that can fail, and touch no world. Then `carry_out(world)`."""
        _check_options(spawn, collision)
        with inside(", ".join(dict.fromkeys(each.file.name for each in self._entries.values()))):
            entry = _named(self._entries, name)
        plan = _plan(entry, spawn, collision, others_differ=len(self.names) > 1)
        plan._named = name, _neighbours(entry, self._entries)
        return plan

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _check_options(spawn: Spawners | None, collision: Mapping[str, str] | None) -> None:
    checked_spawners(spawn)
    if not isinstance(collision, Mapping | None):
        raise TypeError(f"collision must be a dict from layer names to kinds, got {collision!r}.")
    check_kinds((collision or {}).values())


def _entries(file: Path) -> _Entries:
    with inside(file), without_collection():  # It makes many objects, and no garbage.
        kind, fields = read_any(file, "map", "world", LDTK_PROJECT)
        source, entries = Source(file), _Entries()
        if kind == "map":
            source.has_read(kind, fields)
            read = partial(read_map, source, None)
            return {file.stem: MapEntry(file.stem, file, read, is_one_of_many=False)}
        for entry in (
            entries_of(source, fields) if kind == "world" else Project(file, fields).entries()
        ):
            entries[entry.name] = entry
            refuse_past(MAX_MAPS, len(entries), "maps")
        if not entries:
            raise LevelError("it has no maps.")
        return entries


def _named(entries: _Entries, name: str) -> MapEntry:
    if name not in entries:
        raise unknown("map", name, entries)
    return entries[name]


def _plan(
    entry: MapEntry, spawn: Spawners | None, collision: Mapping[str, str] | None, *,
    others_differ: bool = False,
) -> LevelPlan:  # fmt: skip
    """With `others_differ`, `collision` may be meant for layers that only other maps have."""
    notes: list[str] = []
    label = entry.file.name + f" {entry.name}" * entry.is_one_of_many
    with inside(entry.file), without_collection():
        model = entry.read(notes)
        if collision is None:
            guess_collision(model.layers)
        else:
            _assign(collision, model.layers, [] if others_differ else notes)
        return LevelPlan(model, spawn or {}, notes, entry.file, label)


def _neighbours(entry: MapEntry, entries: _Entries) -> dict[str, Bounds]:
    if entry.place is None:
        return {}
    plane, (left, bottom, right, top) = entry.place
    places = {
        name: each.place for name, each in entries.items() if each.place and each is not entry
    }
    return {
        name: other
        for name, (its_plane, other) in places.items()
        if other[0] <= right and left <= other[2] and other[1] <= top and bottom <= other[3]
        if its_plane == plane
    }


def _find_map(path: Path) -> Path:
    """A path that is right as it stands is kept, so that messages show it as it was written."""
    try:
        found = find_asset("such map file", path)
    except FileNotFoundError as error:
        if path.is_absolute() or os.path.lexists(path):
            return path  # The reader says what is wrong with it.
        raise LevelError(str(error)) from None
    except (OSError, RuntimeError, ValueError):  # A folder or a home that cannot be searched.
        return path
    return path if found == path.absolute() else found


def _assign(collision: Mapping[str, str], layers: list[Layer], notes: list[str]) -> None:
    known: dict[str, None] = {}
    for layer in layers:
        if layer.is_overlay and collision.get(layer.name) != "none":
            continue
        names = (layer.name, *layer.groups)
        known |= dict.fromkeys(names)
        if kind := next((collision[name] for name in names if name in collision), None):
            layer.marks = layer.marks._replace(collision=kind)
        for placed_tile in layer.grid.placed_tiles if layer.grid and layer.is_int_grid else ():
            known[name := placed_tile.tile.class_name] = None
            if name in collision:
                placed_tile.tile.marks = placed_tile.tile.marks._replace(collision=collision[name])
    for name in collision:
        if name not in known:
            notes.append(f"an entry of collision is ignored. {unknown('layer', name, known)}")
