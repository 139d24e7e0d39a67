"""What goes with a map when the travellers leave it, and what it remembers."""

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ecs_dino import World
from ecs_dino.components import Backdrop, Camera, Fill, Parent, Position, Sprite, Text, TileLayer

from ...components.maps import Remembered, Traveller

if TYPE_CHECKING:
    from ecs_dino.levels import Level, LevelObject


@dataclass
class MapPart:
    """Marks what a map made that has no place in it, such as a boss's health bar."""

    presentation = True


@dataclass
class Memory:
    """Of one map. Objects go by their keys, so that it fits the map after an edit too.

    Attributes:
        gone: The objects that are not to be made again.
        kept: Each object's remembered components, with None for one that it had lost.
        dropped: All the components of what the game has left there.
        made: While the map is in the world: each object's entity, and whether it was Remembered.
    """

    gone: list[str] = field(default_factory=list)
    kept: dict[str, list[tuple[type, Any]]] = field(default_factory=dict)
    dropped: list[list[Any]] = field(default_factory=list)
    made: dict[str, tuple[int, bool]] = field(default_factory=dict)

    def note(self, world: World, leaving: set[int]) -> None:
        """Before those entities are despawned."""
        for key, (entity, was_remembered) in self.made.items():
            self.kept.pop(key, None)
            if entity not in leaving:
                self.gone += [key] * (was_remembered or world.exists(entity))
            elif world.has(entity, Remembered):
                self.kept[key] = [
                    (
                        kind,
                        copy.deepcopy(world.get(entity, kind)) if world.has(entity, kind) else None,
                    )
                    for kind in world.get(entity, Remembered).kinds
                ]
        loose = leaving.difference(entity for entity, _ in self.made.values())
        self.made = {}
        self.dropped = [
            [copy.deepcopy(part) for part in world.components(e) if not isinstance(part, Parent)]
            for e, _ in world.query(Remembered)
            if e in loose
        ]

    def recall(self, world: World, level: "Level") -> None:
        """Once the map has been made afresh."""
        objects = {key_of(each): e for each in level.objects if (e := each.entity) is not None}
        self.made = {key: (e, world.has(e, Remembered)) for key, e in objects.items()}
        for key, parts in self.kept.items():
            for kind, part in parts if key in objects and self.made[key][1] else ():
                _put_back(world, objects[key], kind, copy.deepcopy(part))
        for whole in self.dropped:
            world.spawn(*copy.deepcopy(whole))
        self.dropped = []


def key_of(item: "LevelObject") -> str:
    return str(item.id or (item.layer, item.class_name, item.x, item.y))


def _put_back(world: World, entity: int, kind: type, part: Any) -> None:
    if part is None:
        if world.has(entity, kind):
            world.remove(entity, kind)
    elif kind is Position:
        world.teleport(entity, *part)
    else:
        world.add(entity, part)


def of_the_map(world: World) -> set[int]:
    """All that has a place in the world or was made by the map, but for what travels."""
    found = _placed(world)
    found.update(entity for entity, _ in world.query(MapPart))
    staying = {entity for kind in (Traveller, Camera) for entity, _ in world.query(kind)}
    return found - with_children(world, staying)


def riders(world: World) -> list[int]:
    """The travellers that hang on a part of the map, and would be despawned with it."""
    hanging = world.query(Traveller, Parent)
    leaving = of_the_map(world) if hanging else set()
    return [e for e, _, on in hanging if on.entity in leaving or not world.exists(on.entity)]


def with_children(world: World, entities: set[int]) -> set[int]:
    children = {entity: parent.entity for entity, parent in world.query(Parent)}
    while more := {child for child, parent in children.items() if parent in entities} - entities:
        entities = entities | more
    return entities


def mark_the_placeless(world: World, entities: list[int]) -> None:
    placed = _placed(world)
    for entity in entities:
        if entity not in placed and world.exists(entity):
            world.add(entity, MapPart())


def _placed(world: World) -> set[int]:
    drawn: list[Any] = [Backdrop, Fill, Sprite, Text, TileLayer]
    on_hud = {entity for kind in drawn for entity, part in world.query(kind) if part.hud}
    return {entity for entity, _ in world.query(Position)} - on_hud
