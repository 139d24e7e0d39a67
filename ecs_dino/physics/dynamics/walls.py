"""Writes the solver's results to the bodies, keeping each on its own side of every wall.

Contacts foresee the path that a body was on. One that is knocked onto another path, or squeezed
by something far heavier, is swept along its new path here.
"""

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, GRAZE, WALL_SINK
from ecs_dino.geometry.convex import MISS, Path, back_off
from ecs_dino.jit.compiler import helper, kernel
from ecs_dino.jit.float4 import Vector, ahead, prefetch
from ecs_dino.jit.records import Array, Array1, Rows
from ecs_dino.physics.bodies.body import DYNAMIC, Body
from ecs_dino.physics.collision.broad import key_of
from ecs_dino.physics.collision.narrow import ContactPlane, has_contact
from ecs_dino.physics.collision.space import (
    PLATFORMS,
    STATICS,
    Space,
    bodies_in,
    gap_between,
    hit_between,
    swept_box,
)
from ecs_dino.physics.dynamics.wide_contacts import SolverBody

_ATTEMPTS = 4


@helper
def _is_let_through(space: Space, contacts: Rows[ContactPlane], body: Body, wall: Body) -> bool:
    """Whether the earlier stages could see that it would meet this wall, and made no contact."""
    if has_contact(contacts, key_of(body, wall)):
        return False
    x, y = body.prev_x - wall.prev_x, body.prev_y - wall.prev_y
    path = Path(x, y, body.x - wall.x - x, body.y - wall.y - y)
    if hit_between(space, body, wall, path, GRAZE, wall.one_way).time != MISS:
        return True
    return not wall.one_way and gap_between(space, body, wall, x, y, 0.0).gap < 0


@helper
def clamp_to_walls(
    space: Space, contacts: Rows[ContactPlane], body: Body, dx: float, dy: float, near: Array
) -> tuple[float, float]:
    """As much of the move (dx, dy) as the walls allow."""
    shape, x, y = space.pieces[body.shape], body.prev_x, body.prev_y
    for attempt in range(_ATTEMPTS):
        box = swept_box(shape, x, y, x + dx, y + dy, 0.0)
        first, free, back_x, back_y = MISS, 1.0, 0.0, 0.0
        for n in range(bodies_in(space, body, STATICS | PLATFORMS, box, near)):
            wall = space.bodies[near[n]]
            if wall.sensor:
                continue
            mx, my = dx - (wall.x - wall.prev_x), dy - (wall.y - wall.prev_y)
            path = Path(x - wall.prev_x, y - wall.prev_y, mx, my)
            hit = hit_between(space, body, wall, path, WALL_SINK, wall.one_way)
            if hit.time < first and not _is_let_through(space, contacts, body, wall):
                free = back_off(hit.time, WALL_SINK, mx, my, hit.nx, hit.ny)
                excess = (mx * hit.nx + my * hit.ny) * (1 - free)
                first, back_x, back_y = hit.time, excess * hit.nx, excess * hit.ny
        if first == MISS:
            break
        if attempt == _ATTEMPTS - 1:
            return dx * free, dy * free
        dx, dy = dx - back_x, dy - back_y
    return dx, dy


@kernel
def move_bodies(
    space: Space, contacts: Rows[ContactPlane], solver_bodies: Rows[SolverBody],
    velocities: Rows[Vector], moves: Rows[Vector], dt: float, near: Array1[np.int64],
) -> None:  # fmt: skip
    for m in range(len(solver_bodies)):
        prefetch(space.bodies, solver_bodies[ahead(m, len(solver_bodies))].row, 0)
        solved, velocity = solver_bodies[m], velocities[m]
        body, dx, dy = space.bodies[solved.row], moves[m].x, moves[m].y
        if not solved.pushed or body.kind != DYNAMIC:
            continue
        detour = max(abs(body.prev_x + dx - body.x), abs(body.prev_y + dy - body.y))
        if solved.at_wall or detour > CONTACT_MARGIN / 2:
            dx, dy = clamp_to_walls(space, contacts, body, dx, dy, near)
        body.x, body.y = body.prev_x + dx, body.prev_y + dy
        body.prev_x, body.prev_y = body.x - velocity.x * dt, body.y - velocity.y * dt
