"""Turns what a Writer wrote back into values. An entry is read only when something needs it."""

import base64
import enum
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ecs_dino.ecs.fields import Column
from ecs_dino.ecs.stored import Stored
from ecs_dino.files.packed import Unfit
from ecs_dino.state import standard
from ecs_dino.state.arrays import Blocks, Place, placed, unpacked
from ecs_dino.state.attributes import (
    attributes_of,
    blank,
    declared,
    has_own_state,
    set_up,
    write_state,
)
from ecs_dino.state.forms import FORMS
from ecs_dino.state.saves.classes import Classes, base_of, can_wait, own_name
from ecs_dino.state.saves.file import MAX_DEPTH, SAVE
from ecs_dino.state.saves.writer import KEPT

_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}
_BIT_GENERATORS = "PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"


def lacking(what: str, name: str) -> Unfit:
    return Unfit(
        f"it has the {what} {name}, which this game does not. If the game has dropped it, load "
        f"with dropped=[{name!r}]; if it has a new name, with renamed={{{name!r}: ...}}"
    )


class Reader:
    """Reads the values of one file, for one world.

    Attributes:
        made: The value of each entry so far.
        is_lenient: What no longer fits the game becomes None.
        component_of: Gives one that is stored in a crowd, from its entity and its class.
    """

    def __init__(
        self, entries: list[Any], classes: Classes, dropped: Collection[str],
        singletons: list[Any], systems: dict[str, Any],
    ) -> None:  # fmt: skip
        self.made: dict[int, Any] = {}
        self.is_lenient = False
        self.component_of: Callable[[int, Any], Any] = lambda entity, kind: None
        self._unfilled = deque[Callable[[], object]]()
        self._blocks: Blocks = {}
        self._entries, self._classes, self._dropped = entries, classes, dropped
        self._singletons, self._systems, self._depth = singletons, systems, 0

    def kind(self, name: str, what: str = "class") -> Any:
        """None if the game has dropped it."""
        kind = self._classes.find(name)
        if kind is None and own_name(name) not in self._dropped:
            raise lacking(what, own_name(name))
        return kind

    def data_kind(self, name: str) -> Any:
        kind = self.kind(name)
        if kind is not None and not self._classes.can_make(kind):
            raise Unfit(f"it has a {own_name(name)}, which is not a class that can be saved")
        return kind

    def system(self, name: str, is_needed: bool = True) -> Any:
        own, *number = name.split()
        name = " ".join([self._classes.renamed.get(own, own), *number])
        if is_needed and name not in self._systems and name.split()[0] not in self._dropped:
            raise lacking("system", name.split()[0])
        return self._systems.get(name)

    def value(self, data: Any, before: Any = None) -> Any:
        """`before` is what the world now has in the same place."""
        if type(data) is dict:
            if data["@"] in self.made:
                return self.made[data["@"]]
        elif type(data) is not list:
            return data
        if self._depth == 2 * MAX_DEPTH:
            raise Unfit(f"its values are nested more than the limit of {MAX_DEPTH} deep")
        self._depth += 1
        try:
            if type(data) is list:
                return tuple(map(self.value, data))
            return self.made.setdefault(data["@"], self._entry(data["@"], before))
        except Unfit:
            if not self.is_lenient:
                raise
            return None
        finally:
            self._depth -= 1
            if not self._depth and self._unfilled:
                self._fill_the_rest()

    def column(self, values: list[Any]) -> list[Any]:
        """The fast twin of `value`, for many."""
        return [*map(self.value, values)] if {dict, list} & set(map(type, values)) else values

    def _fill(self, made: Any, fill: Callable[[], object]) -> Any:
        """Past the limit of depth it waits its turn, so that a chain can have any length."""
        if self._depth >= MAX_DEPTH and can_wait(type(made)):
            self._unfilled.append(fill)
        else:
            fill()
        return made

    def _fill_the_rest(self) -> None:
        self._depth += 1
        try:
            while self._unfilled:
                self._unfilled.popleft()()
        finally:
            self._depth -= 1

    def _entry(self, number: int, before: Any) -> Any:
        made: Any
        match self._entries[number]:
            case ["object", name, state]:
                if (kind := self.data_kind(name)) is not None:
                    made = self.made[number] = blank(kind)  # First, since it may hold itself.
                    self._fill(made, lambda: write_state(made, self.state(kind, state, before)))
                return self.made.get(number)
            case ["extended", name, state, content]:
                return self._extended(self.data_kind(name), state, self.value(content))
            case ["namedtuple", name, fields]:
                kind = self.data_kind(name)
                return kind and tuple.__new__(kind, self._fields(kind, fields, {}).values())
            case ["made", name, fields]:
                kind = self.data_kind(name)
                return kind and kind._from_save(**{n: self.value(v) for n, v in fields.items()})
            case ["list" | "set" | "deque" as tag, items, *rest]:
                made = deque(maxlen=rest[0]) if tag == "deque" else [] if tag == "list" else set()
                self.made[number] = made
                put = FORMS[set].put if tag == "set" else type(made).extend
                return self._fill(made, lambda: put(made, [*map(self.value, items)]))
            case ["dict" | "Counter" | "OrderedDict" | "defaultdict" as tag, pairs, *rest]:
                made = _MAPPINGS[tag]() if tag in _MAPPINGS else defaultdict(self.value(rest[0]))
                self.made[number] = made
                return self._fill(made, lambda: self._fill_mapping(made, pairs, before))
            case entry:
                return self._simple(entry)

    def _fill_mapping(self, made: Any, pairs: list[Any], before: Any) -> None:
        now = before if isinstance(before, dict) else {}
        for key, value in pairs:
            key = self.value(key)
            made[key] = self._attribute(value, now.get(key))

    def _array(self, entry: dict[str, Any]) -> Any:
        if "place" not in entry:
            return unpacked(entry)
        place = Place(*entry["place"])
        if (
            sum(map(len, self._blocks.values())) + place.size * (place.block not in self._blocks)
            > SAVE.max_bytes
        ):
            raise Unfit(f"its arrays share more than the limit of {SAVE.max_bytes:,} bytes")
        return placed(unpacked(entry), place, self._blocks)

    def _simple(self, entry: Any) -> Any:
        match entry:
            case ["class", name]:
                return self.kind(name)
            case ["enum", name, member]:
                kind = self.kind(name)
                return None if kind is None else _member(kind, member)
            case ["fixture", number]:
                return self._singletons[number]
            case ["system", name]:
                return self.system(name)
            case ["frozenset", items]:
                return frozenset(map(self.value, items))
            case ["float" | "complex" as tag, text]:
                return float(text) if tag == "float" else complex(text)
            case ["bytes" | "bytearray" as tag, text]:
                return (bytes if tag == "bytes" else bytearray)(base64.b64decode(text))
            case ["standard", name, *arguments]:
                return standard.made(name, arguments)
            case ["component", entity, name]:
                return self.component_of(entity, self.kind(name))
            case ["range", start, stop, step]:
                return range(start, stop, step)
            case ["array" | "scalar" as tag, array]:
                return self._array(array) if tag == "array" else unpacked(array)[()]
            case ["random", state]:
                generator = random.Random(0)
                generator.setstate(self.value(state))
                return generator
            case ["generator", state, seeds]:
                state, seeds = self.value(state), self.value(seeds)
                names = {name: getattr(np.random, name) for name in _BIT_GENERATORS}
                sequence = np.random.SeedSequence(**seeds) if seeds else 0
                bits = names[state["bit_generator"]](sequence)
                bits.state = state
                return np.random.Generator(bits)
            case ["lost"]:
                return None
        raise ValueError(f"{entry!r:.60} is not a value")

    def _extended(self, kind: Any, state: Any, content: Any) -> Any:
        if kind is None:
            return None
        base = base_of(kind)
        made = base.__new__(kind, content)
        if base in (list, dict, set):
            base.__init__(made, content)
        write_state(made, self.state(kind, state, None))
        return made

    def state(self, kind: Any, data: dict[str, Any], before: Any, is_system: bool = False) -> Any:
        """What to write into an object of today's class."""
        if "state" in data:
            return self.value(data["state"])
        now = attributes_of(before) if type(before) is kind else {}
        saved, others = data["fields"], data.get("attributes", {})
        if has_own_state(kind):
            return {n: self._attribute(v, now.get(n)) for n, v in (saved | others).items()}
        added = {name: now[name] for name in now.keys() & set_up(kind)}
        state = self._fields(kind, others | saved, now, is_system)
        for name, value in (others if declared(kind) else saved | others).items():
            if name not in state:
                state[name] = self._attribute(value, now.get(name))
        state = added | state
        for name in kind._fields.keys() & state.keys() if issubclass(kind, Stored) else ():
            [state[name]] = checked(kind, name, [state[name]])
        return state

    def _attribute(self, data: Any, before: Any) -> Any:
        return before if data == KEPT else self.value(data, before)

    def _fields(
        self, kind: Any, saved: dict[str, Any], now: dict[str, Any], is_system: bool = False
    ) -> dict[str, Any]:
        fields = {}
        for name, default in declared(kind).items():
            data = saved.get(name, KEPT)
            if type(data) is not dict and type(data) is not list:  # The fast twin.
                fields[name] = data
            elif data != KEPT:
                fields[name] = self.value(data, now.get(name))
            elif name in now and (is_system or name in saved):
                fields[name] = now[name]
            elif default or name in saved:
                fields[name] = default and default()
            elif issubclass(kind, tuple) or kind.__dataclass_fields__[name].init:
                raise Unfit(
                    f"its {kind.__name__} has no {name}; give that field a default, so that "
                    "older saves can take it"
                )
        return fields


def _member(kind: Any, member: Any) -> Any:
    if issubclass(kind, enum.Flag):
        return kind(member)
    if member not in kind.__members__:
        raise Unfit(f"it has {kind.__name__}.{member}, which this game does not")
    return kind[member]


def checked(kind: Any, name: str, values: list[Any]) -> list[Any]:
    """Values for a field of a component. Numbers of the right type are taken as they are."""
    if not issubclass(kind, Stored) or (field := kind._fields[name]).check is None:
        return values
    check, label = getattr(field.check, "for_saves", field.check), field.label
    if not isinstance(field, Column):
        return [each if each is None else check(label, each) for each in values]
    if set(map(type, values)) == {field.kind} and (
        field.kind is not int or _fit(field, kind, values)
    ):
        return values
    if field.kind is int:  # The field may have been a float.
        values = [
            int(each) if type(each) is float and each.is_integer() else each for each in values
        ]
    return [each if type(each) is float is field.kind else check(label, each) for each in values]


def _fit(field: Column, kind: Any, values: list[int]) -> bool:
    limits = np.iinfo(kind._layout.dtype[field.column])
    return bool(limits.min <= min(values) and max(values) <= limits.max)
