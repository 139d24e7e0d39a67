"""The one description of state: for each class, what its values are made of.

Hashes, checksums, snapshots and saves all ask here, so they agree on what is data. A form takes a
value apart one level deep, and whoever asked goes on into the members.
"""

import base64
import collections
import enum
import functools
import hashlib
import inspect
import random
import sys
import types
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ecs_dino.ecs.resources import EngineResource, Shallow
from ecs_dino.ecs.stored import Stored
from ecs_dino.state import arrays, standard
from ecs_dino.state.attributes import attributes_of, blank, own_method, state_of, write_state

PLAIN = frozenset({type(None), bool, int, float, str, bytes})
LIST, SET, ALIAS = "[]", "{}", ""  # The brackets round a value's members in the hash's text.
Contents = list[Any] | dict[str, Any]  # The members, with their names if they are attributes.
_FROM_C = 1 << 8  # A flag of types that no class statement gives.
_SORTABLE = {int}, {str}, {float}, {int, float}


class Form:
    """By itself, that of a value which no restore changes.

    Attributes:
        is_constant: It holds nothing that a snapshot must look into.
        is_mutable: A restore writes into it, with `put`.
        is_opaque: Only its class can copy it, so a restore replaces it.
    """

    is_constant, is_mutable, is_opaque = True, False, False

    def __init__(self, kind: Any) -> None:
        self.kind, self.name = kind, kind.__qualname__

    def take(self, value: Any) -> Contents | None:
        """Its members as they are now, or None if it is a constant."""
        return None

    def put(self, value: Any, contents: Any) -> None:
        """Give it what `take` gave. That stays as it is."""

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        """Another, to `put` these into."""
        return blank(self.kind)

    def remade(self, value: Any, twin_of: Callable[[Any], Any]) -> Any:
        """If it is not mutable: with twins in place of its members."""
        return value

    def text(self, value: Any) -> str | None:
        """What stands for it in the hash, if its members do not."""
        return None

    def hashed(self, value: Any) -> tuple[str, Iterable[Any]]:
        """Its brackets and members in the hash. Games keep hashes, so these cannot change."""
        if isinstance(value, Mapping):
            return SET, value.items()
        if hasattr(self.kind, "__hashed__"):  # It keeps a cache, which saves may hold too.
            return ALIAS, [value.__hashed__()]
        recipe = value.__reduce_ex__(4)  # As for pickle, which refuses locks and files.
        if isinstance(recipe, str):
            return ALIAS, [_Verbatim(recipe)]
        return LIST, [list(part) if isinstance(part, Iterator) else part for part in recipe[1:]]

    def ordered(self, value: Any) -> Iterable[Any] | None:
        """Its members for the checksum, in one order in every process. None if there is none."""
        return None if (text := self.text(value)) is None else (text,)

    def entry(self, value: Any, writer: Any) -> list[Any]:
        """What a save has for it, unless it is of one of the game's or the engine's classes."""
        kind = self.kind
        cure = "If it is no more than its attributes, set `saved = True` on its class"
        raise TypeError(f"a {kind.__module__}.{kind.__qualname__} is not plain data. {cure}")


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


class Atom(Form):
    """A number or a string."""

    def text(self, value: Any) -> str:
        return repr(value)

    def entry(self, value: Any, writer: Any) -> list[Any]:
        if self.kind is bytes:
            return ["bytes", base64.b64encode(value).decode()]
        if self.kind in (float, complex):
            return [self.name, repr(value)]
        return super().entry(value, writer)


class Scalar(Form):
    def text(self, value: Any) -> str:
        return repr(value.item())

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return ["scalar", arrays.packed(np.asarray(value))]


class Member(Form):
    """Of an enum."""

    def text(self, value: Any) -> str:
        return f"{self.kind.__name__}.{value.name}"

    def entry(self, value: Any, writer: Any) -> list[Any]:
        member = value.value if isinstance(value, enum.Flag) else value.name
        return ["enum", writer.name(self.kind), member]


