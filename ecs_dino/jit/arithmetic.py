"""Functions that give the same bits on every platform, which those of the C library do not."""

import decimal
import functools
import math
from typing import Any

import numpy as np

from ecs_dino.jit.helpers import inlined

# Taylor's series, highest term first. Within 45 degrees, the next term is under 1e-19.
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(9, 0, -1))
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(9, 0, -1))
# Pi / 2 in two parts. The first has so few bits that its multiples are exact.
_RIGHT_ANGLE_HEAD = math.floor(math.pi * 2**29) / 2**30
_RIGHT_ANGLE_TAIL = math.pi / 2 - _RIGHT_ANGLE_HEAD + 6.123233995736766e-17
_DECIMALS = decimal.Context(prec=40)


@inlined
def _series(terms: tuple[float, ...], x: float) -> float:
    """Horner's rule, written out, since numba makes a jump for each turn of a loop over a tuple."""
    a, b, c, d, e, f, g, h, i = terms
    return ((((((((a * x + b) * x + c) * x + d) * x + e) * x + f) * x + g) * x + h) * x + i) * x


@inlined
def cos_sin(degrees: float) -> tuple[float, float]:
    """The cosine and the sine, with the same bits on every platform, which `math`'s lack.

    They are exact at right angles. Compiled systems can call it.
    """
    quarters = float(np.floor(degrees / 90 + 0.5))
    head = degrees * (math.pi / 180) - quarters * _RIGHT_ANGLE_HEAD
    x = head - quarters * _RIGHT_ANGLE_TAIL
    lost = head - x - quarters * _RIGHT_ANGLE_TAIL
    if degrees == 90 * quarters:
        x = lost = 0.0
    cos, sin = _series(_COSINE, x * x), _series(_SINE, x * x)
    cos, sin = 1 + (cos - x * lost), x + (x * sin + lost * (1 + cos))
    quarter = quarters - 4 * float(np.floor(quarters / 4))
    if abs(quarter - 2) == 1:
        cos, sin = 0 - sin, cos
    return (cos, sin) if quarter < 2 else (0 - cos, 0 - sin)


@inlined
def turned(x: Any, y: Any, cos: Any, sin: Any) -> tuple[Any, Any]:
    """A vector after an anticlockwise turn. It takes floats, arrays or Float4s."""
    return x * cos - y * sin, x * sin + y * cos


def lengths(x: Any, y: Any) -> Any:
    """In place of `np.hypot`, for numbers that are neither huge nor tiny."""
    return np.sqrt(x * x + y * y)


@functools.lru_cache(maxsize=64)
def power(base: float, exponent: float) -> float:
    """For a base of 0 or more. It is slow the first time."""
    if base == 1 or exponent == 0:
        return 1.0
    return float(_DECIMALS.power(decimal.Decimal(base), decimal.Decimal(exponent)))
