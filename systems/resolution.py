"""Collision response."""

from ecs_dino.components import Position
from ecs_dino.ecs.system import System
from ecs_dino.physics import Contacts
from ecs_dino.physics.dynamics.solver import Solver
from ecs_dino.physics.joints.registry import Joints


class ResolutionSystem(System):
    """Stops, slides, turns and bounces dynamic bodies at their `Contacts`, and holds the joints.

    Args:
        sleep: Bodies that have come to rest stop, and cost little, until something disturbs them.
    """

    needs = (Contacts,)
    sleep = False

    def __init__(self, *, sleep: bool = False) -> None:
        if sleep:  # Otherwise it has no state, and so no part in the hash.
            self.sleep = True

    def process(self, dt: float) -> None:
        world, resources = self.world, self.world.resources
        resources[Solver].resolve(resources[Contacts], float(dt), may_sleep=self.sleep)
        world.report_contacts()
        if (joints := resources[Joints]).are_in_use:
            for kind, entity, event in joints.finished():
                if world.has(entity, Position):  # It was put on a body, which must live on.
                    world.remove(entity, kind)
                else:
                    world.despawn(entity)
                if event is not None:
                    world.emit(event)
