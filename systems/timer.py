"""Countdowns."""

from ecs_dino import TIME_TOLERANCE, System, system

from ..components.timer import Timer


class TimerSystem(System):
    """Runs every `Timer`. List it before the systems that read `fired`."""

    runs = (Timer,)

    def process(self, dt: float) -> None:
        self._count_down(dt)

    @system(compiled=True)
    def _count_down(self, timer: Timer, dt: float) -> None:
        left = timer.remaining - dt
        timer.fired = timer.remaining > 0 and left <= TIME_TOLERANCE
        if not timer.fired:
            timer.remaining = max(left, 0.0)
        elif timer.repeat:  # One that is shorter than a step fires on every step.
            timer.remaining = max(left + timer.seconds, TIME_TOLERANCE)
        else:
            timer.remaining = 0.0
