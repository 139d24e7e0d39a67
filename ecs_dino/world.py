"""The World that games use: the ECS core, physics' resources, and short ways to reach them."""

import copy
import math
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import esper
import numpy as np
from numpy.typing import ArrayLike

# A load imports nothing, so these must be here for a save that holds their classes.
import ecs_dino.audio.sounds
import ecs_dino.components.level_part  # noqa: F401
from ecs_dino._checks import (
    ALL_LAYERS,
    Point,
    finite,
    integer,
    non_negative,
    point,
    point_array,
    positive,
    unknown,
)
from ecs_dino._garbage import without_collection
from ecs_dino.character.damage import hurt
from ecs_dino.character.events import CHARACTER_KINDS, CharacterEvent
from ecs_dino.components import (
    Collider,
    Kinematic,
    Parent,
    Position,
    PrevPosition,
    Spin,
    Static,
    Velocity,
)
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.world import Core
from ecs_dino.effects.pace import Pace
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.input import Input
from ecs_dino.jit.records import Array
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.physics.bodies.body import DYNAMIC, KINEMATIC
from ecs_dino.physics.bodies.columns import Bodies
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.bodies.table import KINDS, BodySlot
from ecs_dino.physics.collision.broad import sorted_pairs
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder
from ecs_dino.physics.collision.events import CONTACT_KINDS, ContactEvent, Touches, contact_arrays
from ecs_dino.physics.collision.pairing import Pairing
from ecs_dino.physics.dynamics.sleep import Sleep
from ecs_dino.physics.dynamics.solver import Solver
from ecs_dino.physics.joints.registry import Joints
from ecs_dino.physics.queries.queries import Hit, Queries, RayHits, Touching, checked_filter
from ecs_dino.state.hashing import digest_parts, state_hash
from ecs_dino.state.saves.loading import load
from ecs_dino.state.saves.saving import save
from ecs_dino.state.snapshot import Snapshot, restore, take_snapshot

_Handler = TypeVar("_Handler", bound=Callable[[Any], object])
_NO_STAGE_DATA = Pairs([]), Contacts([], [], [])
_KINDS = CONTACT_KINDS + CHARACTER_KINDS


