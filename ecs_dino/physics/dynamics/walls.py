"""Writes the solver's results to the bodies, keeping each on its own side of every wall.

Contacts foresee the path that a body was on. One that is knocked onto another path, or squeezed
by something far heavier, is swept along its new path here.
"""

from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import BURIED, CONTACT_MARGIN, GRAZE, WALL_SINK
from ecs_dino.geometry.convex import MISS, Path, back_off
from ecs_dino.geometry.pieces import Piece
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import ahead, prefetch
from ecs_dino.jit.records import NO_ROW, Array, Array1, Rows
from ecs_dino.physics.bodies.body import DYNAMIC, SPINS, Body
from ecs_dino.physics.collision.broad import key_of
from ecs_dino.physics.collision.planes import ContactPlane, first_contact
from ecs_dino.physics.collision.space import (
    PLATFORMS,
    STATICS,
    Space,
    bodies_in,
    carried_by,
    gap_between,
    hit_between,
    statics_in,
    swept_box,
    swing_of,
)
from ecs_dino.physics.dynamics.wide_contacts import SolverBodies
from ecs_dino.spatial.box_tree import begin_walk

_ATTEMPTS = 4


class Result(NamedTuple):
    """What a solver makes of one body."""

    dx: float
    dy: float
    vx: float
    vy: float
    is_pushed: bool
    is_near_wall: bool


@inlined
def _path_past(space: Space, body: Body, wall: Body, dx: float, dy: float) -> Path:
    """A move from the body's start, as the wall sees it when it has turned."""
    x, y, turn_x, turn_y = body.prev_x, body.prev_y, 0.0, 0.0
    if wall.has & SPINS:
        shape = space.pieces[body.shape]
        middle_x, middle_y = x + (shape.x0 + shape.x1) / 2, y + (shape.y0 + shape.y1) / 2
        turn_x, turn_y = carried_by(space, wall, middle_x, middle_y)
    mx, my = dx - (wall.x - wall.prev_x) - turn_x, dy - (wall.y - wall.prev_y) - turn_y
    return Path(x - wall.prev_x + turn_x, y - wall.prev_y + turn_y, mx, my)


@helper
def _is_let_through(space: Space, contacts: Rows[ContactPlane], body: Body, wall: Body) -> bool:
    """Whether the earlier stages could see that it would meet this wall, and made no contact.

    Or it is buried in the wall, and has been shown the way out.
    """
    row = first_contact(contacts, key_of(body, wall))
    if row != NO_ROW:
        return contacts[row].is_supplied and contacts[row].gap < -BURIED
    if body.has & SPINS and swing_of(space, body) > CONTACT_MARGIN:
        return False
    path = _path_past(space, body, wall, body.x - body.prev_x, body.y - body.prev_y)
    if hit_between(space, body, wall, path, GRAZE, wall.one_way).time != MISS:
        return True
    return not wall.one_way and gap_between(space, body, wall, path.x, path.y, 0.0).gap < 0


@inlined
def _sink_of(shape: Piece) -> float:
    """How far it must go into a wall to be stopped here."""
    return min(WALL_SINK, min(shape.x1 - shape.x0, shape.y1 - shape.y0) / 4)


@inlined
def _only_grazes(space: Space, body: Body, move: tuple[float, float], near: Array) -> bool:
    """Whether not even its bounds sink into anything, as when it rests on a floor."""
    shape, x, y = space.pieces[body.shape], body.prev_x, body.prev_y
    core = swept_box(shape, x, y, x + move[0], y + move[1], -_sink_of(shape) / 2)
    has_platforms = begin_walk(space.nodes, space.stack, PLATFORMS)
    return not (has_platforms or statics_in(space, body.entity, core, near))


@helper
def _clamp(
    space: Space, contacts: Rows[ContactPlane], body: Body, move: tuple[float, float], trees: int,
    near: Array,
) -> tuple[float, float, bool]:  # fmt: skip
    """As much of a move as the walls in some trees allow, and whether it is clear of them all."""
    shape, x, y, (dx, dy) = space.pieces[body.shape], body.prev_x, body.prev_y, move
    sink = _sink_of(shape)
    for attempt in range(_ATTEMPTS):
        box = swept_box(shape, x, y, x + dx, y + dy, 0.0)
        first, free, back_x, back_y = MISS, 1.0, 0.0, 0.0
        for n in range(bodies_in(space, body, trees, box, near)):
            wall = space.bodies[near[n]]
            if wall.sensor:
                continue
            path = _path_past(space, body, wall, dx, dy)
            hit, mx, my = hit_between(space, body, wall, path, sink, wall.one_way), path.mx, path.my
            if hit.time < first and not _is_let_through(space, contacts, body, wall):
                free = back_off(hit.time, sink, mx, my, hit.nx, hit.ny)
                excess = (mx * hit.nx + my * hit.ny) * (1 - free)
                first, back_x, back_y = hit.time, excess * hit.nx, excess * hit.ny
        if first == MISS:
            break
        if attempt == _ATTEMPTS - 1:
            return dx * free, dy * free, False
        dx, dy = dx - back_x, dy - back_y
    return dx, dy, True


@inlined
def _allowed(
    space: Space, contacts: Rows[ContactPlane], body: Body, move: tuple[float, float], near: Array
) -> tuple[float, float]:
    if _only_grazes(space, body, move, near):
        return move
    dx, dy, is_clear = _clamp(space, contacts, body, move, STATICS | PLATFORMS, near)
    if not is_clear:  # It is being crushed, and it is the platform that must give.
        dx, dy, _ = _clamp(space, contacts, body, (dx, dy), STATICS, near)
    return dx, dy


@inlined
def move_body(
    space: Space, contacts: Rows[ContactPlane], body: Body, result: Result, dt: float, near: Array
) -> None:
    """One that nothing pushed keeps its Verlet step, which falls a little further than substeps."""
    dx, dy, vx, vy, is_pushed, is_near_wall = result
    if not is_pushed:
        dx, dy = body.x - body.prev_x, body.y - body.prev_y
    detour, move = max(abs(body.prev_x + dx - body.x), abs(body.prev_y + dy - body.y)), (dx, dy)
    if is_near_wall or detour > CONTACT_MARGIN / 2:
        dx, dy = _allowed(space, contacts, body, move, near)
    if is_pushed or (dx, dy) != move:
        body.x, body.y = body.prev_x + dx, body.prev_y + dy
        body.prev_x, body.prev_y = body.x - vx * dt, body.y - vy * dt


@kernel
def move_bodies(
    space: Space, contacts: Rows[ContactPlane], solver: SolverBodies, count: int, dt: float,
    near: Array1[np.int64],
) -> None:  # fmt: skip
    for m in range(1, count):  # The first is only padding.
        prefetch(space.bodies, solver.sources[ahead(m, count)].row, 0)
        solved, velocity, move = solver.sources[m], solver.velocities[m], solver.moves[m]
        body = space.bodies[solved.row]
        if solved.pushed | solved.at_wall and body.kind == DYNAMIC:
            result = Result(move.x, move.y, velocity.x, velocity.y, solved.pushed, solved.at_wall)
            move_body(space, contacts, body, result, dt, near)
