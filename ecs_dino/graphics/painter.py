"""Gathers the quads of one frame of a world."""

import math
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_dino.assets.colors import packed
from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE, Clip
from ecs_dino.components import Animation, Backdrop, Fill, ParallaxOrigin, Sprite, Text, TileLayer
from ecs_dino.components._drawn import component_at, every
from ecs_dino.components.fill import NOT_POOLED, OF_COLLIDER
from ecs_dino.ecs.tables import Store
from ecs_dino.effects import camera as aiming
from ecs_dino.graphics.kernels import add_fills, add_pictures
from ecs_dino.graphics.quads import SPRITES, TEXTS, QuadList, ViewTransform
from ecs_dino.graphics.text import Look, lettered
from ecs_dino.graphics.tiles import add_backdrop, add_tiles
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDES, IS_CHARACTER
from ecs_dino.physics.bodies.shape_pool import ShapePool

if TYPE_CHECKING:
    from ecs_dino.world import World

# By `Body.kind`, and then for sensors.
_CHARACTER, _SENSOR = 3, 5
_KIND_COLORS = np.array(
    [
        packed("color", color)
        for color in ("#6b7a94", "#b48ef0", "#5aa9f5", "#7ddf8a", "#ffa552", "#ffe15a70")
    ],
    np.uint32,
)
_OWN_IMAGES = np.empty(0, np.int32)


class _Drawing:
    """What is kept between the frames of one world."""

    def __init__(self) -> None:
        self.shapes = ShapePool()  # Those of Fills that do not use their Collider's.
        self.density = 1
        self.is_new = True


_drawings: weakref.WeakKeyDictionary[Store, _Drawing] = weakref.WeakKeyDictionary()


def transform_of(world: "World", view: Any, width: int, height: int, alpha: float) -> ViewTransform:
    """How a RenderSystem's view falls on a target of this size."""
    scale = min(width / view.size[0], height / view.size[1])
    camera, (x, y) = view.camera, view._centre(alpha)
    jolt_x, jolt_y = aiming.jolt(camera, _time(world, alpha))
    origin = view.size[0] / 2, view.size[1] / 2
    for chosen in every(world._store, ParallaxOrigin):
        origin = chosen.x, chosen.y
    numbers = x + jolt_x, y + jolt_y, *origin, camera.zoom * scale, scale, width, height, alpha
    return ViewTransform(*map(float, numbers))


def _time(world: "World", alpha: float) -> float:
    return max(world.time - world.dt * (1 - alpha), 0)


def paint(quads: QuadList, world: "World", view: Any, transform: ViewTransform) -> None:
    store = world._synced()
    drawing = _drawings.get(store) or _drawings.setdefault(store, _Drawing())
    # On the first frame every kernel runs, so that none is compiled in mid-game.
    is_first, drawing.is_new = drawing.is_new, False
    kinds: Any = (Backdrop, add_backdrop), (TileLayer, add_tiles)
    for kind, add in kinds:
        if _count(store, kind):
            _add_layers(quads, store, kind, add, transform, _time(world, transform.alpha))
    if _shows_colliders(store, view):
        drawn = np.concatenate([store.rows(kind)["body"] for kind in (Sprite, Fill)])
        add_colliders(quads, store, transform, skip=drawn)
    if is_first or _count(store, Fill):
        _pool_shapes(store, drawing.shapes)
        _add_fills(quads, store, store.rows(Fill), _order(store, Fill), drawing.shapes, transform)
    if is_first or _count(store, Sprite):
        _add_pictures(quads, store, Sprite, _sprite_images(store), transform, SPRITES)
    view._particles.add_quads(quads, transform)
    if _count(store, Text):
        _letter(store, drawing, math.ceil(transform.scale))
        _add_pictures(quads, store, Text, _OWN_IMAGES, transform, TEXTS)


def _add_layers(
    quads: QuadList, store: Store, kind: Any, add: Any, transform: ViewTransform, time: float
) -> None:
    rows, bodies = store.rows(kind).view(np.recarray), store.bodies.rows.view(np.recarray)
    for index in _order(store, kind).tolist():
        if (row := rows[index]).visible:
            add(quads, component_at(store, kind, index), row, bodies[row.body], transform, time)


