"""The row that holds an entity's position, motion and collider."""

import math

from ecs_dino.jit.compiler import inlined
from ecs_dino.jit.float4 import prefetch
from ecs_dino.jit.records import Int32, Record, Rows, UInt8, UInt16, UInt32

# Bits of `Body.has`: which of the components that make up the row are present.
POSITION, PREV_POSITION, ACCELERATION, COLLIDER, IS_STATIC, IS_KINEMATIC = 1, 2, 4, 8, 16, 32
SPINS, LADDER, THROWN = 64, 128, 256
JOINTED = 512  # A joint names it. `Joints` sets this one.
IN_FAMILY = 1024  # It is attached to another, or another to it. `Families` sets this one.
DRIVEN_X, DRIVEN_Y = 2048, 4096  # A system has taken it over for this step, along that axis.
COLLIDES, DRIVEN = POSITION | COLLIDER, DRIVEN_X | DRIVEN_Y

# Values of `Body.kind`. The higher kind of a pair comes first in its contact. A character is
# DYNAMIC until CharacterSystem moves it, so without that system it is an ordinary body.
STATIC, UNSIMULATED, KINEMATIC, CHARACTER, DYNAMIC = range(5)

NO_ENTITY = -1


class Body(Record):
    """Three cache lines. The first holds most of what finding pairs and contacts reads."""

    x: float
    y: float
    prev_x: float
    prev_y: float
    entity: int
    has: UInt16
    kind: UInt8
    is_character: bool
    shape: UInt32  # A root in the shape pool.
    rest: Int32  # For how many steps it has been still, or if it sleeps, minus its island's number.
    layer: UInt32
    collides_with: UInt32
    sensor: bool
    one_way: bool
    continuous: bool
    friction: float
    restitution: float
    mass: float
    rotation: float  # Degrees. `shape` is turned by this already.
    # The acceleration that moved it, for resolution to integrate again. Until it has moved, these
    # hold its last step's move: see `BodyTable.infer_accelerations`. For a CHARACTER, they hold the
    # move that it tried to make.
    applied_ax: float
    applied_ay: float
    ax: float
    ay: float
    gravity_scale: float
    last_x: float  # Where this step began. Drawing interpolates from here, except for statics.
    last_y: float
    last_rotation: float
    vx: float  # A kinematic body's velocity, or how far a platform took a CHARACTER in this step.
    vy: float
    standing_shape: UInt32  # If it SPINS, its shape at rotation 0.
    ducking_shape: UInt32
    leaf: Int32  # In the box trees, or NO_ROW.
    spin: UInt32  # If it SPINS, its row among the Spins and the Poses.


@inlined
def prefetch_body(bodies: Rows[Body], row: int, lines: int) -> None:
    prefetch(bodies, row, 0)
    if lines > 1:
        prefetch(bodies, row, 1)
    if lines > 2:
        prefetch(bodies, row, 2)


@inlined
def is_finite(body: Body) -> bool:
    return math.isfinite((body.x - body.prev_x) + (body.y - body.prev_y))


@inlined
def is_platform(body: Body) -> bool:
    """Whether it is a solid that the game moves."""
    return STATIC < body.kind < CHARACTER and not body.sensor


@inlined
def is_asleep(body: Body) -> bool:
    return body.rest < 0
