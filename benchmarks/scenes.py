"""The rigid-body scenes as plain data, so that every engine and the tests get the same work."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
DT = 1 / 60
WALL = 50.0  # px thick


@dataclass(frozen=True)
class Scene:
    """Bodies of mass 1, with no friction or bounce, in a closed box from (0, 0) to `size`."""

    size: tuple[float, float]
    gravity: float
    positions: Floats
    velocities: Floats
    outlines: list[float | Floats]  # A circle's radius, or a convex polygon's points.
    churn: int = 0  # Bodies despawned, oldest first, and spawned again before each step.

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        """Each as x, y, width and height."""
        w, h = self.size
        across = w + 2 * WALL
        sides = [(-WALL, 0.0, WALL, h), (w, 0.0, WALL, h)]
        return [(-WALL, -WALL, across, WALL), (-WALL, h, across, WALL), *sides]


def _lattice(count: int, columns: int, spacing: float) -> Floats:
    rows, within = np.divmod(np.arange(count), columns)
    return np.asarray((np.stack([within, rows], axis=1) + 0.5) * spacing)


def swarm(count: int = 10_000, churn: int = 0) -> Scene:
    side = math.ceil(math.sqrt(count))
    velocities = np.random.default_rng(1).uniform(-60, 60, (count, 2))
    size = side * 16.0, side * 16.0
    return Scene(size, 0, _lattice(count, side, 16), velocities, [4.0] * count, churn)


def pile(count: int = 4000) -> Scene:
    columns = math.ceil(count / 20)
    positions = _lattice(count, columns, 10) + np.random.default_rng(1).uniform(
        -0.9, 0.9, (count, 2)
    )
    return Scene((columns * 10.0, 400), 500, positions, np.zeros((count, 2)), [4.0] * count)


def mixed(count: int = 5000) -> Scene:
    """Circles, boxes and polygons of 4 to 64 px, drifting from a lattice that just parts them."""
    rng, side = np.random.default_rng(1), math.ceil(math.sqrt(count))
    outlines: list[float | Floats] = []
    for n, size in enumerate(rng.uniform(4, 64, count)):
        if n % 3 == 0:
            outlines.append(size / 2)
        elif n % 3 == 1:
            corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
            outlines.append(corners * (size, rng.uniform(4, 64)) / 2)
        else:
            sides = rng.integers(3, 9)
            angles = rng.uniform(0, 6) + np.arange(sides) * 2 * math.pi / sides
            outlines.append(np.stack([np.cos(angles), np.sin(angles)], axis=1) * size / 2)
    velocities = rng.uniform(-60, 60, (count, 2))
    return Scene((side * 65.0, side * 65.0), 0, _lattice(count, side, 65), velocities, outlines)
