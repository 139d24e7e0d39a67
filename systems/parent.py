"""Children follow their parents."""

import numpy as np

from ecs_dino.components import Character, Collider, Parent, Sprite
from ecs_dino.ecs.system import System
from ecs_dino.ecs.table import ComponentTable, places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.geometry import Mask
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array, Record, Rows
from ecs_dino.physics.bodies.body import COLLIDER, IS_STATIC, SPINS, Body
from ecs_dino.physics.bodies.table import BodyTable


class Tie(Record):
    """The rows of one child and of its parent. Parents' ties come before their children's."""

    link: int  # Among the Parents.
    sprite: int
    parent_link: int
    parent_body: int
    parent_character: int
    parent_sprite: int
    has_flipped: bool
    has_turned: bool  # And has a Collider, whose shape only Python can turn.


class ParentSystem(System):
    """Moves, mirrors and turns each entity that has a `Parent`.

    `game_systems` lists it twice: before the broad phase, so that a sword hits where it is, and
    again once collisions have moved the parents.
    """

    runs = (Parent,)

    def __init__(self) -> None:
        self._ties = Tie.zeros(0)
        self._tied_at: object = None

    def process(self, dt: float) -> None:
        tables, bodies = self.world.resources[Tables], self.world.resources[BodyTable]
        if not tables.count(Parent):
            return
        if self._tied_at != _versions(tables, bodies):
            self._despawn_orphans(tables, bodies)
            self._ties, self._tied_at = _tied(tables, bodies), _versions(tables, bodies)
        ties, links = self._ties, tables.rows(Parent)
        sprites, characters = tables.table(Sprite).data, tables.table(Character).data
        if orient_children(ties, links, bodies.data, sprites, characters):
            for tie in ties[ties["has_flipped"] | ties["has_turned"]]:
                child = int(links["entity"][tie["link"]])
                self._reshape(child, has_flipped=tie["has_flipped"])
        place_children(ties, links, bodies.data)
        bodies.note_moves()

    def _despawn_orphans(self, tables: Tables, bodies: BodyTable) -> None:
        """`world.despawn` takes the children at once. Plain esper calls do not."""
        links = tables.rows(Parent)
        lost = links[bodies.rows_of(links["entity_"]) == NO_ROW][["entity", "entity_"]].tolist()
        self.world.despawn(*(child for child, parent in lost if not self.world.exists(parent)))

    def _reshape(self, child: int, *, has_flipped: bool) -> None:
        world = self.world
        link = world.get(child, Parent)
        if has_flipped and link.flips:
            link._parent_span, link._own_span = self._span(link.entity), self._span(child)
            for kind in (Sprite, Collider):
                if world.has(child, kind):
                    world.get(child, kind).flip_x = link._facing < 0  # type: ignore[attr-defined]
        if link.turns and world.has(child, Collider):
            collider = world.get(child, Collider)
            if not (isinstance(collider.shape, Mask) or collider._slot.has & SPINS):  # type: ignore[union-attr]
                collider.rotation = link._angle + link._facing * link.rotation

    def _span(self, entity: int) -> float:
        if self.world.has(entity, Collider):
            left, _, right, _ = self.world.get(entity, Collider).shape.bounds
            return left + right
        if not self.world.has(entity, Sprite):
            return 0.0
        sprite = self.world.get(entity, Sprite)
        width: float = sprite.image.width * sprite._scale_x
        return 2 * sprite.offset[0] + width * (1 - 2 * sprite.anchor[0])

    def __getstate__(self) -> None:
        """It holds only where the components' rows are."""


def _versions(tables: Tables, bodies: BodyTable) -> tuple[object, ...]:
    kinds = Parent, Sprite, Character
    return tables, bodies.version, *(tables.table(kind).version for kind in kinds)


def _tied(tables: Tables, bodies: BodyTable) -> Array:
    links = tables.rows(Parent)
    ties, parents = Tie.zeros(len(links)), links["entity_"]
    ties["link"], ties["parent_body"] = np.arange(len(links)), bodies.rows_of(parents)
    ties["sprite"] = _rows_in(tables.table(Sprite), links["entity"])
    ties["parent_link"] = _rows_in(tables.table(Parent), parents)
    ties["parent_sprite"] = _rows_in(tables.table(Sprite), parents)
    ties["parent_character"] = _rows_in(tables.table(Character), parents)
    order = _depths(ties["parent_link"], links["entity"]).argsort()
    is_placed = (links["body"] != NO_ROW) & (ties["parent_body"] != NO_ROW)
    is_placed &= bodies.data["has"][links["body"]] & IS_STATIC == 0
    placed: Array = np.take(ties, order[is_placed[order]])
    return placed


