"""Stepping a world from a test."""

from collections.abc import Callable, Iterable

import esper

from ecs_dino._checks import whole
from ecs_dino.ecs.events import CHARACTER_KINDS, CONTACT_KINDS, CharacterEvent, ContactEvent
from ecs_dino.ecs.system import System, check_systems
from ecs_dino.world import World


def run_system(world: World, system: esper.Processor, steps: int = 1) -> None:
    """Step the world with this system in place of its list.

    Any that it `needs` run before it: the world's own if it lists them, and else new ones.
    """
    check_systems([system])
    listed, world.systems = world.systems, [*_needed_by(system, world.systems), system]
    try:
        world.step(steps)
    finally:
        world.systems = listed


def _needed_by(system: esper.Processor, listed: list[esper.Processor]) -> list[esper.Processor]:
    needed: dict[type, esper.Processor] = {}
    for kind in system.needs if isinstance(system, System) else ():
        own = [other for other in listed if isinstance(other, kind) and other is not system]
        chosen = own[0] if own else _made(kind, system)
        others = [other for other in listed if other is not system]
        for earlier in [*_needed_by(chosen, others), chosen]:
            needed.setdefault(type(earlier), earlier)
    return list(needed.values())


def _made(kind: type[esper.Processor], wanted_by: esper.Processor) -> esper.Processor:
    try:
        return kind()
    except TypeError as error:
        error.add_note(
            f"{type(wanted_by).__name__} needs a {kind.__name__}; put one in world.systems."
        )
        raise


def step_until(world: World, condition: Callable[[], object], limit: int = 600) -> int:
    """Step until `condition()` is true, and return the steps taken. Fails after `limit` steps."""
    __tracebackhide__ = True
    if not callable(condition):
        raise TypeError(
            f"condition must be a function, as in lambda: score.points > 0, got {condition!r}."
        )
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
        for steps, wanted in map(_beat, beats):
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


def _beat(beat: tuple[int, str]) -> tuple[int, list[str]]:
    match beat:
        case (steps, str(names)):
            return whole("A beat's steps", steps), names.split()
    raise TypeError(
        f"A beat is steps and names, as in [(30, 'right'), (12, 'right jump')], got {beat!r}."
    )


def record_events(world: World, *kinds: str) -> list[ContactEvent | CharacterEvent]:
    """A list that gains every event of these kinds, or of all kinds, from now on."""
    recorded: list[ContactEvent | CharacterEvent] = []
    for kind in kinds or CONTACT_KINDS + CHARACTER_KINDS:
        world.on(kind, recorded.append)
    return recorded
