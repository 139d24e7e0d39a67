"""Arrays in JSON, and where in memory each lies."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array, Record

_KINDS = "biufcSU"
Blocks = dict[int, Array]  # Stretches of memory, as bytes.


@dataclass(frozen=True)
class Place:
    """Where an array lies in a block of memory, which others may share."""

    block: int
    size: int
    offset: int
    strides: tuple[int, ...]
    is_writable: bool


def place_of(array: Array) -> Place | None:
    """None if nothing can write to it."""
    root = array
    while isinstance(root.base, np.ndarray):
        root = root.base
    if not (root.flags.writeable or root.flags.owndata):
        return None
    if not root.flags.forc:  # What `as_strided` makes hides its block.
        return Place(id(array), array.nbytes, 0, array.copy().strides, array.flags.writeable)
    offset = 0 if root is array else array.ctypes.data - root.ctypes.data
    return Place(id(root), root.nbytes, offset, array.strides, array.flags.writeable)


def placed(values: Array, place: Place, blocks: Blocks) -> Array:
    """A copy, in new memory that it shares with the other arrays of its block."""
    if place.block not in blocks and (place.size, place.strides) == (values.nbytes, values.strides):
        whole = values.copy()  # So that it owns its memory, as it did.
        blocks[place.block], whole.flags.writeable = (
            whole.reshape(-1).view(np.uint8),
            place.is_writable,
        )
        return whole
    if place.block not in blocks:
        blocks[place.block] = np.zeros(place.size, np.uint8)
    array: Array = np.ndarray(
        values.shape, values.dtype, blocks[place.block], place.offset, place.strides
    )
    array[...], array.flags.writeable = values, place.is_writable
    return array


def packed(array: Array) -> dict[str, Any]:
    """One with fields is stored field by field, so that its layout may change."""
    if array.dtype.names:
        record = next((name for name, each in _records().items() if each == array.dtype), None)
        fields = {name: packed(array[name]) for name in array.dtype.names}
        return {"record": record, "shape": array.shape, "fields": fields}
    if array.dtype.kind not in _KINDS:
        raise TypeError(f"an array of {array.dtype} is not plain data")
    data = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.str, "shape": array.shape, "data": data}


def unpacked(entry: dict[str, Any]) -> Array:
    shape = tuple(entry["shape"])
    if "fields" not in entry:
        if (dtype := np.dtype(entry["dtype"])).kind not in _KINDS:
            raise ValueError(f"an array of {dtype} is not plain data")
        return np.frombuffer(base64.b64decode(entry["data"]), dtype).reshape(shape).copy()
    fields = {name: unpacked(field) for name, field in entry["fields"].items()}
    if {field.shape[: len(shape)] for field in fields.values()} != {shape}:
        raise ValueError(f"an array's fields do not have its shape, {shape}")
    own = [(name, field.dtype, field.shape[len(shape) :]) for name, field in fields.items()]
    array = np.zeros(shape, _records().get(entry["record"], own))
    for name in fields.keys() & set(array.dtype.names or ()):
        array[name] = fields[name]
    return array


def _records() -> dict[str, Any]:
    return {kind.__name__: kind.dtype for kind in Record.__subclasses__()}
