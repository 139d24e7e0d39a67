"""Kernels that ask what is at a place, or along a path."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import EXIT_DISTANCE, GRAZE, ROUNDING
from ecs_dino.geometry.convex import Convex, Path, back_off, contact_point, is_overlap
from ecs_dino.geometry.pieces import Piece, Pool, box_piece
from ecs_dino.geometry.unions import (
    FirstHit,
    Nearest,
    PieceTree,
    closest,
    first_hit,
    may_meet,
    path_meets_box,
)
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array, Array2, Record, Rows
from ecs_dino.physics.bodies.body import CHARACTER, NO_ENTITY, Body
from ecs_dino.physics.collision.space import (
    EVERYTHING,
    PLATFORMS,
    STATICS,
    Space,
    gap_between,
    shape_of,
    swept_box,
)
from ecs_dino.spatial.box_tree import Aabb, Node, begin_walk, meets, next_in_box

RAY = box_piece(0, 0, 0, 0)


class QueryFilter(NamedTuple):
    """Which bodies a query sees."""

    trees: int
    layers: int
    sensors: bool
    ignore: int  # An entity, or NO_ENTITY.
    dynamic: bool


class HitRow(Record):
    entity: int
    distance: float  # In a cast, the share of the path.
    x: float
    y: float
    nx: float
    ny: float


@inlined
def _passes(body: Body, wanted: QueryFilter) -> bool:
    is_wanted_kind = body.layer & wanted.layers != 0 and (wanted.sensors or not body.sensor)
    is_wanted_kind &= wanted.dynamic or body.kind < CHARACTER
    return is_wanted_kind and body.entity != wanted.ignore


@inlined
def trees_for(sensors: bool, dynamic: bool) -> int:
    """Each that a query leaves out need not be brought up to date."""
    return EVERYTHING if sensors or dynamic else STATICS | PLATFORMS


@kernel
def find_in_box(space: Space, results: Rows[HitRow], wanted: QueryFilter, box: Aabb) -> int:
    """List the entities whose bounding boxes overlap or touch a box."""
    count, depth = 0, begin_walk(space.nodes, space.stack, wanted.trees)
    while True:
        row, depth = next_in_box(space.nodes, space.stack, depth, box)
        if row == NO_ROW:
            return count
        body = space.bodies[row]  # The trees' boxes are loose around whatever moves.
        bounds = swept_box(space.pieces[body.shape], body.x, body.y, body.x, body.y, 0.0)
        if _passes(body, wanted) and meets(bounds, box):
            results[count].entity, count = body.entity, count + 1


@helper
def _locate(found: HitRow, body: Body, a: Convex, b: Convex, x: float, y: float) -> None:
    """Set the point of a hit that has its normal. `a` is at (x, y) from `body`, which has `b`."""
    px, py = contact_point(a, b, x, y, found.nx, found.ny)
    found.x, found.y = body.x + px, body.y + py


@inlined
def _describe(found: HitRow, body: Body, nearest: Nearest) -> None:
    found.entity, found.distance = body.entity, nearest.gap
    found.nx, found.ny = nearest.nx, nearest.ny


@kernel
def find_near(
    space: Space, results: Rows[HitRow], baked: Pool, wanted: QueryFilter, x: float, y: float,
    within: float,
) -> int:  # fmt: skip
    """List the bodies that a shape overlaps, or that are at most `within` px from it."""
    (pieces, vertices), reach = baked, within + ROUNDING
    shape, box = PieceTree(pieces, vertices, 0), swept_box(pieces[0], x, y, x, y, reach)
    count, depth = 0, begin_walk(space.nodes, space.stack, wanted.trees)
    while True:
        row, depth = next_in_box(space.nodes, space.stack, depth, box)
        if row == NO_ROW:
            return count
        body = space.bodies[row]
        if not _passes(body, wanted):
            continue
        dx, dy = x - body.x, y - body.y
        nearest = closest(shape, shape_of(space, body), dx, dy, reach)
        if nearest.piece_a == NO_ROW:
            continue
        a = Convex(pieces[nearest.piece_a], vertices)
        b = Convex(space.pieces[nearest.piece_b], space.vertices)
        if within > 0 or is_overlap(a.piece, b.piece, nearest.gap):
            _describe(results[count], body, nearest)
            _locate(results[count], body, a, b, dx, dy)
            count += 1


@kernel
def measure_pairs(space: Space, rows: Array2[np.int64], results: Rows[HitRow]) -> None:
    """The gap of each pair of bodies, infinite if they are apart, and where they meet."""
    pieces, vertices = space.pieces, space.vertices
    for n in range(len(rows)):
        a, b = space.bodies[rows[n, 0]], space.bodies[rows[n, 1]]
        x, y = a.x - b.x, a.y - b.y
        nearest = gap_between(space, a, b, x, y, EXIT_DISTANCE)
        _describe(results[n], b, nearest)
        if nearest.piece_a != NO_ROW:
            first = Convex(pieces[nearest.piece_a], vertices)
            second = Convex(pieces[nearest.piece_b], vertices)
            _locate(results[n], b, first, second, x, y)


@inlined
def _is_on_path(node: Node, shape: Piece, path: Path) -> bool:
    x, y, mx, my = path
    x0, y0 = node.x0 - (x + shape.x1), node.y0 - (y + shape.y1)
    return path_meets_box(x0, y0, node.x1 - (x + shape.x0), node.y1 - (y + shape.y0), mx, my, GRAZE)


@inlined
def _next_on_path(
    nodes: Rows[Node], stack: Array, depth: int, shape: Piece, path: Path
) -> tuple[int, int]:
    """As `next_in_box` along a path, nearer boxes first, so that a hit can shorten the path."""
    x, y, mx, my = path
    box = swept_box(shape, x, y, x + mx, y + my, 2 * GRAZE)
    while depth:
        depth -= 1
        node = nodes[stack[np.uint64(depth)]]
        while node.left != NO_ROW:
            left, right = np.uint32(node.left), np.uint32(node.right)
            a, b = nodes[left], nodes[right]
            # The path's bounds are quicker to test, and mostly leave only one way down.
            to_a, to_b = meets(a, box), meets(b, box)
            if to_a & to_b:
                to_a, to_b = _is_on_path(a, shape, path), _is_on_path(b, shape, path)
                if to_a & to_b:
                    to_a = (a.x0 + a.x1 - b.x0 - b.x1) * mx + (a.y0 + a.y1 - b.y0 - b.y1) * my <= 0
                    stack[np.uint64(depth)], depth = right if to_a else left, depth + 1
            if not (to_a | to_b):
                break
            node = nodes[left if to_a else right]
        if node.left == NO_ROW and _is_on_path(node, shape, path):
            return node.item, depth
    return NO_ROW, 0


@inlined
def _cast_at(space: Space, body: Body, shape: PieceTree, path: Path, slack: float) -> FirstHit:
    """`first_hit` on one body, at time 0 from inside it."""
    target, x, y = shape_of(space, body), path.x - body.x, path.y - body.y
    one_way = body.one_way and not body.sensor
    if may_meet(shape.pieces[0], space.pieces[body.shape], Path(x, y, 0.0, 0.0), 0.0):
        start = closest(shape, target, x, y, 0.0)
        if start.gap < -ROUNDING and not one_way:
            return FirstHit(0.0, start.nx, start.ny, start.piece_a, start.piece_b)
    return first_hit(shape, target, Path(x, y, path.mx, path.my), slack, one_way)


@inlined
def _cast(
    space: Space, wanted: QueryFilter, shape: PieceTree, path: Path, every: bool,
    results: Rows[HitRow], at: int,
) -> int:  # fmt: skip
    """Write the first hit of a moving shape, or `every` hit, from `at` on. Returns how many."""
    nodes, stack, bounds, (x, y, mx, my) = space.nodes, space.stack, shape.pieces[0], path
    is_ray = bounds.x0 == bounds.x1
    # A ray must not slip along the seam between two tiles; a shape must slide over it.
    slack = -ROUNDING if is_ray else ROUNDING
    count, limit, depth = 0, 1.0, begin_walk(nodes, stack, wanted.trees)
    while True:
        row, depth = _next_on_path(nodes, stack, depth, bounds, Path(x, y, mx * limit, my * limit))
        if row == NO_ROW:
            return count
        body, found = space.bodies[row], results[at + count if every else at]
        if not _passes(body, wanted):
            continue
        hit = _cast_at(space, body, shape, path, slack)
        time = hit.time
        if time > limit or (time == limit and count and not every and body.entity > found.entity):
            continue
        count, limit = (count + 1, 1.0) if every else (1, time)
        found.distance = back_off(time, slack, mx, my, hit.nx, hit.ny) if time > 0 else 0.0
        found.entity, found.nx, found.ny = body.entity, hit.nx, hit.ny
        found.x, found.y = x + mx * found.distance, y + my * found.distance
        if not is_ray:
            a = Convex(shape.pieces[hit.piece_a], shape.vertices)
            b = Convex(space.pieces[hit.piece_b], space.vertices)
            _locate(found, body, a, b, found.x - body.x, found.y - body.y)


@kernel
def cast_many(
    space: Space, results: Rows[HitRow], baked: Pool, starts: Array2[np.float64],
    ends: Array2[np.float64], wanted: QueryFilter, every: bool,
) -> int:  # fmt: skip
    """One result for each path, or with `every`, all the hits of one path. Returns the hits."""
    (pieces, vertices), hits = baked, 0
    shape = PieceTree(pieces, vertices, 0)
    for n in range(len(starts)):
        x, y, found = starts[n, 0], starts[n, 1], results[n]
        found.entity, found.distance = NO_ENTITY, math.inf
        found.x = found.y = found.nx = found.ny = math.nan
        path = Path(x, y, ends[n, 0] - x, ends[n, 1] - y)
        hits += _cast(space, wanted, shape, path, every, results, n)
    return hits
