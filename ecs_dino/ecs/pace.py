"""Hit-stop and slow motion. They space the steps out in real time, and so change no result."""


class Pace:
    def __init__(self) -> None:
        self.stopped_for = 0.0
        self.speed, self.slowed_for = 1.0, 0.0

    def spend(self, seconds: float) -> float:
        """The game's seconds in so many real ones. Slow motion waits for a stop to end."""
        stopped = min(self.stopped_for, seconds)
        slowed = min(self.slowed_for, seconds - stopped)
        self.stopped_for -= stopped
        self.slowed_for -= slowed
        return seconds - stopped - slowed * (1 - self.speed)
