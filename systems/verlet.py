"""Motion."""

from ecs_dino._checks import fraction
from ecs_dino.ecs.system import System
from ecs_dino.jit.arithmetic import power
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.dynamics.integrate import integrate


class VerletSystem(System):
    """Moves dynamic and kinematic bodies, then clears each Acceleration.

    The step is `next = x + (x - prev) * damping**dt + a * dt**2`.

    Args:
        damping: The share of velocity left after one second.
    """

    def __init__(self, damping: float = 1.0) -> None:
        self.damping = damping

    @property
    def damping(self) -> float:
        return self._damping

    @damping.setter
    def damping(self, damping: float) -> None:
        self._damping = fraction("damping", damping)

    def process(self, dt: float) -> None:
        store = self.world.resources[BodyStore]
        bodies = store.placed
        bodies.note_moves()
        bodies.is_integrated = True
        bodies.check_finite(integrate(bodies.movers, float(dt), power(self._damping, float(dt))))
        if store.unplaced.moving:
            store.unplaced.movers[["ax", "ay"]] = 0
