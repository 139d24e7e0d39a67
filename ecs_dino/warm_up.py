"""Compiling the kernels before a game starts, so that none compiles in mid-game.

numba compiles on one core. On a first start, a second process therefore takes half of the
kernels, and hands them over through the cache on disk.
"""

import contextlib
import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ecs_dino._garbage import without_collection
from ecs_dino.assets.images import IMAGE_REGISTRY
from ecs_dino.components import Character, Collider, FollowPath, JumpAI, Position
from ecs_dino.geometry import Box, contact, overlaps
from ecs_dino.graphics.kernels import arrange
from ecs_dino.graphics.painter import paint, transform_of
from ecs_dino.graphics.quads import QuadList, Run
from ecs_dino.jit.compiler import announce_compiling, cache_root, is_cached
from ecs_dino.physics.collision.broad import Bounds, Pair
from ecs_dino.physics.collision.narrow import ContactPlane, find_contacts
from ecs_dino.physics.collision.pairing import pick_pairs
from ecs_dino.physics.dynamics.solver import resolve
from ecs_dino.spatial import BSPTree, Grid
from ecs_dino.systems import (
    BroadPhaseSystem,
    CharacterSystem,
    ChaseSystem,
    GravitySystem,
    JumpAISystem,
    PathSystem,
    PatrolSystem,
    RenderSystem,
    ScrollSystem,
    VerletSystem,
)
from ecs_dino.world import World

_SHAPE, _HERE = Box(1, 1), (0, 0)
_Job = Callable[[], object]
_was_asked = False


def precompile(world: World | None = None) -> None:
    """Compile kernels now, or load them if that has been done on this machine.

    Args:
        world: Take only what its systems need. Without it, queries, `geometry` and all the
            indexes are compiled too; otherwise each is on its first use.
    """
    global _was_asked
    _was_asked = True

    def uses(*kinds: type) -> bool:
        return world is None or any(isinstance(system, kinds) for system in world.systems)

    systems = [] if world is None else world.systems
    choices = {s.broad_phase for s in systems if isinstance(s, BroadPhaseSystem)}
    collides, everything = uses(BroadPhaseSystem), world is None
    ours: dict[_Job, bool] = {
        _characters: uses(CharacterSystem),
        _motion: True,
        _trees: everything or bool(choices & {"quadtree", "bsp"}),
        _grid: everything or "grid" in choices,
        _pairs: collides,
    }
    theirs: dict[_Job, bool] = {
        _contacts: collides,
        _drawing: uses(RenderSystem),
        _scrolling: uses(ScrollSystem),
        _reflexes: uses(JumpAISystem),
        _paths: uses(PathSystem),
        _casts: uses(PatrolSystem, ChaseSystem),
        _searches: everything,
    }
    shared = [job for job, wanted in theirs.items() if wanted]
    is_first_start = collides and not (is_cached(find_contacts) and is_cached(resolve))
    with without_collection():
        with _in_another_process(shared if is_first_start else []):
            for job in filter(ours.__getitem__, ours):
                job()
        for job in shared:
            job()


def precompile_for_window(world: World) -> None:
    """A first scene with no physics is a menu: unless the game has said what it needs, take all."""
    has_physics = any(isinstance(system, BroadPhaseSystem) for system in world.systems)
    precompile(world if has_physics or _was_asked else None)


@contextlib.contextmanager
def _in_another_process(jobs: list[_Job]) -> Iterator[None]:
    """Best effort: whatever the other process fails to leave in the cache is compiled here."""
    worker = None
    if jobs and cache_root() and (os.cpu_count() or 1) > 1 and not getattr(sys, "frozen", False):
        announce_compiling()
        command = [sys.executable, "-m", __name__, *(job.__name__ for job in jobs)]
        quiet, home = subprocess.DEVNULL, Path(__file__).parents[1]
        with contextlib.suppress(OSError):
            worker = subprocess.Popen(command, cwd=home, stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        yield
    except BaseException:
        if worker is not None:
            worker.kill()
        raise
    finally:
        if worker is not None:
            worker.wait()


def _step(world: World, *components: object) -> None:
    with contextlib.closing(world):
        world.spawn(*components)
        world.step()


def _motion() -> None:
    _step(World([GravitySystem(), VerletSystem()]))


def _characters() -> None:
    _step(World([VerletSystem(), CharacterSystem()]), Position(0, 0), Collider(_SHAPE), Character())


def _grid() -> None:
    Grid([]).pairs()


def _trees() -> None:
    BSPTree([]).pairs()


def _pairs() -> None:
    with contextlib.closing(World()) as world:
        world.spawn(Position(0, 0), Collider(_SHAPE))
        world._physics.find_pairs(lambda boxes: _NoIndex())
        # A custom index never gets this far, and a built-in one might be compiled for nothing.
        pick_pairs(world._physics.space(-1), Bounds.zeros(0), Pair.zeros(0), Pair.zeros(0))


class _NoIndex:
    def pairs(self) -> list[int]:
        return []


def _contacts() -> None:
    with contextlib.closing(World()) as world:
        physics = world._physics
        physics.find_contacts()
        physics.compare_touches()
        physics.contacts = ContactPlane.zeros(
            1
        )  # A discarded one: with none, the solver is skipped.
        physics.resolve(world.dt)


def _drawing() -> None:
    view, quads = RenderSystem(), QuadList()
    with contextlib.closing(World([view])) as world:
        paint(quads, world, view, transform_of(world, view, *view.size, 1))
    arrange(quads.rows, IMAGE_REGISTRY.places, Run.zeros(0), False)


def _scrolling() -> None:
    _step(World([ScrollSystem()]))
    overlaps(_SHAPE, _HERE, _SHAPE, _HERE)  # A runner's rules test shapes that have no collider.


def _reflexes() -> None:
    _step(World([JumpAISystem()]), Position(0, 0), Collider(_SHAPE), Character(), JumpAI())


def _paths() -> None:
    with contextlib.closing(World([PathSystem()])) as world:
        world.spawn(FollowPath([_HERE]))
        world.systems[0].process(world.dt)


def _casts() -> None:
    with contextlib.closing(World()) as world:
        world.raycast_many(np.zeros((0, 2)), np.zeros((0, 2)))


def _searches() -> None:
    with contextlib.closing(World()) as world:
        world.query_point(_HERE)
        world.contacts()
    overlaps(_SHAPE, _HERE, _SHAPE, _HERE)
    contact(_SHAPE, _HERE, _SHAPE, _HERE)


if __name__ == "__main__":
    gc.disable()
    for name in sys.argv[1:]:
        globals()[name]()
