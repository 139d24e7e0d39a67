"""A deterministic 2D game framework: plain esper on top, compiled kernels underneath."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecs_dino.character.events import CharacterEvent
    from ecs_dino.ecs.component import component
    from ecs_dino.ecs.function_system import system
    from ecs_dino.ecs.system import System
    from ecs_dino.files import BadFile
    from ecs_dino.physics.collision.events import ContactEvent
    from ecs_dino.physics.joints.joint import JointBroken
    from ecs_dino.physics.queries.queries import Hit, RayHits, Touching
    from ecs_dino.settings import Settings
    from ecs_dino.state.snapshot import Snapshot
    from ecs_dino.warm_up.precompiling import precompile
    from ecs_dino.world import World

__all__ = [
    "BadFile",
    "CharacterEvent",
    "ContactEvent",
    "Hit",
    "JointBroken",
    "RayHits",
    "Settings",
    "Snapshot",
    "System",
    "Touching",
    "World",
    "component",
    "precompile",
    "system",
]

# Loaded on first use: pytest imports this package for its plugin, and numpy is slow to import.
_HOMES = {
    "BadFile": "files",
    "CharacterEvent": "character.events",
    "ContactEvent": "physics.collision.events",
    "Hit": "physics.queries.queries",
    "JointBroken": "physics.joints.joint",
    "RayHits": "physics.queries.queries",
    "Settings": "settings",
    "Snapshot": "state.snapshot",
    "System": "ecs.system",
    "Touching": "physics.queries.queries",
    "World": "world",
    "component": "ecs.component",
    "precompile": "warm_up.precompiling",
    "system": "ecs.function_system",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'ecs_dino' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ecs_dino.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
