"""One rule, `position += drift * dt`, written in each way, beside plain esper and xecs.

Only the system is timed, and not a whole step, since that is all that esper's `process` runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import esper
import numpy as np

from benchmarks.scenes import DT, Floats
from benchmarks.timing import OURS, Comparison, Result, available, race
from ecs_dino import System, World, component, system
from ecs_dino.components import Position

SIZES = 50, 5000, 50_000


class Contender(NamedTuple):
    process: Callable[[], object]
    positions: Callable[[], Any]


@component
class Drift:
    x: float
    y: float


def _drift(position: Position, drift: Drift, dt: float) -> None:
    position.x += drift.x * dt
    position.y += drift.y * dt


class _Select(System):
    def process(self, dt: float) -> None:
        with self.world.select(Position, Drift) as (_, position, drift):
            position.x += drift.x * dt
            position.y += drift.y * dt


class _Query(System):
    def process(self, dt: float) -> None:
        for _, position, drift in self.world.query(Position, Drift):
            position.x += drift.x * dt
            position.y += drift.y * dt


WAYS: dict[str, Callable[[], System]] = {
    "compiled": lambda: system(compiled=True)(_drift),
    "select": _Select,
    "plain @system": lambda: system(_drift),
    "query": _Query,
}


def _ours(way: str, rows: Floats) -> Contender:
    world = World([rule := WAYS[way]()])
    rule.world = world
    for x, y, dx, dy in rows.tolist():
        world.spawn(Position(x, y), Drift(dx, dy))
    return Contender(
        partial(rule.process, DT), lambda: [(at.x, at.y) for _, at in world.query(Position)]
    )


@dataclass(slots=True)
class _Place:
    x: float
    y: float


@dataclass(slots=True)
class _Drift:
    x: float
    y: float


def _esper(rows: Floats) -> Contender:
    esper.switch_world(name := f"rules-{len(rows)}")
    esper.clear_database()
    places = [_Place(x, y) for x, y in rows[:, :2].tolist()]
    for place, (dx, dy) in zip(places, rows[:, 2:].tolist(), strict=True):
        esper.create_entity(place, _Drift(dx, dy))

    def process(dt: float = DT) -> None:
        esper.switch_world(name)
        for _, (place, drift) in esper.get_components(_Place, _Drift):
            place.x += drift.x * dt
            place.y += drift.y * dt

    return Contender(process, lambda: [(place.x, place.y) for place in places])


def _xecs(rows: Floats) -> Contender:
    """It has only 32-bit floats. Its app runs the query, so `update` is what is timed."""
    import xecs

    fields = {"x": xecs.Float32, "y": xecs.Float32}
    kinds: list[Any] = [type(name, (xecs.Component,), {"__annotations__": fields}) for name in "PD"]
    views = []

    def spawn(commands: xecs.Commands, world: xecs.World) -> None:
        spawned = commands.spawn(kinds, len(rows))
        for kind, indices, (x, y) in zip(kinds, spawned, rows.T.reshape(2, 2, -1), strict=True):
            views.append(view := world.get_view(kind, indices))
            view.x.fill(x.astype(np.float32))
            view.y.fill(y.astype(np.float32))

    def move(query: Any) -> None:
        position, drift = query.result()
        position.x += drift.x * DT
        position.y += drift.y * DT

    move.__annotations__["query"] = xecs.Query[tuple[*kinds]]  # type: ignore[valid-type]
    app = xecs.SimulationApp()
    for kind in kinds:
        app.add_pool(kind.create_pool(len(rows)))
    app.add_startup_system(spawn)
    app.add_system(move)
    return Contender(
        partial(app.update, xecs.Duration.from_millis(16)),
        lambda: np.stack([views[0].x.numpy(), views[0].y.numpy()], axis=1),
    )


def contenders(rows: Floats) -> dict[str, Contender]:
    """Each with an entity for each row of x, y, and the drift in x and in y."""
    ours = {f"{OURS} {way}": partial(_ours, way, rows) for way in WAYS}
    return available({**ours, "esper": partial(_esper, rows), "xecs": partial(_xecs, rows)})


def rules(scale: float) -> Result:
    """One rule over two components, on 50, 5,000 and 50,000 entities"""
    result = Result({})
    for count in (max(round(size * scale), 1) for size in SIZES):
        built = contenders(np.random.default_rng(1).uniform(-100, 100, (count, 4)))
        for contender in built.values():
            contender.process()  # It compiles, or fills its caches.
        seconds = race(
            {name: each.process for name, each in built.items()}, 6, max(5000 // count, 10)
        )
        result.seconds |= {f"{name}, {count:,}": time for name, time in seconds.items()}
        for peer, ways in (("esper", WAYS), ("xecs", ("compiled", "select"))):
            for way in ways if peer in seconds else ():
                ratio = seconds[peer] / seconds[f"{OURS} {way}"]
                result.comparisons.append(Comparison(f"{way}, {count:,}, against {peer}", ratio))
    return result
