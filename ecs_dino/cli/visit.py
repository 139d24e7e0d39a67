"""Looking at a map that has no game yet: all of it at once, or from inside."""

import itertools
import math

import numpy as np

from ecs_dino import System, World
from ecs_dino.components import (
    Camera,
    Character,
    Collider,
    Controls,
    Fill,
    GravityScale,
    Position,
    Static,
    Text,
)
from ecs_dino.geometry import Box
from ecs_dino.graphics import Canvas
from ecs_dino.levels import Level
from ecs_dino.systems import RenderSystem, platformer_systems

Point = tuple[float, float]

_LARGEST_PICTURE = 1920, 1080
_CROSS = [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]
_VIEW = 960, 540
_HELP = "Arrows move   Space jumps   Tab flies   R restarts   F3 shows colliders"
# In units of one tile, so that a map of any scale feels the same.
_GRAVITY, _SPEED, _JUMP, _ROWS_IN_VIEW = 56.0, 7.5, 3.3, 12
_SEARCHED_CELLS = 256  # Across and down, from the top left.


def add_overview(world: World, level: Level) -> None:
    """A view that holds the whole map: enlarged by a whole number, or shrunk to fit."""
    left, bottom, right, top = level.bounds
    extent = np.maximum((right - left, top - bottom), level.tile_size)
    zoom = float(min(_LARGEST_PICTURE / extent))
    zoom = zoom if zoom < 1 else min(math.floor(zoom), 2)
    width, height = (max(round(side * zoom), 1) for side in extent.tolist())
    world.systems += [_Outlines(level), RenderSystem((width, height))]
    world.spawn(Camera((left + right) / 2, (bottom + top) / 2, zoom=zoom))


def add_visitor(world: World, level: Level) -> int:
    """A character sized to the map, walls around the map, and a camera. Returns the character."""
    marker = next((found for found in level.objects if (found.x, found.y) == level.start), None)
    unit = max(level.tile_size[1], marker.height if marker else 0)
    body = Box(0.6 * unit, 0.9 * unit)
    has_ground = any(not collider.sensor for _, collider in world.query(Collider))
    start = _find_room(world, level, body)
    _fence(world, level, start, unit)
    character = Character(
        _SPEED * unit,
        _JUMP * unit,
        air_jumps=1,
        max_fall_speed=_GRAVITY * unit,
        step_height=unit / 5,
        climb_speed=_SPEED * unit / 2,
    )
    visitor = world.spawn(
        Position(*start),
        Collider(body),
        character,
        GravityScale(float(has_ground)),
        Controls(),
        Fill("#ff5d73"),
    )
    world.systems += [
        _Visit(visitor, start),
        *platformer_systems(gravity=(0, -_GRAVITY * unit)),
        _Outlines(level),
        RenderSystem(_VIEW),
    ]
    rows = min(max((level.bounds[3] - level.bounds[1]) / unit, _ROWS_IN_VIEW / 2), _ROWS_IN_VIEW)
    zoom = _VIEW[1] / (rows * unit)
    zoom = zoom if zoom < 1 else round(zoom)
    world.spawn(Camera(zoom=zoom, follow=visitor, smoothing=0.1, bounds=level.bounds))
    world.spawn(Position(10, _VIEW[1] - 28), Text(_HELP, shadow=True, hud=True))
    return visitor


class _Outlines(System):
    """Shows the objects that have no picture, as Tiled does."""

    presentation = True

    def __init__(self, level: Level) -> None:
        lines, reach = [], level.tile_size[0] / 4
        for found in level.objects:
            if found.kind in ("tile", "text") or not found.visible:
                continue
            points = found.points
            if found.kind == "point":
                lines += list(np.add(points, np.multiply(_CROSS, reach)))
            else:
                closed = points if found.kind == "line" else [*points, points[0]]
                lines += list(np.array(list(itertools.pairwise(closed))))
        self.lines = np.reshape(lines, (-1, 2, 2))

    def process(self, dt: float) -> None:
        pass

    def draw(self, canvas: Canvas) -> None:
        canvas.lines(self.lines, "#ffffffb0")


class _Visit(System):
    """Flying reaches what jumps cannot, and suits maps that are seen from above."""

    def __init__(self, visitor: int, start: Point) -> None:
        self.visitor, self.start = visitor, start

    def process(self, dt: float) -> None:
        world, visitor = self.world, self.visitor
        gravity = world.get(visitor, GravityScale)
        if world.input.pressed("tab"):
            gravity.value = 1 - gravity.value
        if world.input.pressed("r"):
            world.teleport(visitor, *self.start)
            world.set_velocity(visitor, 0, 0)
        if not gravity.value:
            rise = world.input.axis("down", "up") * world.get(visitor, Character).run_speed
            world.set_velocity(visitor, world.velocity(visitor)[0], rise)


def _find_room(world: World, level: Level, body: Box) -> Point:
    """The start, or else the lowest ground with room above it in the first column with any."""
    left, bottom, right, top = level.bounds

    def is_free(xy: Point) -> bool:
        return not world.query_shape(body, xy, sensors=False)

    if level.start:
        x, y = level.start
        for lift in np.linspace(0, 2 * body.h, 17).tolist():
            if is_free((x, y + lift)):
                return x, y + lift
    step, rise = level.tile_size
    heights = np.arange(max(bottom, top - _SEARCHED_CELLS * rise), top, rise).tolist()
    for x in np.arange(left, min(right, left + _SEARCHED_CELLS * step), step).tolist():
        x += max(step - body.w, 0) / 2
        for y in heights:
            if is_free((x, y)) and (hit := world.shape_cast(body, (x, y), (x, bottom - 1))):
                return x, y - hit.distance
    middle = (left + right) / 2, (bottom + top) / 2
    return middle if is_free(middle) else (middle[0], top)


def _fence(world: World, level: Level, start: Point, unit: float) -> None:
    """A floor and two walls, so that nobody falls for ever."""
    left, bottom, right, top = level.bounds
    left, bottom, right = min(left, start[0]), min(bottom, start[1]), max(right, start[0] + unit)
    wall = Box(unit, max(top, start[1]) - bottom + 100 * unit)
    for x, shape in ((left - unit, wall), (right, wall), (left, Box(right - left, unit))):
        world.spawn(Position(x, bottom - unit), Collider(shape), Static())
