"""Warns of components that nothing runs."""

import warnings
from collections.abc import Iterator

from ecs_dino.ecs.system import meets_need
from ecs_dino.state.scope import all_systems
from ecs_dino.world.system import System
from ecs_dino.world.world import World


def warn_of_missing_systems(world: World, warned: set[type]) -> None:
    """Adds to `warned` each class of component that it reports."""
    listed = all_systems(world)
    for usual in _system_classes(System):
        for kind in _run_by(usual) if "runs" in vars(usual) else ():
            if kind in warned or not world._database.members(kind):
                continue
            if not any(kind in _run_by(each) or meets_need(each, usual) for each in listed):
                warned.add(kind)
                warnings.warn(
                    f"Entity {min(world._database.members(kind))} has a {kind.__name__}, which "
                    f"does nothing without {usual.__name__}. List that system, or if one of yours "
                    f"does its job, give it `runs = ({kind.__name__},)`.",
                    stacklevel=2,
                )


def _run_by(system: object) -> list[type]:
    """A game's system may use the name for something else, such as a count."""
    runs = getattr(system, "runs", ())
    return [kind for kind in runs if isinstance(kind, type)] if isinstance(runs, tuple) else []


def _system_classes(base: type[System]) -> Iterator[type[System]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _system_classes(kind)
