"""What lies ahead of a body, nearest first."""

from typing import NamedTuple

import numpy as np

from ecs_dino.components.character import Character
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array1, Record, Rows
from ecs_dino.physics.bodies.body import COLLIDES, Body
from ecs_dino.physics.collision.space import Space
from ecs_dino.spatial.box_tree import Aabb, begin_walk, next_in_box


class FieldOfView(NamedTuple):
    trees: int
    layers: int
    reach: float  # px past the right of the collider.
    height: float  # px above and below the Position.


class Sighting(Record):
    entity: int
    layer: int
    left: float
    bottom: float
    right: float
    top: float
    vx: float
    vy: float


@inlined
def _note(space: Space, other: Body, x: float, y: float, seen: Sighting) -> None:
    shape = space.pieces[other.shape]
    seen.entity, seen.layer, seen.vx, seen.vy = other.entity, other.layer, other.vx, other.vy
    seen.left, seen.right = other.x - x + shape.x0, other.x - x + shape.x1
    seen.bottom, seen.top = other.y - y + shape.y0, other.y - y + shape.y1


@helper
def _look(
    space: Space, body: Body, field: FieldOfView, seen: Rows[Sighting], first: int, end: int
) -> None:
    shape, (trees, layers, reach, height) = space.pieces[body.shape], field
    x0, x1 = body.x + shape.x0, body.x + shape.x1 + reach
    y0, y1 = body.y - height, body.y + height
    filled, depth = first, begin_walk(space.nodes, space.stack, trees)
    while depth:
        row, depth = next_in_box(space.nodes, space.stack, depth, Aabb(x0, y0, x1, y1))
        if row == NO_ROW:
            return
        other = space.bodies[row]
        bounds = space.pieces[other.shape]
        # The trees' boxes are loose around whatever moves.
        outside = other.x + bounds.x0 > x1 or other.x + bounds.x1 < x0
        outside |= other.y + bounds.y0 > y1 or other.y + bounds.y1 < y0
        if outside or other.entity == body.entity or not other.layer & layers:
            continue
        left, at = other.x - body.x + bounds.x0, filled
        while at > first and (left, other.entity) < (seen[at - 1].left, seen[at - 1].entity):
            if at < end:
                seen[at] = seen[at - 1]  # type: ignore[index]
            at -= 1
        if at < end:
            _note(space, other, body.x, body.y, seen[at])
            filled = min(filled + 1, end)


@kernel
def any_in_layers(bodies: Rows[Body], characters: Rows[Character], layers: int) -> bool:
    found = 0
    for n in range(len(characters)):
        found |= bodies[characters[n].body].layer & layers
    return found != 0


@kernel
def look_ahead(
    space: Space, rows: Array1[np.int64], field: FieldOfView, count: int, seen: Rows[Sighting]
) -> int:
    """Fill up to `count` rows of `seen` for each. Returns one that has no collider, or NO_ROW."""
    for n in range(len(rows)):
        body = space.bodies[rows[n]]
        if body.has & COLLIDES != COLLIDES:
            return int(rows[n])
        _look(space, body, field, seen, n * count, (n + 1) * count)
    return NO_ROW
