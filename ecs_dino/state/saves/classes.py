"""Which classes a save may name, and how a name finds one among those already loaded."""

import dataclasses
import enum
import functools
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.system import BaseSystem
from ecs_dino.files.packed import Unfit
from ecs_dino.state.attributes import declared
from ecs_dino.state.forms import FORMS, is_presentation
from ecs_dino.state.scope import all_systems

ENGINE = "ecs_dino"
BASES = int, float, str, tuple, list, dict, set  # That a game's class may extend.
_PYTHON = *BASES, bool, bytes, frozenset, deque, Counter, OrderedDict, defaultdict
_BUILT_IN = {f"python:{kind.__name__}": kind for kind in _PYTHON}
_EMPTY_BASES = {"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"}
_BUILT_LIBRARIES = "ecs-dino-libraries.txt"  # shipping/game.spec writes it.


def is_engine(kind: type) -> bool:
    return _package(kind) == ENGINE


def is_left_out(kind: Any) -> bool:
    """Whether it says so, or is a part of the running program, such as an App or a Voice."""
    if getattr(kind, "saved", True) is False and "saved" not in declared(kind):
        return True
    is_shown = getattr(kind, "presentation", False) is True
    return is_shown and is_engine(kind) and not _is_engine_data(kind)


def outlives_a_load(part: Any) -> bool:
    """Whether a system or a resource stays as it is."""
    return is_presentation(part) or is_left_out(type(part))


def can_wait(kind: Any) -> bool:
    """Whether one can go into a set or an object while it is still empty, and be filled later."""
    return FORMS[kind].is_mutable and kind.__hash__ in (None, object.__hash__)


def base_of(kind: type) -> Any:
    """Which of the `BASES` it extends."""
    return next(base for base in BASES if issubclass(kind, base))


def _is_engine_data(kind: type) -> bool:
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return is_record or hasattr(kind, "_to_save") or issubclass(kind, Stored | enum.Enum)


def _package(kind: type) -> str:
    return str(getattr(kind, "__module__", "builtins")).partition(".")[0]


def _module(kind: type) -> str:
    """A script has the same name whether it is run, imported or frozen."""
    if is_engine(kind):
        return ENGINE  # Its modules move.
    if kind.__module__ != "__main__":
        return kind.__module__
    main = vars(sys.modules["__main__"])
    return str(getattr(main.get("__spec__"), "name", Path(main.get("__file__", "main")).stem))


@functools.cache
def _built_libraries(home: str) -> set[str]:
    listing = Path(home, _BUILT_LIBRARIES)  # A game that plain PyInstaller built has none.
    return set(listing.read_text("utf-8").split()) if listing.is_file() else set()


def _is_library(package: str) -> bool:
    if package == "__main__":
        return False
    if home := getattr(sys, "_MEIPASS", None):
        return package in _built_libraries(home) or package.startswith("pyimod")
    names = getattr(sys.modules.get(package), "__dict__", {})
    place = " ".join([names.get("__file__") or "", *names.get("__path__", ())])
    return bool(re.search(r"site-packages|dist-packages|python\d+\.zip", place))


class Classes:
    """The classes of the engine and of one world's game.

    Attributes:
        renamed: By a class's old name, its new one.
    """

    def __init__(self, world: Core, renamed: Mapping[str, str] | None = None) -> None:
        self.renamed = renamed or {}
        systems = {type(system) for system in all_systems(world)}
        self._in_use = {*systems, *world.resources, *world._database.kinds()}
        self._homes = set(map(_package, systems))  # An installed game is in site-packages too.
        self._named: dict[str, type] = dict(_BUILT_IN)
        self._names: dict[type, str] = {kind: name for name, kind in _BUILT_IN.items()}
        self.can_make: Callable[[type], bool] = functools.cache(self._can_make)

    def _is_games(self, kind: type) -> bool:
        package = _package(kind)
        if package == ENGINE or package in sys.stdlib_module_names:
            return False
        is_declared = issubclass(kind, Stored | Resource) or getattr(kind, "saved", None) is True
        return is_declared or package in self._homes or not _is_library(package)

    def can_name(self, kind: type) -> bool:
        if is_engine(kind):
            return _is_engine_data(kind) or issubclass(kind, BaseSystem | DerivedComponent)
        return kind in _PYTHON or self._is_games(kind)

    def _can_make(self, kind: type) -> bool:
        """Whether an instance is its attributes and nothing more."""
        if is_left_out(kind) or hasattr(kind, "__del__") or issubclass(kind, Core):
            return False
        if is_engine(kind):
            return _is_engine_data(kind)
        return self._is_games(kind) and all(
            base in BASES
            or f"{base.__module__}.{base.__name__}" in _EMPTY_BASES
            or is_engine(base)
            or self._is_games(base)
            for base in kind.__mro__
        )

    def name(self, kind: type) -> str:
        if kind not in self._names:
            name = f"{_module(kind)}:{kind.__qualname__}"
            if not self.can_name(kind):
                raise TypeError(f"the class {name} is not the game's own")
            if self._named.setdefault(name, kind) is not kind:
                raise TypeError(f"two classes are both called {name}")
            self._names[kind] = name
        return self._names[kind]

    def find(self, name: str) -> type | None:
        """By its own name: its module only decides between several, so a class may move."""
        if name not in self._named:
            module, _, own = name.partition(":")
            new = self.renamed.get(own_name(name))
            names = [own] if new is None else [n for n in self._loaded if own_name(n) == new]
            found = [
                kind
                for each in names
                for kind in self._loaded.get(each, ())
                if self.can_name(kind) and is_engine(kind) == (module == ENGINE)
            ]
            found = [kind for kind in found if _module(kind) == module] or found
            found = [kind for kind in found if kind in self._in_use] or found
            found = [kind for kind in found if _module(kind).endswith(f".{module}")] or found
            if not found:
                return None
            if len(modules := sorted(set(map(_module, found)))) > 1:
                raise Unfit(f"its {own} of {module} could be that of {' or '.join(modules)}")
            self._named[name] = max(reversed(found), key=self._likelihood)
        return self._named[name]

    def _likelihood(self, kind: type) -> tuple[bool, ...]:
        """Decorators that remake a class leave the first one about, and a script may load twice."""
        held: Any = sys.modules.get(kind.__module__)
        for name in kind.__qualname__.split("."):
            held = getattr(held, "__dict__", {}).get(name)
        is_remade = issubclass(kind, Stored) or "__slots__" in vars(kind)
        return held is kind, _package(kind) in self._homes, is_remade

    @functools.cached_property
    def _loaded(self) -> dict[str, list[type]]:
        by_name: dict[str, list[type]] = {}
        every, seen = [object], {id(object)}
        for kind in every:
            by_name.setdefault(kind.__qualname__, []).append(kind)
            new = [each for each in type.__subclasses__(kind) if id(each) not in seen]
            seen.update(map(id, new))
            every += new
        return by_name


def own_name(name: str) -> str:
    """As the game writes it: "Mana", for "game:build.<locals>.Mana"."""
    return name.rpartition(":")[2].rpartition(".")[2]
