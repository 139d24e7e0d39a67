"""Scrolling."""

import numpy as np

from ecs_dino.components import AutoRun, Character, Intent, Scrolling, View
from ecs_dino.ecs.system import System
from ecs_dino.physics.scroll import NO_VIEW, advance_views, keep_pace, list_left_behind


class ScrollSystem(System):
    """Advances each `View`, paces its `AutoRun` characters and despawns what falls behind it.

    Nothing static moves: the view and its runners travel through the world. List this before
    the physics.
    """

    def process(self, dt: float) -> None:
        store = self.world._store
        views, by_entity, bodies = store.rows(View), store.join(View), store.bodies.data
        if (row := advance_views(views, float(dt))) != NO_VIEW:
            raise ValueError(f"The View of entity {views[row]['entity']} is not finite; mend it.")
        runners = store.rows(AutoRun), store.rows(Character), store.rows(Intent)
        joined = store.join(AutoRun, Character, Intent)
        keep_pace(views, by_entity, bodies, joined, *runners, float(dt))
        items = store.rows(Scrolling)
        gone = np.empty(len(items), np.int64)
        if count := list_left_behind(views, by_entity, bodies, items, gone):
            self.world.despawn(*sorted(gone[:count].tolist()))
