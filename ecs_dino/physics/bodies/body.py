"""The row that holds an entity's position, motion and collider."""

from ecs_dino.jit.records import Int32, Record, UInt8, UInt32

# Bits of `Body.has`: the components that are present.
POSITION, PREV_POSITION, ACCELERATION, COLLIDER = 1, 2, 4, 8
IS_STATIC, IS_KINEMATIC, IS_CHARACTER, IS_LADDER = 16, 32, 64, 128
COLLIDES = POSITION | COLLIDER

# Values of `Body.kind`. The higher kind of a pair comes first in its contact. A character is
# DYNAMIC until CharacterSystem moves it, so without that system it is an ordinary body.
STATIC, UNSIMULATED, KINEMATIC, CHARACTER, DYNAMIC = range(5)

ALL_FINITE = -1  # What a kernel returns in place of the row of a broken body.


class Body(Record):
    """Three cache lines. The first holds all that finding pairs and contacts reads."""

    x: float
    y: float
    prev_x: float
    prev_y: float
    entity: int
    has: UInt8
    kind: UInt8
    shape: UInt32  # A root in the shape pool.
    layer: UInt32
    collides_with: UInt32
    sensor: bool
    one_way: bool
    continuous: bool
    friction: float
    restitution: float
    mass: float
    applied_ax: float  # What Verlet used, for resolution to integrate again.
    applied_ay: float
    ax: float
    ay: float
    gravity_scale: float
    last_x: float  # Where this step began. Drawing interpolates from here, except for statics.
    last_y: float
    vx: float  # Of a kinematic body.
    vy: float
    carried_x: float  # How far a platform took a character in this step.
    carried_y: float
    standing_shape: UInt32
    ducking_shape: UInt32
    leaf: Int32  # In the box trees, or -1.
