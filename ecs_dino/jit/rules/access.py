"""How a game's compiled function reaches its parameters. This describes it; `views` builds it."""

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np

from ecs_dino.jit.records import Array, Record

NOTIFY, DESPAWN = 1, 2  # Bits of `Run.marks`.
RANDOM_WORDS = 624
CAUSE_MARKS = "«»"  # Around our own words, to find them again in numba's long message.


class Run(Record):
    """What the loop over entities shares with the code that it calls."""

    at: int  # Which entity of the list it has reached.
    entity: int
    marks: int  # What Python must do for that entity afterwards.
    marked: int  # How many entities have had marks.
    refused: float  # The value that a field would not take.
    dt: float
    time: float
    steps: int
    random: Annotated[Array, (np.uint32, RANDOM_WORDS + 1)]  # The words, and the next one's index.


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
    """

    name: str
    attributes: dict[str, Access] = field(default_factory=dict)
    methods: dict[str, Callable[..., Any]] = field(default_factory=dict)
    known: tuple[str, ...] = ()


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
