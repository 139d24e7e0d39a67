"""Particles. Each one's path is a formula of its age, so only births and deaths cost a step."""

import numpy as np

from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE, Image
from ecs_dino.components.particles import Particles
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array, Int32, Record, UInt32
from ecs_dino.physics.bodies.table import BodyTable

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
    glow: float
    color: UInt32
    end_color: UInt32
    image: Int32


class ParticlePool:
    def __init__(self) -> None:
        self.alive = Particle.zeros(0)
        self._time = self._dt = 0.0
        self._random = np.random.default_rng(0)
        self._images: dict[int, Image] = {}  # Keeps them numbered after their emitter is gone.

    def advance(self, tables: Tables, table: BodyTable, dt: float) -> None:
        if len(self.alive):
            living = self.alive["born"] + self.alive["lifetime"] > self._time
            if not living.all():
                self.alive = self.alive.compress(living)
        if tables.count(Particles):
            self._emit(tables, table, dt)
        self._time, self._dt = self._time + dt, dt

    def ages(self, alpha: float) -> Array:
        """In seconds, `alpha` of the way through the last step."""
        return np.asarray(self._time - self._dt * (1 - alpha) - self.alive["born"])

    def _emit(self, tables: Tables, table: BodyTable, dt: float) -> None:
        emitters = tables.rows(Particles)
        owed = emitters["_owed"] + emitters["rate"] * dt
        counts = np.floor(owed + 1e-9)
        emitters["_owed"] = owed - counts
        bursting = np.flatnonzero(emitters["_has_bursts"])
        if not (len(bursting) or counts.any()):
            return
        bodies = table.data[emitters["body"]]
        x, y = bodies["x"] + emitters["_offset_x"], bodies["y"] + emitters["_offset_y"]
        bursts = []
        for row in bursting.tolist():
            waiting = tables.component_at(Particles, row)._bursts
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
        born["size"], born["z"] = emitters["size"], emitters["z"]
        born["glow"] = emitters["glow"]
        for name in ("end_size", "color", "end_color", "image"):
            born[name] = emitters[f"_{name}"]
        return born
