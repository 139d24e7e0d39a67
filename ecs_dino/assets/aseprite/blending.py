"""Blend modes, rounded as Aseprite rounds them. Pixels are (n, 4) arrays of int32."""

from collections.abc import Callable

import numpy as np

from ecs_dino.jit.records import Array

NAMES = (
    *("normal", "multiply", "screen", "overlay", "darken", "lighten", "color dodge", "color burn"),
    *("hard light", "soft light", "difference", "exclusion", "hue", "saturation", "color"),
    *("luminosity", "addition", "subtract", "divide"),
)


def times(a: Array | int, b: Array | int) -> Array:
    """The product of two shares of 255."""
    product = np.multiply(a, b) + 128
    return np.asarray((product + (product >> 8)) >> 8)


_MIXES: dict[str, Callable[[Array, Array], Array]] = {
    "multiply": times,
    "screen": lambda below, above: below + above - times(below, above),
    "addition": lambda below, above: np.minimum(below + above, 255),
}
DRAWN = ("normal", *_MIXES)


def blended(below: Array, above: Array, opacity: int, mode: str) -> Array:
    alpha = times(above[:, 3:], opacity)
    plain = _covered(below, above[:, :3], alpha)
    if mode == "normal":
        return plain
    mixed = _covered(below, _MIXES[mode](below[:, :3], above[:, :3]), alpha)
    # Over what is partly clear, a mode counts only in part.
    for share in (below[:, 3:], times(below[:, 3:], alpha)):
        plain += times(mixed - plain, share)
    return plain


def _covered(below: Array, color: Array, alpha: Array) -> Array:
    total = alpha + below[:, 3:] - times(below[:, 3:], alpha)
    change = (color - below[:, :3]) * alpha / np.maximum(total, 1)
    return np.hstack([below[:, :3] + change.astype(np.int32), total])
