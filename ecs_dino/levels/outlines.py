"""Outlines as people draw them, and the collision shapes that come nearest to them."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ecs_dino._tolerances import MAX_VERTICES
from ecs_dino.geometry import Circle, Compound, Shape
from ecs_dino.geometry.filling import SLIVER, filled, trapezoids
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.records import Array
from ecs_dino.levels.problems import MAX_CROSSINGS, LevelError

Bounds = tuple[float, float, float, float]
_THICKNESS = 1.0  # px, of a line.
_DIGITS = 12  # Of a sine. Then that of 30 degrees is a half.
_CIRCLE = np.array([cos_sin(n * 360 / 32) for n in range(32)]).round(_DIGITS)


@dataclass(frozen=True, eq=False)
class Outline:
    """Points with y up. An ellipse has the corners of the rectangle around it."""

    kind: Literal["area", "ellipse", "line"]
    points: Array

    @classmethod
    def rectangle(cls, left: float, bottom: float, right: float, top: float) -> Self:
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        return cls("area", np.array(corners, float))

    @classmethod
    def capsule(cls, width: float, height: float) -> Self:
        """It hangs down and right from the origin."""
        radius = min(width, height) / 2
        reach = np.array([width, height]) / 2 - radius
        quarters = [
            np.roll(_CIRCLE, -8 * n, axis=0)[:9] * radius + reach * side
            for n, side in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        ]
        return cls("area", np.concatenate(quarters)).moved(width / 2, -height / 2)

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(self.kind, np.add(self.points, (dx, dy)))

    def scaled(self, x: float, y: float) -> Self:
        return type(self)(self.kind, self.points * (x, y))

    def transposed(self) -> Self:
        return type(self)(self.kind, self.points[:, ::-1])

    def turned(self, degrees: float) -> Self:
        """Anticlockwise about the origin."""
        if degrees % 360 == 0:
            return self
        cos, sin = (round(ratio, _DIGITS) for ratio in cos_sin(degrees))
        x, y = self.points.T
        return type(self)(self.kind, np.stack([x * cos - y * sin, x * sin + y * cos], axis=1))

    @property
    def vertices(self) -> Array:
        if self.kind != "ellipse":
            return self.points
        first, second, third, _ = self.points
        spokes = _CIRCLE[:, :1] * (second - first) + _CIRCLE[:, 1:] * (third - second)
        return np.asarray((first + third + spokes) / 2)

    @property
    def bounds(self) -> Bounds:
        xs, ys = self.vertices.T.tolist()
        return min(xs), min(ys), max(xs), max(ys)

    def shape(self) -> Shape | None:
        """None for a point. Whatever has length but no area becomes a thin wall."""
        if len(self.points) > MAX_VERTICES:
            raise LevelError(
                f"{len(self.points):,} points is past the limit of {MAX_VERTICES:,}; "
                "split the outline into several objects."
            )
        if self.kind == "line":
            return united(_strokes(self.points))
        if self.kind == "ellipse" and (circle := self._circle()):
            return circle
        outline = self.vertices
        try:
            return filled(outline)
        except ValueError:
            ring = np.concatenate([outline, outline[:1]])
            return united(trapezoids([ring], _refuse_tangle) or _strokes(ring))

    def _circle(self) -> Circle | None:
        a, b, c, d = self.points.tolist()
        side = math.dist(a, b)
        has_equal_diagonals = math.isclose(math.dist(a, c), math.dist(b, d))
        is_square = has_equal_diagonals and math.isclose(side, math.dist(b, c))
        centre = (a[0] + c[0]) / 2, (a[1] + c[1]) / 2
        return Circle(side / 2, offset=centre) if is_square and side > SLIVER else None


def united(shapes: list[Shape]) -> Shape | None:
    return Compound(shapes) if len(shapes) > 1 else next(iter(shapes), None)


def _strokes(points: Array) -> list[Shape]:
    """A strip under each segment, so that what stands on it stands on the line itself."""
    strips = []
    pairs = itertools.pairwise(map(tuple, points.tolist()))
    for (x0, y0), (x1, y1) in dict.fromkeys(tuple(sorted(pair)) for pair in pairs):
        if math.hypot(x1 - x0, y1 - y0) > SLIVER:
            is_steep = abs(y1 - y0) > x1 - x0
            dx, dy = (math.copysign(_THICKNESS, y1 - y0), 0.0) if is_steep else (0.0, -_THICKNESS)
            strips.append(filled([(x0, y0), (x1, y1), (x1 + dx, y1 + dy), (x0 + dx, y0 + dy)]))
    return strips


def _refuse_tangle(crossings: int) -> None:
    if crossings > MAX_CROSSINGS:
        raise LevelError(
            f"the outline crosses itself {crossings:,} times, past the limit of {MAX_CROSSINGS:,}; "
            "draw it again without crossings."
        )
