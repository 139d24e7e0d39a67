"""Reads doors from a map's objects, and finds where one comes out."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecs_dino import World
from ecs_dino.checks import Point
from ecs_dino.components import Collider, Static
from ecs_dino.geometry import Box

from ...components.maps import Door

if TYPE_CHECKING:
    from ecs_dino.levels import LevelObject, LevelPlan


def door_of(item: "LevelObject", here: str) -> Door | None:
    """`leads_to` is a map's name or file, or a link to an object, which is then where it ends."""
    said: dict[str, Any] = {name.lower(): value for name, value in item.properties.items()}
    target: Any = said.get("leads_to")
    if not target:
        return None
    spot = said.get("arrives_at") or ""
    if isinstance(target, tuple):
        target, spot = target[:2]
    elif hasattr(target, "id"):
        target, spot = here, target.id
    name = target.stem if isinstance(target, Path) else str(target)
    return Door(name, str(spot), str(said.get("action") or ""))


def put_on(world: World, item: "LevelObject", door: Door) -> None:
    """On what its spawn function made, or else on a sensor of its own."""
    shape = item.shape or Box(1, 1)
    if item.entity is None:
        item.entity = world.spawn(*item.components(shape, sensor=True)[:2], Static())
    elif not world.has(item.entity, Collider):
        world.add(item.entity, Collider(shape, sensor=True))
    world.add(item.entity, door)


def arrival(plan: "LevelPlan", name: str, at: str, came_from: str) -> Point:
    """Where a traveller's feet go: the middle of the bottom of an object."""
    doors = [(each, door_of(each, name)) for each in plan.objects]
    ways_back = [each for each, door in doors if door and door.leads_to == came_from]
    starts = [each for each in plan.objects if (each.x, each.y) == plan.start]
    if not (spots := [plan.find(at)] if at else ways_back + starts):
        raise ValueError('it has no door back and no object "start"; say where to arrive.')
    return spots[0].x + spots[0].width / 2, spots[0].y
