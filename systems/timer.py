"""Countdowns."""

import numpy as np

from ecs_dino.components import Timer
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables

DUE = 1e-9  # Seconds. Sixty steps of 1/60 leave a trace of a second that must count as none.


class TimerSystem(System):
    """Runs every `Timer`. List it before the systems that read `fired`."""

    def process(self, dt: float) -> None:
        timers = self.world.resources[Tables].rows(Timer)
        left = timers["remaining"] - dt
        timers["fired"] = fired = (timers["remaining"] > 0) & (left <= DUE)
        # One shorter than a step fires on every step.
        again = np.where(timers["repeat"], np.maximum(left + timers["seconds"], DUE), 0)
        timers["remaining"] = np.where(fired, again, np.maximum(left, 0))
