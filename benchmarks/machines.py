"""Scenes of spinning and jointed bodies, built by the same calls in each engine."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from benchmarks.engines import PIXELS_PER_METRE, shape_of
from benchmarks.scenes import DT, Floats
from ecs_dino import World
from ecs_dino.components import (
    Collider,
    DistanceJoint,
    Kinematic,
    PivotJoint,
    Position,
    Spin,
    Static,
    body,
)
from ecs_dino.geometry import Compound
from ecs_dino.systems import physics_systems

GRAVITY = 500.0
Outline = float | Floats  # A circle's radius, or a convex polygon's points.


class Machine(ABC):
    """Default settings, one thread and no sleep. Each body's outline is centred on its place."""

    friction = 0.6  # Of what is added next.

    @abstractmethod
    def wall(self, outlines: list[Floats], degrees_a_second: float = 0) -> Any: ...
    @abstractmethod
    def body(
        self, x: float, y: float, outline: Outline, mass: float = 1, solid: bool = True,
        spins: bool = True,
    ) -> Any: ...  # fmt: skip
    @abstractmethod
    def pin(self, a: Any, b: Any, x: float, y: float) -> None: ...
    @abstractmethod
    def tie(self, a: Any, b: Any, length: float) -> None:
        """With a rope, between their places."""

    @abstractmethod
    def step(self) -> None: ...
    @abstractmethod
    def pose(self, handle: Any) -> tuple[float, float, float]:
        """x, y and radians."""


class Ours(Machine):
    def __init__(self, sleep: bool = False) -> None:
        self.world = World(physics_systems((0, -GRAVITY), sleep=sleep), dt=DT)

    def wall(self, outlines: list[Floats], degrees_a_second: float = 0) -> int:
        parts: list[Any] = [Kinematic(), Spin(degrees_a_second)] if degrees_a_second else [Static()]
        if shapes := list(map(shape_of, outlines)):
            shape = Compound(shapes) if shapes[1:] else shapes[0]
            parts.append(Collider(shape, friction=self.friction))
        return self.world.spawn(Position(0, 0), *parts)

    def body(
        self, x: float, y: float, outline: Outline, mass: float = 1, solid: bool = True,
        spins: bool = True,
    ) -> int:  # fmt: skip
        parts = body(
            x, y, shape_of(outline), mass=mass, friction=self.friction, collides_with=solid
        )
        return self.world.spawn(*parts, *[Spin()] * spins)

    def pin(self, a: int, b: int, x: float, y: float) -> None:
        self.world.spawn(PivotJoint(a, b, (x, y)))

    def tie(self, a: int, b: int, length: float) -> None:
        self.world.spawn(DistanceJoint(a, b, length, rope=True))

    def step(self) -> None:
        self.world.step()

    def pose(self, handle: int) -> tuple[float, float, float]:
        x, y = self.world.get(handle, Position)
        turns = self.world.has(handle, Collider)
        return x, y, math.radians(self.world.get(handle, Collider).rotation) if turns else 0


class Pymunk(Machine):
    def __init__(self, cell: float = 0) -> None:
        import pymunk

        self._pymunk, self.space = pymunk, pymunk.Space()
        self.space.gravity = 0, -GRAVITY
        if cell:
            self.space.use_spatial_hash(cell, 100_000)

    def _shape(self, owner: Any, outline: Outline) -> Any:
        if isinstance(outline, float):
            shape = self._pymunk.Circle(owner, outline)
        else:
            shape = self._pymunk.Poly(owner, outline.tolist())
        shape.friction = math.sqrt(self.friction)  # It multiplies the two.
        return shape

    def wall(self, outlines: list[Floats], degrees_a_second: float = 0) -> Any:
        kinds = self._pymunk.Body
        wall = kinds(body_type=kinds.KINEMATIC if degrees_a_second else kinds.STATIC)
        wall.angular_velocity = math.radians(degrees_a_second)
        self.space.add(wall, *(self._shape(wall, outline) for outline in outlines))
        return wall

    def body(
        self, x: float, y: float, outline: Outline, mass: float = 1, solid: bool = True,
        spins: bool = True,
    ) -> Any:  # fmt: skip
        added = self._pymunk.Body()
        added.position, shape = (x, y), self._shape(added, outline)
        shape.mass, shape.filter = mass, self._pymunk.ShapeFilter(mask=int(solid))
        self.space.add(added, shape)
        if not spins:
            added.moment = math.inf
        return added

    def pin(self, a: Any, b: Any, x: float, y: float) -> None:
        joint = self._pymunk.PivotJoint(a, b, (x, y))
        joint.collide_bodies = False
        self.space.add(joint)

    def tie(self, a: Any, b: Any, length: float) -> None:
        self.space.add(self._pymunk.SlideJoint(a, b, (0, 0), (0, 0), 0, length))

    def step(self) -> None:
        self.space.step(DT)

    def pose(self, handle: Any) -> tuple[float, float, float]:
        return handle.position.x, handle.position.y, handle.angle


class Box2D(Machine):
    def __init__(self) -> None:
        import box2d

        self._box2d = box2d
        self.world = box2d.World(gravity=(0, -GRAVITY / PIXELS_PER_METRE), threads=1)
        self.world.enable_sleep = False

    def wall(self, outlines: list[Floats], degrees_a_second: float = 0) -> Any:
        made = self.world.new_body()
        made = (
            made.kinematic().angular_velocity(math.radians(degrees_a_second))
            if degrees_a_second
            else made.static()
        )
        for outline in outlines:
            made.polygon(list(map(tuple, outline / PIXELS_PER_METRE)), friction=self.friction)
        return made.build()

    def body(
        self, x: float, y: float, outline: Outline, mass: float = 1, solid: bool = True,
        spins: bool = True,
    ) -> Any:  # fmt: skip
        made = self.world.new_body().dynamic().position(x / PIXELS_PER_METRE, y / PIXELS_PER_METRE)
        options: dict[str, Any] = {"friction": self.friction}
        if not spins:
            made.fixed_rotation()
        if not solid:
            options["collision_filter"] = self._box2d.CollisionFilter(mask=0)
        if isinstance(scaled := outline / PIXELS_PER_METRE, float):
            return made.circle(scaled, density=mass / (math.pi * scaled**2), **options).build()
        xs, ys = scaled.T
        area = abs(xs @ np.roll(ys, 1) - ys @ np.roll(xs, 1)) / 2
        return made.polygon(list(map(tuple, scaled)), density=mass / area, **options).build()

    def pin(self, a: Any, b: Any, x: float, y: float) -> None:
        at = x / PIXELS_PER_METRE, y / PIXELS_PER_METRE
        self.world.add_revolute_joint(a, b, anchor=at)

    def tie(self, a: Any, b: Any, length: float) -> None:
        length /= PIXELS_PER_METRE
        slack = {"enable_spring": True, "hertz": 0, "enable_limit": True, "max_length": length}
        self.world.add_distance_joint(a, b, (0, 0), (0, 0), length=length, **slack)

    def step(self) -> None:
        self.world.step(DT)

    def pose(self, handle: Any) -> tuple[float, float, float]:
        x, y = (value * PIXELS_PER_METRE for value in handle.position)
        return x, y, handle.rotation
