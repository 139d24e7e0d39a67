"""Finding where two runs of one game part ways."""

import textwrap
from collections.abc import Callable
from contextlib import closing

from ecs_dino.checks import whole
from ecs_dino.state.hashing import digest_parts
from ecs_dino.world.world import World


def assert_deterministic(build: Callable[[], World], steps: int = 120) -> None:
    """Run two worlds from `build()` side by side; fail at the first step and part that differ."""
    __tracebackhide__ = True
    if not callable(build):
        raise TypeError(f"build must be a function that makes a World, got {build!r}.")
    first, second = build(), build()
    if not isinstance(first, World):
        raise TypeError(f"build() must return a World, got {first!r}.")
    if first is second:
        raise ValueError("build() must make a new World each time that it is called.")
    with closing(first), closing(second):
        for step in range(whole("steps", steps) + 1):
            first.step(min(step, 1))
            second.step(min(step, 1))
            ours, theirs = digest_parts(first), digest_parts(second)
            for part in ours | theirs:
                if ours.get(part) != theirs.get(part):
                    both = (textwrap.shorten(str(run.get(part)), 400) for run in (ours, theirs))
                    raise AssertionError("\n  ".join([f"At step {step}, {part} differs:", *both]))
