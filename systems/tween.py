"""Plays tweens."""

from ecs_dino import System
from ecs_dino.components import Decoration

from ..components.tween import Tween


class TweenSystem(System):
    """Plays every `Tween`. Between Verlet and characters, a tweened Kinematic carries them."""

    runs = (Tween,)

    def process(self, dt: float) -> None:
        for entity, tween in self.world.query(Tween):
            has_ended = True  # One that raises must not do so on every step.
            try:
                tween.elapsed += dt
                has_ended = tween.apply_to_world(self.world, entity)
            finally:
                if has_ended:
                    self._retire(entity, tween)

    def _retire(self, entity: int, tween: Tween) -> None:
        world = self.world
        if world.has(entity, Tween) and world.get(entity, Tween) is tween:
            world.remove(entity, Tween)
            if all(type(each) is Decoration for each in world.components(entity)):
                world.despawn(entity)
