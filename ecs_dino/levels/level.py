"""A level in a world. All that can fail is worked out before the first entity is spawned."""

import contextlib
import dataclasses
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import esper
import numpy as np

from ecs_dino.checks import Point, unknown
from ecs_dino.components import Position
from ecs_dino.levels.art import Art
from ecs_dino.levels.colliders import Solid, grid_solids, object_solids
from ecs_dino.levels.fields import ObjectId, Properties, Rgba
from ecs_dino.levels.marks import plain
from ecs_dino.levels.members import Members, keep
from ecs_dino.levels.model import Grid, Layer, Map, MapObject
from ecs_dino.levels.objects import LevelObject
from ecs_dino.levels.outlines import Bounds
from ecs_dino.levels.problems import MAX_OBJECTS, LevelWarning, inside, refuse_past
from ecs_dino.world.world import World

Spawners = Mapping[str, Callable[[World, LevelObject], object]]
_START_NAMES = ("start", "playerstart", "player", "playerspawn", "hero", "spawn", "spawnpoint", "@")


class LevelLayer(NamedTuple):
    """One layer of a level. A group is not one: its layers take on what it says.

    Attributes:
        name: Its name in Tiled.
        kind: "tiles", "objects" or "image".
        tiles: How many of its cells were painted.
        collision: "solid", "one_way", "ladder", "sensor" or "none"; None if only its tiles or
            objects say.
        properties: Its custom properties.
    """

    name: str
    kind: str
    tiles: int
    collision: str | None
    properties: Properties


class Level:
    """What `load_level` or `ascii_level` put into a world.

    Attributes:
        bounds: Left, bottom, right and top, in px.
        tile_size: Width and height of a cell, in px.
        background: The map's background colour as red, green, blue and alpha, or None.
        properties: The map's custom properties.
        layers: In file order, from back to front.
        objects: Every object in file order, with the tiles that went to spawn functions.
        start: The x and y of the object whose class or name is "start", "player", "hero" or
            "spawn", or of an ASCII level's `@`. None if there is none.
    """

    saved = False  # It is a view of the map's file.
    __slots__ = "__dict__", "__weakref__", "_members"  # Which is no part of its state.
    _members: Members

    def __init__(self, world: World, plan: "Plan") -> None:
        self._world = world
        self.bounds: Bounds = plan.map.bounds
        self.tile_size: Point = plan.map.tile_size
        self.background: Rgba | None = plan.map.background
        self.properties: Properties = plan.map.properties
        self.layers: list[LevelLayer] = plan.layers
        self.objects: list[LevelObject] = plan.objects
        self.start: Point | None = _find_start(plan.objects)
        vars(self)["entities"] = []

    @property
    def entities(self) -> list[int]:
        """All that loading made, through spawn functions too, in id order.

        Remove one to keep it when the level unloads, or append one to have it go too. After a
        restore or a load, these are the level's entities in the world as it then is.
        """
        entities: list[int] = vars(self)["entities"]
        return entities

    @entities.setter
    def entities(self, entities: list[int]) -> None:
        vars(self)["entities"] = self._members.label.entities = list(entities)

    def find(self, name: str) -> LevelObject:
        """The first object with this name, or else with this class."""
        for key in ("name", "class_name"):
            for found in self.objects:
                if getattr(found, key) == name:
                    return found
        known = {word for found in self.objects for word in (found.name, found.class_name) if word}
        raise unknown("object", name, sorted(known))

    def unload(self) -> None:
        """Despawn all of `entities`, to make way for the next level."""
        self._members = dataclasses.replace(self._members, is_unloaded=True)
        with self._world:
            for entity in self.entities:
                self._world.despawn(entity)

    def __getstate__(self) -> dict[str, Any]:
        state = _State(vars(self))
        state.members = self._members
        return state

    def __setstate__(self, state: "_State") -> None:
        vars(self).update(state)
        if not hasattr(self, "_members"):  # It is a copy, perhaps for another world.
            self._members = state.members
            keep(self)
        elif self._members.is_present:
            self._members.label.entities = self.entities

    def __repr__(self) -> str:
        return f"<Level of {len(self.layers)} layers and {len(self.objects)} objects>"


class _State(dict[str, Any]):
    """A Level's. A copy needs the members, and a hash does not see them."""

    members: Members


def _find_start(objects: list[LevelObject]) -> Point | None:
    named = {}
    for found in reversed(objects):
        named[plain(found.name)] = named[plain(found.class_name)] = found.x, found.y
    return next((named[name] for name in _START_NAMES if name in named), None)


def check_arguments(world: World, spawn: Spawners | None) -> Spawners:
    if not isinstance(world, World):
        raise TypeError(f"The first argument must be the World to load into, got {world!r}.")
    if not isinstance(spawn, Mapping | None):
        raise TypeError(f"spawn must be a dict from class names to functions, got {spawn!r}.")
    for name, function in (spawn or {}).items():
        if not callable(function):
            raise TypeError(
                f"spawn[{name!r}] must be a function of a world and an object, got {function!r}."
            )
    return spawn or {}


