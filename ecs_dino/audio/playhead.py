"""A place in a recording, from which it is resampled into the mix."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_dino.audio.samples import Recording
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import Array, Array2

OUTPUT_RATE = 48_000  # Hz. That of most devices, so the system need not resample again.
_LONGEST_STEP = 64.0  # Frames read for each one written. It bounds the cost of a wild pitch.
_BLOCKS_AHEAD = 8  # Three seconds, at 44,100 Hz.
_TAIL = np.zeros((2, 1), np.int16)  # Pushes a recording's last frames through the interpolation.


@inlined
def _cubic(recent: Array2[np.float64], side: int, share: float) -> float:
    """The Catmull-Rom spline through four frames, at a share of the way between the middle two."""
    a, b, c, d = recent[0, side], recent[1, side], recent[2, side], recent[3, side]
    bend = 2 * a - 5 * b + 4 * c - d + share * (3 * (b - c) + d - a)
    level: float = b + 0.5 * share * (c - a + share * bend)
    return level


# Not numpy, which lets go of the GIL in each call: a busy game would keep it for 5 ms each time.
@kernel
def add_resampled(
    mix: Array2[np.float32],
    written: int,
    block: Array2[np.int16],
    read: int,
    wraps: bool,
    recent: Array2[np.float64],
    phase: float,
    step: float,
    gains: tuple[float, float],
    pans: tuple[float, float],
) -> tuple[int, int, float]:
    """Go on until `mix` or `block` ends, and return the new `written`, `read` and `phase`."""
    while written < len(mix):
        while phase >= 1:
            if read == len(block):
                if not wraps:
                    return written, read, phase
                read = 0
            for side in range(2):
                for age in range(3):
                    recent[age, side] = recent[age + 1, side]
                recent[3, side] = block[read, min(side, block.shape[1] - 1)] / 32767
            read, phase = read + 1, phase - 1
        gain = gains[0] + (gains[1] - gains[0]) * written / len(mix)
        pan = pans[0] + (pans[1] - pans[0]) * written / len(mix)
        mix[written, 0] += gain * min(1 - pan, 1.0) * _cubic(recent, 0, phase)
        mix[written, 1] += gain * min(1 + pan, 1.0) * _cubic(recent, 1, phase)
        written, phase = written + 1, phase + step
    return written, read, phase


class _Queue:
    """What is to be played: blocks, the `_Queue` of an ending, None at the end, or a failure."""

    def __init__(self, coming: Iterator[Any]) -> None:
        self.ahead: deque[Array | _Queue | str | None] = deque()
        self._coming = coming

    def fill(self, count: int) -> None:
        try:
            self.ahead.extend(itertools.islice(self._coming, max(count - len(self.ahead), 0)))
        except ValueError as error:
            self.ahead.append(str(error))


class Playhead:
    """`add_to` never touches a file: it takes what `read_ahead` has left, in whichever thread."""

    def __init__(self, recording: Recording, *, is_streamed: bool) -> None:
        self.has_ended = False
        self.failure: str | None = None  # Why it ended early.
        self._rate, self._is_streamed = recording.rate, is_streamed
        self._recent, self._phase = np.zeros((4, 2)), 3.0  # It takes three frames to begin.
        self._read = 0
        self._queue, self._reading = _Queue(_passes(recording)), threading.Lock()
        if is_streamed:
            self._block: Array = _TAIL[:0]
        else:
            [self._block] = recording.blocks(0)
            self._queue.ahead.append(None)

    def read_ahead(self) -> None:
        if self._is_streamed and self._reading.acquire(blocking=False):
            try:
                self._queue.fill(_BLOCKS_AHEAD)
            finally:
                self._reading.release()

    def add_to(
        self, mix: Array, gains: tuple[float, float], pans: tuple[float, float], pitch: float,
        loop: bool,
    ) -> None:  # fmt: skip
        """Add its next frames. The gain and the pan each slide from the first to the second."""
        step, written = min(pitch * self._rate / OUTPUT_RATE, _LONGEST_STEP), 0
        while not self.has_ended:
            wraps = loop and not self._is_streamed and self._block is not _TAIL
            written, self._read, self._phase = add_resampled(
                mix, written, self._block, self._read, wraps, self._recent, self._phase, step,
                gains, pans,
            )  # fmt: skip
            if written == len(mix):
                return
            if self._block is _TAIL:
                self.has_ended = True
            elif self._queue.ahead:
                self._take(self._queue.ahead.popleft(), loop)
            else:
                return  # The disk is slow. The track waits for it, and loses nothing.

    def _take(self, item: Array | _Queue | str | None, loop: bool) -> None:
        if isinstance(item, np.ndarray):
            self._block, self._read = item, 0
        elif isinstance(item, _Queue):
            self._queue = self._queue if loop else item
        else:
            self._block, self._read, self.failure = _TAIL, 0, item


def _passes(recording: Recording) -> Iterator[Array | _Queue]:
    """Its blocks again and again. After each pass comes the way on, if it is not to loop."""
    start, end = 0, recording.loop_end
    while True:
        blocks, rest = iter(recording.blocks(start)), []
        for block in blocks:
            if end is not None and start + len(block) >= end:
                yield block[: end - start]
                rest = [block[end - start :]]
                break
            start += len(block)
            yield block
        ending = _Queue(itertools.chain(rest, blocks, [None]))
        ending.fill(2)  # So that it can follow with no gap.
        yield ending
        start = recording.loop_start
