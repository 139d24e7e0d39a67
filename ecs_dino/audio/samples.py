"""Decoded sound. Samples are int16 arrays of (frames, 1 or 2 channels)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ecs_dino.jit.records import Array

MAX_SAMPLES = 60_000_000  # Held by one Sound: 120 MB, or ten minutes of stereo at 48 kHz.
BLOCK = 16_384  # Frames that are decoded at a time.


class Recording(NamedTuple):
    rate: int
    blocks: Callable[[int], Iterable[Array]]  # Each call gives the samples from that frame on.
    loop_start: int = 0
    loop_end: int | None = None  # If there is sound after the loop.


def to_samples(levels: Array) -> Array:
    """From (frames, channels) of numbers between -1 and 1. Surround sound becomes mono."""
    levels = np.nan_to_num(levels).clip(-1, 1)
    if levels.shape[1] > 2:
        levels = levels.mean(axis=1, keepdims=True)
    samples: Array = np.rint(levels * 32767).astype(np.int16)
    return samples


def check_length(count: float) -> None:
    if count > MAX_SAMPLES:
        raise ValueError(
            f"A Sound holds up to {MAX_SAMPLES:,} samples, got {count:,.0f}; "
            "play a long file as Music."
        )
