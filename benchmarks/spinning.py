"""Spinning and jointed bodies beside pymunk and Box2D, and a pile that sleeps."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import engines, scenes
from benchmarks.machines import Box2D, Machine, Ours, Outline, Pymunk
from benchmarks.rigid import overlap, quality
from benchmarks.scenes import Floats
from benchmarks.timing import OURS, Comparison, Result, available, race

Report = Callable[[], str]  # Steps nothing, and says how well the scene has held.
_MACHINES: dict[str, Callable[[], Machine]] = {
    OURS: Ours,
    "pymunk (tree)": Pymunk,
    "pymunk (hash)": partial(Pymunk, cell=32),
    "Box2D v3": Box2D,
}


def _box(w: float, h: float, x: float = 0, y: float = 0) -> Floats:
    return np.add(np.multiply([(-1, -1), (1, -1), (1, 1), (-1, 1)], (w / 2, h / 2)), (x, y))


def _turned(outline: Outline, angle: float) -> Outline:
    cos, sin = math.cos(angle), math.sin(angle)
    return outline if isinstance(outline, float) else outline @ np.array([(cos, sin), (-sin, cos)])


def _run(build: Callable[[Machine], Report], steps: int) -> Result:
    """The quality is taken after `steps`, and the time over the 120 that follow."""
    machines, notes = available(_MACHINES), {}
    for name, machine in machines.items():
        report = build(machine)
        for _ in range(steps):
            machine.step()
        notes[name] = report()
    result = Result(race({name: machine.step for name, machine in machines.items()}), notes)
    result.against("pymunk")
    result.against("Box2D")
    return result


class _Pins:
    """Makes pivots, and measures how far they have come apart."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._ends: list[tuple[Any, complex]] = []

    def add(self, a: Any, b: Any, x: float, y: float) -> None:
        self._machine.pin(a, b, x, y)
        self._ends += [
            (end, complex(x, y) - complex(*self._machine.pose(end)[:2])) for end in (a, b)
        ]

    def gaps(self) -> Floats:
        x, y, angle = np.array([self._machine.pose(end) for end, _ in self._ends]).T
        places = x + 1j * y + np.array([arm for _, arm in self._ends]) * np.exp(1j * angle)
        return np.asarray(np.abs(places[::2] - places[1::2]))


def _pyramid(scale: float, spins: bool) -> Result:
    base = max(round(60 * math.sqrt(scale)), 2)
    rows = [(n - (base - row - 1) / 2, row + 0.5) for row in range(base) for n in range(base - row)]
    places, steps = np.multiply(rows, 16), round(600 * min(scale * 10, 1))

    def stack(machine: Machine) -> list[Any]:
        machine.wall([_box(4000, 40, 0, -20)])
        return [machine.body(x, y, _box(16, 16), spins=spins) for x, y in places.tolist()]

    def build(machine: Machine) -> Report:
        boxes = stack(machine)

        def report() -> str:
            moves = np.abs([machine.pose(each)[:2] for each in boxes] - places)
            lean, (sideways, down) = moves[-1, 0], moves.max(axis=0)
            return f"leans {lean:.1f} px; a box moves {sideways:.1f} px sideways, {down:.1f} down"

        return report

    result, sleeper = _run(build, steps), Ours(sleep=True)
    top, step = stack(sleeper)[-1], 0
    while step < steps and not sleeper.world.is_asleep(top):
        sleeper.step()
        step += 1
    result.quality[OURS] += (
        f"; can sleep at {step / 60:.1f} s" if step < steps else "; never sleeps"
    )
    return result


def pyramid(scale: float) -> Result:
    """1,830 spinning boxes, after 10 s"""
    return _pyramid(scale, spins=True)


def plain_pyramid(scale: float) -> Result:
    """pyramid, of boxes that do not spin"""
    return _pyramid(scale, spins=False)


def one_spin(scale: float) -> Result:
    """3,000 balls with no friction and one that spins, after 6 s"""
    count, columns = round(3000 * scale) + 1, max(round(60 * math.sqrt(scale)), 2)
    places = np.array(np.divmod(np.arange(count), columns)).T[:, ::-1] * 9.8 + 6
    places += np.random.default_rng(0).uniform(-0.5, 0.5, places.shape)
    box = scenes.Scene((columns * 10.0, 2000), 0, places, places * 0, [4.0] * count)

    def build(machine: Machine) -> Report:
        machine.friction = 0
        for x, y, w, h in box.walls:
            machine.wall([_box(w, h, x + w / 2, y + h / 2)])
        balls = [
            machine.body(x, y, 4.0, spins=n == count - 1)
            for n, (x, y) in enumerate(places.tolist())
        ]
        return lambda: quality(box, np.array([machine.pose(each)[:2] for each in balls]))

    return _run(build, round(360 * min(scale * 10, 1)))


