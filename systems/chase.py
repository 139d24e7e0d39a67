"""Enemies that run at a target."""

import numpy as np

from ecs_dino.ai.senses import Senses, bounds_of
from ecs_dino.components import Character, Chase, Intent
from ecs_dino.ecs.system import System
from ecs_dino.ecs.table import NO_ROW
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.colliders import Colliders


class ChaseSystem(System):
    """Writes the `Intent` of each Character whose `Chase` has a target in sight.

    It goes after gravity, from which it judges its jumps, and before Verlet.
    """

    runs = (Chase,)

    def process(self, dt: float) -> None:
        tables, colliders = self.world.resources[Tables], self.world.resources[Colliders]
        if not tables.count(Chase):
            return
        mine, characters, intent_rows = tables.join(Chase, Character, Intent).T
        chases, walkers = tables.rows(Chase)[mine], tables.rows(Character)[characters]
        intents = tables.rows(Intent)[intent_rows]
        senses = Senses(colliders, walkers, dt)
        dx, drop = self._look(chases, senses, dt)
        _end_leaps(chases, walkers)
        active = (chases["_unseen"] <= chases["memory"]) | (chases["_leap"] != 0)
        given_up = chases["active"] & ~active
        move = np.where(np.abs(dx) > senses.stopping_distance(1.0) / 2, np.sign(dx), 0.0)
        deciding = np.flatnonzero(
            active & walkers["grounded"] & (move != 0) & (chases["_leap"] == 0)
        )
        if len(deciding):
            gravity = -colliders.bodies.data["ay"][walkers["body"][deciding]]
            plans = chases[deciding]
            theirs = walkers[deciding], senses.subset(deciding), move[deciding], drop[deciding]
            move[deciding] = _plan(plans, *theirs, gravity)
            chases[deciding] = plans
        leap = chases["_leap"]
        due = (senses.front(leap) - chases["_takeoff"]) * leap >= 0
        jump = (leap != 0) & (due | ~walkers["grounded"] | (walkers["blocked"] == leap))
        # A jump needs a fresh press, so let go for a step between two.
        jump &= ~(walkers["grounded"] & intents["jump"])
        writes = active | given_up
        intents["move"][writes] = (np.where(leap != 0, leap, move) * active)[writes]
        intents["jump"][writes] = jump[writes]
        chases["active"] = active
        tables.rows(Chase)[mine], tables.rows(Intent)[intent_rows] = chases, intents

    def _look(self, chases: Array, senses: Senses, dt: float) -> tuple[Array, Array]:
        """Note who sees its target. Returns how far to the right and how far down that is."""
        bodies = self.world.resources[BodyTable]
        rows = bodies.rows_of(chases["target"])
        exists = rows != NO_ROW
        left, bottom, right, top = bounds_of(self.world.resources[Colliders], rows)
        x, y = (senses.left + senses.right) / 2, (senses.bottom + senses.top) / 2
        to_x, to_y = (left + right) / 2, (bottom + top) / 2
        sees = exists & (lengths(to_x - x, to_y - y) <= chases["range"])
        if len(looking := np.flatnonzero(sees & chases["line_of_sight"])):
            hits = senses.subset(looking).rays(x[looking], y[looking], to_x[looking], to_y[looking])
            sees[looking] = (hits["entity"] < 0) | (hits["entity"] == chases["target"][looking])
        chases["_unseen"] = np.where(sees, 0.0, np.where(exists, chases["_unseen"] + dt, np.inf))
        return np.where(exists, to_x - x, 0.0), np.where(exists, senses.bottom - bottom, 0.0)


def _end_leaps(chases: Array, walkers: Array) -> None:
    chases["_leap"][chases["_airborne"] & walkers["grounded"]] = 0
    chases["_airborne"] = (chases["_leap"] != 0) & ~walkers["grounded"]


def _plan(
    chases: Array, walkers: Array, senses: Senses, move: Array, drop: Array, gravity: Array
) -> Array:
    """Commit to the jumps that will work. Returns `move`, stopped at any other ledge."""
    look, front = senses.stopping_distance(1.0), senses.front(move)
    able = chases["jumps"] & (gravity > 0) & (walkers["jump_height"] > 0)
    at_wall, at_ledge = walkers["blocked"] == move, senses.ledge_ahead(move, look)
    if not (at_wall | at_ledge).any():
        return move
    edge, depth = front + move * look, np.maximum(drop, 0) + walkers["jump_height"]
    below = senses.rays(edge, senses.bottom, edge, senses.bottom - np.maximum(drop, 0) - 1)
    at_ledge &= ~at_wall & ~((drop > walkers["step_height"]) & (below["entity"] >= 0))
    mounts = at_wall & able & senses.can_mount(move)
    leaps = at_ledge & able & senses.can_land(edge, move, np.where(able, gravity, 1.0), depth)
    chases["_leap"], chases["_takeoff"] = move * (mounts | leaps), np.where(leaps, edge, front)
    return np.where(at_ledge & ~leaps, 0.0, move)
