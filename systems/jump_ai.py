"""The reflex AI."""

from ecs_dino import System, World, system
from ecs_dino.components import Character, Collider, Intent, Position, PrevPosition

from ..components.jump_ai import JumpAI


class JumpAISystem(System):
    """Makes each `JumpAI` jump, at full height, when something that rises above its feet is near.

    It is blind to pits and to where it will land. List it before the physics.
    """

    runs = (JumpAI,)
    presentation = True

    def process(self, dt: float) -> None:
        self._press_jump(dt)

    @system(compiled=True)
    def _press_jump(
        self, ai: JumpAI, me: Character, collider: Collider, at: Position, before: PrevPosition,
        intent: Intent, entity: int, world: World,
    ) -> None:  # fmt: skip
        if me.grounded:
            intent.jump = not intent.jump and _faces_obstacle(world, entity, ai, me, collider)
        else:
            intent.jump = intent.jump and at.y > before.y


def _faces_obstacle(world: World, entity: int, ai: JumpAI, me: Character, mine: Collider) -> bool:
    (left, feet, right, head), reach = world.bounds(entity), ai.window * me.run_speed
    x, knees = right if me.facing > 0 else left - reach, feet + me.step_height + 0.5
    low, high = (x, knees), (x + reach, head)
    for other in world.query_region(low, high, layers=ai.layers, ignore=entity, exact=False):
        theirs, (_, bottom, _, top) = world.get(other, Collider), world.bounds(other)
        collide = mine.layer & theirs.collides_with and theirs.layer & mine.collides_with
        if collide and not theirs.one_way and top >= knees and bottom < head:
            return True
    return False
