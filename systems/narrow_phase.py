"""The narrow phase."""

from ecs_dino.ecs.system import System
from ecs_dino.systems.broad_phase import BroadPhaseSystem


class NarrowPhaseSystem(System):
    """Tests the exact shapes of each close pair, and makes the contacts that give events."""

    needs = (BroadPhaseSystem,)

    def process(self, dt: float) -> None:
        self.world._physics.find_contacts()