def _count(store: Store, kind: Any) -> int:
    return len(store.table(kind).slots)


def _order(store: Store, kind: Any) -> Array:
    return store.join(kind).reshape(-1)


def _shows_colliders(store: Store, view: Any) -> bool:
    if view.show_colliders is not None:
        return bool(view.show_colliders)
    return not any(_count(store, kind) for kind in (Sprite, TileLayer, Backdrop))


def _add_pictures(
    quads: QuadList, store: Store, kind: Any, images: Array, transform: ViewTransform, rank: int
) -> None:
    pictures, order, bodies = store.rows(kind), _order(store, kind), store.bodies.rows
    quads.fill(
        add_pictures, pictures, order, images, bodies, IMAGE_REGISTRY.places, transform, rank
    )


def _sprite_images(store: Store) -> Array:
    if not len(animations := store.rows(Animation)):
        return _OWN_IMAGES
    images = store.rows(Sprite)["_image"].copy()
    rows, sprites = store.join(Animation, Sprite).T
    clips, elapsed = animations["_clip"][rows], animations["elapsed"][rows]
    for number in np.unique(clips).tolist():
        clip, playing = Clip._living[number], clips == number
        images[sprites[playing]] = clip._images[clip._frame_at(elapsed[playing])]
    return images


def _letter(store: Store, drawing: _Drawing, density: int) -> None:
    """Make an image for each label that has changed."""
    rows = store.rows(Text)
    if density != drawing.density:
        rows["_image"], drawing.density = NO_IMAGE, density
    for row in np.flatnonzero(rows["_image"] == NO_IMAGE).tolist():
        label = component_at(store, Text, row)
        look = Look(*(getattr(label, name) for name in Look._fields))
        image = lettered(label.text, look, density)
        vars(label)["_lettering"], label._image = image, image._number


def _pool_shapes(store: Store, pool: ShapePool) -> None:
    roots = store.rows(Fill)["_root"]
    if pool.is_due(len(roots)):
        roots[roots >= 0] = pool.keep_only(roots[roots >= 0])
    for row in np.flatnonzero(roots == NOT_POOLED).tolist():
        shape = component_at(store, Fill, row).shape
        assert shape is not None
        roots[row] = pool.root(shape)


def _add_fills(
    quads: QuadList,
    store: Store,
    fills: Array,
    order: Array,
    own: ShapePool,
    transform: ViewTransform,
) -> None:
    colliders = store.bodies.shapes
    shapes = colliders.pieces, colliders.vertices, own.pieces, own.vertices
    quads.fill(
        add_fills, fills, order, store.bodies.rows, *shapes, IMAGE_REGISTRY.places, transform
    )


def plain_fills(count: int) -> Array:
    """Rows such as a Fill has, for shapes that no Fill draws."""
    fills = np.zeros(count, Fill._layout.dtype)
    for name in ("opacity", "visible", "_parallax_x", "_parallax_y"):
        fills[name] = 1
    fills["_image"] = NO_IMAGE
    return fills


def add_colliders(
    quads: QuadList, store: Store, transform: ViewTransform, skip: Any = (), outline: float = 0
) -> None:
    """Every collider but those of the body rows in `skip`, in a colour for its kind."""
    bodies = store.bodies.rows
    wanted = bodies["has"] & COLLIDES == COLLIDES
    wanted[np.asarray(skip, np.int64)] = False
    rows = np.flatnonzero(wanted)
    kinds = np.where(bodies["has"][rows] & IS_CHARACTER, _CHARACTER, bodies["kind"][rows])
    fills = plain_fills(len(rows))
    fills["body"], fills["_root"], fills["_outline"] = rows, OF_COLLIDER, outline
    fills["_color"] = _KIND_COLORS[np.where(bodies["sensor"][rows], _SENSOR, kinds)]
    if outline:  # Paler, to show against a fill of the same colour.
        fills["_color"] = fills["_color"] >> 1 | 0xFF80_8080
    # Statics lie at the end of the table, and belong behind.
    _add_fills(
        quads, store, fills, np.arange(len(rows))[::-1].copy(), store.bodies.shapes, transform
    )
