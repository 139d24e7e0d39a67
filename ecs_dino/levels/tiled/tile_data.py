"""Decodes the grid of tile ids that a layer or a chunk holds."""

import base64
import reprlib
import sys
import zlib
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array
from ecs_dino.levels.problems import LevelError

_CELL = np.dtype("<u4")
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def decode_cells(data: Any, encoding: str, compression: str, width: int, height: int) -> Array:
    """A (height, width) array of ids with their flip bits, row 0 on top."""
    count = width * height
    if isinstance(data, list):
        cells = _from_numbers(data)
    elif not isinstance(data, str):
        raise LevelError(f"expected tile data, got {reprlib.repr(data)}.")
    elif encoding == "base64":
        cells = np.frombuffer(_unpack(data, compression, count * _CELL.itemsize), _CELL)
    elif encoding in ("csv", ""):
        cells = _from_numbers(data.replace(",", " ").split())
    else:
        raise LevelError(f"unknown encoding {encoding!r}; save the map as CSV or Base64.")
    if len(cells) != count:
        raise LevelError(
            f"the data has {len(cells):,} tiles, but {width} x {height} needs {count:,}; "
            "it is cut short or damaged."
        )
    return cells.reshape(height, width)


def _from_numbers(numbers: list[Any]) -> Array:
    try:
        values = np.array(numbers, np.float64)
        # Some exporters write an id whose top flip bit is set as a negative number.
        if values.ndim == 1 and np.all(_is_id(values)):
            return values.astype(np.int64).astype(_CELL)
    except (TypeError, ValueError, OverflowError):
        pass
    bad = next(number for number in numbers if not _reads_as_id(number))
    raise LevelError(f"bad tile id {reprlib.repr(bad)}: an id is a whole number of 32 bits.")


def _is_id(values: Any) -> Any:
    return (values >= -(2**31)) & (values < 2**32) & (values == np.floor(values))


def _reads_as_id(number: Any) -> bool:
    try:
        return bool(_is_id(float(number)))
    except (TypeError, ValueError, OverflowError):
        return False


def _unpack(text: str, compression: str, size: int) -> bytes:
    """Never inflates more than one byte past `size`."""
    if compression not in ("", "zlib", "gzip", "zstd"):
        raise LevelError(f"unknown compression {compression!r}; use zlib, gzip, zstd or none.")
    inflater, damaged = _inflater(compression)
    is_whole = True
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
        if compression:
            data = inflater.decompress(data, size + 1)
            is_whole = inflater.eof
    except (ValueError, damaged) as error:
        raise LevelError(
            f"the {compression or 'base64'} data is cut short or damaged ({error})."
        ) from None
    if len(data) > size:
        raise LevelError(f"the data unpacks past the limit of {size:,} bytes that its size allows.")
    if len(data) < size or not is_whole:
        raise LevelError(f"the data is cut short: it unpacks to {len(data):,} of {size:,} bytes.")
    return data


def _inflater(method: str) -> tuple[Any, type[Exception]]:
    """And the error that it raises."""
    if method != "zstd":
        return zlib.decompressobj(_ZLIB_OR_GZIP), zlib.error
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError as error:  # A Python can be built without it.
        raise LevelError(f"this Python has no zstd ({error}); save the map with zlib.") from None
    return zstd.ZstdDecompressor(), zstd.ZstdError
