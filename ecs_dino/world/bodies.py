"""The part of a World that has bodies: their rows, their velocities and their places."""

import copy
import math
from collections.abc import Iterable
from typing import Any

import esper
import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import (
    Point,
    finite,
    point,
    point_array,
)
from ecs_dino.components.collider import Collider
from ecs_dino.components.motion import Kinematic, Position, PrevPosition, Static
from ecs_dino.components.sprite import Animation, Sprite
from ecs_dino.components.velocity import Velocity
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.requirements import for_an_entity
from ecs_dino.ecs.stored import Stored
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.user_code.uncompiled import uncompiled
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.physics.bodies.body import COLLIDER, DYNAMIC, KINEMATIC, SPINS
from ecs_dino.physics.bodies.columns import Bodies
from ecs_dino.physics.bodies.decorations import DecorationRepair
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.bodies.table import KINDS, BodySlot
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.collision.families import Families
from ecs_dino.physics.collision.pairing import Pairing
from ecs_dino.physics.dynamics.row_copies import SleepCopies
from ecs_dino.physics.dynamics.sleep import Sleep
from ecs_dino.physics.dynamics.solver import Solver
from ecs_dino.physics.joints.registry import Joints
from ecs_dino.physics.queries.queries import Queries

_NO_STAGE_DATA = Pairs([]), Contacts([], [], [])


