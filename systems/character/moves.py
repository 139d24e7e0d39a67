"""The controller's optional parts: wall slides, wall jumps and dashes."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING, WALL_NORMAL, WALL_REACH
from ecs_dino.components.character import Character
from ecs_dino.components.moves import Dash, WallMoves
from ecs_dino.geometry.convex import Path
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Array, Array2, Rows
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.collision.space import Space
from ecs_dino.systems.character.walking import Walk, cast

WALLS, DASH = 0, 1  # Columns of `MoveTables.rows`.


class Moves(NamedTuple):
    """One character's. A row of zeros stands for a component that it lacks."""

    walls: WallMoves
    dash: Dash


class MoveTables(NamedTuple):
    walls: Rows[WallMoves]
    dashes: Rows[Dash]
    rows: Array2[np.int64]  # By Character row: its row in each, or NO_ROW. Empty if both are.


@inlined
def rows_in(tables: MoveTables, character_row: int) -> tuple[int, int]:
    if not len(tables.rows):
        return NO_ROW, NO_ROW
    return tables.rows[character_row, WALLS], tables.rows[character_row, DASH]


@inlined
def hold_dash(c: Character, dash: Dash, walk: Walk) -> None:
    walk.vx = dash.vx
    if not (walk.on_foot or (dash.gravity and dash._begun)):
        walk.vy = dash.vy
    if dash.vx != 0:
        c.facing = math.copysign(1.0, dash.vx)
    c._rising = c.climbing = False


@inlined
def wall_jump_reach(walls: WallMoves, gravity: float, dt: float) -> float:
    return (walls.jump_speed + math.sqrt(2 * gravity * walls.jump_height)) * dt


@inlined
def can_wall_jump(c: Character, walls: WallMoves) -> bool:
    return walls.jump_height > 0 and walls._since_wall <= c.coyote_time + ROUNDING


@inlined
def push_off(c: Character, walls: WallMoves, walk: Walk) -> None:
    c.facing, c._drift = -walls._last_side, 0.0
    walk.vx = c.facing * walls.jump_speed
    walls._since_wall, walls._delay_left = math.inf, walls.steering_delay


@inlined
def slide_down(walls: WallMoves, walk: Walk, move: float) -> None:
    walls.sliding = move * walls.side > 0 and walk.vy < 0 and walls.slide_speed < math.inf
    if walls.sliding:
        walk.vy = max(walk.vy, -walls.slide_speed)


@helper
def feel_walls(
    space: Space, body: Body, c: Character, walls: WallMoves, walk: Walk, near: Array
) -> None:
    """Note what is beside it as its step ends. Between two walls, the one that it faces counts."""
    walls.side, walls.wall = 0.0, 0
    for side in (-c.facing, c.facing):
        stop = cast(space, body, walk, near, Path(body.x, body.y, side * WALL_REACH, 0.0))
        if stop.row != NO_ROW and abs(stop.ny) <= WALL_NORMAL:
            walls.side, walls.wall = side, space.bodies[stop.row].entity
    in_air = not (c.grounded or c.climbing)
    walls.sliding &= in_air and walls.side != 0
    walls._since_wall += walk.dt
    walls._delay_left = max(walls._delay_left - walk.dt, 0.0)
    if not in_air:
        walls._since_wall, walls._delay_left = math.inf, 0.0
    elif walls.side != 0:
        walls._since_wall, walls._last_side, walls._last_wall = 0.0, walls.side, walls.wall
