"""Keeping a simulation in memory and going back to it.

A restore writes into the objects that the world had, so references that the game holds stay live.
"""

import collections
import contextlib
import copy
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.resources import Shallow
from ecs_dino.state.census import Census, Roll, are_same
from ecs_dino.state.forms import PLAIN, is_presentation, not_data
from ecs_dino.state.graph import Graph, StandIn, Twins, kind_of
from ecs_dino.state.population import DECORATIONS, SIMULATION, Population, is_twinned
from ecs_dino.state.scope import is_simulated, objects_of, place_of


class Snapshot:
    """The state of a world at one step. Only `World.restore` reads it."""

    __slots__ = (
        *("_clock", "_decorations", "_engine", "_fixtures", "_graph", "_next_id"),
        *("_pending_delete", "_population", "_resources", "_systems"),
    )

    def _take(self, world: Core) -> None:
        _require_between_steps(world, "snapshot")
        census, database = world.resources[Census], world._database
        (roll, self._decorations), cast = census.take(world), census.cast(world)
        self._fixtures, self._systems = cast.fixtures, cast.names
        self._clock, self._next_id = (world.steps, world.dt), database.ids.upcoming
        self._pending_delete = set(filter(is_simulated, database.pending_delete))
        self._population = Population(world, roll, SIMULATION)
        self._resources = world.resources._own()
        roots = [*roll.walked, *self._resources.values(), *cast.simulated]
        self._engine = {
            kind: _copied(part.save(), None, roots) for kind, part in world.resources._with_state
        }
        outside = cast.outside | self._decorations.ids
        try:
            self._graph = Graph(roots, outside, self._kept())
        except (TypeError, RecursionError) as error:
            raise not_data(_culprit(world, outside, [*self._kept()]), error) from None

    def _kept(self) -> Iterator[Any]:
        """What is never copied as a part of something else."""
        return chain(
            self._fixtures.values(), self._population.roll.parts(), self._decorations.parts()
        )

    def _put_into(self, world: Core) -> None:
        cast = world.resources[Census].cast(world)
        here, there = (cast.names, world.dt), (self._systems, self._clock[1])
        if here != there:
            raise ValueError(
                f"The snapshot has the systems and dt {there}, but this world has {here}."
            )
        world._delete_pending()
        twins, population = Twins(), self._population
        if cast.fixtures is not self._fixtures:
            self._match(world, cast.fixtures, twins)
        self._graph.make_twins(twins, self._kept())
        changed = population.changed(world, twins)
        population.make_room(world, changed, twins)
        self._graph.put(twins)
        is_recast = self._put_resources(world, twins) or bool(twins)
        twin_of = twins.of if twins else None
        population.put_back(world, changed, twins)
        world._database.ids.upcoming, world.steps = self._next_id, self._clock[0]
        world._database.pending_delete.update(self._pending_delete)
        for kind, resource in world.resources._with_state:
            resource.restore(_copied(self._engine[kind], twin_of, []))
        world._restored(is_recast=is_recast)

    def _match(self, world: Core, fixtures: dict[str, Any], twins: Twins) -> None:
        for name, then in self._fixtures.items():
            if fixtures.get(name, then) is not then:
                twins[id(then)] = fixtures[name]
        twins.is_foreign = bool(self._fixtures["world 0"] is not world)
        if twins.is_foreign:
            self._population.match(world, twins)
            for entity, record in self._decorations.records.items():
                for kind, part in record.parts.items():
                    live = world._database.entities.get(entity, {}).get(kind)
                    if is_twinned(part):
                        twins.setdefault(
                            id(part), live if type(live) is type(part) else copy.copy(part)
                        )
            for kind, part in self._resources.items():
                if is_twinned(part) and type(live := world.resources.get(kind)) is kind_of(part):
                    twins.setdefault(id(part), live)

    def _put_resources(self, world: Core, twins: Twins) -> bool:
        """Returns whether any has come or gone."""
        now, then = world.resources._own(), self._resources
        wanted = twins.within(then) if twins else then
        world.resources._empty_stage_data()
        if are_same(now.values(), wanted.values()) and now.keys() == wanted.keys():
            return False
        wanted = wanted | {kind: part for kind, part in now.items() if is_presentation(part)}
        for kind in now:
            del world.resources[kind]
        world.resources.update(wanted)
        return True

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """It refers to a world's own objects, which have changed since. Stand-ins replace them."""
        twins = Twins(
            {id(each): StandIn(_if_named(type(each))) for each in self._fixtures.values()}
        )
        state = {name: getattr(self, name) for name in self.__slots__}
        for record in self._population.roll.records.values():
            for kind in record.settled:
                twins[id(record.parts[kind])] = StandIn(kind_of(record.parts[kind]))
        state["_graph"] = self._graph.detached(twins, self._kept())
        state["_population"], state["_decorations"] = self._population.detached(twins), Roll({})
        state["_fixtures"], state["_resources"] = map(
            twins.within, (self._fixtures, self._resources)
        )
        state["_engine"] = {
            kind: _copied(each, twins.of, []) for kind, each in self._engine.items()
        }
        return None, state

    def __repr__(self) -> str:
        return f"<Snapshot at step {self._clock[0]}>"


