"""Motion."""

from ecs_dino._checks import fraction
from ecs_dino.ecs.system import System
from ecs_dino.jit.arithmetic import power
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.store import BodyStore
from ecs_dino.physics.dynamics.integrate import integrate, turn
from ecs_dino.physics.dynamics.sleep import Sleep


class VerletSystem(System):
    """Moves dynamic and kinematic bodies, turns each `Spin`, and clears each Acceleration.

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
        resources = self.world.resources
        store, sleep, poses = resources[BodyStore], resources[Sleep], resources[Poses]
        bodies = store.placed
        if sleep.islands is not None:
            sleep.wake_written()
        bodies.note_moves()
        bodies.is_integrated = True
        bodies.check_finite(integrate(bodies.movers, float(dt), power(self._damping, float(dt))))
        if poses.spins.slots:
            turn(poses, float(dt))
        if store.unplaced.moving:
            store.unplaced.movers[["ax", "ay"]] = 0
