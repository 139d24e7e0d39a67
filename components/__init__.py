"""The built-in components. They hold data; the behaviour is in `ecs_dino.systems`."""

if __name__ != "ecs_dino.components":
    raise ImportError("Import this folder as ecs_dino.components, or each class would exist twice.")

from ecs_dino.components._course import *  # noqa: F403
from ecs_dino.components._drawing import *  # noqa: F403
from ecs_dino.components.character import Character, Intent, Ladder
from ecs_dino.components.collider import Collider
from ecs_dino.components.combat import Damage, Health, Stompable
from ecs_dino.components.decoration import Decoration
from ecs_dino.components.motion import (
    Acceleration,
    GravityScale,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    body,
)
from ecs_dino.components.steering import Chase, Path, Patrol

__all__ = [
    "Acceleration",
    "Character",
    "Chase",
    "Collider",
    "Damage",
    "Decoration",
    "GravityScale",
    "Health",
    "Intent",
    "Kinematic",
    "Ladder",
    "Path",
    "Patrol",
    "Position",
    "PrevPosition",
    "Static",
    "Stompable",
    "body",
]
