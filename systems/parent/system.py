"""Where a child goes, and which way it faces."""

import math
from typing import Any

import numpy as np

from ecs_dino import System, World, system, uncompiled
from ecs_dino.components import Collider, Motion, Position, Spin, Sprite, facing_of
from ecs_dino.geometry import Mask, cos_sin

from ...components.parent import Parent
from .order import parents_first

_SIDEWAYS = 0.1


class ParentSystem(System):
    """Moves, mirrors and turns each entity that has a `Parent`.

    `game_systems` lists it twice: before the broad phase, so that a sword hits where it is, and
    again once collisions have moved the parents.
    """

    runs = (Parent,)

    def __init__(self) -> None:
        self._order: Any = np.zeros(0, np.int64)
        self._children = self._parents = self._order

    def process(self, dt: float) -> None:
        if not len(self.world.columns(Parent)):
            return
        with self.world.select(Parent) as (children, links):
            parents = links.entity
        if children is not self._children or (parents != self._parents).any():
            self._order = parents_first(children, parents)
            self._children, self._parents = children, parents
        self._follow(dt)

    @system(compiled=True)
    def _follow(self, world: World) -> None:
        for child in self._order:
            if world.has(child, Parent):  # Or it has just gone, with an orphan above it.
                link = world.get(child, Parent)
                if not world.exists(link.entity):
                    world.despawn(child)
                elif world.has(child, Motion) and world.has(link.entity, Position):
                    _orient(world, child, link)
                    _place(world, child, link)

    def __getstate__(self) -> None:
        """It holds only the order of the children."""


def _side_for(world: World, link: Parent) -> float:
    """While its parent faces up or down, a child stays on its side."""
    parent = link.entity
    if world.has(parent, Parent) and world.get(parent, Parent).flips:
        return world.get(parent, Parent)._facing
    x, _ = facing_of(world, parent)
    if abs(x) > _SIDEWAYS:
        return math.copysign(1.0, x)
    is_mirrored = world.has(parent, Sprite) and world.get(parent, Sprite).flip_x
    return link._facing if link._facing != 0 else -1.0 if is_mirrored else 1.0


def _angle_of(world: World, parent: int) -> float:
    spins, is_solid = world.has(parent, Spin), world.has(parent, Collider)
    if world.has(parent, Parent) and world.get(parent, Parent).turns and not spins:
        return _own_angle(world.get(parent, Parent))
    angle = world.get(parent, Collider).rotation if is_solid else 0.0
    if spins:
        return world.get(parent, Motion).rotation if world.has(parent, Motion) else angle
    return world.get(parent, Sprite).rotation if not angle and world.has(parent, Sprite) else angle


def _own_angle(link: Parent) -> float:
    return link._angle + link._facing * link.rotation


def _orient(world: World, child: int, link: Parent) -> None:
    facing = _side_for(world, link) if link.flips else 1.0
    has_flipped, link._facing = facing != link._facing, facing
    link._angle = _angle_of(world, link.entity) if link.turns else 0.0
    is_turned = link.turns and not world.has(child, Spin)
    if world.has(child, Sprite):
        sprite = world.get(child, Sprite)
        has_flipped |= sprite.flip_x != (facing < 0)
        if is_turned:
            sprite.rotation = _own_angle(link)
    if has_flipped and link.flips:
        _mirror(world, child, link)
    if is_turned and world.has(child, Collider):
        collider = world.get(child, Collider)
        if has_flipped or collider.rotation != _own_angle(link):
            _turn(collider, _own_angle(link))


@uncompiled
def _mirror(world: World, child: int, link: Parent) -> None:
    link._parent_span, link._own_span = _span(world, link.entity), _span(world, child)
    if world.has(child, Sprite):
        world.get(child, Sprite).flip_x = link._facing < 0
    if world.has(child, Collider):
        world.get(child, Collider).flip_x = link._facing < 0


@uncompiled
def _turn(collider: Collider, angle: float) -> None:
    if not isinstance(collider.shape, Mask):
        collider.rotation = angle


def _span(world: World, entity: int) -> float:
    if world.has(entity, Collider):
        left, _, right, _ = world.get(entity, Collider).shape.bounds
        return left + right
    if not world.has(entity, Sprite):
        return 0.0
    sprite = world.get(entity, Sprite)
    scale = sprite.scale[0] if isinstance(sprite.scale, tuple) else sprite.scale
    width: float = sprite.image.width * scale
    return 2 * sprite.offset[0] + width * (1 - 2 * sprite.anchor[0])


def _rotated(x: float, y: float, degrees: float) -> tuple[float, float]:
    cos, sin = cos_sin(degrees)
    return x * cos - y * sin, x * sin + y * cos


def _place(world: World, child: int, link: Parent) -> None:
    """Also where it began the step, so that a flip or a teleport sweeps through nothing."""
    x, y = link._offset_x, link._offset_y
    if link._facing < 0:
        across, up = _rotated(link._own_span, 0.0, -link.rotation if link.turns else 0.0)
        x, y = link._parent_span - x - across, y - up
    dx, dy = _rotated(x, y, link._angle)
    position, (parent_x, parent_y) = world.get(child, Position), world.get(link.entity, Position)
    position.x, position.y = parent_x + dx, parent_y + dy
    if world.has(link.entity, Motion):
        before = world.get(link.entity, Motion)
        parent_x, parent_y = before.start_x, before.start_y
        if link.turns and world.has(link.entity, Spin):
            dx, dy = _rotated(x, y, before.start_rotation)
    motion = world.get(child, Motion)
    motion.start_x, motion.start_y = parent_x + dx, parent_y + dy
