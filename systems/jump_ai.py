"""The reflex AI."""

from ecs_dino.ai.sight import press_jumps
from ecs_dino.components import Character, Intent, JumpAI
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import EVERYTHING


class JumpAISystem(System):
    """Makes each `JumpAI` jump, at full height, when something that rises above its feet is near.

    It is blind to pits and to where it will land. List it before the physics.
    """

    runs = (JumpAI,)

    presentation = True

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        joined = tables.join(JumpAI, Character, Intent)
        if len(joined):
            rows = tables.rows(JumpAI), tables.rows(Character), tables.rows(Intent)
            space = self.world.resources[Colliders].space(EVERYTHING)
            press_jumps(space, EVERYTHING, joined, *rows)
