"""Stepping a world from a test."""

from collections.abc import Callable, Iterable

import esper

from ecs_dino._checks import whole
from ecs_dino.events import CHARACTER_KINDS, CONTACT_KINDS, CharacterEvent, ContactEvent
from ecs_dino.system import System
from ecs_dino.world import World


def run_system(world: World, system: esper.Processor, steps: int = 1) -> None:
    """Step the world with this system in place of its list. Any that it `needs` run before it."""
    listed, world.systems = world.systems, [*_needed_by(system), system]
    try:
        world.step(steps)
    finally:
        world.systems = listed


def _needed_by(system: esper.Processor) -> list[esper.Processor]:
    needed: dict[type, esper.Processor] = {}
    for kind in system.needs if isinstance(system, System) else ():
        made = kind()
        for earlier in [*_needed_by(made), made]:
            needed.setdefault(type(earlier), earlier)
    return list(needed.values())


def step_until(world: World, condition: Callable[[], object], limit: int = 600) -> int:
    """Step until `condition()` is true, and return the steps taken. Fails after `limit` steps."""
    __tracebackhide__ = True
    taken, limit = 0, whole("limit", limit)
    while not condition():
        if taken == limit:
            raise AssertionError(f"The condition was still false after {limit} steps.")
        world.step()
        taken += 1
    return taken


def script(world: World, beats: Iterable[tuple[int, str]], player: int = 0) -> None:
    """Step the world while holding actions or keys, then let go of them.

    Args:
        world: Gets the presses through `world.input`.
        beats: How many steps, and what is held during them:
            `[(30, "right"), (12, "right jump"), (20, "")]`.
        player: Whose actions they are.
    """
    held: list[str] = []
    try:
        for steps, names in beats:
            wanted = names.split()
            for name in [name for name in held if name not in wanted]:
                world.input.release(name, player=player)
                held.remove(name)
            for name in wanted:
                if name not in held:
                    world.input.press(name, player=player)
                    held.append(name)
            world.step(steps)
    finally:
        for name in held:
            world.input.release(name, player=player)


def record_events(world: World, *kinds: str) -> list[ContactEvent | CharacterEvent]:
    """A list that gains every event of these kinds, or of all kinds, from now on."""
    recorded: list[ContactEvent | CharacterEvent] = []
    for kind in kinds or CONTACT_KINDS + CHARACTER_KINDS:
        world.on(kind, recorded.append)
    return recorded
