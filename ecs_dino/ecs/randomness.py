"""A world's random numbers."""

import random
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_dino.ecs.resources import EngineResource

_WORDS = struct.Struct("<625Q")  # Several times as fast as numpy is with a tuple.


class Randomness(EngineResource):
    def __init__(self, seed: int) -> None:
        self.generator = random.Random(seed)

    def save(self) -> tuple[int, Any, float | None]:
        version, words, next_gauss = self.generator.getstate()
        return version, np.frombuffer(_WORDS.pack(*words), "<u8"), next_gauss

    def restore(self, saved: tuple[int, Any, float | None]) -> None:
        version, words, next_gauss = saved
        self.generator.setstate((version, _WORDS.unpack(words), next_gauss))

    def digest(self) -> Iterator[tuple[str, Any]]:
        yield "world.random", self.save()[1]
