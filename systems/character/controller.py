"""The character controller: from buttons to a velocity, and from that to a move.

It runs after Verlet, takes the velocity that Verlet implies, and moves the body again from where
it started. Platforms have moved by then, and dynamic bodies have yet to be resolved.
"""

import math

import numpy as np

from ecs_dino._tolerances import CHARACTER_GRAZE, FOOTING, GRAZE, ONE_WAY_DEPTH, ROUNDING
from ecs_dino.components.character import Character, Intent
from ecs_dino.components.moves import Dash, WallMoves
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array, Array1, Rows
from ecs_dino.physics.bodies.body import (
    CHARACTER,
    COLLIDES,
    DRIVEN,
    DRIVEN_X,
    DRIVEN_Y,
    DYNAMIC,
    JOINTED,
    KINEMATIC,
    LADDER,
    NO_ENTITY,
    STATIC,
    Body,
)
from ecs_dino.physics.character_events import CRUSHED, JUMPED, LANDED, EventRow
from ecs_dino.physics.collision.space import Space, gap_between
from ecs_dino.systems.character.carrying import fastest_neighbour, leave_walls, ride
from ecs_dino.systems.character.moves import (
    Moves,
    MoveTables,
    feel_walls,
    hold_dash,
    rows_in,
    wall_jump_reach,
)
from ecs_dino.systems.character.steering import Buttons, jump, read_buttons, steer
from ecs_dino.systems.character.walking import (
    LONGEST_TRAIN,
    SELF,
    TRAIN,
    Scratch,
    Walk,
    deepest_overlap,
    look_around,
    settle,
    slide,
)

_EVENTS_PER_CHARACTER = 3


def scratch_buffers(bodies: int, characters: int) -> Scratch:
    """For moving so many characters among so many bodies."""
    lists = np.empty((TRAIN + 1, bodies + LONGEST_TRAIN), np.int64)
    blanks = np.zeros(1, WallMoves._layout.dtype), np.zeros(1, Dash._layout.dtype)
    events = EventRow.zeros(_EVENTS_PER_CHARACTER * characters)
    return Scratch(Walk.zeros(2), lists, events, *blanks)


@inlined
def _on_ladder(space: Space, body: Body, walk: Walk, near: Array) -> bool:
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if other.has & LADDER:
            x, y = body.x - other.x, body.y - other.y
            if gap_between(space, body, other, x, y, -GRAZE).gap < 0:
                return True
    return False


@inlined
def _duck(space: Space, body: Body, c: Character, walk: Walk, near: Array, wanted: bool) -> None:
    """Change shape only if the new one has room."""
    wanted &= body.ducking_shape != body.standing_shape
    if wanted != c.ducking:
        shape, body.shape = body.shape, body.ducking_shape if wanted else body.standing_shape
        highest_kind = STATIC if wanted else KINEMATIC
        if deepest_overlap(space, body, walk, near, STATIC, highest_kind).depth > 0:
            body.shape = shape
        else:
            c.ducking = wanted


@inlined
def _begin(body: Body, c: Character, walk: Walk, drops: bool, dt: float) -> None:
    walk.vx, walk.vy = (body.x - body.prev_x) / dt, (body.y - body.prev_y) / dt
    walk.slack, walk.step_height, walk.dt = CHARACTER_GRAZE, c.step_height, dt
    walk.flat_enough = cos_sin(c.max_slope)[0] - ROUNDING
    walk.carried_x = walk.carried_y = walk.blocked = walk.push_left = 0.0
    walk.ground, walk.drops, walk.footing = NO_ROW, drops, FOOTING
    walk.turned_x, walk.turned_y, walk.was_grounded = 0.0, 0.0, c.grounded
    walk.on_foot = walk.skips_moving = walk.skips_ladder_tops = False


@inlined
def _note(events: Rows[EventRow], count: int, kind: int, entity: int, other: int) -> int:
    event = events[count]
    event.kind, event.entity, event.other = kind, entity, other
    return count + 1


@inlined
def _incline(walk: Walk) -> float:
    """The tangent of the steepest walkable slope."""
    return math.sqrt(1 - walk.flat_enough**2) / walk.flat_enough


@inlined
def _reach(c: Character, walk: Walk, gravity: float, dt: float) -> float:
    """The furthest that it can move by itself in this step."""
    across = max(abs(walk.vx), c.run_speed * max(c.duck_speed, 1.0)) + abs(c._drift) + c.climb_speed
    upward = abs(walk.vy) + math.sqrt(2 * gravity * c.jump_height) + gravity * c.fast_fall * dt
    return (across * (1 + 2 * _incline(walk)) + upward) * dt + 2 * (c.step_height + ONE_WAY_DEPTH)


