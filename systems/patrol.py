"""Enemies that walk to and fro."""

import numpy as np

from ecs_dino.ai.senses import Senses
from ecs_dino.components import Character, Intent, Patrol
from ecs_dino.ecs.system import System


class PatrolSystem(System):
    """Writes the `Intent` of each Character with a `Patrol`."""

    def process(self, dt: float) -> None:
        store = self.world._store
        if not store.table(Patrol).slots:
            return
        mine, characters, intents = store.join(Patrol, Character, Intent).T
        patrols, walkers = store.rows(Patrol), store.rows(Character)[characters]
        direction, pace = patrols["direction"][mine], patrols["pace"][mine]
        turns = walkers["blocked"] == direction
        wary = np.flatnonzero(walkers["grounded"] & patrols["turn_at_ledges"][mine] & ~turns)
        if len(wary):
            senses = Senses(self.world._physics, walkers[wary], dt)
            turns[wary] = senses.ledge_ahead(direction[wary], senses.stopping_distance(pace[wary]))
        patrols["direction"][mine] = direction = np.where(turns, -direction, direction)
        store.rows(Intent)["move"][intents] = direction * pace
