"""Finds the lights that reach the screen, and how far each gets in every direction.

A light with shadows casts rays, about a pixel apart where they leave the screen. Each piece of a
wall visits only the rays that it spans. The GPU then looks up each pixel's ray.
"""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.components.light import Light, Shadow
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.pieces import CIRCLE, GROUP, Pool
from ecs_dino.graphics.quads import HALF, ViewTransform
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array1, Float32, Record, Rows
from ecs_dino.physics.bodies.body import COLLIDER, SPINS, STATIC, Body
from ecs_dino.physics.collision.space import STATICS, Space
from ecs_dino.spatial.box_tree import Aabb, begin_walk, next_in_box

MAX_LIGHTS, MAX_SHADOWED = 4096, 256  # On one screen.
_FEWEST_RAYS, _MOST_RAYS = 64, 8192
_TOUCH = 1e-6  # px. Pieces this near have no gap between them.
_OPEN = 1e30
_WIDEST = 1e15  # px. The GPU squares shares of a radius in 32 bits.
_SEEPINGS = 2  # Pieces past the first that light may seep into.


class Lamp(Record):
    """A light as the GPU takes it, in the target's pixels."""

    x: Float32
    y: Float32
    radius: Float32
    falloff: Float32
    red: Float32
    green: Float32
    blue: Float32
    haze: Float32
    cos: Float32  # Of its cone's direction.
    sin: Float32
    half_spread: Float32  # In radians.
    bands: Float32
    first_ray: Float32
    rays: Float32  # 0 if it has no shadows.
    middle: Float32  # The angle of the middle ray,
    density: Float32  # and how many there are to a radian.
    softness: Float32
    seep: Float32
    strength: Float32
    spare: Float32


class Ray(Record):
    enters: Float32  # How far it gets before a wall,
    ends: Float32  # and within that wall.
    nearest: Float32  # The nearest wall whose soft edge reaches this ray.
    spare: Float32


class Scene(NamedTuple):
    space: Space
    lights: Rows[Light]
    order: Array1[np.int64]
    shadows: Rows[Shadow]
    shapes: Pool  # Those of the Shadows that have their own.
    glass: Array1[np.int64]  # The sorted entities that have a Shadow, which then decides.


class _Fan(NamedTuple):
    """One light's rays, in the world's units."""

    x: float
    y: float
    reach: float
    middle: float
    density: float
    first: int
    size: int
    seep: float
    zoom: float


@inlined
def _drawn_at(body: Body, alpha: float) -> tuple[float, float]:
    lag = 0.0 if body.kind == STATIC else 1 - alpha
    return body.x - (body.x - body.last_x) * lag, body.y - (body.y - body.last_y) * lag


@inlined
def _wrapped(angle: float) -> float:
    return angle - 2 * math.pi * np.floor(angle / (2 * math.pi) + 0.5)  # type: ignore[no-any-return]


