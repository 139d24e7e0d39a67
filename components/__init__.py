"""The built-in components. They hold data; the behaviour is in `ecs_dino.systems`."""

if __name__ != "ecs_dino.components":
    raise ImportError("Import this folder as ecs_dino.components, or each class would exist twice.")

from ecs_dino.components.camera import Camera
from ecs_dino.components.character import Character, Intent, Ladder, Thrown
from ecs_dino.components.collider import Collider
from ecs_dino.components.fill import Fill
from ecs_dino.components.layers import Backdrop, ParallaxOrigin, TileLayer
from ecs_dino.components.light import Light, Shadow
from ecs_dino.components.motion import (
    Acceleration,
    GravityScale,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    body,
)
from ecs_dino.components.moves import Dash, WallMoves
from ecs_dino.components.particles import Particles
from ecs_dino.components.sprite import Animation, Sprite
from ecs_dino.components.step_motion import Motion
from ecs_dino.components.text import Text
from ecs_dino.components.velocity import Velocity
from ecs_dino.ecs.decoration import Decoration
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.dynamics.damping import Damping
from ecs_dino.physics.joints.components import (
    DistanceJoint,
    DragJoint,
    PivotJoint,
    SliderJoint,
    WeldJoint,
    WheelJoint,
)

# isort: split
# The features import the names above from here, as a game does.
from ecs_dino.components.chase import Chase
from ecs_dino.components.control import Controls
from ecs_dino.components.jump_ai import JumpAI
from ecs_dino.components.lifetime import Lifetime
from ecs_dino.components.maps import Door, Remembered, Traveller
from ecs_dino.components.parent import Parent
from ecs_dino.components.path import FollowPath
from ecs_dino.components.patrol import Patrol
from ecs_dino.components.route import FollowRoute, RouteState
from ecs_dino.components.scroll import AutoRun, Scrolling, View
from ecs_dino.components.speaker import Speaker
from ecs_dino.components.terrain import Terrain
from ecs_dino.components.timer import Timer
from ecs_dino.components.top_down import TopDown
from ecs_dino.components.tween import Tween

# isort: split
# And these import other features' components too.
from ecs_dino.components.facing import Facing, facing_of
from ecs_dino.components.script import Cue, Script

# isort: split
from ecs_dino.components.combat import Damage, Health, Stompable, Team, blast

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
    "Damping",
    "Dash",
    "Decoration",
    "DistanceJoint",
    "Door",
    "DragJoint",
    "Facing",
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
    "Light",
    "Motion",
    "ParallaxOrigin",
    "Parent",
    "Particles",
    "Patrol",
    "PivotJoint",
    "Position",
    "PrevPosition",
    "Remembered",
    "RouteState",
    "Script",
    "Scrolling",
    "Shadow",
    "SliderJoint",
    "Speaker",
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
    "Traveller",
    "Tween",
    "Velocity",
    "View",
    "WallMoves",
    "WeldJoint",
    "WheelJoint",
    "blast",
    "body",
    "facing_of",
]
