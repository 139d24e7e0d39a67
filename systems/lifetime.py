"""Entities that expire."""

from ecs_dino import TIME_TOLERANCE, System, World, system

from ..components.lifetime import Lifetime


class LifetimeSystem(System):
    """Despawns each entity whose `Lifetime` has run out."""

    runs = (Lifetime,)

    def process(self, dt: float) -> None:
        self._age(dt)

    @system(compiled=True)
    def _age(self, lifetime: Lifetime, entity: int, world: World, dt: float) -> None:
        lifetime.seconds = max(lifetime.seconds - dt, 0.0)
        if lifetime.seconds <= TIME_TOLERANCE:
            world.despawn(entity)
