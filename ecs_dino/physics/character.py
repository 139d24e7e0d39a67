"""The character controller: from buttons to a velocity, and from that to a move.

It runs after Verlet, takes the velocity that Verlet implies, and moves the body again from where
it started. Platforms have moved by then, and dynamic bodies have yet to be resolved.
"""

import math

import numpy as np

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Array, Rows
from ecs_dino._tolerances import CHARACTER_GRAZE, FOOTING, GRAZE, ONE_WAY_DEPTH, ROUNDING
from ecs_dino.components.character import Character, Intent
from ecs_dino.physics.carrying import fastest_neighbour, leave_walls, ride
from ecs_dino.physics.integrate import ALL_FINITE
from ecs_dino.physics.space import NOBODY, Space, gap_between
from ecs_dino.physics.walking import (
    LONGEST_TRAIN,
    SELF,
    TRAIN,
    Walk,
    deepest_overlap,
    look_around,
    settle,
    slide,
)
from ecs_dino.storage.body import CHARACTER, COLLIDES, DYNAMIC, IS_LADDER, KINEMATIC, STATIC, Body

JUMPED, LANDED, CRUSHED = range(3)  # As in `events.CHARACTER_KINDS`.
EVENTS_PER_CHARACTER = 3


def scratch(bodies: int) -> tuple[Array, Array]:
    """The `walks` and `lists` that `step_character` needs in a world of so many bodies."""
    return Walk.zeros(2), np.empty((TRAIN + 1, bodies + LONGEST_TRAIN), np.int64)


@inlined
def _on_ladder(space: Space, body: Body, walk: Walk, near: Array) -> bool:
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if other.has & IS_LADDER:
            x, y = body.x - other.x, body.y - other.y
            if gap_between(space, body, other, x, y, -GRAZE)[0] < 0:
                return True
    return False


@inlined
def _duck(space: Space, body: Body, c: Character, walk: Walk, near: Array, wanted: bool) -> None:
    """Change shape only if the new one has room."""
    wanted &= body.ducking_shape != body.standing_shape
    if wanted != c.ducking:
        shape, body.shape = body.shape, body.ducking_shape if wanted else body.standing_shape
        if deepest_overlap(space, body, walk, near, STATIC, STATIC if wanted else KINEMATIC)[0] > 0:
            body.shape = shape
        else:
            c.ducking = wanted


@inlined
def _run(c: Character, walk: Walk, move: float, dt: float) -> None:
    speed = c.climb_speed if c.climbing else c.run_speed * (c.duck_speed if c.ducking else 1.0)
    control = 1.0 if walk.on_foot or c.climbing else 0.0 if c.stunned > 0 else c.air_control
    if control > 0:
        most = control * max(c.run_speed, speed, abs(walk.vx)) * dt
        most = most / c.acceleration_time if c.acceleration_time > 0 else math.inf
        walk.vx += min(max(move * speed - walk.vx, -most), most)
    if move != 0:
        c.facing = math.copysign(1.0, move)


@inlined
def _jump(c: Character, walk: Walk, held: bool, gravity: float, dt: float) -> bool:
    pressed = held and not c._jump_held
    c._since_press = 0.0 if pressed else c._since_press + dt
    from_ground = c._since_ground <= c.coyote_time + ROUNDING
    if from_ground and c._since_press <= c.jump_buffer + ROUNDING:
        pass
    elif pressed and c._air_jumps_used < c.air_jumps:
        c._air_jumps_used += 1
    else:
        if c._rising and not held and walk.vy > 0:
            walk.vy *= c.jump_cut
        c._rising &= held and walk.vy > 0
        return False
    # The mean speed over the first step, so that every step lands on the true parabola.
    walk.vy = max(math.sqrt(2 * gravity * c.jump_height) - gravity * dt / 2, 0.0)
    c._since_press = c._since_ground = math.inf
    c._rising, c.climbing, walk.on_foot = True, False, False
    return True


@inlined
def _begin(body: Body, c: Character, walk: Walk, drops: bool, dt: float) -> None:
    walk.vx, walk.vy = (body.x - body.prev_x) / dt, (body.y - body.prev_y) / dt
    walk.slack, walk.step_height = CHARACTER_GRAZE, c.step_height
    walk.flat_enough = math.cos(math.radians(c.max_slope)) - ROUNDING
    walk.carried_x = walk.carried_y = walk.blocked = walk.push_left = 0.0
    walk.ground, walk.drops = NOBODY, drops
    walk.on_foot = walk.skips_moving = walk.skips_ladder_tops = False


@inlined
def _note(events: Array, count: int, kind: int, entity: int, other: int) -> int:
    events[count, 0], events[count, 1], events[count, 2] = kind, entity, other
    return count + 1


