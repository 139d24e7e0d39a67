"""Motion."""

from ecs_dino.checks import fraction
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.arithmetic import power
from ecs_dino.physics.bodies import poses
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.spin import Spin
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.dynamics.damping import Damping, damp
from ecs_dino.physics.dynamics.integrate import integrate, turn, turn_spinners
from ecs_dino.physics.dynamics.sleep import Sleep
from ecs_dino.world.system import System


class VerletSystem(System):
    """Moves dynamic and kinematic bodies, turns each `Spin`, and clears each Acceleration.

    The step is `next = x + (x - prev) * damping**dt + a * dt**2`.

    Args:
        damping: The share of velocity left after one second. `Damping` slows one body more.
    """

    def __init__(self, damping: float = 1.0) -> None:
        self.damping = damping

    @property
    def damping(self) -> float:
        return self._damping

    @damping.setter
    def damping(self, damping: float) -> None:
        self._damping = fraction("damping", damping)

    @property
    def precompiles(self) -> tuple[object, ...]:  # type: ignore[override]
        """Turning is left out of a world with no Spin, and so is damping with no Damping."""
        turning = (turn_spinners, poses) if self.world.query(Spin) else ()
        return integrate, *turning, *((damp,) if self.world.query(Damping) else ())

    def process(self, dt: float) -> None:
        resources = self.world.resources
        store, sleep, spinning = resources[BodyStore], resources[Sleep], resources[Poses]
        bodies = store.with_position
        if sleep.islands is not None:
            sleep.wake_written()
        bodies.note_moves()
        bodies.is_integrated = True
        if (tables := resources[Tables]).count(Damping):
            damp(tables.rows(Damping), bodies.data, float(dt))
        bodies.check_finite(integrate(bodies.movers, float(dt), power(self._damping, float(dt))))
        if spinning.spins.slots:
            turn(spinning, float(dt))
        if store.without_position.moving:
            store.without_position.movers[["ax", "ay"]] = 0
