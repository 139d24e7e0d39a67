"""The character controller."""

import math
from typing import Any

import numpy as np

from ecs_dino.components.character import Character, Intent, Thrown
from ecs_dino.components.collider import Collider
from ecs_dino.components.motion import Position
from ecs_dino.components.moves import Dash, WallMoves
from ecs_dino.ecs.table import NO_ROW
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.bodies.body import JOINTED, NO_ENTITY, THROWN
from ecs_dino.physics.character_events import CharacterBatch
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import OTHERS, PLATFORMS, STATICS
from ecs_dino.systems.character.controller import move_characters, scratch_buffers
from ecs_dino.systems.character.moves import DASH, WALLS, MoveTables
from ecs_dino.systems.verlet import VerletSystem
from ecs_dino.world.system import System

_NO_MOVES = MoveTables(
    np.zeros(0, WallMoves._layout.dtype),
    np.zeros(0, Dash._layout.dtype),
    np.zeros((0, 2), np.int64),
)


class CharacterSystem(System):
    """Runs, jumps, ducks and climbs each `Character` as its `Intent` says.

    It also carries out their `WallMoves` and `Dash`. It goes between Verlet and the broad phase.
    Characters pass through each other, with events.
    """

    runs = (Character, WallMoves)
    needs = (VerletSystem,)
    precompiles = (move_characters,)

    def __init__(self) -> None:
        self._buffers = scratch_buffers(0, 0)
        self._bodies = self._characters = 0  # That the buffers have room for.
        self._moves: tuple[Any, ...] = None, None, None  # Two matches, and the rows of those.

    def process(self, dt: float) -> None:
        world = self.world
        tables, colliders = world.resources[Tables], world.resources[Colliders]
        match = world._matcher.match((Character, Intent))
        if not len(joined := match.entities):
            return
        if len(colliders.bodies.slots) > self._bodies or len(joined) > self._characters:
            self._bodies, self._characters = 2 * len(colliders.bodies.slots), 2 * len(joined)
            self._buffers = scratch_buffers(self._bodies, self._characters)
        if colliders.joints.are_in_use or world.query(Thrown):
            self._update_throws()
        colliders.bodies.infer_accelerations(dt)
        space = colliders.space(STATICS | PLATFORMS | OTHERS)
        rows = tables.rows(Character), tables.rows(Intent)
        moves = self._move_tables() if tables.count(WallMoves) or tables.count(Dash) else _NO_MOVES
        pairs = match.parts[0].rows, match.parts[1].rows
        count, broken = move_characters(space, *rows, pairs, moves, float(dt), self._buffers)
        colliders.bodies.note_moves(kinds_changed=True)
        if count:
            events = np.asarray(self._buffers.events)
            world.emit(CharacterBatch(events[:count]))
        if broken != NO_ENTITY:
            raise self._error_for(broken)
        if len(moves.dashes):
            self._end_dashes(dt)

    def _move_tables(self) -> MoveTables:
        tables, match = (world := self.world).resources[Tables], world._matcher.match
        walls, dashes = match((Character, WallMoves)), match((Character, Dash))
        rows, count = self._moves[2], tables.count(Character)
        if walls is not self._moves[0] or dashes is not self._moves[1] or len(rows) != count:
            rows = np.full((count, 2), NO_ROW, np.int64)
            for column, (characters, theirs) in ((WALLS, walls.parts), (DASH, dashes.parts)):
                rows[characters.rows, column] = theirs.rows
            self._moves = walls, dashes, rows
        return MoveTables(tables.rows(WallMoves), tables.rows(Dash), rows)

    def _end_dashes(self, dt: float) -> None:
        """One that is spent leaves its character no faster than it runs."""
        world = self.world
        for entity, dash, character in world.query(Dash, Character):
            if dash.count_down(dt):
                world.remove(entity, Dash)
                (vx, vy), limit = world.velocity(entity), character.run_speed
                speed = abs(vx) if dash.gravity else math.sqrt(vx * vx + vy * vy)
                if speed > limit and not world.has(entity, Thrown):
                    vy = vy if dash.gravity else vy * limit / speed
                    world.set_velocity(entity, vx * limit / speed, vy)

    def _update_throws(self) -> None:
        """One that hangs from a joint is Thrown, so that it flies on when it lets go."""
        world, colliders = self.world, self.world.resources[Colliders]
        rows = world.resources[Tables].rows(Character)
        bodies = np.asarray(colliders.space().bodies)[rows["body"]]
        is_down = rows["climbing"] | rows["grounded"] & (bodies["y"] <= bodies["prev_y"])
        is_thrown, hangs = bodies["has"] & THROWN != 0, bodies["has"] & JOINTED != 0
        for entity in rows["entity"][is_thrown & is_down].tolist():
            world.remove(entity, Thrown)
        for entity in rows["entity"][hangs & ~is_thrown & ~is_down].tolist():
            world.add(entity, Thrown())

    def _error_for(self, entity: int) -> ValueError:
        if not self.world.has(entity, Position, Collider):
            return ValueError(f"The Character on entity {entity} needs a Position and a Collider.")
        parts = self.world.get(entity, Character), self.world.get(entity, Intent)
        return ValueError(
            f"Entity {entity} has a number that is not finite, or is negative: {parts}."
        )

    def __getstate__(self) -> None:
        """It holds only scratch space."""
