"""One scene in each engine: rotation locked, sleeping off, one thread, otherwise on defaults."""

import itertools
import math
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

import esper
import numpy as np

from benchmarks.scenes import DT, Floats, Scene
from ecs_dino import World
from ecs_dino.components import Collider, Position, Static, body
from ecs_dino.geometry import Box, Circle, Polygon, Shape
from ecs_dino.systems import physics_systems

PIXELS_PER_METRE = 16.0  # Box2D's tolerances are tuned for bodies of 0.1 to 10 m.


def shape_of(outline: float | Floats) -> Shape:
    if isinstance(outline, float):
        return Circle(outline)
    low, high = outline.min(axis=0), outline.max(axis=0)
    if ((outline == low) | (outline == high)).all() and len(outline) == 4:
        return Box(*(high - low), offset=tuple(low))
    return Polygon(outline)


class Engine(ABC):
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        rows = zip(scene.positions.tolist(), scene.velocities.tolist(), scene.outlines, strict=True)
        self._starts = itertools.cycle(list(rows))
        self.bodies = deque(self.add(*next(self._starts)) for _ in scene.outlines)

    def step(self) -> None:
        for _ in range(self.scene.churn):
            self.remove(self.bodies.popleft())
            self.bodies.append(self.add(*next(self._starts)))
        self.advance()

    def positions(self) -> Floats:
        return np.array([self.position(handle) for handle in self.bodies])

    @abstractmethod
    def add(self, xy: list[float], velocity: list[float], outline: Any) -> Any: ...
    @abstractmethod
    def remove(self, handle: Any) -> None: ...
    @abstractmethod
    def advance(self) -> None: ...
    @abstractmethod
    def position(self, handle: Any) -> tuple[float, ...]: ...


class Ours(Engine):
    def __init__(self, scene: Scene, broad_phase: str = "grid", **options: bool) -> None:
        self.world = World(physics_systems((0, -scene.gravity), broad_phase, **options), dt=DT)
        for x, y, w, h in scene.walls:
            self.world.spawn(Position(x, y), Collider(Box(w, h)), Static())
        super().__init__(scene)

    def step(self) -> None:
        if count := self.scene.churn:
            self.world.despawn(*(self.bodies.popleft() for _ in range(count)))
            places, speeds, outlines = zip(*itertools.islice(self._starts, count), strict=True)
            pattern = body(0, 0, shape_of(outlines[0]))
            self.bodies += self.world.spawn_many(places, *pattern, velocities=speeds)
        self.advance()

    def add(self, xy: Any, velocity: Any, outline: Any) -> int:
        return self.world.spawn(*body(xy[0], xy[1], shape_of(outline)), velocity=velocity)

    def remove(self, handle: int) -> None:
        self.world.despawn(handle)

    def advance(self) -> None:
        self.world.step()

    def position(self, handle: int) -> tuple[float, ...]:
        return tuple(self.world.get(handle, Position))


class OursOneByOne(Ours):
    """With a call to `spawn` and `despawn` for each body."""

    def step(self) -> None:
        with self.world:  # As it is for a game, which spawns from its systems.
            Engine.step(self)


class Pymunk(Engine):
    def __init__(self, scene: Scene, spatial_hash: bool = False) -> None:
        import pymunk

        self._pymunk, self.space = pymunk, pymunk.Space()
        self.space.gravity = 0, -scene.gravity
        if spatial_hash:
            sizes = [2 * np.abs(outline).max() for outline in scene.outlines]
            self.space.use_spatial_hash(2 * float(np.mean(sizes)), 10 * len(sizes))
        for x, y, w, h in scene.walls:
            corners = [(x, y), (x + w, y), (x + w, y + h), (x, y + h)]
            self.space.add(pymunk.Poly(self.space.static_body, corners))
        super().__init__(scene)

    def add(self, xy: Any, velocity: Any, outline: Any) -> Any:
        added = self._pymunk.Body(1, math.inf)
        added.position, added.velocity = xy, velocity
        if isinstance(outline, float):
            shape = self._pymunk.Circle(added, outline)
        else:
            shape = self._pymunk.Poly(added, outline.tolist())
        self.space.add(added, shape)
        return added, shape

    def remove(self, handle: Any) -> None:
        self.space.remove(*handle)

    def advance(self) -> None:
        self.space.step(DT)

    def position(self, handle: Any) -> tuple[float, ...]:
        return tuple(handle[0].position)


