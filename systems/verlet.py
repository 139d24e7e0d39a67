"""Motion."""

from ecs_dino._checks import fraction
from ecs_dino.ecs.system import System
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
        physics = self.world._physics
        physics.bodies.stale_trees = -1
        physics.bodies.check_finite(integrate(physics.bodies.movers, float(dt), self._damping**dt))
