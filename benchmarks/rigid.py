"""The rigid-body scenes, beside pymunk, Box2D and plain esper."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks import scenes
from benchmarks.engines import Box2D, Engine, Ours, OursOneByOne, PlainEsper, Pymunk, shape_of
from benchmarks.scenes import Floats, Scene
from benchmarks.timing import OURS, Result, available, race
from ecs_dino.geometry import contact_many
from ecs_dino.spatial import Grid

_SINGLY = f"{OURS} one by one"
_ENGINES: dict[str, Callable[[Scene], Engine]] = {
    OURS: Ours,
    _SINGLY: OursOneByOne,
    "pymunk (tree)": Pymunk,
    "pymunk (hash)": partial(Pymunk, spatial_hash=True),
    "Box2D v3": Box2D,
    "plain esper": PlainEsper,
}
_C_ENGINES = ("pymunk (tree)", "pymunk (hash)", "Box2D v3")


def overlap(outlines: list[float | Floats], positions: Floats) -> float:
    """The 99th-percentile depth among overlapping pairs."""
    shapes = [shape_of(outline) for outline in outlines]
    boxes = np.array([shape.bounds for shape in shapes]).reshape(-1, 2, 2) + positions[:, None]
    depths = contact_many(shapes, positions, Grid(boxes).pairs())[1]
    return float(np.percentile(depths[depths > 0], 99)) if (depths > 0).any() else 0.0


def escaped(scene: Scene, positions: Floats) -> int:
    return int(((positions < 0) | (positions > scene.size)).any(axis=1).sum())


def quality(scene: Scene, positions: Floats) -> str:
    depth, lost = overlap(scene.outlines, positions), escaped(scene, positions)
    return f"overlap {depth:.2f} px, {lost} escaped"


def _run(scene: Scene, peers: tuple[str, ...], warm_up: int = 60, turn: int = 10) -> Result:
    engines = available({name: partial(_ENGINES[name], scene) for name in (OURS, *peers)})
    notes = {}
    for name, engine in engines.items():
        for _ in range(warm_up):
            engine.step()
        notes[name] = quality(scene, engine.positions())
    return Result(race({name: engine.step for name, engine in engines.items()}, 12, turn), notes)


def swarm(scale: float) -> Result:
    """10,000 circles"""
    result = _run(scenes.swarm(round(10_000 * scale)), (*_C_ENGINES, "plain esper"))
    for peer in ("pymunk", "Box2D", "plain esper"):
        result.against(peer)
    return result


def pile(scale: float) -> Result:
    """4,000 circles, after 3 s"""
    result = _run(scenes.pile(round(4000 * scale)), _C_ENGINES, warm_up=180)
    result.against("pymunk")
    result.against("Box2D")
    return result


def mixed(scale: float) -> Result:
    """5,000 boxes, circles and polygons"""
    result = _run(scenes.mixed(round(5000 * scale)), _C_ENGINES)
    result.against("pymunk")
    result.against("Box2D")
    return result


def churn(scale: float) -> Result:
    """swarm, with 200 spawns and despawns a step"""
    scene = scenes.swarm(round(10_000 * scale), churn=round(200 * scale))
    result = _run(scene, (_SINGLY, *_C_ENGINES[:2]))
    result.against("pymunk")
    result.against("pymunk", ours=_SINGLY)
    return result


def small(scale: float) -> Result:
    """50 circles"""
    result = _run(scenes.swarm(50), ("plain esper", "pymunk (tree)"))
    result.against("plain esper")
    result.against("pymunk")
    return result
