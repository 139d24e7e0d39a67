"""Particles. Each one's path is a formula of its age, so only births and deaths cost a step."""

import numpy as np

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE, Image
from ecs_dino.components import Particles
from ecs_dino.components._drawn import component_at
from ecs_dino.ecs.tables import Store
from ecs_dino.graphics.quads import PARTICLES, Z_LIMIT, QuadList, ViewTransform, nearest, origin
from ecs_dino.jit.records import Array, Int32, Record, UInt32

MAX_PARTICLES = 200_000  # Past this, new ones are not born.


class Particle(Record):
    x: float
    y: float
    vx: float
    vy: float
    ax: float
    ay: float
    born: float
    lifetime: float
    size: float
    end_size: float
    z: float
    color: UInt32
    end_color: UInt32
    image: Int32


class ParticlePool:
    def __init__(self) -> None:
        self.alive = Particle.zeros(0)
        self._time = self._dt = 0.0
        self._random = np.random.default_rng(0)
        self._images: dict[int, Image] = {}  # Keeps them numbered after their emitter is gone.

    def advance(self, store: Store, dt: float) -> None:
        if len(self.alive):
            living = self.alive["born"] + self.alive["lifetime"] > self._time
            if not living.all():
                self.alive = self.alive.compress(living)
        if len(store.rows(Particles)):
            self._emit(store, dt)
        self._time, self._dt = self._time + dt, dt

    def _emit(self, store: Store, dt: float) -> None:
        emitters = store.rows(Particles)
        owed = emitters["_owed"] + emitters["rate"] * dt
        counts = np.floor(owed + 1e-9)
        emitters["_owed"] = owed - counts
        bursting = np.flatnonzero(emitters["_has_bursts"])
        if not (len(bursting) or counts.any()):
            return
        bodies = store.bodies.data[emitters["body"]]
        x, y = bodies["x"] + emitters["_offset_x"], bodies["y"] + emitters["_offset_y"]
        bursts = []
        for row in bursting.tolist():
            waiting = component_at(store, Particles, row)._bursts
            bursts += [(row, count, *(at or (x[row], y[row]))) for count, at in waiting]
            waiting.clear()
        emitters["_has_bursts"] = False
        steady = np.stack([np.arange(len(emitters)), counts, x, y], axis=1)
        sources = np.concatenate([steady, np.reshape(bursts, (-1, 4))])
        totals = np.minimum(np.cumsum(sources[:, 1]), MAX_PARTICLES - len(self.alive))
        sources = np.repeat(sources, np.diff(totals, prepend=0).astype(np.int64), axis=0)
        born = self._born(emitters[sources[:, 0].astype(np.int64)], sources[:, 2], sources[:, 3])
        self.alive = np.concatenate([self.alive, born], dtype=Particle.dtype)
        if self._images or (born["image"] != NO_IMAGE).any():
            used = set(np.unique(self.alive["image"]).tolist()) - {NO_IMAGE}
            self._images = {number: IMAGE_REGISTRY.images[number] for number in used}

    def _born(self, emitters: Array, x: Array, y: Array) -> Array:
        born = Particle.zeros(len(emitters))
        across, up, turn, haste, vigour = self._random.random((5, len(emitters))) - 0.5
        angle = np.radians(emitters["angle"] + emitters["spread"] * turn)
        speed = emitters["speed"] * (0.75 + haste / 2)
        born["x"], born["y"] = x + emitters["_area_x"] * across, y + emitters["_area_y"] * up
        born["vx"], born["vy"] = speed * np.cos(angle), speed * np.sin(angle)
        born["ax"], born["ay"] = emitters["_gravity_x"], emitters["_gravity_y"]
        born["born"], born["lifetime"] = self._time, emitters["lifetime"] * (0.75 + vigour / 2)
        born["size"], born["z"] = emitters["size"], emitters["z"].clip(-Z_LIMIT, Z_LIMIT)
        for name in ("end_size", "color", "end_color", "image"):
            born[name] = emitters[f"_{name}"]
        return born

    def add_quads(self, quads: QuadList, transform: ViewTransform) -> None:
        if not len(alive := self.alive):
            return
        age = self._time - self._dt * (1 - transform.alpha) - alive["born"]
        spent = age / alive["lifetime"]
        zero_x, zero_y, zoom = origin(transform)
        width = (alive["size"] + (alive["end_size"] - alive["size"]) * spent) * zoom
        places = IMAGE_REGISTRY.places[alive["image"]]
        height = width.copy()
        pictured = alive["image"] != NO_IMAGE
        height[pictured] *= places["height"][pictured] / places["width"][pictured]
        x = (alive["x"] + (alive["vx"] + alive["ax"] * age / 2) * age) * zoom + zero_x - width / 2
        y = (alive["y"] + (alive["vy"] + alive["ay"] * age / 2) * age) * zoom + zero_y - height / 2
        shown = (
            (spent < 1)
            & (x > -width)
            & (x < transform.width)
            & (y > -height)
            & (y < transform.height)
        )
        alive, spent = alive.compress(shown), spent[shown, None]
        start, end = (_channels(alive[name]) for name in ("color", "end_color"))
        colors = nearest(start * (1 - spent) + end * spent).astype(np.uint8).view(np.uint32)[:, 0]
        added = quads.add(len(alive), PARTICLES, alive["z"], colors, alive["image"])
        added["x"], added["y"] = nearest(x[shown]), nearest(y[shown])
        added["across_x"], added["up_y"] = nearest(width[shown]), nearest(height[shown])


def _channels(colors: Array) -> Array:
    return np.ascontiguousarray(colors).view(np.uint8).reshape(-1, 4)
