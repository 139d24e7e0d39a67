"""The quads of particles."""

import numpy as np

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE
from ecs_dino.graphics.quads import PARTICLES, Z_LIMIT, QuadList, ViewTransform, nearest, origin
from ecs_dino.jit.records import Array
from ecs_dino.systems.render.particles import ParticlePool


def add_particles(quads: QuadList, pool: ParticlePool, transform: ViewTransform) -> None:
    if not (len(alive := pool.alive) and transform.shows & 1):
        return
    age = pool.ages(transform.alpha)
    spent = age / alive["lifetime"]
    zero_x, zero_y, zoom = origin(transform)
    width = (alive["size"] + (alive["end_size"] - alive["size"]) * spent) * zoom
    regions = IMAGE_REGISTRY.regions[alive["image"]]
    height = width.copy()
    pictured = alive["image"] != NO_IMAGE
    height[pictured] *= regions["height"][pictured] / regions["width"][pictured]
    x = (alive["x"] + (alive["vx"] + alive["ax"] * age / 2) * age) * zoom + zero_x - width / 2
    y = (alive["y"] + (alive["vy"] + alive["ay"] * age / 2) * age) * zoom + zero_y - height / 2
    shown = (
        (spent < 1) & (x > -width) & (x < transform.width) & (y > -height) & (y < transform.height)
    )
    alive, spent = alive.compress(shown), spent[shown, None]
    start, end = (_channels(alive[name]) for name in ("color", "end_color"))
    colors = nearest(start * (1 - spent) + end * spent).astype(np.uint8).view(np.uint32)[:, 0]
    z = alive["z"].clip(-Z_LIMIT, Z_LIMIT)
    added = quads.add(len(alive), PARTICLES, z, colors, alive["image"])
    added["glow"] = nearest(255 * alive["glow"])
    added["x"], added["y"] = nearest(x[shown]), nearest(y[shown])
    added["across_x"], added["up_y"] = nearest(width[shown]), nearest(height[shown])


def _channels(colors: Array) -> Array:
    return np.ascontiguousarray(colors).view(np.uint8).reshape(-1, 4)
