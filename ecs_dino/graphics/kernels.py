"""Turns sprites and shapes into quads, leaving out those that are off the screen."""

import math
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ecs_dino.assets.images import NO_IMAGE, NO_PAGE, ImageRegion
from ecs_dino.components.fill import Fill
from ecs_dino.components.sprite import Sprite
from ecs_dino.components.text import Text
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import BOX, CIRCLE, GROUP, Pool
from ecs_dino.graphics.quads import (
    CANVAS_Z,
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
    Placement,
    Quad,
    Run,
    ViewTransform,
    is_shown,
    locate,
    nearest,
    sort_y,
    style,
    view_of,
)
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import AHEAD, ahead, prefetch
from ecs_dino.jit.records import Array1, Rows
from ecs_dino.physics.bodies.body import COLLIDER, SPINS, STATIC, Body
from ecs_dino.physics.bodies.poses import Pose, between_steps

NOT_UPLOADED, NOT_SORTED = -1, -2
_LARGEST_ALIGNED = 16  # Pixels a texel. GPUs address a texture to only 1/256 of a texel.

_locate, _style, _nearest = inlined(locate), inlined(style), inlined(nearest)
_sort_y, _is_shown = inlined(sort_y), inlined(is_shown)


_Drawn = TypeVar("_Drawn")


class DrawList(NamedTuple, Generic[_Drawn]):
    """The components of one kind, and the arrays that they refer to."""

    components: Rows[_Drawn]
    order: Array1[np.int64]  # The rows to draw.
    bodies: Rows[Body]
    regions: Rows[ImageRegion]
    poses: Rows[Pose]


@inlined
def _locate_turning(
    transform: ViewTransform, drawn: Any, body: Body, poses: Rows[Pose]
) -> tuple[Placement, float, float]:
    """Also the cosine and sine of its angle. One that turns is not rounded, or it would wobble."""
    at = _locate(transform, drawn, body)
    if not body.has & SPINS or (body.rotation == 0 and body.last_rotation == 0):
        return at, 1.0, 0.0
    share = 1.0 if body.kind == STATIC else transform.alpha
    x, y, cos, sin = between_steps(body, poses[body.spin], share)
    shift_x, shift_y, zoom = view_of(transform, drawn)
    return Placement(x * zoom + shift_x, y * zoom + shift_y, at.zero_x, at.zero_y, zoom), cos, sin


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
    sprites, order, bodies, regions, poses = draw_list
    for n in range(len(order)):
        upcoming = sprites[np.uint64(order[ahead(n, len(order))])]
        prefetch(bodies, upcoming.body, 0)
        prefetch(bodies, upcoming.body, 2)
        for line in range(2):
            prefetch(sprites, order[ahead(n + AHEAD, len(order))], line)
            prefetch(quads, count + AHEAD, line)
        row = np.uint64(order[n])
        sprite = sprites[row]
        image = images[row] if len(images) else sprite._image
        if not _is_shown(transform, sprite) or image == NO_IMAGE:
            continue
        at, cos, sin = _locate_turning(transform, sprite, bodies[sprite.body], poses)
        x, y, zoom = at.x, at.y, at.zoom
        cos, sin = (cos, sin) if rank == SPRITES else (1.0, 0.0)  # Words stay upright.
        offset_x, offset_y = turned(sprite._offset_x, sprite._offset_y, cos, sin)
        width = regions[image].width * sprite._scale_x * zoom
        height = regions[image].height * sprite._scale_y * zoom
        x, y = x + offset_x * zoom, y + offset_y * zoom
        across_x, across_y, up_x, up_y = width, 0.0, 0.0, height
        if sprite.rotation == 0 and cos == 1:
            x = _nearest(x - sprite._anchor_x * width)
            y = _nearest(y - sprite._anchor_y * height)
            # At a fractional zoom, rounding up leaves no crack between sprites laid edge to edge.
            across_x, up_y = _whole(width), _whole(height)
        else:
            own_cos, own_sin = cos_sin(sprite.rotation)
            cos, sin = turned(own_cos, own_sin, cos, sin)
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
        quad.form, quad.paint = PARALLELOGRAM, STRETCHED
        quad.glow = 255 if sprite.hud else sprite._glow
        quad.pen = -1 - order[n] if sprite._has_shader else 0  # The caller finds the Effect.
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
    fills, order, bodies, regions, poses = draw_list
    for row in order:
        fill = fills[row]
        body = bodies[fill.body]
        (pieces, vertices), at = own_shapes, int(fill._root)
        if at < 0:
            pieces, vertices = collider_shapes
            at = int(body.standing_shape if body.has & SPINS else body.shape)
        if not _is_shown(transform, fill) or (fill._root < 0 and not body.has & COLLIDER):
            continue
        placement, cos, sin = _locate_turning(transform, fill, body, poses)
        x, y, zero_x, zero_y, zoom = placement
        first, end = count, at + pieces[at].size
        while at < end:
            piece = pieces[at]
            middle_x, middle_y = turned(piece.x0 + piece.x1, piece.y0 + piece.y1, cos, sin)
            across, up = piece.x1 - piece.x0, piece.y1 - piece.y0
            width = across * abs(cos) + up * abs(sin)
            height = across * abs(sin) + up * abs(cos)
            on_screen = (
                abs(2 * x + middle_x * zoom - transform.width) < transform.width + width * zoom
                and abs(2 * y + middle_y * zoom - transform.height)
                < transform.height + height * zoom
            )
            if on_screen and piece.kind != GROUP:
                convex = Convex(piece, vertices)
                count = _add_piece(
                    quads, count, convex, placement, (cos, sin), fill._outline, transform
                )
                if piece.kind == CIRCLE and body.has & SPINS and fill._outline:
                    count = _add_spoke(quads, count, convex, placement, (cos, sin), fill._outline)
            at += 1 if on_screen else piece.size
        for added in range(first, min(count, len(quads))):
            quad = quads[added]
            quad.color, quad.z = _style(fill)
            quad.image, quad.rank, quad.paint, quad.pen = fill._image, FILLS, SOLID, 0
            quad.glow = 255 if fill.hud else fill._glow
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
    quads: Rows[Quad], count: int, convex: Convex, at: Placement, angle: tuple[float, float],
    outline: float, transform: ViewTransform,
) -> int:  # fmt: skip
    piece, vertices = convex
    x, y, zoom, last = at.x, at.y, at.zoom, len(quads) - 1
    quad, start = quads[min(count, last)], vertices[piece.first]
    cos, sin = angle[0] * zoom, angle[1] * zoom
    start_x, start_y = turned(start.x, start.y, cos, sin)
    if piece.kind == CIRCLE:
        reach = piece.radius * zoom + 1  # The spare pixel is for the soft edge.
        left, bottom = x + start_x - reach, y + start_y - reach
        _span(quad, left, bottom, 2 * reach, 0.0, 0.0, 2 * reach)
        quad.form, quad.tile_x = RING if outline else DISC, outline
        return count + 1
    if piece.kind == BOX and not outline and angle[0] == 1:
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
        (ax, ay), (bx, by) = turned(a.x, a.y, cos, sin), turned(b.x, b.y, cos, sin)
        up_x, up_y = start_x - ax, start_y - ay
        if outline:
            up_x, up_y = turned(-a.nx * outline, -a.ny * outline, angle[0], angle[1])
        _span(quad, x + ax, y + ay, bx - ax, by - ay, up_x, up_y)
        quad.form = PARALLELOGRAM if outline else TRIANGLE
        count += 1
    return count


