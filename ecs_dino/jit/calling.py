"""Makes a Python function of the machine code at an address.

The code names no symbol of Python's, so one build serves every CPython. Its `self` is a table of
addresses: those of `API`, then those of `OBJECTS`, then a dtype for each array that it takes.
"""

import ctypes
import functools
import pickle
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ecs_dino.jit.signatures import ArrayKind, Kind, Signature, TupleKind, arrays_in, kind_of

API = (
    *("PyBool_FromLong", "PyBytes_FromStringAndSize", "PyErr_Occurred", "PyFloat_AsDouble"),
    *("PyFloat_FromDouble", "PyLong_AsLongLong", "PyLong_FromLongLong", "PyObject_GetAttr"),
    *("PyObject_IsTrue", "PyObject_RichCompareBool", "PyObject_Vectorcall", "PyTuple_GetItem"),
    *("PyTuple_New", "PyTuple_SetItem", "PyTuple_Size", "PyType_IsSubtype", "PyErr_Clear"),
    *("Py_DecRef", "Py_IncRef"),
)
# Those that a game's compiled code also uses, to call Python.
CALLBACK_API = (
    *API,
    *("PyObject_CallObject", "PyObject_GetAttrString", "PyUnicode_FromKindAndData"),
)
OBJECTS = "ndarray", "None", "value", "on_raise", "on_mismatch"
_METH_FASTCALL = 0x80
_IS_NARROW = np.dtype(np.intp).itemsize < 8  # As in a browser, where numpy's own indices are int32.


class ArrayFields(ctypes.Structure):
    """What follows the header in a numpy array. It is part of numpy's stable C interface."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("ndim", ctypes.c_int),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("base", ctypes.c_void_p),
        ("dtype", ctypes.c_void_p),
        ("flags", ctypes.c_int),
    )


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))
_keep_for_ever = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


def function_at(address: int, name: str, signature: Signature) -> Callable[..., Any]:
    def on_mismatch(*arguments: Any) -> Any:
        copies: list[tuple[Any, Any]] = []
        packed = _packed(name, arguments, signature.parameters, copies)
        if not copies:
            raise TypeError(f"{name} cannot take {arguments!r:.200}.")
        result = function(*packed)
        for array, copy in copies:
            if array.flags.writeable:
                array[...] = copy
        return result

    dtypes = (kind.dtype for kind in arrays_in(signature.parameters))
    objects = [np.ndarray, None, "value", _raise, on_mismatch, *dtypes]
    method = _MethodDef(name.encode(), address, _METH_FASTCALL)
    for each in (method, *objects):
        _keep_for_ever(each)
    table = np.array([*_api(), *map(id, objects)], np.uintp)
    function: Callable[..., Any] = _new_function(ctypes.addressof(method), table, None)
    return function


@functools.cache
def _api() -> list[int | None]:
    probe = np.zeros((2, 3))
    fields = ArrayFields.from_address(id(probe) + object.__basicsize__)
    expected = probe.ctypes.data, probe.ndim, id(probe.dtype), probe.flags.num
    if (fields.data, fields.ndim, fields.dtype, fields.flags) != expected:
        raise RuntimeError(f"numpy {np.__version__} lays out its arrays in a way not known here.")
    return list(map(_address_of, API))


@functools.cache
def python_api() -> Any:
    """The addresses of `CALLBACK_API`, and then that of None."""
    return np.array([*map(_address_of, CALLBACK_API), id(None)], np.uintp)


def _address_of(function: str) -> int | None:
    return ctypes.cast(ctypes.pythonapi[function], ctypes.c_void_p).value


def _raise(pickled: bytes) -> NoReturn:
    """numba builds each `raise` into the code as a pickle."""
    kind, arguments, _ = pickle.loads(pickled)
    raise (kind or RuntimeError)(*arguments or ())


def _packed(name: str, value: Any, kind: Kind, copies: list[tuple[Any, Any]]) -> Any:
    """The value, with a copy in place of any array that is strided, misaligned or narrow."""
    if isinstance(kind, TupleKind):
        if not (isinstance(value, tuple) and len(value) == len(kind.items)):
            raise TypeError(f"{name} takes {len(kind.items)} values here, got {value!r:.200}.")
        return tuple(_packed(name, *each, copies) for each in zip(value, kind.items, strict=True))
    if isinstance(kind, ArrayKind):
        found = kind_of(value)
        if _IS_NARROW and getattr(found, "dtype", None) == np.intp and kind.dtype == np.int64:
            copies.append((value, value := value.astype(np.int64)))
            found = kind_of(value)
        if not isinstance(found, ArrayKind) or found[:2] != kind[:2]:
            raise TypeError(f"{name} takes a {kind.ndim}-D array of {kind.dtype}, got {found}.")
        if not value.flags.aligned or (kind.is_contiguous and not found.is_contiguous):
            copies.append((value, value.copy()))
            return copies[-1][1]
    return value