def take_snapshot(world: Core) -> Snapshot:
    (snapshot := Snapshot())._take(world)
    return snapshot


def restore(world: Core, snapshot: Snapshot) -> None:
    _require_between_steps(world, "restore")
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore takes what world.snapshot() returned, got {snapshot!r}.")
    snapshot._put_into(world)


@contextlib.contextmanager
def decorations_held(world: Core) -> Iterator[None]:
    """Whatever the steps within do to the Decorations is undone at the end."""
    census, database = world.resources[Census], world._database
    if max(database.entities, default=0) < FIRST_DECORATION:
        yield
        world._lifecycle.discard([e for e in database.entities if not is_simulated(e)])
        return
    (simulated, roll), cast = census.take(world), census.cast(world)
    population, twins = Population(world, roll, DECORATIONS), Twins()
    outside = [*cast.fixtures.values(), *world.resources.values(), *simulated.walked]
    graph = Graph(roll.walked, map(id, outside), outside)
    yield
    world._delete_pending()
    graph.make_twins(twins, outside)
    changed = population.changed(world, twins)
    population.make_room(world, changed, twins)
    graph.put(twins)
    population.put_back(world, changed, twins)


def _if_named(kind: type) -> type | None:
    """None if pickle could not find it, as with a `@system`."""
    return kind if getattr(sys.modules.get(kind.__module__), kind.__qualname__, 0) is kind else None


def _require_between_steps(world: Core, action: str) -> None:
    if world._is_stepping:
        raise RuntimeError(f"Call world.{action}() between steps, not from a system or a handler.")


def _copied(saved: Any, through: Callable[[Any], Any] | None, found: list[Any]) -> Any:
    """A copy of what a part of the engine gives. Other objects, such as events, are listed in
    `found`, and go `through`."""
    kind = type(saved)
    if kind in PLAIN:
        return saved
    if kind is np.ndarray:  # Several times as fast as `copy`, for one that has fields.
        return np.ndarray(saved.shape, saved.dtype, bytearray(saved.tobytes()))
    if kind in (tuple, list, collections.deque):
        return kind(
            [each if type(each) in PLAIN else _copied(each, through, found) for each in saved]
        )
    if kind is dict:
        return {key: _copied(each, through, found) for key, each in saved.items()}
    if kind is Shallow:  # Its keys may name the classes of systems.
        return (
            saved
            if through is None
            else Shallow(zip(map(through, saved), saved.values(), strict=True))
        )
    found.append(saved)
    return saved if through is None else through(saved)


def _culprit(world: Core, outside: set[int], kept: list[Any]) -> str:
    owners = [
        *(
            (f"{type(part).__name__} {place_of(entity)}", part)
            for entity, parts in objects_of(world).items()
            if is_simulated(entity)
            for part in parts.values()
        ),
        *(
            (type(system).__name__, system)
            for system in world.resources[Census].cast(world).simulated
        ),
    ]
    for name, part in owners:
        try:
            Graph([part], outside, [each for each in kept if each is not part])
        except (TypeError, RecursionError):
            return name
    return "An event"