class Named(Form):
    """A class or a function."""

    def text(self, value: Any) -> str:
        return str(value.__qualname__)

    def entry(self, value: Any, writer: Any) -> list[Any]:
        if isinstance(value, type):
            return ["class", writer.name(value)]
        raise _function_refused(value)


class Method(Named):
    is_constant = False

    def take(self, value: Any) -> Contents:
        return [value.__self__]

    def remade(self, value: Any, twin_of: Callable[[Any], Any]) -> Any:
        return types.MethodType(value.__func__, twin_of(value.__self__))


class Outside(Form):
    """Presentation, or a part of the engine: the simulation may refer to it, and no more."""

    def text(self, value: Any) -> str:
        return f"<{self.kind.__name__}>"


class Made(Form):
    """One of the engine's that never changes, such as a shape. `_to_save` gives its parts."""

    def ordered(self, value: Any) -> Iterable[Any] | None:
        return value.__hashed__() if hasattr(value, "__hashed__") else None


class Standard(Form):
    """A path, a fraction, a date or the like."""

    def ordered(self, value: Any) -> Iterable[Any]:
        return standard.entry(value)[1:]

    def __init__(self, kind: Any) -> None:
        self.kind, self.name = kind, ""  # A Path's class has another name on Windows.

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return standard.entry(value)


class Opaque(Form):
    is_constant, is_opaque = False, True

    def entry(self, value: Any, writer: Any) -> list[Any]:
        if self.kind is bytearray:
            return ["bytearray", base64.b64encode(value).decode()]
        if isinstance(value, functools.partial):
            raise _function_refused(value)
        return super().entry(value, writer)


class Copied(Opaque):
    """One of the game's that extends a number or a container, and is more than that."""

    def __init__(self, kind: Any, base: Form) -> None:
        super().__init__(kind)
        vars(self).update({n: getattr(base, n) for n in ("text", "hashed", "ordered", "entry")})


class Tuple(Form):
    is_constant, base, brackets = False, tuple, LIST

    def take(self, value: Any) -> Contents:
        return list(value)

    def remade(self, value: Any, twin_of: Callable[[Any], Any]) -> Any:
        members = list(map(twin_of, value))
        is_same = all(twin is member for twin, member in zip(members, value, strict=True))
        return value if is_same else self.base.__new__(self.kind, members)

    def hashed(self, value: Any) -> tuple[str, Iterable[Any]]:
        return self.brackets, value

    def ordered(self, value: Any) -> Iterable[Any] | None:
        return value if self.brackets == LIST else _sorted(value)

    def entry(self, value: Any, writer: Any) -> list[Any]:
        if self.kind is not self.base:
            return super().entry(value, writer)
        return [self.name, [*map(writer.value, value)]]


class FrozenSet(Tuple):
    base, brackets = frozenset, SET  # type: ignore[assignment]


class List(Tuple):
    is_mutable, base = True, list  # type: ignore[assignment]

    def put(self, value: Any, contents: Any) -> None:
        list.__setitem__(value, slice(None), contents)

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        return self.base.__new__(self.kind)


class Set(List):
    base, brackets = set, SET  # type: ignore[assignment]

    def put(self, value: Any, contents: Any) -> None:
        if list(value) == contents:
            return
        set.clear(value)
        set.update(value, contents)
        if list(value) != contents:
            warnings.warn(
                f"A set of {type(contents[0]).__name__} has come back in another order, since a "
                "set's order follows its history. If a system loops over it, the game will not "
                "play as it did: loop over sorted(...), or keep a dict or a list.",
                stacklevel=1,
            )


