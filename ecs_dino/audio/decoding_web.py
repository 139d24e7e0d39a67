"""Sound files, which the browser has decoded while the page loaded."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ecs_dino_page as page
import numpy as np

from ecs_dino.audio.samples import BLOCK, Recording, check_length, to_samples
from ecs_dino.jit.records import Array

__all__ = ["open_music", "read_sound"]


def _decoded(kind: str, path: Path) -> Any:
    if not (sound := page.sound(os.path.realpath(path))):
        raise ValueError(f"Cannot read the {kind} {path}: it was no sound when the game was built.")
    return sound


def _blocks(sound: Any, start: int) -> Iterator[Array]:
    for first in range(start, sound.frames, BLOCK):
        levels = np.frombuffer(sound.read(first, BLOCK).to_memoryview(), np.float32)
        yield np.ascontiguousarray(to_samples(levels.reshape(sound.channels, -1).T))


def read_sound(path: Path) -> tuple[Array, int]:
    sound = _decoded("sound", path)
    check_length(sound.frames * sound.channels)
    return np.concatenate(list(_blocks(sound, 0))), sound.rate


def open_music(path: Path) -> Recording:
    sound = _decoded("music", path)
    blocks = functools.partial(_blocks, sound)
    return Recording(sound.rate, blocks, sound.loopStart, sound.loopEnd or None)
