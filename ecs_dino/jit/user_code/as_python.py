"""Arithmetic that gives, compiled, the very numbers that Python gives."""

import math
import sys
from typing import Any

import numpy as np

from ecs_dino.jit.user_code.access import RANDOM_WORDS

_SPLITTER = 2.0**27 + 1
_LARGEST, _UNDER_ONE = sys.float_info.max, math.nextafter(1, 0)


def real_power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0 and math.isfinite(exponent):
        raise ValueError("math domain error")
    return float(float(base) ** float(exponent))


def _square(x: float) -> tuple[float, float]:
    """x * x, and what rounding took from that (Dekker)."""
    high = x * _SPLITTER - (x * _SPLITTER - x)
    low, square = x - high, x * x
    return square, high * high - square + 2 * high * low + low * low


def hypot(x: float, y: float) -> float:
    """Correctly rounded, as Python's is. The C library's differs from it once in 200 times."""
    large, small = max(abs(float(x)), abs(float(y))), min(abs(float(x)), abs(float(y)))
    if not 1e-140 < large < 1e140 or math.isnan(float(y)):  # `max` passes over a second NaN.
        return float(np.hypot(float(x), float(y)))
    (a, a_error), (b, b_error) = _square(large), _square(small)
    root = math.sqrt(a + b)
    square, error = _square(root)
    return root + ((a - square) + b + (a_error + b_error - error)) / (2 * root)


def _to_whole(function: Any) -> Any:
    def checked(x: float) -> int:
        if not abs(x + 0) < 2.0**63:  # Adding makes an int of an IntEnum.
            if math.isnan(x + 0):
                raise ValueError("cannot convert float NaN to integer")
            raise OverflowError("cannot convert an infinity or so large a float to a 64-bit int")
        return int(function(x + 0))

    return checked


def _within(function: Any, low: float, high: float) -> Any:
    def checked(x: float) -> float:
        if x < low or x > high:
            raise ValueError("math domain error")
        return float(function(x))

    return checked


def _growing(function: Any) -> Any:
    def checked(x: float) -> float:
        result = float(function(x))
        if math.isinf(result) and math.isfinite(x):
            raise OverflowError("math range error")
        return result

    return checked


def logarithm(x: float, base: float = math.e) -> float:
    if x <= 0 or base <= 0:
        raise ValueError("math domain error")
    return math.log(x) / math.log(base)


def fmod(x: float, y: float) -> float:
    if y == 0 or math.isinf(x):
        raise ValueError("math domain error")
    return float(np.fmod(float(x), float(y)))


def distance(a: tuple[float, float], b: tuple[float, float]) -> float:
    (ax, ay), (bx, by) = a, b
    return hypot(ax - bx, ay - by)


STAND_INS: dict[Any, Any] = {
    math.hypot: hypot,
    math.dist: distance,
    math.fmod: fmod,
    math.log: logarithm,
    math.pow: real_power,
    math.sqrt: _within(math.sqrt, 0.0, math.inf),
    **{each: _within(each, -1.0, 1.0) for each in (math.asin, math.acos)},
    **{each: _within(each, math.ulp(0), math.inf) for each in (math.log2, math.log10)},
    **{each: _within(each, -_LARGEST, _LARGEST) for each in (math.sin, math.cos, math.tan)},
    math.acosh: _within(math.acosh, 1.0, math.inf),
    math.atanh: _within(math.atanh, -_UNDER_ONE, _UNDER_ONE),
    math.log1p: _within(math.log1p, -_UNDER_ONE, math.inf),
    **{each: _growing(each) for each in (math.exp, math.exp2, math.expm1, math.sinh, math.cosh)},
    **{each: _to_whole(each) for each in (int, round, math.floor, math.ceil, math.trunc)},
}


def _word(view: Any) -> int:
    """The next 32 bits of Python's generator, the Mersenne Twister."""
    state = view.run_.random
    if state[RANDOM_WORDS] >= RANDOM_WORDS:
        for n in range(RANDOM_WORDS):
            mixed = state[n] & 0x8000_0000 | state[(n + 1) % RANDOM_WORDS] & 0x7FFF_FFFF
            state[n] = state[(n + 397) % RANDOM_WORDS] ^ mixed >> 1 ^ (mixed & 1) * 0x9908_B0DF
        state[RANDOM_WORDS] = 0
    word = np.int64(state[state[RANDOM_WORDS]])
    state[RANDOM_WORDS] += 1
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C_5680
    word ^= word << 15 & 0xEFC6_0000
    return int(word ^ word >> 18)


def random(view: Any) -> float:
    high = _word(view) >> 5
    return (high * 2.0**26 + (_word(view) >> 6)) * 2.0**-53


def uniform(view: Any, a: float, b: float) -> float:
    return a + (b - a) * random(view)


def _below(view: Any, count: int) -> int:
    if not 0 < count < 2**32:
        raise ValueError("a range of random numbers must hold from 1 to 2**32 - 1 of them")
    unused = 32
    while count >> 32 - unused:
        unused -= 1
    drawn = count
    while drawn >= count:
        drawn = _word(view) >> unused
    return drawn


def randrange(view: Any, start: int, stop: int | None = None) -> int:
    if stop is None:
        return _below(view, start)
    return start + _below(view, stop - start)


def randint(view: Any, a: int, b: int) -> int:
    return a + _below(view, b - a + 1)


def choice(view: Any, options: Any) -> Any:
    return options[_below(view, len(options))]


RANDOM_METHODS = {each.__name__: each for each in (random, uniform, randrange, randint, choice)}
