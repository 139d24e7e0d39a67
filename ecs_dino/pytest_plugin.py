"""Fixtures for testing games. pytest loads this in every run, so it imports nothing heavy."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ecs_dino.world.world import World


@pytest.fixture
def make_world() -> Iterator[Callable[..., "World"]]:
    """Takes `World`'s arguments. The newest world is the one that plain esper calls address."""
    from ecs_dino.world.world import World

    with ExitStack() as stack:

        def make(*args: Any, **kwargs: Any) -> World:
            world = World(*args, **kwargs)
            stack.callback(world.close)
            # Not `with world:`, which would shut out the test's other threads.
            world._database.make_current()
            stack.callback(world._database.step_aside)
            return world

        yield make


@pytest.fixture
def world(make_world: Callable[..., "World"]) -> "World":
    """A fresh world with no systems, which plain esper calls address."""
    return make_world()
