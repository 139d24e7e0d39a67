"""The usual lists of systems."""

import esper

from ecs_dino.checks import Point
from ecs_dino.physics.collision.pairing import IndexFactory
from ecs_dino.systems.broad_phase import BroadPhaseSystem
from ecs_dino.systems.character.system import CharacterSystem
from ecs_dino.systems.chase import ChaseSystem
from ecs_dino.systems.combat import CombatSystem
from ecs_dino.systems.control import ControlSystem
from ecs_dino.systems.facing import FacingSystem
from ecs_dino.systems.gravity import DEFAULT_GRAVITY, GravitySystem
from ecs_dino.systems.lifetime import LifetimeSystem
from ecs_dino.systems.menu import MenuSystem
from ecs_dino.systems.narrow_phase import NarrowPhaseSystem
from ecs_dino.systems.parent import ParentSystem
from ecs_dino.systems.path import PathSystem
from ecs_dino.systems.patrol import PatrolSystem
from ecs_dino.systems.resolution import ResolutionSystem
from ecs_dino.systems.route import RouteSystem
from ecs_dino.systems.script import ScriptSystem
from ecs_dino.systems.speaker import SpeakerSystem
from ecs_dino.systems.timer import TimerSystem
from ecs_dino.systems.top_down import TopDownSystem
from ecs_dino.systems.tween import TweenSystem
from ecs_dino.systems.verlet import VerletSystem


def physics_systems(
    gravity: Point = DEFAULT_GRAVITY,
    broad_phase: str | IndexFactory = "grid",
    *,
    sleep: bool = False,
) -> list[esper.Processor]:
    """Gravity, Verlet, broad phase, narrow phase and resolution, as an ordinary list."""
    return [
        GravitySystem(gravity),
        VerletSystem(),
        BroadPhaseSystem(broad_phase),
        NarrowPhaseSystem(),
        ResolutionSystem(sleep=sleep),
    ]


def platformer_systems(
    gravity: Point = DEFAULT_GRAVITY,
    broad_phase: str | IndexFactory = "grid",
    *,
    sleep: bool = False,
) -> list[esper.Processor]:
    """The physics systems, with controls, paths, enemies, characters and combat in their places."""
    return [
        ControlSystem(),
        GravitySystem(gravity),
        PathSystem(),
        PatrolSystem(),
        ChaseSystem(),
        VerletSystem(),
        CharacterSystem(),
        BroadPhaseSystem(broad_phase),
        NarrowPhaseSystem(),
        ResolutionSystem(sleep=sleep),
        CombatSystem(),
    ]


def game_systems(
    gravity: Point = DEFAULT_GRAVITY,
    broad_phase: str | IndexFactory = "grid",
    *,
    sleep: bool = False,
) -> list[esper.Processor]:
    """The platformer's systems, with menus, timers, scripts, tweens, parents and the rest.

    This list may grow, so place your own with `world.add_system` and not by index.
    """
    return [
        MenuSystem(),
        TimerSystem(),
        ControlSystem(),
        GravitySystem(gravity),
        PathSystem(),
        PatrolSystem(),
        ChaseSystem(),
        RouteSystem(),
        TopDownSystem(),
        VerletSystem(),
        ScriptSystem(),
        TweenSystem(),
        CharacterSystem(),
        ParentSystem(),
        BroadPhaseSystem(broad_phase),
        NarrowPhaseSystem(),
        ResolutionSystem(sleep=sleep),
        CombatSystem(),
        LifetimeSystem(),
        SpeakerSystem(),
        FacingSystem(),
        ParentSystem(),
    ]
