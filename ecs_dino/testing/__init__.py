"""Helpers for testing a game with no window.

The pytest fixtures `world` and `make_world` need no import.
"""

from ecs_dino.testing.determinism import assert_deterministic
from ecs_dino.testing.driving import choose, record_events, run_system, script, step_until
from ecs_dino.testing.images import assert_same_image
from ecs_dino.testing.replays import assert_replays

__all__ = [
    "assert_deterministic",
    "assert_replays",
    "assert_same_image",
    "choose",
    "record_events",
    "run_system",
    "script",
    "step_until",
]
