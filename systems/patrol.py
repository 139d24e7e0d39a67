"""Enemies that walk to and fro."""

from ecs_dino import System, World, system
from ecs_dino.components import Character, Collider, Intent, Position
from ecs_dino.lookahead import ledge_ahead, stopping_distance

from ..components.patrol import Patrol


class PatrolSystem(System):
    """Writes the `Intent` of each Character with a `Patrol`."""

    runs = (Patrol,)

    def process(self, dt: float) -> None:
        self._walk(dt)

    @system(compiled=True)
    def _walk(
        self, patrol: Patrol, walker: Character, intent: Intent, entity: int, world: World
    ) -> None:
        turns = walker.blocked == patrol.direction
        is_wary = patrol.turn_at_ledges and walker.grounded and not turns
        if is_wary and world.has(entity, Position, Collider):
            distance = stopping_distance(walker, patrol.pace, world.dt)
            turns = ledge_ahead(world, entity, patrol.direction, distance)
        if turns:
            patrol.direction = -patrol.direction
        intent.move = patrol.direction * patrol.pace
