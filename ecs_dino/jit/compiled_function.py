"""Compiled code that Python calls: a kernel, or the loop of a game's compiled system."""

import functools
import hashlib
import importlib.util
import os
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from ecs_dino.jit import cache
from ecs_dino.jit.calling import function_at
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.loading import loaded_address, prebuilt_address
from ecs_dino.jit.progress import announce_compiling
from ecs_dino.jit.signatures import Signature, described
from ecs_dino.jit.targets import Target, this_process

CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"
_BACKEND = "ecs_dino.jit.backend.codegen"
_functions: dict[str, Callable[..., Any]] = {}  # By symbol.
_loading = threading.RLock()


@functools.cache
def has_compiler() -> bool:
    """A built game has none."""
    return not getattr(sys, "frozen", False) and importlib.util.find_spec("numba") is not None


class CompiledFunction(ABC):
    """On its first call, it is taken from a prebuilt library or from the cache, or is compiled.

    Args:
        identity: Changes whenever the code does, unless the sources of `modules` show that.
        modules: Those that it is compiled from. What they import counts too.

    Attributes:
        portable_identity: Stands for `identity` in a prebuilt library, and is the same in every
            version of Python.
        library_modules: Those whose sources must be unchanged for that to hold.
    """

    # As a slot, it lets a call go straight to the machine code, with no frame of Python.
    __slots__ = ("__call__", "__dict__")
    __call__: Callable[..., Any]
    signature: Signature

    def __init__(self, name: str, modules: set[str], identity: str = "") -> None:
        self.name, self.modules, self._identity = name, {_BACKEND, *modules}, identity or name
        self.portable_identity, self.library_modules = self._identity, self.modules
        self.is_loaded, self.__call__ = False, self._first_call

    @abstractmethod
    def function(self) -> Helper:
        """What to compile."""

    @functools.cached_property
    def symbol(self) -> str:
        return self._symbol_of(self._identity)

    @functools.cached_property
    def library_symbol(self) -> str:
        is_portable = self.portable_identity == self._identity
        return self.symbol if is_portable else self._symbol_of(self.portable_identity)

    def _symbol_of(self, identity: str) -> str:
        facts = identity, *map(described, self.signature), CHECKS_BOUNDS
        return "ecs_dino_" + hashlib.sha256(repr(facts).encode()).hexdigest()[:24]

    def load(self) -> bool:
        """Make it ready, if that takes no compiling."""
        with _loading:
            if not self.is_loaded:
                if self.symbol in _functions:
                    self._use(_functions[self.symbol])
                elif address := prebuilt_address(self.library_symbol):
                    self._use(function_at(address, self.name, self.signature))
                elif has_compiler() and (code := self.cached(this_process())):
                    self.install(code)
        return self.is_loaded

    def cached(self, target: Target) -> bytes | None:
        return cache.read(self._cache_key(target), target)

    def keep(self, target: Target, code: bytes) -> None:
        cache.write(self._cache_key(target), target, self.modules, code)

    def _cache_key(self, target: Target) -> str:
        return self.symbol if target.is_this_process else self.symbol + self.library_symbol

    def install(self, code: bytes) -> None:
        """Use code that was compiled for this process."""
        with _loading:
            if self.symbol in _functions:
                self._use(_functions[self.symbol])
            else:
                self._use(function_at(loaded_address(self.symbol, code), self.name, self.signature))

    def compile(self, targets: Sequence[Target]) -> list[bytes]:
        """Object code for each."""
        from ecs_dino.jit.backend.codegen import object_code

        symbols = [self.symbol if each.is_this_process else self.library_symbol for each in targets]
        return object_code(self.function(), self.signature, symbols, targets)

    def prepare(self) -> None:
        if not self.load():
            if not has_compiler():
                raise RuntimeError(f"{self.name} is not prebuilt, and there is no numba here.")
            announce_compiling()
            [code] = self.compile([this_process()])
            self.keep(this_process(), code)
            self.install(code)

    def _first_call(self, *arguments: Any) -> Any:
        self.prepare()
        return self(*arguments)

    def _use(self, function: Callable[..., Any]) -> None:
        self.is_loaded, self.__call__ = True, _functions.setdefault(self.symbol, function)
