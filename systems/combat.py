"""Contact damage and stomping."""

import math

import esper
import numpy as np

from ecs_dino.ai.senses import bounds_of
from ecs_dino.character.events import CharacterEvent
from ecs_dino.components import Character, Damage, Health, Stompable
from ecs_dino.ecs.system import System
from ecs_dino.ecs.table import NO_ROW
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.bodies.body import DYNAMIC, KINEMATIC
from ecs_dino.physics.bodies.table import KINDS, BodyTable
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.events import Touches
from ecs_dino.systems.resolution import ResolutionSystem


class CombatSystem(System):
    """Applies `Damage` and `Stompable` to whatever touches them, and counts down recovery."""

    needs = (ResolutionSystem,)

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        if not tables.count(Health):
            return
        health = tables.rows(Health)
        health["invulnerable"] = np.maximum(health["invulnerable"] - dt, 0)
        a, b = entities_of(self.world.resources[Touches].rows["key"])
        actors, others = np.concatenate([a, b]), np.concatenate([b, a])
        stompable = tables.rows(Stompable)["entity"]
        stomps = np.isin(others, stompable) & np.isin(actors, tables.rows(Character)["entity"])
        stomps &= ~np.isin(actors, stompable)
        # Judge every stomp before any bounce, so that one fall can take two enemies.
        candidates = zip(actors[stomps].tolist(), others[stomps].tolist(), strict=True)
        landed = [pair for pair in candidates if self._falls_on(*pair)]
        for stomper, victim in landed:
            self._stomp(stomper, victim)
        harmful, mortal = tables.rows(Damage)["entity"], health["entity"]
        hits = np.isin(actors, harmful) & np.isin(others, mortal)
        hits &= ~(np.isin(others, harmful) & np.isin(actors, mortal))
        for attacker, victim in zip(actors[hits].tolist(), others[hits].tolist(), strict=True):
            if (victim, attacker) not in landed and _is_active(attacker) and _is_active(victim):
                self._hit(attacker, victim)

    def _falls_on(self, stomper: int, victim: int) -> bool:
        """Whether its feet began the step above the victim's middle, and came down."""
        bodies = self.world.resources[BodyTable]
        rows = bodies.rows_of(np.array([stomper, victim]))
        if NO_ROW in rows:
            return False
        _, bottom, _, top = bounds_of(self.world.resources[Colliders], rows)
        rise = bodies.data["y"][rows] - bodies.data["last_y"][rows]
        from_above = bottom[0] - rise[0] >= (bottom[1] + top[1]) / 2 - rise[1]
        health = esper.try_component(victim, Health)
        return bool(from_above and rise[0] < rise[1]) and (health is None or health.points > 0)

    def _stomp(self, stomper: int, victim: int) -> None:
        stompable = self.world.get(victim, Stompable)
        bodies = self.world.resources[BodyTable]
        if KINDS[bodies.slot_of[stomper].has] in (DYNAMIC, KINEMATIC):
            self.world.set_velocity(stomper, self.world.velocity(stomper)[0], stompable.bounce)
        self._note("stomped", victim, stomper)
        if esper.has_component(victim, Health) and _is_active(victim):
            self._wound(victim, stomper, stompable.amount)

    def _hit(self, attacker: int, victim: int) -> None:
        damage, bodies = self.world.get(attacker, Damage), self.world.resources[BodyTable]
        self._wound(victim, attacker, damage.amount)
        slot = bodies.slot_of.get(victim)
        if damage.knock_back and slot and KINDS[slot.has] == DYNAMIC and attacker in bodies.slot_of:
            left, _, right, _ = bounds_of(
                self.world.resources[Colliders], np.array([slot.row, bodies.slot_of[attacker].row])
            )
            speed = damage.knock_back * math.sqrt(0.5)
            away = math.copysign(speed, left[0] + right[0] - left[1] - right[1])
            self.world.set_velocity(victim, away, speed)
        if (character := esper.try_component(victim, Character)) is not None:
            character.stunned = damage.stun

    def _wound(self, victim: int, attacker: int, amount: float) -> None:
        health = self.world.get(victim, Health)
        health.points, health.invulnerable = max(health.points - amount, 0), health.recovery
        self._note("hurt", victim, attacker)
        if health.points == 0:
            self._note("died", victim, attacker)

    def _note(self, kind: str, entity: int, other: int) -> None:
        self.world.emit(CharacterEvent(kind, entity, other))


def _is_active(entity: int) -> bool:
    health = esper.try_component(entity, Health)
    return health is None or (health.points > 0 and health.invulnerable == 0)
