"""Arrays in JSON. One with fields is stored field by field, so that its layout may change."""

import base64
from typing import Any

import numpy as np

from ecs_dino.jit.records import Array, Record

_KINDS = "biufcSU"


def packed(array: Array) -> dict[str, Any]:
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
