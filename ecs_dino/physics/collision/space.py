"""The colliders of a world as kernels see them, filed in box trees."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from ecs_dino._tolerances import TREE_MARGIN
from ecs_dino.geometry.convex import Path
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.geometry.unions import FirstHit, Nearest, PieceTree, closest, first_hit
from ecs_dino.jit.arithmetic import turned
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import prefetch
from ecs_dino.jit.records import NO_ROW, Array, Array1, Int32, Record, Rows
from ecs_dino.physics.bodies.body import CHARACTER, IN_FAMILY, JOINTED, SPINS, Body
from ecs_dino.physics.bodies.poses import RADIANS, Pose, arm_of, start_arm_of
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.spatial.box_tree import Aabb, Node, begin_walk, grown, meets, next_in_box

# One tree each, so that a search refreshes and walks only what it needs. Platforms are the
# solid bodies that the game moves; the rest are dynamic bodies and moving sensors.
STATIC_TREE, PLATFORM_TREE, CHARACTER_TREE, OTHER_TREE = range(4)
STATICS, PLATFORMS, CHARACTERS, OTHERS = (1 << tree for tree in range(4))
EVERYTHING = STATICS | PLATFORMS | CHARACTERS | OTHERS
_CACHED_STATICS = 7  # Fills a cache line.
_CACHE_MARGIN = 24.0  # px around a body.


class Bounds(Record):
    x0: float
    y0: float
    x1: float
    y1: float


class StaticCache(Record):
    """A box and every static in it. A body that stays inside one needs no search of the tree."""

    x0: float
    y0: float
    x1: float
    y1: float
    count: Int32
    leaves: Annotated[Array, (np.int32, _CACHED_STATICS)]


class Space(NamedTuple):
    bodies: Rows[Body]
    nodes: Rows[Node]
    pieces: Rows[Piece]
    vertices: Rows[Vertex]
    stack: Array1[np.uint32]
    static_caches: Rows[StaticCache]  # A power of two of them, shared out by entity.
    spins: Rows[Spin]
    poses: Rows[Pose]
    joined: Array1[np.int64]  # The sorted keys of the jointed pairs that must not collide.
    families: Array1[np.int64]  # `Families.keys`


class Start(NamedTuple):
    """A body's shape as the step began."""

    root: int
    cos: float
    sin: float
    arm_x: float  # From that shape's origin to what it turns about.
    arm_y: float
    shift_x: float  # From `start_of` to that origin.
    shift_y: float


@inlined
def start_of(body: Body) -> tuple[float, float]:
    """Where a body's motion in this step began. A character's path is not its velocity."""
    return (body.last_x, body.last_y) if body.kind == CHARACTER else (body.prev_x, body.prev_y)


@inlined
def motion_of(body: Body) -> tuple[float, float]:
    """How a body moves for the solver. A character has walked already, and clear of all else."""
    if body.kind == CHARACTER:
        return body.vx, body.vy
    return body.x - body.prev_x, body.y - body.prev_y


@inlined
def turn_of(body: Body) -> float:
    """In this step, in radians."""
    return (body.rotation - body.last_rotation) * RADIANS if body.has & SPINS else 0.0


@inlined
def swing_of(space: Space, body: Body) -> float:
    """The furthest that turning may take any of its corners in this step, in px."""
    if not body.has & SPINS:
        return 0.0
    pose = space.poses[body.spin]
    return pose.reach * min(abs(turn_of(body)), 2.0) + pose.lunge


@inlined
def center_of(space: Space, body: Body) -> tuple[float, float]:
    """What it turns about, or if it does not, its Position."""
    x, y = arm_of(space.poses[body.spin]) if body.has & SPINS else (0.0, 0.0)
    return body.x + x, body.y + y


