"""Hands numba a function and all that it uses, and notes what the result depends on."""

import builtins
import dis
import enum
import functools
import hashlib
import inspect
import operator
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ecs_dino.jit.deferred import finish_import
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.signatures import ArrayKind, described
from ecs_dino.jit.user_code.access import (
    CannotCompile,
    Primitive,
    Reference,
    enum_codes,
    whole_twin,
)
from ecs_dino.jit.user_code.as_python import STAND_INS
from ecs_dino.jit.user_code.uncompiled import is_uncompiled, stub_for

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

    A *checked* function is a system, or one that a system names. The others are those through
    which the engine gives it fields and queries: they never change, and make their own checks.

    Attributes:
        read: The names of all the attributes that the checked functions read.
        written: And of those that they set.
        files: Those of the checked functions.
        checked_modules: Likewise.
        modules: Those of the others.
        exceptions: The classes of the game's own that they name.
        references: By number, what they may hand to Python. The first is None.
        getters: Each returns a value that is built into the code.
        arrays: Those that are built in, each with its name and its bytes.
        named: By name, the enums and named tuples that they may hand to Python.
    """

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.files: set[str] = set()
        self.checked_modules: set[str] = set()
        self.modules: set[str] = set()
        self.exceptions: list[type] = []
        self.references = [Reference(0, None)]
        self.named: dict[str, type] = {}
        # The first has the checked functions' bytecode, and the second where they are.
        self._digest, self._portable_digest = hashlib.sha256(), hashlib.sha256()
        self._functions: dict[Any, Any] = {}
        self._unfinished: list[Any] = []
        self._watched_names: list[str] = []
        self.getters: list[Callable[[], Any]] = []
        self._watched_values: list[Any] = []
        self.arrays: list[tuple[str, Any, bytes]] = []

    def note(self, *facts: object) -> None:
        self._digest.update(_encoded(facts))
        self._portable_digest.update(_encoded(facts))

    def note_layout(self, *dtypes: Any) -> None:
        self.note(*(described(ArrayKind(dtype, 1)) for dtype in dtypes))

    def reference(self, value: Any) -> Reference:
        found = next((each for each in self.references if each.value is value), None)
        if found is None:
            self.references.append(found := Reference(len(self.references), value))
        self.note("reference", found.number)
        return found

    def _name(self, kind: type) -> None:
        if self.named.setdefault(kind.__name__, kind) is not kind:
            self.named[kind.__name__] = type(None)  # Python could not tell which is meant.

    def note_kind(self, kind: Any) -> None:
        is_enum = isinstance(kind, type) and issubclass(kind, enum.Enum)
        if is_enum:
            self._name(kind)
        self.note(
            [(each.name, code) for each, code in enum_codes(kind).items()] if is_enum else kind
        )

    @property
    def key(self) -> str:
        return self._digest.hexdigest()[:20]

    @property
    def portable_key(self) -> str:
        return self._portable_digest.hexdigest()[:20]

    def what_changed(self) -> str | None:
        if not all(map(operator.is_, map(operator.call, self.getters), self._watched_values)):
            watched = zip(self._watched_names, self.getters, self._watched_values, strict=True)
            return next(name for name, current, value in watched if current() is not value)
        for name, array, data in self.arrays:
            if array.tobytes() != data:
                return name
        return None

    def place_of(self, number: int, offset: int) -> tuple[str, int]:
        """The file and the line of an `OutOfRange`."""
        code = list(self._functions)[number].__code__
        return code.co_filename, code.co_firstlineno + offset

    def function(self, function: Any, *, is_checked: bool = True) -> Any:
        """The compiled twin of a Python function."""
        if is_uncompiled(function):
            function, is_checked = stub_for(function), False
        if function in self._unfinished:
            raise CannotCompile(f"{function.__name__} calls itself; write that as a loop")
        if function not in self._functions:
            self._unfinished.append(function)
            self._functions[function] = self._translated(function, is_checked)
            self._unfinished.pop()
        self.note(list(self._functions).index(function))
        return self._functions[function]

    def _translated(self, function: Any, is_checked: bool) -> Any:
        code, scope = function.__code__, {"__name__": __name__}
        cells = tuple(types.CellType() for _ in code.co_freevars)
        outer = sorted(self._outer_names(code, is_checked).items())
        place = function.__module__, code.co_qualname, code.co_firstlineno
        if is_checked:
            self._note_code(code, code.co_firstlineno)
            self._portable_digest.update(_encoded(place))
            self.files.add(code.co_filename)
            self.checked_modules.add(function.__module__ or "")
            if not (function.__module__ or "").startswith("ecs_dino."):  # A game's may be reloaded.
                self.watch(function.__name__, functools.partial(getattr, function, "__code__"))
        else:
            self.note(*place, getattr(function, "source", ""))
            self.modules.add(function.__module__)
        for name, (line, uses) in outer:
            if name in code.co_freevars:
                index = code.co_freevars.index(name)
                current = functools.partial(_contents, function.__closure__[index])
            elif name in function.__globals__:  # The fast twin of what follows.
                finish_import(function.__globals__, name)
                current = functools.partial(function.__globals__.get, name, _UNSET)
            else:
                current = functools.partial(_global, function.__globals__, name)
            try:
                if current() is _UNSET:
                    raise CannotCompile(f"{name} is not defined")
                value = self._watch(name, current, uses, is_checked)
            except CannotCompile as error:
                error.file, error.line = error.file or code.co_filename, error.line or line
                raise
            if name in code.co_freevars:
                cells[index].cell_contents = value
            else:
                scope[name] = value
        defaults = self._value("a default", function.__defaults__, {}, is_checked)
        # `x in {1, 2}` keeps its set among the constants.
        constants = tuple(
            tuple(sorted(c, key=repr)) if type(c) is frozenset else c for c in code.co_consts
        )
        twin = types.FunctionType(code.replace(co_consts=constants), scope, None, defaults, cells)
        # `passes` reads these. The number names the function in an `OutOfRange`.
        vars(twin).update(
            number=len(self._functions), is_checked=is_checked, exceptions=self.exceptions
        )
        return Checked(twin, is_inlined=True)

    def watch(self, name: str, current: Callable[[], Any]) -> None:
        self._watched_names.append(name)
        self.getters.append(current)
        self._watched_values.append(current())

    def _note_code(self, code: types.CodeType, first_line: int) -> None:
        lines = [line and line - first_line for _, _, line in code.co_lines()]
        facts = [code.co_code, code.co_names, code.co_varnames, code.co_argcount, lines]
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._note_code(constant, first_line)
            else:
                facts += [sorted(map(repr, constant)) if type(constant) is frozenset else constant]
        self._digest.update(_encoded(facts))

    def _outer_names(self, code: types.CodeType, is_checked: bool) -> dict[str, tuple[int, _Uses]]:
        """Each global or enclosing name, with the line of its first use."""
        if code.co_kwonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            cause = f"{code.co_name} has a * or a ** among its parameters"
            raise CannotCompile(cause, code.co_filename, code.co_firstlineno)
        found: dict[str, tuple[int, _Uses]] = {}
        chain: _Uses | None = None
        line = code.co_firstlineno
        read, written = (self.read, self.written) if is_checked else (set(), set())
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
                read.add(each.argval)
                chain = None if chain is None else chain.setdefault(each.argval, {})
            else:
                written |= {each.argval} if each.opname == "STORE_ATTR" else set()
                chain = found.setdefault(each.argval, (line, {}))[1] if is_outer else None
        return found

    def _watch(self, name: str, current: Callable[[], Any], uses: _Uses, is_checked: bool) -> Any:
        value = current()
        # A property may make a new object every time.
        if is_checked and not _is_from_library(value) and current() is value:
            self.watch(name, current)
        self.note(name)
        return self._value(name, value, uses, is_checked)

    def _value(self, name: str, value: Any, uses: _Uses, is_checked: bool) -> Any:
        if _is_unseeded(value):
            raise CannotCompile(f"{name} {_UNSEEDED}")
        if is_checked and _is_from_library(value) and value in STAND_INS:
            return self.function(STAND_INS[value], is_checked=False)
        if isinstance(value, Primitive):
            self.note(value.name)
            self.note_layout(*value.settings)
            return value
        if isinstance(value, Reference):
            return self.reference(value.value)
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
            items = [self._value(name, item, {}, is_checked) for item in value]
            self.note(len(items), getattr(value, "_fields", ()))
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        if isinstance(value, np.ndarray):
            return self._array(name, value)
        if _is_from_library(value) or _is_known_class(value):
            if getattr(value, "_field_defaults", None):
                raise CannotCompile(f"the NamedTuple {name} has defaults")
            if value is print:
                raise CannotCompile("it cannot print")
            if is_checked and not _is_from_library(value) and issubclass(value, BaseException):
                self.exceptions.append(value)
            if isinstance(value, type) and issubclass(value, tuple):
                self._name(value)
            self.note(getattr(value, "__name__", ""), getattr(value, "_fields", ()))
            return value
        # numba's `njit` and our `@system` each wrap a plain function.
        function = getattr(value, "py_func", None) or getattr(type(value), "_function", value)
        if inspect.isfunction(function):
            return self.function(function, is_checked=is_checked and not isinstance(value, Helper))
        is_constant = isinstance(value, type) or hasattr(value, "_never_changes")
        if is_constant and not uses:
            return self.reference(value)
        if not uses or isinstance(value, list | dict | set | types.MethodType):
            raise CannotCompile(
                f"{name} is a {type(value).__name__}; it can use numbers, tuples, enums, numpy "
                "arrays and plain functions"
            )
        namespace = types.ModuleType(name)  # All that numba looks into.
        for attribute, further in sorted(uses.items()):
            current = functools.partial(getattr, value, attribute, _UNSET)
            if current() is not _UNSET:
                found = self._watch(f"{name}.{attribute}", current, further, is_checked)
                setattr(namespace, attribute, found)
        if is_constant:  # For a function that both reads `Enemy.LIMIT` and passes `Enemy`.
            vars(namespace)["__reference__"] = self.reference(value)
        return namespace

    def _array(self, name: str, array: Any) -> Any:
        if array.nbytes > _LARGEST_GLOBAL:
            raise CannotCompile(f"the global array {name} is over 64 kB; put it in a resource")
        self.arrays.append((name, array, array.tobytes()))
        self.note(array.dtype, array.shape, array.tobytes())
        return array.copy()


def _encoded(facts: object) -> bytes:
    return repr(facts).encode(errors="surrogatepass")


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