@inlined
def _add_spoke(
    quads: Rows[Quad], count: int, circle: Convex, at: Placement, angle: tuple[float, float],
    width: float,
) -> int:  # fmt: skip
    """So that the outline of a circle shows how it has turned."""
    cos, sin = angle
    centre, length = circle.vertices[circle.piece.first], circle.piece.radius * at.zoom
    x, y = turned(centre.x * at.zoom, centre.y * at.zoom - width / 2, cos, sin)
    quad = quads[min(count, len(quads) - 1)]
    _span(quad, at.x + x, at.y + y, length * cos, length * sin, -width * sin, width * cos)
    quad.form = PARALLELOGRAM
    return count + 1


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
    count, in_order, pen, image = 0, True, 0, 0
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
        z, key, hud = quad.z, next_key, quad.z > CANVAS_Z
        is_apart = quad.pen != pen or (pen != 0 and quad.image != image)
        pen, image = quad.pen, quad.image
        if (
            row == 0
            or is_apart
            or hud != run_hud
            or (page != run_page and min(page, run_page) != NO_PAGE)
        ):
            run_page, run_hud = NO_PAGE, hud
            run = runs[count]
            run.start, run.hud, run.plain, run.aligned = row, hud, True, True
            run.effects, run.pen, run.image = False, pen, image
            count += 1
        if page != NO_PAGE:
            run_page = page
        run = runs[count - 1]
        run.end, run.page = row + 1, run_page
        run.plain &= quad.paint == STRETCHED
        run.effects |= quad.flash | quad.additive != 0
        run.aligned = run.aligned and run.plain and _is_aligned(quad)
    return count if in_order or is_sorted else NOT_SORTED
