"""One-dimensional gradient noise."""

import math
from collections.abc import Iterator
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import finite, finite_array, integer
from ecs_dino.jit.records import Array

_PERIOD = 256


def _java_random(seed: int) -> Iterator[int]:
    """The 31-bit outputs of `java.util.Random(seed)`, which define each seed's noise."""
    multiplier, modulus = 0x5DEECE66D, 1 << 48
    state = (seed ^ multiplier) % modulus
    while True:
        state = (state * multiplier + 11) % modulus
        yield state >> 17


def _below(bound: int, outputs: Iterator[int]) -> int:
    """`nextInt(bound)`: high bits for a power of two, and rejection sampling otherwise."""
    if bound & (bound - 1) == 0:
        return bound * next(outputs) >> 31
    return next(bits % bound for bits in outputs if bits - bits % bound + bound <= 1 << 31)


class PerlinNoise1D:
    """Smooth noise from -0.5 to 0.5. It is 0 at every integer and repeats every 256.

    Call it with a float or an array.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = integer("seed", seed)
        outputs = _java_random(self.seed)
        hashes = list(range(_PERIOD))
        for i in range(_PERIOD - 1, 0, -1):
            j = _below(i + 1, outputs)
            hashes[i], hashes[j] = hashes[j], hashes[i]
        self._slopes = np.array([-1.0 if value & 1 else 1.0 for value in [*hashes, hashes[0]]])

    @overload
    def __call__(self, x: float) -> float: ...
    @overload
    def __call__(self, x: ArrayLike) -> Array: ...
    def __call__(self, x: Any) -> Any:
        if isinstance(x, int | float):
            cell = math.floor(finite("x", x))
            at = cell % _PERIOD
            return _blend(x - cell, self._slopes.item(at), self._slopes.item(at + 1))
        values = finite_array("x", x)
        cells = np.floor(values)
        ats = (cells % _PERIOD).astype(np.intp)
        return _blend(values - cells, self._slopes[ats], self._slopes[ats + 1])


def _blend(t: Any, left_slope: Any, right_slope: Any) -> Any:
    fade = t * t * t * (t * (t * 6 - 15) + 10)
    left, right = left_slope * t, right_slope * (t - 1)
    return left + fade * (right - left)
