"""Kernels that ask what is at a place, or along a path."""

import math

import numpy as np

from ecs_dino._tolerances import EXIT_DISTANCE, GRAZE, ROUNDING
from ecs_dino.geometry.convex import back_off, contact_point, is_overlap
from ecs_dino.geometry.pieces import Piece, Vertex, box_piece
from ecs_dino.geometry.unions import closest, first_hit, may_meet, path_meets_box
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array, Record, Rows
from ecs_dino.physics.bodies.body import NO_ENTITY, Body
from ecs_dino.physics.collision.space import Space, gap_between, swept_box
from ecs_dino.spatial.box_tree import Node, begin_walk, meets, next_in_box

RAY = box_piece(0, 0, 0, 0)


class HitRow(Record):
    entity: int
    distance: float  # In a cast, the share of the path.
    x: float
    y: float
    nx: float
    ny: float


@inlined
def _passes(body: Body, layers: int, sensors: bool, ignore: int) -> bool:
    return body.layer & layers != 0 and (sensors or not body.sensor) and body.entity != ignore


@helper
def _describe(
    found: HitRow, body: Body, piece: Piece, corners: Rows[Vertex],
    other: Piece, vertices: Rows[Vertex], x: float, y: float, nx: float, ny: float,
) -> None:  # fmt: skip
    px, py = contact_point(piece, corners, other, vertices, x, y, nx, ny)
    found.entity, found.x, found.y, found.nx, found.ny = (
        body.entity,
        body.x + px,
        body.y + py,
        nx,
        ny,
    )


@kernel
def find_near(
    space: Space, trees: int, pieces: Rows[Piece], vertices: Rows[Vertex], x: float, y: float,
    within: float, layers: int, sensors: bool, ignore: int, results: Rows[HitRow],
) -> int:  # fmt: skip
    """List the bodies that a shape overlaps, or that are at most `within` px from it."""
    shape, reach = pieces[0], within + ROUNDING
    x0, y0, x1, y1 = (
        x + shape.x0 - reach,
        y + shape.y0 - reach,
        x + shape.x1 + reach,
        y + shape.y1 + reach,
    )
    count, depth = 0, begin_walk(space.nodes, space.stack, trees)
    while True:
        row, depth = next_in_box(space.nodes, space.stack, depth, x0, y0, x1, y1)
        if row == NO_ROW:
            return count
        body = space.bodies[row]
        if not _passes(body, layers, sensors, ignore):
            continue
        dx, dy = x - body.x, y - body.y
        gap, nx, ny, i, j = closest(
            pieces, vertices, 0, space.pieces, space.vertices, body.shape, dx, dy, reach
        )
        if i != NO_ROW and (within > 0 or is_overlap(pieces[i], space.pieces[j], gap)):
            found = results[count]
            _describe(
                found, body, pieces[i], vertices, space.pieces[j], space.vertices, dx, dy, nx, ny
            )
            found.distance = gap
            count += 1


@kernel
def measure_pairs(space: Space, rows: Array, results: Rows[HitRow]) -> None:
    """The gap of each pair of bodies, infinite if they are apart, and where they meet."""
    pieces, vertices = space.pieces, space.vertices
    for n in range(len(rows)):
        a, b = space.bodies[rows[n, 0]], space.bodies[rows[n, 1]]
        x, y = a.x - b.x, a.y - b.y
        results[n].distance, nx, ny, i, j = gap_between(space, a, b, x, y, EXIT_DISTANCE)
        if i != NO_ROW:
            _describe(results[n], b, pieces[i], vertices, pieces[j], vertices, x, y, nx, ny)


@inlined
def _is_on_path(node: Node, shape: Piece, x: float, y: float, mx: float, my: float) -> bool:
    x0, y0 = node.x0 - (x + shape.x1), node.y0 - (y + shape.y1)
    return path_meets_box(x0, y0, node.x1 - (x + shape.x0), node.y1 - (y + shape.y0), mx, my, GRAZE)


