"""The character controller."""

from ecs_dino.character.controller import EVENTS_PER_CHARACTER, move_characters, scratch
from ecs_dino.character.events import CharacterBatch, EventRow
from ecs_dino.components import Character, Collider, Intent, Position
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import with_room
from ecs_dino.physics.bodies.body import NO_ENTITY
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import OTHERS, PLATFORMS, STATICS
from ecs_dino.systems.verlet import VerletSystem


class CharacterSystem(System):
    """Runs, jumps, ducks and climbs each `Character` as its `Intent` says.

    It goes between Verlet and the broad phase. Characters pass through each other, with events.
    """

    needs = (VerletSystem,)

    def __init__(self) -> None:
        self._walks, self._lists = scratch(0)
        self._room = 0
        self._events = EventRow.zeros(0)

    def process(self, dt: float) -> None:
        world = self.world
        tables, colliders = world.resources[Tables], world.resources[Colliders]
        joined = tables.join(Character, Intent)
        if not len(joined):
            return
        if len(colliders.bodies.slots) > self._room:
            self._room = 2 * len(colliders.bodies.slots)
            self._walks, self._lists = scratch(self._room)
        self._events = with_room(self._events, EVENTS_PER_CHARACTER * len(joined))
        colliders.bodies.infer_accelerations(dt)
        space = colliders.space(STATICS | PLATFORMS | OTHERS)
        rows = tables.rows(Character), tables.rows(Intent)
        count, broken = move_characters(
            space, *rows, joined, float(dt), self._walks, self._lists, self._events
        )
        colliders.bodies.note_moves(kinds_changed=True)
        if count:
            world.emit(CharacterBatch(self._events[:count].copy()))
        if broken != NO_ENTITY:
            raise self._error_for(broken)

    def _error_for(self, entity: int) -> ValueError:
        if not self.world.has(entity, Position, Collider):
            return ValueError(f"The Character on entity {entity} needs a Position and a Collider.")
        parts = self.world.get(entity, Character), self.world.get(entity, Intent)
        return ValueError(
            f"Entity {entity} has a number that is not finite, or is negative: {parts}."
        )

    def __getstate__(self) -> None:
        """It holds only scratch space."""
