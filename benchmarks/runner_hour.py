"""An hour of game time with no window, restarting on death: memory and entities stay flat.

python benchmarks/runner_hour.py
"""

import gc
import sys

import numpy as np

from ecs_dino.components import Position
from ecs_dino.runner import Game, pilot

PARTS = 6


def measure(steps: int = 216_000, ai: str = "reflex") -> dict[str, list[int]]:
    """For each sixth of the time: deaths, the most entities, and Python's live memory blocks.

    `resident KiB` is the process's, where Linux reports it.
    """
    game, seed = Game(0), 0
    buttons = pilot(game, ai)
    figures: dict[str, list[int]] = {"deaths": [], "entities": [], "blocks": [], "resident KiB": []}
    for part in np.array_split(np.arange(steps), PARTS):
        first, most = seed, 0
        for step in part.tolist():
            game.step(buttons())
            if not game.alive[0]:
                seed += 1
                game.restart([0], [seed])
            if step % 20 == 0:
                most = max(most, len(game.world.query(Position)))
        gc.collect()
        row = seed - first, most, sys.getallocatedblocks(), _resident_kib()
        for values, value in zip(figures.values(), row, strict=True):
            values.append(value)
    return figures


def _resident_kib() -> int:
    try:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmRSS"))
    except OSError:
        return 0


if __name__ == "__main__":
    for ai in ("reflex", "planner"):
        print(ai)
        for name, values in measure(ai=ai).items():
            print(f"  {name:13}", *(f"{value:9,}" for value in values))
