"""Rows as 64-bit words, so that one kernel serves every table. A mask picks the fields."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import Array, Array1, Array2, Array3


def words_of(rows: Array) -> Array:
    return np.ndarray((len(rows), rows.itemsize // 8), np.uint64, rows)


def mask_of(dtype: np.dtype[Any], names: Iterable[str], **bits: int) -> Array:
    """The bits of these fields, and the given `bits` of others."""
    row: Any = np.zeros(1, dtype)
    for name in names:
        row[name].view(np.uint8)[:] = 0xFF
    for name, value in bits.items():
        row[name] = value
    mask: Array = words_of(row)[0]
    return mask


@kernel
def copy_changed(
    source: Array2[np.uint64],
    source_rows: Array1[np.int64],
    target: Array2[np.uint64],
    rows: Array1[np.int64],
    mask: Array1[np.uint64],
    changed: Array1[np.int64],
) -> int:
    """Write only the rows that differ. List those, and return how many."""
    count = 0
    for n in range(len(rows)):
        row, source_row, any_bits = rows[n], source_rows[n], np.uint64(0)
        for word in range(len(mask)):
            any_bits |= (target[row, word] ^ source[source_row, word]) & mask[word]
        if any_bits:
            for word in range(len(mask)):
                target[row, word] ^= (target[row, word] ^ source[source_row, word]) & mask[word]
            changed[count], count = row, count + 1
    return count


@inlined
def _mixed(state: Any, word: Any) -> Any:
    """Each result is cast, or numba would take it for signed."""
    state = np.uint64(np.uint64(state ^ word) * np.uint64(0x1E37_79B9_7F4A_7C15))
    state = np.uint64(state ^ np.uint64(state >> np.uint64(32)))
    state = np.uint64(state * np.uint64(0x56E8_FEB8_6659_FD93))
    return np.uint64(state ^ np.uint64(state >> np.uint64(32)))


@kernel
def sum_rows(words: Array2[np.uint64], count: int, masks: Array3[np.uint64], entity_at: int) -> int:
    """A digest of the simulation's rows that no order of them sways.

    Each pair of `masks` is some bits that count, and the bits that a row must have for that.
    """
    total = np.uint64(0)
    for row in range(count):
        if words[row, entity_at] >= np.uint64(FIRST_DECORATION):
            continue
        state = _mixed(np.uint64(1), words[row, entity_at])
        for n in range(len(masks)):
            lacking = np.uint64(0)
            for word in range(words.shape[1]):
                lacking = np.uint64(lacking | masks[n, 1, word] & ~words[row, word])
            for word in range(0 if lacking else words.shape[1]):
                if masks[n, 0, word]:
                    state = _mixed(state, words[row, word] & masks[n, 0, word])
        total = np.uint64(total + state)
    return int(np.int64(total))
