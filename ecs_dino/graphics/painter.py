"""Gathers the quads of one frame of a world."""

import math
import weakref
from typing import Any

import numpy as np

from ecs_dino.assets.colors import packed
from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE, Clip
from ecs_dino.assets.languages import languages
from ecs_dino.components.fill import NOT_POOLED, OF_COLLIDER, Fill
from ecs_dino.components.layers import Backdrop, ParallaxOrigin, TileLayer
from ecs_dino.components.light import Light, Shadow
from ecs_dino.components.sprite import Animation, Sprite
from ecs_dino.components.text import Text
from ecs_dino.ecs.table import NO_ROW, places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.graphics.kernels import add_fills, add_labels, add_sprites
from ecs_dino.graphics.lights import Scene
from ecs_dino.graphics.particles import add_particles
from ecs_dino.graphics.quads import (
    FILLS,
    HUD_LAYER,
    Z_LIMIT,
    Pen,
    QuadList,
    ViewTransform,
    is_shown,
    origin,
    span_lines,
)
from ecs_dino.graphics.riders import as_drawn
from ecs_dino.graphics.text import lettered, spell_out
from ecs_dino.graphics.tiles import add_backdrop, add_tiles
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import CHARACTER, COLLIDER
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.shape_pool import ShapePool
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.collision.space import STATICS
from ecs_dino.physics.joints.registry import Joints
from ecs_dino.systems.render.camera import rectangle_of, shaken
from ecs_dino.world.world import World

# By `Body.kind`, and then for sensors.
_PALETTE = "#6b7a94", "#b48ef0", "#5aa9f5", "#7ddf8a", "#ffa552", "#ffe15a70"
_KIND_COLORS = np.array([packed("color", color) for color in _PALETTE], np.uint32)
_SENSOR = len(_PALETTE) - 1
_OWN_IMAGES = np.empty(0, np.int32)
_JOINT_COLOR, _JOINT_WIDTH = packed("color", "#e8e2d0"), 2  # Screen pixels.


class _Drawing:
    """What is kept between the frames of one world."""

    def __init__(self) -> None:
        self.shapes = ShapePool()  # Those of Fills that do not use their Collider's.
        self.shadow_shapes = ShapePool()
        self.lettered_for: object = None  # A density and a language.


_drawings: weakref.WeakKeyDictionary[Tables, _Drawing] = weakref.WeakKeyDictionary()


def transform_of(
    world: World, view: Any, width: int, height: int, alpha: float, camera: Any = None
) -> ViewTransform:
    """How a camera's view, by default the first's, falls on its part of a target of this size."""
    scale, camera = min(width / view.size[0], height / view.size[1]), camera or view.camera
    (x, y), _, zoom = view._lens(camera, alpha)
    if camera._shake:
        x, y = shaken(camera, view.size, (x, y), time_of(world, alpha))
    parallax_origin = [side / 2 for side in rectangle_of(camera, view.size)[2:]]
    for chosen in world.resources[Tables].every(ParallaxOrigin):
        parallax_origin = [chosen.x, chosen.y]
    part = rectangle_of(camera, (width, height), round)[2:]
    numbers = x, y, *parallax_origin, zoom * scale, scale, *part, alpha
    return ViewTransform._make([*map(float, numbers), camera.shows | HUD_LAYER])


def time_of(world: World, alpha: float) -> float:
    return max(world.time - world.dt * (1 - alpha), 0)


def light_scene(world: World) -> Scene | None:
    """None if there is no Light."""
    if not (tables := world.resources[Tables]).count(Light):
        return None
    pool = _drawing_of(tables).shadow_shapes
    _pool_shapes(tables, Shadow, pool)
    lights, space = tables.rows(Light), world.resources[Colliders].space
    return Scene(
        space(STATICS if lights["shadows"].any() else 0), lights,
        tables.table(Light).in_entity_order()[1], tables.rows(Shadow), (pool.pieces, pool.vertices),
        tables.table(Shadow).in_entity_order()[0],
    )  # fmt: skip


