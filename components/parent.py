"""Entities that hang on others."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

from ecs_dino._checks import Point, point, whole
from ecs_dino.components.collider import Collider
from ecs_dino.components.motion import Position, Static
from ecs_dino.components.sprite import Sprite
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.physics.bodies.parts import OnBody


@component
class Parent(OnBody):
    """Keeps an entity's Position on that of another, and despawns it with that one.

    Spawning one adds a Position if there is none. `ParentSystem` moves it.

    Args:
        entity: The parent, which may have a parent of its own.
        offset: From the parent's Position to this one, while the parent faces right and is upright.
        rotation: Degrees anticlockwise from the parent's own. By default, what the child had.
        flips: Whether it changes sides, and is mirrored, when the parent faces left.
        turns: Whether it swings round, and is rotated, as the parent turns.
    """

    _names_entities: ClassVar[bool] = True

    entity: int = column(check=whole, notify=True)
    offset: Point = attribute(default=(0.0, 0.0), check=point)
    _: KW_ONLY
    rotation: float = column(default=0.0)
    flips: bool = True
    turns: bool = True
    _offset_x: float = column(default=0.0, init=False)
    _offset_y: float = column(default=0.0, init=False)
    _facing: float = column(default=0.0, init=False)  # 1 or -1; 0 until it has been placed.
    _angle: float = column(default=0.0, init=False)  # Of the parent.
    # The left edge plus the right of each, from its Position. Mirroring takes x to this minus x.
    _parent_span: float = column(default=0.0, init=False)
    _own_span: float = column(default=0.0, init=False)

    def __post_init__(self) -> None:
        self._offset_x, self._offset_y = self.offset

    def _changed(self, name: str) -> None:
        self.__post_init__()
        if name == "entity" and self._slot is not None:
            self._facing = 0.0
            self._slot.table.version += 1

    def _admitted(self, entities: dict[int, dict[type, Any]]) -> None:
        if Position not in (theirs := entities.get(self.entity, {})):
            problem = "has no Position" if self.entity in entities else "does not exist"
            raise ValueError(f"Entity {self.entity} cannot be a Parent: it {problem}.")
        self._start = Position(*map(sum, zip(theirs[Position], self.offset, strict=True)))

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        start = self.__dict__.pop("_start", None)
        if Static in present:
            raise ValueError("An entity with a Parent moves, so it cannot be Static.")
        if start is None:
            return []
        for kind in (Collider, Sprite):
            self.rotation = self.rotation or getattr(present.get(kind), "rotation", 0.0)
        return [] if Position in present else [start]
