"""Keeps each spinning body's shape turned to its angle.

Such a body has two copies of its shape at the end of the pool: one at its angle now, which
`Body.shape` names, and one at its angle when the step began. So queries, sensors and characters
need know nothing of spin.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import ComponentTable
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.geometry.turning import balance_of, reach_from, turn_piece, turn_tree
from ecs_dino.geometry.unions import PieceTree
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Record, Rows, UInt32, with_room
from ecs_dino.physics.bodies.body import COLLIDER, DYNAMIC, Body
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.bodies.table import BodyTable

RADIANS = math.pi / 180


class Pose(Record):
    """All of it follows from the body, its Spin and its joints, so none of it is saved."""

    x: float  # What it turns about, in its unturned shape.
    y: float
    gyration: float  # Its inertia over its mass.
    reach: float  # The furthest that a corner is from (x, y).
    cos: float  # Of the angle of the copy that `Body.shape` names.
    sin: float
    start_cos: float  # Of the other copy's.
    start_sin: float
    start_shape: UInt32
    lunge: float  # How far a motor may throw its corners in this step, in px.
    damping: float  # The Spin's, and the share that this leaves after a step.
    retained: float


class Spinners(NamedTuple):
    spins: Rows[Spin]
    poses: Rows[Pose]  # Row for row.
    bodies: Rows[Body]
    pieces: Rows[Piece]
    vertices: Rows[Vertex]


@inlined
def arm_of(pose: Pose) -> tuple[float, float]:
    """From the body's Position to what it turns about."""
    return turned(pose.x, pose.y, pose.cos, pose.sin)


@inlined
def start_arm_of(pose: Pose) -> tuple[float, float]:
    return turned(pose.x, pose.y, pose.start_cos, pose.start_sin)


@helper
def turn_shape(body: Body, pose: Pose, pieces: Rows[Piece], vertices: Rows[Vertex]) -> None:
    """Bring the copy that `body.shape` names to `body.rotation`."""
    pose.cos, pose.sin = cos_sin(body.rotation)
    if body.has & COLLIDER:
        unturned = PieceTree(pieces, vertices, int(np.int64(body.standing_shape)))
        if pieces[body.standing_shape].size == 1:  # The fast twin of `turn_tree`.
            one = Convex(pieces[body.standing_shape], vertices)
            turn_piece(one, pose.cos, pose.sin, pieces[body.shape], vertices)
        else:
            turn_tree(unturned, pose.cos, pose.sin, int(np.int64(body.shape)))


@inlined
def keep_as_start(body: Body, pose: Pose) -> None:
    """The shape as it now is becomes that of the start of the step."""
    body.last_rotation, body.shape, pose.start_shape = body.rotation, pose.start_shape, body.shape
    pose.start_cos, pose.start_sin = pose.cos, pose.sin


@inlined
def turn_to(
    body: Body, pose: Pose, rotation: float, pieces: Rows[Piece], vertices: Rows[Vertex]
) -> None:
    """Turn about the centre of mass, which keeps its place and its velocity."""
    old_x, old_y = arm_of(pose)
    body.rotation = rotation
    turn_shape(body, pose, pieces, vertices)
    new_x, new_y = arm_of(pose)
    dx, dy = old_x - new_x, old_y - new_y
    body.x, body.y = body.x + dx, body.y + dy
    body.prev_x, body.prev_y = body.prev_x + dx, body.prev_y + dy


@inlined
def between_steps(body: Body, pose: Pose, share: float) -> tuple[float, float, float, float]:
    """Its Position, and the cosine and sine of its angle, a share of the way through the step."""
    cos, sin = cos_sin(body.last_rotation + (body.rotation - body.last_rotation) * share)
    start_cos, start_sin = cos_sin(body.last_rotation)
    (x0, y0), (x1, y1) = turned(pose.x, pose.y, start_cos, start_sin), arm_of(pose)
    x0, y0, x1, y1 = x0 + body.last_x, y0 + body.last_y, x1 + body.x, y1 + body.y
    arm_x, arm_y = turned(pose.x, pose.y, cos, sin)
    return x0 + (x1 - x0) * share - arm_x, y0 + (y1 - y0) * share - arm_y, cos, sin


@kernel
def count_copies(spinners: Spinners) -> tuple[int, int]:
    """The pieces and the vertices that they need."""
    spins, _, bodies, pieces, _ = spinners
    piece_count = vertex_count = 0
    for n in range(len(spins)):
        body = bodies[spins[n].body]
        for at in range(pieces[body.standing_shape].size if body.has & COLLIDER else 0):
            piece_count += 2
            vertex_count += 2 * pieces[body.standing_shape + at].corners
    return piece_count, vertex_count


@inlined
def _copy_tree(pieces: Rows[Piece], root: int, to: int, first_vertex: int) -> int:
    for at in range(pieces[root].size):
        piece, copy = pieces[root + at], pieces[to + at]
        copy.kind, copy.size, copy.corners = piece.kind, piece.size, piece.corners
        copy.first, copy.radius = first_vertex, piece.radius
        first_vertex += piece.corners
    return first_vertex


@kernel
def make_copies(spinners: Spinners, first_piece: int, first_vertex: int) -> None:
    spins, poses, bodies, pieces, vertices = spinners
    for n in range(len(spins)):
        if spins[n].body == NO_ROW:
            continue
        body, pose = bodies[spins[n].body], poses[n]
        body.spin, pose.x, pose.y, pose.gyration, pose.reach, pose.lunge = n, 0, 0, 1, 0, 0
        if body.has & COLLIDER:
            shape = PieceTree(pieces, vertices, int(np.int64(body.standing_shape)))
            if body.kind == DYNAMIC:
                pose.x, pose.y, pose.gyration = balance_of(shape, pieces[shape.root].size)
            pose.reach, size = reach_from(shape, pose.x, pose.y), pieces[shape.root].size
            body.shape, pose.start_shape = first_piece, first_piece + size
            for _ in range(2):
                first_vertex = _copy_tree(pieces, shape.root, first_piece, first_vertex)
                first_piece += size
        rotation, body.rotation = body.rotation, body.last_rotation
        turn_shape(body, pose, pieces, vertices)
        keep_as_start(body, pose)
        body.rotation = rotation
        turn_shape(body, pose, pieces, vertices)


class Poses(EngineResource):
    """A row of `Pose` for each row of `spins`."""

    def __init__(self, bodies: BodyTable, spins: ComponentTable) -> None:
        self.spins, self.rows, self.bodies = spins, Pose.zeros(1), bodies
        self.has_colliders, self._version = False, -1  # Whether any body that spins has one.
        spins.on_change = bodies.shapes.note_change

    def spinners(self) -> Spinners:
        """With every copy up to date. It may move the pool's arrays."""
        pool, spins = self.bodies.shapes, self.spins.rows
        if self._version != pool.version:
            self._version, self.rows = pool.version, with_room(self.rows, len(spins))
            counts = count_copies(self.spinners()) if len(spins) else (0, 0)
            self.has_colliders, firsts = counts[0] > 0, pool.spare(*counts)
            if len(spins):
                make_copies(self.spinners(), *firsts)
        return Spinners(spins, self.rows, self.bodies.data, pool.pieces, pool.vertices)
