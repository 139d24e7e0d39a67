"""Contact damage and stomping."""

import esper
import numpy as np

from ecs_dino.ai.senses import bounds_of
from ecs_dino.character.damage import are_allies, is_active, report_death, stagger, throw, wound
from ecs_dino.character.events import CharacterEvent
from ecs_dino.components import Character, Damage, Health, Position, Stompable, Team
from ecs_dino.ecs.system import System
from ecs_dino.ecs.table import NO_ROW
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import DYNAMIC, KINEMATIC
from ecs_dino.physics.bodies.table import KINDS, BodyTable
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.events import Touches
from ecs_dino.systems.resolution import ResolutionSystem


class CombatSystem(System):
    """Applies `Damage` and `Stompable` to whatever touches them, and counts down recovery.

    It also reports "died" for any `Health` that the game itself has brought to 0.
    """

    runs = (Damage, Stompable)
    needs = (ResolutionSystem,)

    def process(self, dt: float) -> None:
        world, tables = self.world, self.world.resources[Tables]
        if not tables.count(Health):
            return
        health = tables.rows(Health)
        health["invulnerable"] = np.maximum(health["invulnerable"] - dt, 0)
        self._report_deaths(health)
        a, b = entities_of(self.world.resources[Touches].rows["key"])
        actors, others = np.concatenate([a, b]), np.concatenate([b, a])
        stompable = tables.rows(Stompable)["entity"]
        stomps = np.isin(others, stompable) & np.isin(actors, tables.rows(Character)["entity"])
        stomps &= ~np.isin(actors, stompable)
        # Judge every stomp before any bounce, so that one fall can take two enemies.
        candidates = zip(actors[stomps].tolist(), others[stomps].tolist(), strict=True)
        landed = [
            pair for pair in candidates if self._falls_on(*pair) and not are_allies(world, *pair)
        ]
        for stomper, victim in landed:
            self._stomp(stomper, victim)
        harmful, mortal = tables.rows(Damage)["entity"], health["entity"]
        hits = np.isin(actors, harmful) & np.isin(others, mortal)
        spared = np.isin(others, harmful) & np.isin(actors, mortal)
        if tables.count(Team):
            teamed = tables.rows(Team)["entity"]
            spared &= ~(np.isin(actors, teamed) | np.isin(others, teamed))
        hits &= ~spared
        for attacker, victim in zip(actors[hits].tolist(), others[hits].tolist(), strict=True):
            if (victim, attacker) not in landed:
                self._hit(attacker, victim)

    def _report_deaths(self, health: Array) -> None:
        is_dead = health["points"] == 0
        for entity in sorted(health["entity"][is_dead & ~health["_has_died"]].tolist()):
            report_death(self.world, entity, None)
        health["_has_died"] = is_dead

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
        world, stompable = self.world, self.world.get(victim, Stompable)
        bodies = self.world.resources[BodyTable]
        if KINDS[bodies.slot_of[stomper].has] in (DYNAMIC, KINEMATIC):
            throw(world, stomper, world.velocity(stomper)[0], stompable.bounce)
        world.emit(CharacterEvent("stomped", victim, stomper))
        if world.has(victim, Health) and is_active(world, victim):
            wound(world, victim, stompable.amount, stomper)

    def _hit(self, attacker: int, victim: int) -> None:
        world, damage = self.world, self.world.get(attacker, Damage)
        if victim == damage.owner or victim in damage.struck or are_allies(world, attacker, victim):
            return
        if not (is_active(world, attacker) and is_active(world, victim)):
            return
        if damage.once:
            damage.struck += (victim,)
        wound(world, victim, damage.amount, attacker)
        is_wielded = damage.owner is not None and world.has(damage.owner, Position)
        source = damage.owner if is_wielded else attacker
        stagger(world, victim, source, damage.knock_back, damage.stun)
