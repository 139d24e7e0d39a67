"""The character controller."""

import numpy as np

from ecs_dino.character.controller import EVENTS_PER_CHARACTER, move_characters, scratch
from ecs_dino.components import Character, Collider, Intent, Position
from ecs_dino.ecs.system import System
from ecs_dino.jit.records import with_room
from ecs_dino.physics.bodies.body import ALL_FINITE
from ecs_dino.physics.collision.space import OTHERS, PLATFORMS, STATICS
from ecs_dino.systems.verlet import VerletSystem


class CharacterSystem(System):
    """Runs, jumps, ducks and climbs each `Character` as its `Intent` says.

    It goes between Verlet and the broad phase. Characters pass through each other, with events.
    """

    needs = (VerletSystem,)

    def __init__(self) -> None:
        self._walks, self._lists = scratch(0)
        self._room = 0
        self._events = np.empty((0, 3), np.int64)

    def process(self, dt: float) -> None:
        world = self.world
        store = world._store
        joined = store.join(Character, Intent)
        if not len(joined):
            return
        if len(store.slots) > self._room:
            self._room = 2 * len(store.slots)
            self._walks, self._lists = scratch(self._room)
        self._events = with_room(self._events, EVENTS_PER_CHARACTER * len(joined))
        space = world._physics.space(STATICS | PLATFORMS | OTHERS)
        tables = store.table(Character).data, store.table(Intent).data
        count, broken = move_characters(
            space, *tables, joined, float(dt), self._walks, self._lists, self._events
        )
        store.bodies.stale_trees = -1
        world._report(self._events[:count])
        if broken != ALL_FINITE:
            entity = store.bodies.slots[broken].entity
            if not world.has(entity, Position, Collider):
                raise ValueError(
                    f"The Character on entity {entity} needs a Position and a Collider."
                )
            parts = world.get(entity, Character), world.get(entity, Intent)
            raise ValueError(
                f"Entity {entity} has a number that is not finite, or is negative: {parts}."
            )

    def __getstate__(self) -> None:
        """It holds only scratch space."""
