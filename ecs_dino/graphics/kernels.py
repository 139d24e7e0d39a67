"""Turns sprites and shapes into quads, leaving out those that are off the screen."""

import math
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ecs_dino.assets.images import NO_IMAGE, NO_PAGE, ImageRegion
from ecs_dino.components import Fill, Sprite, Text
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import BOX, CIRCLE, GROUP, Pool
from ecs_dino.graphics.quads import (
    DISC,
    FILLS,
    PARALLELOGRAM,
    REPEATED,
    RING,
    SOLID,
    SPRITES,
    STRETCHED,
    TEXTS,
    TRIANGLE,
    Z_LIMIT,
    Placement,
    Quad,
    Run,
    ViewTransform,
    locate,
    nearest,
    sort_y,
    style,
)
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD, ahead, prefetch
from ecs_dino.jit.records import Array1, Rows
from ecs_dino.physics.bodies.body import COLLIDER, Body

NOT_UPLOADED, NOT_SORTED = -1, -2
_LARGEST_ALIGNED = 16  # Pixels a texel. GPUs address a texture to only 1/256 of a texel.

_locate, _style, _nearest = inlined(locate), inlined(style), inlined(nearest)
_sort_y = inlined(sort_y)


_Drawn = TypeVar("_Drawn")


class DrawList(NamedTuple, Generic[_Drawn]):
    """The components of one kind, and the arrays that they refer to."""

    components: Rows[_Drawn]
    order: Array1[np.int64]  # The rows to draw.
    bodies: Rows[Body]
    regions: Rows[ImageRegion]


@inlined
def _span(
    quad: Quad, x: float, y: float, across_x: float, across_y: float, up_x: float, up_y: float
) -> None:
    quad.x, quad.y = x, y
    quad.across_x, quad.across_y, quad.up_x, quad.up_y = across_x, across_y, up_x, up_y


@inlined
def _add_images(
    quads: Rows[Quad],
    sort_ys: Array1[np.float64],
    count: int,
    draw_list: DrawList[Any],
    images: Array1[np.int32],
    transform: ViewTransform,
    rank: int,
) -> int:
    """Draw Sprites or Texts. `images`, unless it is empty, replaces their own."""
    sprites, order, bodies, regions = draw_list
    for n in range(len(order)):
        upcoming = sprites[np.uint64(order[ahead(n, len(order))])]
        prefetch(bodies, upcoming.body, 0)
        prefetch(bodies, upcoming.body, 2)
        prefetch(quads, count + AHEAD, 0)
        row = np.uint64(order[n])
        sprite = sprites[row]
        image = images[row] if len(images) else sprite._image
        if not sprite.visible or image == NO_IMAGE:
            continue
        at = _locate(transform, sprite, bodies[sprite.body])
        x, y, zoom = at.x, at.y, at.zoom
        width = regions[image].width * sprite._scale_x * zoom
        height = regions[image].height * sprite._scale_y * zoom
        x, y = x + sprite._offset_x * zoom, y + sprite._offset_y * zoom
        across_x, across_y, up_x, up_y = width, 0.0, 0.0, height
        if sprite.rotation == 0:
            x = _nearest(x - sprite._anchor_x * width)
            y = _nearest(y - sprite._anchor_y * height)
            # At a fractional zoom, rounding up leaves no crack between sprites laid edge to edge.
            across_x, up_y = _whole(width), _whole(height)
        else:
            cos, sin = cos_sin(sprite.rotation)
            across_x, across_y, up_x, up_y = width * cos, width * sin, -height * sin, height * cos
            x -= sprite._anchor_x * across_x + sprite._anchor_y * up_x
            y -= sprite._anchor_x * across_y + sprite._anchor_y * up_y
        if not (
            abs(2 * x + across_x + up_x - transform.width)
            < transform.width + abs(across_x) + abs(up_x)
            and abs(2 * y + across_y + up_y - transform.height)
            < transform.height + abs(across_y) + abs(up_y)
        ):
            continue
        if sprite.flip_x:
            x, y, across_x, across_y = x + across_x, y + across_y, -across_x, -across_y
        if sprite.flip_y:
            x, y, up_x, up_y = x + up_x, y + up_y, -up_x, -up_y
        quad = quads[min(count, len(quads) - 1)]
        _span(quad, x, y, across_x, across_y, up_x, up_y)
        quad.color, quad.z = _style(sprite)
        quad.form, quad.paint, quad.lit = PARALLELOGRAM, STRETCHED, not sprite.hud
        quad.image, quad.rank = image, rank
        quad.flash, quad.additive = 0, 255 * sprite.additive
        if sprite.flash > 0:
            quad.flash = int(min(sprite.flash, 1.0) * 255 + 0.5)
        if count < len(sort_ys):
            sort_ys[count] = _sort_y(transform, sprite, bodies[sprite.body])
        count += 1
    return count


