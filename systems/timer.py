"""Countdowns."""

import numpy as np

from ecs_dino.components import Timer
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables

DUE = 1e-9  # Seconds. Sixty steps of 1/60 leave a trace of a second that must count as none.


class TimerSystem(System):
    """Runs every `Timer`. List it before the systems that read `fired`."""

    runs = (Timer,)

    def process(self, dt: float) -> None:
        if not self.world.resources[Tables].count(Timer):
            return
        with self.world.select(Timer) as (_, timer):
            left = timer.remaining - dt
            timer.fired = (timer.remaining > 0) & (left <= DUE)
            # One shorter than a step fires on every step.
            again = np.where(timer.repeat, np.maximum(left + timer.seconds, DUE), 0)
            timer.remaining = np.where(timer.fired, again, np.maximum(left, 0))