class World(Core):
    """A simulation. Inside `with world:` and inside its systems, plain esper calls address it.

    Each query sees colliders where they are now, and takes three filters. `layers` is a mask that a
    collider's layer must match, `sensors` says whether those count, and `ignore` is an entity to
    leave out.

    Args:
        systems: Run in order on every step. Each is a `System` or any `esper.Processor`.
        dt: The length of a step, in seconds.
        seed: Seeds `random`.

    Attributes:
        systems: An ordinary list; change it at any time.
        input: Keys, mouse and gamepads, as named actions.
        steps: How many steps have run.
        timings: None, or a dict in which each step stores each system's seconds, by class name,
            and those of the event handlers as "handlers".
    """

    def __init__(
        self, systems: Iterable[esper.Processor] = (), dt: float = 1 / 60, seed: int = 0
    ) -> None:
        super().__init__(systems, dt, seed)
        self.input, self._pace = Input(), Pace()
        self._parents = self._tables.table(Parent)
        install = self.resources._install
        store = install(BodyStore())
        self._tables.shared = store
        self._bodies = install(store.placed)
        poses = install(Poses(self._bodies, self._tables.table(Spin)))
        joints = install(Joints(self._tables, self._bodies, poses, self._dt))
        colliders = install(Colliders(self._bodies, poses, joints))
        install(Pairing(colliders))
        finder = install(ContactFinder(colliders))
        self._touches = install(Touches(self.resources, self._dt))
        install(Solver(colliders, finder, install(Sleep(colliders, finder, self._touches))))
        self._queries = install(Queries(self._tables, colliders))
        for empty in _NO_STAGE_DATA:
            self.resources._install_empty(empty)

    def _begin_step(self) -> None:
        Core._begin_step(self)
        self.input._begin_step()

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
            try:
                self._set_velocity(self._body(entity), speed[0], speed[1])
            except (KeyError, ValueError):
                self.despawn(entity)
                raise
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

    def despawn(self, *entities: int) -> None:
        """Remove entities, and their children, at once. One that is already gone is passed over."""
        Core.despawn(self, *entities)
        while entities and self._parents.slots:
            links = self._parents.rows
            parents = links["entity_"]
            is_child = parents == entities[0] if len(entities) == 1 else np.isin(parents, entities)
            entities = tuple(filter(self.exists, sorted(links["entity"][is_child].tolist())))
            super().despawn(*entities)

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
            if isinstance(part, Stored) and part._is_built_in
            else copy.deepcopy(part)
            for part in components
            if not isinstance(part, Position)
        ]
        given = next((tuple(part) for part in components if type(part) is Velocity), None)
        if speeds is None and given is not None:
            speeds = np.tile(given, (len(places), 1))
        velocity = None if speeds is None else speeds[0]
        entities = [self.spawn(Position(*places[0]), *pattern, velocity=velocity)]
        if len(places) > 1:
            entities += self._replicate(entities[0], len(places) - 1)
        self._bodies.place(entities, places, speeds, self._dt)
        return entities

    def velocity(self, entity: int) -> Point:
        """In px/s. A character's leaves out the platform that carries it."""
        slot = self._body(entity)
        if KINDS[slot.has] == KINEMATIC:
            kinematic = self.get(entity, Kinematic)
            return kinematic.vx, kinematic.vy
        is_dynamic = KINDS[slot.has] == DYNAMIC
        return self._bodies.velocity(slot, self._dt) if is_dynamic else (0.0, 0.0)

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

    def hurt(
        self, victim: int, amount: float = 1.0, *,
        by: int | None = None, knock_back: float = 0.0, stun: float | None = None,
    ) -> bool:  # fmt: skip
        """Deal damage as a touch of `Damage` does, with the same events. True if it was dealt.

        Args:
            victim: It is spared if it has no Health, is dead or recovering, or is on `by`'s Team.
            amount: The points to take.
            by: Who did it.
            knock_back: The speed at which it is thrown away from `by`, in px/s.
            stun: Seconds for which it cannot steer: by default 0.25 with a knock-back, else 0.
        """
        return hurt(self, self._require(victim), amount, by, knock_back, stun)

    def is_asleep(self, entity: int) -> bool:
        """Whether a body sleeps, which it can only do under `physics_systems(sleep=True)`."""
        return bool(self._bodies.columns["rest"][self._body(entity).row] < 0)

    def teleport(self, entity: int, x: float, y: float) -> None:
        """Move an entity without changing its velocity or touching anything on the way."""
        self._bodies.teleport(self._body(entity), finite("x", x), finite("y", y))

    def hit_stop(self, seconds: float) -> None:
        """Freeze the game for so many real seconds, once this step ends. Presses wait for it."""
        self._pace.stopped_for = max(self._pace.stopped_for, non_negative("seconds", seconds))

    def slow_motion(self, speed: float, seconds: float) -> None:
        """Run the game at a share of its speed for so many real seconds. It changes no result."""
        slowed = positive("speed", speed), non_negative("seconds", seconds)
        self._pace.speed, self._pace.slowed_for = slowed

    def _body(self, entity: int) -> BodySlot:
        if self._tables.changed:
            self._tables.catch_up()
        slot = self._bodies.slot_of.get(entity)
        if slot is None or self._database.is_closed:
            self.get(entity, Position)  # Raises, naming what is missing.
        return self._bodies.slot_of[entity] if slot is None else slot

    @property
    def events(self) -> list[ContactEvent]:
        """`events_of(ContactEvent)`: step by step, exits before enters.

        A system gets this step's if it runs after resolution, and else the last step's.
        """
        return self._log.read(ContactEvent)

    @property
    def character_events(self) -> list[CharacterEvent]:
        """`events_of(CharacterEvent)`: jumps, landings, crushes and damage."""
        return self._log.read(CharacterEvent)

    def events_between(
        self, first: type | int | None, second: type | int | None, kind: str = "enter"
    ) -> tuple[Array, Array, Array]:
        """The fast twin of `events`, as arrays: `bullets, enemies, normals = ...`.

        Args:
            first: A component type that the entity has now, an entity, or None for anything.
            second: Likewise, for the other entity. Each normal points from it to the first.
            kind: "enter" or "exit".
        """
        if kind not in CONTACT_KINDS:
            raise unknown("contact event", kind, CONTACT_KINDS)
        entries = self._log.between(*self._log.window)
        return contact_arrays(entries, kind, self._filter(first), self._filter(second))

    def _filter(self, wanted: type | int | None) -> Callable[[Array], Array]:
        if wanted is None:
            return lambda entities: np.ones(len(entities), bool)
        is_type = isinstance(wanted, type)
        members = self._database.members(wanted) if is_type else {integer("An entity", wanted)}  # type: ignore[arg-type]
        return lambda entities: np.fromiter(map(members.__contains__, entities.tolist()), bool)

    def report_contacts(self) -> None:
        """Update `touching` and emit the contact events now, and not at the end of the step.

        A system that resolves contacts calls this last, so that later systems see its results.
        """
        if not self._is_stepping:
            raise RuntimeError("Call world.report_contacts() from a system.")
        if self._tables.changed:
            self._tables.catch_up()
        self._touches.report()

    def touching(self, entity: int) -> list[int]:
        """The entities that this one has entered and not yet exited, in id order."""
        return self._touches.of(entity)

    def contacts(self) -> list[Touching]:
        """Every pair that has entered and not yet exited, measured where it is now."""
        return self._queries.measure(sorted_pairs(self._touches.rows["key"]))

    def on(
        self, kind: type | str, handler: _Handler, *, between: tuple[Any, Any] | None = None
    ) -> _Handler:
        """Call `handler(event)` after each step for each event of a kind. It may spawn and despawn.

        Args:
            kind: A class of event, or a name: the `kind` of a `ContactEvent` or a `CharacterEvent`,
                or one that the game emits.
            handler: Held strongly, so a lambda works.
            between: Two filters, each an entity, a component type or None for anything. The
                first selects `event.a` (or `entity`) and the second `event.b` (or `other`).
        """
        if isinstance(kind, str) and kind not in _KINDS and _stem(kind) in map(_stem, _KINDS):
            raise unknown("event", kind, _KINDS)
        return super().on(kind, handler, between=between)

    def query_point(
        self, xy: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider holds or touches a point, in id order."""
        return self._queries.at_point(point("xy", xy), checked_filter(layers, sensors, ignore))

    def query_region(
        self, corner: Point, opposite: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps the box between two corners, in id order."""
        corners = point("corner", corner), point("opposite", opposite)
        return self._queries.in_region(*corners, checked_filter(layers, sensors, ignore))

    def query_shape(
        self, shape: Shape, xy: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps `shape` placed at `xy`, in id order."""
        baked, xy = checked_shape("shape", shape)._baked, point("xy", xy)
        return self._queries.overlapping(baked, xy, checked_filter(layers, sensors, ignore))

    def nearest(
        self, xy: Point, max_distance: float = math.inf, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The collider whose surface is closest to a point, if one is within `max_distance`."""
        xy, wanted = point("xy", xy), checked_filter(layers, sensors, ignore)
        return self._queries.nearest(xy, max_distance, wanted)

    def raycast(
        self, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The first collider on the segment from `start` to `end`."""
        hits = self._queries.cast(start, end, checked_filter(layers, sensors, ignore))
        return hits[0] if hits else None

    def raycast_all(
        self, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> list[Hit]:  # fmt: skip
        """Every collider on the segment, nearest first."""
        return self._queries.cast(start, end, checked_filter(layers, sensors, ignore), every=True)

    def raycast_many(
        self, starts: ArrayLike, ends: ArrayLike, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> RayHits:  # fmt: skip
        """`raycast` for (n, 2) arrays of starts and ends."""
        paths = point_array("starts", starts), point_array("ends", ends)
        return self._queries.cast_rays(*paths, checked_filter(layers, sensors, ignore))

    def shape_cast(
        self, shape: Shape, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The first collider that `shape` meets as it moves from `start` to `end`."""
        baked = checked_shape("shape", shape)._baked
        hits = self._queries.cast(start, end, checked_filter(layers, sensors, ignore), baked)
        return hits[0] if hits else None

    def state_hash(self) -> str:
        """A digest of the simulation: equal for equal runs, in any process."""
        return state_hash(digest_parts(self))

    def snapshot(self) -> Snapshot:
        """A copy of the simulation in memory, for `restore`."""
        with without_collection():  # It makes many objects, and no garbage.
            return take_snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of one with the same systems. It stays usable."""
        restore(self, snapshot)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game, with its art, to a file. The old file stays until the new one is whole.

        From a system or a handler, it happens when that step ends.

        Raises:
            TypeError: Something is not data, such as a function in a component.
        """
        save(self, path)

    def load(self, path: str | os.PathLike[str], *, dropped: Iterable[str] = ()) -> None:
        """Become the game that `save` wrote, in any process, from a world with the same systems.

        From a system or a handler, the file is checked at once and loaded when that step ends.

        Args:
            path: The file.
            dropped: The names of components, resources and systems that the game no longer has.

        Raises:
            FileNotFoundError: There is no such file.
            BadFile: It is damaged, foreign or newer, or does not fit. The world is as it was.
        """
        load(self, path, dropped, World(dt=self.dt))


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


def _stem(name: str) -> str:
    """A game may name its own events, but "entered" or "Jump" is a slip for one of ours."""
    return re.sub("(ed|ing|s)$", "", name.lower())
