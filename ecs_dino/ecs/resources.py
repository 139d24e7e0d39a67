"""What a world has one of."""

import operator
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R", bound="EngineResource")
_NAME = operator.attrgetter("__qualname__")


class Resource:
    """Base of a resource that takes part in each step: `world.resources[Wind] = Wind()`.

    A system that has one in `needs`, or as a parameter, brings it: a world that lacks it gets one
    made with its defaults. As with any resource, its attributes are in hashes, snapshots and
    saves, unless `__getstate__` or `presentation` leaves them out.
    """

    def begin_step(self, world: Any) -> None:
        """Called before the first system."""

    def end_step(self, world: Any) -> None:
        """Called after the last system, and before the handlers."""

    def after_restore(self, world: Any) -> None:
        """Called once a restore or a load has put everything back, as for rebuilding a cache."""

    def entities_to_rebuild(self, world: Any) -> Iterable[int]:
        """Those that `save(embed=False)` leaves out, since `after_restore` makes them again."""
        return ()

    def check_before_load(self, world: Any) -> None:
        """Called on the one in a file, before the world changes. A ValueError refuses the file."""


class EngineResource(Resource):
    """A part of the engine. It cannot be replaced, and it says for itself what its state is.

    Attributes:
        save_version: Raise it when what `save` gives changes in form or meaning, other than by the
            fields of a Record. Saved games of another version then load without this part.
        is_in_snapshots: False if they have its state already, and `save` serves files alone.
    """

    save_version: ClassVar[int] = 1
    is_in_snapshots: ClassVar[bool] = True

    def save(self) -> Any:
        """What a snapshot must keep. It copies the arrays, and the plain containers round them."""
        return None

    def restore(self, saved: Any) -> None:
        """Go back to a copy of what `save` gave. The entities have been restored already."""

    def digest(self) -> Iterable[tuple[str, Any]]:
        """The values that enter the state hash, each with a name for `assert_deterministic`."""
        return ()

    def brief(self) -> list[Any]:
        """The values that enter the checksum."""
        return [value for _, value in self.digest()]


class Shallow(dict[Any, Any]):
    """For `EngineResource.save`: a new dict that nobody will change, or anything that is in it."""


class StageData:
    """What one stage hands to the next. Each step begins with an empty one."""


class _ByType(dict[type, Any]):
    def __missing__(self, kind: type) -> NoReturn:
        name = _checked_type(kind).__name__
        raise KeyError(
            f"The world has no {name}; give it one with world.resources[{name}] = {name}(...)."
        )


class Resources(MutableMapping[type, Any]):
    """One object for each type: `world.resources[Score] = Score()`.

    A game's own are in snapshots and hashes, as components are, and are what iterating gives.
    """

    if not TYPE_CHECKING:  # As a slot, it goes straight to the dict, with no frame of Python.
        __slots__ = ("__dict__", "__getitem__", "__weakref__")
    else:

        def __getitem__(self, kind: type[_T]) -> _T:
            raise KeyError(kind)

    def __init__(self) -> None:
        self._all = _ByType()
        self.__getitem__ = self._all.__getitem__  # type: ignore[method-assign]
        self._engine: dict[type, EngineResource] = {}
        self._with_state: list[tuple[type, EngineResource]] = []
        self._empty: dict[type, StageData] = {}
        self._restore_hooks: list[Callable[[Any], None]] = []
        self._begin_hooks: list[Callable[[Any], None]] = []
        self._end_hooks: list[Callable[[Any], None]] = []

    def __setitem__(self, kind: type[_T], resource: _T) -> None:
        if type(resource) is kind and kind in self._empty:  # As on every step.
            self._all[kind] = resource
            return
        self._require_replaceable(kind)
        if not isinstance(resource, kind):
            name = kind.__name__
            raise TypeError(f"world.resources[{name}] must be a {name}(...), got {resource!r:.80}.")
        before, self._all[kind] = self._all.get(kind), resource
        if isinstance(resource, Resource) or isinstance(before, Resource):
            self._list_hooks()

    def __delitem__(self, kind: type) -> None:
        self._require_replaceable(kind)
        if kind in self._empty:
            self._all[kind] = self._empty[kind]
        else:
            del self._all[kind]
            self._list_hooks()

    def __contains__(self, kind: object) -> bool:
        return kind in self._all

    def __iter__(self) -> Iterator[type]:
        return iter(self._own())

    def _own(self) -> dict[type, Any]:
        engine, empty = self._engine, self._empty
        return {k: each for k, each in self._all.items() if k not in engine and k not in empty}

    def __len__(self) -> int:
        return len(self._all) - len(self._engine) - len(self._empty)

    def __repr__(self) -> str:
        return f"<Resources: {', '.join(kind.__name__ for kind in self)}>"

    def _install(self, resource: _R) -> _R:
        self._all[type(resource)] = self._engine[type(resource)] = resource
        if type(resource).save is not EngineResource.save and resource.is_in_snapshots:
            self._with_state.append((type(resource), resource))
        return resource

    def _list_hooks(self) -> None:
        self._begin_hooks, self._end_hooks = self._hooks("begin_step"), self._hooks("end_step")
        self._restore_hooks = self._hooks("after_restore")

    def _hooks(self, name: str) -> list[Callable[[Any], None]]:
        """The engine's come first. A game's go by name, since a restore may reorder them."""
        games = sorted((kind for kind in self._all if kind not in self._engine), key=_NAME)
        listed = *self._engine.values(), *map(self._all.__getitem__, games)
        hooks = (getattr(each, name) for each in listed if isinstance(each, Resource))
        return [hook for hook in hooks if getattr(hook, "__func__", 0) is not vars(Resource)[name]]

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
