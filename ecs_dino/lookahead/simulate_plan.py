"""Running a character's own step on scratch rows, to see where a list of presses leads."""

from typing import NamedTuple

import numpy as np

from ecs_dino.components.character import Character, Intent
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import Array, Array1, Array2, Record, Rows
from ecs_dino.physics.bodies.begin import begin_body
from ecs_dino.physics.bodies.body import KINEMATIC, Body
from ecs_dino.physics.collision.space import EVERYTHING, Space, bodies_in, gap_between
from ecs_dino.physics.dynamics.integrate import advance_body, pull
from ecs_dino.spatial.box_tree import Aabb
from ecs_dino.systems.character.controller import step_character
from ecs_dino.systems.character.moves import Moves
from ecs_dino.systems.character.walking import Scratch

JUMP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
FINISHED, LANDED, HIT, BLOCKED, OUT_OF_SIGHT, BROKEN = range(6)


class Setting(Record):
    dt: float
    gx: float
    gy: float
    retained: float
    sight: float
    avoid: int
    until_landed: bool


class Players(NamedTuple):
    """Copies to play on: a character and its body for each plan, and one intent for all."""

    characters: Rows[Character]
    bodies: Rows[Body]
    intents: Rows[Intent]


class Ending(Record):
    end: int
    steps: int
    x: float
    y: float


@helper
def _list_dangers(space: Space, body: Body, setting: Setting, dangers: Array) -> int:
    shape, sight, count = space.pieces[body.standing_shape], setting.sight, 0
    x0, x1 = body.x + shape.x0 - sight, body.x + shape.x1 + sight
    y0, y1 = body.y + shape.y0 - sight, body.y + shape.y1 + sight
    for n in range(bodies_in(space, body, EVERYTHING, Aabb(x0, y0, x1, y1), dangers)):
        other = space.bodies[dangers[n]]
        bounds = space.pieces[other.shape]
        # The trees' boxes are loose around whatever moves.
        seen = other.x + bounds.x0 <= x1 and other.x + bounds.x1 >= x0
        if seen and other.layer & setting.avoid:
            dangers[count] = dangers[n]
            count += 1
    return count


@inlined
def _is_hit(space: Space, body: Body, dangers: Array, count: int, elapsed: float) -> bool:
    mine = space.pieces[body.shape]
    for n in range(count):
        other = space.bodies[dangers[n]]
        moved = elapsed if other.kind == KINEMATIC else 0.0
        x, y = body.x - other.x - other.vx * moved, body.y - other.y - other.vy * moved
        theirs = space.pieces[other.shape]
        near = x + mine.x0 < theirs.x1 and x + mine.x1 > theirs.x0
        if near and gap_between(space, body, other, x, y, 0.0).gap < 0:
            return True
    return False


@kernel
def simulate_plans(
    space: Space, players: Players, plans: Array2[np.uint8], settings: Rows[Setting],
    scratch: Scratch, dangers: Array1[np.int64], endings: Rows[Ending],
) -> None:  # fmt: skip
    """Play plan n on player n."""
    characters, bodies, intents = players
    setting, intent, dt = settings[0], intents[0], settings[0].dt
    no_moves = Moves(scratch.no_walls[0], scratch.no_dash[0])
    for n in range(len(characters)):
        c, body, ending = characters[n], bodies[n], endings[n]
        x, y, count = body.x, body.y, _list_dangers(space, body, setting, dangers)
        ending.end, ending.steps = FINISHED, 0
        while ending.end == FINISHED and ending.steps < plans.shape[1]:
            buttons, was_grounded = plans[n, ending.steps], c.grounded
            intent.jump, intent.down = buttons & JUMP != 0, buttons & DOWN != 0
            intent.move = (1.0 if buttons & RIGHT else 0.0) - (1.0 if buttons & LEFT else 0.0)
            begin_body(body)
            pull(body, setting.gx, setting.gy)
            advance_body(body, dt, setting.retained)
            ending.steps += 1
            if step_character(space, body, c, intent, no_moves, scratch, dt, 0) < 0:
                ending.end = BROKEN
            elif max(abs(body.x - x), abs(body.y - y)) > setting.sight:
                ending.end = OUT_OF_SIGHT
            elif _is_hit(space, body, dangers, count, ending.steps * dt):
                ending.end = HIT
            elif c.blocked != 0:
                ending.end = BLOCKED
            elif setting.until_landed and c.grounded and not was_grounded:
                ending.end = LANDED
        ending.x, ending.y = body.x, body.y
