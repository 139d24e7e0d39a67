"""Warns of components that nothing runs."""

import warnings
from collections.abc import Iterator

from ecs_dino.ecs.system import System, declared, meets_need
from ecs_dino.world import World


def warn_of_missing_systems(world: World, warned: set[type]) -> None:
    """Adds to `warned` each class of component that it reports."""
    listed = [*world.systems, *world._database.processors]
    for usual in _system_classes(System):
        for kind in vars(usual).get("runs", ()):
            if kind in warned or not world._database.members(kind):
                continue
            if not any(
                kind in declared(each, "runs") or meets_need(each, usual) for each in listed
            ):
                warned.add(kind)
                warnings.warn(
                    f"Entity {min(world._database.members(kind))} has a {kind.__name__}, which "
                    f"does nothing without {usual.__name__}. List that system, or if one of yours "
                    f"does its job, give it `runs = ({kind.__name__},)`.",
                    stacklevel=2,
                )


def _system_classes(base: type[System]) -> Iterator[type[System]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _system_classes(kind)
