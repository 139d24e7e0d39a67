"""Going from one scene to another by way of black."""

from ecs_dino.graphics.screen import SceneFrame


class Fade:
    """The old scenes darken for the first half, and the new ones brighten for the second."""

    def __init__(self, old: list[SceneFrame], seconds: float, darkness: float) -> None:
        self._old, self._half = old, seconds / 2
        # One that interrupts another starts as dark as that was, and the first scene starts black.
        self._elapsed = self._half * (darkness if old else 1)

    @property
    def darkness(self) -> float:
        return max(1 - abs(self._elapsed / self._half - 1), 0) if self._half else 0.0

    @property
    def is_leaving(self) -> bool:
        return bool(self._old)

    @property
    def hides_new_scene(self) -> bool:
        """Until that is half bright, the player cannot have meant a press for it."""
        return self._elapsed < 1.5 * self._half

    def spend(self, seconds: float) -> float:
        """Returns those of the seconds that are the new scene's."""
        waiting = max(self._half - self._elapsed, 0)
        self._elapsed += seconds
        if seconds >= waiting:
            self._old = []
        return max(seconds - waiting, 0)

    def shown(self, frames: list[SceneFrame]) -> list[SceneFrame]:
        *below, top = self._old or frames
        return [*below, top._replace(darkness=self.darkness)]
