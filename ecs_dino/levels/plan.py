"""All that can fail in a level is worked out before its first entity is spawned."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import esper
import numpy as np

from ecs_dino.components import Position
from ecs_dino.levels.art import Art
from ecs_dino.levels.colliders import Solid, grid_solids, object_solids
from ecs_dino.levels.fields import ObjectId, ObjectIid
from ecs_dino.levels.level import Level, LevelLayer, find_object, find_start
from ecs_dino.levels.marks import plain
from ecs_dino.levels.members import Members, keep
from ecs_dino.levels.model import Grid, Layer, Map, MapObject
from ecs_dino.levels.objects import LevelObject
from ecs_dino.levels.outlines import Bounds
from ecs_dino.levels.problems import MAX_OBJECTS, LevelWarning, inside, refuse_past
from ecs_dino.world.world import World

Spawners = Mapping[str, Callable[[World, LevelObject], object]]


def check_world(world: World) -> None:
    if not isinstance(world, World):
        raise TypeError(f"The first argument must be the World to load into, got {world!r}.")


def checked_spawners(spawn: Spawners | None) -> Spawners:
    if not isinstance(spawn, Mapping | None):
        raise TypeError(f"spawn must be a dict from class names to functions, got {spawn!r}.")
    for name, function in (spawn or {}).items():
        if not callable(function):
            raise TypeError(
                f"spawn[{name!r}] must be a function of a world and an object, got {function!r}."
            )
    return spawn or {}


class LevelPlan:
    """A map that has been read and checked, and is in no world yet: what `LevelSet.read` gives.

    Attributes:
        objects: As for `Level`.
        start: Likewise.
    """

    saved = False

    def __init__(
        self, model: Map, spawners: Spawners, notes: list[str], source: object, label: str
    ) -> None:
        """`source` is for messages, and `label` tells this map from others, on any machine."""
        self._map, self._spawners, self._notes = model, spawners, notes
        self._source, self._label, self._is_spent = source, label, False
        self._named: tuple[str, dict[str, Bounds]] | None = None  # Its name and neighbours.
        self._layers: list[LevelLayer] = []
        self.objects: list[LevelObject] = []
        self._art = Art(model)
        self._solids: list[Solid] = []
        self._pictures: list[tuple[Layer | None, list[Any]]] = []
        self._calls: list[tuple[str, LevelObject]] = []
        left_over = [self._take_objects(layer) for layer in model.layers]
        self._link_objects()
        self._note_near_misses()
        for layer, map_objects in zip(model.layers, left_over, strict=True):
            with inside(f"layer {layer.name!r}"):
                if layer.grid:
                    already = len(self._solids)
                    self._solids += grid_solids(layer.grid, layer, layer.cells_in(model), already)
                for map_object in map_objects:
                    self._solids += object_solids(map_object, layer)
                    if picture := self._art.of(map_object, layer):
                        self._pictures.append((layer, [Position(*map_object.corner), *picture]))
        self._pictures += self._art.scenery()
        self.start = find_start(self.objects)

    def find(self, name: str) -> LevelObject:
        """As for `Level`."""
        return find_object(self.objects, name)

    def _spawner(self, *names: str) -> str | None:
        return next((name for name in names if name and name in self._spawners), None)

    def _take_objects(self, layer: Layer) -> list[MapObject]:
        """List a layer's objects, and return those that no spawn function takes."""
        tiles = int(np.count_nonzero(layer.grid.cells)) if layer.grid else 0
        collision = layer.marks.collision
        if not layer.is_overlay:
            self._layers.append(
                LevelLayer(layer.name, layer.kind, tiles, collision, layer.properties)
            )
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
        name = "" if layer.is_overlay else layer.name
        numbers = [
            number
            for number, placed_tile in enumerate(grid.placed_tiles)
            if placed_tile.tile.is_marker or self._spawner(placed_tile.tile.class_name, name)
        ]
        if not numbers:
            return []
        lifted = grid.holding(numbers)
        refuse_past(MAX_OBJECTS, len(self.objects) + int(np.count_nonzero(lifted)), "objects")
        placements = grid.placements(lifted, layer.cells_in(self._map))
        grid.cells[lifted] = 0
        return [MapObject.of_tile(placed_tile, corner) for placed_tile, corner in placements]

    def _link_objects(self) -> None:
        """Put the objects that properties refer to in place of their ids."""
        by_id = {found.id: found for found in self.objects if found.id}

        def linked(value: Any) -> Any:
            if isinstance(value, list):
                return [linked(item) for item in value]
            return by_id.get(value) if isinstance(value, ObjectId | ObjectIid) else value

        owners: list[Map | Layer | LevelObject] = [self._map, *self._map.layers, *self.objects]
        for owner in owners:
            owner.properties.update({key: linked(value) for key, value in owner.properties.items()})

    def _note_near_misses(self) -> None:
        unused = {plain(key): key for key in self._spawners.keys() - dict(self._calls).keys()}
        for name in sorted({found.class_name for found in self.objects} - self._spawners.keys()):
            if len(name) > 1 and plain(name) in unused:
                self._notes.append(
                    f"spawn has {unused[plain(name)]!r}, but the map spells that class {name!r}."
                )

    def carry_out(self, world: World) -> Level:
        """Put it into a world, once."""
        check_world(world)
        if self._is_spent:
            raise RuntimeError(f"This plan of {self._source} has been used; read the map again.")
        self._is_spent, source = True, self._source
        for note in dict.fromkeys(self._notes):
            warnings.warn(f"{source}: {note}", LevelWarning, stacklevel=3)
        level, ids = Level(world, self), world._database.ids
        first, by_layer = ids.upcoming, {each.name: list[int]() for each in self._layers}
        with world, _all_or_nothing(world, level.entities):
            for solid in self._solids:
                by_layer[solid.part.layer].append(world.spawn(*solid.components()))
            for layer, picture in self._pictures:
                (by_layer[layer.name] if layer else []).append(world.spawn(*picture))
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
        level._members = Members.of(
            world, self._label, used, scenery, level.entities, returned, by_layer
        )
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