class Deque(List):
    base = collections.deque  # type: ignore[assignment]
    hashed = Form.hashed

    def take(self, value: Any) -> Contents:
        return [value.maxlen, *value]

    def put(self, value: Any, contents: Any) -> None:
        collections.deque.__init__(value, contents[1:], contents[0])

    def ordered(self, value: Any) -> Iterable[Any]:
        return self.take(value)

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return [*super().entry(value, writer), value.maxlen]


class Dict(List):
    base, hashed = dict, Form.hashed  # type: ignore[assignment]

    def take(self, value: Any) -> Contents:
        base: Any = collections.OrderedDict if isinstance(value, collections.OrderedDict) else dict
        factory = value.default_factory if isinstance(value, collections.defaultdict) else None
        return [factory, *base.keys(value), *base.values(value)]

    def put(self, value: Any, contents: Any) -> None:
        base: Any = collections.OrderedDict if isinstance(value, collections.OrderedDict) else dict
        middle = len(contents) // 2 + 1
        base.clear(value)
        base.update(value, zip(contents[1:middle], contents[middle:]))  # noqa: B905
        if isinstance(value, collections.defaultdict):
            value.default_factory = contents[0]

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        bases = collections.OrderedDict, collections.defaultdict, dict
        base: Any = next(each for each in bases if issubclass(self.kind, each))
        return base.__new__(self.kind)

    def ordered(self, value: Any) -> Iterable[Any] | None:
        keys = _sorted(value)
        return None if keys is None else [*keys, *map(value.__getitem__, keys)]

    def entry(self, value: Any, writer: Any) -> list[Any]:
        if self.kind is collections.defaultdict:
            return [self.name, writer.pairs(value), writer.value(value.default_factory)]
        if self.kind in (collections.Counter, collections.OrderedDict):
            return [self.name, writer.pairs(value)]
        if self.kind in (dict, Shallow):
            return ["dict", writer.pairs(value)]
        return Form.entry(self, value, writer)


class Object(Form):
    """An instance of a class that is written in Python, and whose state is its `__dict__`."""

    is_constant, is_mutable = False, True

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self._has_cache = hasattr(kind, "__hashed__")
        self._columns = kind._layout.names if issubclass(kind, Stored) else ()
        self._sorted_names: dict[Any, list[Any]] = {}

    def take(self, value: Any) -> Contents:
        attributes: dict[str, Any] = value.__dict__.copy()
        return attributes

    def put(self, value: Any, contents: Any) -> None:
        (held := value.__dict__).update(contents)
        if len(held) != len(contents):
            for name in held.keys() - contents.keys():
                del held[name]

    def hashed(self, value: Any) -> tuple[str, Iterable[Any]]:
        if not isinstance(value, Stored):
            return super().hashed(value)
        state = getattr(value, "__hashed__", value.__getstate__)()
        return FORMS[type(state)].hashed(state)

    def ordered(self, value: Any) -> Iterable[Any]:
        state = value.__hashed__() if self._has_cache else self.state(value)
        if type(state) is not dict:
            return (state,)
        is_bound = self._columns and value._slot is not None  # Then its table is summed.
        key = bool(is_bound), *state
        if (names := self._sorted_names.get(key)) is None:
            if (names := _sorted(state.keys() - (self._columns if is_bound else ()))) is None:
                return (state,)
            self._sorted_names = {key: names}  # Most of a class have the same.
        return [*names, *map(state.__getitem__, names)]

    def state(self, value: Any) -> Any:
        return value.__dict__


class Slotted(Object):
    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        members = (each for base in kind.__mro__ for each in vars(base).values())
        self._slots = {each.__name__: each for each in members if inspect.ismemberdescriptor(each)}

    def take(self, value: Any) -> Contents:
        return attributes_of(value)

    state = take

    def put(self, value: Any, contents: Any) -> None:
        if hasattr(value, "__dict__"):
            super().put(value, {n: each for n, each in contents.items() if n not in self._slots})
        for name, slot in self._slots.items():
            if name in contents:
                slot.__set__(value, contents[name])
            elif hasattr(value, name):
                slot.__delete__(value)