@helper
def step_character(
    space: Space, body: Body, c: Character, intent: Intent, dt: float,
    walks: Rows[Walk], lists: Array, events: Array, count: int,
) -> int:  # fmt: skip
    """Move one body that Verlet has just advanced, appending to `events` from row `count`.

    Returns the new count, or -1, with nothing changed, if one of its numbers is not finite.
    """
    walk, near, free = walks[SELF], lists[SELF], c.stunned <= 0
    down, up = intent.down and free, intent.up and free
    _begin(body, c, walk, down and (c.drop_through or c.climbing), dt)
    gravity = max(-body.applied_ay, 0.0)
    incline = math.sqrt(1 - walk.flat_enough**2) / walk.flat_enough
    across = max(abs(walk.vx), c.run_speed * max(c.duck_speed, 1.0)) + abs(c._drift) + c.climb_speed
    upward = abs(walk.vy) + math.sqrt(2 * gravity * c.jump_height) + gravity * c.fast_fall * dt
    reach = (across * (1 + 2 * incline) + upward) * dt + 2 * c.step_height + 2 * ONE_WAY_DEPTH
    if not math.isfinite(reach + intent.move + c.run_speed + c.acceleration_time + c.jump_cut):
        return -1
    move = min(max(intent.move, -1.0), 1.0) if free else 0.0

    body.x, body.y = body.prev_x, body.prev_y
    look_around(space, body, walk, reach, near)
    if leave_walls(space, body, walk, near):
        look_around(space, body, walk, reach, near)
    body.last_x, body.last_y = body.x, body.y
    crusher, fastest = NOBODY, fastest_neighbour(space, walk, near)
    if fastest >= 0:
        shape = space.pieces[body.standing_shape]
        look_around(
            space, body, walk, reach + 2 * fastest + shape.y1 - shape.y0 + shape.x1 - shape.x0, near
        )
        crusher = ride(
            space, body, walks, lists, c.grounded or walk.vy <= 0, c.climbing, c.crushed, dt
        )
    if crusher != NOBODY and not c.crushed:
        count = _note(events, count, CRUSHED, body.entity, space.bodies[crusher].entity)
    c.crushed = crusher != NOBODY

    on_ladder = c.climb_speed > 0 and _on_ladder(space, body, walk, near)
    walk.skips_ladder_tops, walk.ground = on_ladder or down, NOBODY
    if walk.vy <= 0:
        settle(space, body, walk, near, FOOTING)
    walk.on_foot = walk.ground != NOBODY
    held = intent.jump and free
    if c.grounded and not walk.on_foot and (walk.vy > 0 or down):
        # Thrown up, or dropping through a platform: neither is a ledge to jump late from.
        c._since_ground, c._jump_held = math.inf, c._jump_held or down
        walk.vy = walk.vy if walk.vy > 0 else min(walk.vy, -2 * ONE_WAY_DEPTH / dt)
    was_climbing = c.climbing
    grabs = not c._rising and (up or down)
    c.climbing = on_ladder and free and (c.climbing or grabs) and (up or not walk.on_foot)
    if walk.on_foot or c.climbing:
        c._since_ground, c._air_jumps_used = 0.0, 0
        c._drift, walk.vy = walk.carried_x / dt, 0.0
    elif was_climbing and free:
        walk.vy = min(walk.vy, 0.0)
    if c.climbing:
        walk.vy, walk.on_foot = (int(up) - int(down)) * c.climb_speed, False
    elif not walk.on_foot:
        walk.vy -= gravity * (c.fast_fall - 1) * dt if down else 0.0
        walk.vy = max(walk.vy, -c.max_fall_speed)
    _duck(space, body, c, walk, near, down and walk.on_foot)
    _run(c, walk, move, dt)
    if _jump(c, walk, held, gravity, dt):
        count = _note(events, count, JUMPED, body.entity, 0)
    c._jump_held = intent.jump

    # In the air it keeps the speed of the platform that it left.
    mx = (walk.vx + (0.0 if walk.carried_x != 0 else c._drift)) * dt
    height, fall = body.y, -walk.vy * dt
    walk.ground, walk.push_left = NOBODY, c.push_speed * dt
    slide(space, body, walks, lists, mx, -fall)
    if walk.on_foot or walk.ground != NOBODY:
        settle(space, body, walk, near, abs(mx) * incline + c.step_height + FOOTING)
    wedged = fall > FOOTING and height - body.y < fall * GRAZE
    grounded = walk.ground != NOBODY or wedged
    if grounded and not c.grounded:
        under = 0 if walk.ground == NOBODY else space.bodies[walk.ground].entity
        count = _note(events, count, LANDED, body.entity, under)
    if grounded:
        c._since_ground, c._air_jumps_used, walk.vy = 0.0, 0, 0.0
    else:
        c._since_ground += dt
    c._drift = 0.0 if walk.blocked else c._drift
    c.grounded, c.blocked, c.stunned = grounded, walk.blocked, max(c.stunned - dt, 0.0)
    body.kind, body.carried_x, body.carried_y = CHARACTER, walk.carried_x, walk.carried_y
    body.prev_x, body.prev_y = body.x - walk.vx * dt, body.y - walk.vy * dt
    return count


@kernel
def move_characters(
    space: Space, characters: Rows[Character], intents: Rows[Intent], joined: Array, dt: float,
    walks: Rows[Walk], lists: Array, events: Array,
) -> tuple[int, int]:  # fmt: skip
    """Returns the number of events, and the row of a body that could not move, or ALL_FINITE."""
    count, broken = 0, ALL_FINITE
    for n in range(len(joined)):
        c, intent = characters[joined[n, 0]], intents[joined[n, 1]]
        body, noted = space.bodies[c.body], -1
        if body.has & COLLIDES == COLLIDES:
            if body.kind != DYNAMIC:
                continue
            noted = step_character(space, body, c, intent, dt, walks, lists, events, count)
        count, broken = max(count, noted), c.body if noted < 0 else broken
    return count, broken
