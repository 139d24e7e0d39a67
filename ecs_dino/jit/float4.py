"""Arithmetic on four floats at once, and a hint to fetch a row early. Only kernels can call these.

LLVM vectorises no loop that writes through an index, and the solver does little else. Each lane
gets exactly the result of the same scalar arithmetic, on any processor. `backend` has their code.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from ecs_dino.jit.helpers import inlined
from ecs_dino.jit.records import Array, Record, Rows

WIDTH = 4
AHEAD = 16  # Turns of a loop between a prefetch and its use.
Floats = Annotated[Array, (np.float64, WIDTH)]  # Fields of a Record, with a value for each lane.
Indices = Annotated[Array, (np.uint32, WIDTH)]


class Vector(Record):
    x: float
    y: float


class Four(Record):
    """Four floats of one thing, or one float of four things."""

    lanes: Floats


class Float4(Protocol):
    """Four floats in a register. A float on the right of an operator counts for every lane."""

    def __add__(self, other: "Float4 | float") -> "Float4": ...
    def __sub__(self, other: "Float4 | float") -> "Float4": ...
    def __mul__(self, other: "Float4 | float") -> "Float4": ...
    def __truediv__(self, other: "Float4 | float") -> "Float4": ...
    def __neg__(self) -> "Float4": ...


def load(field: Array) -> Float4:
    raise NotImplementedError


def repeated(value: float) -> Float4:
    raise NotImplementedError


def store(field: Array, value: Float4) -> None:
    raise NotImplementedError


def maximum(a: Float4, b: Float4 | float) -> Float4:
    raise NotImplementedError


def minimum(a: Float4, b: Float4 | float) -> Float4:
    raise NotImplementedError


def sqrt(a: Float4) -> Float4:
    raise NotImplementedError


def any_positive(a: Float4) -> bool:
    raise NotImplementedError


def meet(a: Any, b: Any) -> bool:
    """Whether two rows that start with x0, y0, x1 and y1 overlap or touch."""
    raise NotImplementedError


def where_positive(test: Float4, then: Float4, otherwise: Float4) -> Float4:
    raise NotImplementedError


def gather(vectors: Rows[Any], rows: Array) -> tuple[Float4, Float4]:
    """The x and the y of four Vectors, or of other rows of two floats."""
    raise NotImplementedError


def scatter(vectors: Rows[Vector], rows: Array, x: Float4, y: Float4) -> None:
    raise NotImplementedError


def gather_three(fours: Rows[Four], rows: Array) -> tuple[Float4, Float4, Float4]:
    """The first, the second and the third floats of four rows."""
    raise NotImplementedError


def scatter_three(fours: Rows[Four], rows: Array, x: Float4, y: Float4, z: Float4) -> None:
    """The fourth float of each row becomes 0."""
    raise NotImplementedError


def total(a: Float4) -> float:
    raise NotImplementedError


def greatest(a: Float4) -> float:
    raise NotImplementedError


def prefetch(rows: Rows[Any], row: int, line: int) -> None:
    """Start to load one 64-byte line of a row. A row past the end is harmless."""
    raise NotImplementedError


@inlined
def ahead(n: int, count: int) -> np.uint64:
    """The turn of a loop to prefetch for, in turn `n` of `count`."""
    return np.uint64(min(n + AHEAD, count - 1))