class Stateful(Object):
    """It has a `__getstate__` or a `__setstate__` of its own."""

    def take(self, value: Any) -> Contents:
        state = state_of(value)
        return [dict(state) if state is getattr(value, "__dict__", {}) else state]

    def put(self, value: Any, contents: Any) -> None:
        if contents[0] is not None:
            write_state(value, contents[0])

    def forget_caches(self, value: Any) -> None:
        """What it leaves out goes back to its class's default, as in a copy."""
        for name in [name for name in getattr(value, "__dict__", ()) if hasattr(self.kind, name)]:
            del vars(value)[name]

    def state(self, value: Any) -> Any:
        return state_of(value)


class Extended(Form):
    """A container of a class that gives it attributes too."""

    is_constant, is_mutable = False, True

    def __init__(self, kind: Any, container: Form) -> None:
        super().__init__(kind)
        self._container: Any = container

    def take(self, value: Any) -> Contents:
        return [*self._container.take(value), state_of(value)]

    def put(self, value: Any, contents: Any) -> None:
        self._container.put(value, contents[:-1])
        write_state(value, contents[-1])

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        return self._container.blank(contents, blocks)

    def hashed(self, value: Any) -> Any:
        return self._container.hashed(value)

    def ordered(self, value: Any) -> Any:
        return self._container.ordered(value)

    def entry(self, value: Any, writer: Any) -> Any:
        return self._container.entry(value, writer)


class Array(Form):
    """Arrays that share memory go on sharing it."""

    is_constant, is_mutable = False, True

    def take(self, value: Any) -> Contents | None:
        if value.dtype.hasobject:
            return [None, value.dtype, value.shape, *value.reshape(-1).tolist()]
        if (place := arrays.place_of(value)) is None:
            return None
        return [place, value.dtype, value.shape, value.tobytes()]

    def put(self, value: Any, contents: Any) -> None:
        place, dtype, shape, *members = contents
        if place is None:
            value[...] = np.fromiter(members, dtype, len(members)).reshape(shape)
        elif value.flags.writeable or value.flags.owndata:
            value.flags.writeable = True
            if value.shape != shape:
                value.resize(shape, refcheck=False)
            value[...], value.flags.writeable = (
                np.ndarray(shape, dtype, members[0]),
                place.is_writable,
            )

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        place, dtype, shape, *members = contents
        if place is None:
            return np.empty(shape, dtype)
        return arrays.placed(np.ndarray(shape, dtype, members[0]), place, blocks)

    def hashed(self, value: Any) -> tuple[str, Iterable[Any]]:
        if value.dtype.kind not in "biufc":
            return ALIAS, [value.tolist()]
        digest = hashlib.sha256(value.tobytes()).hexdigest()
        return ALIAS, [_Verbatim(f"{value.dtype.str}{value.shape}{digest}")]

    def ordered(self, value: Any) -> Iterable[Any]:
        if value.dtype.kind not in "biufc":
            return (value.tolist(),)
        return value.dtype.str, value.shape, value.tobytes()

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return ["array", writer.array(value)]


class OtherArray(Opaque):
    """A subclass, or one row of a structured array."""

    hashed, ordered = Array.hashed, Array.ordered

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return (Scalar if isinstance(value, np.void) else Form).entry(self, value, writer)


class Random(Form):
    is_constant, is_mutable = False, True

    def take(self, value: Any) -> Contents:
        return [value.getstate()]

    def put(self, value: Any, contents: Any) -> None:
        value.setstate(contents[0])

    def blank(self, contents: Any, blocks: arrays.Blocks) -> Any:
        return random.Random(0)

    ordered = take

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return ["random", writer.value(value.getstate())]