@kernel
def add_sprites(
    quads: Rows[Quad], sort_ys: Array1[np.float64], count: int, draw_list: DrawList[Sprite],
    images: Array1[np.int32], transform: ViewTransform,
) -> int:  # fmt: skip
    return _add_images(quads, sort_ys, count, draw_list, images, transform, SPRITES)


@kernel
def add_labels(
    quads: Rows[Quad], sort_ys: Array1[np.float64], count: int, draw_list: DrawList[Text],
    images: Array1[np.int32], transform: ViewTransform,
) -> int:  # fmt: skip
    return _add_images(quads, sort_ys, count, draw_list, images, transform, TEXTS)


@inlined
def _whole(length: float) -> float:
    return math.copysign(np.ceil(abs(length) - 1e-6), length)


@kernel
def add_fills(
    quads: Rows[Quad], sort_ys: Array1[np.float64], count: int, draw_list: DrawList[Fill],
    collider_shapes: Pool, own_shapes: Pool, transform: ViewTransform,
) -> int:  # fmt: skip
    fills, order, bodies, regions = draw_list
    for row in order:
        fill = fills[row]
        body = bodies[fill.body]
        (pieces, vertices), at = own_shapes, int(fill._root)
        if at < 0:
            (pieces, vertices), at = collider_shapes, int(body.shape)
        if not fill.visible or (fill._root < 0 and not body.has & COLLIDER):
            continue
        placement = _locate(transform, fill, body)
        x, y, zero_x, zero_y, zoom = placement
        first, end = count, at + pieces[at].size
        while at < end:
            piece = pieces[at]
            on_screen = (
                x + piece.x1 * zoom > 0
                and x + piece.x0 * zoom < transform.width
                and y + piece.y1 * zoom > 0
                and y + piece.y0 * zoom < transform.height
            )
            if on_screen and piece.kind != GROUP:
                convex = Convex(piece, vertices)
                count = _add_piece(quads, count, convex, placement, fill._outline, transform)
            at += 1 if on_screen else piece.size
        for added in range(first, min(count, len(quads))):
            quad = quads[added]
            quad.color, quad.z = _style(fill)
            quad.image, quad.rank, quad.lit, quad.paint = fill._image, FILLS, not fill.hud, SOLID
            quad.flash = quad.additive = 0
            if added < len(sort_ys):
                sort_ys[added] = _sort_y(transform, fill, body)
            if fill._image != NO_IMAGE:
                region = regions[fill._image]
                width, height = region.width * zoom, region.height * zoom
                quad.tile_x, quad.tile_y = zero_x % width, zero_y % height
                quad.tile_w, quad.tile_h, quad.paint = width, height, REPEATED
    return count


