"""The narrow phase."""

from ecs_dino.ecs.system import System
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.physics.collision.contacts import ContactFinder


class NarrowPhaseSystem(System):
    """Tests the exact shapes of the `Pairs` along their paths, and stores the `Contacts`."""

    needs = (Pairs,)
    provides = (Contacts,)

    def process(self, dt: float) -> None:
        resources = self.world.resources
        resources[Contacts] = resources[ContactFinder].find(resources[Pairs])
