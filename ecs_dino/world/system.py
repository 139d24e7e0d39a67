"""The base class of systems."""

from ecs_dino._running import RUNNING
from ecs_dino.ecs.system import BaseSystem
from ecs_dino.world.world import World


class System(BaseSystem):
    """An `esper.Processor` that also has `self.world`. Write `process(self, dt)`.

    Attributes:
        provides: The types of the resources that it writes for later systems. A system's class
            among them says that it stands in for that system.
        needs: The types of the resources that it reads, and of the systems that must come earlier
            in the list. A `Resource` that the world lacks is made for it.
        runs: The components that do nothing without it. An App warns of one that has no system.
        precompiles: What of the engine it calls from Python, such as `(World.raycast, RouteGrid)`,
            for `precompile(world)` to compile. What a compiled system calls is found by itself.
        presentation: True keeps this system's attributes out of `state_hash` and snapshots.
    """

    @property
    def world(self) -> World:
        """The world that is running this system, or else the last one that listed it."""
        world, running = self._home, RUNNING.world
        if (
            running is not world
            and running is not None
            and (world is None or self in running.systems)
        ):
            world = running
        if world is None:
            raise RuntimeError(f"{type(self).__name__} has no world yet: list it in World([...]).")
        return world  # type: ignore[no-any-return]

    @world.setter
    def world(self, world: World) -> None:
        self._home = world

    def process(self, dt: float) -> None:
        """Advance by one step of `dt` seconds."""
        if not hasattr(self, "draw"):
            raise NotImplementedError(f"{type(self).__name__} must define process(self, dt).")
