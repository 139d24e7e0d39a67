"""Pixel-mask overlap in bulk, beside pygame-ce."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.timing import OURS, Result, available, race
from ecs_dino.geometry import Mask, overlaps_many

SIDE, KINDS = 64, 32


def _blob(rng: np.random.Generator) -> Any:
    y, x = np.indices((SIDE, SIDE)) - SIDE / 2
    return np.hypot(x, y) < 23 + 9 * np.sin(
        np.arctan2(y, x) * rng.integers(2, 8) + rng.random() * 6
    )


def _ours(images: Any, kinds: Any, positions: Any, pairs: Any) -> Any:
    distinct = [Mask(image) for image in images]
    return partial(overlaps_many, [distinct[kind] for kind in kinds], positions * 1.0, pairs)


def _pygame(images: Any, kinds: Any, positions: Any, pairs: Any) -> Any:
    import pygame

    distinct = [pygame.Mask((SIDE, SIDE)) for _ in images]
    for mask, image in zip(distinct, images, strict=True):
        for y, x in np.argwhere(image).tolist():
            mask.set_at((x, y))
    # pygame has y down. Its offsets are worked out beforehand, outside the timing.
    offsets = ((positions[pairs[:, 1]] - positions[pairs[:, 0]]) * (1, -1)).tolist()
    tests = [
        (distinct[kinds[a]], distinct[kinds[b]], tuple(offset))
        for (a, b), offset in zip(pairs, offsets, strict=True)
    ]
    return lambda: [a.overlap(b, offset) is not None for a, b, offset in tests]


def masks(scale: float) -> Result:
    """10,000 pairs of 64 px masks"""
    rng, count = np.random.default_rng(1), round(10_000 * scale)
    # Every pair's bounds overlap, as after a broad phase, and each sprite is in about two pairs.
    positions, pairs = rng.integers(0, SIDE, (count, 2)), rng.integers(0, count, (count, 2))
    scene = [_blob(rng) for _ in range(KINDS)], rng.integers(0, KINDS, count), positions, pairs
    tests = available({OURS: partial(_ours, *scene), "pygame-ce": partial(_pygame, *scene)})
    found = {name: f"{np.sum(test())} overlap" for name, test in tests.items()}
    result = Result(race(tests), found)
    result.against("pygame-ce")
    return result
