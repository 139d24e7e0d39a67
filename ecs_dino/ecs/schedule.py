"""Running a world's systems in order."""

import operator
import time
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from ecs_dino.ecs.events import EventLog
from ecs_dino.ecs.resources import EngineResource, Shallow
from ecs_dino.ecs.system import check_order, check_systems
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.deferred import signature

Timings = dict[str, float] | None
_Place = tuple[type, int]  # A class of system, and how many of that class come before this one.


@dataclass(slots=True)
class Stage:
    """A system in its place."""

    system: Any
    place: _Place
    takes_dt: bool
    has_read: int = 0  # The end of the event log when it last began. It reads on from there.


class Schedule(EngineResource):
    """The stages of a step: the world's list, and then those added with `esper.add_processor`.

    Attributes:
        stand_in: The system that `run_system` put in the list's place for the last step, if any.
    """

    def __init__(self, log: EventLog, tables: Tables) -> None:
        self._log, self._tables = log, tables
        self.listed: list[Stage] = []
        self.added: list[Stage] = []
        self.stand_in: Any = None
        self._systems: list[Any] | None = None
        self._has_read: dict[_Place, int] = {}
        # The end of the event log when the last step began, and when its last system ended.
        self._began = self._ended = 0

    def is_planned(self, systems: Sequence[Any]) -> bool:
        planned = self._systems
        if planned is None or len(planned) != len(systems):
            return False
        return all(map(operator.is_, planned, systems))

    def plan(self, listed: Sequence[Any], added: Sequence[Any], resources: Container[type]) -> None:
        check_systems(listed)
        check_order(listed, resources)
        systems, counts, stages = [*listed, *added], Counter[type](), []
        for system in systems:
            stages.append(Stage(system, (type(system), counts[type(system)]), _takes_dt(system)))
            counts[type(system)] += 1
        known = self._positions()
        # A newcomer reads on from where the system after it does.
        position = self._ended if any(stage.place in known for stage in stages) else self._began
        for stage in reversed(stages):
            stage.has_read = position = known.get(stage.place, position)
        self.listed, self.added = stages[: len(listed)], stages[len(listed) :]
        self._systems, self._has_read = systems, {}

    def run(self, stages: list[Stage], dt: float, step: int, timings: Timings) -> None:
        log, tables, changed = self._log, self._tables, self._tables.changed
        for stage in stages:
            began = 0.0 if timings is None else time.perf_counter()
            log.window, stage.has_read = (stage.has_read, log.end), log.end
            try:
                if stage.takes_dt:
                    stage.system.process(dt)
                else:
                    stage.system.process()
                if changed:
                    tables.sync_from_esper()
            except Exception as error:
                error.add_note(f"In {type(stage.system).__name__}, at step {step}.")
                raise
            if timings is not None:
                name = type(stage.system).__name__
                timings[name] = timings.get(name, 0.0) + time.perf_counter() - began

    def begin_step(self, world: object) -> None:
        self._began, self.stand_in = self._log.unheard, None

    def end_step(self, world: object) -> None:
        self._ended = self._log.end

    def oldest_unread(self) -> int:
        positions = [stage.has_read for stage in (*self.listed, *self.added)]
        return min(self._began, self._ended, *positions, *self._has_read.values())

    def _positions(self) -> dict[_Place, int]:
        return self._has_read | {stage.place: stage.has_read for stage in self.listed + self.added}

    def save(self) -> tuple[Any, ...]:
        return Shallow(self._positions()), self._began, self._ended

    def restore(self, saved: tuple[Any, ...]) -> None:
        positions, self._began, self._ended = saved
        stages = self.listed + self.added
        if [stage.place for stage in stages] == list(
            positions
        ):  # Planning takes several steps' time.
            for stage, position in zip(stages, positions.values(), strict=True):
                stage.has_read = position
        else:
            self._has_read, self._systems, self.listed, self.added = dict(positions), None, [], []


def _takes_dt(system: Any) -> bool:
    """esper's own examples write `process(self)`."""
    try:
        parameters = signature(system.process).parameters.values()
    except ValueError:  # A built-in function, which has no signature.
        return True
    return any(each.kind not in (each.KEYWORD_ONLY, each.VAR_KEYWORD) for each in parameters)