@inlined
def _next_on_path(
    nodes: Rows[Node], stack: Array, depth: int, shape: Piece,
    x: float, y: float, mx: float, my: float,
) -> tuple[int, int]:  # fmt: skip
    """As `next_in_box` along a path, nearer boxes first, so that a hit can shorten the path."""
    x0, y0, x1, y1 = swept_box(shape, x, y, x + mx, y + my, 2 * GRAZE)
    while depth:
        depth -= 1
        node = nodes[stack[np.uint64(depth)]]
        while node.left != NO_ROW:
            left, right = np.uint32(node.left), np.uint32(node.right)
            a, b = nodes[left], nodes[right]
            # The path's bounds are quicker to test, and mostly leave only one way down.
            to_a, to_b = meets(a, x0, y0, x1, y1), meets(b, x0, y0, x1, y1)
            if to_a & to_b:
                to_a = _is_on_path(a, shape, x, y, mx, my)
                to_b = _is_on_path(b, shape, x, y, mx, my)
                if to_a & to_b:
                    to_a = (a.x0 + a.x1 - b.x0 - b.x1) * mx + (a.y0 + a.y1 - b.y0 - b.y1) * my <= 0
                    stack[np.uint64(depth)], depth = right if to_a else left, depth + 1
            if not (to_a | to_b):
                break
            node = nodes[left if to_a else right]
        if node.left == NO_ROW and _is_on_path(node, shape, x, y, mx, my):
            return node.item, depth
    return NO_ROW, 0


@inlined
def _cast_at(
    space: Space, body: Body, pieces: Rows[Piece], vertices: Rows[Vertex],
    x: float, y: float, mx: float, my: float, slack: float,
) -> tuple[float, float, float, int, int]:  # fmt: skip
    """`first_hit` on one body, at time 0 from inside it."""
    pool, corners, x, y = space.pieces, space.vertices, x - body.x, y - body.y
    one_way = body.one_way and not body.sensor
    if may_meet(pieces[0], pool[body.shape], x, y, 0.0, 0.0, 0.0):
        gap, nx, ny, i, j = closest(pieces, vertices, 0, pool, corners, body.shape, x, y, 0.0)
        if gap < -ROUNDING and not one_way:
            return 0.0, nx, ny, i, j
    return first_hit(pieces, vertices, 0, pool, corners, body.shape, x, y, mx, my, slack, one_way)


@inlined
def _cast(
    space: Space, trees: int, pieces: Rows[Piece], vertices: Rows[Vertex],
    x: float, y: float, mx: float, my: float,
    layers: int, sensors: bool, ignore: int, every: bool, results: Rows[HitRow], at: int,
) -> int:  # fmt: skip
    """Write the first hit of a moving shape, or `every` hit, from `at` on. Returns how many."""
    nodes, stack, shape = space.nodes, space.stack, pieces[0]
    is_ray = shape.x0 == shape.x1
    # A ray must not slip along the seam between two tiles; a shape must slide over it.
    slack = -ROUNDING if is_ray else ROUNDING
    count, limit, depth = 0, 1.0, begin_walk(nodes, stack, trees)
    while True:
        row, depth = _next_on_path(nodes, stack, depth, shape, x, y, mx * limit, my * limit)
        if row == NO_ROW:
            return count
        body, found = space.bodies[row], results[at + count if every else at]
        if not _passes(body, layers, sensors, ignore):
            continue
        time, nx, ny, i, j = _cast_at(space, body, pieces, vertices, x, y, mx, my, slack)
        if time > limit or (time == limit and count and not every and body.entity > found.entity):
            continue
        count, limit = (count + 1, 1.0) if every else (1, time)
        found.distance = back_off(time, slack, mx, my, nx, ny) if time > 0 else 0.0
        found.entity, found.nx, found.ny = body.entity, nx, ny
        found.x, found.y = x + mx * found.distance, y + my * found.distance
        if not is_ray:
            dx, dy = found.x - body.x, found.y - body.y
            _describe(
                found, body, pieces[i], vertices, space.pieces[j], space.vertices, dx, dy, nx, ny
            )


@kernel
def cast_many(
    space: Space, trees: int, pieces: Rows[Piece], vertices: Rows[Vertex],
    starts: Array, ends: Array,
    layers: int, sensors: bool, ignore: int, every: bool, results: Rows[HitRow],
) -> int:  # fmt: skip
    """One result for each path, or with `every`, all the hits of one path. Returns the hits."""
    hits = 0
    for n in range(len(starts)):
        x, y, found = starts[n, 0], starts[n, 1], results[n]
        found.entity, found.distance = NO_ENTITY, math.inf
        found.x = found.y = found.nx = found.ny = math.nan
        mx, my = ends[n, 0] - x, ends[n, 1] - y
        hits += _cast(
            space, trees, pieces, vertices, x, y, mx, my, layers, sensors, ignore, every, results, n
        )
    return hits
