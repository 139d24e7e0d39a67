"""Collision response."""

from ecs_dino.ecs.system import System
from ecs_dino.physics import Contacts
from ecs_dino.physics.dynamics.solver import Solver


class ResolutionSystem(System):
    """Stops, slides and bounces dynamic bodies at their `Contacts`. It never adds speed."""

    needs = (Contacts,)

    def process(self, dt: float) -> None:
        world = self.world
        world.resources[Solver].resolve(world.resources[Contacts], float(dt))
        world.report_contacts()
