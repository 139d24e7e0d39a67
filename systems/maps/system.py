"""Takes travellers from one map to another."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import esper

from ecs_dino import Resource, System, World
from ecs_dino.checks import Point, function, non_negative, unknown
from ecs_dino.components import Camera, Controls, Parent, Position

from ...components.maps import Door, Remembered, Traveller
from .doors import arrival, door_of, put_on
from .memory import MapPart, Memory, key_of, mark_the_placeless, of_the_map, riders, with_children

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas
    from ecs_dino.levels import Level, LevelObject, LevelPlan, LevelSet

_Bounds = tuple[float, float, float, float]
_Spawner = Callable[[World, "LevelObject"], object]


class Heading(NamedTuple):
    name: str
    at: str
    crosser: int | None = None  # Who went over an edge, and so stays where it is.


@dataclass
class Journey(Resource):
    """All of MapSystem's state.

    Attributes:
        anchor: An entity that is there for as long as the map is.
    """

    here: str = ""
    heading: Heading | None = None
    bounds: _Bounds = (0.0, 0.0, 0.0, 0.0)
    neighbours: dict[str, _Bounds] = field(default_factory=dict)
    anchor: int = 0
    memories: dict[str, Memory] = field(default_factory=dict)

    def entities_to_rebuild(self, world: World) -> Iterable[int]:
        leaving = of_the_map(world) if self.here else set()
        return leaving.difference(entity for entity, _ in world.query(Remembered))

    def check_before_load(self, world: World) -> None:
        for system in _systems(world) if self.here else ():
            system._read(self.here)

    def after_restore(self, world: World) -> None:
        for system in _systems(world) if self.here else ():
            if not world.exists(self.anchor):
                system._enter(self.here, system._read(self.here))
            system._frame_cameras()


def _systems(world: World) -> list["MapSystem"]:
    return [each for each in world.systems if isinstance(each, MapSystem)]


class MapSystem(System):
    """Keeps one map of a set in the world, and changes it at a `Door` or an edge. List it last.

    Whatever has a Position goes with its map, but for each `Traveller` and what hangs on it, each
    Camera, and the HUD. A Camera that follows a Traveller is kept within the map.

    Args:
        levels: A `LevelSet`.
        spawn: As for `load_level`.
        collision: Likewise.
        on_enter: A function of the world and the `Level`, called each time that a map has been made
            and the travellers are in it. What it spawns is a part of the map.
        fade: The seconds of the fade through black. It changes no result.
    """

    needs, runs = (Journey,), (Door, Traveller)
    precompiles = (World.query_region,)
    presentation = True

    def __init__(
        self, levels: "LevelSet", *, spawn: Mapping[str, _Spawner] | None = None,
        collision: Mapping[str, str] | None = None,
        on_enter: Callable[[World, "Level"], object] | None = None, fade: float = 0.4,
    ) -> None:  # fmt: skip
        if not hasattr(levels, "names"):
            raise TypeError(f'MapSystem takes a LevelSet("world.ldtk"), got {levels!r:.60}.')
        self.levels, self.fade, self._collision = levels, non_negative("fade", fade), collision
        self._spawn = {key: function(f"spawn[{key!r}]", f) for key, f in dict(spawn or {}).items()}
        self._on_enter = on_enter and function("on_enter", on_enter)
        self._framed: dict[int, tuple[str, int]] = {}  # For which visit each camera was set.
        self._gone: set[str] = set()  # Of the map that is being made.
        self._dawning = 0.0  # Seconds.

    @property
    def _journey(self) -> Journey:
        return self.world.resources[Journey]

    @property
    def here(self) -> str:
        """The name of the map that is in the world, or "" before the first."""
        return self._journey.here

    def go(self, name: str, at: str = "") -> None:
        """Change map, as a `Door` would: the first time at once, and later in the next step.

        Raises:
            LevelError: There is no such map or object, or the map cannot be loaded. It comes from
                that step if not from here, and the world stays as it was.
        """
        if self.here and name in self.levels.names:
            self._set_out(Heading(name, at))
        else:
            self._travel(Heading(name, at))

    def forget(self, name: str) -> None:
        """Have a map be as new, the next time that it is entered."""
        if name not in self.levels.names:
            raise unknown("map", name, self.levels.names)
        if name == self.here:
            raise ValueError(f"The travellers are in {name!r}; forget it once they have left.")
        self._journey.memories.pop(name, None)

    def process(self, dt: float) -> None:
        journey = self._journey
        if not self.world.is_resimulating:
            self._dawning = max(self._dawning - dt, 0)
        if (heading := journey.heading) is not None:
            journey.heading = None
            self._travel(heading)
        elif journey.here:
            ways = [self._way_out(e, each) for e, each in self.world.query(Traveller) if each.leads]
            if heading := next(filter(None, ways), None):
                self._set_out(heading)
        self._frame_cameras()

    def draw(self, canvas: "Canvas") -> None:
        """Called once a frame."""
        if half := self.fade / 2:
            is_leaving = self._journey.heading is not None
            darkness = 1 - self.world.hit_stop_left() / half if is_leaving else self._dawning / half
            if darkness > 0:
                canvas.hud.box(0, 0, *canvas.hud.size, (0, 0, 0, 255 * min(darkness, 1)), True)

    def _way_out(self, entity: int, traveller: Traveller) -> Heading | None:
        world, journey = self.world, self._journey
        left, bottom, right, top = world.bounds(entity)
        near = world.query_region((left, bottom), (right, top), sensors=True, exact=False)
        doors = [world.get(each, Door) for each in near if world.has(each, Door)]
        was_clear, traveller.is_clear = traveller.is_clear, all(each.action for each in doors)
        is_inside = _holds(journey.bounds, middle := ((left + right) / 2, (bottom + top) / 2))
        # One who turns back in a door at the edge must not walk off the map.
        walks_in = was_clear or not is_inside
        player = world.get(entity, Controls).player if world.has(entity, Controls) else 0
        for door in doors:
            if world.input.pressed(door.action, player) if door.action else walks_in:
                return Heading(door.leads_to, door.arrives_at)
        if is_inside:
            return None
        over = (name for name, bounds in journey.neighbours.items() if _holds(bounds, middle))
        return next((Heading(name, "", entity) for name in over), None)

    def _set_out(self, heading: Heading) -> None:
        """The game stands still while the picture darkens."""
        self._journey.heading = heading
        self.world.hit_stop(self.fade / 2)

    def _read(self, name: str) -> "LevelPlan":
        spawn = {key: partial(self._unless_gone, each) for key, each in self._spawn.items()}
        return self.levels.read(name, spawn=spawn, collision=self._collision)

    def _unless_gone(self, spawn: _Spawner, world: World, item: "LevelObject") -> Any:
        return None if key_of(item) in self._gone else spawn(world, item)

    def _travel(self, heading: Heading) -> None:
        from ecs_dino.levels import LevelError  # Only games with maps need that package.

        (name, at, crosser), world, spot = heading, self.world, (0.0, 0.0)
        free = [e for e, _ in world.query(Traveller, without=Parent)]
        free += riders(world) if self.here else []
        travellers = [e for e in free if e != crosser]
        try:
            plan = self._read(name)
            if crosser is not None and world.exists(crosser):
                spot = _feet(world, crosser)
            elif travellers:
                spot = arrival(plan, name, at, self.here)
        except ValueError as error:
            way = f"from {self.here!r} to {name!r}" if self.here else f"to {name!r}"
            raise LevelError(f"Cannot go {way}: {error}") from None
        if self.here and not world.is_resimulating:
            self._dawning = self.fade / 2
        self._enter(name, plan, travellers, spot)
        for _, traveller in world.query(Traveller):
            traveller.is_clear = False

    def _enter(
        self, name: str, plan: "LevelPlan", movers: Iterable[int] = (), spot: Point = (0, 0)
    ) -> None:
        world, journey = self.world, self._journey
        if journey.here:
            for entity in riders(world):
                world.remove(entity, Parent)
            leaving = of_the_map(world)
            journey.memories[journey.here].note(world, leaving)
            world.despawn(*sorted(leaving))
        for entity in movers:
            feet = _feet(world, entity)
            for each in sorted(with_children(world, {entity})):
                x, y = world.get(each, Position)
                world.teleport(each, x + spot[0] - feet[0], y + spot[1] - feet[1])
        memory = journey.memories.setdefault(name, Memory())
        journey.here, journey.anchor, self._gone = name, world.spawn(MapPart()), set(memory.gone)
        level = plan.carry_out(world)
        journey.bounds, journey.neighbours = level.bounds, dict(level.neighbours)
        self._add_doors(level)
        mark_the_placeless(world, level.entities)
        self._refuse_strays(level, set(level.entities))
        memory.recall(world, level)
        if self._on_enter is not None:
            with world:
                before = set(esper.get_entities())
                self._on_enter(world, level)
                added = set(esper.get_entities()) - before
            mark_the_placeless(world, sorted(added))
            self._refuse_strays(level, added)
        self._frame_cameras()

    def _add_doors(self, level: "Level") -> None:
        from ecs_dino.levels import LevelWarning

        for item in level.objects:
            if (door := door_of(item, level.name)) and key_of(item) not in self._gone:
                put_on(self.world, item, door)
                if door.leads_to not in self.levels.names:
                    cause = unknown("map", door.leads_to, self.levels.names)
                    message = f"{item!r} of {level.name!r} leads nowhere. {cause}"
                    warnings.warn(message, LevelWarning, stacklevel=1)

    def _refuse_strays(self, level: "Level", made: set[int]) -> None:
        """One that no object accounts for would be both remembered and made again."""
        strays = made.difference(each.entity for each in level.objects)
        for entity, _ in self.world.query(Remembered, without=Traveller):
            if entity in strays:
                raise ValueError(
                    f"Entity {entity} of the map {level.name!r} is Remembered, so the spawn "
                    "function of one of its objects must make it, and return it."
                )

    def _frame_cameras(self) -> None:
        world, journey = self.world, self._journey
        for entity, camera in world.query(Camera) if journey.here else ():
            if self._framed.get(entity) != (visit := (journey.here, journey.anchor)):
                followed: Any = camera.follow if type(camera.follow) is tuple else [camera.follow]
                if any(each is not None and world.has(each, Traveller) for each in followed):
                    self._framed[entity], camera.bounds = visit, journey.bounds
                    camera.snap()


def _holds(bounds: _Bounds, point: Point) -> bool:
    return bounds[0] <= point[0] < bounds[2] and bounds[1] <= point[1] < bounds[3]


def _feet(world: World, entity: int) -> Point:
    left, bottom, right, _ = world.bounds(entity)
    return (left + right) / 2, bottom