class BodyWorld(Core):
    def __init__(self, systems: Iterable[esper.Processor], dt: float, seed: int) -> None:
        super().__init__(systems, dt, seed)
        install = self.resources._install
        store = install(BodyStore(self._database.records))
        self._tables.shared = store
        self._bodies = install(store.with_position)
        poses = install(Poses(self._bodies, self._tables.table(Spin)))
        install(DecorationRepair(poses))
        joints = install(Joints(self._tables, self._bodies, poses, self._dt))
        families = Families(self._tables, self._bodies)
        self._colliders = colliders = install(Colliders(self._bodies, poses, joints, families))
        install(Pairing(colliders))
        finder = install(ContactFinder(colliders))
        self._touches = install(Touches(self.resources, self._dt))
        sleep = install(Sleep(colliders, finder, self._touches, install(SleepCopies(colliders))))
        install(Solver(colliders, finder, sleep))
        self._queries = install(Queries(self._tables, colliders))
        for empty in _NO_STAGE_DATA:
            self.resources._install_empty(empty)

    @property
    def bodies(self) -> Bodies:
        """Positions and accelerations as numpy columns."""
        return Bodies(self._tables, self._bodies)

    def spawn(self, *components: Any, velocity: Point | None = None) -> int:
        """Create an entity with these components, moving at `velocity`, and return its id."""
        speed = None if velocity is None else point("velocity", velocity)
        if Velocity in map(type, components):
            components, given = _without_velocity(components, {})
            speed = speed or given
        entity = Core.spawn(self, *components)
        if speed is not None:
            self._launch([entity], [speed])
        return entity

    def add(self, entity: int, *components: Any) -> None:
        """Give an entity more components, replacing any of the same types."""
        speed = None
        if Velocity in map(type, components):
            present = self._database.entities[self._require(entity)]
            components, speed = _without_velocity(components, present)
        super().add(entity, *components)
        if speed is not None:
            self._set_velocity(self._body(entity), *speed)

    def spawn_many(
        self, positions: ArrayLike, *components: Any, velocities: ArrayLike | None = None
    ) -> list[int]:
        """The fast twin of `spawn`: an entity at each position, with copies of the components.

        Args:
            positions: An (n, 2) array. Any Position among the components is replaced.
            components: The pattern, as in `spawn_many(points, *body(0, 0, Circle(4)))`.
            velocities: An (n, 2) array, for dynamic or kinematic bodies. By default dynamic ones
                start at rest.
        """
        places = point_array("positions", positions)
        speeds = None if velocities is None else point_array("velocities", velocities)
        if speeds is not None and len(speeds) != len(places):
            raise ValueError(f"There are {len(places)} positions but {len(speeds)} velocities.")
        if not len(places):
            return []
        pattern = [
            copy.copy(part)
            if isinstance(part, Stored) and part._copies_share
            else copy.deepcopy(part)
            for part in map(for_an_entity, components)
            if not isinstance(part, Position)
        ]
        given = next((tuple(part) for part in components if type(part) is Velocity), None)
        if speeds is None and given is not None:
            speeds = np.tile(given, (len(places), 1))
        has_hooks = any(isinstance(part, Stored) and part._layout.has_hooks for part in pattern)
        velocity = None if speeds is None or has_hooks else speeds[0]  # A hook may make it a body.
        self._lifecycle.is_muted = True  # Or the copies would be of what the first one's hooks did.
        try:
            entities = [self.spawn(Position(*places[0]), *pattern, velocity=velocity)]
        finally:
            self._lifecycle.is_muted = False
        if len(places) > 1:
            entities += self._replicate(entities[0], len(places) - 1)
        self._bodies.place(entities, places, None if has_hooks else speeds, self._dt)
        if any(layout.has_hooks for layout in self._tables.held[entities[0]]):
            self._lifecycle.spawned(entities)
        if has_hooks and speeds is not None:
            self._launch(entities, speeds.tolist())
        return entities

    def _launch(self, entities: list[int], speeds: list[Point]) -> None:
        """Set new entities' velocities. If one cannot have any, none of them is left."""
        try:
            for entity, (vx, vy) in zip(entities, speeds, strict=True):
                self._set_velocity(self._body(entity), vx, vy)
        except (KeyError, ValueError):
            self.despawn(*entities)
            raise

    @uncompiled
    def velocity(self, entity: int) -> Point:
        """In px/s. A character's leaves out the platform that carries it."""
        slot = self._body(entity)
        if KINDS[slot.has] == KINEMATIC:
            kinematic = self.get(entity, Kinematic)
            return kinematic.vx, kinematic.vy
        is_dynamic = KINDS[slot.has] == DYNAMIC
        return self._bodies.velocity(slot, self._dt) if is_dynamic else (0.0, 0.0)

    @uncompiled
    def set_velocity(self, entity: int, vx: float, vy: float) -> None:
        """Set a dynamic or kinematic body's velocity, in px/s."""
        if type(vx) is not float or type(vy) is not float or vx - vx != vy - vy:
            vx, vy = finite("vx", vx), finite("vy", vy)
        self._set_velocity(self._body(entity), vx, vy)

    def _set_velocity(self, slot: BodySlot, vx: float, vy: float) -> None:
        if KINDS[slot.has] == DYNAMIC:
            self._bodies.set_velocity(slot, vx, vy, self._dt)
        elif KINDS[slot.has] == KINEMATIC:
            kinematic = self.get(slot.entity, Kinematic)
            kinematic.vx, kinematic.vy = vx, vy
        else:
            raise ValueError(
                f"Entity {slot.entity} cannot have a velocity: it is Static, or has neither "
                "PrevPosition nor Kinematic."
            )

    @uncompiled
    def apply_impulse(self, entity: int, impulse: Point, at: Point | None = None) -> None:
        """Strike a dynamic body, with an impulse in mass * px/s.

        `at` is a point in the world, by default its centre of mass. Elsewhere, it turns a `Spin`.
        """
        (x, y), slot = point("impulse", impulse), self._body(entity)
        place = None if at is None else point("at", at)
        if KINDS[slot.has] != DYNAMIC:
            raise ValueError(f"Entity {entity} cannot take an impulse: it is not a dynamic body.")
        collider = self.get(entity, Collider) if self.has(entity, Collider) else None
        (vx, vy), mass = self.velocity(entity), collider.mass if collider else 1.0
        if place is not None and collider is not None and self.has(entity, Spin):
            position, (cx, cy) = self.get(entity, Position), collider.center_of_mass
            torque = (place[0] - position.x - cx) * y - (place[1] - position.y - cy) * x
            self.get(entity, Spin).speed += math.degrees(torque / collider.inertia)
        self.set_velocity(entity, vx + x / mass, vy + y / mass)

    @uncompiled
    def is_asleep(self, entity: int) -> bool:
        """Whether a body sleeps, which it can only do under `physics_systems(sleep=True)`."""
        return bool(self._bodies.columns["rest"][self._body(entity).row] < 0)

    @uncompiled
    def teleport(self, entity: int, x: float, y: float) -> None:
        """Move an entity without changing its velocity or touching anything on the way."""
        self._bodies.teleport(self._body(entity), finite("x", x), finite("y", y))

    def bounds(self, entity: int) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of its collider as that is now: turned, or ducking.

        With no collider, they are those of a point at its Position.
        """
        x, y, left, bottom, right, top = self._box_of(entity)
        return x + left, y + bottom, x + right, y + top

    def center(self, entity: int) -> Point:
        """The middle of its collider's `bounds`, or else of its sprite, or else its Position."""
        x, y, left, bottom, right, top = self._box_of(entity)
        held = self._tables.held[entity]
        sprite: Any = None if Collider._layout in held else held.get(Sprite._layout)
        if sprite is None:
            return x + (left + right) / 2, y + (bottom + top) / 2
        shown: Any = held.get(Animation._layout, sprite)
        dx, dy = sprite._middle(shown.image)
        if (slot := self._body(entity)).has & SPINS:
            dx, dy = turned(dx, dy, *cos_sin(self._bodies.columns["rotation"][slot.row].item()))
        return x + dx, y + dy

    def _box_of(self, entity: int) -> tuple[float, ...]:
        """Its Position, and its collider's bounds from there."""
        slot, pieces = self._body(entity), self._colliders.space().pieces
        place, shape = self._bodies.positions[slot.row].item(), self._bodies.columns["shape"]
        box = np.asarray(pieces)[shape[slot.row]].item()[:4] if slot.has & COLLIDER else (0.0,) * 4
        return place.real, place.imag, *box

    def _body(self, entity: int) -> BodySlot:
        if self._tables.changed:
            self._tables.sync_from_esper()
        slot = self._bodies.slot_of.get(entity)
        if slot is None or self._database.is_closed:
            self.get(entity, Position)  # Raises, naming what is missing.
        return self._bodies.slot_of[entity] if slot is None else slot


def _without_velocity(
    components: tuple[Any, ...], present: dict[type, Any]
) -> tuple[tuple[Any, ...], Point]:
    """The real components, with any that the Velocity needs, and its value."""
    held = present | {type(component): component for component in components}
    real = tuple(component for component in components if type(component) is not Velocity)
    position = next((each for each in held.values() if isinstance(each, Position)), None)
    if position is None or Static in held:
        raise ValueError("A Velocity needs a Position, and cannot go with Static.")
    if PrevPosition not in held and Kinematic not in held:
        real += (PrevPosition(*position),)
    return real, (held[Velocity].x, held[Velocity].y)
