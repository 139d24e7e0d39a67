"""Ropes and cloths, made of small bodies and distance joints."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ecs_dino._tolerances import ROUNDING
from ecs_dino.assets.colors import Color
from ecs_dino.checks import Point, fraction, point, positive, whole
from ecs_dino.components import Damping, DistanceJoint, Fill, body
from ecs_dino.geometry import Circle
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.records import Array
from ecs_dino.world.world import World

__all__ = ["Rig", "cloth", "rope"]

MAX_BEADS = 250_000


class Rig(NamedTuple):
    """The entities of a rope or a cloth.

    Attributes:
        beads: Its bodies: from start to end, or row by row from the top left.
        joints: Its joints.
    """

    beads: list[int]
    joints: list[int]


def rope(
    world: World, start: Point, end: Point, *, a: int | None = None, b: int | None = None,
    length: float | None = None, spacing: float = 12, color: Color | None = "tan",
    break_force: float = math.inf, radius: float = 2, damping: float = 1.0, **collider: Any,
) -> Rig:  # fmt: skip
    """Spawn a rope between two points. Other keywords go to each bead's `Collider`.

    Its beads have a mass of 0.1 and pass through everything, unless you give `collides_with`.

    Args:
        world: Where to.
        start: One end.
        end: The other.
        a: The entity that the start is tied to, or None to leave it loose.
        b: Likewise for the end.
        length: By default the distance between the two. A longer rope starts out sagging.
        spacing: About how far apart its beads are.
        color: Of the line that is drawn for it, or None.
        break_force: Of each joint.
        radius: Of each bead.
        damping: The share of each bead's velocity that is left after one second. What is tied to
            the rope needs a `Damping` of its own.
    """
    first, last = np.array([point("start", start), point("end", end)])
    length = positive("A rope's length", lengths(*(last - first)) if length is None else length)
    _refuse_too_many(links := length / positive("spacing", spacing))
    count = max(round(links), 2)
    places = _sagging(first, last, length, count)
    with _Rigger(world, color, break_force, length / count) as rigger:
        beads = rigger.beads(places[a is not None : count + (b is None)], radius, damping, collider)
        chain = [each for each in (a, *beads, b) if each is not None]
        for one, other in itertools.pairwise(chain):
            at_a, at_b = start if one == a else None, end if other == b else None
            rigger.join(one, other, at_a=at_a, at_b=at_b)
    return rigger.rig


def cloth(
    world: World, corner: Point, columns: int, rows: int, *, a: int | None = None,
    spacing: float = 12, color: Color | None = "white", break_force: float = math.inf,
    radius: float = 2, damping: float = 1.0, **collider: Any,
) -> Rig:  # fmt: skip
    """Spawn a grid of beads, which are as those of a `rope`.

    Args:
        world: Where to.
        corner: Its top left.
        columns: How many beads across.
        rows: How many down.
        a: The entity that its top row hangs from, or None to leave it loose.
        spacing: From one bead to the next.
        color: Of the lines that are drawn for it, or None.
        break_force: Of each joint. With one, it can be torn.
        radius: Of each bead.
        damping: The share of each bead's velocity that is left after one second.
    """
    for name, count in (("columns", columns), ("rows", rows)):
        positive(name, whole(name, count))
    _refuse_too_many(math.prod(shape := (int(rows), int(columns))))
    down, across = np.indices(shape).reshape(2, -1) * positive("spacing", spacing)
    places = np.stack([across, -down], axis=1) + point("corner", corner)
    with _Rigger(world, color, break_force, spacing) as rigger:
        grid = np.reshape(rigger.beads(places, radius, damping, collider), shape)
        if a is not None:
            for bead, place in zip(grid[0].tolist(), places.tolist(), strict=False):
                rigger.join(a, bead, at_a=place, length=0)
        for line in (*grid.tolist(), *grid.T.tolist()):
            for one, other in itertools.pairwise(line):
                rigger.join(one, other)
    return rigger.rig


def _sagging(first: Array, last: Array, length: float, links: int) -> Array:
    """Evenly spaced points on a parabola of this length. A rope dropped straight would bounce."""
    shares = np.arange(links + 1) / links
    if length <= lengths(*(last - first)):
        return np.asarray(first + (last - first) * shares[:, None])
    along, (least, most) = np.arange(257) / 256, (0.0, length)
    for _ in range(30):
        sag = (least + most) / 2
        xs, ys = (first + (last - first) * along[:, None]).T
        ys = ys - 4 * sag * along * (1 - along)
        run = np.cumsum([0, *lengths(np.diff(xs), np.diff(ys))])
        least, most = (sag, most) if run[-1] < length else (least, sag)
    # Not `np.interp`, whose last bit differs between processors.
    wanted, points = shares * run[-1], np.stack([xs, ys], axis=1)
    n = run.searchsorted(wanted).clip(1, len(run) - 1)
    onward = (wanted - run[n - 1]) / np.maximum(run[n] - run[n - 1], ROUNDING)
    return np.asarray(points[n - 1] + (points[n] - points[n - 1]) * onward[:, None])


def _refuse_too_many(beads: float) -> None:
    if beads > MAX_BEADS:
        raise ValueError(f"{beads:,.0f} beads is past the limit of {MAX_BEADS:,}; use fewer.")


class _Rigger:
    """After an error, it leaves nothing half made."""

    def __init__(
        self, world: World, color: Color | None, break_force: float, length: float
    ) -> None:
        self._world, self._color, self.rig = world, color, Rig([], [])
        self._joint: dict[str, Any] = {"length": length, "rope": True, "break_force": break_force}

    def __enter__(self) -> "_Rigger":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is not None:
            self._world.despawn(*self.rig.joints, *self.rig.beads)

    def beads(
        self, places: Array, radius: float, damping: float, collider: dict[str, Any]
    ) -> list[int]:
        pattern = body(0, 0, Circle(radius), **{"mass": 0.1, "collides_with": 0} | collider)
        if fraction("damping", damping) < 1:
            pattern += (Damping(damping),)
        self.rig.beads.extend(self._world.spawn_many(places, *pattern))
        return self.rig.beads

    def join(self, a: Any, b: int, **options: Any) -> None:
        drawn = () if self._color is None else (Fill(self._color),)
        joint = DistanceJoint(a, b, **self._joint | options)
        self.rig.joints.append(self._world.spawn(joint, *drawn))
