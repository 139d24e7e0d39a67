"""How a character's shape moves through the solids around it: sweep, stop, slide."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import CHARACTER_GRAZE, EXIT_DISTANCE, RIDING_NORMAL, SKIN
from ecs_dino.components.moves import Dash, WallMoves
from ecs_dino.geometry.convex import MISS, Convex, Path, back_off
from ecs_dino.geometry.manifold import manifold, meeting_point
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Array, Array2, Record, Rows
from ecs_dino.physics.bodies.body import DYNAMIC, JOINTED, KINEMATIC, LADDER, SPINS, Body
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.character_events import EventRow
from ecs_dino.physics.collision.space import (
    OTHERS,
    PLATFORMS,
    STATICS,
    Space,
    bodies_in,
    center_of,
    gap_between,
    hit_between,
    path_box,
    swept_box,
    turn_of,
)
from ecs_dino.spatial.box_tree import stretch

_SLIDES = 8  # Surfaces met in one move.
LONGEST_TRAIN = 8  # Crates pushed in a row.
_CEILING_NORMAL = -0.5
SELF, CRATE = 0, 1  # Rows of the scratch arrays: one for the character, one for what it pushes.
TRAIN = 2


class Walk(Record):
    """Scratch state for one body's move."""

    count: int  # Of the solids and ladders listed in its row of `Scratch.lists`.
    slack: float
    dt: float
    vx: float
    vy: float
    carried_x: float
    carried_y: float
    turned_x: float  # The part of that which comes from the turning of a dynamic body.
    turned_y: float
    footing: float  # How far below it the ground may be, and still be stood on.
    flat_enough: float  # The least upward part of a walkable normal.
    step_height: float
    push_left: float  # px that it may still push a crate in this step.
    ground: int  # A row, or NO_ROW.
    blocked: float
    on_foot: bool
    was_grounded: bool
    drops: bool  # Through one-way platforms.
    skips_ladder_tops: bool
    skips_moving: bool


class Scratch(NamedTuple):
    """The buffers that moving a character needs."""

    walks: Rows[Walk]  # Rows SELF and CRATE.
    lists: Array2[np.int64]  # Of body rows: what is near each of those, and the TRAIN of crates.
    events: Rows[EventRow]
    no_walls: Rows[WallMoves]  # A row of zeros each, for the characters that lack them.
    no_dash: Rows[Dash]


class Stop(NamedTuple):
    """What ends a move."""

    free: float  # The share of the move before it.
    nx: float
    ny: float
    row: int  # Or NO_ROW.


class Penetration(NamedTuple):
    depth: float
    nx: float
    ny: float
    row: int  # Or NO_ROW.


@helper
def look_around(space: Space, body: Body, walk: Walk, reach: float, near: Array) -> None:
    box = swept_box(space.pieces[body.standing_shape], body.x, body.y, body.x, body.y, reach)
    walk.count = bodies_in(space, body, STATICS | PLATFORMS | OTHERS, box, near)


@inlined
def offset_from(other: Body, walk: Walk, x: float, y: float) -> tuple[float, float]:
    """A dynamic body's Position is only a guess until resolution, so use where it started."""
    if other.kind == DYNAMIC:
        if other.has & SPINS:  # Its shape has turned already.
            x, y = x + walk.turned_x, y + walk.turned_y
        return x - other.prev_x - walk.carried_x, y - other.prev_y - walk.carried_y
    return x - other.x, y - other.y


@inlined
def is_moving_platform(body: Body) -> bool:
    has_moved = body.x != body.prev_x or body.y != body.prev_y or turn_of(body) != 0
    return body.kind == KINEMATIC and has_moved


@helper
def cast(space: Space, body: Body, walk: Walk, near: Array, path: Path) -> Stop:
    """Sweep the body along a path, against the solids in `near`."""
    x, y, mx, my = path
    first, hit_x, hit_y, row = MISS, 0.0, 0.0, NO_ROW
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if other.sensor:
            if walk.skips_ladder_tops or not other.has & LADDER:
                continue
        elif (other.one_way and walk.drops) or (walk.skips_moving and is_moving_platform(other)):
            continue
        dx, dy = offset_from(other, walk, x, y)
        one_way = other.one_way or other.sensor
        hit = hit_between(space, body, other, Path(dx, dy, mx, my), walk.slack, one_way)
        if hit.time < first:
            first, hit_x, hit_y, row = hit.time, hit.nx, hit.ny, near[n]
    if row == NO_ROW:
        return Stop(1.0, 0.0, 0.0, NO_ROW)
    return Stop(back_off(first, walk.slack + SKIN, mx, my, hit_x, hit_y), hit_x, hit_y, row)


@helper
def deepest_overlap(
    space: Space, body: Body, walk: Walk, near: Array, lowest_kind: int, highest_kind: int
) -> Penetration:
    """The worst overlap with a solid of these kinds."""
    deepest = Penetration(0.0, 0.0, 0.0, NO_ROW)
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if lowest_kind <= other.kind <= highest_kind and not (other.sensor or other.one_way):
            x, y = offset_from(other, walk, body.x, body.y)
            nearest = gap_between(space, body, other, x, y, -2 * CHARACTER_GRAZE)
            if -nearest.gap > deepest.depth:
                deepest = Penetration(-nearest.gap, nearest.nx, nearest.ny, near[n])
    return deepest


@helper
def settle(space: Space, body: Body, walk: Walk, near: Array, depth: float) -> None:
    """Stand on walkable ground at most `depth` px below, if there is some."""
    floor = cast(space, body, walk, near, Path(body.x, body.y, 0.0, -depth))
    walk.ground = floor.row if floor.ny >= walk.flat_enough else NO_ROW
    if walk.ground != NO_ROW:
        body.y -= depth * floor.free


