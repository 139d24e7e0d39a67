"""How time and memory grow from 10,000 bodies to 100,000."""

import gc
import tracemalloc
from functools import partial
from typing import Any

import numpy as np

from benchmarks import scenes
from benchmarks.engines import Ours, Pymunk
from benchmarks.timing import Comparison, Result, available, race
from ecs_dino.spatial import BSPTree, Grid, Quadtree

_INDEXES = {"grid": Grid, "quadtree": Quadtree, "bsp": BSPTree}


def _weighed(count: int, broad_phase: str) -> tuple[Ours, int]:
    scene = scenes.swarm(count)
    gc.collect()
    tracemalloc.start()
    engine = Ours(scene, broad_phase)
    engine.world.step(60)
    engine.world.step()  # Drops the events of the sixty.
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return engine, size


def _spawn_one(engine: Ours) -> None:
    engine.remove(engine.add([8.0, 8.0], [0.0, 0.0], 4.0))


def scale(scale: float) -> Result:
    """swarm at 10,000 and 100,000"""
    result, counts = Result({}), (round(10_000 * scale), round(100_000 * scale))
    for name in _INDEXES:
        Ours(scenes.swarm(4), name).step()
        engines = {f"{name}, {count:,}": _weighed(count, name) for count in counts}
        seconds = race({label: engine.step for label, (engine, _) in engines.items()}, 8, 5)
        spawns = race({label: partial(_spawn_one, e) for label, (e, _) in engines.items()}, 9, 100)
        sizes = {label: size for label, (_, size) in engines.items()}
        result.seconds |= seconds
        for label in engines:
            spawn = f"{spawns[label] * 1e6:.0f} µs to spawn and despawn"
            result.quality[label] = f"{sizes[label] / 1e6:.0f} MB, {spawn}"
        for what, values in (("time", seconds), ("memory", sizes), ("spawn", spawns)):
            few, many = values.values()
            result.comparisons.append(Comparison(f"{name}: {what}", many / few, is_growth=True))
    _add_pymunk(result, counts)
    return result


def _add_pymunk(result: Result, counts: tuple[int, int]) -> None:
    """How much of the growth is the machine's: the larger world outgrows its caches."""
    builders = {f"pymunk (hash), {n:,}": partial(Pymunk, scenes.swarm(n), True) for n in counts}
    if steps := {label: engine.step for label, engine in available(builders).items()}:
        race(steps, 1, 60)
        seconds = race(steps, 8, 5)
        few, many = seconds.values()
        result.seconds |= seconds
        result.comparisons.append(Comparison("pymunk: time", many / few, is_growth=True))


def _awkward(layout: str, count: int) -> Any:
    rng = np.random.default_rng(1)
    corners, sizes = rng.uniform(0, 12 * count**0.5, (count, 2)), np.full((count, 2), 4.0)
    if layout == "floor":
        corners[0], sizes[0] = (-50_000, 20), (100_000, 50)
    elif layout == "clusters":
        corners[::2] += 1e9
    else:
        corners = np.stack([np.zeros(count), rng.uniform(0, 8 * count, count)], axis=1)
    return np.stack([corners, corners + sizes], axis=1)


def _pairs(index: Any, boxes: Any) -> Any:
    return index(boxes).pairs()


def layouts(scale: float) -> Result:
    """each index alone: one huge floor, two far clusters, one line"""
    result, counts = Result({}), (round(10_000 * scale), round(100_000 * scale))
    for name, index in _INDEXES.items():
        index([]).pairs()
        for layout in ("floor", "clusters", "line"):
            calls = {
                f"{name}, {layout}, {count:,}": partial(_pairs, index, _awkward(layout, count))
                for count in counts
            }
            seconds = race(calls, 5, 2)
            few, many = seconds.values()
            result.seconds |= seconds
            result.comparisons.append(
                Comparison(f"{name}, {layout}: time", many / few, is_growth=True)
            )
    return result