@inlined
def _be_moved(
    space: Space, body: Body, c: Character, walls: WallMoves, reach: float, scratch: Scratch
) -> int:
    """Go back to the start of the step and let the world act. Returns the crusher, or NO_ROW."""
    walk, near = scratch.walks[SELF], scratch.lists[SELF]
    body.x, body.y = body.prev_x, body.prev_y
    look_around(space, body, walk, reach, near)
    if leave_walls(space, body, walk, near):
        look_around(space, body, walk, reach, near)
    body.last_x, body.last_y = body.x, body.y
    fastest = fastest_neighbour(space, walk, near)
    if fastest < 0:
        return NO_ROW
    shape = space.pieces[body.standing_shape]
    shove = 2 * fastest + (shape.x1 - shape.x0) + (shape.y1 - shape.y0)
    look_around(space, body, walk, reach + shove, near)
    return ride(space, body, c, walls.wall * walls.sliding, scratch)


@inlined
def _find_footing(
    space: Space, body: Body, c: Character, walk: Walk, near: Array, buttons: Buttons, dt: float
) -> None:
    """Decide whether it stands, climbs or is in the air."""
    up, down = buttons.up, buttons.down
    on_ladder = c.climb_speed > 0 and _on_ladder(space, body, walk, near)
    walk.skips_ladder_tops, walk.ground = on_ladder or down, NO_ROW
    if walk.vy <= 0:
        settle(space, body, walk, near, walk.footing)
    walk.on_foot = walk.ground != NO_ROW
    if c.grounded and not walk.on_foot and (walk.vy > 0 or down):
        # Thrown up, or dropping through a platform: neither is a ledge to jump late from.
        c._since_ground, c._jump_held = math.inf, c._jump_held or down
        walk.vy = walk.vy if walk.vy > 0 else min(walk.vy, -2 * ONE_WAY_DEPTH / dt)
    holds_on = (c.climbing or (not c._rising and (up or down))) and c.stunned <= 0
    if c.climbing and c.stunned <= 0:
        walk.vy = min(walk.vy, 0.0)  # Or it would hop off the top.
    c.climbing = on_ladder and holds_on and (up or not walk.on_foot)
    if walk.on_foot or c.climbing:
        c._since_ground, c._air_jumps_used, c._drift = 0.0, 0, walk.carried_x / dt
        walk.vy = (int(up) - int(down)) * c.climb_speed if c.climbing else 0.0
        walk.on_foot = not c.climbing
    else:
        walk.vy -= max(-body.applied_ay, 0.0) * (c.fast_fall - 1) * dt if down else 0.0
        walk.vy = max(walk.vy, -c.max_fall_speed)


@inlined
def _be_driven(body: Body, c: Character, walk: Walk, dx: float, dy: float) -> None:
    """Make for where a system has put it, whatever it wanted and whatever carries it."""
    if body.has & DRIVEN_X:
        walk.vx, c._drift = dx / walk.dt, 0.0
        c.facing = math.copysign(1.0, dx) if abs(dx) > FOOTING else c.facing
    if body.has & DRIVEN_Y:
        walk.vy, c._rising, c.climbing = dy / walk.dt, False, False
        walk.on_foot &= dy <= 0


@inlined
def _travel(space: Space, body: Body, c: Character, dt: float, scratch: Scratch) -> bool:
    """Move at the chosen velocity. Returns whether it ends on the ground."""
    walk, near = scratch.walks[SELF], scratch.lists[SELF]
    # In the air it keeps the speed of the platform that it left.
    mx = (walk.vx + (0.0 if walk.carried_x != 0 else c._drift)) * dt
    height, fall = body.y, -walk.vy * dt
    walk.ground, walk.push_left = NO_ROW, c.push_speed * dt
    slide(space, body, scratch, mx, -fall)
    if walk.on_foot or walk.ground != NO_ROW:
        settle(space, body, walk, near, abs(mx) * _incline(walk) + c.step_height + FOOTING)
    is_wedged = fall > FOOTING and height - body.y < fall * GRAZE
    return walk.ground != NO_ROW or is_wedged