@inlined
def _step_up(space: Space, body: Body, walk: Walk, near: Array, mx: float) -> float:
    """Go up, forward and down. Returns the share of `mx` gained; 0 leaves the body as it was."""
    rise = walk.step_height + 2 * SKIN
    rise *= cast(space, body, walk, near, Path(body.x, body.y, 0.0, rise)).free
    gained = cast(space, body, walk, near, Path(body.x, body.y + rise, mx, 0.0)).free
    if abs(mx) * gained <= 2 * CHARACTER_GRAZE:
        return 0.0
    x = body.x + mx * gained
    floor = cast(space, body, walk, near, Path(x, body.y + rise, 0.0, -rise))
    if floor.ny < walk.flat_enough:
        return 0.0
    body.x, body.y = x, body.y + rise * (1 - floor.free)
    return gained


@inlined
def _push_crates(space: Space, row: int, mx: float, scratch: Scratch) -> bool:
    """Shift a crate, and any in line with it, without giving them speed. False if it is stuck."""
    walk, near, train = scratch.walks[CRATE], scratch.lists[CRATE], scratch.lists[TRAIN]
    walk.slack, walk.skips_ladder_tops = EXIT_DISTANCE, True
    train[0], length, moved, growing = row, 1, 0.0, True
    while length:
        crate = space.bodies[train[length - 1]]
        guess_x, guess_y, crate.x, crate.y = crate.x, crate.y, crate.prev_x, crate.prev_y
        look_around(space, crate, walk, abs(mx), near)
        ahead = cast(space, crate, walk, near, Path(crate.x, crate.y, mx, 0.0))
        crate.x, crate.y = guess_x, guess_y
        is_crate = ahead.row != NO_ROW and space.bodies[ahead.row].kind == DYNAMIC
        if growing and is_crate and length < LONGEST_TRAIN:
            train[length], length = ahead.row, length + 1
            continue
        moved = mx if ahead.ny > RIDING_NORMAL else mx * ahead.free  # Resolution lifts it uphill.
        crate.x, crate.prev_x = crate.x + moved, crate.prev_x + moved
        stretch(space.nodes, crate.leaf, path_box(space, crate))  # The next character must find it.
        length, growing = length - 1, False
    return abs(moved) > CHARACTER_GRAZE


@helper
def _lean_on(
    space: Space, body: Body, crate: Body, walk: Walk, mx: float, nx: float, ny: float
) -> bool:
    """Push a body that spins or is jointed where they touch, until that point moves by `mx` a step.

    Returns whether it was moving that way already.
    """
    x, y = body.x - crate.prev_x, body.y - crate.prev_y
    nearest, lever, give = gap_between(space, body, crate, x, y, 2 * EXIT_DISTANCE), 0.0, 1.0
    if crate.has & SPINS and nearest.piece_a != NO_ROW:
        mine = Convex(space.pieces[nearest.piece_a], space.vertices)
        theirs = Convex(space.pieces[nearest.piece_b], space.vertices)
        height = meeting_point(manifold(mine, theirs, x, y, nx, ny), nx, ny, EXIT_DISTANCE)[1]
        lever = center_of(space, crate)[1] - crate.y - height
        give += lever * lever / space.poses[crate.spin].gyration
    moving = crate.x - crate.prev_x + turn_of(crate) * lever
    push = math.copysign(max(abs(mx) - moving * math.copysign(1.0, mx), 0.0), mx) / give
    crate.x += push
    stretch(space.nodes, crate.leaf, path_box(space, crate))
    if crate.has & SPINS:
        turn = push * lever / space.poses[crate.spin].gyration
        space.spins[crate.spin].speed += turn / RADIANS / walk.dt
    return moving * mx > CHARACTER_GRAZE * abs(mx)


@helper
def slide(space: Space, body: Body, scratch: Scratch, mx: float, my: float) -> None:
    """Move as far as possible, following floors and losing the speed that surfaces take."""
    walk, near = scratch.walks[SELF], scratch.lists[SELF]
    for _ in range(_SLIDES):
        if mx == 0 and my == 0:
            return
        free, nx, ny, row = cast(space, body, walk, near, Path(body.x, body.y, mx, my))
        body.x, body.y = body.x + mx * free, body.y + my * free
        if row == NO_ROW:
            return
        mx, my = mx * (1 - free), my * (1 - free)
        if ny >= walk.flat_enough:
            my = -mx * nx / ny
            if walk.vy <= 0:
                walk.ground, walk.vy = row, 0.0
        elif ny < _CEILING_NORMAL and my > 0 and not walk.on_foot:
            my, walk.vy = 0.0, min(walk.vy, 0.0)
        elif mx * nx >= 0:  # Falling on a steep slope, or rising under one.
            into = mx * nx + my * ny
            mx, my = mx - into * nx, my - into * ny
        else:
            gained = _step_up(space, body, walk, near, mx) if walk.on_foot else 0.0
            if gained > 0:
                mx, my = mx * (1 - gained), 0.0
                continue
            other, shove = space.bodies[row], math.copysign(min(abs(mx), walk.push_left), mx)
            can_push = walk.on_foot and shove != 0 and other.kind == DYNAMIC
            is_loose = other.has & (SPINS | JOINTED) != 0
            if can_push and is_loose and _lean_on(space, body, other, walk, shove, nx, ny):
                mx, my, walk.push_left = 0.0, 0.0, 0.0
            elif can_push and not is_loose and _push_crates(space, row, shove, scratch):
                mx, my, walk.push_left = shove, 0.0, 0.0
            else:
                walk.vx, walk.blocked = 0.0, math.copysign(1.0, mx)
                mx, my = 0.0, 0.0 if walk.on_foot else my
