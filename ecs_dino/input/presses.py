"""The life of a press: it is queued, seen by a step, perhaps consumed, and let go."""

from collections.abc import Iterable

from ecs_dino.input.bindings import Source
from ecs_dino.input.frames import Frame

# A stick or a trigger goes down at the first, and comes up below the second. The gap between them
# keeps an unsteady thumb from pressing it twice.
_DOWN_AT, _UP_BELOW = 0.5, 0.4


class Presses:
    """What is down, by source. It knows nothing of bindings.

    A source that is consumed is left out of `levels`, `held` and `held_before`.

    Attributes:
        levels: How far each is pushed in this step.
        held: Those that are down in this step.
        held_before: Those that were down in the step before.
        noticed: Those of this step's presses that someone has asked about.
    """

    def __init__(self) -> None:
        self.queue: list[tuple[Source, float]] = []
        self.levels: dict[Source, float] = {}
        self.held: set[Source] = set()
        self.held_before = self.held
        self.noticed: set[Source] = set()
        self._all_levels: dict[Source, float] = {}
        self._down: set[Source] = set()
        self._consumed: set[Source] = set()  # Each until it is at rest, or is pressed afresh.
        self._letting_go: dict[Source, None] = {}  # These come up after the queue, unless pressed.
        self._skipped: dict[Source, bool] = {}  # Queued presses, and whether each counts as held.

    @property
    def new(self) -> set[Source]:
        return self.held - self.held_before

    @property
    def consumed(self) -> set[Source]:
        return self._consumed & self._down

    def push(self, source: Source, level: float) -> None:
        self._letting_go.pop(source, None)
        self.queue.append((source, level))

    def tap(self, source: Source) -> None:
        if source in self._letting_go:
            self.push(source, 0.0)
        self.queue += (source, 1.0), (source, 0.0)

    def release_all(self) -> None:
        self._letting_go = dict.fromkeys([*self._all_levels, *dict(self.queue)])

    def consume(self, sources: Iterable[Source]) -> bool:
        """Hide those of them that went down in this step. True if any did."""
        if taken := self.new.intersection(sources):
            self._consumed = self._consumed | taken  # A frame may hold the old one.
            self._publish()
        return bool(taken)

    def skip_queued(self, still_held: set[Source]) -> None:
        """Make no press of what is queued. What stays down is consumed, unless `still_held`."""
        self.queue = list(dict(self.queue).items())
        self._skipped = {each: each in still_held for each, level in self.queue if level}

    def begin_step(self) -> None:
        """Apply what is queued. A source that has already gone up or down waits for a step."""
        self.held_before = self.held
        if not self.queue and not self._letting_go:
            return
        queue = self.queue + [(source, 0.0) for source in self._letting_go]
        skipped, flipped, waiting = self._skipped, set(), set()
        self.queue, self._letting_go, self._skipped, self.noticed = [], {}, {}, set()
        for source, level in queue:
            flips = self._is_down_at(source, level) != (source in self._down)
            if source in waiting or (flips and source in flipped):
                waiting.add(source)
                self.queue.append((source, level))
                continue
            self._all_levels[source] = level
            if flips:
                flipped.add(source)
                self._down ^= {source}
        self._all_levels = {source: level for source, level in self._all_levels.items() if level}
        pressed = flipped & self._down
        quiet = {source for source in pressed if skipped.get(source)}
        self._consumed = (self._consumed & self._all_levels.keys()) - pressed
        self._consumed |= (pressed & skipped.keys()) - quiet
        self.held_before = self.held_before | quiet
        self._publish()

    @classmethod
    def seen_in(cls, frame: Frame) -> "Presses":
        """For one step, whatever is really down."""
        presses = cls()
        presses.levels = presses._all_levels = frame.levels
        presses.held, presses.held_before = set(frame.held), set(frame.held_before)
        presses._consumed = set(frame.consumed)
        presses._down = presses.held | presses._consumed
        return presses

    def handed_on(self, levels: dict[Source, float]) -> "Presses":
        """For the next scene, with these real controls down. To it, none is a new press."""
        after = Presses()
        after._all_levels, after._consumed = dict(levels), self._consumed & levels.keys()
        after._down = {each for each, level in levels.items() if self._is_down_at(each, level)}
        after._publish()
        after.held_before = after.held
        return after

    def _is_down_at(self, source: Source, level: float) -> bool:
        return level >= (_UP_BELOW if source in self._down else _DOWN_AT)

    def _publish(self) -> None:
        hidden = self._consumed
        self.levels = {each: at for each, at in self._all_levels.items() if each not in hidden}
        self.held = self._down - hidden
