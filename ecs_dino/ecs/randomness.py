"""A world's random numbers."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_dino.ecs.resources import EngineResource, Shallow


class Randomness(EngineResource):
    def __init__(self, seed: int) -> None:
        self.generator = random.Random(seed)

    def save(self) -> Shallow:
        return Shallow(state=self.generator.getstate())

    def restore(self, saved: Any) -> None:
        if isinstance(saved, tuple):  # From a save of version 1.
            saved = {"state": (saved[0], tuple(saved[1].tolist()), saved[2])}
        self.generator.setstate(saved["state"])

    def digest(self) -> Iterator[tuple[str, Any]]:
        yield "world.random", np.array(self.generator.getstate()[1], "<u8")

    def brief(self) -> list[Any]:
        """Its last words, which any refill changes, and how many have been drawn since."""
        return list(self.generator.getstate()[1][-4:])