@inlined
def _crossing(convex: Convex, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Where a ray from the origin enters and leaves a piece at (x, y). A miss leaves first."""
    piece, vertices = convex
    if piece.kind == CIRCLE:
        x, y = x + vertices[piece.first].x, y + vertices[piece.first].y
        along, square = x * dx + y * dy, piece.radius**2 - (x * dy - y * dx) ** 2
        half = math.sqrt(square) if square >= 0 else -1.0
        return along - half, along + half
    enters, leaves = -_OPEN, _OPEN
    for n in range(piece.first, piece.first + piece.corners):
        edge = vertices[n]
        gap, rate = (
            edge.nx * (x + edge.x) + edge.ny * (y + edge.y) + _TOUCH,
            edge.nx * dx + edge.ny * dy,
        )
        if rate < 0:
            enters = max(enters, gap / rate)
        elif rate > 0:
            leaves = min(leaves, gap / rate)
        elif gap < 0:
            leaves = -_OPEN
    return enters, leaves


@helper
def _block(
    rays: Rows[Ray], fan: _Fan, convex: Convex, x: float, y: float, is_seeping: bool
) -> None:
    piece, vertices = convex
    enters, leaves = _crossing(convex, x, y, 1.0, 0.0)
    if enters < -2 * _TOUCH and leaves > 2 * _TOUCH:
        enters, leaves = _crossing(convex, x, y, 0.0, 1.0)
        if enters < -2 * _TOUCH and leaves > 2 * _TOUCH:
            return  # The light is inside it, as a torch on a wall is.
    inside_x = inside_y = 0.0
    for n in range(piece.first, piece.first + piece.corners):
        inside_x += (x + vertices[n].x) / piece.corners
        inside_y += (y + vertices[n].y) / piece.corners
    towards = math.atan2(inside_y, inside_x)
    high = math.asin(min(piece.radius / max(math.hypot(inside_x, inside_y), _TOUCH), 1.0))
    low = -high
    for n in range(piece.first, piece.first + piece.corners):
        angle = _wrapped(math.atan2(y + vertices[n].y, x + vertices[n].x) - towards)
        low, high = min(low, angle), max(high, angle)
    turn_cos, turn_sin = math.cos(1 / fan.density), math.sin(1 / fan.density)
    for lap in (-2 * math.pi, 0.0, 2 * math.pi):
        centre = (_wrapped(towards - fan.middle) + lap) * fan.density + fan.size / 2
        start = int(max(centre + low * fan.density - 1, 0.0))
        angle = fan.middle + (start + 0.5 - fan.size / 2) / fan.density
        dx, dy = math.cos(angle), math.sin(angle)
        for n in range(start, int(max(min(centre + high * fan.density + 1, fan.size), 0.0))):
            ray, (enters, leaves) = rays[fan.first + n], _crossing(convex, x, y, dx, dy)
            dx, dy = dx * turn_cos - dy * turn_sin, dx * turn_sin + dy * turn_cos
            if enters > leaves or leaves <= 1e3 * _TOUCH:
                continue
            enters, leaves = max(enters, 0.0) * fan.zoom, leaves * fan.zoom
            if enters < ray.enters and not is_seeping:
                ray.enters, ray.ends = enters, min(leaves, enters + fan.seep)
            elif is_seeping and enters <= ray.ends * (1 + 1e-5):
                ray.ends = max(ray.ends, min(leaves, ray.enters + fan.seep))


@helper
def _block_by_shape(
    rays: Rows[Ray], fan: _Fan, pool: Pool, root: int, x: float, y: float, is_seeping: bool
) -> None:
    pieces, vertices = pool
    x, y, at = x - fan.x, y - fan.y, root
    while at < root + pieces[root].size:
        piece = pieces[at]
        across, up = max(x + piece.x0, -x - piece.x1, 0.0), max(y + piece.y0, -y - piece.y1, 0.0)
        is_near = across * across + up * up < fan.reach * fan.reach
        if is_near and piece.kind != GROUP:
            _block(rays, fan, Convex(piece, vertices), x, y, is_seeping)
        at += 1 if is_near else piece.size


@helper
def _cast(
    rays: Rows[Ray], fan: _Fan, scene: Scene, own: int, alpha: float, is_seeping: bool
) -> None:
    space, glass = scene.space, scene.glass
    colliders: Pool = space.pieces, space.vertices
    box = Aabb(fan.x - fan.reach, fan.y - fan.reach, fan.x + fan.reach, fan.y + fan.reach)
    depth = begin_walk(space.nodes, space.stack, STATICS)
    while depth:
        row, depth = next_in_box(space.nodes, space.stack, depth, box)
        if row != NO_ROW:
            wall = space.bodies[row]
            at = np.searchsorted(glass, wall.entity)
            has_shadow = at < len(glass) and glass[at] == wall.entity
            if not (wall.sensor or wall.one_way or has_shadow or wall.entity == own):
                _block_by_shape(
                    rays, fan, colliders, int(np.int64(wall.shape)), wall.x, wall.y, is_seeping
                )
    for n in range(len(scene.shadows)):
        shadow = scene.shadows[n]
        body, root = space.bodies[shadow.body], int(np.int64(shadow._root))
        if shadow.casts and shadow.entity != own and (root >= 0 or body.has & COLLIDER):
            x, y = _drawn_at(body, alpha)
            pool = scene.shapes if root >= 0 else colliders
            _block_by_shape(
                rays, fan, pool, root if root >= 0 else int(np.int64(body.shape)), x, y, is_seeping
            )


@inlined
def _spread_nearest(rays: Rows[Ray], fan: _Fan, softness: float) -> None:
    """A wall's edge is soft for as far round as the flame looks wide from that wall."""
    extra = fan.size // 4 if fan.size >= 2 * math.pi * fan.density - 0.5 else 0  # To close a ring.
    for way in (1, -1):
        nearest, left = _OPEN, 0.0
        for n in range(fan.size + extra):
            ray, left = (
                rays[fan.first + (n if way > 0 else 2 * fan.size - 1 - n) % fan.size],
                left - 1,
            )
            if ray.enters <= nearest or left < 0:
                nearest = ray.enters
                left = min(softness / max(nearest, 1.0), 1.0) * fan.density
            ray.nearest = min(ray.nearest, nearest)


@inlined
def _arc(x: float, y: float, transform: ViewTransform) -> tuple[float, float]:
    """The middle and the width of the angles at which a point sees the screen, and more."""
    width, height = transform.width, transform.height
    if -width < x < 2 * width and -height < y < 2 * height:
        return 0.0, 2 * math.pi
    distance = math.hypot(width / 2 - x, height / 2 - y)
    half = math.asin(min(math.hypot(width, height) / 2 / distance, 1.0))
    return math.atan2(height / 2 - y, width / 2 - x), min(3 * half, 2 * math.pi)


@kernel
def list_lamps(
    scene: Scene, transform: ViewTransform, lamps: Rows[Lamp], rays: Rows[Ray]
) -> tuple[int, int, int]:
    """Returns how many lamps there are, how many rays they need, and how many are past a limit."""
    count = ray_count = shadowed = left_out = 0
    width, height, zoom = transform.width, transform.height, transform.zoom
    for row in scene.order:
        light = scene.lights[row]
        body = scene.space.bodies[light.body]
        turn = body.rotation - (body.rotation - body.last_rotation) * (1 - transform.alpha)
        turn = turn if body.has & SPINS else 0.0
        (x, y), (cos, sin) = _drawn_at(body, transform.alpha), cos_sin(turn)
        offset_x, offset_y = turned(light._offset_x, light._offset_y, cos, sin)
        x, y, radius = x + offset_x, y + offset_y, min(light.radius * zoom, _WIDEST)
        at_x = x * zoom + np.floor(width / 2 - transform.x * zoom + HALF)
        at_y = y * zoom + np.floor(height / 2 - transform.y * zoom + HALF)
        gap = math.hypot(max(-at_x, at_x - width, 0.0), max(-at_y, at_y - height, 0.0))
        if not (light.visible and light.strength > 0 and light.spread > 0 and gap < radius):
            continue
        if count == MAX_LIGHTS or (light.shadows and shadowed == MAX_SHADOWED):
            left_out += 1
            continue
        lamp, count, color = lamps[count], count + 1, np.int64(light._color)
        lamp.x, lamp.y, lamp.radius, lamp.falloff = at_x, at_y, radius, light.falloff
        lamp.red, lamp.green, lamp.blue = (
            (color & 255) / 255,
            (color >> 8 & 255) / 255,
            (color >> 16 & 255) / 255,
        )
        lamp.strength = light.strength * (color >> 24) / 255
        lamp.cos, lamp.sin = cos_sin(light.angle + turn)
        lamp.half_spread, lamp.bands, lamp.haze = (
            light.spread * math.pi / 360,
            light.bands,
            light.haze,
        )
        lamp.softness, lamp.seep, lamp.rays = light.softness * zoom, light.seep * zoom, 0
        if not light.shadows:
            continue
        reach = min(math.hypot(max(at_x, width - at_x), max(at_y, height - at_y)), radius)
        middle, arc = _arc(at_x, at_y, transform)
        size = int(min(max(arc * reach, _FEWEST_RAYS), _MOST_RAYS))
        lamp.first_ray, lamp.rays, lamp.middle, lamp.density = ray_count, size, middle, size / arc
        fan = _Fan(x, y, reach / zoom, middle, size / arc, ray_count, size, light.seep * zoom, zoom)
        ray_count, shadowed = ray_count + size, shadowed + 1
        if ray_count <= len(rays):
            for n in range(fan.first, ray_count):
                rays[n].enters = rays[n].ends = rays[n].nearest = _OPEN
            for turn_number in range(1 + _SEEPINGS * (light.seep > 0)):
                _cast(rays, fan, scene, light.entity, transform.alpha, turn_number > 0)
            if light.softness > 0:
                _spread_nearest(rays, fan, light.softness * zoom)
    return count, ray_count, left_out
