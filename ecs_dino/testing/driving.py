"""Stepping a world from a test."""

from collections.abc import Callable, Iterable
from typing import Any

import esper

from ecs_dino.checks import whole
from ecs_dino.ecs.resources import StageData
from ecs_dino.ecs.schedule import Schedule
from ecs_dino.ecs.system import (
    check_systems,
    declared,
    is_at_hand,
    meets_need,
    unmet_need,
    usual_provider,
)
from ecs_dino.physics.character_events import CHARACTER_KINDS
from ecs_dino.physics.collision.events import CONTACT_KINDS
from ecs_dino.ui import Control, Menu, current
from ecs_dino.world.system import System
from ecs_dino.world.world import World


def run_system(
    world: World, system: esper.Processor, steps: int = 1, given: Iterable[Any] = ()
) -> None:
    """Step the world with this system in place of its list.

    Whatever provides its other `needs` runs before it: the world's own system, or else a new one.

    Args:
        world: Keeps the results, in its components and its resources.
        system: The one under test.
        steps: How many.
        given: Resources, such as `[Pairs([(ball, floor)])]`. What would provide them does not run.
    """
    check_systems([system])
    systems: list[Any] = [_Given(world, given)]
    others = [other for other in world.systems if other is not system]
    _add_with_needs(system, systems, others, world)
    listed, world.systems = world.systems, systems if systems[0].provides else systems[1:]
    try:
        world.step(steps)
    finally:
        world.systems = listed
    world.resources[Schedule].stand_in = system


class _Given(System):
    """Stands in for the systems that would provide some resources."""

    presentation = True

    def __init__(self, world: World, given: Iterable[Any]) -> None:
        given = list(given) if isinstance(given, Iterable) else given
        if not isinstance(given, list) or any(isinstance(each, type) for each in given):
            raise TypeError(
                f"given must be a list of resources, as in [Pairs(...)], got {given!r}."
            )
        self.provides = tuple(map(type, given))  # type: ignore[misc]
        self._each_step = [each for each in given if isinstance(each, StageData)]
        for resource in given:
            world.resources[type(resource)] = resource

    def process(self, dt: float) -> None:
        for data in self._each_step:
            self.world.resources[type(data)] = data


def _add_with_needs(system: Any, chosen: list[Any], unused: list[Any], world: World) -> None:
    for needed in declared(system, "needs"):
        if any(meets_need(earlier, needed) for earlier in chosen):
            continue
        if own := [other for other in unused if meets_need(other, needed)]:
            # The last has the final word. One that refines what it is handed needs those before.
            last = own[-1] if needed in declared(own[-1], "needs") else own[0]
            unused[:] = [other for other in unused if other is not last]
            _add_with_needs(last, chosen, unused, world)
        elif not is_at_hand(needed, world.resources):
            _add_with_needs(_made(needed, system), chosen, unused, world)
    chosen.append(system)


def _made(needed: type, wanted_by: esper.Processor) -> Any:
    kind = usual_provider(needed)
    if kind is None:
        raise unmet_need(wanted_by, needed)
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


def choose(world: World, text: str) -> None:
    """Give the focus to the control with this text in a world's newest `Menu`, and confirm it.

    It may be an item of a list or a grid, or an answer in a Dialogue. It runs one step.
    For an App's top scene, write `choose(app.world, "Play")`.
    """
    __tracebackhide__ = True
    text = str(text)
    menus = [
        menu
        for _, menu in world.query(Menu)
        if any(isinstance(each, Control) for each in menu.widgets_on_show())
    ]
    if not menus:
        raise AssertionError(f"The world has no Menu in which to choose {text!r}.")
    choosable = menus[-1].choosable_controls()
    own = (each for each in choosable if str(current(each.text)) == text)
    holders = (each for each in choosable if each.pick_option(text))
    if (control := next(own, None) or next(holders, None) or menus[-1].find(text)) not in choosable:
        raise AssertionError(f"{text!r} cannot be chosen: it is disabled, or is no control.")
    menus[-1].focus = control
    world.input.tap("confirm")
    world.step()


def record_events(world: World, *kinds: type | str) -> list[Any]:
    """A list that gains the events of these kinds; by default, those of contacts and characters."""
    recorded: list[Any] = []
    for kind in kinds or CONTACT_KINDS + CHARACTER_KINDS:
        world.on(kind, recorded.append)
    return recorded
