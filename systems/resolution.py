"""Collision response."""

from ecs_dino.ecs.system import System
from ecs_dino.systems.narrow_phase import NarrowPhaseSystem


class ResolutionSystem(System):
    """Stops, slides and bounces dynamic bodies at their contacts. It never adds speed."""

    needs = (NarrowPhaseSystem,)

    def process(self, dt: float) -> None:
        self.world._physics.resolve(float(dt))
        self.world._compare_touches()
