"""Contact damage and stomping."""

from ecs_dino import CharacterEvent, System, World, system
from ecs_dino.components import Character, Motion, Position, Velocity
from ecs_dino.systems import ResolutionSystem

from ..components.combat import Damage, Health, Stompable, Team
from ..components.combat.health import are_allies
from ..components.combat.knock_back import stagger, throw


class CombatSystem(System):
    """Applies `Damage` and `Stompable` to whatever touches them, and counts down recovery.

    It also reports "died" for any `Health` that the game itself has brought to 0.
    """

    runs = (Damage, Stompable)
    needs = (ResolutionSystem,)

    def process(self, dt: float) -> None:
        self._recover(dt)
        # Judge every stomp before any bounce, so that one fall can take two enemies.
        stomps = [pair for pair in self._touching(Character, Stompable) if self._is_stomp(*pair)]
        for stomper, victim in stomps:
            self._stomp(stomper, victim)
        for attacker, victim in self._touching(Damage, Health):
            if (victim, attacker) not in stomps and not self._spares(attacker, victim):
                self._hit(attacker, victim)

    @system(compiled=True)
    def _recover(self, health: Health, entity: int, world: World, dt: float) -> None:
        health.invulnerable = max(health.invulnerable - dt, 0.0)
        if health.points == 0 and not health._has_died:
            world.emit(CharacterEvent("died", entity))
        health._has_died = health.points == 0

    def _touching(self, first: type, second: type) -> list[tuple[int, int]]:
        actors, others = self.world.touching_between(first, second)
        return list(zip(actors.tolist(), others.tolist(), strict=True))

    def _is_stomp(self, stomper: int, victim: int) -> bool:
        """Whether its feet began the step above the victim's middle, and came down."""
        world = self.world
        if world.has(stomper, Stompable) or are_allies(world, stomper, victim):
            return False
        if not (world.has(stomper, Position) and world.has(victim, Position)):
            return False
        (_, feet, _, _), (_, bottom, _, top) = world.bounds(stomper), world.bounds(victim)
        rise, its_rise = self._rise(stomper), self._rise(victim)
        is_alive = not world.has(victim, Health) or world.get(victim, Health).points > 0
        return is_alive and rise < its_rise and feet - rise >= (bottom + top) / 2 - its_rise

    def _rise(self, entity: int) -> float:
        if not self.world.has(entity, Motion):
            return 0.0
        return self.world.get(entity, Position).y - self.world.get(entity, Motion).start_y

    def _stomp(self, stomper: int, victim: int) -> None:
        world, stompable = self.world, self.world.get(victim, Stompable)
        if world.has(stomper, Velocity):
            throw(world, stomper, world.velocity(stomper)[0], stompable.bounce)
        world.emit(CharacterEvent("stomped", victim, stomper))
        if world.has(victim, Health) and (health := world.get(victim, Health))._is_active:
            health._wound(world, victim, stompable.amount, stomper)

    def _spares(self, attacker: int, victim: int) -> bool:
        world = self.world
        if world.has(attacker, Team) or world.has(victim, Team):
            return are_allies(world, attacker, victim)
        return world.has(attacker, Health) and world.has(victim, Damage)

    def _hit(self, attacker: int, victim: int) -> None:
        world = self.world
        damage, health = world.get(attacker, Damage), world.get(victim, Health)
        if victim == damage.owner or victim in damage.struck or not health._is_active:
            return
        if world.has(attacker, Health) and not world.get(attacker, Health)._is_active:
            return
        if damage.once:
            damage.struck += (victim,)
        health._wound(world, victim, damage.amount, attacker)
        is_wielded = damage.owner is not None and world.has(damage.owner, Position)
        source = damage.owner if is_wielded else attacker
        stagger(world, victim, source, damage.knock_back, damage.stun)
