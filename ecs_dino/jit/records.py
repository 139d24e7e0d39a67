"""Typed rows: one class names the fields both for numpy and for the type checker."""

import math
from typing import (
    Annotated,
    Any,
    ClassVar,
    Protocol,
    SupportsIndex,
    TypeVar,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# As a kernel's parameters, which must give the rank and the type: `Array2[np.float64]`.
_Scalar = TypeVar("_Scalar", bound=np.generic)
Array1 = np.ndarray[tuple[int], np.dtype[_Scalar]]
Array2 = np.ndarray[tuple[int, int], np.dtype[_Scalar]]
Array3 = np.ndarray[tuple[int, int, int], np.dtype[_Scalar]]

Int32 = Annotated[int, np.int32]
UInt32 = Annotated[int, np.uint32]
UInt16 = Annotated[int, np.uint16]
Float32 = Annotated[float, np.float32]
UInt8 = Annotated[int, np.uint8]

NO_ROW = -1  # In place of a row of any array: a body, a piece, a node of a tree.
CACHE_LINE = 64
_Row_co = TypeVar("_Row_co", covariant=True)


class Rows(Protocol[_Row_co]):
    """A structured array as a kernel sees it."""

    @overload
    def __getitem__(self, row: SupportsIndex, /) -> _Row_co: ...
    @overload
    def __getitem__(self, rows: slice, /) -> "Rows[_Row_co]": ...
    def __len__(self) -> int: ...


def scalar_type(annotation: Any) -> Any:
    """The numpy type that stores a field with this annotation."""
    if hasattr(annotation, "__metadata__"):
        return annotation.__metadata__[0]
    return {float: np.float64, int: np.int64, bool: np.bool_}[annotation]


class Record:
    """Base of a row layout. Subclasses are never instantiated; they describe `dtype`."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        cls.dtype = np.dtype([(name, scalar_type(h)) for name, h in hints.items()], align=True)

    @classmethod
    def zeros(cls, count: int) -> Array:
        return np.zeros(count, cls.dtype)


def aligned_zeros(count: int, dtype: np.dtype[Any], *row_shape: int) -> Array:
    """An array that starts on a cache line."""
    memory = np.zeros(count * math.prod(row_shape) * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray((count, *row_shape), dtype, memory, -memory.ctypes.data % CACHE_LINE)


def with_room(array: Array, count: int) -> Array:
    """Return `array`, or a longer copy if it has fewer than `count` rows."""
    if count <= len(array):
        return array
    longer = aligned_zeros(count + count // 2, array.dtype, *array.shape[1:])
    longer[: len(array)] = array
    return longer
