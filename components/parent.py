"""Entities that hang on others."""

from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING

from ecs_dino import checked, component, on_add, on_change
from ecs_dino.checks import Point, finite, point, whole
from ecs_dino.components import Collider, Position, Sprite, Static

if TYPE_CHECKING:
    from ecs_dino import World


@component(excludes=(Static,), despawn_with="entity", attached_to="entity", sealed=True)
class Parent:
    """Keeps an entity's Position on that of another, and despawns it with that one.

    Spawning one adds a Position if there is none. `ParentSystem` moves it. The solids of one family
    do not collide.

    Args:
        entity: The parent, which may have a parent of its own.
        offset: From the parent's Position to this one, while the parent faces right and is upright.
        rotation: Degrees anticlockwise from the parent's own. By default, what the child had.
        flips: Whether it changes sides, and is mirrored, when the parent faces left.
        turns: Whether it swings round, and is rotated, as the parent turns.
    """

    entity: int = checked(whole)
    offset: Point = checked(point, default=(0.0, 0.0))
    _: KW_ONLY
    rotation: float = checked(finite, default=0.0)
    flips: bool = True
    turns: bool = True
    _offset_x: float = field(default=0.0, init=False, repr=False)  # Columns, for compiled code.
    _offset_y: float = field(default=0.0, init=False, repr=False)
    _facing: float = field(default=0.0, init=False, repr=False)  # 1 or -1; 0 until it is placed.
    _angle: float = field(default=0.0, init=False, repr=False)  # Of the parent.
    # The left edge plus the right of each, from its Position. Mirroring takes x to this minus x.
    _parent_span: float = field(default=0.0, init=False, repr=False)
    _own_span: float = field(default=0.0, init=False, repr=False)

    @on_change("offset")
    def __post_init__(self) -> None:
        self._offset_x, self._offset_y = self.offset

    @on_change("entity")
    def _mirror_afresh(self) -> None:
        self._facing = 0.0

    @on_add
    def _attach(self, world: "World", child: int) -> None:
        if not world.has(self.entity, Position):
            problem = "has no Position" if world.exists(self.entity) else "does not exist"
            raise ValueError(f"Entity {self.entity} cannot be a Parent: it {problem}.")
        if not self.rotation and world.has(child, Collider):
            self.rotation = world.get(child, Collider).rotation
        if not self.rotation and world.has(child, Sprite):
            self.rotation = world.get(child, Sprite).rotation
        if not world.has(child, Position):
            x, y = world.get(self.entity, Position)
            world.add(child, Position(x + self._offset_x, y + self._offset_y))