class Box2D(Engine):
    def __init__(self, scene: Scene) -> None:
        import box2d

        self.world = box2d.World(gravity=(0, -scene.gravity / PIXELS_PER_METRE), threads=1)
        self.world.enable_sleep = False
        for x, y, w, h in np.array(scene.walls) / PIXELS_PER_METRE:
            wall = self.world.new_body().static().position(x + w / 2, y + h / 2)
            wall.box(w, h, friction=0).build()
        super().__init__(scene)

    def add(self, xy: Any, velocity: Any, outline: Any) -> Any:
        scale = 1 / PIXELS_PER_METRE
        made = self.world.new_body().dynamic().fixed_rotation()
        made.position(xy[0] * scale, xy[1] * scale)
        made.linear_velocity(velocity[0] * scale, velocity[1] * scale)
        if isinstance(outline, float):
            return made.circle(outline * scale, friction=0).build()
        x, y = outline.T * scale
        area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        return made.polygon(list(zip(x, y, strict=True)), density=1 / area, friction=0).build()

    def remove(self, handle: Any) -> None:
        handle.destroy()

    def advance(self) -> None:
        self.world.step(DT)

    def position(self, handle: Any) -> tuple[float, ...]:
        return tuple(value * PIXELS_PER_METRE for value in handle.position)


@dataclass(slots=True)
class _Place:
    x: float
    y: float


@dataclass(slots=True)
class _Ball:
    vx: float
    vy: float
    radius: float


class PlainEsper(Engine):
    """Circles only: slotted dataclasses, a dict for a spatial hash, and one pass of impulses."""

    _NEIGHBOURS = ((1, 0), (-1, 1), (0, 1), (1, 1))

    def __init__(self, scene: Scene) -> None:
        self._name = f"plain-{id(self)}"
        self._cell = 2 * float(np.max(np.array(scene.outlines)))
        esper.switch_world(self._name)
        esper.clear_database()
        super().__init__(scene)

    def add(self, xy: Any, velocity: Any, outline: Any) -> int:
        return esper.create_entity(_Place(*xy), _Ball(velocity[0], velocity[1], outline))

    def remove(self, handle: int) -> None:
        esper.delete_entity(handle, immediate=True)

    def advance(self) -> None:
        esper.switch_world(self._name)
        (width, height), fall, cell = self.scene.size, self.scene.gravity * DT, self._cell
        cells = defaultdict(list)
        for _, parts in esper.get_components(_Place, _Ball):
            place, ball = parts
            ball.vy -= fall
            x, y, r = place.x + ball.vx * DT, place.y + ball.vy * DT, ball.radius
            if not r <= x <= width - r:
                x, ball.vx = min(max(x, r), width - r), 0.0
            if not r <= y <= height - r:
                y, ball.vy = min(max(y, r), height - r), 0.0
            place.x, place.y = x, y
            cells[x // cell, y // cell].append(parts)
        for (column, row), members in cells.items():
            nearby = list(members)
            for dx, dy in self._NEIGHBOURS:
                nearby += cells.get((column + dx, row + dy), ())
            for n, (place, ball) in enumerate(members):
                for other_place, other in nearby[n + 1 :]:
                    _collide(place, ball, other_place, other)

    def position(self, handle: int) -> tuple[float, ...]:
        esper.switch_world(self._name)
        place = esper.component_for_entity(handle, _Place)
        return place.x, place.y


def _collide(p: _Place, a: _Ball, q: _Place, b: _Ball) -> None:
    dx, dy = p.x - q.x, p.y - q.y
    distance = math.hypot(dx, dy)
    if 0 < distance < a.radius + b.radius:
        nx, ny, push = dx / distance, dy / distance, (a.radius + b.radius - distance) / 2
        p.x, p.y, q.x, q.y = p.x + nx * push, p.y + ny * push, q.x - nx * push, q.y - ny * push
        impulse = max((b.vx - a.vx) * nx + (b.vy - a.vy) * ny, 0) / 2
        a.vx, a.vy = a.vx + nx * impulse, a.vy + ny * impulse
        b.vx, b.vy = b.vx - nx * impulse, b.vy - ny * impulse
