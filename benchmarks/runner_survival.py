"""How many of 1,000 courses each AI survives for three minutes, the last at top speed.

python benchmarks/runner_survival.py
"""

from typing import Any

from ecs_dino.cli.sweep import summarise
from ecs_dino.runner import sweep


def measure(seeds: int = 1000, steps: int = 10_800, jobs: int | None = None) -> dict[str, Any]:
    """What `ecs-dino sweep --json` prints, for each AI."""
    players = ("none", "reflex", "planner")
    return {ai: summarise(sweep(range(seeds), ai, steps, jobs=jobs)) for ai in players}


if __name__ == "__main__":
    for name, summary in measure().items():
        print(f"{name}: {summary}")
