"""Contact damage and stomping."""

import math

import esper
import numpy as np

from ecs_dino.ai.senses import bounds_of
from ecs_dino.components import Character, Damage, Health, Stompable
from ecs_dino.ecs.events import CHARACTER_KINDS
from ecs_dino.ecs.system import System
from ecs_dino.physics.bodies.body import DYNAMIC
from ecs_dino.physics.bodies.table import KINDS
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.systems.resolution import ResolutionSystem


class CombatSystem(System):
    """Applies `Damage` and `Stompable` to whatever touches them, and counts down recovery."""

    needs = (ResolutionSystem,)

    def process(self, dt: float) -> None:
        store = self.world._store
        if not store.table(Health).slots:
            return
        health = store.rows(Health)
        health["invulnerable"] = np.maximum(health["invulnerable"] - dt, 0)
        a, b = entities_of(self.world._physics.touches["key"])
        actors, others = np.concatenate([a, b]), np.concatenate([b, a])
        stompable = store.rows(Stompable)["entity"]
        stomps = np.isin(others, stompable) & np.isin(actors, store.rows(Character)["entity"])
        stomps &= ~np.isin(actors, stompable)
        # Judge every stomp before any bounce, so that one fall can take two enemies.
        candidates = zip(actors[stomps].tolist(), others[stomps].tolist(), strict=True)
        landed = [pair for pair in candidates if self._falls_on(*pair)]
        for stomper, victim in landed:
            self._stomp(stomper, victim)
        harmful, mortal = store.rows(Damage)["entity"], health["entity"]
        hits = np.isin(actors, harmful) & np.isin(others, mortal)
        hits &= ~(np.isin(others, harmful) & np.isin(actors, mortal))
        for attacker, victim in zip(actors[hits].tolist(), others[hits].tolist(), strict=True):
            if (victim, attacker) not in landed and _is_active(attacker) and _is_active(victim):
                self._hit(attacker, victim)

    def _falls_on(self, stomper: int, victim: int) -> bool:
        """Whether its feet began the step above the victim's middle, and came down."""
        store = self.world._store
        rows = np.array([store.slots[stomper].row, store.slots[victim].row])
        _, bottom, _, top = bounds_of(self.world._physics, rows)
        rise = store.bodies.data["y"][rows] - store.bodies.data["last_y"][rows]
        from_above = bottom[0] - rise[0] >= (bottom[1] + top[1]) / 2 - rise[1]
        health = esper.try_component(victim, Health)
        return bool(from_above and rise[0] < rise[1]) and (health is None or health.points > 0)

    def _stomp(self, stomper: int, victim: int) -> None:
        stompable = self.world.get(victim, Stompable)
        self.world.set_velocity(stomper, self.world.velocity(stomper)[0], stompable.bounce)
        self._note("stomped", victim, stomper)
        if esper.has_component(victim, Health) and _is_active(victim):
            self._wound(victim, stomper, stompable.amount)

    def _hit(self, attacker: int, victim: int) -> None:
        damage, slots = self.world.get(attacker, Damage), self.world._store.slots
        self._wound(victim, attacker, damage.amount)
        if damage.knock_back and KINDS[slots[victim].has] == DYNAMIC:
            rows = np.array([slots[victim].row, slots[attacker].row])
            left, _, right, _ = bounds_of(self.world._physics, rows)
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
        self.world._report(np.array([[CHARACTER_KINDS.index(kind), entity, other]]))


def _is_active(entity: int) -> bool:
    health = esper.try_component(entity, Health)
    return health is None or (health.points > 0 and health.invulnerable == 0)
