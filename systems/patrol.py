"""Enemies that walk to and fro."""

import numpy as np

from ecs_dino.ai.senses import Senses
from ecs_dino.components import Character, Intent, Patrol
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.collision.colliders import Colliders


class PatrolSystem(System):
    """Writes the `Intent` of each Character with a `Patrol`."""

    runs = (Patrol,)

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        if not tables.count(Patrol):
            return
        mine, characters, intents = tables.join(Patrol, Character, Intent).T
        patrols, walkers = tables.rows(Patrol), tables.rows(Character)[characters]
        direction, pace = patrols["direction"][mine], patrols["pace"][mine]
        turns = walkers["blocked"] == direction
        wary = np.flatnonzero(walkers["grounded"] & patrols["turn_at_ledges"][mine] & ~turns)
        if len(wary):
            senses = Senses(self.world.resources[Colliders], walkers[wary], dt)
            turns[wary] = senses.ledge_ahead(direction[wary], senses.stopping_distance(pace[wary]))
        patrols["direction"][mine] = direction = np.where(turns, -direction, direction)
        tables.rows(Intent)["move"][intents] = direction * pace