class Generator(Opaque):
    """numpy's."""

    def ordered(self, value: Any) -> Iterable[Any]:
        bits = value.bit_generator
        return bits.state, getattr(bits.seed_seq, "state", None)  # The second is for `spawn`.

    def entry(self, value: Any, writer: Any) -> list[Any]:
        return ["generator", *map(writer.value, self.ordered(value))]


def _function_refused(value: Any) -> TypeError:
    return TypeError(
        f"{getattr(value, '__name__', 'it')} is a function; hold a name or an enum in its place, "
        "or an instance of a dataclass with __call__"
    )


def _sorted(values: Any) -> list[Any] | None:
    """Only what sorts alike in every process."""
    kinds = set(map(type, values))
    if kinds == {tuple}:
        kinds = {type(each) for value in values for each in value}
    return sorted(values) if not kinds or kinds in _SORTABLE else None


def is_presentation(part: Any) -> bool:
    return getattr(type(part), "presentation", False) is True


def _describe(kind: Any) -> Form:
    functions = type, types.FunctionType, types.BuiltinFunctionType
    simple: list[tuple[Any, Any]] = [
        (enum.Enum, Member),
        (np.void, OtherArray),
        (np.generic, Scalar),
        ((int, float, complex, str, bytes, type(None)), Atom),
        (functions, Named),
        (types.MethodType, Method),
        (object if getattr(kind, "presentation", False) is True else EngineResource, Outside),
        ((np.dtype, arrays.Place), Form),
        (np.ndarray, Array if kind is np.ndarray else OtherArray),
        (tuple, Tuple),
        (frozenset, FrozenSet),
    ]
    for bases, form in simple:
        if issubclass(kind, bases):
            has_attributes = form in (Atom, Tuple, FrozenSet) and kind.__dictoffset__
            return Copied(kind, form(kind)) if has_attributes else form(kind)
    for container in (List, Set, Deque, Dict):
        if issubclass(kind, container.base):
            if hasattr(kind, "__deepcopy__"):
                return Copied(kind, container(kind))
            return container(kind) if kind.__flags__ & _FROM_C else Extended(kind, container(kind))
    return _form_of_instances(kind)(kind)


def _form_of_instances(kind: Any) -> type[Form]:
    if hasattr(kind, "_to_save"):
        return Made
    if standard.knows(kind):
        return Standard
    if kind is random.Random:
        return Random
    if "numpy.random" in sys.modules and kind is np.random.Generator:
        return Generator
    ways = "__reduce_ex__", "__reduce__", "__deepcopy__"
    is_in_place = issubclass(kind, Stored) or hasattr(kind, "process")  # Whatever it says.
    copies_itself = not is_in_place and any(own_method(kind, name) for name in ways)
    is_python = not any(base.__flags__ & _FROM_C for base in kind.__mro__[:-1])
    if copies_itself or not is_python or kind.__new__ not in (object.__new__, Stored.__new__):
        return Opaque
    getter = own_method(kind, "__getstate__")
    if getter not in (None, Stored.__getstate__) or own_method(kind, "__setstate__"):
        return Stateful
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__ if base is not Stored)
    return Slotted if has_slots or not kind.__dictoffset__ else Object


class _Forms(dict[type, Form]):
    """Attributes:
    constant: The classes, of those met so far, whose form `is_constant`.
    """

    def __init__(self) -> None:
        self.constant = set(PLAIN)

    def __missing__(self, kind: type) -> Form:
        form = self[kind] = _describe(kind)
        if form.is_constant:
            self.constant.add(kind)
        return form


FORMS = _Forms()


def is_constant(value: Any) -> bool:
    kind = type(value)
    return all(map(is_constant, value)) if kind is tuple else FORMS[kind].is_constant


def not_data(owner: str, error: Exception) -> TypeError:
    FORMS.clear()  # The game may now mend the class.
    return TypeError(
        f"{owner} holds something that is not plain data ({error}). Give its class __getstate__ "
        "and __setstate__, or set `presentation = True` on it to leave it out of the simulation."
    )
