"""From a character's buttons to its velocity: running and jumping."""

import math
from typing import NamedTuple

from ecs_dino._tolerances import ROUNDING
from ecs_dino.components.character import Character, Intent
from ecs_dino.components.moves import WallMoves
from ecs_dino.jit.compiler import inlined
from ecs_dino.physics.bodies.body import DRIVEN_X, DRIVEN_Y, JOINTED, NO_ENTITY, THROWN, Body
from ecs_dino.systems.character.moves import can_wall_jump, push_off, slide_down
from ecs_dino.systems.character.walking import Walk

_STEERING_TIME = 0.4  # Seconds that a thrown character with full air control takes to run speed.


class Buttons(NamedTuple):
    """What an Intent asks for. A stunned character asks for nothing, a dashing one only to jump."""

    move: float
    up: bool
    down: bool
    jump: bool


@inlined
def _run(c: Character, walk: Walk, move: float, is_thrown: bool, dt: float) -> None:
    speed = c.climb_speed if c.climbing else c.run_speed * (c.duck_speed if c.ducking else 1.0)
    control = 1.0 if walk.on_foot or c.climbing else 0.0 if c.stunned > 0 else c.air_control
    if is_thrown and not (walk.on_foot or c.climbing):
        gain = min(control * c.run_speed * dt / _STEERING_TIME, max(speed - walk.vx * move, 0.0))
        walk.vx += move * gain
    elif control > 0:
        most = control * max(c.run_speed, speed, abs(walk.vx)) * dt
        most = most / c.acceleration_time if c.acceleration_time > 0 else math.inf
        walk.vx += min(max(move * speed - walk.vx, -most), most)
    if move != 0:
        c.facing = math.copysign(1.0, move)


@inlined
def jump(c: Character, walls: WallMoves, walk: Walk, held: bool, gravity: float) -> int:
    """Returns NO_ENTITY if it does not jump, and else the wall that it jumps off, or 0."""
    is_wanted, height, wall = c._since_press <= c.jump_buffer + ROUNDING, c.jump_height, 0
    if is_wanted and c._since_ground <= c.coyote_time + ROUNDING:
        pass
    elif is_wanted and can_wall_jump(c, walls):
        height, wall = walls.jump_height, walls._last_wall
        push_off(c, walls, walk)
    elif held and not c._jump_held and c._air_jumps_used < c.air_jumps:
        c._air_jumps_used += 1
    else:
        c._rising &= c.stunned <= 0  # A knock-back is no jump, to be cut short.
        if c._rising and not held and walk.vy > 0:
            walk.vy *= c.jump_cut
        c._rising &= held and walk.vy > 0
        return NO_ENTITY
    # The mean speed over the first step, so that every step lands on the true parabola.
    walk.vy = max(math.sqrt(2 * gravity * height) - gravity * walk.dt / 2, 0.0)
    c._since_press = c._since_ground = math.inf
    c._rising, c.climbing, walk.on_foot = True, False, False
    return wall


@inlined
def steer(body: Body, c: Character, walls: WallMoves, walk: Walk, buttons: Buttons) -> None:
    if walls._delay_left <= ROUNDING:
        _run(c, walk, buttons.move, body.has & (THROWN | JOINTED) != 0, walk.dt)
    slide_down(walls, walk, 0.0 if c.climbing or buttons.down else buttons.move)


@inlined
def read_buttons(body: Body, c: Character, intent: Intent, is_dashing: bool) -> Buttons:
    steers = c.stunned <= 0 and not is_dashing
    move = min(max(intent.move, -1.0), 1.0) if steers and not body.has & DRIVEN_X else 0.0
    is_free = c.stunned <= 0 and not body.has & DRIVEN_Y
    steers &= is_free
    return Buttons(move, intent.up & steers, intent.down & steers, intent.jump & is_free)
