"""Fields that may be None."""

from ecs_dino.ecs.fields import Check


def optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)
