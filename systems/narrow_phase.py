"""The narrow phase."""

from ecs_dino.physics import Contacts, Pairs
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.collision import levers, narrow, touches
from ecs_dino.physics.collision.contacts import ContactFinder
from ecs_dino.world.system import System


class NarrowPhaseSystem(System):
    """Tests the exact shapes of the `Pairs` along their paths, and stores the `Contacts`."""

    needs = (Pairs,)
    provides = (Contacts,)

    @property
    def precompiles(self) -> tuple[object, ...]:  # type: ignore[override]
        """The points at which contacts turn a body are left out of a world with no Spin."""
        return (narrow, touches, levers) if self.world.query(Spin) else (narrow, touches)

    def process(self, dt: float) -> None:
        resources = self.world.resources
        resources[Contacts] = resources[ContactFinder].find(resources[Pairs])
