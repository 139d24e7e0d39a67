"""Fields that name another entity."""

from typing import Any

from ecs_dino._checks import integer


def optional_entity(name: str, value: Any) -> int | None:
    return None if value is None else integer(name, value)
