"""A level in a world."""

import dataclasses
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ecs_dino.checks import Point, unknown
from ecs_dino.levels.fields import Properties, Rgba
from ecs_dino.levels.marks import plain
from ecs_dino.levels.members import Members, keep
from ecs_dino.levels.objects import LevelObject
from ecs_dino.levels.outlines import Bounds
from ecs_dino.world.world import World

_START_NAMES = ("start", "playerstart", "player", "playerspawn", "hero", "spawn", "spawnpoint", "@")


class LevelLayer(NamedTuple):
    """One layer of a level. A group is not one: its layers take on what it says.

    Attributes:
        name: Its name in the editor.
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
        name: Its name in its project, its world or its `LevelSet`; otherwise empty.
        neighbours: The bounds of each map of its project or world that touches it, by name.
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
    name = ""
    neighbours: Mapping[str, Bounds] = MappingProxyType({})

    def __init__(self, world: World, plan: Any) -> None:
        """`plan` is the `LevelPlan` that makes it."""
        self._world, model = world, plan._map
        self.bounds: Bounds = model.bounds
        self.tile_size: Point = model.tile_size
        self.background: Rgba | None = model.background
        self.properties: Properties = model.properties
        self.layers: list[LevelLayer] = plan._layers
        self.objects: list[LevelObject] = plan.objects
        self.start: Point | None = plan.start
        if plan._named is not None:
            self.name, self.neighbours = plan._named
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
        """The first object with this name, or else with this class, or else with this id."""
        return find_object(self.objects, name)

    def entities_of(self, layer: str) -> list[int]:
        """What there still is of a layer: its pictures, its colliders and its objects' entities."""
        if layer not in self._members.layers:
            raise unknown("layer", layer, self._members.layers)
        made = [each.entity for each in self.objects if each.layer == layer]
        found = {*self._members.in_layer(layer), *made}
        return [each for each in self.entities if each in found and self._world.exists(each)]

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


def find_object(objects: list[LevelObject], name: str) -> LevelObject:
    for key in ("name", "class_name", "id"):
        for found in objects:
            if str(getattr(found, key)) == name:
                return found
    known = {word for found in objects for word in (found.name, found.class_name) if word}
    raise unknown("object", name, sorted(known))


def find_start(objects: list[LevelObject]) -> Point | None:
    named = {}
    for found in reversed(objects):
        named[plain(found.name)] = named[plain(found.class_name)] = found.x, found.y
    return next((named[name] for name in _START_NAMES if name in named), None)
