"""Easing curves. They are polynomials, so every platform gives the same bits."""

from collections.abc import Callable

Ease = Callable[[float], float]
_OVERSHOOT = 1.70158  # Goes a tenth past the end.


def _bounce(t: float) -> float:
    """A drop and three bounces, each a quarter as high as the last."""
    t, middle, reach = 2.75 * t, 0.0, 1.0
    while t > middle + reach and reach > 0.125:
        middle, reach = middle + 1.5 * reach, reach / 2
    return 1 - reach * reach + (t - middle) * (t - middle)


EASES: dict[str, Ease] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
    "back": lambda t: 1 + (t - 1) * (t - 1) * ((_OVERSHOOT + 1) * (t - 1) + _OVERSHOOT),
    "bounce": _bounce,
}
