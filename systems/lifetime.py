"""Entities that expire."""

from ecs_dino.components import Lifetime
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.systems.timer import DUE


class LifetimeSystem(System):
    """Despawns each entity whose `Lifetime` has run out."""

    def process(self, dt: float) -> None:
        world = self.world
        lives = world.resources[Tables].rows(Lifetime)
        lives["seconds"] = (lives["seconds"] - dt).clip(0)
        for entity in sorted(lives["entity"][lives["seconds"] <= DUE].tolist()):
            world.despawn(entity)
