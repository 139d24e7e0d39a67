"""Collision response."""

from ecs_dino.components.character import Character
from ecs_dino.components.collider import Collider
from ecs_dino.components.motion import Position, PrevPosition
from ecs_dino.physics import Contacts
from ecs_dino.physics.dynamics import coloring, crowds, islands, rigid, walls
from ecs_dino.physics.dynamics import sleep as sleeping
from ecs_dino.physics.dynamics.row_copies import list_changed
from ecs_dino.physics.dynamics.solver import Solver
from ecs_dino.physics.joints import links
from ecs_dino.physics.joints.components import JOINTS
from ecs_dino.physics.joints.registry import Joints
from ecs_dino.systems.character.system import CharacterSystem
from ecs_dino.world.system import System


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

    @property
    def precompiles(self) -> tuple[object, ...]:  # type: ignore[override]
        """The solvers are left out of a platformer that has only characters."""
        world = self.world
        has_characters = any(isinstance(each, CharacterSystem) for each in world.systems)
        has_joints = any(map(world.query, JOINTS))
        solves = (
            has_joints
            or not has_characters
            or world.query(PrevPosition, Collider, without=Character)
        )
        used = [coloring, *[links] * has_joints, *[sleeping, list_changed] * self.sleep]
        return (*used, crowds, islands, rigid, walls) if solves or self.sleep else (*used,)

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