def _drawing_of(tables: Tables) -> _Drawing:
    return _drawings.get(tables) or _drawings.setdefault(tables, _Drawing())


def _pool_shapes(tables: Tables, kind: Any, pool: ShapePool) -> None:
    roots = tables.rows(kind)["_root"]
    if pool.is_due(len(roots)):
        roots[roots >= 0] = pool.keep_only(roots[roots >= 0])
    for row in np.flatnonzero(roots == NOT_POOLED).tolist():
        roots[row] = pool.root(tables.component_at(kind, row).shape)


class Painter:
    """Adds the quads of one world's components to one frame."""

    def __init__(self, quads: QuadList, world: World, transform: ViewTransform) -> None:
        self._quads, self._transform, self._time = quads, transform, time_of(world, transform.alpha)
        self._tables, self._bodies = world.resources[Tables], world.resources[BodyTable]
        self._matcher = world._matcher
        self._tables.sync_from_esper()
        self._poses, self._joints = world.resources[Poses].spinners().poses, world.resources[Joints]
        self._placed = as_drawn(self._bodies, world.resources[Touches].active, transform.zoom)

    def paint(self, view: Any) -> None:
        tables, count = self._tables, self._tables.count
        drawing = _drawing_of(tables)
        self._add_layers(Backdrop, add_backdrop)
        self._add_layers(TileLayer, add_tiles)
        if self._shows_colliders(view):
            drawn = np.concatenate([tables.rows(each)["body"] for each in (Sprite, Fill)])
            self.add_colliders(skip=drawn)
        if count(Fill):
            _pool_shapes(tables, Fill, drawing.shapes)
            self._add_fills(tables.rows(Fill), self._order(Fill), drawing.shapes)
        if self._joints.are_in_use:
            self._add_joints(every=self._shows_colliders(view))
        if count(Sprite):
            first = self._quads.count
            self._add_images(Sprite, self._sprite_images(), add_sprites)
            if tables.rows(Sprite)["_has_shader"].any():
                self._give_pens(self._quads.rows["pen"][first:])
        add_particles(self._quads, view._particles, self._transform)
        if count(Text):
            self._letter(drawing, math.ceil(self._transform.scale))
            first = self._quads.count
            self._add_images(Text, _OWN_IMAGES, add_labels)
            spell_out(self._quads, first)

    def add_colliders(self, skip: Any = (), outline: float = 0) -> None:
        """Every collider but those of the body rows in `skip`, in a colour for its kind."""
        bodies, skipped = self._bodies.rows, np.asarray(skip, np.int64)
        wanted = bodies["has"] & COLLIDER != 0
        wanted[skipped[skipped != NO_ROW]] = False
        rows = np.flatnonzero(wanted)
        kinds = np.where(bodies["is_character"][rows], CHARACTER, bodies["kind"][rows])
        fills = plain_fills(len(rows))
        fills["body"], fills["_root"], fills["_outline"] = rows, OF_COLLIDER, outline
        fills["_color"] = _KIND_COLORS[np.where(bodies["sensor"][rows], _SENSOR, kinds)]
        if outline:  # Paler, to show against a fill of the same colour.
            fills["_color"] = fills["_color"] >> 1 | 0xFF80_8080
        # Statics lie at the end of the table, and belong behind.
        self._add_fills(
            fills, np.arange(len(rows), dtype=np.int64)[::-1].copy(), self._bodies.shapes
        )

    def _add_joints(self, *, every: bool) -> None:
        """A line between the anchors of each that has a Fill, or of `every` one."""
        entities, ends = self._joints.lines(self._transform.alpha)
        known, order = self._tables.table(Fill).in_entity_order()
        places, has_fill = places_in(known, entities)
        fills = plain_fills(len(entities))
        fills["_color"], fills["visible"] = _JOINT_COLOR, every
        fills[has_fill] = self._tables.rows(Fill)[order[places[has_fill]]]
        shown = fills["visible"] & (fills["_view_layers"] & np.int64(self._transform.shows) != 0)
        shown &= np.isfinite(ends).all(axis=(1, 2))
        (x, y, zoom), fills = origin(self._transform), fills[shown]
        alphas = np.rint((fills["_color"] >> 24) * fills["opacity"].clip(0, 1)).astype(np.uint32)
        colors = fills["_color"] & 0xFF_FFFF | alphas << 24
        added = self._quads.add(len(fills), FILLS, fills["z"].clip(-Z_LIMIT, Z_LIMIT), colors)
        if len(self._quads.sort_ys):  # By its lower end, as a line on the Canvas is.
            lowest = ends[shown][:, :, 1].min(axis=1)
            self._quads.sort_ys[self._quads.count - len(fills) : self._quads.count] = lowest
        span_lines(added, ends[shown] * zoom + (x, y), _JOINT_WIDTH * self._transform.scale)

    def _give_pens(self, pens: Array) -> None:
        numbers: dict[int, int] = {}
        for n in np.flatnonzero(pens).tolist():
            shader = self._tables.component_at(Sprite, -1 - pens[n]).shader
            if id(shader) not in numbers:
                numbers[id(shader)] = len(self._quads.pens)
                self._quads.pens.append(Pen(shader=shader))
            pens[n] = numbers[id(shader)]

    def _order(self, kind: Any) -> Array:
        return self._tables.table(kind).in_entity_order()[1]

    def _shows_colliders(self, view: Any) -> bool:
        if view.show_colliders is not None:
            return bool(view.show_colliders)
        return not any(map(self._tables.count, (Sprite, TileLayer, Backdrop)))

    def _add_layers(self, kind: Any, add: Any) -> None:
        if not self._tables.count(kind):
            return
        rows = self._tables.rows(kind).view(np.recarray)
        bodies = self._placed.view(np.recarray)
        for index in self._order(kind).tolist():
            if is_shown(self._transform, row := rows[index]):
                layer = self._tables.component_at(kind, index)
                add(self._quads, layer, row, bodies[row.body], self._transform, self._time)

    def _add_images(self, kind: Any, images: Array, add: Any) -> None:
        rows = self._tables.rows(kind)
        drawn = rows, self._order(kind), self._placed, IMAGE_REGISTRY.regions, self._poses
        self._quads.fill(add, drawn, images, self._transform)

    def _add_fills(self, fills: Array, order: Array, own: ShapePool) -> None:
        drawn = fills, order, self._placed, IMAGE_REGISTRY.regions, self._poses
        pools = [(pool.pieces, pool.vertices) for pool in (self._bodies.shapes, own)]
        self._quads.fill(add_fills, drawn, *pools, self._transform)

    def _sprite_images(self) -> Array:
        if not len(animations := self._tables.rows(Animation)):
            return _OWN_IMAGES
        images = self._tables.rows(Sprite)["_image"].copy()
        rows, sprites = (each.rows for each in self._matcher.match((Animation, Sprite)).parts)
        clips, elapsed = animations["_clip"][rows], animations["elapsed"][rows]
        for number in np.unique(clips).tolist():
            clip, playing = Clip._living[number], clips == number
            images[sprites[playing]] = clip._images[clip._frame_at(elapsed[playing])]
        return images

    def _letter(self, drawing: _Drawing, density: int) -> None:
        """Lay out each label that has changed."""
        numbers = self._tables.rows(Text)["_image"]
        if (wanted := (density, languages._catalog)) != drawing.lettered_for:
            numbers[:], drawing.lettered_for = NO_IMAGE, wanted
        for row in np.flatnonzero(numbers == NO_IMAGE).tolist():
            label = self._tables.component_at(Text, row)
            image = vars(label)["_lettering"] = lettered(label, density)
            numbers[row] = image._number


def plain_fills(count: int) -> Array:
    """Rows such as a Fill has, for shapes that no Fill draws."""
    fills = np.zeros(count, Fill._layout.dtype)
    for name in ("opacity", "visible", "_view_layers", "_parallax_x", "_parallax_y"):
        fills[name] = 1
    fills["_image"] = NO_IMAGE
    return fills
