"""Enemies that walk to and fro."""

from dataclasses import KW_ONLY
from typing import Any

from ecs_dino import checked, component
from ecs_dino.checks import finite, fraction


def _direction(name: str, value: Any) -> float:
    if finite(name, value) not in (-1, 1):
        raise ValueError(f"{name} must be 1 (right) or -1 (left), got {value!r}.")
    return float(value)


@component(sealed=True)
class Patrol:
    """Walks a Character to and fro, turning at walls and ledges.

    Args:
        direction: 1 for right, -1 for left.
        pace: The share of its run speed that it uses.
        turn_at_ledges: False lets it walk off them.
    """

    direction: float = checked(_direction, default=1.0)
    _: KW_ONLY
    pace: float = checked(fraction, default=1.0)
    turn_at_ledges: bool = True