@inlined
def start_shape_of(space: Space, body: Body) -> Start:
    """Only for a body that spins are `cos` and `sin` those of its rotation."""
    root = int(np.int64(body.shape))
    if not body.has & SPINS:
        return Start(root, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    pose = space.poses[body.spin]
    x, y = arm_of(pose)
    if body.rotation == body.last_rotation:
        return Start(root, pose.cos, pose.sin, x, y, 0.0, 0.0)
    root, (x0, y0) = int(np.int64(pose.start_shape)), start_arm_of(pose)
    return Start(root, pose.start_cos, pose.start_sin, x0, y0, x - x0, y - y0)


@helper
def carried_by(space: Space, body: Body, x: float, y: float) -> tuple[float, float]:
    """How far the part of a body that began the step at (x, y) goes by turning."""
    if turn_of(body) == 0:
        return 0.0, 0.0
    pose = space.poses[body.spin]
    arm_x, arm_y = arm_of(pose)
    x, y = x - body.prev_x - arm_x, y - body.prev_y - arm_y
    cos, sin = turned(pose.cos, pose.sin, pose.start_cos, -pose.start_sin)
    new_x, new_y = turned(x, y, cos, sin)
    return new_x - x, new_y - y


@helper
def _first_from(keys: Array, key: int) -> int:
    """The lowest of some sorted keys that is at least this one, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return int(keys[low]) if low < len(keys) else -1


@inlined
def are_exempt(space: Space, a: Body, b: Body) -> bool:
    """Whether two bodies are jointed, solids of one family, or asleep in one island.

    `a` is not static.
    """
    if a.has & JOINTED:
        key = min(a.entity, b.entity) << 32 | max(a.entity, b.entity)
        if _first_from(space.joined, key) == key:
            return True
    if a.has & b.has & IN_FAMILY and not (a.sensor | b.sensor):
        family = _first_from(space.families, a.entity << 32) & 0xFFFF_FFFF
        if _first_from(space.families, b.entity << 32) & 0xFFFF_FFFF == family:
            return True
    return (a.rest < 0) & (a.rest == b.rest)


@inlined
def swept_box(shape: Piece, x0: float, y0: float, x1: float, y1: float, margin: float) -> Aabb:
    """The bounds of a shape on its way from (x0, y0) to (x1, y1)."""
    left, bottom = min(x0, x1) + shape.x0 - margin, min(y0, y1) + shape.y0 - margin
    return Aabb(left, bottom, max(x0, x1) + shape.x1 + margin, max(y0, y1) + shape.y1 + margin)


@inlined
def path_box(space: Space, body: Body) -> Aabb:
    x, y = start_of(body)
    return swept_box(space.pieces[body.shape], x, y, body.x, body.y, 0.0)


@inlined
def layers_agree(a: Any, b: Any) -> bool:
    return bool((a.layer & b.collides_with != 0) & (b.layer & a.collides_with != 0))


@helper
def _refill_cache(space: Space, cache: StaticCache, box: Aabb, near: Array) -> int:
    around = grown(box, _CACHE_MARGIN)
    count, seen, depth = 0, 0, begin_walk(space.nodes, space.stack, STATICS)
    while True:
        row, depth = next_in_box(space.nodes, space.stack, depth, around)
        if row == NO_ROW:
            break
        leaf = space.bodies[row].leaf
        cache.leaves[min(seen, _CACHED_STATICS - 1)], near[count] = leaf, row
        count, seen = count + meets(space.nodes[leaf], box), seen + 1
    cache.x0, cache.y0, cache.y1, cache.count = around.x0, around.y0, around.y1, seen
    cache.x1 = around.x1 if seen <= _CACHED_STATICS else around.x0
    return count


@inlined
def prefetch_statics(space: Space, entity: int) -> None:
    prefetch(space.static_caches, entity & len(space.static_caches) - 1, 0)


@inlined
def statics_in(space: Space, entity: int, box: Aabb, near: Array) -> int:
    """List the rows of the statics whose bounds meet a box, in no set order."""
    cache, count = space.static_caches[np.uint64(entity & len(space.static_caches) - 1)], 0
    if not ((cache.x0 < box.x0) & (cache.y0 < box.y0) & (box.x1 < cache.x1) & (box.y1 < cache.y1)):
        return _refill_cache(space, cache, box, near)
    for n in range(cache.count):
        leaf = space.nodes[cache.leaves[n]]
        near[count] = leaf.item
        count += meets(leaf, box)
    return count


@helper
def bodies_in(space: Space, body: Body, trees: int, box: Aabb, near: Array) -> int:
    """List, in entity order, the rows in or near a box whose layers agree with `body`'s.

    How loose a leaf is follows its history, which a restore loses. So the body itself decides.
    """
    found = statics_in(space, body.entity, box, near) if trees & STATICS else 0
    depth = begin_walk(space.nodes, space.stack, trees & ~STATICS)
    box = grown(box, TREE_MARGIN)
    while depth:
        row, depth = next_in_box(space.nodes, space.stack, depth, box)
        if row != NO_ROW and meets(path_box(space, space.bodies[row]), box):
            near[found], found = row, found + 1
    count = 0
    for n in range(found):
        other = space.bodies[near[n]]
        if other.entity != body.entity and layers_agree(body, other):
            near[count], count = near[n], count + (not are_exempt(space, body, other))
    gap = count
    while gap > 1:  # A Shell sort, since a wide body may lie on thousands of tiles.
        gap = gap // 3 | 1
        for n in range(gap, count):
            row, at = near[n], n
            while at >= gap and space.bodies[near[at - gap]].entity > space.bodies[row].entity:
                near[at], at = near[at - gap], at - gap
            near[at] = row
    return count


@inlined
def shape_of(space: Space, body: Body) -> PieceTree:
    # Widened, or numba would compile the geometry again for a root of 32 bits.
    return PieceTree(space.pieces, space.vertices, np.int64(body.shape))  # type: ignore[arg-type]


@inlined
def gap_between(space: Space, a: Body, b: Body, x: float, y: float, within: float) -> Nearest:
    """`closest` for two bodies, with `a` at (x, y) from `b`."""
    return closest(shape_of(space, a), shape_of(space, b), x, y, within)


@inlined
def hit_between(
    space: Space, a: Body, b: Body, path: Path, slack: float, one_way: bool
) -> FirstHit:
    """`first_hit` for two bodies."""
    return first_hit(shape_of(space, a), shape_of(space, b), path, slack, one_way)
