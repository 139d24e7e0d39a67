"""The built-in components. They hold data; the behaviour is in `ecs_dino.systems`."""

if __name__ != "ecs_dino.components":
    raise ImportError("Import this folder as ecs_dino.components, or each class would exist twice.")

from ecs_dino.components.camera import Camera
from ecs_dino.components.character import Character, Intent, Ladder, Thrown
from ecs_dino.components.collider import Collider
from ecs_dino.components.combat import Damage, Health, Stompable, Team
from ecs_dino.components.controls import Controls
from ecs_dino.components.course import AutoRun, JumpAI, Scrolling, Terrain, View
from ecs_dino.components.fill import Fill
from ecs_dino.components.layers import Backdrop, ParallaxOrigin, TileLayer
from ecs_dino.components.motion import (
    Acceleration,
    GravityScale,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    body,
)
from ecs_dino.components.moves import Dash, TopDown, WallMoves
from ecs_dino.components.parent import Parent
from ecs_dino.components.particles import Particles
from ecs_dino.components.route import FollowRoute, RouteState
from ecs_dino.components.sprite import Animation, Sprite
from ecs_dino.components.steering import Chase, FollowPath, Patrol
from ecs_dino.components.text import Text
from ecs_dino.components.timers import Lifetime, Timer
from ecs_dino.components.tween import Cue, Script, Tween
from ecs_dino.components.velocity import Velocity
from ecs_dino.ecs.decoration import Decoration
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.joints.components import (
    DistanceJoint,
    DragJoint,
    PivotJoint,
    SliderJoint,
    WeldJoint,
    WheelJoint,
)

__all__ = [
    "Acceleration",
    "Animation",
    "AutoRun",
    "Backdrop",
    "Camera",
    "Character",
    "Chase",
    "Collider",
    "Controls",
    "Cue",
    "Damage",
    "Dash",
    "Decoration",
    "DistanceJoint",
    "DragJoint",
    "Fill",
    "FollowPath",
    "FollowRoute",
    "GravityScale",
    "Health",
    "Intent",
    "JumpAI",
    "Kinematic",
    "Ladder",
    "Lifetime",
    "ParallaxOrigin",
    "Parent",
    "Particles",
    "Patrol",
    "PivotJoint",
    "Position",
    "PrevPosition",
    "RouteState",
    "Script",
    "Scrolling",
    "SliderJoint",
    "Spin",
    "Sprite",
    "Static",
    "Stompable",
    "Team",
    "Terrain",
    "Text",
    "Thrown",
    "TileLayer",
    "Timer",
    "TopDown",
    "Tween",
    "Velocity",
    "View",
    "WallMoves",
    "WeldJoint",
    "WheelJoint",
    "body",
]
