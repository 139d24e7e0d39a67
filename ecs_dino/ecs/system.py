"""The base class of systems, and the list that runs them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import esper

if TYPE_CHECKING:
    from ecs_dino.world import World


class System(esper.Processor):
    """An `esper.Processor` that also has `self.world`. Write `process(self, dt)`.

    Attributes:
        needs: The types of the systems that must come earlier in the list.
        presentation: True keeps this system's attributes out of `state_hash` and snapshots.
    """

    needs: ClassVar[tuple[type[esper.Processor], ...]] = ()
    presentation: ClassVar[bool] = False
    _running: ClassVar["World | None"] = None  # The world that is in mid-step.
    _home: "World | None" = None

    @property
    def world(self) -> "World":
        """The world that is running this system, or else the last one that listed it."""
        world, running = self._home, System._running
        if (
            running is not None
            and running is not world
            and (world is None or self in running.systems)
        ):
            world = running
        if world is None:
            raise RuntimeError(f"{type(self).__name__} has no world yet: list it in World([...]).")
        return world

    @world.setter
    def world(self, world: "World") -> None:
        self._home = world

    def process(self, dt: float) -> None:
        """Advance by one step of `dt` seconds."""
        if not hasattr(self, "draw"):
            raise NotImplementedError(f"{type(self).__name__} must define process(self, dt).")


def check_systems(systems: Sequence[Any]) -> None:
    for system in systems:
        if isinstance(system, type):
            raise TypeError(f"The list of systems holds a class; write {system.__name__}().")
        if isinstance(system, list | tuple):
            raise TypeError(
                "The list of systems holds a list; unpack it: [*physics_systems(), ...]."
            )
        if not callable(getattr(system, "process", None)):
            raise TypeError(f"{system!r} is not a system: it has no process(dt) method.")


def check_order(systems: Sequence[Any]) -> None:
    for place, system in enumerate(systems):
        for needed in system.needs if isinstance(system, System) else ():
            if not any(isinstance(earlier, needed) for earlier in systems[:place]):
                raise ValueError(
                    f"{type(system).__name__} needs a {needed.__name__} earlier in world.systems."
                )
