"""The course generator.

Each chunk is one challenge. The generator first sets aside a window of time for the press that
answers it, beginning after the dino has landed from the last one. It then fits the obstacle under
every jump that starts in that window. So a course is passable by construction, for any tuning.
"""

import bisect
import functools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from ecs_dino.components import Collider, Kinematic, Position, Static
from ecs_dino.geometry import Box, Polygon, Shape
from ecs_dino.runner.layout import (
    DINO,
    DINO_HEIGHT,
    DINO_WIDTH,
    DUCK_HEIGHT,
    GROUND_DEPTH,
    GROUND_LEVEL,
    HAZARD,
    LEAD,
    PIT,
    PIXEL,
    PLATFORM_DEPTH,
    SIGHT,
    SOLID,
    UNDER_PLATFORM,
)
from ecs_dino.runner.sprites import shape_of, size_of
from ecs_dino.runner.tuning import Tuning
from ecs_dino.systems import Chunk
from ecs_dino.terrain import PerlinNoise1D

SEGMENT = 240  # The longest straight piece of a hill.
GRAIN = 24  # Lengths are multiples of this, so that shapes and pictures are reused.
HILL_LENGTH = 900  # px for one unit of noise.
OPENING = 960  # Level ground at the start.
PIT_DEPTH = 24  # A dino this far below the lower lip is lost.
WIDEST_PIT = 420
SPEEDS = {"flyer": 90.0, "walker": 60.0}
# From the ground to a flyer's body: jump it, duck it, or stay down.
FLYER_HEIGHTS = (12, DUCK_HEIGHT + 6, DINO_HEIGHT + 18)
# The second at which each kind first appears, and at which the game is at its hardest.
DEBUTS = {"cacti": 0, "walkers": 6, "pits": 9, "flyers": 13, "platforms": 18}
HARDEST = 120
# A noise is slow to shuffle, so courses share a few, and each starts at a place of its own.
_NOISES = 64


@dataclass(slots=True)
class Piece:
    """What an entity of a course is. `kind` is also the cause of death that it gives.

    Attributes:
        kind: "ground", "platform", "pit", "cactus", "flyer" or "walker".
        sprite: The name of its art, if it has a fixed one.
        width: In px.
        rise: Of ground, from its left end to its right.
    """

    kind: str
    sprite: str = ""
    width: int = 0
    rise: int = 0


@functools.cache
def _ground(width: int, rise: int) -> Shape:
    return Polygon([(0, 0), (0, -GROUND_DEPTH), (width, -GROUND_DEPTH), (width, rise)])


@functools.cache
def _slab(width: int, depth: int) -> Shape:
    return Box(width, depth, offset=(0, -depth))


@functools.cache
def _noise(number: int) -> PerlinNoise1D:
    return PerlinNoise1D(number)


def _down_to(length: float, unit: int) -> int:
    return math.floor(length / unit) * unit


def _up_to(length: float, unit: int) -> int:
    return math.ceil(length / unit) * unit


def _hazard(shape: Shape, layer: int = HAZARD) -> Collider:
    return Collider(shape, sensor=True, layer=layer, collides_with=DINO)


def prepared_pieces(tuning: Tuning) -> Iterator[Piece]:
    """Build the shape of each usual piece of a course in turn, so that none is first built late."""
    for width in (*range(SEGMENT, 0, -GRAIN), *range(SEGMENT + GRAIN, 2 * SEGMENT + 1, GRAIN)):
        most = _steepest_rise(tuning, width) if width <= SEGMENT else 0
        for rise in range(-most, most + 1, PIXEL):
            _ = _ground(width, rise).bounds
            yield Piece("ground", "", width, rise)
        yield Piece("platform", "", width)


def _steepest_rise(tuning: Tuning, width: int) -> int:
    return _down_to(width * tuning._steepest, PIXEL)


def _dig(chunk: Chunk, x: int, lip: int, width: int, layer: int) -> None:
    pit = _hazard(_slab(width, GROUND_DEPTH), layer), Static(), Piece("pit", "", width)
    chunk.spawn(Position(x, chunk.y + lip - PIT_DEPTH), *pit)


