"""Labels whose words change on every frame, as damage numbers do."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.timing import Comparison, Result, race
from ecs_dino import World
from ecs_dino.components import Position, Text
from ecs_dino.graphics import render
from ecs_dino.systems import RenderSystem

SIZE = 640, 360
FONTS = {"pixel font": None, "scalable font": "sans-serif"}


def _frame(count: int, font: str | None, numbers: Iterator[int]) -> Callable[[], object]:
    world = World([RenderSystem(SIZE)])
    labels = [Text("", size=8, font=font) for _ in range(count)]
    for label, place in zip(labels, np.random.default_rng(1).random((count, 2)), strict=True):
        world.spawn(Position(*place * SIZE), label)

    def frame() -> object:
        for label in labels:
            label.text = str(next(numbers))
        return render(world)

    frame()
    return frame


def labels(scale: float) -> Result:
    """5,000 labels, all changed and drawn on every frame"""
    result, few = Result({}), round(500 * scale)
    words = {"0 to 998": itertools.cycle(range(999)), "all new": itertools.count(1_000_000)}
    for (name, font), (kind, numbers) in itertools.product(FONTS.items(), words.items()):
        frames = {f"{name}, {kind}, {n:,}": _frame(n, font, numbers) for n in (few, 10 * few)}
        result.seconds |= (times := race(frames, rounds=5, turn=3))
        small, large = times.values()
        result.comparisons.append(Comparison(f"{name}, {kind}", large / small, is_growth=True))
    return result
