"""The order in which a frame's quads are drawn, as indices of their rows."""

import numpy as np

from ecs_dino.graphics.quads import FILLS, PARTICLES, Z_LIMIT
from ecs_dino.jit.records import Array


def usual_order(quads: Array) -> Array:
    """By z, then rank, then atlas page, and then as they were added."""
    return np.lexsort((quads["page"], quads["rank"], quads["z"]))


def sorted_by_y(quads: Array, sort_ys: Array, usual: Array) -> Array:
    """The `usual` order, but with the world's fills, sprites and texts of each z from the top down.

    Immediate drawing is among them if it was given a z, since otherwise it lies past `Z_LIMIT`.
    Particles cannot stay both above every sprite and below every text, so they go above both.
    """
    ranks, z = quads["rank"], quads["z"]
    slots = np.flatnonzero(((ranks >= FILLS) & (z <= Z_LIMIT))[usual])
    rows = usual[slots]
    nearness = np.where(ranks[rows] == PARTICLES, np.inf, -sort_ys[rows])
    rows = rows[_stable_argsort(nearness)]
    order = usual.copy()
    order[slots] = rows[np.argsort(z[rows], kind="stable")]
    return order


def _stable_argsort(keys: Array) -> Array:
    """numpy vectorises only its unstable sorts, so two of those are faster than one stable one."""
    order = keys.argsort().astype(np.int64, copy=False)
    ascending = keys[order]
    # Number the distinct keys in the high bits, so that the index breaks only ties.
    order[1:] |= np.cumsum(ascending[1:] != ascending[:-1], dtype=np.int64) << 32
    order.sort()
    return (order & 0xFFFF_FFFF).astype(np.intp, copy=False)