class Course:
    """The runner's generator, for a `Terrain` whose `View` starts at x = 0. It makes one course.

    Args:
        seed: Decides the course.
        tuning: Must match the dino's Character, the gravity and the View's speeds.
    """

    def __init__(self, seed: int, tuning: Tuning) -> None:
        self._tuning = tuning
        self._random = random.Random(seed % 2**64)
        self._noise, self._phase = seed % _NOISES, self._random.uniform(0, 256)
        # The corners of the latest stretch of unbroken ground, above the bottom of the view.
        self._xs, self._ys = [0], [GROUND_LEVEL]
        self._free = SIGHT / tuning.start_speed  # From this time on, the dino can take a new press.

    def __call__(self, chunk: Chunk) -> float:
        if chunk.index == 0:
            self._lay(chunk, OPENING, 0)
            return OPENING
        tuning, draw = self._tuning, self._random
        ease = max(1 - self._free / HARDEST, 0)
        self._free += tuning.rest * (0.08 + 0.92 * ease) * draw.uniform(0.4, 1.6)
        weights = [getattr(tuning, kind) * (self._free >= at) for kind, at in DEBUTS.items()]
        kind = draw.choices(list(DEBUTS), weights)[0] if any(weights) else None
        if not (kind and getattr(self, f"_add_{kind}")(chunk)) and tuning.cacti:
            self._add_cacti(chunk)
        if self._xs[-1] <= chunk.x:
            self._roll(chunk, chunk.x + SEGMENT)
        del self._xs[:-24], self._ys[:-24]
        return self._xs[-1] - chunk.x

    # Where and when. A place is that of the dino's middle.

    def _place(self, time: float) -> float:
        return LEAD + DINO_WIDTH / 2 + self._tuning._distance_at(time)

    def _time(self, place: float) -> float:
        return self._tuning._time_at(place - LEAD - DINO_WIDTH / 2)

    # The ground.

    def _lay(self, chunk: Chunk, width: int, rise: int) -> None:
        x, y = self._xs[-1], self._ys[-1]
        solid = Collider(_ground(width, rise), layer=SOLID, collides_with=DINO)
        chunk.spawn(Position(x, chunk.y + y), solid, Static(), Piece("ground", "", width, rise))
        self._xs.append(x + width)
        self._ys.append(y + rise)

    def _hill(self, x: float) -> int:
        height = self._tuning.hills * _noise(self._noise)(self._phase + x / HILL_LENGTH)
        return GROUND_LEVEL + round(height / PIXEL) * PIXEL

    def _roll(self, chunk: Chunk, until: float, *, exactly: bool = False) -> None:
        """Lay hills as far as `until`; with `exactly`, to within a grain of it."""
        while (x := self._xs[-1]) < until:
            width = min(SEGMENT, _up_to(until - x, GRAIN)) if exactly else SEGMENT
            most = _steepest_rise(self._tuning, width)
            self._lay(chunk, width, max(-most, min(self._hill(x + width) - self._ys[-1], most)))

    def _level(self, chunk: Chunk, until: float) -> None:
        while (x := self._xs[-1]) < until:
            self._lay(chunk, min(2 * SEGMENT, _up_to(until - x, 2 * GRAIN)), 0)

    def _height(self, x: float) -> float:
        xs, ys = self._xs, self._ys
        n = min(max(bisect.bisect(xs, x), 1), len(xs) - 1)
        share = min(max((x - xs[n - 1]) / (xs[n] - xs[n - 1]), 0), 1)
        return ys[n - 1] + (ys[n] - ys[n - 1]) * share

    def _footing(self, first: float) -> tuple[float, float]:
        """The lowest and highest ground under the dino in the window that opens at `first`."""
        left, right = self._place(first), self._place(first + self._tuning._window)
        heights = [self._height(left), self._height(right)]
        heights += self._ys[bisect.bisect(self._xs, left) : bisect.bisect(self._xs, right)]
        # A box on a slope rests on its uphill corner.
        return min(heights), max(heights) + self._tuning._steepest * DINO_WIDTH / 2

    def _land(self, first: float, drop: float = 0.0) -> None:
        """Wait out the last jump of a window, should it fall `drop` px and then run downhill."""
        tuning = self._tuning
        last, gravity = first + tuning._window, tuning.gravity
        sink = tuning._steepest * tuning._speed_at(last + 2 * tuning._rise_time)
        away = gravity * tuning._rise_time + sink
        self._free = last + (away + math.sqrt(away * away + 2 * gravity * max(drop, 0))) / gravity

    # Obstacles.

    def _clears(self, first: float, width: float, top: float) -> bool:
        """Whether each jump of a window passes over a box that is centred under its middle one."""
        tuning = self._tuning
        crossing = (width + DINO_WIDTH + 2 * PIXEL) / tuning._speed_at(first)
        height = top + 1 - self._footing(first)[0]
        return 2 * tuning._half_time_above(height) >= crossing + tuning._window

    def _add_cacti(self, chunk: Chunk) -> bool:
        tuning, draw = self._tuning, self._random
        to_middle = tuning._window / 2 + tuning._rise_time
        # Near the end of the ground at the earliest: what lies further back is already in view.
        first = max(self._free, self._time(chunk.x) - to_middle)
        middle, hard = self._place(first + to_middle), min(first / HARDEST, 1)
        count = 1 + sum(draw.random() < 0.25 + 0.45 * hard for _ in range(2 + (hard > 0.5)))
        group = [
            f"cactus_large_{draw.randrange(2)}"
            if draw.random() < 0.3 + 0.3 * hard
            else f"cactus_small_{draw.randrange(3)}"
            for _ in range(count)
        ]
        self._roll(chunk, middle + sum(size_of(name)[0] for name in group) / 2 + GRAIN)
        for names in (*(group[:n] for n in range(count, 0, -1)), ["cactus_small_0"]):
            sizes = [size_of(name) for name in names]
            width = sum(w for w, _ in sizes)
            x, places, top = _down_to(middle - width / 2, PIXEL), [], 0.0
            for w, h in sizes:
                places.append((x, round(self._height(x + w / 2))))
                x, top = x + w, max(top, places[-1][1] + h)
            if self._clears(first, width, top):
                for name, (x, y) in zip(names, places, strict=True):
                    parts = _hazard(shape_of(name)), Static(), Piece("cactus", name)
                    chunk.spawn(Position(x, chunk.y + y), *parts)
                self._land(first)
                return True
        return False

    def _add_walkers(self, chunk: Chunk) -> bool:
        return self._add_mover(chunk, "walker", 0)

    def _add_flyers(self, chunk: Chunk) -> bool:
        return self._add_mover(chunk, "flyer", self._random.choice(FLYER_HEIGHTS))

    def _add_mover(self, chunk: Chunk, kind: str, height: int) -> bool:
        """A creature that comes to meet the dino over level ground."""
        tuning, shape, speed = self._tuning, shape_of(kind), SPEEDS[kind]
        is_jumped = height < DUCK_HEIGHT
        pace = tuning._speed_at(self._free)
        passing = (shape.w + DINO_WIDTH + 2 * PIXEL) / 2 / pace
        to_meeting = tuning._window / 2 + tuning._rise_time
        if not is_jumped:
            to_meeting = tuning._window + passing
        # It must have level ground under it for as long as it is on screen.
        behind = shape.w / 2 + DINO_WIDTH + speed * (LEAD + 2 * DINO_WIDTH) / pace
        meeting = max(self._free + to_meeting, self._time(self._xs[-1] + behind))
        first, middle = meeting - to_meeting, self._place(meeting)
        self._roll(chunk, middle - behind - GRAIN, exactly=True)
        bottom = self._ys[-1] + height
        if is_jumped and not self._clears(first, shape.w, bottom + shape.h):
            return False
        self._level(chunk, middle + shape.w + speed * (SIGHT + DINO_WIDTH) / (pace + speed))
        x = middle - shape.w / 2 + speed * (meeting - tuning._time_at(chunk.view.x))
        y = chunk.y + bottom - (shape.offset[1] if height else 0)
        parts = _hazard(shape), Kinematic(-speed, 0), Piece(kind, kind)
        chunk.spawn(Position(x - shape.offset[0], y), *parts)
        if is_jumped:
            self._land(first)
        else:
            self._free = meeting + passing + tuning._window
        return True

    # Gaps.

    def _add_pits(self, chunk: Chunk) -> bool:
        return self._add_gaps(chunk, 0)

    def _add_platforms(self, chunk: Chunk) -> bool:
        hard = min(self._free / HARDEST, 1)
        return self._add_gaps(chunk, 1 + sum(self._random.random() < 0.6 * hard for _ in range(2)))

    def _reach(self, first: float, rise: float) -> float:
        """The widest gap from the end of a window that its first jump carries the dino over."""
        tuning = self._tuning
        flight = tuning._rise_time + tuning._half_time_above(rise + 2)
        return min(tuning._speed_at(first) * (flight - tuning._window), WIDEST_PIT)

    def _add_gaps(self, chunk: Chunk, platforms: int) -> bool:
        """One pit, or floating platforms with a gap before and after each."""
        tuning, draw = self._tuning, self._random
        window, most = tuning._window, _down_to(0.3 * tuning.jump_height, PIXEL)
        narrowest = DINO_WIDTH + 2 * GRAIN
        slope = tuning._steepest * tuning._speed_at(self._free + 2) * window
        if self._reach(self._free, most + slope) < narrowest:
            return False
        self._roll(chunk, max(self._place(self._free + window), chunk.x + GRAIN), exactly=True)
        x, ground = self._xs[-1], self._ys[-1]
        first, y = self._time(x) - window, ground
        low, high = self._footing(first)
        for remaining in range(platforms, -1, -1):
            if remaining:
                target = ground + _down_to(draw.uniform(0.5, 1.8) * most, PIXEL)
            else:
                target = self._hill(x + SEGMENT)
            far = max(y - 2 * most, min(target, y + most))
            share = draw.uniform(0.65, 0.85) + 0.15 * min(first / HARDEST, 1)
            width = max(_down_to(self._reach(first, far - low) * share, PIXEL), narrowest)
            lip = min(y, far)
            _dig(chunk, x, lip, width, PIT)
            x, y = x + width, far
            if not remaining:
                break
            landed = first + window + tuning._rise_time + tuning._half_time_above(far - high)
            length = _up_to(self._place(landed + 1.5 * window) - x, GRAIN)
            slab = _slab(length, PLATFORM_DEPTH)
            solid = Collider(slab, one_way=True, layer=SOLID, collides_with=DINO)
            chunk.spawn(Position(x, chunk.y + y), solid, Static(), Piece("platform", "", length))
            _dig(chunk, x, lip, length, UNDER_PLATFORM)
            x += length
            first, low, high = self._time(x) - window, y, y
        self._xs, self._ys = [x], [y]
        self._roll(chunk, x + SEGMENT)
        self._land(first, high - y)
        return True
