"""A deterministic 2D game framework: plain esper on top, compiled kernels underneath."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecs_dino._tolerances import TIME_TOLERANCE
    from ecs_dino.ecs.component import checked, component
    from ecs_dino.ecs.handlers import PairEvent
    from ecs_dino.ecs.hooks import on_add, on_change, on_remove
    from ecs_dino.ecs.resources import Resource
    from ecs_dino.files import BadFile
    from ecs_dino.jit.user_code.uncompiled import uncompiled
    from ecs_dino.physics.character_events import CharacterEvent
    from ecs_dino.physics.collision.events import ContactEvent
    from ecs_dino.physics.joints.joint import JointBroken
    from ecs_dino.physics.queries.queries import Hit, RayHits, Touching
    from ecs_dino.settings import Settings
    from ecs_dino.state.snapshot import Snapshot
    from ecs_dino.warm_up.precompiling import precompile
    from ecs_dino.world.function_system import system
    from ecs_dino.world.slots import Slot, read_slot
    from ecs_dino.world.system import System
    from ecs_dino.world.world import World

__all__ = [
    "TIME_TOLERANCE",
    "BadFile",
    "CharacterEvent",
    "ContactEvent",
    "Hit",
    "JointBroken",
    "PairEvent",
    "RayHits",
    "Resource",
    "Settings",
    "Slot",
    "Snapshot",
    "System",
    "Touching",
    "World",
    "checked",
    "component",
    "on_add",
    "on_change",
    "on_remove",
    "precompile",
    "read_slot",
    "system",
    "uncompiled",
]

# Loaded on first use: pytest imports this package for its plugin, and numpy is slow to import.
_HOMES = {
    "BadFile": "files",
    "CharacterEvent": "physics.character_events",
    "ContactEvent": "physics.collision.events",
    "Hit": "physics.queries.queries",
    "JointBroken": "physics.joints.joint",
    "PairEvent": "ecs.handlers",
    "RayHits": "physics.queries.queries",
    "Resource": "ecs.resources",
    "Settings": "settings",
    "Slot": "world.slots",
    "Snapshot": "state.snapshot",
    "System": "world.system",
    "TIME_TOLERANCE": "_tolerances",
    "Touching": "physics.queries.queries",
    "World": "world.world",
    "checked": "ecs.component",
    "component": "ecs.component",
    "on_add": "ecs.hooks",
    "on_change": "ecs.hooks",
    "on_remove": "ecs.hooks",
    "precompile": "warm_up.precompiling",
    "read_slot": "world.slots",
    "system": "world.function_system",
    "uncompiled": "jit.user_code.uncompiled",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'ecs_dino' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ecs_dino.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