class Plan:
    """All that a map will put into a world."""

    def __init__(self, model: Map, spawners: Spawners, notes: list[str]) -> None:
        self.map, self._spawners, self._notes = model, spawners, notes
        self.layers: list[LevelLayer] = []
        self.objects: list[LevelObject] = []
        self._art = Art(model)
        self._solids: list[Solid] = []
        self._pictures: list[list[Any]] = []
        self._calls: list[tuple[str, LevelObject]] = []
        left_over = [self._take_objects(layer) for layer in model.layers]
        self._link_objects()
        self._note_near_misses()
        for layer, map_objects in zip(model.layers, left_over, strict=True):
            with inside(f"layer {layer.name!r}"):
                if layer.grid:
                    already = len(self._solids)
                    self._solids += grid_solids(layer.grid, layer, model.tile_size, already)
                for map_object in map_objects:
                    self._solids += object_solids(map_object, layer)
                    if picture := self._art.of(map_object, layer):
                        self._pictures.append([Position(*map_object.corner), *picture])
        self._pictures += self._art.scenery()

    def _spawner(self, *names: str) -> str | None:
        return next((name for name in names if name and name in self._spawners), None)

    def _take_objects(self, layer: Layer) -> list[MapObject]:
        """List a layer's objects, and return those that no spawn function takes."""
        tiles = int(np.count_nonzero(layer.grid.cells)) if layer.grid else 0
        collision = layer.marks.collision
        self.layers.append(LevelLayer(layer.name, layer.kind, tiles, collision, layer.properties))
        left_over = []
        with inside(f"layer {layer.name!r}"):
            for map_object in self._lift_tiles(layer.grid, layer) if layer.grid else layer.objects:
                self.objects.append(found := LevelObject(map_object, layer, self._art))
                key = self._spawner(map_object.class_name, map_object.name, layer.name)
                if key is None:
                    left_over.append(map_object)
                else:
                    found.components()  # Meets any fault in its shape or image before any spawn.
                    self._calls.append((key, found))
        return left_over

    def _lift_tiles(self, grid: Grid, layer: Layer) -> list[MapObject]:
        """Take out of a grid the tiles that are to be objects."""
        numbers = [
            number
            for number, placed_tile in enumerate(grid.placed_tiles)
            if placed_tile.tile.is_marker or self._spawner(placed_tile.tile.class_name, layer.name)
        ]
        if not numbers:
            return []
        lifted = grid.holding(numbers)
        refuse_past(MAX_OBJECTS, len(self.objects) + int(np.count_nonzero(lifted)), "objects")
        placements = grid.placements(lifted, self.map.tile_size)
        grid.cells[lifted] = 0
        return [MapObject.of_tile(placed_tile, corner) for placed_tile, corner in placements]

    def _link_objects(self) -> None:
        """Put the objects that properties refer to in place of their ids."""
        by_id = {found.id: found for found in self.objects if found.id}

        def linked(value: Any) -> Any:
            if isinstance(value, list):
                return [linked(item) for item in value]
            return by_id.get(value) if isinstance(value, ObjectId) else value

        owners: list[Map | Layer | LevelObject] = [self.map, *self.map.layers, *self.objects]
        for owner in owners:
            owner.properties.update({key: linked(value) for key, value in owner.properties.items()})

    def _note_near_misses(self) -> None:
        unused = {plain(key): key for key in self._spawners.keys() - dict(self._calls).keys()}
        for name in sorted({found.class_name for found in self.objects} - self._spawners.keys()):
            if len(name) > 1 and plain(name) in unused:
                self._notes.append(
                    f"spawn has {unused[plain(name)]!r}, but the map spells that class {name!r}."
                )

    def carry_out(self, world: World, source: object, map_name: str) -> Level:
        """`map_name` tells this map from others, on any machine."""
        for note in dict.fromkeys(self._notes):
            warnings.warn(f"{source}: {note}", LevelWarning, stacklevel=3)
        level, ids = Level(world, self), world._database.ids
        first = ids.upcoming
        with world, _all_or_nothing(world, level.entities):
            for solid in self._solids:
                world.spawn(*solid.components())
            for picture in self._pictures:
                world.spawn(*picture)
            scenery = range(first, ids.upcoming)
            order = {key: place for place, key in enumerate(self._spawners)}
            for key, found in sorted(self._calls, key=lambda call: order[call[0]]):
                try:
                    made = self._spawners[key](world, found)
                except Exception as error:
                    error.add_note(f"In spawn[{key!r}], for {found!r} of {source}.")
                    raise
                found.entity = made if type(made) is int else None
        used, returned = range(first, ids.upcoming), [found.entity for found in self.objects]
        level._members = Members.of(world, map_name, used, scenery, level.entities, returned)
        keep(level)
        return level


@contextlib.contextmanager
def _all_or_nothing(world: World, made: list[int]) -> Iterator[None]:
    """List the entities made meanwhile; after an error, take them and their ids back."""
    before, next_id = set(esper.get_entities()), world._database.ids.upcoming
    try:
        try:
            yield
        finally:
            made += sorted(set(esper.get_entities()) - before)
    except BaseException:
        world.despawn(*made)
        world._database.ids.upcoming = next_id
        raise
