"""Calls a compiled system in one world, and keeps its arguments from step to step."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ecs_dino.ecs.compiled.host import Host
from ecs_dino.ecs.compiled.program import Program
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.matching import Match, Types
from ecs_dino.ecs.parameters import Parameter, Role
from ecs_dino.jit.compiled_function import has_compiler

_ONCE = np.frombuffer(bytes(8), np.int64)  # The entities of a function that takes no component.
_MANY_REBUILDS = 3


class Programs:
    """Those of one function: a world's resources may hold other types than another's."""

    def __init__(self, function: Callable[..., None], parameters: list[Parameter]) -> None:
        self._function, self.parameters = function, parameters
        self.known: list[Program] = []
        self._rebuilds = 0

    def suiting(self, world: Core, resources: dict[int, Any]) -> Program:
        if has_compiler():  # One that failed may have lacked an attribute that is there now.
            self.known = [program for program in self.known if program.loop.load()]
        for program in self.known:
            if changed := program.translation.what_changed():
                self._note_rebuild(changed)
                break
            if program.resource_inputs(resources) is not None:
                return program
        self.known.append(Program(self._function, self.parameters, world, resources))
        return self.known[-1]

    def _note_rebuild(self, changed: str) -> None:
        self.known, self._rebuilds = [], self._rebuilds + 1
        if self._rebuilds == _MANY_REBUILDS:
            warnings.warn(
                f"{self._function.__name__} is compiled again each time that {changed} changes. "
                "Keep that in a resource.",
                stacklevel=2,
            )


class Runner:
    def __init__(self, programs: Programs, world: Core, kinds: Types, without: Types) -> None:
        self._programs, self._world, self._database = programs, world, world._database
        self._kinds, self._without = kinds, without
        self._takes = [
            (place, kind if role is Role.RESOURCE else None)
            for place, (_, role, kind) in enumerate(programs.parameters)
            if role in (Role.RESOURCE, Role.SELF)
        ]
        self._program: Any = None
        self._hosts: dict[Program, Host] = {}
        self._match: Match | None = None
        self._matched_at, self._is_idle = -1, False
        self._owner: Any = None
        self._watched: list[tuple[Callable[[], Any], Any]] = []  # While each gives its object,
        self._call: Callable[[], None] | None = None  # this is the loop with its arguments.
        self._dt, self._inputs = 0.0, list[Any]()
        self._tables: Any = None

    def program(self, owner: Any) -> Program:
        """The one that it would run now."""
        return self._programs.suiting(self._world, self._resources(owner))

    def run(self, owner: Any, dt: float) -> bool:
        """False if Python must run it: its code is not in a built game, or a row is missing."""
        database = self._database
        if self._matched_at != database.version or database.changed or database.pending_delete:
            self._rematch()
        if self._is_idle:
            return True
        if owner is not self._owner or dt != self._dt:
            self._call = None
        for current, before in self._watched:
            if current() is not before:
                self._call = None
        if self._call is None:
            if not self._prepare(owner, float(dt)):
                return False
            if self._call is None:
                return self._is_idle
        host = self._host
        if host.is_shared:
            host.copy_in()
        try:
            self._call()
        except Exception as raised:
            error = self._program.as_python_would(raised, float(host.runs["refused"][0]))
            if host.entity:
                error.add_note(f"For entity {host.entity}.")
            raise error from error.__cause__
        finally:
            if host.is_shared:
                host.copy_out()
            if host.note_writes:
                host.note_writes()
            if host.despawned:
                host.carry_out_despawns()
        return True

    def _prepare(self, owner: Any, dt: float) -> bool:
        """Work out the loop's inputs, and how to tell quickly that they still hold."""
        program, resources, self._owner = self._program, self._resources(owner), None
        if (
            program is None
            or (inputs := program.resource_inputs(resources)) is None
            or program.translation.what_changed()
        ):
            return self._choose(resources) and self._prepare(owner, dt)
        self._host.resources, self._inputs, self._dt = resources, inputs, dt
        if (getters := program.getters(resources)) is not None:
            lookup = self._world._resources.__getitem__
            getters += [partial(lookup, kind) for _, kind in self._takes if kind]
            self._owner, self._watched = owner, [(each, each()) for each in getters]
        self._bind()
        return True

    def _bind(self) -> None:
        host, self._call = self._host, None
        if self._tables is not None:
            first = host.runs, host.entities, host.is_gone, self._dt
            self._call = partial(self._program.loop.__call__, *first, *self._tables, *self._inputs)

    def _resources(self, owner: Any) -> dict[int, Any]:
        found = {}
        for place, kind in self._takes:
            found[place] = owner if kind is None else self._world._resources[kind]
        return found

    def _choose(self, resources: dict[int, Any]) -> bool:
        program = self._programs.suiting(self._world, resources)
        if not program.loop.load():
            if not has_compiler():
                return False
            program.loop.prepare()
        if program not in self._hosts:
            self._hosts[program] = Host(self._world, program)
        self._program, self._host, self._match = program, self._hosts[program], None
        self._tables = None
        self._rematch()
        return True

    def _rematch(self) -> None:
        self._world._tables.sync_from_esper()
        if self._program is None:
            return
        host, database = self._host, self._database
        if not self._kinds:
            if self._tables is None:
                host.entities, host.is_gone, self._tables = _ONCE, np.zeros(1, bool), []
        elif (match := self._world._matcher.match(self._kinds, self._without)) is not self._match:
            self._match, host.entities = match, match.entities
            self._is_idle = not len(match.entities)
            host.is_gone = np.zeros(len(match.entities), bool)
            self._find_tables(match)
        else:
            for table, data in self._arrays:
                if table.data is not data:  # An array can grow while the match holds.
                    self._find_tables(match)
        host.lookups.forget_what_changed()
        self._matched_at = database.version

    def _find_tables(self, match: Match) -> None:
        """None if an entity with no Position keeps an Acceleration, say, outside the bodies."""
        self._tables, self._arrays = None, list[tuple[Any, Any]]()
        if not self._is_idle and match.is_in_rows:
            self._tables = []
            for part in map(match.parts.__getitem__, self._program.table_parts):
                self._tables += part.table.data, part.rows
                self._arrays.append((part.table, part.table.data))
        self._bind()
