"""The reflex AI."""

from ecs_dino.ai.sight import press_jumps
from ecs_dino.components import Character, Intent, JumpAI
from ecs_dino.ecs.system import System
from ecs_dino.physics.collision.space import EVERYTHING


class JumpAISystem(System):
    """Makes each `JumpAI` jump, at full height, when something that rises above its feet is near.

    It is blind to pits and to where it will land. List it before the physics.
    """

    presentation = True

    def process(self, dt: float) -> None:
        store = self.world._store
        joined = store.join(JumpAI, Character, Intent)
        if len(joined):
            tables = store.rows(JumpAI), store.rows(Character), store.rows(Intent)
            press_jumps(self.world._physics.space(EVERYTHING), EVERYTHING, joined, *tables)
