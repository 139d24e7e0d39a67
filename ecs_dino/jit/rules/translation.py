"""Hands numba a function and all that it uses, and notes what the result depends on."""

import dis
import enum
import functools
import hashlib
import inspect
import random
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ecs_dino.jit.rules.access import CannotCompile, enum_codes
from ecs_dino.jit.rules.as_python import STAND_INS
from ecs_dino.jit.rules.views import compile_checked, whole_twin

_LIBRARIES = "builtins", "cmath", "math", "numpy", "operator", "_operator"
_ATOMS = bool, int, float, complex, str, type(None), np.generic
_ATTRIBUTE_LOADS = "LOAD_ATTR", "LOAD_METHOD"
_LARGEST_GLOBAL = 1 << 16  # Bytes of an array. Each step compares it with what was compiled.
_UNSEEDED = "is not seeded by the world; take `world: World`, and draw from world.random"
_UNSET = object()
_Uses = dict[str, "_Uses"]  # The attributes that are read of a value, and those of each of them.


def instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    """Those of the functions and comprehensions inside it too."""
    yield from (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from instructions(constant)


class Translation:
    """numba builds a global's value into the code, so a change to one needs a new translation.

    Attributes:
        read: The names of all the attributes that the functions read.
        written: And of those that they set.
        files: Those of the functions.
    """

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.files: set[str] = set()
        self._digest = hashlib.sha256()
        self._functions: dict[Any, Any] = {}
        self._watched: list[tuple[str, Callable[[], Any], Any]] = []
        self._arrays: list[tuple[str, Any, bytes]] = []

    def note(self, *facts: object) -> None:
        self._digest.update(repr(facts).encode(errors="surrogatepass"))

    def note_kind(self, kind: Any) -> None:
        is_enum = isinstance(kind, type) and issubclass(kind, enum.Enum)
        self.note(
            [(each.name, code) for each, code in enum_codes(kind).items()] if is_enum else kind
        )

    @property
    def key(self) -> str:
        return self._digest.hexdigest()[:20]

    def what_changed(self) -> str | None:
        for name, current, value in self._watched:
            if current() is not value:
                return name
        for name, array, data in self._arrays:
            if array.tobytes() != data:
                return name
        return None

    def function(self, function: Any) -> Any:
        """The compiled twin of a Python function."""
        if function in self._functions:
            self.note(list(self._functions).index(function))
            return self._functions[function]
        code, scope = function.__code__, {"__name__": function.__module__}
        cells = tuple(types.CellType() for _ in code.co_freevars)
        twin = types.FunctionType(code, scope, function.__name__, function.__defaults__, cells)
        self._functions[function] = compiled = compile_checked(twin)
        self._note_code(code)
        self.note(function.__defaults__)
        # Ours are many and never change.
        is_watched = not (function.__module__ or "").startswith("ecs_dino.")
        self.files |= {code.co_filename} if is_watched else set()
        for name, (line, uses) in self._outer_names(code).items():
            if name in code.co_freevars:
                place = code.co_freevars.index(name)
                current = functools.partial(_contents, function.__closure__[place])
            else:
                current = functools.partial(function.__globals__.get, name, _UNSET)
            if current() is _UNSET:  # A builtin, a local of an inner function, or a mistake.
                continue
            try:
                value = self._watch(name, current, uses, is_watched)
            except CannotCompile as error:
                error.file, error.line = error.file or code.co_filename, error.line or line
                raise
            if name in code.co_freevars:
                cells[place].cell_contents = value
            else:
                scope[name] = value
        return compiled

    def _note_code(self, code: types.CodeType) -> None:
        self.note(code.co_code, code.co_names, code.co_varnames, code.co_argcount)
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._note_code(constant)
            else:
                self.note(constant)

    def _outer_names(self, code: types.CodeType) -> dict[str, tuple[int, _Uses]]:
        """Each global or enclosing name, with the line of its first use."""
        found: dict[str, tuple[int, _Uses]] = {}
        chain: _Uses | None = None
        for each in instructions(code):
            line = (each.positions and each.positions.lineno) or code.co_firstlineno
            is_outer = each.opname == "LOAD_DEREF" and each.argval in code.co_freevars
            if each.opname in _ATTRIBUTE_LOADS:
                self.read.add(each.argval)
                chain = None if chain is None else chain.setdefault(each.argval, {})
            elif each.opname == "LOAD_GLOBAL" or is_outer:
                chain = found.setdefault(each.argval, (line, {}))[1]
            elif each.opname == "STORE_GLOBAL":
                cause = f"it sets the global {each.argval}; keep that in a resource"
                raise CannotCompile(cause, code.co_filename, line)
            else:
                self.written |= {each.argval} if each.opname == "STORE_ATTR" else set()
                chain = None
        return found

    def _watch(self, name: str, current: Callable[[], Any], uses: _Uses, is_watched: bool) -> Any:
        value = current()
        if is_watched and current() is value:  # A property may make a new object every time.
            self._watched.append((name, current, value))
        self.note(name)
        return self._value(name, value, uses, is_watched)

    def _value(self, name: str, value: Any, uses: _Uses, is_watched: bool) -> Any:
        if _is_unseeded(value):
            raise CannotCompile(f"{name} {_UNSEEDED}")
        if isinstance(value, types.BuiltinFunctionType) and value in STAND_INS:
            return self.function(STAND_INS[value])
        if isinstance(value, enum.Enum):
            return self._value(name, type(value), {}, False)[value.name]
        if isinstance(value, type) and issubclass(value, enum.Enum):
            self.note_kind(value)
            if whole_twin(value) is not value and "value" in self.read:
                raise CannotCompile(f"{name} has values that are not ints, so .value is unknown")
            return whole_twin(value)
        if isinstance(value, _ATOMS):
            self.note(value)
            return value
        if isinstance(value, tuple):
            items = [self._value(name, item, {}, is_watched) for item in value]
            self.note(len(items), getattr(value, "_fields", ()))
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        if isinstance(value, np.ndarray):
            return self._array(name, value)
        if _is_from_library(value) or _is_known_class(value):
            self.note(getattr(value, "__name__", ""), getattr(value, "_fields", ()))
            return value
        if inspect.isfunction(function := getattr(value, "py_func", value)):  # Or numba's own.
            return self.function(function)
        if not uses or isinstance(value, list | dict | set | types.MethodType):
            raise CannotCompile(
                f"{name} is a {type(value).__name__}; it can use numbers, tuples, enums, numpy "
                "arrays and plain functions"
            )
        namespace = types.ModuleType(name)  # All that numba looks into.
        for attribute, further in uses.items():
            current = functools.partial(getattr, value, attribute, _UNSET)
            if current() is not _UNSET:
                watches = is_watched and getattr(value, "__name__", "") not in _LIBRARIES
                found = self._watch(f"{name}.{attribute}", current, further, watches)
                setattr(namespace, attribute, found)
        return namespace

    def _array(self, name: str, array: Any) -> Any:
        if array.nbytes > _LARGEST_GLOBAL:
            raise CannotCompile(f"the global array {name} is over 64 kB; put it in a resource")
        self._arrays.append((name, array, array.tobytes()))
        self.note(array.dtype, array.shape, array.tobytes())
        return array.copy()


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSET


def _is_unseeded(value: Any) -> bool:
    owner = getattr(value, "__self__", value)
    is_generator = isinstance(owner, random.Random) or type(owner).__module__.startswith(
        "numpy.random"
    )
    return is_generator or (
        inspect.ismodule(value) and value.__name__ in ("random", "numpy.random")
    )


def _is_from_library(value: Any) -> bool:
    home = getattr(value, "__module__", None) or type(value).__module__
    is_callable = callable(value) and not inspect.ismodule(value)
    is_intrinsic = type(value).__module__.startswith("numba.") and not hasattr(value, "py_func")
    return is_intrinsic or (is_callable and home.partition(".")[0] in _LIBRARIES)


def _is_known_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException | tuple)