def _rows_in(table: ComponentTable, entities: Array) -> Array:
    known, rows = table.in_entity_order()
    places, is_there = places_in(known, entities)
    return np.where(is_there, rows[places], NO_ROW) if len(known) else np.full(len(places), NO_ROW)


def _depths(above: Array, entities: Array) -> Array:
    """How many links are above each. Every round doubles the reach."""
    depths, reach = np.where(above == NO_ROW, 0, 1), above.copy()
    for _ in range(len(above).bit_length() + 1):
        climbing = np.flatnonzero(reach != NO_ROW)
        if not len(climbing):
            return depths
        depths[climbing] += depths[reach[climbing]]
        reach[climbing] = reach[reach[climbing]]
    loop = [reach.max()]
    while above[loop[-1]] != loop[0]:
        loop.append(above[loop[-1]])
    names = " -> ".join(map(str, entities[[*loop, loop[0]]][:12]))
    raise ValueError(f"The Parents of entities {names} form a loop; remove one of them.")


@inlined
def _facing_of(tie: Tie, sprites: Rows[Sprite], characters: Rows[Character]) -> float:
    if tie.parent_character != NO_ROW:
        return characters[tie.parent_character].facing
    return -1.0 if tie.parent_sprite != NO_ROW and sprites[tie.parent_sprite].flip_x else 1.0


@inlined
def _angle_of(tie: Tie, parent: Body, sprites: Rows[Sprite]) -> float:
    is_physical = parent.has & SPINS or (parent.has & COLLIDER and parent.rotation)
    if is_physical or tie.parent_sprite == NO_ROW:
        return parent.rotation
    return sprites[tie.parent_sprite].rotation


@kernel
def orient_children(
    ties: Rows[Tie], links: Rows[Parent], bodies: Rows[Body], sprites: Rows[Sprite],
    characters: Rows[Character],
) -> bool:  # fmt: skip
    """Hand facing and rotation down. Returns whether any tie has flipped or turned."""
    has_changes = False
    for n in range(len(ties)):
        tie = ties[n]
        link, parent = links[tie.link], bodies[tie.parent_body]
        facing, angle = _facing_of(tie, sprites, characters), _angle_of(tie, parent, sprites)
        if tie.parent_link != NO_ROW:
            above = links[tie.parent_link]
            facing = above._facing if above.flips else facing
            if above.turns and not parent.has & SPINS:
                angle = above._angle + above._facing * above.rotation
        facing, body = facing if link.flips else 1.0, bodies[link.body]
        tie.has_flipped = facing != link._facing
        link._facing, link._angle = facing, angle if link.turns else 0.0
        own_angle = link._angle + facing * link.rotation
        is_turned = link.turns and not body.has & SPINS
        tie.has_turned = is_turned and body.has & COLLIDER != 0 and body.rotation != own_angle
        if tie.sprite != NO_ROW:
            sprite = sprites[tie.sprite]
            tie.has_flipped |= link.flips and sprite.flip_x != (facing < 0)
            sprite.rotation = own_angle if is_turned else sprite.rotation
        has_changes |= tie.has_flipped or tie.has_turned
    return has_changes


@kernel
def place_children(ties: Rows[Tie], links: Rows[Parent], bodies: Rows[Body]) -> None:
    """Also where each began the step, so that a flip or a teleport sweeps through nothing."""
    for n in range(len(ties)):
        link, parent = links[ties[n].link], bodies[ties[n].parent_body]
        body, x, y = bodies[link.body], link._offset_x, link._offset_y
        if link._facing < 0:
            cos, sin = cos_sin(-link.rotation if link.turns else 0.0)
            across, up = turned(link._own_span, 0.0, cos, sin)
            x, y = link._parent_span - x - across, y - up
        cos, sin = cos_sin(link._angle)
        dx, dy = turned(x, y, cos, sin)
        body.x, body.y = parent.x + dx, parent.y + dy
        if link.turns and parent.has & SPINS:
            cos, sin = cos_sin(parent.last_rotation)
            dx, dy = turned(x, y, cos, sin)
        is_still = parent.has & IS_STATIC
        body.prev_x = body.last_x = (parent.x if is_still else parent.last_x) + dx
        body.prev_y = body.last_y = (parent.y if is_still else parent.last_y) + dy
