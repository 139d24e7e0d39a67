"""Hands numba a function and all that it uses, and notes what the result depends on."""

import builtins
import dis
import enum
import functools
import hashlib
import inspect
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.rules.access import CannotCompile, enum_codes, whole_twin
from ecs_dino.jit.rules.as_python import STAND_INS

_LIBRARIES = "builtins", "cmath", "math", "numpy", "operator", "_operator"
_ATOMS = bool, int, float, complex, str, type(None), np.generic
_ATTRIBUTE_LOADS = "LOAD_ATTR", "LOAD_METHOD"
_LARGEST_GLOBAL = 1 << 16  # Bytes of an array. Each step compares it with what was compiled.
_UNSEEDED = "is not seeded by the world; take `world: World`, and draw from world.random"
_UNSET = object()
_UNSUPPORTED = {
    "IMPORT_NAME": "an import; put that at the top of the file",
    "PUSH_EXC_INFO": "a `try` or a `with`",
    **dict.fromkeys(("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC"), "an f-string"),
    "BUILD_SET": "a set; use a tuple",
    "YIELD_VALUE": "a generator; write that as a loop",
    **dict.fromkeys(("BUILD_MAP", "BUILD_CONST_KEY_MAP"), "a dict"),
    **dict.fromkeys(
        ("MATCH_SEQUENCE", "MATCH_CLASS", "MATCH_MAPPING"), "a `case` that is no value"
    ),
}
_Uses = dict[str, "_Uses"]  # The attributes that are read of a value, and those of each of them.


def instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    """Those of the functions and comprehensions inside it too."""
    yield from (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from instructions(constant)


class Checked(Helper):
    """As a kernel's helper, but a bad index or a division by 0 raises, as in Python."""


class Translation:
    """numba builds a global's value into the code, so a change to one needs a new translation.

    Attributes:
        read: The names of all the attributes that the functions read.
        written: And of those that they set.
        files: Those of the game's functions.
        modules: Those of ours.
        exceptions: The classes of the game's own that they name.
    """

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.files: set[str] = set()
        self.modules: set[str] = set()
        self.exceptions: list[type] = []
        self._digest = hashlib.sha256()
        self._functions: dict[Any, Any] = {}
        self._unfinished: list[Any] = []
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

    def place_of(self, number: int, offset: int) -> tuple[str, int]:
        """The file and the line of an `OutOfRange`."""
        code = list(self._functions)[number].__code__
        return code.co_filename, code.co_firstlineno + offset

    def function(self, function: Any) -> Any:
        """The compiled twin of a Python function."""
        if function in self._unfinished:
            raise CannotCompile(f"{function.__name__} calls itself; write that as a loop")
        if function not in self._functions:
            self._unfinished.append(function)
            self._functions[function] = self._translated(function)
            self._unfinished.pop()
        self.note(list(self._functions).index(function))
        return self._functions[function]

    def _translated(self, function: Any) -> Any:
        code, scope = function.__code__, {"__name__": __name__}
        # Ours are many, never change, and check what they need to.
        is_games = not (function.__module__ or "").startswith("ecs_dino.")
        cells = tuple(types.CellType() for _ in code.co_freevars)
        outer = list(self._outer_names(code).items())
        if is_games:
            self._note_code(code, code.co_firstlineno)
            self.files.add(code.co_filename)
            self.watch(function.__name__, lambda: function.__code__)
        else:  # Not by its bytecode, since one prebuilt library serves every Python.
            self.note(function.__module__, code.co_qualname, code.co_firstlineno)
            self.modules.add(function.__module__)
            outer.sort()
        for name, (line, uses) in outer:
            if name in code.co_freevars:
                place = code.co_freevars.index(name)
                current = functools.partial(_contents, function.__closure__[place])
            else:
                current = functools.partial(_global, function.__globals__, name)
            try:
                if current() is _UNSET:
                    raise CannotCompile(f"{name} is not defined")
                value = self._watch(name, current, uses, is_games)
            except CannotCompile as error:
                error.file, error.line = error.file or code.co_filename, error.line or line
                raise
            if name in code.co_freevars:
                cells[place].cell_contents = value
            else:
                scope[name] = value
        defaults = self._value("a default", function.__defaults__, {}, is_games)
        # `x in {1, 2}` keeps its set among the constants.
        constants = tuple(
            tuple(sorted(c, key=repr)) if type(c) is frozenset else c for c in code.co_consts
        )
        twin = types.FunctionType(code.replace(co_consts=constants), scope, None, defaults, cells)
        # `passes` reads these. The number names the function in an `OutOfRange`.
        vars(twin).update(
            number=len(self._functions), is_games=is_games, exceptions=self.exceptions
        )
        return Checked(twin, is_inlined=True)

    def watch(self, name: str, current: Callable[[], Any]) -> None:
        self._watched.append((name, current, current()))

    def _note_code(self, code: types.CodeType, first_line: int) -> None:
        self.note(code.co_code, code.co_names, code.co_varnames, code.co_argcount)
        self.note([line and line - first_line for _, _, line in code.co_lines()])
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._note_code(constant, first_line)
            else:
                self.note(sorted(map(repr, constant)) if type(constant) is frozenset else constant)

    def _outer_names(self, code: types.CodeType) -> dict[str, tuple[int, _Uses]]:
        """Each global or enclosing name, with the line of its first use."""
        if code.co_kwonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            cause = f"{code.co_name} has a * or a ** among its parameters"
            raise CannotCompile(cause, code.co_filename, code.co_firstlineno)
        found: dict[str, tuple[int, _Uses]] = {}
        chain: _Uses | None = None
        line = code.co_firstlineno
        for each in instructions(code):
            line = (each.positions and each.positions.lineno) or line
            is_outer = each.opname.endswith("_GLOBAL") or (
                each.opname.endswith("_DEREF") and each.argval in code.co_freevars
            )
            if each.opname in _UNSUPPORTED:
                raise CannotCompile(f"it has {_UNSUPPORTED[each.opname]}", code.co_filename, line)
            if is_outer and not each.opname.startswith("LOAD"):
                cause = f"it sets {each.argval}, which is outside it; keep that in a resource"
                raise CannotCompile(cause, code.co_filename, line)
            if each.opname in _ATTRIBUTE_LOADS:
                self.read.add(each.argval)
                chain = None if chain is None else chain.setdefault(each.argval, {})
            else:
                self.written |= {each.argval} if each.opname == "STORE_ATTR" else set()
                chain = found.setdefault(each.argval, (line, {}))[1] if is_outer else None
        return found

    def _watch(self, name: str, current: Callable[[], Any], uses: _Uses, is_games: bool) -> Any:
        value = current()
        # A property may make a new object every time.
        if is_games and not _is_from_library(value) and current() is value:
            self.watch(name, current)
        self.note(name)
        return self._value(name, value, uses, is_games)

    def _value(self, name: str, value: Any, uses: _Uses, is_games: bool) -> Any:
        if _is_unseeded(value):
            raise CannotCompile(f"{name} {_UNSEEDED}")
        if is_games and _is_from_library(value) and value in STAND_INS:
            return self.function(STAND_INS[value])
        if isinstance(value, enum.IntFlag):  # To numba, and so to us, these are plain ints.
            return self._value(name, int(value), {}, False)
        if isinstance(value, enum.Enum):
            return self._value(name, type(value), {}, False)[value.name]
        if (
            isinstance(value, type)
            and issubclass(value, enum.Enum)
            and not issubclass(value, enum.IntFlag)
        ):
            self.note_kind(value)
            return whole_twin(value)
        if isinstance(value, _ATOMS):
            self.note(value)
            return value
        if isinstance(value, tuple):
            items = [self._value(name, item, {}, is_games) for item in value]
            self.note(len(items), getattr(value, "_fields", ()))
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        if isinstance(value, np.ndarray):
            return self._array(name, value)
        if _is_from_library(value) or _is_known_class(value):
            if getattr(value, "_field_defaults", None):
                raise CannotCompile(f"the NamedTuple {name} has defaults")
            if value is print:
                raise CannotCompile("it cannot print")
            if is_games and not _is_from_library(value) and issubclass(value, BaseException):
                self.exceptions.append(value)
            self.note(getattr(value, "__name__", ""), getattr(value, "_fields", ()))
            return value
        # numba's `njit` and our `@system` each wrap a plain function.
        function = getattr(value, "py_func", None) or getattr(type(value), "_function", value)
        if inspect.isfunction(function):
            return self.function(function)
        if not uses and isinstance(value, type):
            raise CannotCompile(f"it cannot make objects, such as this {name}")
        if not uses or isinstance(value, list | dict | set | types.MethodType):
            raise CannotCompile(
                f"{name} is a {type(value).__name__}; it can use numbers, tuples, enums, numpy "
                "arrays and plain functions"
            )
        namespace = types.ModuleType(name)  # All that numba looks into.
        for attribute, further in sorted(uses.items()):
            current = functools.partial(getattr, value, attribute, _UNSET)
            if current() is not _UNSET:
                found = self._watch(f"{name}.{attribute}", current, further, is_games)
                setattr(namespace, attribute, found)
        return namespace

    def _array(self, name: str, array: Any) -> Any:
        if array.nbytes > _LARGEST_GLOBAL:
            raise CannotCompile(f"the global array {name} is over 64 kB; put it in a resource")
        self._arrays.append((name, array, array.tobytes()))
        self.note(array.dtype, array.shape, array.tobytes())
        return array.copy()


def _global(names: dict[str, Any], name: str) -> Any:
    return names[name] if name in names else vars(builtins).get(name, _UNSET)


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSET


def _is_unseeded(value: Any) -> bool:
    """Whether it is a module or a generator of random numbers, or a method of one."""
    if inspect.ismodule(value):
        home = value.__name__
    else:
        home = type(getattr(value, "__self__", value)).__module__
    return home == "random" or home.startswith("numpy.random")


def _is_from_library(value: Any) -> bool:
    home = getattr(value, "__module__", None) or type(value).__module__
    is_ufunc = type(value) is np.ufunc
    return is_ufunc or (
        callable(value) and not hasattr(value, "nin") and home.partition(".")[0] in _LIBRARIES
    )


def _is_known_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException | tuple)