@inlined
def _end(body: Body, c: Character, walk: Walk, grounded: bool, dt: float) -> None:
    c._since_ground += dt
    if grounded:
        c._since_ground, c._air_jumps_used, walk.vy = 0.0, 0, 0.0
    c._drift = 0.0 if walk.blocked else c._drift
    c.grounded, c.blocked, c.stunned = grounded, walk.blocked, max(c.stunned - dt, 0.0)
    body.kind, body.vx, body.vy = CHARACTER, walk.carried_x, walk.carried_y
    body.prev_x, body.prev_y = body.x - walk.vx * dt, body.y - walk.vy * dt


@helper
def step_character(
    space: Space, body: Body, c: Character, intent: Intent, moves: Moves, scratch: Scratch,
    dt: float, count: int,
) -> int:  # fmt: skip
    """Move one body that Verlet has just advanced, appending to the events from row `count`.

    Returns the new count, or -1, with nothing changed, if one of its numbers is not finite.
    """
    walk, near, events = scratch.walks[SELF], scratch.lists[SELF], scratch.events
    (walls, dash), gravity = moves, max(-body.applied_ay, 0.0)
    is_dashing, goal_x, goal_y = dash.seconds > 0, body.x, body.y
    buttons = read_buttons(body, c, intent, is_dashing)
    _begin(body, c, walk, buttons.down & (c.drop_through | c.climbing), dt)
    if is_dashing:  # Both now, so that it can leave the ground, and once it has found its footing.
        hold_dash(c, dash, walk)
    reach = _reach(c, walk, gravity, dt) + wall_jump_reach(walls, gravity, dt)
    if not math.isfinite(reach + intent.move + c.run_speed + c.acceleration_time + c.jump_cut):
        return -1
    crusher = _be_moved(space, body, c, walls, reach, scratch)
    if crusher != NO_ROW and not c.crushed:
        count = _note(events, count, CRUSHED, body.entity, space.bodies[crusher].entity)
    c.crushed = crusher != NO_ROW
    _find_footing(space, body, c, walk, near, buttons, dt)
    c._since_press = 0.0 if buttons.jump and not c._jump_held else c._since_press + dt
    if is_dashing:
        hold_dash(c, dash, walk)
        dash._begun, walls.sliding = True, False
    else:
        _duck(space, body, c, walk, near, buttons.down & walk.on_foot)
        steer(body, c, walls, walk, buttons)
        wall = jump(c, walls, walk, buttons.jump, gravity)
        if wall != NO_ENTITY:
            count, walls.sliding = _note(events, count, JUMPED, body.entity, wall), False
    if body.has & DRIVEN:
        _be_driven(body, c, walk, goal_x - body.x, goal_y - body.y)
    c._jump_held = intent.jump
    attempt = (walk.vx + c._drift) * dt, walk.vy * dt + walk.carried_y
    grounded = _travel(space, body, c, dt, scratch)
    if grounded and not c.grounded:
        under = 0 if walk.ground == NO_ROW else space.bodies[walk.ground].entity
        count = _note(events, count, LANDED, body.entity, under)
    _end(body, c, walk, grounded, dt)
    if walls.entity:
        feel_walls(space, body, c, walls, walk, near)
    if body.has & JOINTED:  # Resolution makes its move again, so that the joint can hold it.
        body.kind, body.applied_ay = DYNAMIC, 0.0 if grounded or c.climbing else body.applied_ay
    else:
        body.applied_ax, body.applied_ay = attempt
    return count


@kernel
def move_characters(
    space: Space, characters: Rows[Character], intents: Rows[Intent],
    rows: tuple[Array1[np.int64], Array1[np.int64]], tables: MoveTables, dt: float,
    scratch: Scratch,
) -> tuple[int, int]:  # fmt: skip
    """Returns the number of events, and the entity of one that could not move, or NO_ENTITY."""
    count, broken = 0, NO_ENTITY
    for n in range(len(rows[0])):
        c, intent = characters[rows[0][n]], intents[rows[1][n]]
        body, noted = space.bodies[c.body], -1
        if body.has & COLLIDES == COLLIDES:
            if body.kind != DYNAMIC:
                continue
            walls, dash = rows_in(tables, rows[0][n])
            moves = Moves(
                scratch.no_walls[0] if walls == NO_ROW else tables.walls[walls],
                scratch.no_dash[0] if dash == NO_ROW else tables.dashes[dash],
            )
            noted = step_character(space, body, c, intent, moves, scratch, dt, count)
        count, broken = max(count, noted), c.entity if noted < 0 else broken
    return count, broken
