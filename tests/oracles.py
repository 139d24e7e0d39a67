"""Random shapes, each with a shapely twin that is built without the code under test."""

import math

import numpy as np
import shapely
from shapely import affinity

from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon
from ecs_dino.geometry.pieces import GROUP

KINDS = ["box", "circle", "convex", "concave", "mask", "compound"]
# px. A shapely circle of 1,024 sides and radius 20 is at most 0.0001 px too small.
TOLERANCE = 1e-3


def random_shape(rng, kind):
    offset = tuple(rng.uniform(-5, 5, 2))
    if kind == "box":
        w, h = rng.uniform(2, 30, 2)
        shape, twin = Box(w, h, offset=offset), shapely.box(0, 0, w, h)
    elif kind == "circle":
        r = rng.uniform(2, 20)
        shape, twin = Circle(r, offset=offset), shapely.Point(0, 0).buffer(r, quad_segs=256)
    elif kind in ("convex", "concave"):
        count = rng.integers(3, 9) if kind == "convex" else rng.integers(5, 16)
        angles = (np.arange(count) + rng.uniform(0, 0.45, count)) * 2 * math.pi / count
        radii = rng.uniform(8, 20) if kind == "convex" else rng.uniform(3, 22, count)
        points = np.stack([np.cos(angles) * radii, np.sin(angles) * radii], axis=1)
        shape, twin = (
            Polygon(points[:: rng.choice([1, -1])], offset=offset),
            shapely.Polygon(points),
        )
    elif kind == "mask":
        pixels = np.kron(rng.random((4, 5)) < 0.5, np.ones((3, 4))) > 0
        pixels[rng.integers(12), rng.integers(20)] = True
        cells = [shapely.box(x, 11 - y, x + 1, 12 - y) for y, x in np.argwhere(pixels)]
        shape, twin = Mask(pixels, offset=offset), shapely.union_all(cells)
    else:
        parts = [random_shape(rng, part) for part in rng.choice(KINDS[:5], 3)]
        shape = Compound(
            [part.moved(12 * n, 0) for n, (part, _) in enumerate(parts)], offset=offset
        )
        twin = shapely.union_all([placed(part, (12 * n, 0)) for n, (_, part) in enumerate(parts)])
    return shape, placed(twin, offset)


def placed(twin, xy):
    return affinity.translate(twin, *xy)


def overlap_clearly(a, b):
    return a.intersects(b) and a.intersection(b).buffer(-TOLERANCE).area > 0


def outlines(baked):
    """The points and radius of each piece."""
    points = np.stack([baked.vertices["x"], baked.vertices["y"]], axis=1)
    leaves = baked.pieces[baked.pieces["kind"] != GROUP][["first", "corners", "radius"]]
    return [(points[first : first + count], radius) for first, count, radius in leaves.tolist()]
