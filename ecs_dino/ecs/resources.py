"""What a world has one of."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any, ClassVar, TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R", bound="Resource")


class Resource:
    """A part of the engine. The world calls these hooks, and knows nothing else of it.

    Attributes:
        save_version: Raise it when what `save` gives changes in form or meaning, other than by the
            fields of a Record. Saved games of another version then load without this part.
    """

    save_version: ClassVar[int] = 1

    def begin_step(self) -> None:
        """Called before the first system."""

    def end_step(self) -> None:
        """Called after the last system, and before the handlers."""

    def save(self) -> Any:
        """What a snapshot must keep, or None. The snapshot takes a deep copy of it."""
        return None

    def restore(self, saved: Any) -> None:
        """Go back to a copy of what `save` gave. The entities have been restored already."""

    def digest(self) -> Iterable[tuple[str, Any]]:
        """The values that enter the state hash, each with a name for `assert_deterministic`."""
        return ()


class StageData:
    """What one stage hands to the next. Each step begins with an empty one."""


class Resources(MutableMapping[type, Any]):
    """One object for each type: `world.resources[Score] = Score()`.

    A game's own are in snapshots and hashes, as components are, and are what iterating gives.
    """

    def __init__(self) -> None:
        self._all: dict[type, Any] = {}
        self._engine: dict[type, Resource] = {}
        self._empty: dict[type, StageData] = {}
        self._begin_hooks: list[Callable[[], None]] = []
        self._end_hooks: list[Callable[[], None]] = []

    def __getitem__(self, kind: type[_T]) -> _T:
        try:
            found: _T = self._all[kind]
        except KeyError:
            name = _checked_type(kind).__name__
            raise KeyError(
                f"The world has no {name}; give it one with world.resources[{name}] = {name}(...)."
            ) from None
        return found

    def __setitem__(self, kind: type[_T], resource: _T) -> None:
        if type(resource) is kind and kind in self._empty:  # As on every step.
            self._all[kind] = resource
            return
        self._require_replaceable(kind)
        if not isinstance(resource, kind):
            name = kind.__name__
            raise TypeError(f"world.resources[{name}] must be a {name}(...), got {resource!r:.80}.")
        self._all[kind] = resource

    def __delitem__(self, kind: type) -> None:
        self._require_replaceable(kind)
        if kind in self._empty:
            self._all[kind] = self._empty[kind]
        else:
            del self._all[kind]

    def __contains__(self, kind: object) -> bool:
        return kind in self._all

    def __iter__(self) -> Iterator[type]:
        return iter([kind for kind in self._all if kind not in (*self._engine, *self._empty)])

    def __len__(self) -> int:
        return len(self._all) - len(self._engine) - len(self._empty)

    def __repr__(self) -> str:
        return f"<Resources: {', '.join(kind.__name__ for kind in self)}>"

    def _install(self, resource: _R) -> _R:
        self._all[type(resource)] = self._engine[type(resource)] = resource
        if type(resource).begin_step is not Resource.begin_step:
            self._begin_hooks.append(resource.begin_step)
        if type(resource).end_step is not Resource.end_step:
            self._end_hooks.append(resource.end_step)
        return resource

    def _install_empty(self, data: StageData) -> None:
        self._all[type(data)] = self._empty[type(data)] = data

    def _empty_stage_data(self) -> None:
        self._all.update(self._empty)

    def _require_replaceable(self, kind: type) -> None:
        if _checked_type(kind) in self._engine:
            raise TypeError(f"{kind.__name__} is a part of the engine, and cannot be replaced.")


def _checked_type(kind: Any) -> type:
    if not isinstance(kind, type):
        raise TypeError(f"Resources go by class, as in world.resources[Score], got {kind!r}.")
    return kind
