"""How a game's compiled function reaches its parameters. This describes it; `views` builds it."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np

from ecs_dino.jit.records import Array, Record

MOST_RESULTS = 16  # Numbers that an `@uncompiled` method may return.
SEVERAL = -1  # In place of an entity.
RANDOM_WORDS = 624
IS_INT = "{} is an int"  # The attribute that says so, of one that may hold an int or a float.
CAUSE_MARKS = "«»"  # Around our own words, to find them again in numba's long message.


class Run(Record):
    """What the loop over entities shares with the code that it calls."""

    at: int  # Which entity of the list it has reached.
    refused: float  # The value that a field would not take.
    dt: float
    time: float
    steps: int
    # Addresses: of `python_api()`, of the Python object that serves this run, of its rows of
    # `Lookup`, and of what the queries keep.
    api: int
    host: int
    lookups: int
    queries: int
    moved: int  # The entity whose Position was set since the last query; or 0, or SEVERAL.
    fresh_trees: int  # The box trees that are up to date, but for `moved`.
    list_end: int  # How much room this entity's lists have taken.
    float_results: Annotated[Array, (np.float64, MOST_RESULTS)]
    int_results: Annotated[Array, (np.int64, MOST_RESULTS)]
    random: Annotated[Array, (np.uint32, RANDOM_WORDS + 1)]  # The words, and the next one's index.


class Primitive:
    """A function that exists only in compiled code. `primitives` writes each, by its name."""

    def __init__(self, name: str, *settings: Any) -> None:
        self.name, self.settings = name, settings

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.name}.")


# (run, address of an object, name of its method, tuple of arguments). Gives an int, or 0 for None.
call_python = Primitive("call_python")
number_of = Primitive("number_of")  # (reference)
view_at = Primitive("view_at")  # (reference to a component's class, address of its row, run)
entity_list = Primitive("entity_list")  # (array): it acts as a list that cannot change.


def array_at(dtype: Any) -> Primitive:
    """Makes a function of an address and a length."""
    return Primitive("array_at", np.dtype(dtype))


@dataclass(eq=False)
class Reference:
    """A class or a constant object, which compiled code hands back to Python by its number.

    Attributes:
        spec: For a component's class, that of its views.
        dtype: And that of its rows.
    """

    number: int
    value: Any
    spec: "ViewSpec | None" = None
    dtype: Any = None


class Construction(NamedTuple):
    """A call of a class, which Python makes when it is handed this."""

    kind: Any
    arguments: tuple[Any, ...]
    names: tuple[str, ...]
    values: tuple[Any, ...]


class Attribute(NamedTuple):
    """An attribute that is an object, which Python reads when it is handed this."""

    owner: Any
    name: str


def assign_in_python(view: Any, name: str, value: Any) -> None:
    """For a write that has a check or a hook in Python."""
    call_python(view.run_, view.run_.host, "assign", (view, name, value))


class Refused(Exception):
    """Compiled code wrote a value that the field with this label does not accept."""


class OutOfRange(Exception):
    """A bad index. It has the function's number, and the line counted from its first."""


class Raised(Exception):
    """In place of a game's own exception. It has the number of its class, then its arguments."""


class CannotCompile(Exception):
    """Says where and why, in one short message."""

    def __init__(self, cause: str, file: str = "", line: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line


class Access(NamedTuple):
    """One attribute. Its functions take a view, which has `row_`, `run_` and `extras_`.

    Attributes:
        kind: What it holds: float, int, bool, tuple for three numbers, an enum class, or a
            `ViewSpec` for the same view under another name. None takes what `read` returns.
        refusal: Why there is no `read`, or no `write`.
    """

    kind: Any = None
    read: Callable[..., Any] | None = None
    write: Callable[..., Any] | None = None
    refusal: str = ""


@dataclass(eq=False)
class ViewSpec:
    """What compiled code sees in place of a component or a resource.

    Attributes:
        methods: The one named `_unpacked` gives the tuple that iterating over the view yields.
        known: Every name that the real thing has, to suggest for a misspelt one.
        source: How Python finds the real thing: the host's method, and a number for it.
    """

    name: str
    attributes: dict[str, Access] = field(default_factory=dict)
    methods: dict[str, Callable[..., Any]] = field(default_factory=dict)
    known: tuple[str, ...] = ()
    source: tuple[str, int] | None = None


def as_object(name: str) -> Access:
    """For an attribute such as a shape, which compiled code can only hand back to Python."""
    return Access(None, lambda view: Attribute(view, name), refusal=f"it cannot replace {name}")


def enum_codes(members: type[enum.Enum]) -> dict[Any, int]:
    """A member's value, or its place in the class if the values are not all whole numbers."""
    values = [member.value for member in members]
    are_whole = all(type(value) is int and abs(value) < 2**63 for value in values)
    return dict(zip(members, values if are_whole else range(len(values)), strict=True))


def enum_kind(kind: type) -> type:
    """An `Access.kind`. Compiled code takes an IntFlag as a plain int."""
    return int if issubclass(kind, enum.IntFlag) else kind


class Twin(enum.Enum):
    """Stands in for an enum whose values are not whole numbers."""


@functools.cache
def whole_twin(members: type[enum.Enum]) -> Any:
    """The class itself, or one whose values are the codes that its members have in a column."""
    codes = enum_codes(members)
    if all(member.value is code for member, code in codes.items()):
        return members
    named = {name: codes[member] for name, member in members.__members__.items()}
    return Twin(members.__name__, named)  # type: ignore[call-arg]
