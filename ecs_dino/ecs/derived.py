"""Components that are only another view of an entity's real ones."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from ecs_dino.ecs.fields import Field
from ecs_dino.jit.records import Array


class DerivedComponent:
    """It is never stored: `get`, `query`, `select` and `@system` work it out."""

    if not TYPE_CHECKING:
        __slots__ = ()

    _depends_on: ClassVar[tuple[type, ...]]  # All that decide it. It always has the first.
    _fields: ClassVar[dict[str, Field]]

    def __init_subclass__(cls) -> None:
        for name, field in cls._fields.items():
            setattr(cls, name, field.descriptor())

    @classmethod
    def _of(cls, components: dict[type, Any], dt: float) -> Self | None:
        raise NotImplementedError

    @classmethod
    def _is_in(cls, table: Any, rows: Array) -> Array:
        """Which of these shared rows have it."""
        raise NotImplementedError
