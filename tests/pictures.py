"""Small worlds on black, for tests that count pixels."""

import numpy as np

from ecs_dino import World
from ecs_dino.graphics import Image
from ecs_dino.systems import RenderSystem

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
# No two pixels are alike, so any flip or turn shows.
ART = np.random.default_rng(1).integers(40, 256, (4, 6, 3), dtype=np.uint8)


def stage(*systems, size=(32, 24), **options):
    return World([*systems, RenderSystem(size, background="black", **options)])


def solid(color, width=4, height=4):
    return Image(np.full((height, width, len(color)), color, np.uint8))


def placed(art, x, y, size=(32, 24)):
    """A black frame with `art` at (x, y) from the bottom left."""
    frame = np.zeros((size[1], size[0], 3), np.uint8)
    frame[size[1] - y - len(art) : size[1] - y, x : x + art.shape[1]] = art
    return frame


def at(frame, x, y):
    return tuple(frame[-1 - y, x].tolist())


def lit_box(frame):
    """Left, bottom, right and top of all that is not black."""
    rows, columns = np.nonzero(frame[::-1].any(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def quads_drawn():
    """In the last frame."""
    from ecs_dino.graphics.gpu import device

    return int(sum(end - start for start, end, *_ in device().loaded.tolist()))
