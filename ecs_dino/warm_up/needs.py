"""Which kernels a game needs, judged by the names that it uses."""

import contextlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from ecs_dino.components import Character, Collider, FollowRoute, PrevPosition, Spin
from ecs_dino.ecs.system import declared
from ecs_dino.jit.routine import Routine
from ecs_dino.physics.joints.components import JOINTS
from ecs_dino.systems import BroadPhaseSystem
from ecs_dino.world import World

_PHYSICS = "physics_systems platformer_systems game_systems"
_COLLISION = f"{_PHYSICS} BroadPhaseSystem NarrowPhaseSystem ResolutionSystem Pairs Contacts"
_JOINTS = "DistanceJoint DragJoint DragSystem PivotJoint SliderJoint WeldJoint WheelJoint rigging"
_DYNAMIC = f"body PrevPosition Velocity Spin sleep TopDown {_JOINTS}"
_CASTS = "raycast raycast_many raycast_all shape_cast PatrolSystem ChaseSystem Patrol Chase"
_ROUTES = "RouteGrid FollowRoute"
# The words in a game that call for a kernel, or for those of a module. The longest match counts,
# and a kernel with none is always taken.
_WORDS = {
    "ai.cells": _ROUTES,
    "ai.cells.find_path": "RouteGrid",
    "ai.flow": _ROUTES,
    "ai.followers": "FollowRoute",
    "ai.rehearsal": "lookahead",
    "ai.sight": "lookahead",
    "ai.sight.press_jumps": "JumpAISystem",
    "ai.solids": _ROUTES,
    "character": "CharacterSystem platformer_systems game_systems",
    "geometry.bulk.find_contacts": "contact contact_many",
    "geometry.bulk.find_overlaps": "overlaps overlaps_many ScrollSystem",
    "graphics": "RenderSystem App render",
    "physics.collision": _COLLISION,
    "physics.collision.colliders": "",
    "physics.collision.contact_rows": "Contacts Pairs",
    "physics.collision.pairs": "Contacts Pairs",
    "physics.dynamics": _DYNAMIC,
    "physics.dynamics.coloring": _COLLISION,
    "physics.dynamics.integrate.integrate": "",
    "physics.dynamics.integrate": "Spin",
    "physics.dynamics.islands": f"{_DYNAMIC} Contacts mass",
    "physics.dynamics.sleep": "sleep",
    "physics.bodies.poses": "Spin",
    "physics.collision.levers": "Spin",
    "physics.joints": _JOINTS,
    "physics.queries.casts.cast_many": _CASTS,
    "physics.queries.casts.find_near": "nearest query_point query_region query_shape",
    "physics.queries.casts.measure_pairs": "contacts App",
    "spatial.grid": f"{_PHYSICS} BroadPhaseSystem Grid",
    "spatial.grid._query": "Grid",
    "spatial.trees": "bsp quadtree BSPTree Quadtree",
    "spatial.trees._cast": "BSPTree Quadtree",
    "systems.gravity": f"{_PHYSICS} GravitySystem",
    "systems.parent": "Parent",
    "systems.path": "PathSystem FollowPath",
    "systems.scroll": "ScrollSystem",
    "systems.terrain": "TerrainSystem",
}


def called_for(words: set[str], routines: Iterable[Routine]) -> Iterator[Routine]:
    for routine in routines:
        name = routine.name.removeprefix("ecs_dino.")
        while name and name not in _WORDS:
            name = name.rpartition(".")[0]
        callers = _WORDS.get(name, "").split()
        if not (callers and words.isdisjoint(callers)):
            yield routine


def words_of(world: World) -> set[str]:
    """The classes of its systems, their indexes, what they need or provide, and its bodies."""
    words = set()
    for system in world.systems:
        words |= {kind.__name__ for kind in type(system).__mro__}
        if isinstance(system, BroadPhaseSystem):
            words.add(getattr(system.broad_phase, "__name__", str(system.broad_phase)))
        if not type(system).__module__.startswith("ecs_dino."):
            kinds = *declared(system, "needs"), *declared(system, "provides")
            words |= {getattr(kind, "__name__", "") for kind in kinds}
    # A platformer may have only characters, which need no solver.
    is_for_bodies = "ResolutionSystem" in words and "CharacterSystem" not in words
    if is_for_bodies or world.query(PrevPosition, Collider, without=Character):
        words.add("body")
    if any(getattr(each, "sleep", 0) is True for each in world.systems):
        words.add("sleep")
    return words | {kind.__name__ for kind in (FollowRoute, Spin, *JOINTS) if world.query(kind)}


def words_in_game() -> set[str]:
    """Those in the modules that are not installed, and in the package that has called us."""
    installed = tuple(map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")))
    frame = inspect.currentframe()
    while frame and (caller := _package(frame.f_globals.get("__name__", ""))) == "ecs_dino":
        frame = frame.f_back
    words: set[str] = set()
    for name, module in list(sys.modules.items()):
        file = inspect.getattr_static(module, "__file__", None)
        if not isinstance(file, str) or not file.endswith(".py") or _package(name) == "ecs_dino":
            continue
        if _package(name) == caller or not (file.startswith(installed) or "site-packages" in file):
            with contextlib.suppress(OSError):
                words.update(map(bytes.decode, re.findall(rb"\w+", Path(file).read_bytes())))
    return words


def _package(module: str) -> str:
    return module.partition(".")[0]
