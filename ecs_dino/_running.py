"""The world that is in mid-step."""

from typing import Any


class _Running:
    """Not on System: a write to a class undoes Python's tuning of all code that uses it."""

    __slots__ = ("world",)

    def __init__(self) -> None:
        self.world: Any = None


RUNNING = _Running()


def is_resimulating() -> bool:
    """Whether this is a step that has been seen and heard already."""
    return RUNNING.world is not None and bool(RUNNING.world.is_resimulating)
