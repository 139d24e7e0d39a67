"""Cheap shapes fitted to a sprite's solid pixels."""

import numpy as np

from ecs_dino._tolerances import MAX_VERTICES
from ecs_dino.checks import integer, non_negative
from ecs_dino.geometry.filling import trapezoids
from ecs_dino.geometry.mask import ImageSource, Mask
from ecs_dino.geometry.outline import convex_hull
from ecs_dino.geometry.shapes import Box, Compound, Polygon
from ecs_dino.geometry.tracing import smooth_outlines
from ecs_dino.jit.records import Array

_Rectangle = tuple[int, int, int, int]


def fit_hull(sprite: Mask | ImageSource) -> Polygon:
    """The smallest convex polygon around the solid pixels of a mask or an image."""
    mask, pixels = _solid(sprite)
    rows = np.flatnonzero(pixels.any(axis=1))
    sides = pixels[rows].argmax(axis=1), mask.w - pixels[rows, ::-1].argmax(axis=1)
    corners = [np.stack([x, rows + dy], axis=1) for x in sides for dy in (0, 1)]
    return Polygon(convex_hull(np.concatenate(corners)), offset=mask.offset)


def fit_boxes(sprite: Mask | ImageSource, count: int = 3) -> Compound:
    """At most `count` boxes that cover the solid pixels of a mask or an image closely."""
    if integer("count", count) < 1:
        raise ValueError(f"fit_boxes: count must be 1 or more, got {count}.")
    mask, pixels = _solid(sprite)
    boxes = [_tight(pixels, (0, 0, mask.w, mask.h))]
    while len(boxes) < count:
        cuts = [(_area(box) - sum(map(_area, cut)), box, cut) for box in boxes
                for cut in _cuts(pixels, box)]  # fmt: skip
        if not cuts or all(pixels[y0:y1, x0:x1].all() for x0, y0, x1, y1 in boxes):
            break
        _, box, halves = max(cuts)
        boxes.remove(box)
        boxes += halves
    parts = [Box(x1 - x0, y1 - y0, offset=(x0, y0)) for x0, y0, x1, y1 in boxes]
    return Compound(parts, offset=mask.offset)


def fit_outline(sprite: Mask | ImageSource, tolerance: float = 1.0) -> Compound:
    """The solid pixels of a mask or an image, with smooth slopes in place of their stairs.

    It keeps hollows, holes and islands. Specks and hairs as thin as the tolerance may be lost.

    Args:
        sprite: A Mask, an image or its file.
        tolerance: How far an edge may be moved to straighten it, in px.
    """
    mask, pixels = _solid(sprite)
    rings = smooth_outlines(pixels, non_negative("tolerance", tolerance))
    if (count := sum(len(ring) - 1 for ring in rings)) > MAX_VERTICES:
        raise ValueError(
            f"fit_outline: {count:,} points is past the limit of {MAX_VERTICES:,}; "
            "raise the tolerance, or cut the picture into tiles."
        )
    # If there are only specks, they stay, since a shape cannot be empty.
    return Compound(trapezoids(rings) or [Mask(mask.pixels)], offset=mask.offset)


def _solid(sprite: Mask | ImageSource) -> tuple[Mask, Array]:
    mask = sprite if isinstance(sprite, Mask) else Mask.from_image(sprite)
    pixels = mask.pixels[::-1]
    if not pixels.any():
        raise ValueError(f"Cannot fit a shape to {sprite!r}: it has no solid pixel.")
    return mask, pixels


def _area(box: _Rectangle) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _tight(pixels: Array, box: _Rectangle) -> _Rectangle:
    x0, y0, x1, y1 = box
    xs, ys = (np.flatnonzero(pixels[y0:y1, x0:x1].any(axis=axis)).tolist() for axis in (0, 1))
    return x0 + xs[0], y0 + ys[0], x0 + xs[-1] + 1, y0 + ys[-1] + 1


def _cuts(pixels: Array, box: _Rectangle) -> list[list[_Rectangle]]:
    """The ways to cut a tight box in two, at up to 64 places on each axis."""
    x0, y0, x1, y1 = box
    if pixels[y0:y1, x0:x1].all():
        return []
    cuts = [[(x0, y0, x, y1), (x, y0, x1, y1)] for x in range(x0 + 1, x1, (x1 - x0) // 64 + 1)]
    cuts += [[(x0, y0, x1, y), (x0, y, x1, y1)] for y in range(y0 + 1, y1, (y1 - y0) // 64 + 1)]
    return [[_tight(pixels, half) for half in cut] for cut in cuts]