@helper
def _add_piece(
    quads: Rows[Quad], count: int, convex: Convex, at: Placement, outline: float,
    transform: ViewTransform,
) -> int:  # fmt: skip
    (piece, vertices), x, y, zoom, last = convex, at.x, at.y, at.zoom, len(quads) - 1
    quad, start = quads[min(count, last)], vertices[piece.first]
    if piece.kind == CIRCLE:
        reach = piece.radius * zoom + 1  # The spare pixel is for the soft edge.
        left, bottom = x + start.x * zoom - reach, y + start.y * zoom - reach
        _span(quad, left, bottom, 2 * reach, 0.0, 0.0, 2 * reach)
        quad.form, quad.tile_x = RING if outline else DISC, outline
        return count + 1
    if piece.kind == BOX and not outline:
        left, bottom = max(x + piece.x0 * zoom, 0.0), max(y + piece.y0 * zoom, 0.0)
        right = np.ceil(min(x + piece.x1 * zoom, transform.width) - 1e-6)
        top = np.ceil(min(y + piece.y1 * zoom, transform.height) - 1e-6)
        left, bottom = _nearest(left), _nearest(bottom)
        _span(quad, left, bottom, right - left, 0.0, 0.0, top - bottom)
        quad.form = PARALLELOGRAM
        return count + 1
    for corner in range(0 if outline else 1, piece.corners - (0 if outline else 1)):
        a, b = vertices[piece.first + corner], vertices[piece.first + (corner + 1) % piece.corners]
        quad = quads[min(count, last)]
        up_x, up_y = (start.x - a.x) * zoom, (start.y - a.y) * zoom
        if outline:
            up_x, up_y = -a.nx * outline, -a.ny * outline
        along_x, along_y = (b.x - a.x) * zoom, (b.y - a.y) * zoom
        _span(quad, x + a.x * zoom, y + a.y * zoom, along_x, along_y, up_x, up_y)
        quad.form = PARALLELOGRAM if outline else TRIANGLE
        count += 1
    return count


@inlined
def _is_aligned(quad: Quad) -> bool:
    across, up = quad.across_x / quad.w, quad.up_y / quad.h
    upright = quad.across_y == 0 and quad.up_x == 0
    on_pixels = quad.x == np.floor(quad.x) and quad.y == np.floor(quad.y)
    whole = across == np.floor(across) and up == np.floor(up)
    return bool(upright and on_pixels and whole and max(abs(across), abs(up)) <= _LARGEST_ALIGNED)


@kernel
def arrange(quads: Rows[Quad], regions: Rows[ImageRegion], runs: Rows[Run], is_sorted: bool) -> int:
    """Give quads their texels, and split them into runs that each take one draw call.

    Returns how many runs there are, or NOT_UPLOADED, or else NOT_SORTED.
    """
    count, in_order = 0, True
    z, key, run_page, run_hud = -np.inf, 0, NO_PAGE, False
    for row in range(len(quads)):
        quad, page = quads[row], NO_PAGE
        if quad.image != NO_IMAGE:
            region = regions[quad.image]
            page = region.page
            if page == NO_PAGE:
                return NOT_UPLOADED
            quad.u, quad.v, quad.w, quad.h = region.u, region.v, region.w, region.h
        quad.page = page if quad.rank & 1 else NO_PAGE
        next_key = quad.rank * 2**32 + quad.page
        in_order &= quad.z > z or (quad.z == z and next_key >= key)
        z, key, hud = quad.z, next_key, quad.z > 2.5 * Z_LIMIT
        if row == 0 or hud != run_hud or (page != run_page and min(page, run_page) != NO_PAGE):
            run_page, run_hud = NO_PAGE, hud
            run = runs[count]
            run.start, run.hud, run.plain, run.aligned = row, hud, True, True
            run.effects = False
            count += 1
        if page != NO_PAGE:
            run_page = page
        run = runs[count - 1]
        run.end, run.page = row + 1, run_page
        run.plain &= quad.paint == STRETCHED
        run.effects |= quad.flash | quad.additive != 0
        run.aligned = run.aligned and run.plain and _is_aligned(quad)
    return count if in_order or is_sorted else NOT_SORTED
