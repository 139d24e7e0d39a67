"""The built-in systems, and the usual lists of them."""

if __name__ != "ecs_dino.systems":
    raise ImportError("Import this folder as ecs_dino.systems, or each class would exist twice.")

from ecs_dino.systems.broad_phase import BroadPhaseSystem
from ecs_dino.systems.character.system import CharacterSystem
from ecs_dino.systems.gravity import GravitySystem
from ecs_dino.systems.narrow_phase import NarrowPhaseSystem
from ecs_dino.systems.render.system import RenderSystem
from ecs_dino.systems.resolution import ResolutionSystem
from ecs_dino.systems.verlet import VerletSystem

# isort: split
# The features import the engine's stages from here, as a game does.
from ecs_dino.systems.chase import ChaseSystem
from ecs_dino.systems.combat import CombatSystem
from ecs_dino.systems.control import ControlSystem
from ecs_dino.systems.drag import DragSystem
from ecs_dino.systems.facing import FacingSystem
from ecs_dino.systems.jump_ai import JumpAISystem
from ecs_dino.systems.lifetime import LifetimeSystem
from ecs_dino.systems.maps import MapSystem
from ecs_dino.systems.menu import MenuSystem
from ecs_dino.systems.parent import ParentSystem
from ecs_dino.systems.path import PathSystem
from ecs_dino.systems.patrol import PatrolSystem
from ecs_dino.systems.presets import game_systems, physics_systems, platformer_systems
from ecs_dino.systems.route import RouteSystem
from ecs_dino.systems.script import ScriptSystem
from ecs_dino.systems.scroll import ScrollSystem
from ecs_dino.systems.speaker import SpeakerSystem, play_at
from ecs_dino.systems.terrain import Chunk, PerlinChunks, TerrainSystem
from ecs_dino.systems.timer import TimerSystem
from ecs_dino.systems.top_down import TopDownSystem
from ecs_dino.systems.tween import TweenSystem

__all__ = [
    "BroadPhaseSystem",
    "CharacterSystem",
    "ChaseSystem",
    "Chunk",
    "CombatSystem",
    "ControlSystem",
    "DragSystem",
    "FacingSystem",
    "GravitySystem",
    "JumpAISystem",
    "LifetimeSystem",
    "MapSystem",
    "MenuSystem",
    "NarrowPhaseSystem",
    "ParentSystem",
    "PathSystem",
    "PatrolSystem",
    "PerlinChunks",
    "RenderSystem",
    "ResolutionSystem",
    "RouteSystem",
    "ScriptSystem",
    "ScrollSystem",
    "SpeakerSystem",
    "TerrainSystem",
    "TimerSystem",
    "TopDownSystem",
    "TweenSystem",
    "VerletSystem",
    "game_systems",
    "physics_systems",
    "platformer_systems",
    "play_at",
]