def tumbler(scale: float) -> Result:
    """2,000 spinning boxes, circles and polygons in a turning drum, after 10 s"""
    side = max(round(math.sqrt(2000 * scale)), 2)
    count, half = min(round(2000 * scale), side * side), side * 8.0 + 10

    def outline(n: int, size: float) -> Outline:
        angles = np.arange(corners := 3 + n // 3 % 4) * 2 * math.pi / corners
        polygon = np.stack([np.cos(angles), np.sin(angles)], axis=1) * size * 0.6
        return (size / 2, _box(size, size), polygon)[n % 3]

    def build(machine: Machine) -> Report:
        long, out = 2 * half + 40, half + 10
        machine.wall(
            [_box(*each) for d in (-out, out) for each in ((long, 20, 0, d), (20, long, d, 0))], 25
        )
        sizes = np.random.default_rng(1).uniform(8, 12, count).tolist()
        places = (np.array(np.divmod(np.arange(count), side)).T[:, ::-1] - (side - 1) / 2) * 16
        bodies = [
            machine.body(x, y, outline(n, sizes[n])) for n, (x, y) in enumerate(places.tolist())
        ]

        def report() -> str:
            x, y, angles = np.array([machine.pose(each) for each in bodies]).T
            escaped = int((np.hypot(x, y) > half * math.sqrt(2)).sum())
            turned = [_turned(outline(n, sizes[n]), angle) for n, angle in enumerate(angles)]
            return f"overlap {overlap(turned, np.stack([x, y], axis=1)):.2f} px, {escaped} escaped"

        return report

    return _run(build, round(600 * min(scale * 10, 1)))


def net(scale: float) -> Result:
    """10,000 spinning circles that collide with nothing, each pinned to its neighbours"""
    side = max(round(100 * math.sqrt(scale)), 2)

    def build(machine: Machine) -> Report:
        pins, beam = _Pins(machine), machine.wall([])
        grid = [
            [machine.body(16 * x, -16 * y, 6.0, solid=False) for x in range(side)]
            for y in range(side)
        ]
        for y, x in np.ndindex(side, side):
            pins.add(grid[y - 1][x] if y else beam, grid[y][x], 16 * x, 8 - 16 * y)
            if x:
                pins.add(grid[y][x - 1], grid[y][x], 16 * x - 8, -16 * y)
        return lambda: f"stretch {pins.gaps().max() / 16:.1%} at worst"

    return _run(build, round(300 * min(scale * 10, 1)))


def chain(scale: float) -> Result:
    """15 pinned links let go level, over 10 s; and with the last 50 times as heavy"""
    steps, notes = {}, {}
    for weight in (1, 50):
        for name, machine in available(
            {k: v for k, v in _MACHINES.items() if "hash" not in k}
        ).items():
            pins, last, worst = _Pins(machine), machine.wall([]), 0.0
            for n in range(15):
                link = machine.body(
                    20 * n + 10, 0, _box(20, 4), weight if n == 14 else 1, solid=False
                )
                pins.add(last, last := link, 20 * n, 0)
            for _ in range(round(600 * min(scale * 10, 1))):
                machine.step()
                worst = max(worst, pins.gaps().sum() / 300)
            label = name if weight == 1 else f"heavy, {name}"
            steps[label], notes[label] = machine.step, f"stretch {worst:.2%} at worst"
    result = Result(race(steps), notes)
    result.against("pymunk")
    return result


def rope(scale: float) -> Result:
    """a rope of 200 px let go level, with a ball 1,000 times a bead, over 10 s"""
    machines, notes = available({k: v for k, v in _MACHINES.items() if "hash" not in k}), {}
    for name, machine in machines.items():
        last, furthest = machine.wall([]), 0.0
        for n in range(1, 18):
            bead = machine.body(200 * n / 17, 0, 2.0, 100 if n == 17 else 0.1, False, False)
            machine.tie(last, last := bead, 200 / 17)
        for _ in range(round(600 * min(scale * 10, 1))):
            machine.step()
            furthest = max(math.hypot(*machine.pose(last)[:2]), furthest)
        notes[name] = f"stretch {furthest / 200 - 1:.1%} at worst"
    result = Result(race({name: machine.step for name, machine in machines.items()}), notes)
    result.against("pymunk")
    return result


def asleep(scale: float) -> Result:
    """pile, after 40 s, with sleep and without"""
    scene, worlds, notes = scenes.pile(round(4000 * scale)), {}, {}
    for name, sleep in ((OURS, True), ("awake", False)):
        pile = engines.Ours(scene, sleep=sleep)
        pile.world.step(2400)
        worlds[name], notes[name] = (
            pile.step,
            f"{sum(map(pile.world.is_asleep, pile.bodies)):,} asleep",
        )
    seconds = race(worlds)
    return Result(seconds, notes, [Comparison("against awake", seconds["awake"] / seconds[OURS])])
