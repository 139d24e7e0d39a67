"""The core of a World: entities, resources, events, and systems that run at a fixed step."""

import random
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar, overload

import esper

from ecs_dino._running import RUNNING
from ecs_dino.checks import integer, positive, whole
from ecs_dino.ecs.entities import Entities
from ecs_dino.ecs.events import EventLog, checked_kind
from ecs_dino.ecs.handlers import Handlers
from ecs_dino.ecs.randomness import Randomness
from ecs_dino.ecs.resources import Resource, Resources
from ecs_dino.ecs.schedule import Schedule, Timings
from ecs_dino.ecs.system import BaseSystem, check_systems, declared, places_of

_SPARE_EVENTS = 16  # Entries that the log may hold before old ones are looked for.
_Event = TypeVar("_Event")


class Core(Entities):
    # For compiled systems: the twins of a subclass's methods, and what serves those in one call.
    _compiled_methods: ClassVar[Mapping[str, Callable[..., Any]]] = {}

    def _query_server(self, runs: Any) -> Any:
        return None

    def __init__(
        self, systems: Iterable[esper.Processor] = (), dt: float = 1 / 60, seed: int = 0
    ) -> None:
        dt, seed = positive("dt", dt), integer("seed", seed)
        if not isinstance(systems, Iterable):
            raise TypeError(f"systems must be a list, such as physics_systems(), got {systems!r}.")
        self.systems = list(systems)
        check_systems(self.systems)
        super().__init__(dt)
        self._database.answer_with(self.query)
        self.steps, self.is_resimulating = 0, False
        self.timings: Timings = None
        self._resources = Resources()
        install = self._resources._install
        install(self._tables)
        self._randomness = install(Randomness(seed))
        self._log = install(EventLog())
        self._handlers = install(Handlers(self._log, self._database))
        self._schedule = install(Schedule(self._log, self._tables))
        self._is_stepping = False
        self._after_step: list[Callable[[], None]] = []
        self._bound_systems: dict[Any, Any] = {}  # What each `@system` keeps for this world.
        self._first_resources: list[type] | None = None
        self._adopt_systems()

    @property
    def resources(self) -> Resources:
        """One object for each type: `world.resources[Score] = Score()`.

        A game's own are in snapshots and hashes. The stages' `Pairs` and `Contacts` are here too.
        """
        return self._resources

    @property
    def random(self) -> random.Random:
        """A `random.Random` that snapshots cover. Draw from it to stay deterministic."""
        return self._randomness.generator

    @random.setter
    def random(self, generator: "random.Random") -> None:
        self._randomness.generator = generator

    @property
    def dt(self) -> float:
        """The length of a step, in seconds. It is fixed, since velocities are stored per step."""
        return self._dt

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return self.steps * self._dt

    def add_system(self, system: esper.Processor, *, before: Any = None, after: Any = None) -> None:
        """List a system `before` or `after` another, or else last.

        The other is a system, its class, or the name of either. If it is listed twice, `before`
        means the first and `after` the last.
        """
        check_systems([system])
        if before is not None and after is not None:
            raise TypeError("add_system takes before or after, not both.")
        place = len(self.systems) if before is None else places_of(before, self.systems)[0]
        place = place if after is None else places_of(after, self.systems)[-1] + 1
        self.systems.insert(place, system)
        self._adopt_systems()

    def step(self, n: int = 1) -> None:
        """Run every system `n` times, calling the event handlers after each step."""
        if n != 1 or type(n) is not int:
            n = whole("n", n)
        log = self._log
        with self._database:
            if self._is_stepping:
                raise RuntimeError("world.step() was called from inside a step of the same world.")
            first = log.window[1]
            if len(log.entries) > _SPARE_EVENTS:
                log.forget_before(min(first, self._schedule.oldest_unread()))
            if self._first_resources is None:
                self._starting_resources()
            outer, RUNNING.world, self._is_stepping = RUNNING.world, self, True
            try:
                for _ in range(n):
                    self._step_once()
                    while self._after_step:
                        log.window = first, log.end
                        self._after_step.pop(0)()
                        first = log.window[0]  # A load brings a log of its own.
            finally:
                self._after_step.clear()
                RUNNING.world, self._is_stepping, log.window = outer, False, (first, log.end)

    def _between_steps(self, action: Callable[[], None]) -> None:
        """Do it now, or else when this step and its handlers have ended."""
        if self._is_stepping:
            self._after_step.append(action)
        else:
            action()

    def _starting_resources(self) -> list[type]:
        """Those that the game had before it first stepped or loaded."""
        if self._first_resources is None:
            self._first_resources = list(self._resources)
        return self._first_resources

    def _step_once(self) -> None:
        schedule, added = self._schedule, self._database.processors
        if not schedule.is_planned([*self.systems, *added] if added else self.systems):
            self._adopt_systems()
            self._resources._list_hooks()
            schedule.plan(self.systems, added, self._resources)
        timings: Timings = None if self.timings is None else {}
        self._begin_step()
        schedule.run(schedule.listed, self._dt, self.steps + 1, timings)
        if self._database.pending_delete:
            self._delete_pending()
        if schedule.added:
            schedule.run(schedule.added, self._dt, self.steps + 1, timings)
        for end_step in self._resources._end_hooks:
            end_step(self)
        self.steps += 1
        if self._handlers.are_listening or timings is not None:
            self._call_handlers(timings)
        else:
            self._log.unheard = self._log.end
        if timings is not None and self.timings is not None:
            self.timings.update(timings)

    def _begin_step(self) -> None:
        if self._database.pending_delete or self._tables.changed:
            self._delete_pending()
        self._resources._empty_stage_data()
        for begin_step in self._resources._begin_hooks:
            begin_step(self)

    def _call_handlers(self, timings: Timings) -> None:
        began, log = time.perf_counter(), self._log
        log.window = log.unheard, log.end
        is_timed = timings is not None and self._handlers.are_listening
        self._handlers.dispatch()
        if timings is not None and (is_timed or "handlers" in (self.timings or ())):
            timings["handlers"] = time.perf_counter() - began

    def _adopt_systems(self) -> None:
        for system in self.systems:
            if isinstance(system, BaseSystem):
                system._home = self
                for kind in declared(system, "needs"):
                    if issubclass(kind, Resource) and kind not in self._resources:
                        self._resources[kind] = _made_for(system, kind)

    def _restored(self, *, is_recast: bool = True) -> None:
        """The last act of a restore or a load, which may have replaced systems or resources."""
        if is_recast or any(getattr(each, "_home", self) is not self for each in self.systems):
            self._adopt_systems()
        for after_restore in self._resources._restore_hooks:
            after_restore(self)

    def emit(self, event: Any) -> None:
        """Send any object to the handlers of its class, and to `events_of`.

        A string also goes by itself as a name, and an object with a `kind` by that.
        """
        if isinstance(event, type):
            raise TypeError(f"Got the class {event.__name__}; write emit({event.__name__}()).")
        self._log.emit(event)

    @overload
    def events_of(self, kind: type[_Event]) -> list[_Event]: ...
    @overload
    def events_of(self, kind: str) -> list[Any]: ...
    def events_of(self, kind: Any) -> list[Any]:
        """The events of a class or a name, in the order emitted.

        A system gets those since it last began, so it sees each once wherever it is in the list.
        A handler gets those of its step, and other code those of the last `step(n)` call.
        """
        return self._log.read(checked_kind(kind))

    def off(self, kind: type | str, handler: Callable[[Any], object]) -> None:
        """Stop calling a handler."""
        self._handlers.remove(kind, handler)

    def __getstate__(self) -> None:
        raise TypeError("A World cannot be copied or pickled; use snapshot() and restore().")


def _made_for(system: BaseSystem, kind: type[Resource]) -> Resource:
    try:
        return kind()
    except TypeError as error:
        name = kind.__name__
        error.add_note(f"{type(system).__name__} needs a {name}; give all its fields defaults.")
        raise
