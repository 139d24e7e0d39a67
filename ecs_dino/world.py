"""The World: entities, an ordered list of systems, and a fixed step."""

import copy
import random
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import esper
from numpy.typing import ArrayLike

from ecs_dino._checks import Point, finite, integer, point, point_array, positive, whole
from ecs_dino.components import Kinematic, Position
from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.events import (
    CharacterEvent,
    ContactEvent,
    Step,
    Subscription,
    dispatch,
)
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.system import System, check_order, check_systems
from ecs_dino.input import Input
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import DYNAMIC, KINEMATIC, POSITION
from ecs_dino.physics.bodies.columns import Bodies
from ecs_dino.physics.bodies.table import KINDS, BodySlot
from ecs_dino.physics.collision.broad import entities_of, sorted_pairs
from ecs_dino.physics.queries.queries import Queries, Touching
from ecs_dino.state.hashing import digest_parts, state_hash
from ecs_dino.state.snapshot import Snapshot, restore, take_snapshot

_Handler = TypeVar("_Handler", bound=Callable[[Any], object])


class World(Queries):
    """A simulation. Inside `with world:` and inside its systems, plain esper calls address it.

    Args:
        systems: Run in order on every step. Each is a `System` or any `esper.Processor`.
        dt: The length of a step, in seconds.
        seed: Seeds `random`.

    Attributes:
        systems: An ordinary list; change it at any time.
        random: A `random.Random` that snapshots cover. Draw from it to stay deterministic.
        input: Keys, mouse and gamepads, as named actions.
        steps: How many steps have run.
        timings: None, or a dict in which each step stores each system's seconds, by class name.
    """

    def __init__(
        self, systems: Iterable[esper.Processor] = (), dt: float = 1 / 60, seed: int = 0
    ) -> None:
        self._dt = positive("dt", dt)
        self.random = random.Random(integer("seed", seed))
        if not isinstance(systems, Iterable):
            raise TypeError(f"systems must be a list, such as physics_systems(), got {systems!r}.")
        self.systems = list(systems)
        check_systems(self.systems)
        super().__init__()
        self.input = Input()
        self.steps = 0
        self.timings: dict[str, float] | None = None
        self._subscriptions: list[Subscription] = []
        self._checked: list[esper.Processor] | None = None
        self._stepping = False
        self._log: list[Step] = []  # The steps of the last call to `step` that had events.
        self._current = self._previous = Step()
        self._compared = False
        self._adopt_systems()

    @property
    def dt(self) -> float:
        """The length of a step, in seconds. It is fixed, since velocities are stored per step."""
        return self._dt

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self.steps * self._dt

    @property
    def bodies(self) -> Bodies:
        """Positions and accelerations as numpy columns."""
        return Bodies(self._store, self._synced)

    def columns(self, component_type: type) -> Array:
        """A writable structured array of every `Character`, `Intent` or other built-in table.

        It has an `entity` field and one for each number of the component. As with `bodies`,
        read it again after adding or removing entities.
        """
        if not issubclass(component_type, Stored) or component_type._layout.in_body:
            raise TypeError(f"{component_type.__name__} has no table of its own; see world.bodies.")
        return self._synced().rows(component_type)

    def spawn(self, *components: Any, velocity: Point | None = None) -> int:
        """Create an entity with these components, moving at `velocity`, and return its id."""
        speed = None if velocity is None else point("velocity", velocity)
        with self:
            entity = self._spawn(components)
            if speed is not None:
                try:
                    self._set_velocity(self._body(entity), *speed)
                except (KeyError, ValueError):
                    self.despawn(entity)
                    raise
        return entity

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
            copy.copy(part) if isinstance(part, Stored) else copy.deepcopy(part)
            for part in components
            if not isinstance(part, Position)
        ]
        with self:
            velocity = None if speeds is None else speeds[0]
            first = self.spawn(Position(*places[0]), *pattern, velocity=velocity)
            entities = [
                first,
                *(self._replicate(first, len(places) - 1) if len(places) > 1 else []),
            ]
        self._store.bodies.place(
            [self._store.slots[e].row for e in entities], places, speeds, self._dt
        )
        return entities

    def velocity(self, entity: int) -> Point:
        """In px/s. A character's leaves out the platform that carries it."""
        slot = self._placed(entity)
        if KINDS[slot.has] == KINEMATIC:
            kinematic = self.get(entity, Kinematic)
            return kinematic.vx, kinematic.vy
        is_dynamic = KINDS[slot.has] == DYNAMIC
        return self._store.bodies.velocity(slot, self._dt) if is_dynamic else (0.0, 0.0)

    def set_velocity(self, entity: int, vx: float, vy: float) -> None:
        """Set a dynamic or kinematic body's velocity, in px/s."""
        vx, vy = finite("vx", vx), finite("vy", vy)
        self._set_velocity(self._placed(entity), vx, vy)

    def _set_velocity(self, slot: BodySlot, vx: float, vy: float) -> None:
        if KINDS[slot.has] == DYNAMIC:
            self._store.bodies.set_velocity(slot, vx, vy, self._dt)
        elif KINDS[slot.has] == KINEMATIC:
            kinematic = self.get(slot.entity, Kinematic)
            kinematic.vx, kinematic.vy = vx, vy
        else:
            raise ValueError(
                f"Entity {slot.entity} cannot have a velocity: it is Static, or has neither "
                "PrevPosition nor Kinematic."
            )

    def teleport(self, entity: int, x: float, y: float) -> None:
        """Move an entity without changing its velocity or touching anything on the way."""
        self._store.bodies.teleport(self._placed(entity), finite("x", x), finite("y", y))

    def _placed(self, entity: int) -> BodySlot:
        self._synced()
        return self._body(entity)

    def _body(self, entity: int) -> BodySlot:
        slot = self._store.slots.get(entity)
        if slot is None or not slot.has & POSITION:
            self.get(entity, Position)  # Raises, naming what is missing.
        assert slot is not None
        return slot

    def step(self, n: int = 1) -> None:
        """Run every system `n` times, calling the event handlers after each step."""
        n = whole("n", n)
        if self._stepping:
            raise RuntimeError("world.step() was called from inside a step of the same world.")
        outer, System._running, self._stepping = System._running, self, True
        self._log = []
        try:
            with self:
                for _ in range(n):
                    self._step_once()
        finally:
            System._running, self._stepping = outer, False

    def _step_once(self) -> None:
        if self.systems != self._checked:
            check_systems(self.systems)
            check_order(self.systems)
            self._adopt_systems()
            self._checked = list(self.systems)
        esper_bridge.clear_dead_entities()
        self._sync()
        self._physics.begin_step()
        self.input._begin_step()
        self._previous, self._current, self._compared = self._current, Step(), False
        self._run(self._checked or [])
        esper_bridge.clear_dead_entities()
        try:
            esper.process(self._dt)
        except Exception as error:
            error.add_note(f"In {_processor_name(error)}, at step {self.steps + 1}.")
            raise
        self._sync()
        if not self._compared and (self._physics.touches_are_due or len(self._physics.touches)):
            self._compare_touches()
        self.steps += 1
        if self._current.contact_arrays or self._current.character_arrays:
            self._log.append(self._current)
            if self._subscriptions:
                dispatch(self._current, self._subscriptions)

    def _run(self, systems: list[esper.Processor]) -> None:
        timings, dt = self.timings, self._dt
        for system in systems:
            began = 0.0 if timings is None else time.perf_counter()
            try:
                system.process(dt)
                self._sync()
            except Exception as error:
                error.add_note(f"In {type(system).__name__}, at step {self.steps + 1}.")
                raise
            if timings is not None:
                timings[type(system).__name__] = time.perf_counter() - began

    def _adopt_systems(self) -> None:
        for system in self.systems:
            if isinstance(system, System):
                system.world = self

    def _compare_touches(self) -> None:
        self._compared = True
        for kind, touches in zip(("exit", "enter"), self._physics.compare_touches(), strict=True):
            if len(touches):
                self._current.contact_arrays.append((kind, touches.copy()))

    def _report(self, character_events: Array) -> None:
        """Log rows of an index into CHARACTER_KINDS, an entity, and another or 0."""
        if len(character_events):
            self._current.character_arrays.append(character_events.copy())

    def _readable_steps(self) -> list[Step]:
        if not self._stepping:
            return self._log
        return [self._current if self._compared else self._previous]

    @property
    def events(self) -> list[ContactEvent]:
        """The contact events of the last `step(n)` call: step by step, exits before enters.

        A system sees one step's events, so it sees each once: this step's if it runs after
        resolution, and else the last step's.
        """
        return [event for step in self._readable_steps() for event in step.contacts()]

    @property
    def character_events(self) -> list[CharacterEvent]:
        """As `events`, for jumps, landings, crushes and damage. Read them from a last system."""
        return [event for step in self._readable_steps() for event in step.characters()]

    def touching(self, entity: int) -> list[int]:
        """The entities that this one has entered and not yet exited, in id order."""
        a, b = entities_of(self._physics.touches["key"])
        return sorted([*b[a == entity].tolist(), *a[b == entity].tolist()])

    def contacts(self) -> list[Touching]:
        """Every pair that has entered and not yet exited, measured where it is now."""
        return self._measure(sorted_pairs(self._physics.touches["key"]))

    def on(
        self, kind: str, handler: _Handler, *, between: tuple[Any, Any] | None = None
    ) -> _Handler:
        """Call `handler(event)` after each step for each event of a kind. It may spawn and despawn.

        Args:
            kind: That of a `ContactEvent` or a `CharacterEvent`.
            handler: Held strongly, so a lambda works.
            between: Two filters, each an entity, a component type or None for anything. The
                first selects `event.a` (or `entity`) and the second `event.b` (or `other`).
        """
        self._subscriptions.append(Subscription(kind, handler, between))
        return handler

    def off(self, kind: str, handler: Callable[[Any], object]) -> None:
        """Stop calling a handler."""
        self._subscriptions[:] = [
            entry for entry in self._subscriptions if (entry.kind, entry.handler) != (kind, handler)
        ]

    def state_hash(self) -> str:
        """A digest of the simulation: equal for equal runs, in any process."""
        return state_hash(digest_parts(self))

    def snapshot(self) -> Snapshot:
        """A copy of the simulation in memory, for `restore`."""
        return take_snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of one with the same systems. It stays usable."""
        restore(self, snapshot)

    def __getstate__(self) -> None:
        raise TypeError("A World cannot be copied or pickled; use snapshot() and restore().")


def _processor_name(error: Exception) -> str:
    """The class whose `process` esper was running."""
    trace = error.__traceback__
    while trace is not None:
        owner = trace.tb_frame.f_locals.get("self")
        if isinstance(owner, esper.Processor):
            return type(owner).__name__
        trace = trace.tb_next
    return "a processor added with esper.add_processor"
