"""What every index has in common."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_PAIRS
from ecs_dino.checks import finite_array
from ecs_dino.jit.compiler import inlined
from ecs_dino.jit.records import Array, with_room


class Index(Protocol):
    """A broad phase: any class built from an (n, 2, 2) array of boxes that has `pairs()`."""

    def pairs(self) -> ArrayLike:
        """An (m, 2) array of the indices of boxes that overlap or touch, in any order."""


class BuiltInIndex(ABC):
    """Base of the indexes whose buffers a world reuses from step to step."""

    _dimensions: tuple[int, ...] = (2,)

    def __init__(self, boxes: ArrayLike) -> None:
        checked = self._checked("boxes", boxes)
        self._dimension = checked.shape[2]
        self._pairs = np.empty((64, 2), np.uint32)
        self._build(checked)

    def pairs(self) -> Array:
        """An (m, 2) array of the boxes that overlap or touch: each pair once, sorted."""
        found = self._unsorted_pairs().astype(np.int64)
        keys = np.sort(found.min(axis=1) << 32 | found.max(axis=1))
        return np.stack([keys >> 32, keys & 0xFFFF_FFFF], axis=1)

    def query(self, box: ArrayLike) -> Array:
        """The sorted indices of the boxes that overlap or touch `box`, a pair of corners."""
        checked = self._checked("box", np.asarray(box)[None])[0]
        if checked.shape[1] != self._dimension:
            raise ValueError(f"box must have {self._dimension} coordinates a corner, got {box!r}.")
        return np.sort(self._query(checked)).astype(np.int64)

    @abstractmethod
    def cells(self) -> Array:
        """The occupied cells as an array of boxes, for drawing."""

    def _unsorted_pairs(self) -> Array:
        while (count := self._write_pairs(self._pairs)) >= len(self._pairs):
            refuse_too_many_pairs(count)
            self._pairs = with_room(self._pairs, count + 1)
        refuse_too_many_pairs(count)
        return self._pairs[:count]

    @abstractmethod
    def _build(self, boxes: Array) -> None: ...

    @abstractmethod
    def _write_pairs(self, pairs: Array) -> int:
        """Count the pairs, stopping soon after MAX_PAIRS, and write those that fit."""

    @abstractmethod
    def _query(self, box: Array) -> Array: ...

    def _checked(self, name: str, boxes: ArrayLike) -> Array:
        array = finite_array(name, boxes)
        if array.shape == (0,):
            array = array.reshape(0, 2, 2)
        if array.ndim != 3 or array.shape[1] != 2 or array.shape[2] not in self._dimensions:
            shapes = " or ".join(f"(n, 2, {d})" for d in self._dimensions)
            raise ValueError(f"{type(self).__name__}: {name} must be {shapes}, got {array.shape}.")
        if (inverted := array[:, 0] > array[:, 1]).any():
            n = int(np.argwhere(inverted)[0, 0])
            raise ValueError(
                f"{type(self).__name__}: box {n} is {array[n].tolist()}; "
                "give the minimum corner, then the maximum."
            )
        return array


@inlined
def offer_pair(pairs: Array, count: int, a: int, b: int, wanted: bool) -> int:
    """Append without a branch, which would be mispredicted. The last row takes any overflow."""
    at = np.uint64(min(count, len(pairs) - 1))
    pairs[at, 0], pairs[at, 1] = a, b
    return count + wanted


class TooManyPairs(ValueError):
    pass


def refuse_too_many_pairs(count: int, limit: int = MAX_PAIRS) -> None:
    if count > limit:
        raise TooManyPairs(
            f"Too many overlapping pairs: the limit is {limit:,} at once. "
            "Are thousands of bodies on the same spot?"
        )
