"""What systems declare, and the rules for their order."""

import inspect
from collections.abc import Container, Iterable, Sequence
from typing import Any, ClassVar

import esper

from ecs_dino.checks import unknown
from ecs_dino.ecs.resources import StageData


class BaseSystem(esper.Processor):
    """All that the core knows of a `System`."""

    provides: ClassVar[tuple[type, ...]] = ()
    needs: ClassVar[tuple[type, ...]] = ()
    runs: ClassVar[tuple[type, ...]] = ()
    presentation: ClassVar[bool] = False
    precompiles: ClassVar[tuple[Any, ...]] = ()
    _home: Any = None


def check_systems(systems: Sequence[Any]) -> None:
    for system in systems:
        if isinstance(system, type):
            raise TypeError(f"The list of systems holds a class; write {system.__name__}().")
        if isinstance(system, list | tuple):
            raise TypeError(
                "The list of systems holds a list; unpack it: [*physics_systems(), ...]."
            )
        if inspect.isfunction(system) and not hasattr(system, "process"):
            raise TypeError(f"{system.__name__} is not a system: put @system on it.")
        if not callable(getattr(system, "process", None)):
            raise TypeError(f"{system!r} is not a system: it has no process(dt) method.")


def declared(system: Any, name: str) -> Sequence[type]:
    """A system's `needs` or `provides`."""
    kinds = getattr(system, name) if isinstance(system, BaseSystem) else ()
    if isinstance(kinds, tuple | list):  # A `@system` function stands for its own class.
        kinds = [type(kind) if isinstance(kind, BaseSystem) else kind for kind in kinds]
    if not isinstance(kinds, Iterable) or not all(isinstance(kind, type) for kind in kinds):
        raise TypeError(
            f"{type(system).__name__}.{name} must be a tuple of classes, as in (Pairs,), "
            f"got {kinds!r}."
        )
    return list(kinds)


def meets_need(system: Any, needed: type) -> bool:
    """A system meets the need for its class, for what it provides, and for any that it replaces."""
    provided = declared(system, "provides")
    if isinstance(system, needed) or any(issubclass(kind, needed) for kind in provided):
        return True
    wanted = needed.provides if issubclass(needed, BaseSystem) else ()
    return bool(wanted) and all(kind in provided for kind in wanted)


def places_of(wanted: Any, systems: Sequence[Any]) -> list[int]:
    """Where a system is listed, given itself, its class or its name. A stand-in counts too."""

    def is_wanted(system: Any) -> bool:
        if isinstance(wanted, str):
            return any(kind.__name__ == wanted for kind in type(system).__mro__)
        return meets_need(system, wanted) if isinstance(wanted, type) else system is wanted

    if places := [place for place, system in enumerate(systems) if is_wanted(system)]:
        return places
    name = wanted if isinstance(wanted, str) else getattr(wanted, "__name__", type(wanted).__name__)
    raise unknown("system", name, dict.fromkeys(type(system).__name__ for system in systems))


def usual_provider(needed: type) -> type | None:
    """The class of system that meets a need by default."""
    if hasattr(needed, "process"):
        return needed
    providers = (kind for kind in _systems() if kind.provides == (needed,))
    return next(providers, None) if issubclass(needed, StageData) else None


def _systems() -> list[type[BaseSystem]]:
    return [kind for base in BaseSystem.__subclasses__() for kind in base.__subclasses__()]


def is_at_hand(needed: type, resources: Container[type]) -> bool:
    """Whether the world has a resource with no system to provide it."""
    return needed in resources and not issubclass(needed, StageData)


def check_order(systems: Sequence[Any], resources: Container[type]) -> None:
    for place, system in enumerate(systems):
        for needed in declared(system, "needs"):
            is_met = any(meets_need(earlier, needed) for earlier in systems[:place])
            if not (is_met or is_at_hand(needed, resources)):
                raise unmet_need(system, needed)


def unmet_need(system: Any, needed: type) -> ValueError:
    usual = usual_provider(needed)
    wanted = f"{usual.__name__} earlier in world.systems" if usual else needed.__name__
    return ValueError(
        f"{type(system).__name__} needs a {wanted}{'' if usual else ' in world.resources'}, "
        f"or an earlier system with provides = ({needed.__name__},)."
    )
