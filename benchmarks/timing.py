"""Timing contenders in turn, so that a noisy machine treats them all alike."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

OURS = "ecs_dino"
_Built = TypeVar("_Built")


@dataclass
class Comparison:
    """How many times as fast as a peer, or with `is_growth`, the cost of ten times the size."""

    label: str
    ratio: float
    is_growth: bool = False


@dataclass
class Result:
    seconds: dict[str, float]
    quality: dict[str, str] = field(default_factory=dict)
    comparisons: list[Comparison] = field(default_factory=list)

    def against(self, peer: str, *, ours: str = OURS) -> None:
        """Compare with the fastest contender whose name starts with `peer`, if one ran."""
        times = [seconds for name, seconds in self.seconds.items() if name.startswith(peer)]
        if times:
            variant = ours.removeprefix(OURS).strip()
            label = f"against {peer}" if variant in peer else f"{variant}, against {peer}"
            self.comparisons.append(Comparison(label, min(times) / self.seconds[ours]))


def available(builders: Mapping[str, Callable[[], _Built]]) -> dict[str, _Built]:
    """Build each contender whose library is installed."""
    built = {}
    for name, build in builders.items():
        try:
            built[name] = build()
        except ModuleNotFoundError as error:
            if name.startswith(OURS):
                raise
            print(f"Leaving out {name}: {error}.")
    return built


def race(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 12, turn: int = 10
) -> dict[str, float]:
    """The median seconds for a call. Each makes `turn` calls in a row, in each round."""
    gc.collect()
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            began = time.perf_counter()
            for _ in range(turn):
                call()
            samples[name].append((time.perf_counter() - began) / turn)
    return {name: statistics.median(times) for name, times in samples.items()}
