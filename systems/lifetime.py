"""Entities that expire."""

from ecs_dino.components import Lifetime
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.systems.timer import DUE


class LifetimeSystem(System):
    """Despawns each entity whose `Lifetime` has run out."""

    runs = (Lifetime,)

    def process(self, dt: float) -> None:
        if not self.world.resources[Tables].count(Lifetime):
            return
        with self.world.select(Lifetime) as (entities, lifetime):
            lifetime.seconds = (lifetime.seconds - dt).clip(0)
            expired = entities[lifetime.seconds <= DUE]
        self.world.despawn(*expired.tolist())
