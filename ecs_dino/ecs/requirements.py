"""Which components may go on an entity, and which others they bring."""

import copy
import functools
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from ecs_dino.ecs.decoration import Decoration
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.esper_bridge import Components, Database
from ecs_dino.ecs.stored import Stored

_USED: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


def is_reusable(kind: type) -> bool:
    return hasattr(kind, "__rewound__")


def for_an_entity(component: Any) -> Any:
    """The component itself, unless it is a reusable one that some entity has had already."""
    if is_reusable(type(component)):
        if id(component) in _USED:
            component = component.__rewound__()
        _USED[id(component)] = component
    return component


def checked_requirements(requires: Any) -> tuple[Any, ...]:
    are_several = isinstance(requires, list | tuple | set | frozenset | Iterator)
    listed = tuple(requires) if are_several else (requires,)
    for each in listed:
        if isinstance(each, str | DerivedComponent):
            raise TypeError(
                f"requires takes classes or stored components, got {each!r}. For a class that is "
                "defined further down, write requires=lambda: (Later,)."
            )
    return listed


@functools.lru_cache(maxsize=1024)
def _requirements(kind: Any, chain: tuple[type, ...] = ()) -> tuple[Any, ...]:
    """What a type requires directly. Raises if those lead back to it."""
    if kind in chain:
        names = " -> ".join(each.__name__ for each in (*chain[chain.index(kind) :], kind))
        raise TypeError(f"The requirements {names} form a loop; take one of them out.")
    requires = kind._layout.options.requires if issubclass(kind, Stored) else ()
    listed = checked_requirements(requires()) if callable(requires) else requires
    for each in listed:
        _requirements(each if isinstance(each, type) else type(each), (*chain, kind))
    return listed


def _missing(component: Stored, present: Components, is_old: bool) -> Iterator[Any]:
    """What it requires and `present` lacks. One that is old has had all but what had to wait."""
    owner: Any = type(component)
    for required in _requirements(owner):
        kind: Any = required if isinstance(required, type) else type(required)
        if kind in present:
            continue
        if kind is required and hasattr(kind, "_made_from"):  # It may wait for a Position.
            yield from kind._made_from(present)
        elif not is_old:
            yield _with_defaults(kind, component) if kind is required else copy.deepcopy(required)
    yield from component._more_requirements(present)


def _with_defaults(kind: type, wanted_by: Stored) -> Any:
    try:
        return kind()
    except TypeError:
        name, wanted = type(wanted_by).__name__, kind.__name__
        raise ValueError(
            f"{name} requires a {wanted}, which has no defaults; give the entity one."
        ) from None


def admit(
    held: Components, new: Sequence[Any], database: Database, is_decoration: bool,
    before: Components | None = None,
) -> None:  # fmt: skip
    """Check an entity's new components, and add to `held` whatever they require.

    What the game took off the entity `before` stays off.
    """
    for component in new:
        _check_new(component, database)
    demanding = list(filter(_has_requirements, held.values()))
    for component in demanding:  # It grows.
        is_old = before is not None and component._slot is not None
        declined = set(map(type, _missing(component, before or {}, True))) if is_old else set()
        for required in _missing(component, held, is_old):
            if type(required) not in declined:
                held[type(required)] = required
                demanding += filter(_has_requirements, [required])
    for component in demanding:
        for rival in component._layout.options.excludes:
            if rival in held:
                name = type(component).__name__
                raise ValueError(f"{name} cannot go with {rival.__name__}; leave one of them out.")
    for component in held.values() if is_decoration or Decoration in held else ():
        if isinstance(component, Stored) and not component._may_decorate:
            name = type(component).__name__
            raise ValueError(f"A Decoration cannot have a {name}: it would change the simulation.")


def _has_requirements(component: Any) -> bool:
    return isinstance(component, Stored) and component._layout.has_requirements


def _check_new(component: Any, database: Database) -> None:
    if not isinstance(component, Stored):
        refuse_non_component(component)
        return
    name, layout = type(component).__name__, component._layout
    if type(component) is not layout.owner and not layout.options.is_sealed:
        base = layout.owner.__name__
        raise ValueError(f"{name} extends the @component {base}, so it needs @component too.")
    if component._slot is not None:
        raise ValueError(
            f"This {name} is already on entity {component._slot.entity}; "
            "give each entity an instance of its own."
        )
    if component._names_entities:
        component._admitted(database.entities)


def refuse_non_component(component: Any) -> None:
    if isinstance(component, type):
        raise TypeError(f"Got the class {component.__name__}; write {component.__name__}().")
    if wrapper := getattr(type(component), "_belongs_in", None):
        raise TypeError(f"{component!r} is not a component; wrap it in {wrapper}(...).")
    if type(component) is tuple:
        raise TypeError("Got a tuple of components; unpack it with *.")
