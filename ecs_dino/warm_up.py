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
from ecs_dino.components import Character, Collider, FollowPath, JumpAI, Position, body
from ecs_dino.ecs.function_system import prepare_rules
from ecs_dino.ecs.system import declared, meets_need
from ecs_dino.geometry import Box, contact, overlaps
from ecs_dino.graphics.kernels import arrange
from ecs_dino.graphics.painter import Painter, transform_of
from ecs_dino.graphics.quads import QuadList, Run
from ecs_dino.jit.cache import announce_compiling, cache_root, is_cached
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.broad import Pair
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.collision.narrow import find_contacts
from ecs_dino.physics.collision.pairing import Pairing, any_in_reach, pick_pairs
from ecs_dino.physics.collision.space import EVERYTHING, Bounds
from ecs_dino.physics.dynamics.solver import Solver, resolve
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
    everything = world is None
    collides = everything or any(map(_collides, systems))
    ours: dict[_Job, bool] = {
        _characters: uses(CharacterSystem),
        _motion: True,
        _trees: everything or bool(choices & {"quadtree", "bsp"}),
        _grid: everything or "grid" in choices,
        _pairs: uses(BroadPhaseSystem),
    }
    theirs: dict[_Job, bool] = {
        _contacts: collides,
        _drawing: uses(RenderSystem),
        _scrolling: uses(ScrollSystem),
        _reflexes: uses(JumpAISystem),
        _paths: uses(PathSystem),
        _casts: uses(PatrolSystem, ChaseSystem),
        _searches: everything,
        _stage_data: everything or any(map(_takes_part, systems)),
    }
    shared = [job for job, wanted in theirs.items() if wanted]
    is_first_start = collides and not (is_cached(find_contacts) and is_cached(resolve))
    with without_collection():
        with _in_another_process(shared if is_first_start else []):
            for job in filter(ours.__getitem__, ours):
                job()
        for job in shared:
            job()
        if world is not None:
            prepare_rules(world)


def precompile_for_window(world: World) -> None:
    """A first scene with no physics is a menu: unless the game has said what it needs, take all."""
    has_physics = any(map(_collides, world.systems))
    if not (has_physics or _was_asked):
        precompile()
    precompile(world)


def _collides(system: object) -> bool:
    return meets_need(system, Pairs) or meets_need(system, Contacts)


def _takes_part(system: object) -> bool:
    """Whether it is a game's own system that reads or supplies Pairs or Contacts."""
    kinds = {*declared(system, "needs"), *declared(system, "provides")}
    is_ours = type(system).__module__.startswith("ecs_dino.")
    return not (is_ours or kinds.isdisjoint((Pairs, Contacts)))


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
    _step(World([GravitySystem(), VerletSystem()]), *body(0, 0, _SHAPE))


def _characters() -> None:
    _step(World([VerletSystem(), CharacterSystem()]), Position(0, 0), Collider(_SHAPE), Character())


def _grid() -> None:
    Grid([]).pairs()


def _trees() -> None:
    BSPTree([]).pairs()


def _pairs() -> None:
    with contextlib.closing(World()) as world:
        world.spawn(Position(0, 0), Collider(_SHAPE))
        world.resources[Pairing].find(lambda boxes: _NoIndex())
        # A custom index never gets this far, and a built-in one might be compiled for nothing.
        space, boxes = world.resources[Colliders].space(EVERYTHING), Bounds.zeros(0)
        pick_pairs(space, boxes, Pair.zeros(0), Pair.zeros(0))
        any_in_reach(boxes, boxes)


class _NoIndex:
    def pairs(self) -> list[int]:
        return []


def _contacts() -> None:
    with contextlib.closing(World()) as world:
        resources, pair = world.resources, Pair.zeros(1)
        first, second = (world.spawn(*body(0, 0, _SHAPE)) for _ in range(2))
        # By hand, since the other process has the broad phase.
        pair[0] = first << 32 | second, 0, 1
        pairs = Pairs._from_rows(pair, resources[BodyTable])
        resources[Contacts] = resources[ContactFinder].find(pairs)
        resources[Solver].resolve(resources[Contacts], world.dt)
        resources[Touches].report()


def _drawing() -> None:
    view, quads = RenderSystem(), QuadList()
    with contextlib.closing(World([view])) as world:
        Painter(quads, world, transform_of(world, view, *view.size, 1)).paint(view)
    arrange(quads.rows, IMAGE_REGISTRY.regions, Run.zeros(0), False)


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


def _stage_data() -> None:
    with contextlib.closing(World()) as world:
        pair = [[world.spawn(*body(0, 0, _SHAPE)) for _ in range(2)]]
        finder = world.resources[ContactFinder]
        found = finder.find(Pairs(pair))
        finder.planes(Contacts(pair, found.normals, found.depths))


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
