"""What compiled code asks of Python while its loop runs. It calls each method here by name.

No row may move until the loop ends, since that code holds their addresses. So a despawn only hides
its entity until then, and Python that makes any other such change ends the loop with an error.
"""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_dino.ecs.compiled.lookups import Lookups
from ecs_dino.ecs.compiled.program import Program
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import SCALAR_CHECKS, Column
from ecs_dino.ecs.matching import NO_ENTITIES, is_in_shared_row
from ecs_dino.jit.calling import python_api
from ecs_dino.jit.user_code.access import Run, enum_codes
from ecs_dino.jit.user_code.uncompiled import result_of


class Host:
    """Serves one program in one world.

    Attributes:
        runs: The one row of `Run`.
        entities: Those that the loop visits.
        is_gone: Whether each of those has been despawned.
        resources: Those of the present call, by the place of their parameters.
        despawned: The entities that go when the loop ends, in order.
        note_writes: What to call after the loop's writes, if anything.
        is_shared: Whether Python and the loop have copies of any numbers to keep in step.
    """

    def __init__(self, world: Core, program: Program) -> None:
        self._world, self._program, self._translation = world, program, program.translation
        self.emit = world.emit
        self.lookups, self.runs = Lookups(world, self._translation.references), Run.zeros(1)
        names = Run.dtype.names or ()
        self._cells: dict[str, Any] = {name: self.runs[name].reshape(-1).data for name in names}
        self._at = self._cells["at"]
        self.runs[["api", "host", "lookups"]] = (
            *(python_api().ctypes.data, id(self), self.lookups.rows.ctypes.data),
        )
        asks = not program.world_methods.isdisjoint(world._compiled_methods)
        self._queries = world._query_server(self.runs) if asks else None
        self.entities, self.is_gone = NO_ENTITIES, np.zeros(0, bool)
        self.resources: dict[int, Any] = {}
        self.despawned: dict[int, None] = {}
        self._settable = [(n, view) for n, view in program.views.items() if view.settable]
        bodies = world._tables.shared.with_position  # type: ignore[union-attr]
        is_watched = any(field.is_watched for field in program.written)
        self.note_writes = bodies.note_moves if is_watched else None
        self.is_shared = bool(self._settable) or program.draws or program.reads_clock

    @property
    def entity(self) -> int:
        """The one that the loop has reached, or 0 if it is not about entities."""
        return int(self.entities[self._at[0]])

    def copy_in(self) -> None:
        """Give the loop the world's numbers. The resources' are copied with its arguments."""
        if self._program.reads_clock:
            self._cells["time"][0], self._cells["steps"][0] = self._world.time, self._world.steps
        if self._program.draws:
            if type(generator := self._world.random) is not random.Random:
                raise TypeError("Compiled code can draw only from a random.Random.")
            self._version, self.runs["random"], self._gauss = generator.getstate()

    def copy_out(self) -> None:
        if self._program.draws:
            words = tuple(self._cells["random"])
            self._world.random.setstate((self._version, words, self._gauss))
        for place, view in self._settable:
            view.write_back(self.resources[place])

    def carry_out_despawns(self) -> None:
        entities, self.despawned = self.despawned, {}
        if self._queries is not None:
            self._queries.reveal()
        self._world.despawn(*entities)

    # From here on, compiled code is the caller. These make the objects that it hands over.

    def reference(self, number: int) -> Any:
        return self._translation.references[number].value

    def world(self, number: int, address: int) -> Core:
        return self._world

    def resource(self, place: int, address: int) -> Any:
        return self.resources[place]

    def component(self, number: int, address: int) -> Any:
        kind, tables = self.reference(number), self._world._tables
        shared: Any = tables.shared
        table = shared.with_position if is_in_shared_row(kind) else tables.table(kind)
        if not 0 <= address - table.address < table.data.nbytes:
            table = shared.without_position
        slot = table.slots[(address - table.address) // table.data.itemsize]
        if issubclass(kind, DerivedComponent):
            return self._world.get(slot.entity, kind)
        return slot.components[kind._layout]

    def member(self, name: str, code: int) -> Any:
        kind = self._named(name)
        return {each: member for member, each in enum_codes(kind).items()}.get(code) or kind(code)

    def named_tuple(self, name: str, *values: Any) -> Any:
        return self._named(name)(*values)

    def _named(self, name: str) -> Any:
        if (kind := self._translation.named.get(name, type(None))) is type(None):
            raise TypeError(f"Compiled code cannot tell which class {name} is; rename one.")
        return kind

    def construction(self, kind: Any, arguments: Any, names: Any, values: Any) -> Any:
        return kind(*arguments, **dict(zip(names, values, strict=True)))

    attribute = staticmethod(getattr)

    # And these act for it.

    def find(self, number: int, entity: int) -> int:
        return self.lookups.find(number, entity, self.despawned)

    def get(self, number: int, entity: int) -> int:
        """For one that `find` lacks. It raises, unless the entity only awaits esper's deletion."""
        if entity in self.despawned:
            raise KeyError(f"Entity {entity} does not exist.")
        self._world.get(entity, kind := self.reference(number))
        return self.lookups.address_in(self._world._database.entities[entity], kind)

    def despawn(self, entity: int) -> None:
        world, hidden = self._world, self.despawned
        waiting = [entity] if entity not in hidden and world._database.exists(entity) else []
        while waiting:
            for each in waiting:
                self._hide(each)
            if not world._tables.watched:
                break
            waiting = [each for each in world._lifecycle.dependents(waiting) if each not in hidden]

    def _hide(self, entity: int) -> None:
        self.despawned[entity] = None
        self.lookups.hide(entity)
        if self._queries is not None:
            self._queries.hide(entity)
        if entity > self.entities.item(
            self._at[0]
        ):  # The loop has yet to reach it, if it ever does.
            place = self.entities.searchsorted(entity)
            if place < len(self.entities) and self.entities[place] == entity:
                self.is_gone[place] = True

    def assign(self, component: Any, name: str, value: Any) -> None:
        field = type(component)._fields[name]
        value = field.decode(value) if isinstance(field, Column) else value
        self._run_plainly(setattr, (component, name, value), name)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        if self.is_shared:
            self.copy_out()
        if self._queries is not None:
            self._queries.note_moves()
        elif self.note_writes:
            self.note_writes()
        try:
            result = self._run_plainly(function, arguments, function.__name__)
        finally:
            if self.is_shared:
                self.copy_in()
                self._program.resource_inputs(self.resources)
        if (kinds := result_of(function)) is not None or result is not None:
            self._keep_result(function.__name__, kinds, result)

    def _run_plainly(self, function: Callable[..., Any], arguments: Any, name: str) -> Any:
        database = self._world._database
        before = database.version, len(database.pending_delete)
        result = function(*arguments)
        if database.changed or before != (database.version, len(database.pending_delete)):
            raise RuntimeError(
                f"{name} spawned, despawned, added or removed while a compiled system was running. "
                "Have it note the entity, and do that once the system has returned."
            )
        self._cells["fresh_trees"][0] = 0
        return result

    def _keep_result(self, name: str, kinds: Any, result: Any) -> None:
        is_tuple = isinstance(kinds, tuple)
        if kinds is None or (
            is_tuple and not (isinstance(result, tuple) and len(result) == len(kinds))
        ):
            raise TypeError(f"{name} returned {result!r:.60}, unlike its annotation.")
        for n, (kind, value) in enumerate(zip(kinds, result) if is_tuple else [(kinds, result)]):  # noqa: B905
            if kind is float:
                self._cells["float_results"][n] = float(value)
            else:
                self._cells["int_results"][n] = SCALAR_CHECKS[kind](f"The result of {name}", value)
